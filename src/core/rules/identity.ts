import { digest } from '../hash.js';
import { detectorOf } from './detector.js';
import type { Rule } from './rule.js';

/** Changes with the patterns, extensions or scope: a new revision and a new sample. */
export function detectorHashOf(rule: Pick<Rule, 'patterns'>): string {
  return digest(detectorOf(rule.patterns));
}

/** What a hit is judged against. A rule without a description has only its name to say that. */
export function meaningOf(rule: Rule): string {
  return rule.description?.trim() || rule.name;
}

/** Changes with the detector, the description or the symbols: the verdicts no longer hold. */
export function ruleHashOf(rule: Rule): string {
  return digest({ detector: detectorHashOf(rule), meaning: meaningOf(rule), symbols: rule.symbols ?? [] });
}
