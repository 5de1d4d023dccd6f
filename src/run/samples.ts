import type * as z from 'zod';
import { sampleFile, verdictsFile } from '../core/artifact-names.js';
import type { EntryOf } from '../core/ledger/events.js';
import type { Placement } from '../core/ledger/lineage.js';
import { findRewriteOverride, overridesOf } from '../core/ledger/overrides.js';
import { findOnceWrong } from '../core/ledger/rewrites.js';
import { oncePer, remember } from '../core/maps.js';
import { deriveSeed } from '../core/precision/rank.js';
import { type SampledHit, sampleSchema } from '../core/precision/sample.js';
import type { JudgedDraw, ScoreInput, StoredSample } from '../core/precision/score.js';
import {
  checkJudge,
  checkVerdicts,
  findEditVerdict,
  type JudgeCheck,
  unjudged,
  type Verdict,
  verdictsOf,
  verdictsSchema,
} from '../core/precision/verdicts.js';
import { isProvedByName, isWarranted, RESOLVER_JUDGE } from '../core/precision/vouching.js';
import { type ErrorCode, fail, failOn, mapOrFail } from '../core/problems.js';
import type { Rule } from '../core/rules/rule.js';
import { parseShape } from '../core/shape.js';
import { listSome, plural } from '../core/text.js';
import { listParts } from '../detect/table.js';
import { isResolvable } from '../languages/table.js';
import { readDraft, type TrackedRule } from './draft.js';
import { readOptional } from './inspect.js';
import type { RunView } from './run-view.js';
import { findSample, findVerdicts, type RuleFile } from './shared-files.js';

export function sampleCommand(run: RunView, ruleId: string, ...args: (string | number)[]): string {
  return run.command('sample-pattern-hits', '--rule-id', ruleId, ...args);
}

export function lastDrawOf(run: RunView, { record }: TrackedRule): EntryOf<'sample'> | undefined {
  return run.ledger.having('sample', 'lineage', record.lineage).at(-1);
}

/** The rule's sample, provided that it is the one last drawn, and was drawn for the rule as it stands. */
export function readSample(run: RunView, tracked: TrackedRule): StoredSample {
  const { id, revision, rule_hash, rewrite_hash } = tracked.record;
  const fix = `Draw it: ${sampleCommand(run, id)}`;
  const found = findSample(run.artifacts, id);
  if (!found) fail('SAMPLE_ARTIFACT_MISSING', `rule ${id} has no sample: ${sampleFile(id)} does not exist. ${fix}`);
  const { name, hash: sampleHash } = found;
  if (run.ledger.having('sample', 'sample_hash', sampleHash).length === 0) {
    fail('SAMPLE_TAMPERED', `${name} was edited: the ledger knows no sample with its hash. ${fix}`);
  }
  const sample = parseOnce(run, found, sampleSchema, 'SAMPLE_TAMPERED', fix);
  const stale = (why: string) => fail('SAMPLE_STALE', `${name} ${why}. ${fix}`);
  if (sample.rule_id !== id) stale('is the sample of another rule');
  if (sample.pattern_revision !== revision)
    stale(`was drawn for revision ${sample.pattern_revision}, and rule ${id} is at ${revision}`);
  if (sample.manifest_rule_hash !== rule_hash)
    stale(`was drawn before the description or symbols of rule ${id} changed`);
  if (sample.rewrite_hash !== rewrite_hash) stale(`was drawn before the rewrite of rule ${id} changed`);
  if (lastDrawOf(run, tracked)?.sample_hash !== sampleHash) stale('is not the sample that was drawn last');
  if (sample.status === 'SAMPLED' && sample.sample_size < run.policy.sample_size) {
    stale(`has ${plural(sample.sample_size, 'hit')}, and sample_size is now ${run.policy.sample_size}`);
  }
  // A rule's hash leaves out `every_use`, so it is the recall that shows for which kind of rule a sample was drawn.
  const isOfOtherKind = sample.status !== 'INCOMPLETE' && (sample.recall !== undefined) !== hasRecall(tracked.rule);
  if (isOfOtherKind && !run.trustsNamesAlone)
    stale(`was drawn when rule ${id} counted as one ${sample.recall ? 'with' : 'without'} every_use`);
  return { sample, sampleHash, sampleArtifact: name };
}

const parsesOf = oncePer((_artifacts: object) => new Map<string, unknown>());

/** It goes by the hash, so a file that moves into a shared one is not parsed again. */
function parseOnce<T>(run: RunView, file: RuleFile, schema: z.ZodType<T>, code: ErrorCode, fix?: string): T {
  const parse = () => parseShape(schema, file.value(), code, file.name, fix);
  return remember(parsesOf(run.artifacts), `${code} ${file.hash}`, parse) as T;
}

/** Only a rule about every use of an API misses something by passing over a use. */
export function hasRecall(rule: Rule): boolean {
  return isProvedByName(rule) && isResolvable(rule.symbols);
}

/** The verdicts given so far. They may not cover the sample yet. */
export function readVerdicts(run: RunView, { sample, sampleHash }: StoredSample): Verdict[] {
  const found = findVerdicts(run.artifacts, sample.rule_id);
  if (!found) return [];
  const file = parseOnce(run, found, verdictsSchema, 'VERDICTS_INVALID');
  failOn(checkVerdicts(file, sample, sampleHash));
  return verdictsOf(file);
}

function readJudgedSample(run: RunView, tracked: TrackedRule): JudgedDraw {
  const stored = readSample(run, tracked);
  const { hits, rule_id } = stored.sample;
  if (hits.length === 0) return { ...stored, verdicts: [], verdictsHash: null };
  const verdicts = readVerdicts(run, stored).filter((one) => run.trustsNamesAlone || isWarranted(tracked.rule, one));
  const open = unjudged(hits, verdicts).map(({ hit_id }) => hit_id);
  const { name = verdictsFile(rule_id), hash: verdictsHash } = findVerdicts(run.artifacts, rule_id) ?? {};
  if (open.length > 0 || !verdictsHash) {
    const cause = verdictsHash ? `${name} has no verdict on ${listSome(open)}` : `${name} does not exist`;
    const fix = `Judge each hit of ${sampleFile(rule_id)} there, with "sample_hash": "${stored.sampleHash}"`;
    fail('VERDICTS_MISSING', `rule ${rule_id} has ${plural(open.length, 'unjudged hit')}: ${cause}. ${fix}.`);
  }
  return { ...stored, verdicts, verdictsHash, verdictsArtifact: name };
}

/** An overridden rule keeps its measurement if that is whole, and does without one if it is not. */
export function readScoreInput(run: RunView, tracked: TrackedRule): ScoreInput {
  const { record } = tracked;
  const { override, lapsedOverride } = overridesOf(run.ledger, record);
  const scores = run.ledger.having('score', 'rule_hash', record.rule_hash);
  const read = () => readJudgedSample(run, tracked);
  const basis = override ? { override, measured: readOptional(run, read) } : { measured: read() };
  return {
    ...basis,
    ...describeJudging(run, tracked, basis.measured?.verdicts ?? []),
    wasRejected: scores.some(({ status }) => status === 'REJECTED' || status === 'ABANDONED'),
    onceFalse: new Set(scores.flatMap(({ false_hits }) => false_hits)),
    lapsedOverride,
  };
}

/** What the ledger knows of those who gave these verdicts, and of the rule's rewrite. */
export function describeJudging(run: RunView, { rule, record }: TrackedRule, verdicts: readonly Verdict[]) {
  const judging = { rule, judges: judgesOf(run, verdicts) };
  if (!record.rewrite_hash) return judging;
  const [onceWrong, override] = [findOnceWrong(run.ledger, record), findRewriteOverride(run.ledger, record)];
  return { ...judging, rewrite: { onceWrong, override, failedJudges: listFailedEditJudges(run, verdicts) } };
}

export function listFailedEditJudges(run: RunView, verdicts: readonly Verdict[]): string[] {
  const names = new Set(verdicts.flatMap((one) => findEditVerdict(one)?.judged_by ?? []));
  return [...names].filter((name) => judgeCheckOf(run, name).status === 'judge failed');
}

export function judgesOf(run: RunView, verdicts: readonly Verdict[]): ScoreInput['judges'] {
  const names = new Set(
    verdicts.flatMap(({ judged_by }) => (judged_by === undefined || judged_by === RESOLVER_JUDGE ? [] : judged_by)),
  );
  return Object.fromEntries([...names].map((name) => [name, judgeCheckOf(run, name)]));
}

export function readScoreInputs(run: RunView, rules: readonly TrackedRule[]): ScoreInput[] {
  return mapOrFail(rules, (tracked) => readScoreInput(run, tracked));
}

/** How a judge did on the known answers of the whole run. A hit that it was shown twice counts once, by its first verdict. */
function judgeCheckOf(run: RunView, judge: string): JudgeCheck {
  const events = run.ledger.having('controls', 'judge', judge);
  const unproved = events.length > 0 && !run.trustsNamesAlone ? hashesNotProvedByName(run) : new Set();
  const keyed = events.flatMap(({ rule_hash, controls }) =>
    controls
      .filter(({ is_true }) => !(is_true && unproved.has(rule_hash)))
      .map((control) => [rule_hash + control.hit_id, control] as const),
  );
  return checkJudge([...new Map(keyed.reverse()).values()]);
}

/** Of every revision of the rules without `every_use`. No hit of theirs is known to be true, whatever the ledger noted. */
function hashesNotProvedByName(run: RunView): Set<string> {
  const lineages = new Set(
    readDraft(run).rules.flatMap(({ rule, record }) => (isProvedByName(rule) ? [] : record.lineage)),
  );
  const records = run.ledger.all('rules').flatMap(({ rules }) => rules);
  return new Set(records.flatMap(({ lineage, rule_hash }) => (lineages.has(lineage) ? rule_hash : [])));
}

/**
 * The seeds that a rule's sample may have, derived from its patterns and the ledger; a new sample takes the first.
 * Patterns keep the seed of their first draw, so going back to them, or changing the scope, is no new draw.
 */
export function deriveSeeds(run: RunView, { rule, record }: TrackedRule): [string, ...string[]] {
  const { entries } = run.ledger;
  const [first] = run.ledger.having('sample', 'detector_hash', record.detector_hash);
  const policy = (first && run.ledger.last('policy', ({ seq }) => seq < first.seq)?.policy) ?? run.policy;
  const patterns = listParts(rule).map(({ text }) => text);
  const findFirstId = (lineage: number) => {
    for (const { rules } of run.ledger.all('rules'))
      for (const one of rules) if (one.lineage === lineage) return one.id;
    return rule.id;
  };
  const seedOf = ({ lineage, revision }: Placement) =>
    deriveSeed(policy.seed_scope, findFirstId(lineage), revision, patterns);
  const seeds: [string, ...string[]] = [seedOf(first ?? record)];
  // Two rules with the same patterns, sampled in one pass, each got a seed of their own. That pass is the run of
  // sample entries that follows the first draw in the ledger.
  for (let at = first?.seq ?? entries.length, draw = entries[at]; draw?.type === 'sample'; draw = entries[++at])
    if (draw.lineage === record.lineage && draw.detector_hash === record.detector_hash) seeds.unshift(seedOf(draw));
  return seeds;
}

export interface ToJudge extends StoredSample {
  rule: Rule;
  /** The sample's hits, where they stand in the workspace now. */
  hits: readonly SampledHit[];
}

export interface Judged extends ToJudge {
  written: number;
  /** Hits that still have no verdict. */
  open: number;
  /** True hits whose edits an agent has been asked about, and has yet to answer for. */
  openEdits: number;
}
