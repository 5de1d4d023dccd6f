import * as z from 'zod';
import { rejectedCandidateSchema, unreadSchema } from '../core/evidence/evidence-map.js';
import type { Source } from '../core/evidence/source.js';
import { controlSchema } from '../core/precision/judges.js';
import type { SampledHit } from '../core/precision/sample.js';
import type { JudgedHit } from '../core/precision/score.js';
import { verdictSchema } from '../core/precision/verdicts.js';
import { meaningOf } from '../core/rules/detector.js';
import { type ApiSymbol, type Rule, ruleSchema } from '../core/rules/rule.js';
import { EXTRACT_INSTRUCTIONS, JUDGE_INSTRUCTIONS, REWRITE_INSTRUCTIONS } from './instructions.js';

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

const judgementSchema = z.object({ verdicts: z.array(verdictSchema), controls: z.array(controlSchema).optional() });
export type Judgement = z.infer<typeof judgementSchema>;

export type HitToJudge = Pick<
  SampledHit,
  'hit_id' | 'file' | 'line' | 'match_text' | 'line_text' | 'context_before' | 'context_after'
>;

/** A judge sees no threshold and no score. */
export interface JudgeInput {
  rule: { id: string; description: string; symbols: readonly ApiSymbol[] };
  hits: readonly HitToJudge[];
  /** Whether the rule is about code only, so that a line which is commented out cannot be a true hit. */
  commentsAreFalse: boolean;
}
export type JudgeTask = TaskOf<'judge', JudgeInput, Judgement>;

export function judgeTask(rule: Rule, hits: readonly HitToJudge[]): JudgeTask {
  const input = {
    rule: { id: rule.id, description: meaningOf(rule), symbols: rule.symbols ?? [] },
    commentsAreFalse: rule.patterns.every(({ scope }) => scope !== 'all'),
    hits: hits.map(({ hit_id, file, line, match_text, line_text, context_before, context_after }) => {
      return { hit_id, file, line, match_text, context_before, line_text, context_after };
    }),
  };
  return { kind: 'judge', instructions: JUDGE_INSTRUCTIONS, input, answerSchema: judgementSchema };
}

/** Without a rule, the agent has given up. */
const rewriteSchema = z.object({ rule: ruleSchema.optional(), reason: z.string() });
export type Rewrite = z.infer<typeof rewriteSchema>;

export interface RewriteInput {
  rule: Rule;
  why: string;
  hits: readonly JudgedHit[];
  /** Some uses that it does not find. */
  missed: readonly string[];
  /** The detector hashes of its revisions so far. */
  triedDetectors: readonly string[];
}
export type RewriteTask = TaskOf<'rewrite', RewriteInput, Rewrite>;

export function rewriteTask(input: RewriteInput): RewriteTask {
  return { kind: 'rewrite', instructions: REWRITE_INSTRUCTIONS, input, answerSchema: rewriteSchema };
}

export type Task = ExtractTask | JudgeTask | RewriteTask;
