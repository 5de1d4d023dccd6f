import type * as z from 'zod';
import { type Asker, asked } from '../../agents/model/question.js';
import type { AnyKind } from '../../core/agent-names.js';
import { INSTRUCTIONS } from './instructions.js';

/** Thrown when an answer will come later, in a file. The same command then starts over, and finds it stored. */
export class Waiting extends Error {}

export interface Checks<Answer> {
  /** What makes the whole answer useless. */
  faults?(answer: Answer): string[];
  /** What spoils only a part. It is sent back too, but the last try is taken, and the caller leaves that part out. */
  flaws?(answer: Answer): string[];
  attempts?: number;
}

/** The agent, as the steps of `learn` use it. */
export class Model {
  readonly #asker: Asker;
  /** Says that something was left out. The command then exits with 1. */
  readonly drop: (code: string, message: string) => void;

  constructor(asker: Asker, drop: Model['drop']) {
    this.#asker = asker;
    this.drop = drop;
  }

  async ask<Answer>(
    kind: AnyKind & keyof typeof INSTRUCTIONS,
    input: object,
    schema: z.ZodType<Answer>,
    { faults, flaws, attempts }: Checks<Answer> = {},
  ): Promise<Answer> {
    const question = asked(
      { kind, instructions: INSTRUCTIONS[kind], input },
      { shown: schema, parsed: schema },
      (answer, isLastTry) => {
        const found = faults?.(answer) ?? [];
        return found.length > 0 || isLastTry ? found : (flaws?.(answer) ?? []);
      },
    );
    const answer = await this.#asker.ask(question, attempts);
    if (answer === undefined) throw new Waiting();
    return answer;
  }
}
