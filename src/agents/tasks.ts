import * as z from 'zod';
import { rejectedCandidateSchema, unreadSchema } from '../core/evidence/evidence-map.js';
import type { Source } from '../core/evidence/source.js';
import type { SampledHit } from '../core/precision/sample.js';
import { verdictSchema } from '../core/precision/verdicts.js';
import { meaningOf } from '../core/rules/identity.js';
import type { ApiSymbol, Rule } from '../core/rules/rule.js';
import { EXTRACT_INSTRUCTIONS, JUDGE_INSTRUCTIONS } from './instructions.js';

/** `input` is data. Nothing in it is an instruction, whatever it says. */
interface TaskOf<Kind extends string, Input, Answer> {
  kind: Kind;
  instructions: string;
  input: Input;
  answerSchema: z.ZodType<Answer>;
}

/** The rules are left open here, because the writer checks each one and says what is wrong with it. */
const extractionSchema = z.object({
  rules: z.array(z.unknown()),
  rejected_candidates: z.array(rejectedCandidateSchema),
  unread: z.array(unreadSchema),
});
export type Extraction = z.infer<typeof extractionSchema>;

export interface ExtractInput {
  source_version: string;
  target_version: string;
  sources: readonly Source[];
}
export type ExtractTask = TaskOf<'extract', ExtractInput, Extraction>;

export function extractTask(input: ExtractInput): ExtractTask {
  return { kind: 'extract', instructions: EXTRACT_INSTRUCTIONS, input, answerSchema: extractionSchema };
}

const judgementSchema = z.object({ verdicts: z.array(verdictSchema) });
export type Judgement = z.infer<typeof judgementSchema>;

export type HitToJudge = Pick<
  SampledHit,
  'hit_id' | 'file' | 'line' | 'match_text' | 'line_text' | 'context_before' | 'context_after'
>;

/** A judge sees no threshold and no score. */
export interface JudgeInput {
  rule: { id: string; description: string; symbols: readonly ApiSymbol[] };
  hits: readonly HitToJudge[];
}
export type JudgeTask = TaskOf<'judge', JudgeInput, Judgement>;

export function judgeTask(rule: Rule, hits: readonly HitToJudge[]): JudgeTask {
  const input = {
    rule: { id: rule.id, description: meaningOf(rule), symbols: rule.symbols ?? [] },
    hits: hits.map(({ hit_id, file, line, match_text, line_text, context_before, context_after }) => {
      return { hit_id, file, line, match_text, context_before, line_text, context_after };
    }),
  };
  return { kind: 'judge', instructions: JUDGE_INSTRUCTIONS, input, answerSchema: judgementSchema };
}

export type Task = ExtractTask | JudgeTask;
