import type { AgentName } from '../core/agent-names.js';
import type { Agent, AgentContext } from './agent.js';

/** The user's own coding agent. It answers in files, while the run is paused. */
export const handoffAgent: Agent = {
  name: 'handoff',
  suits: () => true,
  answer: async () => undefined,
};

/** Each is loaded only when it is asked for. */
const AGENTS: Record<AgentName, (context: AgentContext) => Promise<Agent>> = {
  builtin: async (context) => (await import('./builtin/agent.js')).builtinAgent(context),
  handoff: async () => handoffAgent,
  anthropic: async (context) => {
    const transport = new (await import('./anthropic/transport.js')).AnthropicTransport(context);
    return {
      ...(await import('./model/agent.js')).modelAgent('anthropic', transport, context),
      usage: transport.usage,
    };
  },
  command: async (context) => {
    const transport = (await import('./command/transport.js')).commandTransport(context);
    return (await import('./model/agent.js')).modelAgent('command', transport, context);
  },
};

export function loadAgent(name: AgentName, context: AgentContext): Promise<Agent> {
  return AGENTS[name](context);
}
