import { pick } from '../../core/json.js';
import { runConfigOf } from '../checks/measure-detector.js';
import { activeApplications, type DetectorScore, type Lesson, type Related, showPlace, type Target } from './lesson.js';
import { cameUpHere, confidenceOf, otherProjectsOf, recurrencesOf, sessionsOf } from './rank.js';
import { oppositesOf } from './states.js';
import type { LessonStore } from './store.js';

export interface ProposalSummary {
  target: Target;
  file: string;
  headline: string;
  patch: string;
  rationale: string;
  /** Ids of the lesson's evidence. */
  cites: string[];
  /** The files that the rule is about, if not all. */
  globs: string[];
  /** The existing rule whose place it takes. */
  replaces: string | null;
  detector: (DetectorScore & { run_config: string; exclude: string[] }) | null;
}

export interface LessonSummary extends Pick<Lesson, 'id' | 'origin' | 'state' | 'rule'> {
  /** For findings, the number of fixes. */
  sessions: number;
  /** Whether it came up in this project. */
  is_here: boolean;
  /** The folders of the other projects in which it came up. */
  other_projects: string[];
  /** From 0 to 1: how sure the agent is that a standing rule was meant, lowered below five sessions. */
  confidence: number;
  /** From `reflect`: high for an explicit correction, medium for a preference. */
  level: 'high' | 'medium' | null;
  /** How often it was corrected after it had been applied. */
  recurrences: number;
  /** The days of those corrections in UTC, oldest first, where the transcripts tell. */
  recurred_on: string[];
  /** Whether a person asked for its proposals. */
  promoted: boolean;
  topic: string | null;
  evidence: { id: string; session: string; quote: string; source_hash: string }[];
  /** The existing rule that covers or contradicts it. */
  related: (Pick<Related, 'relation' | 'line' | 'text' | 'reason'> & { file: string }) | null;
  /** The lessons that say the opposite, and are proposed or applied. */
  opposes: { id: string; rule: string }[];
  proposals: ProposalSummary[];
  applied: { target: Target; file: string }[];
  pull_request: string | null;
}

export function summarise(store: LessonStore, lesson: Lesson): LessonSummary {
  const { related } = lesson;
  const again = recurrencesOf(lesson);
  const days = again.flatMap(({ at }) => (at ? new Date(at).toISOString().slice(0, 10) : []));
  return {
    ...pick(lesson, 'id', 'origin', 'state', 'rule'),
    sessions: sessionsOf(lesson, store.forks),
    is_here: cameUpHere(lesson),
    other_projects: otherProjectsOf(lesson),
    confidence: confidenceOf(lesson, store.forks),
    level: lesson.reflection?.confidence ?? null,
    recurrences: again.length,
    recurred_on: [...new Set(days)].sort(),
    promoted: !!lesson.promoted,
    topic: lesson.topic ?? null,
    evidence: lesson.evidence.map((one) => pick(one, 'id', 'session', 'quote', 'source_hash')),
    related: related ? { ...pick(related, 'relation', 'line', 'text', 'reason'), file: showPlace(related) } : null,
    opposes: oppositesOf(lesson, store.lessons).map((one) => ({ id: one.id, rule: one.rule })),
    proposals: lesson.proposals.map(({ replaces = null, globs = [], detector, ...proposal }) => ({
      ...pick(proposal, 'target', 'headline', 'patch', 'rationale', 'cites'),
      file: showPlace(proposal),
      replaces,
      globs,
      detector: detector?.measured
        ? {
            ...detector.measured,
            exclude: detector.exclude ?? [],
            run_config: runConfigOf(store, { lesson, detector }),
          }
        : null,
    })),
    applied: activeApplications(lesson).map((one) => ({ target: one.target, file: showPlace(one) })),
    pull_request: lesson.pull_request?.url ?? null,
  };
}
