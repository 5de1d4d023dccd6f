export const AGENT_NAMES = ['builtin', 'handoff'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];
