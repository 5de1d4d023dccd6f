export const AGENT_NAMES = ['builtin', 'handoff', 'anthropic', 'command'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export const NEEDS_COMMAND =
  "the command agent needs a program. Give it with --agent-command '<program>', or set RULESEAL_AGENT_COMMAND.";

/** What a model is asked to do. `support` is the second reading, of each rule against its quote. */
export const QUESTION_KINDS = ['extract', 'support', 'judge', 'rewrite'] as const;
export type QuestionKind = (typeof QUESTION_KINDS)[number];

/** What `learn` asks, each with the kind whose model answers it. */
export const LEARNING_KINDS = {
  classify: 'support',
  reflect: 'extract',
  triage: 'extract',
  cluster: 'extract',
  compare: 'extract',
  propose: 'extract',
  draft: 'extract',
  topics: 'support',
} as const satisfies Record<string, QuestionKind>;
export type AnyKind = QuestionKind | keyof typeof LEARNING_KINDS;

export function modelKindOf(kind: AnyKind): QuestionKind {
  const isOwn = (one: AnyKind): one is QuestionKind => QUESTION_KINDS.some((known) => known === one);
  return isOwn(kind) ? kind : LEARNING_KINDS[kind];
}
