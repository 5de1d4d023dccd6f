import type { DetectorPattern } from '../core/rules/rule.js';
import { gatherByTurn } from '../store/turns.js';
import type { Hit } from './hits.js';
import { scan } from './scan.js';
import type { Tree } from './walk.js';

/** Gives each detector's hits, or undefined for one that ran out of time. */
export type TryPatterns = (detectors: readonly DetectorPattern[][]) => Promise<(Hit[] | undefined)[]>;

/** Detectors that are tried at about the same time share one pass over the workspace. */
export function patternTrials(tree: () => Tree): TryPatterns {
  const scanWith = gatherByTurn(async (trials: (readonly DetectorPattern[][])[]) => {
    const rules = trials.flat().map((detector) => ({ id: 'trial', detector }));
    const scanned = await scan(tree(), rules, { maxLineChars: 20, extras: { ends: true } });
    return new Map(
      scanned.rules.map((found, at) => [rules[at]?.detector, found.population.truncated ? undefined : found.hits]),
    );
  });
  return async (detectors) => {
    const hits = await scanWith(detectors);
    return detectors.map((detector) => hits.get(detector));
  };
}
