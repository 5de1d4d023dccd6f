import * as z from 'zod';
import { count, FORMAT_VERSION, formatVersion, nonBlank } from '../shape.js';
import type { Citation } from './citation.js';
import type { SourceEntry } from './source.js';

/** Something that looked like a change and did not become a rule. */
export const rejectedCandidateSchema = z.looseObject({
  suspected_change: nonBlank,
  reason: nonBlank,
  source_label: z.string(),
  line: z.int().optional(),
});
export type RejectedCandidate = z.infer<typeof rejectedCandidateSchema>;

/** The lines of a source that the agent did not read, as `[first, last]` pairs. */
export const unreadSchema = z.object({ source_label: z.string(), lines: z.array(z.tuple([count, count])) });
export type Unread = z.infer<typeof unreadSchema>;

export const evidenceMapSchema = z.strictObject({
  schema_version: formatVersion,
  run_id: z.string(),
  note: z.string().optional(),
  entries: z.array(
    z.strictObject({
      source_label: z.string(),
      source_url: z.string(),
      fetch_status: z.enum(['success', 'error']),
      extracted_rules: z.array(z.string()),
      rejected_candidates: z.array(rejectedCandidateSchema),
      unread_lines: unreadSchema.shape.lines,
    }),
  ),
});
export type EvidenceMap = z.infer<typeof evidenceMapSchema>;

export function buildEvidenceMap(
  runId: string,
  sources: readonly SourceEntry[],
  rules: readonly { id: string; evidence_text: readonly Citation[] }[],
  notes: { rejected_candidates?: RejectedCandidate[] | undefined; unread?: Unread[] | undefined },
): EvidenceMap {
  return {
    schema_version: FORMAT_VERSION,
    run_id: runId,
    ...(rules.length === 0 && {
      note: 'No rules were extracted from these sources. An empty manifest is a valid result.',
    }),
    entries: sources.map(({ source_label, source_url, fetch_status }) => {
      const isOwn = (item: { source_label: string }) => item.source_label === source_label;
      return {
        source_label,
        source_url,
        fetch_status,
        extracted_rules: rules.filter((rule) => rule.evidence_text.some(isOwn)).map((rule) => rule.id),
        rejected_candidates: (notes.rejected_candidates ?? []).filter(isOwn),
        unread_lines: (notes.unread ?? []).filter(isOwn).flatMap(({ lines }) => lines),
      };
    }),
  };
}
