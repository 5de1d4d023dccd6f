import { FILES, sampleFile, verdictsFile } from '../../core/artifact-names.js';
import { sha256 } from '../../core/hash.js';
import { pick, toJsonText, toSortedJsonText } from '../../core/json.js';
import { lineagesOf } from '../../core/ledger/lineage.js';
import { listWrongEdits } from '../../core/ledger/rewrites.js';
import { LIMITS } from '../../core/limits.js';
import { hashEdit } from '../../core/precision/edits.js';
import { SAMPLING_ALGORITHM } from '../../core/precision/rank.js';
import { type PlacedEdit, type Sample, sampleStatusOf } from '../../core/precision/sample.js';
import type { StoredSample } from '../../core/precision/score.js';
import { carryVerdicts, toVerdictsFile } from '../../core/precision/verdicts.js';
import { fail, mapOrFail } from '../../core/problems.js';
import { extensionsOf } from '../../core/rules/rule.js';
import { versionFor } from '../../core/shape.js';
import { listParts, listRuleTargets } from '../../detect/table.js';
import type { StoredDraft, TrackedRule } from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import type { Draw, Drawn, Sampler } from '../../run/sampler.js';
import { deriveSeeds, lastDrawOf, readSample } from '../../run/samples.js';
import { readSharedFile } from '../../run/shared-files.js';
import type { Run } from '../run.js';
import { type EarlierVerdicts, earlierVerdicts } from './earlier-verdicts.js';
import { hiddenHitsIn, type Misses, withMisses } from './recall.js';
import { unshareSample, writeSharedFile } from './share-files.js';

export interface SampleRequest extends TrackedRule {
  size?: number | undefined;
  contextLines?: number | undefined;
  /** Keeps the size and context of the present sample, also if nothing of it has been judged yet. */
  resume?: boolean;
  /** Keeps the misses of the present sample too, if the hits are the same and no decision rests on them. */
  keepMisses?: boolean;
  /** The sample that this one enlarges, if that was never stored. */
  enlarges?: Sample;
  /** Takes no account of the samples that have been judged. Only for a judge who cannot choose its verdicts. */
  afresh?: boolean;
}

export interface DrawnSample extends StoredSample, TrackedRule {
  text: string;
  /** Every id that the rule has had and that no other rule has now, the present one last. */
  ids: string[];
  earlier: EarlierVerdicts[];
}

/** Draws the samples in one scan. It writes nothing. */
export async function drawSamples(
  run: Run,
  stored: StoredDraft,
  sampler: Sampler,
  requests: readonly SampleRequest[],
): Promise<DrawnSample[]> {
  const lineages = lineagesOf(run.ledger);

  const inUse = new Set(stored.rules.map(({ rule }) => rule.id));
  const history = run.artifacts.history();
  const draws = mapOrFail(requests, (request) => {
    const { rule, record } = request;
    const known = [...(lineages.get(record.lineage)?.ids ?? [])];
    const ids = [...known.filter((id) => !inUse.has(id)), rule.id];
    const earlier = earlierVerdicts(run, rule, ids, history);
    const extent = chooseExtent(run, request, earlier);
    const present = request.keepMisses ? inspect(() => readSample(run, request)).value?.sample : request.enlarges;
    return { rule, record, ids, earlier, present, seed: deriveSeeds(run, request)[0], ...extent };
  });
  const targets = requests.flatMap(({ rule }) => listRuleTargets(rule));
  const countHidden = hiddenHitsIn(run, targets);
  return (await withMisses(run, await sampler.draw(draws))).map((drawn) => {
    const { rule, record, ids, earlier } = drawn;
    const sample = toSample(run, stored.draft.run_id, drawn, countHidden(record, earlier));
    const text = toSortedJsonText(sample);
    return { rule, record, ids, earlier, sample, text, sampleHash: sha256(text) };
  });
}

/** A sample that has been judged never shrinks: one could otherwise go back to a prefix that looked better. */
function chooseExtent(run: Run, request: SampleRequest, earlier: readonly EarlierVerdicts[]) {
  const { policy, ledger } = run;
  const { id, detector_hash, revision } = request.record;
  if (request.afresh)
    return { size: request.size ?? policy.sample_size, contextLines: request.contextLines ?? policy.context_lines };
  const isScored = (hash: string) => ledger.having('score', 'sample_hash', hash).length > 0;
  const judged = earlier.filter(({ sample, verdicts }) => sample.pattern_revision === revision && verdicts.length > 0);
  const judgedSizes = ledger
    .having('sample', 'detector_hash', detector_hash)
    .filter(({ sample_hash }) => isScored(sample_hash) || judged.some(({ sampleHash }) => sampleHash === sample_hash))
    .map(({ size }) => size);
  const floor = Math.max(policy.sample_size, ...judgedSizes);
  const present = request.resume ? inspect(() => readSample(run, request)).value?.sample.sampling : undefined;
  const { size = Math.max(floor, present?.requested_sample_size ?? 0) } = request;
  const { contextLines = (present ?? judged.at(-1)?.sample.sampling)?.context_lines ?? policy.context_lines } = request;
  if (!Number.isInteger(contextLines) || contextLines < 0 || contextLines > LIMITS.contextLines) {
    const cause = `${contextLines} lines of context cannot be given`;
    fail('INVALID_CONTEXT_LINES', `${cause}. Choose from 0 to ${LIMITS.contextLines}.`);
  }
  if (!Number.isInteger(size) || size < floor) {
    const why =
      floor > policy.sample_size ? 'a sample of that size has been judged' : 'that is precision_gate.sample_size';
    fail('SAMPLE_SIZE_BELOW_FLOOR', `rule ${id}: the sample size is ${size}. Ask for ${floor} or more: ${why}.`);
  }
  if (request.size !== undefined && size > Math.max(floor, policy.max_sample_size)) {
    fail(
      'SAMPLE_SIZE_ABOVE_MAX',
      `rule ${id}: the sample size ${size} is above precision_gate.max_sample_size, ${policy.max_sample_size}. Raise that first.`,
    );
  }
  return { size, contextLines };
}

function toSample(
  run: Run,
  runId: string,
  drawn: TrackedRule & Draw & Drawn & { misses: Misses },
  hidden: number,
): Sample {
  const { rule, record, seed, size, contextLines, population, hits, warnings, misses } = drawn;
  const { rewrite_hash } = record;
  const repeated_wrong_edits = findRepeatedEdits(run, drawn);
  return {
    schema_version: versionFor(Boolean(misses.uses ?? rewrite_hash ?? rule.detector_kind) || hidden > 0),
    run_id: runId,
    rule_id: rule.id,
    rule_name: rule.name,
    rule_description: rule.description ?? '',
    verification_hint: rule.verification_hint ?? '',
    manifest_artifact: FILES.manifest,
    workspace: run.config.workspace_path ?? 'workspace',
    manifest_rule_hash: record.rule_hash,
    ...(rewrite_hash && { rewrite_hash }),
    pattern_revision: record.revision,
    status: sampleStatusOf(population, size),
    sample_size: hits.length,
    patterns: listParts(rule).map(({ text, pattern, reason }, index) => ({
      index,
      pattern: text,
      target_extensions: extensionsOf(pattern),
      reason,
    })),
    sampling: {
      algorithm: SAMPLING_ALGORITHM,
      seed_scope: run.policy.seed_scope,
      seed,
      requested_sample_size: size,
      context_lines: contextLines,
      max_line_chars: run.policy.max_line_chars,
      nested: true,
    },
    population,
    ...misses,
    ...(hidden > 0 && { hidden_false_hits: hidden }),
    ...(repeated_wrong_edits.length > 0 && { repeated_wrong_edits }),
    hits,
    warnings,
  };
}

/** A rule that has changed draws another sample, which may miss the very hits that its rewrite got wrong. */
function findRepeatedEdits(run: Run, { record, edits }: TrackedRule & Drawn): PlacedEdit[] {
  if (!edits) return [];
  const wrong = listWrongEdits(run.ledger, record).flatMap((event) => (event.isThis ? [] : event.edits));
  const hashes = new Set(wrong.map(({ edit_hash }) => edit_hash));
  return [...new Set(wrong.map(({ file }) => file))]
    .flatMap((file) => edits.in(file))
    .filter((one) => hashes.has(hashEdit(one)));
}

/** Makes this the rule's sample. Verdicts that still hold go with it, and what it replaces goes to the history. */
export function storeSample(run: Run, drawn: DrawnSample, hasOwnFile = true): { carried: number } {
  const { sample, sampleHash, earlier, ids, record } = drawn;
  const { artifacts } = run;
  const [name, verdictsName] = [sampleFile(record.id), verdictsFile(record.id)];
  const carried = carryVerdicts(sample, earlier);
  const last = lastDrawOf(run, drawn);
  if (last?.sample_hash === sampleHash) {
    if (artifacts.read(name) && artifacts.hashOf(name) !== sampleHash) {
      run.warn(
        'SAMPLE_RESTORED',
        `${name} had been altered, and was drawn anew; the old one is ${artifacts.archive(name)}.`,
      );
    }
    if (hasOwnFile) artifacts.write(name, drawn.text);
    else artifacts.remove(name);
    const present = earlier.filter((old) => old.name === verdictsName);
    return { carried: carryVerdicts(sample, present).length };
  }

  const kept = new Set(carried.map(({ hit_id }) => hit_id));
  for (const id of ids) {
    const old = earlier.find((one) => one.name === verdictsFile(id));
    const allCarry =
      old?.isWhole &&
      old.sample.pattern_revision === record.revision &&
      old.sample.rewrite_hash === record.rewrite_hash &&
      old.verdicts.every(({ hit_id }) => kept.has(hit_id));
    // Verdicts in the history count only beside their sample.
    if (artifacts.read(verdictsFile(id))) unshareSample(run, id);
    const onlyRedrawn =
      !artifacts.read(verdictsFile(id)) &&
      last?.revision === record.revision &&
      artifacts.hashOf(sampleFile(id)) === last.sample_hash;
    for (const file of [sampleFile(id), verdictsFile(id)]) {
      if (!allCarry && !onlyRedrawn) artifacts.archive(file);
      artifacts.remove(file);
    }
  }
  if (hasOwnFile) artifacts.write(name, drawn.text);
  if (carried.length > 0) artifacts.write(verdictsName, toJsonText(toVerdictsFile(sample, sampleHash, carried)));

  const { seed, requested_sample_size: size } = sample.sampling;
  const version = pick(record, 'lineage', 'revision', 'detector_hash');
  run.record({ type: 'sample', rule_id: record.id, ...version, seed, size, sample_hash: sampleHash });
  return { carried: carried.length };
}

/** Puts these samples into the shared file, and takes out those that have been replaced or whose rule is gone. */
export function shareEmptySamples(run: Run, { rules }: StoredDraft, added: readonly DrawnSample[]): void {
  const known = inspect(() => readSharedFile(run.artifacts, FILES.emptySamples)).value;
  const fresh = new Map(added.map(({ rule, text }) => [rule.id, JSON.parse(text) as unknown]));
  const samples = rules.flatMap((tracked) => {
    const old = known?.get(tracked.rule.id);
    return fresh.get(tracked.rule.id) ?? (old && old.hash === lastDrawOf(run, tracked)?.sample_hash ? old.value() : []);
  });
  writeSharedFile(run, FILES.emptySamples, samples);
}
