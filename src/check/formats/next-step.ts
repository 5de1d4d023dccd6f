import { chooseFixFlags } from '../../core/work.js';
import type { CheckOutcome } from '../result.js';
import type { PrintOptions } from './format.js';

/** The one thing to do after this check. Undefined if nothing is left, or if the check itself has to be mended first. */
export function chooseNextStep({ totals, manifests, gaps }: CheckOutcome, options: PrintOptions): string | undefined {
  const { command, unsealed, patternsOnly, since, baseline, writeBaseline } = options;
  if (command === undefined || gaps.length > 0 || writeBaseline !== undefined) return undefined;
  const { work, fixed, trial, possible } = totals;
  const canTry =
    !patternsOnly && manifests.some(({ seal }) => seal?.statement.predicate.sources.some((one) => one.versions));
  // After `--fix` the fixer has spoken, and what it has refused is not offered again.
  const afterFix = fixed?.unsafe ? ' --fix --unsafe-fixes' : '';
  const flags = fixed ? afterFix : chooseFixFlags(work.lines);
  // A trial comes after the fixes, so to offer them there would lead in a circle.
  if (flags && !trial && !unsealed && !patternsOnly) return `${command}${flags}`;
  if (work.lines.total > 0 || trial?.unexplained)
    return `edit the lines above, then run: ${command}${canTry ? ' --trial' : ''}`;
  // These flags guard against new findings, and such a check is done when it has none.
  if ((since ?? baseline) !== undefined) return undefined;
  // The possible uses come last, so nothing leads on from them.
  if (options.possible) return undefined;
  if (canTry && !trial) return `${command} --trial`;
  return possible.length > 0 ? `${command} --possible` : undefined;
}
