import type { AgentName } from '../core/agent-names.js';
import type { Agent, AgentContext, TransportContext } from './agent.js';
import type { Transport } from './model/question.js';

/** Each is loaded only when it is asked for. */
export async function loadTransport(name: 'anthropic' | 'command', context: TransportContext): Promise<Transport> {
  return name === 'command'
    ? (await import('./command/transport.js')).commandTransport(context)
    : new (await import('./anthropic/transport.js')).AnthropicTransport(context);
}

export async function loadAgent(name: AgentName, context: AgentContext): Promise<Agent> {
  // The user's own coding agent answers in files, while the run is paused.
  if (name === 'handoff') return { name, suits: () => true, answer: async () => undefined };
  if (name === 'builtin') return (await import('./builtin/agent.js')).builtinAgent(context);
  const transport = await loadTransport(name, context);
  return { ...(await import('./model/agent.js')).modelAgent(name, transport, context), usage: transport.usage };
}
