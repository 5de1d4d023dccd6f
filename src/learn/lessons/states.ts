import { activeApplications, type Lesson } from './lesson.js';

type State = Lesson['state'];

/** The states in which no person has decided on a lesson. */
const OPEN: readonly State[] = ['gathering', 'elsewhere', 'covered', 'contradicts', 'proposed'];

/** Every way in which a lesson's state changes. A new lesson is `gathering`. */
const TRANSITIONS = {
  'too few sessions': { from: OPEN, to: 'gathering' },
  "it is another project's": { from: OPEN, to: 'elsewhere' },
  'a rule covers it': { from: OPEN, to: 'covered' },
  'a rule contradicts it': { from: OPEN, to: 'contradicts' },
  'no rule is in its way': { from: OPEN, to: 'proposed' },
  written: { from: [...OPEN, 'applied', 'rejected', 'retired'], to: 'applied' },
  undone: { from: ['applied'], to: 'proposed' },
  'edited out': { from: ['applied'], to: 'retired' },
  rejected: { from: [...OPEN, 'rejected', 'retired'], to: 'rejected' },
  // These two last only as long as the duplicate's state does: see `leaveBorrowedState`.
  'duplicate rejected': { from: OPEN, to: 'rejected', isBorrowed: true },
  'duplicate retired': { from: OPEN, to: 'retired', isBorrowed: true },
} satisfies Record<string, { from: readonly State[]; to: State; isBorrowed?: true }>;

export function moveLesson(lesson: Lesson, event: keyof typeof TRANSITIONS): void {
  const transition: { from: readonly State[]; to: State } = TRANSITIONS[event];
  if (!transition.from.includes(lesson.state))
    throw new Error(`"${event}" cannot happen to ${lesson.id}, which is ${lesson.state}`);
  lesson.own_state = 'isBorrowed' in transition ? lesson.state : undefined;
  lesson.state = transition.to;
}

/** Puts a lesson that took a duplicate's state back into its own. */
function leaveBorrowedState(lesson: Lesson): void {
  if (lesson.own_state && lesson.state !== 'applied') lesson.state = lesson.own_state;
  lesson.own_state = undefined;
}

/** Whether a person has decided on the lesson. */
export function isSettled({ state }: Lesson): boolean {
  return !OPEN.includes(state);
}

/** Takes a lesson out of the running, with all that was proposed for it. */
export function setAside(lesson: Lesson, why: 'too few sessions' | "it is another project's"): void {
  moveLesson(lesson, why);
  Object.assign(lesson, { proposals: [], proposed_from: undefined, related: undefined, compared: undefined });
}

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
