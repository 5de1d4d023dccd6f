import * as z from 'zod';
import { RulesealError } from '../../core/problems.js';
import { listSome, oneLine, plural } from '../../core/text.js';
import { type AgentSession, hasFailed, MESSAGES_PER_TASK } from '../agent/session.js';
import { evidenceFault } from '../checks/evidence.js';
import { type MessageQuestion, readMessages } from '../checks/message-reader.js';
import type { Classification } from '../lessons/lesson.js';
import type { Turn } from '../transcripts/turn.js';

const LEAST_CONFIDENCE = 0.6;

const messageSchema = z.object({
  id: z.string(),
  actionable: z.boolean(),
  kind: z.enum(['behavior-rule', 'output-format', 'tool-preference', 'factual-fix', 'tone', 'process', 'other']),
  rule: z.string().nullish(),
  quote: z.string().nullish(),
  confidence: z.number(),
});
type Answer = z.infer<typeof messageSchema>;

const QUESTION: MessageQuestion<Answer> = {
  kind: 'classify',
  schema: messageSchema,
  faultIn: ({ id, confidence }) =>
    confidence >= 0 && confidence <= 1 ? undefined : `the confidence of ${id} is not from 0 to 1`,
  flawIn: ({ id, actionable, rule, quote }, text) => (actionable ? evidenceFault(id, text, rule, quote) : undefined),
};

/** The rules of a message that are kept. */
export function keptRules(first: Classification): Pick<Classification, 'distilledRule' | 'quote' | 'confidence'>[] {
  const rules = first.actionable ? [first, ...(first.more ?? [])] : [];
  return rules.filter(({ confidence, distilledRule }) => confidence >= LEAST_CONFIDENCE && distilledRule.trim() !== '');
}

export function isKept(classification: Classification): boolean {
  return keptRules(classification).length > 0;
}

/** A batch to classify for each 20, and about one rule to propose for each 8. */
export function estimateTasks(candidates: number): number {
  return Math.ceil(candidates / MESSAGES_PER_TASK) + Math.ceil(candidates / 8);
}

/** Classifies one batch. If it fails twice, it is dropped with a message, and the next run asks about all its turns again. */
export async function classify(agent: AgentSession, batch: readonly Turn[]): Promise<Map<string, Classification>> {
  const { store } = agent;
  const ids = batch.map(({ id }) => id);
  const { taken, refused } = await readMessages(agent, QUESTION, batch)
    .catch((error) => {
      if (error instanceof RulesealError && error.has('AGENT_FAILED')) return readMessages(agent, QUESTION, batch, 1);
      throw error;
    })
    .catch((error) => {
      if (!hasFailed(error)) throw error;
      const what = `${plural(batch.length, 'candidate')} (${listSome(ids, 2)})`;
      store.drop('BATCH_DROPPED', `a batch of ${what} was dropped after one retry: ${error.problems[0]?.message}`);
      return { taken: [], refused: ids };
    });
  for (const id of ids) if (!refused.includes(id)) store.unfinished.delete(id);
  // The surest rule of a message comes first, since chat-arch sees only that.
  const sureness = ({ actionable, confidence }: Answer) => (actionable ? confidence : -1);
  const found = new Map<string, Classification>();
  for (const { answer } of taken.toSorted((a, b) => sureness(b.answer) - sureness(a.answer))) {
    const { id, kind, rule, quote, confidence, actionable } = answer;
    const first = found.get(id);
    const distilledRule = actionable ? oneLine(rule ?? '') : '';
    if (!first) found.set(id, { kind, distilledRule, confidence, actionable, ...(actionable && quote && { quote }) });
    else if (actionable && quote) first.more = [...(first.more ?? []), { distilledRule, quote, confidence }];
  }
  return found;
}
