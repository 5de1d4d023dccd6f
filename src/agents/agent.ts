import type * as z from 'zod';
import type { ModuleAliases } from '../core/run-config.js';
import { parseShape } from '../core/shape.js';
import type { Tree } from '../scan/walk.js';
import type { Task } from './tasks.js';

/** Who reads and judges. */
export interface Agent {
  name: string;
  /** Finding no rule then says nothing about the sources, so the reading is handed off. */
  readsOnlyStructure?: boolean;
  /** A task that the agent is not suited to is handed off by `run`, to be answered in files. */
  suits(task: Task): boolean;
  /** Untrusted; take it through `ask`. Undefined means that the answer will come later, in files. */
  answer(task: Task): Promise<unknown>;
}

export interface AgentContext {
  workspace(): Tree;
  aliases: ModuleAliases;
}

/** The one place where an agent's answer is parsed. */
export async function ask<Answer>(
  agent: Agent,
  task: Task & { answerSchema: z.ZodType<Answer> },
): Promise<Answer | undefined> {
  const answer = await agent.answer(task);
  if (answer === undefined) return undefined;
  const where = `the ${agent.name} agent's answer to a task to ${task.kind}`;
  return parseShape<Answer>(task.answerSchema, answer, 'AGENT_ANSWER_INVALID', where, 'Run the command again.');
}
