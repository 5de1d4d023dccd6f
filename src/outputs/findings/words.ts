import type { CheckedRule, CitedWords } from '../../core/findings/finding.js';
import { plural, withCommas } from '../../core/text.js';
import { showInterval, showShare } from '../figures.js';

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

export function placeOfWords({ source_label, first_line, last_line }: Omit<CitedWords, 'quote'>): string {
  return `${source_label}, ${first_line === last_line ? `line ${first_line}` : `lines ${first_line}-${last_line}`}`;
}

export function citedSentence(evidence: CitedWords): string {
  return `${placeOfWords(evidence)}: "${evidence.quote}"`;
}

/** All that a reader of one finding needs: what it is, how far to trust it, and who says so. */
export function explain(rule: CheckedRule): string[] {
  return [rule.name, precisionSentence(rule), ...(rule.evidence ? [citedSentence(rule.evidence)] : [])];
}

/** The source's address, if a browser can open it. */
export function webAddressOf(url: string | undefined): string | undefined {
  if (url === undefined || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const { origin, pathname, search, hash } = new URL(url);
  // A browser lets characters stand that a URI may not hold, and SARIF demands a URI.
  const strict = (part: string) => part.replace(/[|^`{}\\[\]]|%(?![0-9a-f]{2})|(?!^)#/gi, encodeURIComponent);
  return origin + strict(pathname + search) + strict(hash);
}
