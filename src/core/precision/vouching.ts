import type { Rule } from '../rules/rule.js';

/** As much of a verdict as this file needs. */
interface Verdict {
  verdict: 'TRUE_POSITIVE' | 'FALSE_POSITIVE' | 'UNDECIDABLE';
  reason: string;
  judged_by?: string | undefined;
}

/** Its name in a seal. Before it, a name that resolved made a hit of any rule true. */
export const VOUCHING_ALGORITHM = 'names-prove-every-use-only-v1';

/** The judge that a resolver's verdict names. */
export const RESOLVER_JUDGE = 'builtin';

/**
 * A resolver shows that a name is the API. That proves a hit only if every use of the API is affected. For any other
 * rule the name is one condition among several, so a resolver can refute a hit, and cannot call it true.
 */
export function isProvedByName({ every_use }: Pick<Rule, 'every_use'>): boolean {
  return every_use === true;
}

/**
 * Whether the rule's shapes were computed from two signatures. No reader can have misread those, so it may be sealed
 * unjudged, as a rule without hits is. It gets no precision until a model or a person has judged it. Only the writer
 * sets `extracted_by` and `detector_kind`.
 */
export function followsFromVersions(rule: Pick<Rule, 'every_use'> & Record<string, unknown>): boolean {
  return rule.extracted_by === RESOLVER_JUDGE && rule.detector_kind === 'shapes' && !isProvedByName(rule);
}

/**
 * Whether a hit that no resolver can decide is a finding. Hits that a resolver proved say nothing of such a one, and
 * nobody has seen the patterns that two versions give, so those need the verdict of a model or a person.
 */
export function arePatternsTrusted(status: string, verdictsByJudge: object, isFromVersions: boolean): boolean {
  const wasJudgedByReader = Object.keys(verdictsByJudge).some((judge) => judge !== RESOLVER_JUDGE);
  return status === 'OVERRIDDEN' || (status === 'PASS' && (!isFromVersions || wasJudgedByReader));
}

/** False for a true verdict that a resolver gave on a rule which a name does not prove. */
export function isWarranted(rule: Pick<Rule, 'every_use'>, { verdict, judged_by }: Verdict): boolean {
  return verdict !== 'TRUE_POSITIVE' || judged_by !== RESOLVER_JUDGE || isProvedByName(rule);
}

/** What a resolver's verdict on a name says about a hit of that rule. */
export function verdictByName<OnName extends Pick<Verdict, 'verdict' | 'reason'>>(
  rule: Pick<Rule, 'every_use'>,
  onName: OnName,
): OnName {
  if (onName.verdict !== 'TRUE_POSITIVE' || isProvedByName(rule)) return onName;
  const reason = `${onName.reason} The rule has no every_use, so a model or a person must say whether this use is affected.`;
  return { ...onName, verdict: 'UNDECIDABLE', reason };
}
