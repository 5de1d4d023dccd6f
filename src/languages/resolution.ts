import type { FalsePositiveClass, Verdict } from '../core/precision/verdicts.js';

/** A verdict on one name in the code. Its reason states the resolution. */
export type Finding = Pick<Verdict, 'verdict' | 'false_positive_class' | 'reason'>;

export function is(reason: string): Finding {
  return { verdict: 'TRUE_POSITIVE', reason };
}

export function open(reason: string): Finding {
  return { verdict: 'UNDECIDABLE', reason };
}

export function isNot(reason: string, kind: FalsePositiveClass = 'NOT_THE_CONSTRUCT'): Finding {
  return { verdict: 'FALSE_POSITIVE', false_positive_class: kind, reason };
}

/** A hit is a line: one true use on it makes it true, and it is false only if every candidate is. */
export function strongest(findings: readonly Finding[]): Finding | undefined {
  const having = (verdict: Verdict['verdict']) => findings.find((finding) => finding.verdict === verdict);
  return having('TRUE_POSITIVE') ?? having('UNDECIDABLE') ?? findings[0];
}

export function checkArity(resolved: string, passed: number | undefined, wanted: number | undefined): Finding {
  if (wanted === undefined) return is(`${resolved}.`);
  if (passed === undefined) return open(`${resolved}, but the number of its arguments is not fixed.`);
  const counted = `${resolved}, and the number of its arguments is ${passed}`;
  return passed === wanted ? is(`${counted}.`) : isNot(`${counted}, not ${wanted}.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
}
