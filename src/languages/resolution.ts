import type { FalsePositiveClass, Verdict } from '../core/precision/verdicts.js';

/** A verdict on one name in the code. Its reason states the resolution. */
export type Resolution = Pick<Verdict, 'verdict' | 'false_positive_class' | 'reason'>;

export function confirmed(reason: string): Resolution {
  return { verdict: 'TRUE_POSITIVE', reason };
}

export function unresolved(reason: string): Resolution {
  return { verdict: 'UNDECIDABLE', reason };
}

export function refuted(reason: string, kind: FalsePositiveClass = 'NOT_THE_CONSTRUCT'): Resolution {
  return { verdict: 'FALSE_POSITIVE', false_positive_class: kind, reason };
}

/** A hit is a line: one true use on it makes it true, and it is false only if every candidate is. */
export function strongest(resolutions: readonly Resolution[]): Resolution | undefined {
  const having = (verdict: Verdict['verdict']) => resolutions.find((resolution) => resolution.verdict === verdict);
  return having('TRUE_POSITIVE') ?? having('UNDECIDABLE') ?? resolutions[0];
}

export function checkArity(resolved: string, passed: number | undefined, wanted: number | undefined): Resolution {
  if (wanted === undefined) return confirmed(`${resolved}.`);
  if (passed === undefined) return unresolved(`${resolved}, but the number of its arguments is not fixed.`);
  const counted = `${resolved}, and the number of its arguments is ${passed}`;
  return passed === wanted
    ? confirmed(`${counted}.`)
    : refuted(`${counted}, not ${wanted}.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
}
