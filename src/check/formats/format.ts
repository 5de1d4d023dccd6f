import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { isInside, repositoryAround, withSlashes } from '../../store/paths.js';
import type { SpannedFinding } from '../finding.js';
import type { CheckOptions } from '../options.js';
import type { CheckOutcome, CheckStart } from '../result.js';

export interface Output {
  /** Each stays one line, whatever it holds. */
  lines(lines: readonly string[]): void;
  /** As it is. */
  write(text: string): void;
}

export interface PrintOptions extends CheckOptions {
  /** Also prints the possible uses. */
  possible?: boolean | undefined;
  /** Also writes a SARIF log to this path. `since` does not narrow it. */
  sarifFile?: string | undefined;
  /** This check as the user typed it, without the flags that say what to do. The next step adds its own. */
  command?: string | undefined;
}

/** Prints one check. `end` may add to the warnings of the totals. */
export type Format = (
  start: CheckStart,
  options: PrintOptions,
  output: Output,
) => { findings(findings: readonly SpannedFinding[]): void; end(outcome: CheckOutcome): void | Promise<void> };

/** Stands in for a rule where a format needs one for an error of `--trial`. */
export const UNEXPLAINED = {
  id: 'UNEXPLAINED_ERROR',
  text: 'The code does not compile against the new version here, and no finding explains that.',
};

/** GitHub wants paths from the root of the repository. Outside one, the working directory stands in for it. */
export function prefixOf({ root }: CheckStart, options: CheckOptions): string {
  const cwd = realpathSync(options.cwd ?? '.');
  const top = repositoryAround(root) ?? (isInside(cwd, root) ? cwd : root);
  return top === root ? '' : `${withSlashes(relative(top, root))}/`;
}
