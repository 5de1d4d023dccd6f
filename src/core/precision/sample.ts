import * as z from 'zod';
import { count, counts, eitherVersion, sha256Hex } from '../shape.js';

/** What a rule's rewrite makes of one hit. */
const sampledEditSchema = z.strictObject({
  /** Lines that begin with `-`, `+` or a space. */
  diff: z.array(z.string()),
  imports: z.array(z.string()).optional(),
});
export type SampledEdit = z.infer<typeof sampledEditSchema>;

export const placedEditSchema = z.strictObject({ file: z.string(), line: z.int(), edit: sampledEditSchema });
export type PlacedEdit = z.infer<typeof placedEditSchema>;

const sampledHitSchema = z.strictObject({
  hit_id: z.string(),
  rank: count,
  pattern_index: count,
  file: z.string(),
  line: z.int().min(1),
  /** For a shape or a key, of which a line may have several hits. */
  column: z.int().min(1).optional(),
  /** What a resolver says of the very name that a shape has matched. */
  on_name: z.enum(['TRUE_POSITIVE', 'UNDECIDABLE']).optional(),
  match_text: z.string(),
  match_span: z.tuple([count, count]),
  line_text: z.string(),
  line_truncated: z.boolean(),
  line_hash: z.string(),
  context_before: z.array(z.string()),
  context_after: z.array(z.string()),
  edit: sampledEditSchema.optional(),
});
export type SampledHit = z.infer<typeof sampledHitSchema>;

const scanWarningSchema = z.strictObject({
  kind: z.enum(['file_read_error', 'file_too_large', 'pattern_timeout', 'no_files', 'code_unparsed']),
  file: z.string().optional(),
  line: z.int().optional(),
  message: z.string(),
});
export type ScanWarning = z.infer<typeof scanWarningSchema>;

const populationSchema = z.strictObject({
  total_hits: count,
  files_with_hits: count,
  files_scanned: count,
  hits_per_pattern: counts,
  max_hits_in_one_file: count,
  truncated: z.boolean(),
  population_signature: sha256Hex,
  skipped: counts,
});
export type Population = z.infer<typeof populationSchema>;

const examplesSchema = z.array(z.strictObject({ file: z.string(), line: z.int(), line_text: z.string() }));

/** Over the lines that are confirmed to use the rule's symbols. `examples` are the first that were missed. */
export const recallSchema = z.strictObject({
  value: z.number().min(0).max(1).nullable(),
  found: count,
  missed: count,
  /** Lines that spell a symbol's name, and that no resolver could decide. They count on neither side. */
  unresolved: count.optional(),
  examples: examplesSchema,
});
export type Recall = z.infer<typeof recallSchema>;

/** Lines that a resolver confirms to be what the rule describes, and lines that a pattern hits and no resolver can decide. */
export const usesSchema = z.strictObject({ confirmed: count, possible: count });

/** Hits of an earlier revision that were judged true, still stand in the code, and are no longer found. */
export const lostHitsSchema = z.strictObject({ count, examples: examplesSchema });

export const sampleSchema = z.strictObject({
  schema_version: eitherVersion,
  run_id: z.string(),
  rule_id: z.string(),
  rule_name: z.string(),
  rule_description: z.string(),
  verification_hint: z.string(),
  manifest_artifact: z.string(),
  workspace: z.string(),
  manifest_rule_hash: sha256Hex,
  rewrite_hash: sha256Hex.optional(),
  pattern_revision: z.int().min(1),
  status: z.enum(['SAMPLED', 'CENSUS', 'NO_POPULATION', 'INCOMPLETE']),
  sample_size: count,
  patterns: z.array(
    z.strictObject({ index: count, pattern: z.string(), target_extensions: z.array(z.string()), reason: z.string() }),
  ),
  sampling: z.strictObject({
    algorithm: z.string(),
    seed_scope: z.string(),
    seed: z.string(),
    requested_sample_size: count,
    context_lines: count,
    max_line_chars: count,
    nested: z.literal(true),
  }),
  population: populationSchema,
  recall: recallSchema.optional(),
  uses: usesSchema.optional(),
  /** Where that differs from the confirmed uses: with their imports, and without the uses that an import mends. */
  lines_to_edit: count.optional(),
  /** Those of its lines to edit that an earlier rule has too. */
  shared_lines: count.optional(),
  /** For shapes that follow from two versions: the hits whose name a resolver confirms. They count even unjudged. */
  named_hits: count.optional(),
  lost_true_hits: lostHitsSchema.optional(),
  /** How many of the false hits for which the rule was rejected still stand in the code, in files that git now ignores. */
  hidden_false_hits: count.optional(),
  /** Edits that were judged wrong for an earlier rewrite, and that this one makes too. */
  repeated_wrong_edits: z.array(placedEditSchema).optional(),
  hits: z.array(sampledHitSchema),
  warnings: z.array(scanWarningSchema),
});
export type Sample = z.infer<typeof sampleSchema>;

export function sampleStatusOf(population: Population, requestedSize: number): Sample['status'] {
  if (population.truncated) return 'INCOMPLETE';
  if (population.total_hits === 0) return 'NO_POPULATION';
  return population.total_hits <= requestedSize ? 'CENSUS' : 'SAMPLED';
}
