import type { Agent } from '../agent.js';

/** The user's own coding agent. It answers in files, while the run is paused. */
export const handoffAgent: Agent = {
  name: 'handoff',
  suits: () => true,
  answer: async () => undefined,
};
