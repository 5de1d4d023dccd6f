import type { Usage } from '../../agents/agent.js';
import type { Lesson } from '../../core/learning/lesson.js';
import type { Result } from '../results.js';
import type { Desk, DeskOptions, Handoff } from './desk.js';
import type { Comparison, Gates } from './gates.js';
import type { Notebook, NotebookOptions } from './notebook.js';
import type { EmbeddingOptions } from './shortlist.js';
import { type LessonSummary, summarise } from './summary.js';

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
