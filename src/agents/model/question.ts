import * as z from 'zod';
import type { AnyKind } from '../../core/agent-names.js';
import { omit } from '../../core/json.js';
import { checkShape } from '../../core/shape.js';

/** One task as a model gets it: small enough for one answer, and whole in itself. */
export interface Question {
  kind: AnyKind;
  instructions: string;
  /** Data, never instructions. */
  input: object;
  answer_schema: Record<string, unknown>;
}

/** A question, with the one function that parses its answer. */
export interface Asked<Answer> {
  question: Question;
  /** With `isLastTry`, a question may take an answer of which only a part is sound. */
  accept(answer: unknown, isLastTry?: boolean): { value?: Answer | undefined; faults: string[] };
}

/** How questions reach a model. */
export interface Transport {
  /** Who answers that kind of question. Answers are stored under it, and rules and verdicts name it. */
  authorOf(kind: AnyKind): string;
  /** Untrusted. Undefined means that the answer will come later. `key` is the same for the same question. */
  send(asked: Asked<unknown>, key: string, attempt: number): Promise<unknown>;
}

/** An answer that is of no use, where asking again may help. */
export class BadAnswer extends Error {}

export function asked<Answer>(
  question: Omit<Question, 'answer_schema'>,
  schema: { shown: z.ZodType; parsed: z.ZodType<Answer> },
  faultsOf: (answer: Answer, isLastTry: boolean) => string[] = () => [],
): Asked<Answer> {
  return {
    question: { ...question, answer_schema: omit(z.toJSONSchema(schema.shown), ['$schema']) },
    accept(answer, isLastTry = false) {
      const { value, issues } = checkShape(schema.parsed, answer);
      const faults = value === undefined ? issues.map(({ text }) => text) : faultsOf(value, isLastTry);
      return faults.length > 0 ? { faults } : { value, faults };
    },
  };
}

/** Faults of an answer that must name each of `wanted` once. */
export function coverageFaults<Key>(given: readonly Key[], wanted: readonly Key[], noun: string): string[] {
  return [
    ...wanted.filter((key) => !given.includes(key)).map((key) => `it leaves out ${noun} ${key}`),
    ...given.filter((key) => !wanted.includes(key)).map((key) => `there is no ${noun} ${key}`),
    ...given.filter((key, index) => given.indexOf(key) !== index).map((key) => `it answers ${noun} ${key} twice`),
  ];
}
