import { placeOfWords } from '../core/evidence/citation.js';
import { showInterval, showShare } from '../core/precision/wilson.js';
import { listSome, oneLine, plural, withCommas } from '../core/text.js';
import { adviceFor } from './advice.js';
import type { CheckedRule, Finding } from './finding.js';

type Basis = Pick<Finding, 'confirmed_by' | 'advice'>;

/** What vouches for a finding: `confirmed by javac`, a precision with its count and interval, or `unmeasured`. */
export function basisLabel({ precision, wilson_95, judged, status }: CheckedRule, { confirmed_by }: Basis): string {
  if (confirmed_by) return `confirmed by ${confirmed_by}`;
  const measured =
    precision === null
      ? 'unmeasured'
      : `precision ${showShare(precision)} on ${withCommas(judged)} judged, interval ${showInterval(wilson_95)}`;
  return status === 'OVERRIDDEN' ? `${measured}, gate overridden` : measured;
}

/** The gate measures patterns, so its figure says nothing about a use that a resolver has proved. */
export function basisSentence(rule: CheckedRule, { confirmed_by }: Basis): string {
  return confirmed_by ? `Confirmed by ${confirmed_by}.` : precisionSentence(rule);
}

export function precisionSentence({ precision, wilson_95, judged, total_hits, status }: CheckedRule): string {
  const overridden = status === 'OVERRIDDEN' ? ' A person overrode the gate.' : '';
  if (status === 'NO_POPULATION') return 'Unmeasured: the rule had no hits in the code that was measured.';
  if (status === 'UNJUDGED') return 'Unmeasured: two versions show that such a call breaks, and nobody has judged it.';
  if (precision === null) return `Unmeasured: no seal vouches for a precision.${overridden}`;
  const basis =
    judged === total_hits
      ? `every hit judged: ${withCommas(judged)}`
      : `95% interval ${showInterval(wilson_95)}; ${withCommas(judged)} of ${plural(total_hits ?? 0, 'hit')} judged`;
  return `Precision ${showShare(precision)} (${basis}).${overridden}`;
}

/** What the source says, and its advice if that is not part of those words. An overload's own advice stands alone. */
export function citedSentences({ evidence, replacement, hint }: CheckedRule, basis: Basis = {}): string[] {
  const advice = basis.advice ?? (replacement && oneLine(adviceFor(replacement, undefined).advice));
  const quote = replacement?.overloads?.length && advice ? advice : evidence?.quote;
  return [
    ...(evidence ? [`${placeOfWords(evidence)}: "${quote}"`] : []),
    ...(advice && !(evidence && quote?.includes(advice)) ? [`Instead: "${advice}"`] : []),
    ...(hint && !advice && !quote?.includes(hint) ? [`The rule's author adds: "${hint}"`] : []),
  ];
}

/** What an import says of the uses that need no edit once it is mended. */
export function describeFolded(uses: readonly Pick<Finding, 'line'>[]): string {
  const lines = listSome(uses.map(({ line }) => String(line)));
  return `Mending this import also mends ${plural(uses.length, 'use')}, on ${uses.length === 1 ? 'line' : 'lines'} ${lines}.`;
}

/** All that a reader of one finding needs: what it is, how far to trust it, who says so, and what to do. */
export function explain(rule: CheckedRule, basis: Basis = {}): string[] {
  return [rule.name, basisSentence(rule, basis), ...citedSentences(rule, basis)];
}
