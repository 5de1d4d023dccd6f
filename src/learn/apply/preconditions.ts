import { collecting, fail } from '../../core/problems.js';
import { listSome } from '../../core/text.js';
import { type FilePlace, isEnforcing, type Lesson, showPlace } from '../lessons/lesson.js';
import { otherProjectsOf } from '../lessons/rank.js';
import { isSettled, oppositesOf } from '../lessons/states.js';
import type { LessonStore } from '../lessons/store.js';
import { readExistingRules } from '../rule-files/find-rules.js';
import { type ExistingRule, existingRuleKey } from '../rule-files/parse-rules.js';
import type { FileChange } from '../rule-files/roots.js';
import { activeHere, syncWithFiles } from './locate.js';

const existingIn = (store: LessonStore): ExistingRule[] => readExistingRules(store, () => {}).rules;

/** A lesson that a person has decided on is never compared again, so only --force can apply it. */
const remedy = (lesson: Lesson, condition: string) =>
  `${isSettled(lesson) ? 'If' : 'Run learn on its input again, with the same folders as here. Or, if'} ${condition} covers or contradicts it, pass --force`;

/** A lesson's comparison with existing rules holds only for the project that it ran in. */
export function checkProject(store: LessonStore, lesson: Lesson): void {
  const project = store.comparisons.get(lesson.compared ?? '')?.project;
  if (project === undefined || project === store.pathToRoot('project') || activeHere(store, lesson).length > 0) return;
  const fix =
    lesson.proposals.length > 0 ? remedy(lesson, 'no rule of this one') : 'Run learn on its input again, for this one';
  fail('PROPOSAL_OUTDATED', `${lesson.id} was compared with the rules of another --project. ${fix}.`);
}

/** What people said only in other projects does not go into this project's files. */
export function checkOrigin(store: LessonStore, lesson: Lesson, { root }: FilePlace): void {
  const { id, evidence } = lesson;
  if (root !== 'project' || activeHere(store, lesson).length > 0) return;
  if (evidence.length > 0 && evidence.every(({ isElsewhere }) => isElsewhere))
    fail(
      'LESSON_NOT_PROPOSED',
      `${id} comes from ${listSome(otherProjectsOf(lesson))}, and not from this project. Learn it there, or if it holds here too, pass --force.`,
    );
}

/** Refuses to write a lesson down if one of `same` stands in a file: the lesson itself, or those of other flows that say the same. */
export function refuseSecondCopy(store: LessonStore, lesson: Lesson, same: readonly Lesson[]): void {
  syncWithFiles(store, same);
  for (const one of same) {
    const written = activeHere(store, one).findLast(({ target }) => !isEnforcing(target));
    if (!written) continue;
    const subject = one === lesson ? lesson.id : `${lesson.id} says the same as ${one.id}, which`;
    const cause = `${subject} stands in ${showPlace(written)} already, and gets no second copy`;
    fail('LESSON_NOT_PROPOSED', `${cause}. Edit it there, or first run: ${store.command('apply', one.id, '--undo')}`);
  }
}

/** Refuses a lesson that was rejected, or that was not compared with a rule added since. `force` skips both checks. */
export function checkStillUncovered(store: LessonStore, lesson: Lesson, force = false): void {
  const { id, state } = lesson;
  if (activeHere(store, lesson).length > 0) return;
  syncWithFiles(store, oppositesOf(lesson, store.lessons));
  for (const other of oppositesOf(lesson, store.lessons))
    if (activeHere(store, other).length > 0)
      fail(
        'LESSON_NOT_PROPOSED',
        `${id} contradicts ${other.id}, which is applied. If that one is wrong, first run: ${store.command('apply', other.id, '--undo')}`,
      );
  if (force) return;
  if (state === 'rejected') fail('LESSON_NOT_PROPOSED', `${id} was rejected. To take that back, pass --force.`);
  const compared = store.comparisons.get(lesson.compared ?? '');
  const seen = new Set(compared?.rules);
  const unseen = existingIn(store).filter((rule) => !seen.has(existingRuleKey(rule)));
  if (unseen.length > 0)
    fail(
      'PROPOSAL_OUTDATED',
      `${id} has not been compared with ${listSome(unseen.map((rule) => `${showPlace(rule)}:${rule.line}`))}. ${remedy(lesson, 'nothing there')}.`,
    );
}

/** Writes the files, and counts the new rules as compared: lessons were compared with each other when they were grouped. */
export function writeChanges(store: LessonStore, changes: readonly FileChange[]): void {
  if (changes.length === 0) return;
  // A damaged file of rules must not keep a person from undoing.
  const keys = () => collecting([], () => new Set(existingIn(store).map(existingRuleKey)));
  const before = keys();
  store.confirmLock();
  store.roots.write(changes);
  const added = before ? [...(keys() ?? [])].filter((key) => !before.has(key)) : [];
  for (const compared of store.comparisons.values()) compared.rules = [...new Set([...compared.rules, ...added])];
}
