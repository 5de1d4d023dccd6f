import { placeOfWords } from '../core/evidence/citation.js';
import { showInterval, showShare } from '../core/precision/wilson.js';
import { plural, withCommas } from '../core/text.js';
import type { CheckedRule, CitedWords } from './finding.js';

/** For instance `precision 0.95`, or `unmeasured`. */
export function precisionLabel({ precision, status }: CheckedRule): string {
  const measured = precision === null ? 'unmeasured' : `precision ${showShare(precision)}`;
  return status === 'OVERRIDDEN' ? `${measured}, gate overridden` : measured;
}

export function precisionSentence({ precision, wilson_95, judged, total_hits, status }: CheckedRule): string {
  const overridden = status === 'OVERRIDDEN' ? ' A person overrode the gate.' : '';
  if (status === 'NO_POPULATION') return 'Unmeasured: the rule had no hits in the code that was measured.';
  if (precision === null) return `Unmeasured: no seal vouches for a precision.${overridden}`;
  const basis =
    judged === total_hits
      ? `every hit judged: ${withCommas(judged)}`
      : `95% interval ${showInterval(wilson_95)}; ${withCommas(judged)} of ${plural(total_hits ?? 0, 'hit')} judged`;
  return `Precision ${showShare(precision)} (${basis}).${overridden}`;
}

export function citedSentence(evidence: CitedWords): string {
  return `${placeOfWords(evidence)}: "${evidence.quote}"`;
}

/** All that a reader of one finding needs: what it is, how far to trust it, and who says so. */
export function explain(rule: CheckedRule): string[] {
  return [rule.name, precisionSentence(rule), ...(rule.evidence ? [citedSentence(rule.evidence)] : [])];
}
