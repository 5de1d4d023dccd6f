import type { DetectorPattern } from '../core/rules/detector.js';
import { compilePattern } from '../core/rules/pattern.js';
import { requiredLiterals } from './literals.js';

/** A rule as the scanner needs it. */
export interface ScanRule {
  id: string;
  detector: readonly DetectorPattern[];
  /** With this, only the `size` best-ranked hits are kept, so memory does not grow with the hits. */
  sample?: { seed: string; size: number; contextLines: number } | undefined;
}

/** Plain data, so that a worker thread needs no regex parser. */
export interface PlannedPattern extends Omit<DetectorPattern, 'pattern'> {
  source: string;
  flags: string;
  literals: string[] | undefined;
}

export interface PlannedRule extends Pick<ScanRule, 'sample'> {
  patterns: PlannedPattern[];
}

export function planRule({ id, detector, sample }: ScanRule): PlannedRule {
  const patterns = detector.map(({ pattern, ...rest }, index) => {
    const { source, flags, tree } = compilePattern(pattern, rest.multiline, `rule ${id}: patterns[${index}]`);
    return { ...rest, source, flags, literals: requiredLiterals(tree.alternatives) };
  });
  return { patterns, sample };
}
