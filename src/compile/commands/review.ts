import { FILES, verdictsFile } from '../../core/artifact-names.js';
import { isBlocked } from '../../core/gate/decision.js';
import type { Approval } from '../../core/gate/policy.js';
import { isObject } from '../../core/json.js';
import { overridesOf } from '../../core/ledger/overrides.js';
import { type EditedHit, listEdited } from '../../core/precision/edits.js';
import type { RuleScore } from '../../core/precision/report.js';
import { type JudgedHit, judgedHitsOf, type ScoreInput, scoreRule } from '../../core/precision/score.js';
import {
  type FalsePositiveClass,
  findEditVerdict,
  unjudged,
  type Verdict,
  withEditVerdict,
} from '../../core/precision/verdicts.js';
import { isWarranted, RESOLVER_JUDGE } from '../../core/precision/vouching.js';
import { fail, failOn } from '../../core/problems.js';
import { type DraftRule, joinedIds } from '../../core/rules/rule.js';
import { hasNewRulesInput, pickRules, readDraft, type StoredDraft, type TrackedRule } from '../../run/draft.js';
import { inspect, tamperingIn } from '../../run/inspect.js';
import type { ConfigOptions } from '../../run/place.js';
import { placeOfConfig } from '../../run/run-view.js';
import { describeJudging, readSample, readScoreInput, readVerdicts } from '../../run/samples.js';
import { changeRun, Run, syncPolicy } from '../run.js';
import { readPhase } from '../run-status.js';
import { save } from '../save.js';
import { isOnlyRefutable } from '../steps/builtin-verdicts.js';
import { writeRulesInput } from '../steps/extract.js';
import { writeVerdicts } from '../steps/measure.js';
import { rescore } from '../steps/store-report.js';
import { applyPlan, planRules, readRulesInput, stageManifest } from '../steps/write-rules.js';
import { recordOverride } from './override.js';

export interface ReviewOptions extends ConfigOptions {
  /** By default, every rule. */
  ruleIds?: readonly string[] | undefined;
}

export interface ReviewList {
  cases: ReviewCase[];
  /** Rules that still wait for a sample or for verdicts. */
  unscored: number;
  /** Null while the run is sealed. */
  next: string | null;
}

export type HitAnswer =
  { verdict: 'TRUE_POSITIVE' | 'UNDECIDABLE' } | { verdict: 'FALSE_POSITIVE'; kind: FalsePositiveClass };

export interface EditAnswer {
  verdict: 'RIGHT' | 'WRONG';
  reason?: string;
}

/** A person's answers. Each is one commit under the run's lock, which is never held while they think. */
export class Review {
  readonly #options: ReviewOptions;

  constructor(options: ReviewOptions) {
    this.#options = options;
  }

  /** `dropped` names rules that were asked for and are gone. */
  async list(dropped: readonly string[] = []): Promise<ReviewList> {
    const run = await Run.open(placeOfConfig(this.#options), this.#options);
    const ids = this.#options.ruleIds?.filter((id) => !dropped.includes(id));
    const found = casesOf(run, openForReview(run), ids);
    return { ...found, next: readPhase(run).phase === 'SEALED' ? null : run.command('run') };
  }

  /** Returns the case as it stands with that verdict. */
  judge(shown: ReviewCase, hit: JudgedHit, answer: HitAnswer, person: string): Promise<ReviewCase> {
    return this.#decide(shown, hit, person, (judged_by, old) => {
      const verdict: Verdict = {
        hit_id: hit.hit_id,
        verdict: answer.verdict,
        ...(answer.verdict === 'FALSE_POSITIVE' && { false_positive_class: answer.kind }),
        reason: `Decided in review at ${hit.file}:${hit.line}, where ${hit.judged_by} had said: ${hit.reason}`,
        judged_by,
      };
      return withEditVerdict(verdict, old);
    });
  }

  judgeEdit(shown: ReviewCase, hit: JudgedHit, answer: EditAnswer, person: string): Promise<ReviewCase> {
    const rewrite_reason = answer.reason ?? `Decided in review at ${hit.file}:${hit.line}.`;
    return this.#decide(shown, hit, person, (rewrite_judged_by, old) => {
      const { hit_id, verdict, reason, judged_by } = hit;
      return {
        ...(old ?? { hit_id, verdict, reason, judged_by }),
        rewrite: answer.verdict,
        rewrite_reason,
        rewrite_judged_by,
      };
    });
  }

  /** The verdicts file that it replaces stays in the history. */
  #decide(shown: ReviewCase, hit: JudgedHit, person: string, decide: (judge: string, old?: Verdict) => Verdict) {
    return this.#change(shown, `${person} judged a hit of ${shown.rule.id}`, (run, tracked) => {
      const sampled = readSample(run, tracked);
      const verdicts = readVerdicts(run, sampled);
      const judge = `person:${person}`;
      const name = verdictsFile(tracked.rule.id);
      if (!verdicts.some((one) => [one.judged_by, one.rewrite_judged_by].includes(judge))) run.artifacts.archive(name);
      const old = verdicts.find(({ hit_id }) => hit_id === hit.hit_id);
      writeVerdicts(run, sampled, [...verdicts, decide(judge, old)]);
      rescore(run);
      return caseOf(run, tracked);
    });
  }

  override(shown: ReviewCase, approval: Approval, isOfRewrite = false): Promise<void> {
    return this.#change(shown, `override: ${shown.rule.id}, approved by ${approval.approved_by}`, (run) => {
      recordOverride(run, shown.rule.id, approval, isOfRewrite);
      rescore(run);
    });
  }

  /** Takes the rule out of the rules input. Who did so and why goes to the evidence map, with the other candidates. */
  drop(shown: ReviewCase, { approved_by, reason }: Approval): Promise<void> {
    const { id, name, evidence_text } = shown.rule;
    return this.#change(shown, `dropped: ${id}, by ${approved_by}`, (run) => {
      const { draft } = readDraft(run);
      // A guide's rule that was joined with this one would take its place, unless it lives on in another.
      const living = new Set(draft.rules.flatMap((rule) => (rule.id === id ? [] : [rule.id, ...joinedIds(rule)])));
      const joined = joinedIds(shown.rule).filter((one) => !living.has(one));
      const ids = [id, ...joined];
      const given =
        readRulesInput(run) ??
        fail(
          'INPUT_NOT_FOUND',
          `${run.pathOf(FILES.extractedRules)} does not exist, so ${id} cannot be taken out of it. Restore it, or run write-manifest without the rule.`,
        );
      const dropped = {
        suspected_change: name,
        reason: `Rule ${id} was dropped by ${approved_by}: ${reason}`,
        source_label: evidence_text[0]?.source_label ?? '',
        line: evidence_text[0]?.first_line,
      };
      const input = {
        ...given.input,
        rules: given.input.rules.filter((rule) => !isObject(rule) || !ids.includes(String(rule.id))),
        rejected_candidates: [
          ...(given.input.rejected_candidates ?? []),
          dropped,
          ...joined.map((overruled_rule) => ({ ...dropped, overruled_rule })),
        ],
      };
      writeRulesInput(run, input);
      stageManifest(run, applyPlan(run, planRules(run, { ...given, input })).draft);
      rescore(run);
    });
  }

  #change<T>(shown: ReviewCase, message: string, work: (run: Run, tracked: TrackedRule) => T): Promise<T> {
    return changeRun(placeOfConfig(this.#options), this.#options, async (run) => {
      run.holdsRulesBack = true;
      const value = work(run, confirmCase(run, openForReview(run), shown));
      save(run, { message: `review: ${message}` });
      return value;
    });
  }
}

/** One rule as a person is shown it. An answer quotes it back, so that it cannot land on a rule that has changed since. */
export interface ReviewCase {
  rule: DraftRule;
  score: RuleScore;
  undecidable: JudgedHit[];
  /** True hits whose edits nobody has judged. */
  openEdits: EditedHit[];
  /** Blocked, and more sampling will not change that. */
  needsDecision: boolean;
}

/** The rules as they stand, provided that no edit of the rules input is waiting: an answer would then be about the past. */
function openForReview(run: Run): StoredDraft {
  run.isJudgedAnew = true;
  syncPolicy(run);
  const stored = readDraft(run);
  if (hasNewRulesInput(run)) {
    const cause = `${FILES.extractedRules} has changed since the manifest was written`;
    fail('MANIFEST_OUTDATED', `${cause}. First: ${run.command('run')}`);
  }
  return stored;
}

function caseOf(run: Run, tracked: TrackedRule): ReviewCase {
  const input = isAwaitingJudge(run, tracked) ? withOpenHits(run, tracked) : readScoreInput(run, tracked);
  const score = scoreRule(input, run.policy);
  return {
    rule: tracked.rule,
    score,
    undecidable: input.override ? [] : judgedHitsOf(input.measured).filter(({ verdict }) => verdict === 'UNDECIDABLE'),
    openEdits: listEdited(judgedHitsOf(input.measured)).filter((hit) => !findEditVerdict(hit)),
    needsDecision: score.next_action === 'HUMAN_DECISION' || score.next_action === 'REWRITE_PATTERN',
  };
}

function isAwaitingJudge(run: Run, tracked: TrackedRule): boolean {
  return isOnlyRefutable(tracked.rule) && inspect(() => readScoreInput(run, tracked)).state === 'absent';
}

/** The hits that `builtin` could not refute have no verdict yet. A person is shown them as undecidable. */
function withOpenHits(run: Run, tracked: TrackedRule): ScoreInput {
  const sampled = readSample(run, tracked);
  const given = readVerdicts(run, sampled).filter((one) => isWarranted(tracked.rule, one));
  const open = unjudged(sampled.sample.hits, given).map(
    ({ hit_id }): Verdict => ({
      hit_id,
      verdict: 'UNDECIDABLE',
      reason: 'The rule has no every_use, so a name does not show whether this use is affected.',
      judged_by: RESOLVER_JUDGE,
    }),
  );
  const measured = { ...sampled, verdicts: [...given, ...open], verdictsHash: null };
  return { ...describeJudging(run, tracked, given), measured, onceFalse: new Set(), wasRejected: false };
}

/** What a person could settle, blocked rules first, and how many rules are not measured far enough to say. */
function casesOf(run: Run, stored: StoredDraft, ids?: readonly string[]): Omit<ReviewList, 'next'> {
  const asked = ids ? pickRules(stored, ids) : stored.rules;
  const rules = run.policy.enabled
    ? asked.filter(({ record }) => record.rewrite_hash || !overridesOf(run.ledger, record).override)
    : [];
  const inspected = rules.map((tracked) => inspect(() => caseOf(run, tracked)));
  failOn(inspected.flatMap(tamperingIn));
  const scored = inspected.flatMap(({ value }) => value ?? []);
  const cases = scored
    .filter(
      ({ undecidable, openEdits, score }) =>
        isBlocked(score.status) ||
        undecidable.length + openEdits.length > 0 ||
        score.rewrite_precision?.status === 'WITHHELD',
    )
    .sort((a, b) => Number(isBlocked(b.score.status)) - Number(isBlocked(a.score.status)));
  return { cases, unscored: rules.length - scored.length };
}

/** The rule that `shown` was about, if it still has that meaning and that sample. */
function confirmCase(run: Run, stored: StoredDraft, shown: ReviewCase): TrackedRule {
  const tracked = stored.rules.find(({ rule }) => rule.id === shown.rule.id);
  const now = tracked && inspect(() => caseOf(run, tracked)).value?.score;
  const { manifest_rule_hash, sample_hash } = shown.score;
  if (tracked && now?.manifest_rule_hash === manifest_rule_hash && now.sample_hash === sample_hash) return tracked;
  const cause = `rule ${shown.rule.id} or its sample changed while it was on the screen, so this answer was not saved`;
  return fail('REVIEW_OUTDATED', `${cause}. Earlier answers are. Start again: ${run.command('review')}`);
}
