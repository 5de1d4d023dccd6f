import { round4 } from '../../core/precision/wilson.js';
import { compareText } from '../../core/text.js';
import type { Forks } from '../transcripts/turn.js';
import { activeApplications, countedEvidence, type Lesson, type LessonEvidence } from './lesson.js';
import { projectsAmong } from './project-scope.js';
import { isSettled } from './states.js';

const SESSIONS_FOR_CERTAINTY = 5;

export function sessionsOf(lesson: Lesson, forks: Forks): number {
  return forks.count(countedEvidence(lesson).map(({ session }) => session));
}

/** The other projects in which the lesson came up, by their folders. */
export function otherProjectsOf({ evidence }: Lesson): string[] {
  return projectsAmong(evidence.flatMap(({ isElsewhere, cwd }) => (isElsewhere && cwd) || []));
}

export function cameUpHere({ evidence }: Lesson): boolean {
  return evidence.length === 0 || evidence.some(({ isElsewhere }) => !isElsewhere);
}

/** Whose rule it is, by the evidence that counts: this project's, one other project's, or a habit across several. */
export function reachOf(lesson: Lesson): 'here' | 'elsewhere' | 'several' {
  const isHere = cameUpHere(lesson);
  if (lesson.all_projects && Number(isHere) + otherProjectsOf(lesson).length > 1) return 'several';
  return isHere ? 'here' : 'elsewhere';
}

/** Says whose evidence counts. A lesson whose reach changes is compared again, since other rules can cover it then. */
export function countProjects(lesson: Lesson, allProjects: boolean): void {
  const reach = reachOf(lesson);
  lesson.all_projects = allProjects || undefined;
  if (reachOf(lesson) !== reach) lesson.compared = undefined;
}

export function isEncoded({ state }: Lesson): boolean {
  return state === 'covered' || state === 'applied';
}

/** chat-arch's formula: the mean confidence, less for under five sessions and for a rule that is written down. */
export function confidenceOf(lesson: Lesson, forks: Forks): number {
  const evidence = countedEvidence(lesson);
  const mean = evidence.reduce((sum, { confidence }) => sum + confidence, 0) / Math.max(1, evidence.length);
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

/**
 * The corrections that came after the rule was written down, by whomever. Those from another project count only against a
 * global rule. One without a date counts against a rule that covers the lesson, or that lesson would never get a proposal.
 */
export function recurrencesOf(lesson: Lesson): LessonEvidence[] {
  const last = activeApplications(lesson).at(-1);
  const cover = lesson.state === 'covered' && lesson.origin !== 'findings' ? lesson.related : undefined;
  const since = last?.at ?? (isSettled(lesson) ? undefined : (lesson.twin_applied_at ?? cover?.written_at)) ?? Infinity;
  return lesson.evidence
    .slice(last?.evidence)
    .filter(({ at }) => (at ?? (cover ? Infinity : 0)) > since)
    .filter(({ isElsewhere }) => !isElsewhere || (last ?? cover)?.root === 'config');
}

/** Whether there is something to propose: the rule is new, it is failing, or a person wants it enforced. */
export function isWaiting(lesson: Lesson): boolean {
  const { state, promoted } = lesson;
  return (
    state === 'proposed' ||
    (isEncoded(lesson) && !!promoted) ||
    (state !== 'contradicts' && recurrencesOf(lesson).length > 0)
  );
}
