import { createRequire } from 'node:module';

/** What every function of the API takes. */
export interface CommonOptions {
  /** Relative paths resolve against this folder. By default, the process's own. */
  cwd?: string | undefined;
  /** Told what is going on. A `transient` message counts something up, and the next message replaces it. */
  onProgress?: ((message: string, transient?: boolean) => void) | undefined;
}

export const VERSION: string = createRequire(import.meta.url)('../../package.json').version;

/** UTC to the second. `SOURCE_DATE_EPOCH` fixes it, for builds that must repeat byte for byte. */
export function now(): string {
  const epoch = process.env.SOURCE_DATE_EPOCH ?? '';
  return `${new Date(/^\d{1,11}$/.test(epoch) ? Number(epoch) * 1000 : Date.now()).toISOString().slice(0, 19)}Z`;
}
