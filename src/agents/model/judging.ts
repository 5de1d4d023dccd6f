import { extname } from 'node:path';
import * as z from 'zod';
import { inBatches } from '../../core/batches.js';
import type { Control } from '../../core/precision/judges.js';
import { type Verdict, verdictSchema } from '../../core/precision/verdicts.js';
import { isAboutCalls } from '../../core/rules/tool-calls.js';
import { compareText } from '../../core/text.js';
import { type Agent, type AgentContext, ask, settleAll } from '../agent.js';
import { JUDGE_CALLS_INSTRUCTIONS, MODEL_JUDGE_INSTRUCTIONS } from '../instructions.js';
import type { HitToJudge, Judgement, JudgeTask } from '../tasks.js';
import type { Asker } from './asker.js';
import { excerptOf } from './excerpts.js';
import { type KnownHit, knownAnswersFor } from './known-answers.js';
import { asked, coverageFaults } from './question.js';

const HITS_PER_TASK = 20;

const { hit_id, verdict, false_positive_class } = verdictSchema.shape;
const shown = z.object({ verdicts: z.array(z.object({ hit_id, reason: z.string(), verdict, false_positive_class })) });
/** Keys of the model's own, such as who judged, are dropped before the contract is checked. */
const parsed = shown.pipe(z.object({ verdicts: z.array(verdictSchema) }));

/** What `builtin` can prove costs no call. The model gets the rest, with a few known answers mixed in. */
export async function judgeWithModel(
  task: JudgeTask,
  asker: Asker,
  builtin: Agent,
  context: AgentContext,
): Promise<Judgement | undefined> {
  const { rule, hits, commentsAreFalse } = task.input;
  const tried = builtin.suits(task) ? ((await ask(builtin, task))?.verdicts ?? []) : [];
  const proofs = tried
    .filter((one) => one.verdict !== 'UNDECIDABLE')
    .map((one) => ({ ...one, judged_by: builtin.name }));
  const proofOf = new Map(proofs.map((one) => [one.hit_id, one.verdict]));
  const open = hits.filter((hit) => !proofOf.has(hit.hit_id));
  const proved = hits
    .filter((hit) => proofOf.has(hit.hit_id))
    .map((hit) => ({ hit, isTrue: proofOf.get(hit.hit_id) === 'TRUE_POSITIVE' }));

  const instructions = isAboutCalls(hits.map(({ file }) => extname(file)))
    ? JUDGE_CALLS_INSTRUCTIONS
    : MODEL_JUDGE_INSTRUCTIONS;
  const judgeSome = async (some: readonly HitToJudge[], known: readonly KnownHit[]) => {
    const mixed = [...some, ...known.map(({ hit }) => hit)].sort((a, b) => compareText(a.hit_id, b.hit_id));
    const { root } = context.workspace();
    const input = {
      rule: { description: rule.description, symbols: rule.symbols },
      hits: mixed.map((hit) => excerptOf(root, hit)),
    };
    const idsOf = (list: readonly { hit_id: string }[]) => list.map((one) => one.hit_id);
    const answer = await asker.ask(
      asked({ kind: 'judge', instructions, input }, { shown, parsed }, ({ verdicts }) =>
        coverageFaults(idsOf(verdicts), idsOf(mixed), 'hit'),
      ),
    );
    return answer && split(answer.verdicts, known);
  };
  const answers = await settleAll(
    inBatches(open, HITS_PER_TASK).map((some, turn) =>
      judgeSome(some, knownAnswersFor(some, proved, turn, commentsAreFalse)),
    ),
  );
  if (!answers.every((answer) => answer !== undefined)) return undefined;
  return {
    verdicts: [...proofs, ...answers.flatMap(({ verdicts }) => verdicts)],
    controls: answers.flatMap(({ controls }) => controls),
  };
}

/** The known hits go to the check of the judge, and never into a score. */
function split(given: readonly Verdict[], known: readonly KnownHit[]): { verdicts: Verdict[]; controls: Control[] } {
  const truths = new Map(known.map(({ hit, isTrue }) => [hit.hit_id, isTrue]));
  const controls = given.flatMap((one) => {
    const is_true = truths.get(one.hit_id);
    return is_true === undefined ? [] : { hit_id: one.hit_id, is_true, verdict: one.verdict };
  });
  return { verdicts: given.filter((one) => !truths.has(one.hit_id)), controls };
}
