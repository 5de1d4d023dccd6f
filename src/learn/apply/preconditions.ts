import { collecting, fail } from '../../core/problems.js';
import { listSome } from '../../core/text.js';
import { oppositesOf, twinsOf } from '../lessons/duplicates.js';
import { isSettled, type Lesson, showPlace } from '../lessons/lesson.js';
import type { Notebook } from '../lessons/store.js';
import { readExistingRules } from '../rule-files/find-rules.js';
import { type ExistingRule, keyOf } from '../rule-files/parse-rules.js';
import type { FileChange } from '../rule-files/roots.js';
import { checkStanding, standingHere } from './locate.js';

const existingIn = ({ roots }: Notebook): ExistingRule[] => readExistingRules(roots, () => {}).rules;

const remedy = (lesson: Lesson) =>
  isSettled(lesson) ? 'If' : 'Run learn on its input again, with the same folders as here. Or, if';

/** What a lesson was found to be, it is in one project only. */
export function checkProject(notebook: Notebook, lesson: Lesson): void {
  const project = notebook.comparisons.get(lesson.compared ?? '')?.project;
  if (project === undefined || project === notebook.wayTo('project') || standingHere(notebook, lesson).length > 0)
    return;
  const canForce = lesson.proposals.length > 0;
  fail(
    'PROPOSAL_OUTDATED',
    `${lesson.id} was compared with the rules of another --project. ${canForce ? `${remedy(lesson)} no rule of this one covers or contradicts it, pass --force` : 'Run learn on its input again, for this one'}.`,
  );
}

/** The same rule, learned by another flow and written down here, may be updated but not written again. */
export function checkTwins(notebook: Notebook, lesson: Lesson): void {
  checkStanding(notebook, twinsOf(lesson, notebook.lessons));
  for (const twin of twinsOf(lesson, notebook.lessons)) {
    const written = standingHere(notebook, twin).find(({ target }) => target !== 'settings-hook');
    if (written)
      fail(
        'LESSON_NOT_PROPOSED',
        `${lesson.id} says the same as ${twin.id}, which stands in ${showPlace(written)}, and gets no second copy. Edit it there, or first run: ${notebook.command('apply', twin.id, '--undo')}`,
      );
  }
}

/** The second and third gates speak for the rules as they were. A person who has read the newer ones passes `force`. */
export function checkClearance(notebook: Notebook, lesson: Lesson, force = false): void {
  const { id, state } = lesson;
  if (standingHere(notebook, lesson).length > 0) return;
  checkStanding(notebook, oppositesOf(lesson, notebook.lessons));
  for (const other of oppositesOf(lesson, notebook.lessons))
    if (standingHere(notebook, other).length > 0)
      fail(
        'LESSON_NOT_PROPOSED',
        `${id} contradicts ${other.id}, which is applied. If that one is wrong, first run: ${notebook.command('apply', other.id, '--undo')}`,
      );
  if (force) return;
  if (state === 'rejected') fail('LESSON_NOT_PROPOSED', `${id} was rejected. To take that back, pass --force.`);
  const compared = notebook.comparisons.get(lesson.compared ?? '');
  const seen = new Set(compared?.rules);
  const unseen = existingIn(notebook).filter((rule) => !seen.has(keyOf(rule)));
  if (unseen.length > 0)
    fail(
      'PROPOSAL_OUTDATED',
      `${id} has not been compared with ${listSome(unseen.map((rule) => `${showPlace(rule)}:${rule.line}`))}. ${remedy(lesson)} nothing there covers or contradicts it, pass --force.`,
    );
}

/** Lessons were held against each other when they were grouped, so what one of them writes holds up no other. */
export function writeCleared(notebook: Notebook, changes: readonly FileChange[]): void {
  if (changes.length === 0) return;
  // A damaged file of rules must not keep a person from undoing.
  const keys = () => collecting([], () => new Set(existingIn(notebook).map(keyOf)));
  const before = keys();
  notebook.roots.write(changes);
  const added = before ? [...(keys() ?? [])].filter((key) => !before.has(key)) : [];
  for (const compared of notebook.comparisons.values()) compared.rules = [...new Set([...compared.rules, ...added])];
}
