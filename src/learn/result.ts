import type { Usage } from '../agents/agent.js';
import type { Result } from '../core/problems.js';
import type { AgentSessionOptions, Handoff } from './agent/session.js';
import type { EmbeddingOptions } from './checks/shortlist.js';
import type { Lesson } from './lessons/lesson.js';
import { ranked } from './lessons/rank.js';
import type { LessonStore, LessonStoreOptions } from './lessons/store.js';
import { type LessonSummary, summarise } from './lessons/summary.js';

/** What each flow takes. The agent is `handoff` by default. */
export type LearnOptions = LessonStoreOptions & AgentSessionOptions & EmbeddingOptions;

export interface Comparison {
  existing_rules: number;
  files: number;
  /** How many of them the agent saw: fewer if they were shortlisted, and none if no rule was new. */
  compared: number;
}

export interface LearnResult extends Result {
  /** In order of rank. */
  lessons: LessonSummary[];
  /** Set while tasks wait for their answers. Nothing has been saved then. */
  waiting: Handoff | null;
  comparison: Comparison | null;
  usage: Usage | null;
  /** How to apply a lesson, with `<id>` for its id. */
  apply_command: string;
  /** How to have a lesson proposed that came in too few sessions. */
  promote_command: string;
}

export function resultOf(store: LessonStore, lessons: readonly Lesson[]): LearnResult {
  const forAnyLesson = (name: string) => store.command(name, 'ID').replace(' ID', ' <id>');
  return {
    ok: !store.isIncomplete,
    lessons: ranked(lessons, store.forks).map((lesson) => summarise(store, lesson)),
    waiting: null,
    comparison: null,
    usage: null,
    apply_command: forAnyLesson('apply'),
    promote_command: forAnyLesson('promote'),
    warnings: store.warnings,
  };
}
