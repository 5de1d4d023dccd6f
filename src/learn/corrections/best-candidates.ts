import { compareText } from '../../core/text.js';
import { estimateTasks } from './classify.js';
import { type Candidate, NOT_IN_ENGLISH } from './cues.js';
import type { CandidateBuffer } from './find-candidates.js';

/** How much a cue says that a message states a standing rule. The kinds that are not listed count 1. */
const WEIGHTS: Record<string, number> = {
  'imperative-override': 3,
  'instead-of': 2,
  'want-prefer': 2,
  'explicit-stop': 2,
};

/** How many candidates can be classified, and their rules proposed, in that many tasks. */
export function candidatesWithin(tasks: number): number {
  let count = 0;
  while (estimateTasks(count + 1) <= tasks) count++;
  return count;
}

/** Higher for a candidate that is likelier to be a correction. A long message has many cues by chance. */
function promiseOf({ signals, stopped, text }: Candidate): number {
  const kinds = [...new Set(signals.map(({ kind }) => kind))];
  const cues = kinds.reduce((sum, kind) => sum + (WEIGHTS[kind] ?? 1), 0);
  const isForeign = signals.some(({ phrase }) => phrase === NOT_IN_ENGLISH);
  return (cues + 2 * Number(stopped) + 2 * Number(isForeign)) / Math.max(1, Math.sqrt(text.length / 300));
}

/** The ids, the most promising first, and the newer first among equals. */
export function bestFirst(ids: readonly string[], candidates: CandidateBuffer): string[] {
  return ids
    .map((id) => {
      const candidate = candidates.take(id);
      return { id, promise: promiseOf(candidate), at: candidate.at ?? 0 };
    })
    .sort((a, b) => b.promise - a.promise || b.at - a.at || compareText(a.id, b.id))
    .map(({ id }) => id);
}
