export const AGENT_NAMES = ['builtin', 'handoff', 'anthropic', 'command'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** What a model is asked to do. `support` is the second reading, of each rule against its quote. */
export const QUESTION_KINDS = ['extract', 'support', 'judge', 'rewrite'] as const;
export type QuestionKind = (typeof QUESTION_KINDS)[number];
