import type { Lesson } from './lesson.js';

type State = Lesson['state'];

/** The states in which no person has decided on a lesson. */
const OPEN: readonly State[] = ['gathering', 'covered', 'contradicts', 'proposed'];

/** Every way in which a lesson's state changes. A new lesson is `gathering`. */
const TRANSITIONS = {
  'too few sessions': { from: OPEN, to: 'gathering' },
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

export type LessonEvent = keyof typeof TRANSITIONS;

export function moveLesson(lesson: Lesson, event: LessonEvent): void {
  const transition: { from: readonly State[]; to: State } = TRANSITIONS[event];
  if (!transition.from.includes(lesson.state))
    throw new Error(`"${event}" cannot happen to ${lesson.id}, which is ${lesson.state}`);
  lesson.own_state = 'isBorrowed' in transition ? lesson.state : undefined;
  lesson.state = transition.to;
}

/** Puts a lesson that took a duplicate's state back into its own. */
export function leaveBorrowedState(lesson: Lesson): void {
  if (lesson.own_state && lesson.state !== 'applied') lesson.state = lesson.own_state;
  lesson.own_state = undefined;
}

/** Whether a person has decided on the lesson. */
export function isSettled({ state }: Lesson): boolean {
  return !OPEN.includes(state);
}
