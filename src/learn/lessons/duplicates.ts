import { activeApplications, type Lesson } from './lesson.js';
import { isSettled, leaveBorrowedState, moveLesson } from './states.js';

/** Each flow keeps its own lesson for a rule. Lessons that say the same share this id. */
export function duplicateGroup({ id, same_as }: Lesson): string {
  return same_as ?? id;
}

export function duplicatesOf(lesson: Lesson, lessons: readonly Lesson[]): Lesson[] {
  return lessons.filter((one) => one !== lesson && duplicateGroup(one) === duplicateGroup(lesson));
}

/** While a lesson is rejected or retired, so are its duplicates from other flows. They also learn when it was applied. */
export function shareDecisions(lessons: readonly Lesson[]): void {
  lessons.forEach(leaveBorrowedState);
  const refused = new Map(
    lessons.flatMap((one) =>
      one.state === 'rejected' || one.state === 'retired' ? [[duplicateGroup(one), one.state]] : [],
    ),
  );
  const applied = new Map(lessons.flatMap((one) => activeApplications(one).map(({ at }) => [duplicateGroup(one), at])));
  for (const lesson of lessons.filter((one) => !isSettled(one))) {
    const state = refused.get(duplicateGroup(lesson));
    if (state) moveLesson(lesson, `duplicate ${state}`);
    if (lesson.origin === 'corrections') lesson.twin_applied_at = applied.get(duplicateGroup(lesson));
  }
}

/** The lessons that say the opposite, and are proposed or applied. */
export function oppositesOf(lesson: Lesson, lessons: readonly Lesson[]): Lesson[] {
  const group = [lesson, ...duplicatesOf(lesson, lessons)];
  const ids = new Set(group.flatMap(({ opposes = [] }) => opposes));
  const families = new Set(lessons.filter(({ id }) => ids.has(id)).map(duplicateGroup));
  return lessons.filter(
    (one) => families.has(duplicateGroup(one)) && (one.state === 'proposed' || one.state === 'applied'),
  );
}

export function oppose(one: Lesson, other: Lesson): void {
  if (duplicateGroup(one) === duplicateGroup(other)) return;
  one.opposes = [...new Set(one.opposes).add(other.id)];
  other.opposes = [...new Set(other.opposes).add(one.id)];
}
