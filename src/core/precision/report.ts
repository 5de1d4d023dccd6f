import * as z from 'zod';
import { isWithheld } from '../gate/decide.js';
import { decisionSchema, isBlocked } from '../gate/decision.js';
import { approvalSchema, policySchema } from '../gate/policy.js';
import { count, counts, eitherVersion, interval, sha256Hex, share } from '../shape.js';
import { rewritePrecisionSchema } from './edits.js';
import { lostHitsSchema, recallSchema, usesSchema } from './sample.js';
import { falsePositiveClassSchema, judgeCheckSchema } from './verdicts.js';

export const counterexampleSchema = z.strictObject({
  hit_id: z.string(),
  file: z.string(),
  line: z.int(),
  line_text: z.string(),
  false_positive_class: falsePositiveClassSchema.nullable(),
  reason: z.string(),
});
export type Counterexample = z.infer<typeof counterexampleSchema>;

export const ruleScoreSchema = z.strictObject({
  ...decisionSchema.shape,
  queue_eligible: z.boolean(),
  pattern_precision: share.nullable(),
  wilson_95: interval.nullable(),
  judged: count,
  true_positive: count,
  false_positive: count,
  undecidable: count,
  judged_by: counts,
  effective_min_precision: share,
  min_precision_source: z.enum(['rule', 'run-config']),
  pattern_revision: z.int().min(1),
  manifest_rule_hash: sha256Hex,
  sample_artifact: z.string().nullable(),
  sample_hash: sha256Hex.nullable(),
  verdicts_artifact: z.string().nullable(),
  verdicts_hash: sha256Hex.nullable(),
  population: z.strictObject({ total_hits: count, files_with_hits: count }).nullable(),
  false_positive_classes: counts,
  per_pattern: z.record(
    z.string(),
    z.strictObject({ judged: count, true_positive: count, precision: share.nullable(), wilson_95: interval }),
  ),
  counterexamples: z.array(counterexampleSchema),
  recall: recallSchema.optional(),
  uses: usesSchema.optional(),
  lines_to_edit: count.optional(),
  shared_lines: count.optional(),
  named_hits: count.optional(),
  /** The resolvers can apply the rule without its patterns. */
  confirmable: z.literal(true).optional(),
  lost_true_hits: lostHitsSchema.optional(),
  override: approvalSchema.optional(),
  rewrite_precision: rewritePrecisionSchema.optional(),
  suggested_command: z.string().optional(),
});
export type RuleScore = z.infer<typeof ruleScoreSchema>;

export const reportWarningSchema = z.strictObject({
  kind: z.enum([
    'precision_override',
    'override_lapsed',
    'identical_reasons',
    'verdicts_reversed',
    'files_unread',
    'true_hits_lost',
    'hits_vanished',
    'rewrite_withheld',
    'rewrite_override',
  ]),
  rule_id: z.string(),
  reason: z.string().optional(),
  approved_by: z.string().optional(),
  count: count.optional(),
});
export type ReportWarning = z.infer<typeof reportWarningSchema>;

export const summarySchema = z.strictObject({
  rules_total: count,
  passed: count,
  rejected: count,
  inconclusive: count,
  no_population: count,
  abandoned: count,
  overridden: count,
});

export const reportSchema = z.strictObject({
  schema_version: eitherVersion,
  run_id: z.string(),
  policy: policySchema.extend({ source: z.string() }),
  rules: z.record(z.string(), ruleScoreSchema),
  /** Rules that `--rule-id` left out. A report with any is not enough for a manifest or a seal. */
  unscored: z.array(z.string()),
  /** Everyone but `builtin` who gave a verdict. */
  judges: z.record(z.string(), judgeCheckSchema),
  summary: summarySchema,
  warnings: z.array(reportWarningSchema),
});
export type Report = z.infer<typeof reportSchema>;

/** The blocked rules that someone has to settle. One that the resolvers apply, and that is withheld, needs nobody. */
export function blockedRules({ rules, policy }: Report): [id: string, score: RuleScore][] {
  return Object.entries(rules).filter(
    ([, score]) => isBlocked(score.status) && !(score.confirmable && isWithheld(score, policy)),
  );
}
