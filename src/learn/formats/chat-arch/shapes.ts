import * as z from 'zod';
import { sha256 } from '../../../core/hash.js';
import { oneLine } from '../../../core/text.js';
import { classificationSchema } from '../../lessons/lesson.js';
import { CHANNELS, signalSchema, toolCallSchema } from '../../transcripts/turn.js';

/** The files that chat-arch's viewer reads, in the data directory's `analysis` folder. */
export const ANALYSIS_FILES = {
  candidates: 'correction-candidates.json',
  corrections: 'corrections.json',
  applied: 'applied-improvements.json',
} as const;

/** Every shape here is loose, since the files are shared: what we do not know, we keep. */
const correctionSchema = z.looseObject({
  id: z.string(),
  sessionId: z.string(),
  userTurnIndex: z.number().optional(),
  excerpt: z.string(),
  precedingAssistantExcerpt: z.string().nullish(),
  signals: z.array(signalSchema).optional(),
  classification: classificationSchema.nullish(),
  /** Ours: what chat-arch's own shape has no place for. */
  ruleseal: z
    .looseObject({
      at: z.number().nullable(),
      cwd: z.string().nullable(),
      channel: z.enum(CHANNELS),
      rejected: toolCallSchema.optional(),
    })
    .optional(),
});
export type Correction = z.infer<typeof correctionSchema>;

const upgradeSchema = z.looseObject({
  target: z.string(),
  targetPath: z.string().optional(),
  patch: z.string().optional(),
  applied: z.boolean().optional(),
  appliedAt: z.number().nullish(),
});
export type Upgrade = z.infer<typeof upgradeSchema>;

const patternSchema = z.looseObject({
  id: z.string(),
  canonicalRule: z.string().optional(),
  instanceIds: z.array(z.string()).optional(),
  proposedUpgrades: z.array(upgradeSchema).optional(),
  topic: z.string().nullish(),
});
export type CorrectionPattern = z.infer<typeof patternSchema>;

export const correctionsFileSchema = z.looseObject({
  schema_version: z.literal(1).optional(),
  corrections: z.array(correctionSchema),
  patterns: z.array(patternSchema).optional(),
  pipeline: z.looseObject({}).optional(),
  scannedSessionIds: z.array(z.string()).optional(),
});
export type CorrectionsFile = z.infer<typeof correctionsFileSchema>;

export const appliedFileSchema = z.looseObject({
  entries: z.array(
    z.looseObject({
      patternId: z.string(),
      appliedAt: z.number(),
      proposedUpgrade: upgradeSchema.optional(),
      targetFiles: z.array(z.string()).optional(),
    }),
  ),
});
export type AppliedEntry = z.infer<typeof appliedFileSchema>['entries'][number];

/** The id by which chat-arch's viewer knows a rule. It changes with the wording, so a lesson has an id of its own. */
export function patternIdOf(rule: string): string {
  return `pat_${sha256(oneLine(rule.toLowerCase()).replace(/[.,;:!?]+$/, '')).slice(0, 12)}`;
}

export const NO_PIPELINE = {
  heuristicRecall: true,
  llmClassification: false,
  embeddingClustering: false,
  claudeMdCrossCheck: false,
};
