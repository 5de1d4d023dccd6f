import { historyFile, sampleFile, verdictsFile } from '../../core/artifact-names.js';
import { objectOf } from '../../core/json.js';
import { sampleSchema } from '../../core/precision/sample.js';
import { type JudgedSample, UNNAMED_AUTHOR, verdictSchema } from '../../core/precision/verdicts.js';
import { isWarranted } from '../../core/precision/vouching.js';
import type { Rule } from '../../core/rules/rule.js';
import { inspect } from '../../run/inspect.js';
import { findSample, findVerdicts } from '../../run/shared-files.js';
import type { Run } from '../run.js';

export interface EarlierVerdicts extends JudgedSample {
  /** The verdicts file that they stand in. */
  name: string;
  sampleHash: string;
  /** Whether every entry of the file could be read, and still counts. */
  isWhole: boolean;
}

/**
 * The verdicts ever given under those rule ids on a sample that the ledger vouches for, oldest first. A damaged
 * file or entry is passed over: it only means that a hit is judged again. So is a true verdict that rests on a name
 * alone, unless the rule has `every_use` now.
 */
export function earlierVerdicts(
  run: Run,
  rule: Rule,
  ids: readonly string[],
  history: readonly string[],
): EarlierVerdicts[] {
  const drawnAt = (hash: string) => run.ledger.having('sample', 'sample_hash', hash).at(-1);
  const read = (name: string, id: string): EarlierVerdicts | [] => {
    const isPresent = name === verdictsFile(id);
    const file = inspect(() =>
      isPresent ? findVerdicts(run.artifacts, id)?.value() : run.artifacts.readJson(name),
    ).value;
    const { sample_hash: sampleHash, verdicts: given, judged_by: author } = objectOf(file);
    if (typeof sampleHash !== 'string' || !Array.isArray(given) || !drawnAt(sampleHash)) return [];
    const present = inspect(() => findSample(run.artifacts, id)).value;
    const archived = historyFile(sampleFile(id), sampleHash);
    const { data: sample } = sampleSchema.safeParse(
      present?.hash === sampleHash
        ? present.value()
        : run.artifacts.hashOf(archived) === sampleHash && run.artifacts.readJson(archived),
    );
    if (!sample) return [];
    const judged_by = typeof author === 'string' ? author : UNNAMED_AUTHOR;
    const verdicts = given
      .flatMap((entry) => verdictSchema.safeParse(entry).data ?? [])
      .map((verdict) => ({ ...verdict, judged_by: verdict.judged_by ?? judged_by }))
      .filter((verdict) => isWarranted(rule, verdict));
    return { name, sample, sampleHash, verdicts, isWhole: verdicts.length === given.length };
  };
  const archived = ids.flatMap((id) =>
    history.filter((name) => name.endsWith(`-${verdictsFile(id)}`)).flatMap((name) => read(name, id)),
  );
  const seqOf = ({ sampleHash }: EarlierVerdicts) => drawnAt(sampleHash)?.seq ?? 0;
  return [...archived.sort((a, b) => seqOf(a) - seqOf(b)), ...ids.flatMap((id) => read(verdictsFile(id), id))];
}
