import * as z from 'zod';
import { coverageFaults } from '../../agents/model/question.js';
import type { AgentSession } from '../agent/session.js';
import type { Turn } from '../transcripts/turn.js';
import { showTurn } from './evidence.js';

/** What a flow asks about each of a person's messages. */
export interface MessageQuestion<Answer> {
  kind: 'classify' | 'reflect';
  schema: z.ZodType<Answer>;
  /** What makes the answers for the whole batch useless. */
  faultIn?(answer: Answer): string | undefined;
  /** What spoils only this answer. `text` is that of its message. */
  flawIn(answer: Answer, text: string): string | undefined;
}

/**
 * Has a model say what messages teach. It must answer for each, and may answer once for each rule of one. An answer that
 * still has a flaw at the last try is left out, and its message is among the `refused`, which the next run asks about again.
 */
export async function readMessages<Answer extends { id: string }>(
  agent: AgentSession,
  { kind, schema, faultIn, flawIn }: MessageQuestion<Answer>,
  batch: readonly Turn[],
  attempts = 2,
): Promise<{ taken: { answer: Answer; turn: Turn }[]; refused: string[] }> {
  const turns = new Map(batch.map((turn) => [turn.id, turn]));
  const flawOf = (answer: Answer) => flawIn(answer, turns.get(answer.id)?.text ?? '');
  const input = { messages: batch.map(showTurn) };
  const { messages } = await agent.ask(kind, input, z.object({ messages: z.array(schema) }), {
    attempts,
    faults: ({ messages }) => [
      ...coverageFaults([...new Set(messages.map(({ id }) => id))], [...turns.keys()], 'message'),
      ...messages.flatMap((one) => faultIn?.(one) ?? []),
    ],
    flaws: ({ messages }) => messages.flatMap((one) => flawOf(one) ?? []),
  });
  const taken = messages.flatMap((answer) => {
    const [turn, flaw] = [turns.get(answer.id), flawOf(answer)];
    if (flaw) agent.store.drop('EVIDENCE_QUOTE_NOT_FOUND', `a rule was refused: ${flaw}. The next run asks again.`);
    return turn && !flaw ? { answer, turn } : [];
  });
  return { taken, refused: messages.filter(flawOf).map(({ id }) => id) };
}
