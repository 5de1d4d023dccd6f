import seedrandom from 'seedrandom';
import type { Policy } from '../gate/policy.js';
import { h16, sha256 } from '../hash.js';
import { compareText } from '../text.js';

export const SAMPLING_ALGORITHM = 'seedrandom-alea-content-rank-v1';

export function deriveSeed(scope: Policy['seed_scope'], ruleId: string, revision: number, patterns: string[]): string {
  return scope === 'rule_id' ? h16(ruleId) : h16(ruleId, revision, ...patterns);
}

export interface Ranked {
  /** Names the hit by its content, not its line number, so that edits elsewhere do not move it. */
  key: string;
  draw: number;
}

/** `repeat` counts the earlier hits in the file that have the same text. */
export function rankHit(seed: string, file: string, lineText: string, repeat: number): Ranked {
  // Hashed first, because the generator mixes long, nearly equal keys poorly.
  const key = h16(seed, file, lineText, repeat);
  return { key, draw: seedrandom.alea(key).double() };
}

export function byRank(a: Ranked, b: Ranked): number {
  return a.draw - b.draw || compareText(a.key, b.key);
}

/** The detector is part of the id, so verdicts on one pattern's hits never fit another's. */
export function hitIdOf(detectorHash: string, ranked: Ranked): string {
  return h16(detectorHash, ranked.key);
}

/** The content of one file's hits, without their positions. */
export function fileSignature(file: string, lineTexts: readonly string[]): string {
  return sha256(`${file}\0${lineTexts.toSorted(compareText).join('\n')}`);
}

export function populationSignature(fileSignatures: readonly string[]): string {
  return sha256(fileSignatures.toSorted(compareText).join('\n'));
}
