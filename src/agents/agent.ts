import type * as z from 'zod';
import type { AnyKind } from '../core/agent-names.js';
import type { JsonObject } from '../core/json.js';
import type { Problem } from '../core/problems.js';
import type { AgentOptions, ModuleAliases } from '../core/run-config.js';
import { parseShape } from '../core/shape.js';
import type { Resolvers } from '../languages/resolvers.js';
import type { Tree } from '../scan/walk.js';
import type { Task } from './tasks.js';

/** Who reads and judges. */
export interface Agent {
  name: string;
  /** For a model: which one does that kind of task. */
  authorOf?(kind: Task['kind']): string;
  /** For an agent that is paid by the token: what it has used so far. */
  usage?: Usage;
  /** Finding no rule then says nothing about the sources, so the reading is handed off. */
  readsOnlyStructure?: boolean;
  /** A task that the agent is not suited to is handed off by `run`, to be answered in files. */
  suits(task: Task): boolean;
  /** Untrusted; take it through `ask`. Undefined means that the answer will come later, in files. */
  answer(task: Task): Promise<unknown>;
}

export interface Usage {
  requests: number;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
}

export interface AnswerStore {
  get(key: string): unknown;
  put(key: string, value: JsonObject): void;
}

export interface AgentContext {
  cwd: string;
  workspace(): Tree;
  aliases: ModuleAliases;
  resolvers(): Resolvers;
  settings: AgentOptions & { batch?: boolean | undefined; tokenBudget?: number | undefined };
  answers: AnswerStore;
  /** What the writer would say of a rule. */
  checkRule(rule: unknown): Problem[];
  progress(message: string, transient?: boolean): void;
}

/** What a way of reaching a model needs. */
export interface TransportContext extends Pick<AgentContext, 'cwd' | 'settings' | 'answers' | 'progress'> {
  /** Whether the tasks that wait are still sent after one of this kind has failed. By default they are not. */
  outlastsFailures?: (kind: AnyKind) => boolean;
}

/** The name that a rule or a verdict records. */
export function authorOf(agent: Agent, kind: Task['kind']): string {
  return agent.authorOf?.(kind) ?? agent.name;
}

/** Like `Promise.all`, but a failure waits for the tasks that are under way, so that their answers are stored. */
export async function settleAll<T>(tasks: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}

/** Gives the answer only if it has the form that the task asks for. */
export async function ask<Answer>(
  agent: Agent,
  task: Task & { answerSchema: z.ZodType<Answer> },
): Promise<Answer | undefined> {
  const answer = await agent.answer(task);
  if (answer === undefined) return undefined;
  const where = `the ${agent.name} agent's answer to a task to ${task.kind}`;
  return parseShape<Answer>(task.answerSchema, answer, 'AGENT_ANSWER_INVALID', where, 'Run the command again.');
}
