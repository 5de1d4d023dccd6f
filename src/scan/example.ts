import { oncePer } from '../core/maps.js';
import type { DetectorPattern } from '../core/rules/rule.js';
import { joinTargets, toExamplePath } from '../core/rules/targets.js';
import type { ExampleResult, ExampleTrial } from '../core/rules/validate.js';
import { toCodeText } from './code-text.js';
import { runEachInTime } from './guard.js';
import { Matcher, planRule } from './matcher.js';

const matcherOf = oncePer((detector: DetectorPattern[]) => new Matcher([planRule({ id: '', detector })]));

/** For each text, whether the scanner would find a hit in a file that holds just that, of any kind that the rule targets. */
export function tryExamples(trials: readonly ExampleTrial[]): ExampleResult[][] {
  const searches = trials.flatMap(({ detector, texts }) => {
    const paths = [...new Set(detector.flatMap(joinTargets))].map(toExamplePath);
    return texts.map((text) => {
      const [matcher, code] = [matcherOf(detector), toCodeText(Buffer.from(text))];
      const isHitIn = (path: string) => matcher.confirm(matcher.findCandidates(code, path), 0).length > 0;
      return (): ExampleResult => (paths.some(isHitIn) ? 'hit' : 'miss');
    });
  });
  const results = runEachInTime(searches).values();
  return trials.map(({ texts }) => texts.map(() => results.next().value ?? 'timeout'));
}
