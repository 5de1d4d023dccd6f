import type { AnswerStore } from '../agents/agent.js';
import { modelAgent } from '../agents/model/agent.js';
import { type Asked, type Question, storeAnswer } from '../agents/model/question.js';
import { fail, failOn, problem } from '../core/problems.js';
import { type RunOptions, type RunResult, runWith } from './commands/run.js';

export type NextTask =
  ({ done: false; task_id: string; tasks_waiting: number } & Question) | { done: true; result: RunResult };

const ID_CHARS = 16;

/** Serves a run's questions to a model that calls us, one at a time. They are the same that any other model gets. */
export class McpTaskQueue {
  readonly #options: RunOptions;
  readonly #author: string;
  readonly #open = new Map<string, { key: string; asked: Asked<unknown>; store: AnswerStore }>();
  #remeasure: boolean;

  constructor(options: RunOptions, author: string) {
    this.#options = options;
    this.#author = author;
    this.#remeasure = options.remeasure ?? false;
  }

  /** With no question open, takes the run on until it has new ones or has gone as far as it can. */
  async next(): Promise<NextTask> {
    const result = this.#open.size === 0 ? await this.#advance() : undefined;
    const [first] = this.#open;
    if (first) return { done: false, task_id: first[0], tasks_waiting: this.#open.size, ...first[1].asked.question };
    return { done: true, result: result ?? (await this.#advance()) };
  }

  /** A refused answer changes nothing, and its task stays open. */
  async submit(taskId: string, answer: unknown): Promise<void> {
    if (!this.#open.has(taskId)) await this.#advance();
    const task = this.#open.get(taskId) ?? fail('USAGE', `no open task has the id ${taskId}. Ask for the next task.`);
    const { value, faults } = task.asked.accept(answer);
    failOn(faults.map((fault) => problem('AGENT_ANSWER_INVALID', `${fault}. Submit the whole answer again.`)));
    storeAnswer(task.store, task.key, value);
    this.#open.delete(taskId);
  }

  async #advance(): Promise<RunResult> {
    this.#open.clear();
    const result = await runWith({ ...this.#options, remeasure: this.#remeasure }, async (context) => {
      const send = async (asked: Asked<unknown>, key: string) =>
        void this.#open.set(key.slice(0, ID_CHARS), { key, asked, store: context.answers });
      return modelAgent('mcp', { authorOf: () => this.#author, send }, context);
    });
    this.#remeasure = false;
    return result;
  }
}
