import { settleAll } from '../../agents/agent.js';
import { FILES, verdictsFile } from '../../core/artifact-names.js';
import { digest } from '../../core/hash.js';
import { own, pick, toJsonText } from '../../core/json.js';
import { overridesOf } from '../../core/ledger/overrides.js';
import type { Sample, SampledHit } from '../../core/precision/sample.js';
import { buildReport, type StoredSample, scoreRule } from '../../core/precision/score.js';
import {
  findEditVerdict,
  toVerdictsFile,
  unjudged,
  type Verdict,
  withEditVerdict,
} from '../../core/precision/verdicts.js';
import { followsFromVersions, RESOLVER_JUDGE } from '../../core/precision/vouching.js';
import { mapOrFail } from '../../core/problems.js';
import type { Rule } from '../../core/rules/rule.js';
import { listSome, plural } from '../../core/text.js';
import { isResolvable } from '../../languages/table.js';
import type { StoredDraft, TrackedRule } from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import type { Scored } from '../../run/report.js';
import type { Sampler } from '../../run/sampler.js';
import {
  type Judged,
  judgesOf,
  listFailedEditJudges,
  readSample,
  readScoreInput,
  readScoreInputs,
  readVerdicts,
  type ToJudge,
} from '../../run/samples.js';
import type { Run } from '../run.js';
import type { RunAgent } from '../run-agent.js';
import { save } from '../save.js';
import {
  drawAfresh,
  isOnlyRefutable,
  judgeByName,
  knownHits,
  needsNoOtherJudge,
  restsOnVersions,
  withFreshVerdicts,
} from './builtin-verdicts.js';
import { type DrawnSample, drawSamples, type SampleRequest, shareEmptySamples, storeSample } from './draw-samples.js';
import { shareJudgedSamples, unshareSample } from './share-files.js';

export interface Measuring extends Scored {
  /** Samples whose verdicts have been handed off. Their rules are unscored. */
  waiting: Judged[];
}

/** Samples, judges and scores every rule, and enlarges or widens its sample for as long as the gate asks for that. */
export async function sampleAndJudge(
  run: Run,
  stored: StoredDraft,
  agent: RunAgent,
  sampler: Sampler,
  keepMisses: boolean,
): Promise<Measuring> {
  run.isJudgedAnew = true;
  const waiting: Judged[] = [];
  let requests: SampleRequest[] = stored.rules
    .filter(({ record }) => !overridesOf(run.ledger, record).override)
    .map((tracked) => ({ ...tracked, resume: true, keepMisses }));
  const isBuiltinFinal = agent.optionalWork === 'none';
  const mayStayUndecided = isBuiltinFinal ? (rule: Rule) => needsNoOtherJudge(run, rule) : restsOnVersions(run);
  let draw = isBuiltinFinal && !keepMisses ? drawAfresh : drawSamples;
  for (; requests.length > 0; draw = drawSamples) {
    const drawn = await draw(run, stored, sampler, requests);
    const empty: DrawnSample[] = [];
    const settled = drawn.map((one) => settle(run, one, empty));
    shareEmptySamples(run, stored, empty);
    const judged = await judgeSamples(run, agent, settled, mayStayUndecided);
    shareJudgedSamples(run, stored);
    save(run, { message: 'sampled and judged' });
    const written = judged.reduce((sum, one) => sum + one.written, 0);
    if (written > 0)
      run.progress(
        `Judged ${plural(written, 'hit')} of ${plural(judged.filter((one) => one.written > 0).length, 'rule')}`,
      );
    waiting.push(...judged.filter(isWaiting));
    requests = drawn
      .filter((_, index) => judged[index] && !isWaiting(judged[index]))
      .flatMap((one) => nextRequest(run, one) ?? []);
  }
  if (isBuiltinFinal) warnOfUnjudged(run, stored, waiting);
  const unscored = waiting.map(({ rule }) => rule.id);
  const finished = stored.rules.filter(({ rule }) => !unscored.includes(rule.id));
  const inputs = readScoreInputs(run, finished);
  return { waiting, inputs, report: buildReport(stored.draft.run_id, run.policy, inputs, unscored) };
}

export function isWaiting({ open, openEdits }: Judged): boolean {
  return open + openEdits > 0;
}

/** Says which rules `builtin` could not judge for want of `every_use`, and who can. */
function warnOfUnjudged(run: Run, { rules }: StoredDraft, waiting: readonly Judged[]): void {
  const isLeftOpen = (tracked: TrackedRule) =>
    waiting.some(({ rule }) => rule.id === tracked.rule.id) ||
    (!overridesOf(run.ledger, tracked.record).override &&
      readScoreInput(run, tracked).measured?.verdicts.some(
        ({ verdict, judged_by }) => verdict === 'UNDECIDABLE' && judged_by === RESOLVER_JUDGE,
      ));
  const ids = rules
    .filter((tracked) => isOnlyRefutable(tracked.rule) && !followsFromVersions(tracked.rule) && isLeftOpen(tracked))
    .map(({ rule }) => rule.id);
  if (ids.length === 0) return;
  const cause = `builtin cannot call a hit of ${listSome(ids)} true: without every_use, a name that resolves does not show that a use is affected`;
  const isWithheld = run.policy.on_reject === 'withhold';
  const consequence = isWithheld
    ? ' Until someone judges its hits, such a rule is withheld and gives no findings.'
    : '';
  const withAgent = run.command('run', ...(isWithheld ? ['--remeasure'] : []), '--agent');
  run.warn(
    'JUDGE_NEEDED',
    `${cause}.${consequence} Have a model judge (${withAgent} anthropic), or a coding agent (${withAgent} handoff), or judge them yourself (${run.command('review')}). If every use is affected, add "every_use": true in ${run.pathOf(FILES.extractedRules)}.`,
  );
}

/** A sample whose hits have only moved, with their context, stays as it is: someone may be judging it right now, by its hash. */
function settle(run: Run, drawn: DrawnSample, empty: DrawnSample[]): ToJudge {
  const { rule, sample } = drawn;
  const present = inspect(() => readSample(run, drawn)).value;
  if (present && hashSubstance(present.sample) === hashSubstance(sample))
    return { ...present, rule, hits: sample.hits };
  const isEmpty = sample.status === 'NO_POPULATION';
  storeSample(run, drawn, !isEmpty);
  if (isEmpty) empty.push(drawn);
  return { ...drawn, hits: sample.hits };
}

/** Of all in a sample but the places of its hits. */
function hashSubstance({ population, sampling, recall, hits, ...sample }: Sample): string {
  return digest([
    [population.population_signature, sample.status, sampling.requested_sample_size, sampling.context_lines],
    [recall?.found, recall?.missed, recall?.unresolved, sample.uses],
    [sample.lost_true_hits?.count, sample.hidden_false_hits, sample.repeated_wrong_edits?.length],
    hits.map((hit) => pick(hit, 'line_text', 'context_before', 'context_after', 'edit')),
  ]);
}

function nextRequest(run: Run, { rule, record }: TrackedRule): SampleRequest | undefined {
  const score = scoreRule(readScoreInput(run, { rule, record }), run.policy);
  const { next_sample_size: size, next_context_lines: contextLines } = score;
  return size === undefined && contextLines === undefined
    ? undefined
    : { rule, record, size, contextLines, resume: true, keepMisses: true };
}

/**
 * Stages the verdicts that are missing: `builtin` judges first, and the agent gets the hits that it cannot decide,
 * unless those of the rule `mayStayUndecided`. Of the verdicts that exist, only those of a failed judge are replaced.
 */
export async function judgeSamples(
  run: Run,
  agent: RunAgent,
  samples: readonly ToJudge[],
  mayStayUndecided: (rule: Rule) => boolean,
): Promise<Judged[]> {
  const judge = agent.nameFor('judge');
  const stored = mapOrFail(samples, (one) => verdictsToKeep(run, one, judge));

  const begun: { one: ToJudge; verdicts: Verdict[]; written: number; open: SampledHit[]; edits: SampledHit[] }[] = [];
  for (const [index, one] of samples.entries()) {
    const { rule, hits } = one;
    const isFinal = mayStayUndecided(rule);
    // What `builtin` left undecided before an agent was chosen goes to that agent.
    const kept = (await withFreshVerdicts(run, rule, hits, stored[index] ?? [])).filter(
      ({ verdict, judged_by }) => isFinal || verdict !== 'UNDECIDABLE' || judged_by !== RESOLVER_JUDGE,
    );
    const byName = isFinal || isResolvable(rule.symbols) ? await judgeByName(run, rule, unjudged(hits, kept)) : [];
    const verdicts = [...kept, ...byName.filter(({ verdict }) => isFinal || verdict !== 'UNDECIDABLE')];
    if (digest(verdicts) !== digest(stored[index])) writeVerdicts(run, one, verdicts);
    const edits = agent.optionalWork === 'none' ? [] : listOpenEdits(hits, verdicts);
    begun.push({ one, verdicts, written: verdicts.length - kept.length, open: unjudged(hits, verdicts), edits });
  }
  const answers = await settleAll(
    begun.map(async ({ one: { rule, hits }, verdicts, open, edits }) => {
      const own = [...open, ...edits];
      const known = knownHits(hits, verdicts).filter(({ hit }) => !own.some(({ hit_id }) => hit_id === hit.hit_id));
      return own.length > 0 ? agent.judge({ rule, hits: own, known }) : undefined;
    }),
  );
  return begun.map(({ one, verdicts, written, open: { length: open }, edits }, index) => {
    const answer = answers[index];
    // A run can end with its edits unjudged, so it waits for them only while someone is answering.
    const openEdits = answer || !agent.handoff.isAttended ? 0 : edits.length;
    if (!answer && open + openEdits > 0) unshareSample(run, one.rule.id);
    if (!answer) return { ...one, written, open, openEdits };
    const given = new Map(answer.verdicts.map((verdict) => [verdict.hit_id, { ...verdict, judged_by: judge }]));
    const completed = verdicts.map((old) =>
      given.has(old.hit_id) ? withEditVerdict(old, given.get(old.hit_id)) : old,
    );
    writeVerdicts(run, one, [...given.values(), ...completed]);
    if (answer.controls.length > 0)
      run.record({ type: 'controls', judge, rule_hash: one.sample.manifest_rule_hash, controls: answer.controls });
    return { ...one, written: written + open, open: 0, openEdits };
  });
}

/** Hits that are known to be true, and whose edits nobody has judged. A resolver can prove a hit, but not its edit. */
function listOpenEdits(hits: readonly SampledHit[], verdicts: readonly Verdict[]): SampledHit[] {
  const ids = new Set(
    verdicts.flatMap((one) => (one.verdict === 'TRUE_POSITIVE' && !findEditVerdict(one) ? one.hit_id : [])),
  );
  return hits.filter(({ hit_id, edit }) => edit && ids.has(hit_id));
}

/** When another judge takes over from one that failed, the failed one's verdicts go to the history. */
function verdictsToKeep(run: Run, one: ToJudge, judge: string): Verdict[] {
  const given = one.hits.length > 0 ? readVerdicts(run, one) : [];
  const judges = judgesOf(run, given);
  const kept = given.filter(
    ({ judged_by = '' }) => judged_by === judge || own(judges, judged_by)?.status !== 'judge failed',
  );
  const failed = listFailedEditJudges(run, kept).filter((name) => name !== judge);
  const trusted = kept.map((one) => {
    const onEdit = findEditVerdict(one);
    return onEdit?.verdict === 'RIGHT' && failed.includes(onEdit.judged_by) ? withEditVerdict(one, undefined) : one;
  });
  if (digest(trusted) !== digest(given)) {
    run.artifacts.archive(verdictsFile(one.rule.id));
    writeVerdicts(run, one, trusted);
  }
  return trusted;
}

export function writeVerdicts(run: Run, { sample, sampleHash }: StoredSample, verdicts: readonly Verdict[]): void {
  run.artifacts.write(verdictsFile(sample.rule_id), toJsonText(toVerdictsFile(sample, sampleHash, verdicts)));
}
