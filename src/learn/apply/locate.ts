import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { normaliseNewlines } from '../../core/decode.js';
import { maskText } from '../../core/secrets.js';
import { withoutComments } from '../../core/text.js';
import { shareStanding } from '../lessons/duplicates.js';
import { type Application, type Lesson, standingOf } from '../lessons/lesson.js';
import type { Notebook } from '../lessons/store.js';
import { blockIn } from '../rule-files/managed-section.js';
import type { Files } from '../rule-files/roots.js';
import { editorFor } from './editors/choose.js';
import type { Applied } from './editors/editor.js';

/** One data directory can serve several projects. The global configuration holds in each of them. */
export function holdsHere(notebook: Notebook, { root, root_path }: Application): boolean {
  return root !== 'project' || root_path === undefined || root_path === notebook.wayTo(root);
}

export function standingHere(notebook: Notebook, lesson: Lesson): Application[] {
  return standingOf(lesson).filter((application) => holdsHere(notebook, application));
}

/** Undefined if that cannot be seen from here. */
export function standsIn(
  files: Files,
  notebook: Notebook,
  lesson: Lesson,
  application: Application,
): boolean | undefined {
  const applied = withinReach(notebook, application);
  // A hook that the viewer recorded is the person's own, and we cannot tell it from their others.
  if (!applied || (applied.by_viewer && applied.target === 'settings-hook')) return undefined;
  return editorFor(applied, applied.previous !== undefined).stands(lesson, applied, files);
}

/** Undefined if it was applied somewhere that this command may not look. */
export function withinReach(notebook: Notebook, application: Application): Applied | undefined {
  const { root, root_path } = application;
  const isHere = root !== null && (root_path === undefined || root_path === notebook.wayTo(root));
  return isHere && notebook.roots.find({ ...application, root }) ? { ...application, root } : undefined;
}

export function wordsOf(notebook: Notebook, lesson: Lesson, application: Application): string {
  const applied = withinReach(notebook, application);
  const block = applied && blockIn(notebook.roots.read(applied) ?? '', lesson.id);
  return block ? maskText(withoutComments(normaliseNewlines(block)).trim()) : application.patch;
}

/** If its folder is gone, it stands here or nowhere: that folder was renamed, or was a worktree. */
function followMove(notebook: Notebook, lesson: Lesson, application: Application): boolean | undefined {
  const { root, root_path } = application;
  if (!root || root_path === undefined || existsSync(resolve(notebook.dataDir, root_path))) return undefined;
  const here = notebook.wayTo(root);
  const stands = standsIn(notebook.roots, notebook, lesson, { ...application, root_path: here });
  if (stands) application.root_path = here;
  return stands;
}

/** Retires the lessons that were edited out of their files, and gives them. One that is back, as after a change of branch, stands again. */
export function checkStanding(notebook: Notebook, lessons: readonly Lesson[] = notebook.lessons): Lesson[] {
  const retiring = lessons.filter((lesson) => {
    for (const application of lesson.applications.filter(({ ended }) => ended !== 'undone')) {
      const stands =
        followMove(notebook, lesson, application) ?? standsIn(notebook.roots, notebook, lesson, application);
      if (stands !== undefined) application.ended = stands ? undefined : 'edited out';
    }
    const isRetiring = lesson.state === 'applied' && standingOf(lesson).length === 0;
    if (isRetiring) lesson.state = 'retired';
    else if (standingOf(lesson).length > 0) lesson.state = 'applied';
    return isRetiring;
  });
  shareStanding(notebook.lessons);
  return retiring;
}
