import { remember } from '../core/maps.js';
import type { DetectorPattern } from '../core/rules/rule.js';
import { joinTargets, toExamplePath } from '../core/rules/targets.js';
import { toCodeText } from './code-text.js';
import { finishesInTime } from './guard.js';
import { Matcher, planRule } from './matcher.js';

const matchers = new WeakMap<DetectorPattern[], Matcher>();

/**
 * For each text, whether the scanner would find a hit in a file that holds just that, of any kind that the rule targets.
 * Starting the time guard costs more than an example, so they share one.
 */
export function tryExamples(detector: DetectorPattern[], examples: readonly string[]): ('hit' | 'miss' | 'timeout')[] {
  const matcher = remember(matchers, detector, () => new Matcher([planRule({ id: '', detector })]));
  const paths = [...new Set(detector.flatMap(joinTargets))].map(toExamplePath);
  const codes = examples.map((example) => toCodeText(Buffer.from(example)));
  const results: ('hit' | 'miss')[] = [];
  const finished = finishesInTime(() => {
    for (const code of codes.slice(results.length))
      results.push(
        paths.some((path) => matcher.confirm(matcher.findCandidates(code, path), 0).length > 0) ? 'hit' : 'miss',
      );
  });
  const rest = examples.slice(results.length + 1);
  return finished ? results : [...results, 'timeout', ...tryExamples(detector, rest)];
}
