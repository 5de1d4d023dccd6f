import * as z from 'zod';
import { count } from '../shape.js';
import { verdictSchema } from './verdicts.js';
import { round4 } from './wilson.js';

export const JUDGE_CHECK_ALGORITHM = 'known-answers-v1';

/** A judge's verdict on a hit whose answer was known, and which it could not tell from the others. */
export const controlSchema = z.strictObject({
  hit_id: z.string(),
  is_true: z.boolean(),
  verdict: verdictSchema.shape.verdict,
});
export type Control = z.infer<typeof controlSchema>;

const tallySchema = z.strictObject({ agreed: count, disagreed: count, undecidable: count });

export const judgeCheckSchema = z.strictObject({
  status: z.enum(['judge checked', 'judge unchecked', 'judge failed']),
  /** Of the known hits that it decided. */
  agreement: z.number().min(0).max(1).nullable(),
  known_true: tallySchema,
  known_false: tallySchema,
});
export type JudgeCheck = z.infer<typeof judgeCheckSchema>;

const FEWEST_OF_EACH_KIND = 2;
const MOST_WRONG = 0.2;

/** True and false hits are counted apart, so that a judge with one answer for everything fails on one of the two. */
export function checkJudge(controls: readonly Control[]): JudgeCheck {
  const tallyOf = (isTrue: boolean) => {
    const having = (verdict: Control['verdict']) =>
      controls.filter((one) => one.is_true === isTrue && one.verdict === verdict).length;
    const [truths, falses] = [having('TRUE_POSITIVE'), having('FALSE_POSITIVE')];
    return {
      agreed: isTrue ? truths : falses,
      disagreed: isTrue ? falses : truths,
      undecidable: having('UNDECIDABLE'),
    };
  };
  const [known_true, known_false] = [tallyOf(true), tallyOf(false)];
  const kinds = [known_true, known_false];
  const hasFailed = kinds.some(
    ({ agreed, disagreed }) => disagreed >= FEWEST_OF_EACH_KIND && disagreed / (agreed + disagreed) > MOST_WRONG,
  );
  const isChecked = kinds.every(({ agreed }) => agreed >= FEWEST_OF_EACH_KIND);
  const agreed = known_true.agreed + known_false.agreed;
  const decided = agreed + known_true.disagreed + known_false.disagreed;
  const status = hasFailed ? 'judge failed' : isChecked ? 'judge checked' : 'judge unchecked';
  return { status, agreement: decided > 0 ? round4(agreed / decided) : null, known_true, known_false };
}
