import { FILES, sampleFile, verdictsFile } from '../../core/artifact-names.js';
import { toSortedJsonText } from '../../core/json.js';
import { RESOLVER_JUDGE } from '../../core/precision/vouching.js';
import type { StoredDraft, TrackedRule } from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import { readSample, readVerdicts } from '../../run/samples.js';
import { findSample, findVerdicts } from '../../run/shared-files.js';
import { differenceEntries } from '../../run/sources.js';
import type { Run } from '../run.js';

/**
 * Moves the samples and verdicts of an upgrade's rules into two shared files, where `builtin` has judged every hit. A rule
 * that anyone else has judged, or must judge, gets its own files back.
 */
export function shareJudgedSamples(run: Run, { rules }: StoredDraft): void {
  const { artifacts } = run;
  const differences = new Set(differenceEntries(run).map(({ source_label }) => source_label));
  const isShared = (tracked: TrackedRule) => {
    if (!tracked.rule.evidence_text.some(({ source_label }) => differences.has(source_label))) return false;
    const stored = readSample(run, tracked);
    const { length } = stored.sample.hits;
    return length > 0 && readVerdicts(run, stored).filter((one) => one.judged_by === RESOLVER_JUDGE).length === length;
  };
  const [samples, verdicts]: [unknown[], unknown[]] = [[], []];
  for (const tracked of rules) {
    const { id } = tracked.rule;
    if (!inspect(() => isShared(tracked)).value) {
      inspect(() => unshareSample(run, id));
      continue;
    }
    samples.push(findSample(artifacts, id)?.value());
    verdicts.push(findVerdicts(artifacts, id)?.value());
    artifacts.remove(sampleFile(id));
    artifacts.remove(verdictsFile(id));
  }
  writeSharedFile(run, FILES.sharedSamples, samples);
  writeSharedFile(run, FILES.sharedVerdicts, verdicts);
}

/** Gives a sample with hits a file of its own, for a judge to open or for the history. */
export function unshareSample({ artifacts }: Run, ruleId: string): void {
  const found = findSample(artifacts, ruleId);
  if (found?.name === FILES.sharedSamples) artifacts.write(sampleFile(ruleId), toSortedJsonText(found.value()));
}

export function writeSharedFile({ artifacts }: Run, name: string, values: readonly unknown[]): void {
  if (values.length > 0) artifacts.write(name, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
  else artifacts.remove(name);
}
