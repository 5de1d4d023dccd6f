import * as z from 'zod';
import { isArtifactName } from '../artifact-names.js';
import { coverageSchema } from '../evidence/coverage.js';
import { QUOTE_ALGORITHM } from '../evidence/quote.js';
import { pinnedVersionsSchema } from '../evidence/versions.js';
import { sampleTestFor } from '../gate/decide.js';
import { statusSchema } from '../gate/decision.js';
import { approvalSchema, type Policy, policySchema } from '../gate/policy.js';
import { pick } from '../json.js';
import { LEDGER_ALGORITHM } from '../ledger/ledger.js';
import { rewritePrecisionSchema } from '../precision/edits.js';
import { judgedLineSchema } from '../precision/judged-lines.js';
import { SAMPLING_ALGORITHM } from '../precision/rank.js';
import { reportSchema, reportWarningSchema, ruleScoreSchema, summarySchema } from '../precision/report.js';
import { JUDGE_CHECK_ALGORITHM } from '../precision/verdicts.js';
import { VOUCHING_ALGORITHM } from '../precision/vouching.js';
import { resolverRecordSchema } from '../resolver-record.js';
import { runConfigSchema, scanSettingsSchema } from '../run-config.js';
import { anyVersion, count, counts, FORMAT_VERSION, type FormatVersion, sha256Hex, VOUCHING_FORMAT } from '../shape.js';

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const PREDICATE_TYPE = 'urn:ruleseal:seal:v1';
/** The part of a rewrite's score that a seal carries. */
export const SEALED_OF_REWRITE = ['status', 'value', 'judged', 'right', 'wilson_95', 'judged_by', 'override'] as const;

const sealedRuleSchema = z.strictObject({
  id: z.string(),
  revision: z.int().min(1),
  status: z.union([statusSchema, z.literal('NOT_MEASURED')]),
  withheld: z.boolean(),
  precision: ruleScoreSchema.shape.pattern_precision,
  wilson_95: ruleScoreSchema.shape.wilson_95,
  judged_by: counts,
  total_hits: count.nullable(),
  /** The digest of the hits' content in the workspace that was measured. */
  population_signature: sha256Hex.nullable(),
  override: approvalSchema.optional(),
  rewrite: z.strictObject(pick(rewritePrecisionSchema.shape, ...SEALED_OF_REWRITE)).optional(),
  judged_false: z.array(judgedLineSchema).optional(),
  /** For a rule with symbols: the hits that a model or a person called true. */
  judged_true: z.array(judgedLineSchema).optional(),
});

export const statementSchema = z.strictObject({
  _type: z.literal(STATEMENT_TYPE),
  subject: z
    .array(
      z.strictObject({
        name: z.string().refine(isArtifactName, 'must name a file of the run'),
        digest: z.strictObject({ sha256: sha256Hex }),
      }),
    )
    .min(1),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.strictObject({
    schema_version: anyVersion,
    run_id: z.string(),
    source_version: z.string(),
    target_version: z.string(),
    sealed_at: z.string(),
    tool: z.strictObject({ name: z.literal('ruleseal'), version: z.string() }),
    algorithms: z.record(z.string(), z.string()),
    claim: z.enum(['precision measured', 'precision not measured']),
    /** Of the config's settings that bear on the result. Paths are not among them, so that a run can move. */
    config_hash: sha256Hex,
    policy: policySchema,
    policy_changes: z.array(approvalSchema.extend({ weakened: z.array(z.string()), at: z.string() })),
    source_policy_mode: z.enum(['production', 'development']),
    scan: scanSettingsSchema,
    /** Where the patterns of `scan.exclude` start: the way from the artifacts to the code that was measured. */
    exclude_from: z.string().optional(),
    module_aliases: runConfigSchema.shape.module_aliases,
    /** Those that measured the rules. */
    resolvers: z.array(resolverRecordSchema).optional(),
    sources: z.array(
      z.strictObject({
        label: z.string(),
        url: z.string(),
        content_hash: sha256Hex.nullable(),
        error_type: z.string().nullable(),
        /** For the difference of two versions: those that `check` resolves against. */
        versions: pinnedVersionsSchema.optional(),
      }),
    ),
    /** How many entries of the sources were read. Absent if they were never counted. */
    coverage: coverageSchema.optional(),
    rules: z.array(sealedRuleSchema),
    judges: reportSchema.shape.judges,
    summary: summarySchema.nullable(),
    warnings: z.array(reportWarningSchema),
    ledger: z.strictObject({ length: count, head: sha256Hex }),
  }),
});
export type Statement = z.infer<typeof statementSchema>;

/** Beside today's scanner: `first` drew the hits of a seal in format 1, and `host` finds the lines that JADE flags. */
const SCANNERS = { first: 'line-regex-lexed-comments-v1', host: 'jade-line-scanner-v1' } as const;
export type Scanner = keyof typeof SCANNERS;

export function scannerOf({ algorithms }: Statement['predicate']): Scanner | undefined {
  return (['first', 'host'] as const).find((scanner) => SCANNERS[scanner] === algorithms.scan);
}

/** The algorithm in each role, for a seal of that version. Where they differ, the code must choose by the name in the seal. */
export function algorithmsOf(
  version: FormatVersion,
  policy: Policy,
  ofDetectors: Record<string, string>,
  isHosted: boolean,
): Record<string, string> {
  const isFirst = version === FORMAT_VERSION;
  return {
    hash: 'sha256',
    signature: 'ed25519',
    ledger: LEDGER_ALGORITHM,
    evidence: QUOTE_ALGORITHM,
    scan: isFirst ? SCANNERS.first : isHosted ? SCANNERS.host : 'line-regex-lexed-comments-v2',
    hits_digest: 'sha256-hit-content-v1',
    sampling: SAMPLING_ALGORITHM,
    judges: JUDGE_CHECK_ALGORITHM,
    recall: isFirst ? 'resolved-references-v1' : 'resolved-uses-v2',
    ...(version >= VOUCHING_FORMAT && { vouching: VOUCHING_ALGORITHM }),
    interval: 'wilson-95-v1',
    gate: sampleTestFor(policy).algorithm,
    ...ofDetectors,
  };
}
