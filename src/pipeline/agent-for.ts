import type { Agent } from '../agents/agent.js';
import { loadAgent } from '../agents/index.js';
import type { AgentName } from '../core/agent-names.js';
import { moduleAliasesOf } from '../core/run-config.js';
import type { Run } from './run-context.js';

export function agentFor(run: Run, name: AgentName = run.config.agent ?? 'handoff'): Promise<Agent> {
  return loadAgent(name, { workspace: () => run.workspace(), aliases: moduleAliasesOf(run.config) });
}
