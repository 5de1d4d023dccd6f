import type { Warning } from './problems.js';

/** What every function of the API takes. */
export interface CommonOptions {
  /** Relative paths resolve against this folder. By default, the process's own. */
  cwd?: string | undefined;
  /** Told what is going on. A `transient` message counts something up, and the next message replaces it. */
  onProgress?: ((message: string, transient?: boolean) => void) | undefined;
}

/** What every function of the API returns, and `--json` prints. */
export interface Result {
  /** False when something needs attention: the command then exits with 1. */
  ok: boolean;
  warnings: Warning[];
}
