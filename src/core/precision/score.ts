import { FILES, sampleFile, verdictsFile } from '../artifact-names.js';
import { decide } from '../gate/decide.js';
import { isBlocked, type Status } from '../gate/decision.js';
import type { Approval, Policy } from '../gate/policy.js';
import { omit } from '../json.js';
import { type DraftRule, isConfirmable, measuredEntries, ruleHashOf } from '../rules/rule.js';
import { MASK } from '../secrets.js';
import { versionFor } from '../shape.js';
import { compareText, countBy } from '../text.js';
import { type RewriteHistory, scoreRewrite } from './edits.js';
import type { Counterexample, Report, ReportWarning, RuleScore } from './report.js';
import type { Sample, SampledHit } from './sample.js';
import { type JudgeCheck, maskReason, tallyOf, UNNAMED_AUTHOR, type Verdict } from './verdicts.js';
import { followsFromVersions, RESOLVER_JUDGE } from './vouching.js';
import { roundedInterval, roundedShare } from './wilson.js';

/** A sample that the ledger vouches for. */
export interface StoredSample {
  sample: Sample;
  sampleHash: string;
  /** The file that it lies in, if that is not its own. */
  sampleArtifact?: string;
}

/** The same with a verdict on each of its hits. */
export interface JudgedDraw extends StoredSample {
  verdicts: readonly Verdict[];
  /** Null when there was nothing to judge. */
  verdictsHash: string | null;
  /** The file that they lie in. */
  verdictsArtifact?: string;
}

/** All that a rule's score is computed from. Only an overridden rule can do without a measurement. */
export type ScoreInput = {
  rule: DraftRule;
  lapsedOverride?: Approval | undefined;
  /** Hits that an earlier score of this same rule counted as false. */
  onceFalse: ReadonlySet<string>;
  /** Whether the gate has ever rejected the rule as it stands. */
  wasRejected: boolean;
  /** Those who gave its verdicts, but for `builtin`. */
  judges: Record<string, JudgeCheck>;
  /** For a rule with a rewrite. */
  rewrite?: RewriteHistory | undefined;
} & ({ override: Approval; measured?: JudgedDraw } | { override?: undefined; measured: JudgedDraw });

export type JudgedHit = SampledHit & Verdict;

const MOST_COUNTEREXAMPLES = 5;
const IDENTICAL_REASONS_FROM = 5;

export function buildReport(runId: string, policy: Policy, inputs: readonly ScoreInput[], unscored: string[]): Report {
  const sorted = inputs.toSorted((a, b) => compareText(a.rule.id, b.rule.id));
  const scores = sorted.map((input) => [input.rule.id, scoreRule(input, policy)] as const);
  const having = (status: Status) => scores.filter(([, score]) => score.status === status).length;
  return {
    schema_version: versionFor(
      policy.on_reject === 'confirm' || scores.some(([, one]) => one.uses ?? one.confirmable ?? one.rewrite_precision),
    ),
    run_id: runId,
    policy: { ...policy, source: `${FILES.config}#precision_gate` },
    rules: Object.fromEntries(scores),
    unscored,
    judges: Object.fromEntries(sorted.flatMap(({ judges }) => Object.entries(judges))),
    summary: {
      rules_total: scores.length + unscored.length,
      passed: having('PASS'),
      rejected: having('REJECTED'),
      inconclusive: having('INCONCLUSIVE'),
      no_population: having('NO_POPULATION'),
      abandoned: having('ABANDONED'),
      overridden: having('OVERRIDDEN'),
    },
    warnings: [...sorted.flatMap(warningsOf), ...scores.flatMap(([id, score]) => warnOfRewrite(id, score))],
  };
}

export function scoreRule(input: ScoreInput, policy: Policy): RuleScore {
  const { rule, measured, override } = input;
  const hits = judgedHitsOf(measured);
  const tally = tallyOf(hits);
  const threshold = Math.max(policy.min_precision, rule.min_pattern_precision ?? 0);
  const perPattern = measuredEntries(rule).map((_, index) => hits.filter((hit) => hit.pattern_index === index));

  const falseHits = hits.filter((hit) => hit.verdict === 'FALSE_POSITIVE');
  const {
    status,
    sampling,
    population,
    recall,
    uses,
    lines_to_edit,
    shared_lines,
    named_hits,
    lost_true_hits,
    hidden_false_hits,
  } = measured?.sample ?? {};
  const decision = decide(
    {
      ...tally,
      population: population?.total_hits ?? 0,
      threshold,
      revision: rule.pattern_revision,
      contextLines: sampling?.context_lines ?? 0,
      perPattern: perPattern.map(tallyOf),
      isOverridden: override !== undefined,
      goesUnjudged:
        followsFromVersions(rule) && hits.length > 0 && hits.every(({ judged_by }) => judged_by === RESOLVER_JUDGE),
      hidesFalseHits: hidden_false_hits !== undefined,
      timedOut: status === 'INCOMPLETE',
      judgeFailed: Object.values(input.judges).some((check) => check.status === 'judge failed'),
      missesUses: Boolean(recall?.missed || lost_true_hits),
      recall: recall?.found || recall?.missed ? recall.found / (recall.found + recall.missed) : undefined,
    },
    policy,
  );
  return {
    ...decision,
    queue_eligible: !isBlocked(decision.status),
    pattern_precision: roundedShare(tally.truths, tally.truths + tally.falses),
    wilson_95: hits.length > 0 ? roundedInterval(tally.truths, tally.truths + tally.falses) : null,
    judged: hits.length,
    true_positive: tally.truths,
    false_positive: tally.falses,
    undecidable: tally.undecidable,
    judged_by: countBy(hits, (hit) => hit.judged_by ?? UNNAMED_AUTHOR),
    effective_min_precision: threshold,
    min_precision_source: threshold > policy.min_precision ? 'rule' : 'run-config',
    pattern_revision: rule.pattern_revision,
    manifest_rule_hash: ruleHashOf(rule),
    sample_artifact: measured ? (measured.sampleArtifact ?? sampleFile(rule.id)) : null,
    sample_hash: measured?.sampleHash ?? null,
    verdicts_artifact: measured?.verdictsHash ? (measured.verdictsArtifact ?? verdictsFile(rule.id)) : null,
    verdicts_hash: measured?.verdictsHash ?? null,
    population: population ? { total_hits: population.total_hits, files_with_hits: population.files_with_hits } : null,
    false_positive_classes: countBy(falseHits, (hit) => hit.false_positive_class ?? 'OTHER'),
    per_pattern: Object.fromEntries(
      perPattern.flatMap((own, index) => (own.length ? [[index, patternScore(own)]] : [])),
    ),
    counterexamples: falseHits.slice(0, MOST_COUNTEREXAMPLES).map(toCounterexample),
    ...(recall && { recall }),
    ...(uses && { uses }),
    ...(lines_to_edit !== undefined && { lines_to_edit }),
    ...(shared_lines !== undefined && { shared_lines }),
    ...(named_hits !== undefined && { named_hits }),
    ...(isConfirmable(rule) && { confirmable: true }),
    ...(lost_true_hits && { lost_true_hits }),
    ...(override && { override }),
    ...(input.rewrite && {
      rewrite_precision: scoreRewrite(hits, measured?.sample.repeated_wrong_edits ?? [], input.rewrite),
    }),
  };
}

/** Each sampled hit with its verdict, by file and line. */
export function judgedHitsOf(measured: Pick<JudgedDraw, 'sample' | 'verdicts'> | undefined): JudgedHit[] {
  const byHit = new Map(measured?.verdicts.map((verdict) => [verdict.hit_id, verdict]));
  return (measured?.sample.hits ?? [])
    .flatMap((hit) => {
      const verdict = byHit.get(hit.hit_id);
      // The hit comes last: a judge may add keys of its own, but not move the hit or give it to another pattern.
      return verdict ? { ...(omit(verdict, ['edit', 'column']) as Verdict), ...hit } : [];
    })
    .sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

export function toCounterexample(hit: JudgedHit): Counterexample {
  const { hit_id, file, line, line_text } = hit;
  // A verdicts file that was written by hand may quote what the sample masks.
  const isNearSecret = [line_text, ...hit.context_before, ...hit.context_after].some((text) => text.includes(MASK));
  const reason = isNearSecret ? maskReason(hit.reason) : hit.reason;
  return { hit_id, file, line, line_text, false_positive_class: hit.false_positive_class ?? null, reason };
}

function patternScore(hits: readonly JudgedHit[]): RuleScore['per_pattern'][string] {
  const { truths, falses } = tallyOf(hits);
  const [precision, wilson_95] = [roundedShare(truths, truths + falses), roundedInterval(truths, truths + falses)];
  return { judged: hits.length, true_positive: truths, precision, wilson_95 };
}

function warnOfRewrite(rule_id: string, { rewrite_precision: score }: RuleScore): ReportWarning[] {
  if (score?.override) return [{ kind: 'rewrite_override', rule_id, ...score.override }];
  return score?.status === 'WITHHELD' ? [{ kind: 'rewrite_withheld', rule_id, reason: score.reason }] : [];
}

/** What a reviewer of the seal should see, though it blocks nothing. */
function warningsOf({ rule, measured, override, lapsedOverride, onceFalse, wasRejected }: ScoreInput): ReportWarning[] {
  const verdicts = measured?.verdicts ?? [];
  const reversed = verdicts.filter((entry) => entry.verdict !== 'FALSE_POSITIVE' && onceFalse.has(entry.hit_id)).length;
  const unread = measured?.sample.warnings.filter(({ kind }) => kind.startsWith('file_')).length ?? 0;
  const warnings: ReportWarning[] = [];
  const rule_id = rule.id;
  if (override) warnings.push({ kind: 'precision_override', rule_id, ...override });
  if (lapsedOverride) warnings.push({ kind: 'override_lapsed', rule_id, ...lapsedOverride });
  if (verdicts.length >= IDENTICAL_REASONS_FROM && new Set(verdicts.map(({ reason }) => reason)).size === 1) {
    warnings.push({ kind: 'identical_reasons', rule_id, count: verdicts.length });
  }
  if (reversed > 0) warnings.push({ kind: 'verdicts_reversed', rule_id, count: reversed });
  if (unread > 0) warnings.push({ kind: 'files_unread', rule_id, count: unread });
  const isEmpty = measured?.sample.status === 'NO_POPULATION';
  if (wasRejected && isEmpty && onceFalse.size > 0) warnings.push({ kind: 'hits_vanished', rule_id });
  const lost = measured?.sample.lost_true_hits;
  if (lost) warnings.push({ kind: 'true_hits_lost', rule_id, count: lost.count });
  return warnings;
}
