import type { Usage } from '../agents/agent.js';
import type { Result } from '../core/api.js';
import type { Desk, DeskOptions, Handoff } from './agent/session.js';
import type { Comparison, Gates } from './checks/lesson-checks.js';
import type { EmbeddingOptions } from './checks/shortlist.js';
import type { Lesson } from './lessons/lesson.js';
import type { Notebook, NotebookOptions } from './lessons/store.js';
import { type LessonSummary, summarise } from './lessons/summary.js';

/** What the three flows take. The agent is `handoff` by default. */
export type LearnOptions = NotebookOptions & DeskOptions & EmbeddingOptions;

export interface LearnResult extends Result {
  /** In order of rank. */
  lessons: LessonSummary[];
  /** Set while tasks wait for their answers. Nothing has been saved then. */
  waiting: Handoff | null;
  comparison: Comparison | null;
  usage: Usage | null;
  /** How to apply a lesson, with `<id>` for its id. */
  apply_command: string;
}

export function resultOf(
  notebook: Notebook,
  lessons: readonly Lesson[],
  { desk, gates, waiting }: { desk?: Desk; gates?: Gates; waiting?: Handoff } = {},
): LearnResult {
  return {
    ok: !waiting && !notebook.isIncomplete,
    lessons: summarise(notebook, lessons),
    waiting: waiting ?? null,
    comparison: gates?.comparison ?? null,
    usage: desk?.transport.usage ?? null,
    apply_command: notebook.applyCommand(),
    warnings: notebook.warnings,
  };
}
