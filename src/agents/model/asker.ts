import { digest } from '../../core/hash.js';
import { isObject } from '../../core/json.js';
import { fail } from '../../core/problems.js';
import { listSome } from '../../core/text.js';
import type { AnswerStore } from '../agent.js';
import { type Asked, BadAnswer, type Transport } from './question.js';

const ATTEMPTS = 3;

/** Asks a model, but never twice for the same thing: each accepted answer is stored by the hash of its question. */
export class Asker {
  readonly #transport: Transport;
  readonly #store: AnswerStore;

  constructor(transport: Transport, store: AnswerStore) {
    this.#transport = transport;
    this.#store = store;
  }

  /** Undefined if the answer will come later. */
  async ask<Answer>(asked: Asked<Answer>, attempts = ATTEMPTS): Promise<Answer | undefined> {
    const { question } = asked;
    const author = this.#transport.authorOf(question.kind);
    const key = digest([author, question]);
    const stored = this.#store.get(key);
    const known = isObject(stored) ? asked.accept(stored.answer, true).value : undefined;
    if (known !== undefined) return known;

    let faults: string[] = [];
    for (let attempt = 1; attempt <= attempts; attempt++) {
      const retry = `\n\nAn earlier answer to this task was refused: ${listSome(faults)}.`;
      const instructions = question.instructions + (attempt > 1 ? retry : '');
      try {
        const answer = await this.#transport.send({ ...asked, question: { ...question, instructions } }, key, attempt);
        if (answer === undefined) return undefined;
        const accepted = asked.accept(answer, attempt === attempts);
        faults = accepted.faults;
        if (accepted.value === undefined) continue;
        storeAnswer(this.#store, key, accepted.value);
        return accepted.value;
      } catch (error) {
        if (!(error instanceof BadAnswer)) throw error;
        faults = [error.message];
      }
    }
    const cause = `${author} gave no usable answer to a task to ${question.kind} in ${attempts} tries: ${listSome(faults)}`;
    return fail(
      'AGENT_ANSWER_INVALID',
      `${cause}. The answers so far are kept. Run the command again, or choose another model or agent.`,
    );
  }
}

export function storeAnswer(store: AnswerStore, key: string, answer: unknown): void {
  store.put(key, { answer });
}
