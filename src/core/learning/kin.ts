import { isSettled, type Lesson } from './lesson.js';

/** Each flow has a lesson of its own for a rule. This is what they share. */
export function familyOf({ id, same_as }: Lesson): string {
  return same_as ?? id;
}

/** A rule that a person has rejected or edited out does not come back through another flow. */
export function shareRefusals(lessons: readonly Lesson[]): void {
  const refused = lessons.filter(({ state }) => state === 'rejected' || state === 'retired');
  const states = new Map(refused.map((lesson) => [familyOf(lesson), lesson.state]));
  for (const lesson of lessons) if (!isSettled(lesson)) lesson.state = states.get(familyOf(lesson)) ?? lesson.state;
}

/** The lessons that say the opposite, and are proposed or applied. */
export function oppositesOf(lesson: Lesson, lessons: readonly Lesson[]): Lesson[] {
  const kin = lessons.filter((one) => familyOf(one) === familyOf(lesson));
  const ids = new Set(kin.flatMap(({ opposes = [] }) => opposes));
  const families = new Set(lessons.filter(({ id }) => ids.has(id)).map(familyOf));
  return lessons.filter((one) => families.has(familyOf(one)) && (one.state === 'proposed' || one.state === 'applied'));
}

export function oppose(one: Lesson, other: Lesson): void {
  if (familyOf(one) === familyOf(other)) return;
  one.opposes = [...new Set(one.opposes).add(other.id)];
  other.opposes = [...new Set(other.opposes).add(one.id)];
}
