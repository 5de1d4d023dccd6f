import { isSettled, type Lesson, standingOf } from './lesson.js';

/** Each flow has a lesson of its own for a rule. This is what they share. */
export function familyOf({ id, same_as }: Lesson): string {
  return same_as ?? id;
}

export function twinsOf(lesson: Lesson, lessons: readonly Lesson[]): Lesson[] {
  return lessons.filter((one) => one !== lesson && familyOf(one) === familyOf(lesson));
}

/** What a person did with a rule in one flow holds in the others, for as long as it holds in that one. */
export function shareStanding(lessons: readonly Lesson[]): void {
  const isRefused = ({ state }: Lesson) => state === 'rejected' || state === 'retired';
  for (const lesson of lessons) {
    if (lesson.own_state && isRefused(lesson)) lesson.state = lesson.own_state;
    lesson.own_state = undefined;
  }
  const refused = new Map(lessons.filter(isRefused).map((one) => [familyOf(one), one.state]));
  const applied = new Map(lessons.flatMap((one) => standingOf(one).map(({ at }) => [familyOf(one), at])));
  for (const lesson of lessons.filter((one) => !isSettled(one))) {
    const state = refused.get(familyOf(lesson));
    if (state) Object.assign(lesson, { own_state: lesson.state, state });
    if (lesson.origin === 'corrections') lesson.twin_applied_at = applied.get(familyOf(lesson));
  }
}

/** The lessons that say the opposite, and are proposed or applied. */
export function oppositesOf(lesson: Lesson, lessons: readonly Lesson[]): Lesson[] {
  const kin = [lesson, ...twinsOf(lesson, lessons)];
  const ids = new Set(kin.flatMap(({ opposes = [] }) => opposes));
  const families = new Set(lessons.filter(({ id }) => ids.has(id)).map(familyOf));
  return lessons.filter((one) => families.has(familyOf(one)) && (one.state === 'proposed' || one.state === 'applied'));
}

export function oppose(one: Lesson, other: Lesson): void {
  if (familyOf(one) === familyOf(other)) return;
  one.opposes = [...new Set(one.opposes).add(other.id)];
  other.opposes = [...new Set(other.opposes).add(one.id)];
}
