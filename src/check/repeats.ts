import { lastNameOf } from '../core/evidence/check.js';
import { groupBy } from '../core/maps.js';
import { followsFromVersions, RESOLVER_JUDGE } from '../core/precision/vouching.js';
import type { AppliedRule } from './applied-rules.js';
import type { Detection } from './detections.js';
import { rankOf } from './finding.js';

interface Reported extends Detection {
  applied: AppliedRule;
}

/** Of the detections of one file, leaves out those that add nothing to another on their line. */
export function withoutRepeats(all: Detection[], ruleOf: (id: string) => AppliedRule): Detection[] {
  const isNamed = ({ symbols, isFromVersions }: AppliedRule) => symbols.length > 0 || isFromVersions;
  if (!all.some(({ finding }) => isNamed(ruleOf(finding.rule_id)))) return all;
  const reported = all.map((one): Reported => ({ applied: ruleOf(one.finding.rule_id), ...one }));
  const repeats = new Set<Detection['finding']>();
  for (const here of groupBy(reported, ({ finding }) => finding.line).values())
    for (const one of here.toReversed()) {
      const others = here.filter((other) => other !== one && !repeats.has(other.finding));
      if (others.some((other) => isSettledBy(one, other) || isSaidBy(one, other))) repeats.add(one.finding);
    }
  return all.filter(({ finding }) => !repeats.has(finding));
}

/**
 * Two rules may be about one name, such as a prop of two components. Where a resolver has said which of them a line
 * uses, that line is no possible use of the other.
 */
function isSettledBy(one: Reported, other: Reported): boolean {
  if (!one.isPossible || other.finding.basis !== 'confirmed') return false;
  const listNames = ({ applied }: Reported) => applied.symbols.map((symbol) => symbol.keyword ?? lastNameOf(symbol));
  return one.finding.column === other.finding.column || listNames(other).some((name) => listNames(one).includes(name));
}

function isSaidBy(one: Reported, other: Reported): boolean {
  if (one.finding.column !== other.finding.column || (other.isPossible && !one.isPossible)) return false;
  const [own, theirs] = [one.applied, other.applied];
  // Two versions may retire a common name, such as `model`, in many types. One possible use says as much as all.
  if (one.isPossible && isOfVersions(own) && isOfVersions(theirs)) return true;
  // A class may inherit one constructor by way of two bases, and two versions give each base a rule.
  if (followsFromVersions(own.rule) && followsFromVersions(theirs.rule))
    return JSON.stringify(own.rule.shapes) === JSON.stringify(theirs.rule.shapes);
  // Only the code shows that a model's shape and a rule of the versions mean the same uses, so the writer cannot join them.
  if (own.manifest !== theirs.manifest || isOfVersions(own) === isOfVersions(theirs)) return false;
  const graver = rankOf(theirs.checked.severity) - rankOf(own.checked.severity);
  const goesFirst =
    other.finding.rewrite !== undefined || ((graver > 0 || isOfVersions(theirs)) && !one.finding.rewrite);
  return graver >= 0 && goesFirst && !own.checked.replacement?.symbol;
}

function isOfVersions({ isFromVersions, rule }: AppliedRule): boolean {
  return isFromVersions && rule.extracted_by === RESOLVER_JUDGE;
}
