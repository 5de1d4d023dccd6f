import { round4 } from '../../core/precision/wilson.js';
import { compareText } from '../../core/text.js';
import type { Forks } from '../transcripts/turn.js';
import { activeApplications, type Lesson, type LessonEvidence } from './lesson.js';
import { isSettled } from './states.js';

const SESSIONS_FOR_CERTAINTY = 5;

export function sessionsOf({ evidence }: Lesson, forks: Forks): number {
  return forks.count(evidence.map(({ session }) => session));
}

export function isEncoded({ state }: Lesson): boolean {
  return state === 'covered' || state === 'applied';
}

/** chat-arch's formula: the mean confidence, less for under five sessions and for a rule that is written down. */
export function confidenceOf(lesson: Lesson, forks: Forks): number {
  const mean =
    lesson.evidence.reduce((sum, { confidence }) => sum + confidence, 0) / Math.max(1, lesson.evidence.length);
  return round4(mean * Math.min(1, sessionsOf(lesson, forks) / SESSIONS_FOR_CERTAINTY) * (isEncoded(lesson) ? 0.9 : 1));
}

/** A rule that was applied and is still being broken comes first, then what waits for a person. */
export function ranked(lessons: readonly Lesson[], forks: Forks): Lesson[] {
  const urgency = (lesson: Lesson) => (recurrencesOf(lesson).length > 0 ? 2 : Number(lesson.state === 'proposed'));
  return lessons
    .map((lesson) => ({ lesson, urgency: urgency(lesson), confidence: confidenceOf(lesson, forks) }))
    .sort((a, b) => b.urgency - a.urgency || b.confidence - a.confidence || compareText(a.lesson.id, b.lesson.id))
    .map(({ lesson }) => lesson);
}

/** The corrections that came although the lesson, or its duplicate, had been applied. */
export function recurrencesOf(lesson: Lesson): LessonEvidence[] {
  const last = activeApplications(lesson).at(-1);
  const since = last?.at ?? (isSettled(lesson) ? undefined : lesson.twin_applied_at) ?? Infinity;
  return lesson.evidence.slice(last?.evidence).filter(({ at }) => at !== null && at > since);
}
