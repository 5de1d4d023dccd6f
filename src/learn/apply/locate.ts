import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { maskText } from '../../core/secrets.js';
import { normaliseNewlines, withoutComments } from '../../core/text.js';
import { HARNESS } from '../formats/harness.js';
import { type Application, activeApplications, type Lesson } from '../lessons/lesson.js';
import { moveLesson, shareDecisions } from '../lessons/states.js';
import type { LessonStore } from '../lessons/store.js';
import { blockIn, ruleIn } from '../rule-files/managed-section.js';
import type { Files } from '../rule-files/roots.js';
import type { Applied, Edit, Editor } from './editors/editor.js';
import { harnessList, harnessPage } from './editors/harness.js';
import { hookEditor } from './editors/hook.js';
import { indexLine } from './editors/index-line.js';
import { checkEditor } from './editors/sealed.js';
import { section } from './editors/section.js';

/** A data directory can serve several projects. What was applied to the global configuration counts in each. */
export function isInThisProject(store: LessonStore, { root, root_path }: Application): boolean {
  return root !== 'project' || root_path === undefined || root_path === store.pathToRoot(root);
}

export function activeHere(store: LessonStore, lesson: Lesson): Application[] {
  return activeApplications(lesson).filter((application) => isInThisProject(store, application));
}

/** Undefined if the rule's file lies in a folder that this command was not given. */
export function isStillWritten(
  files: Files,
  store: LessonStore,
  lesson: Lesson,
  one: Application,
): boolean | undefined {
  const applied = locateApplication(store, one);
  // A hook that the viewer recorded is the person's own, and we cannot tell it from their others.
  if (!applied || (applied.by_viewer && applied.target === 'settings-hook')) return undefined;
  return editorFor(applied, applied.previous !== undefined).stands(lesson, applied, files);
}

/** Undefined if it was applied somewhere that this command may not look. */
export function locateApplication(store: LessonStore, application: Application): Applied | undefined {
  const { root, root_path } = application;
  const isHere = root !== null && (root_path === undefined || root_path === store.pathToRoot(root));
  return isHere && store.roots.find({ ...application, root }) ? { ...application, root } : undefined;
}

export function currentWords(store: LessonStore, lesson: Lesson, application: Application): string {
  const applied = locateApplication(store, application);
  const block = applied && blockIn(store.roots.read(applied) ?? '', lesson.id);
  const words = block && ruleIn(normaliseNewlines(block), application.patch).ours.join('\n');
  return words ? maskText(withoutComments(words).trim()) : application.patch;
}

/** If the project folder that was recorded is gone (renamed, or a worktree), looks for the rule in this project. */
function followMove(store: LessonStore, lesson: Lesson, application: Application): boolean | undefined {
  const { root, root_path } = application;
  if (!root || root_path === undefined || existsSync(resolve(store.dataDir, root_path))) return undefined;
  const here = store.pathToRoot(root);
  const stands = isStillWritten(store.roots, store, lesson, { ...application, root_path: here });
  if (stands) application.root_path = here;
  return stands;
}

/**
 * Retires the lessons whose rules were edited out of their files, and returns them. A rule that is back, as after a change
 * of branch, counts as applied again.
 */
export function syncWithFiles(store: LessonStore, lessons: readonly Lesson[] = store.lessons): Lesson[] {
  const retiring = lessons.filter((lesson) => {
    for (const application of lesson.applications.filter(({ ended }) => ended !== 'undone')) {
      const stands = followMove(store, lesson, application) ?? isStillWritten(store.roots, store, lesson, application);
      if (stands !== undefined) application.ended = stands ? undefined : 'edited out';
    }
    const isRetiring = lesson.state === 'applied' && activeApplications(lesson).length === 0;
    if (isRetiring) moveLesson(lesson, 'edited out');
    else if (activeApplications(lesson).length > 0) moveLesson(lesson, 'written');
    return isRetiring;
  });
  shareDecisions(store.lessons);
  return retiring;
}

export function editorFor({ target, path }: Pick<Edit, 'target' | 'path'>, isUpdate: boolean): Editor {
  if (target === 'settings-hook') return hookEditor;
  if (target === 'check') return checkEditor;
  if (target === 'rule-proposal') return indexLine;
  if (path === HARNESS.rules) return harnessList;
  if (target !== 'harness-rule') return section;
  return isUpdate ? section : harnessPage;
}
