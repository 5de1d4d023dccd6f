import { relative } from 'node:path';
import { type Application, type FilePlace, type Lesson, standingOf } from '../../core/learning/lesson.js';
import { type Applied, editorFor } from './edits.js';
import type { Notebook } from './notebook.js';

export function rootPathOf(notebook: Notebook, root: FilePlace['root']): string | undefined {
  const folder = notebook.roots[root];
  return folder && relative(notebook.dataDir, folder);
}

/** Undefined if it was applied somewhere that this command may not look. */
export function withinReach(notebook: Notebook, application: Application): Applied | undefined {
  const { root, root_path } = application;
  const isHere = root !== null && (root_path === undefined || root_path === rootPathOf(notebook, root));
  return isHere && notebook.roots.find({ ...application, root }) ? { ...application, root } : undefined;
}

/** Retires the lessons that were edited out of their files, and gives them. One that is back, as after a change of branch, stands again. */
export function checkStanding(notebook: Notebook, lessons: readonly Lesson[] = notebook.lessons): Lesson[] {
  return lessons.filter((lesson) => {
    for (const application of lesson.applications.filter(({ ended }) => ended !== 'undone')) {
      const applied = withinReach(notebook, application);
      // A hook that the viewer recorded is the person's own, and we cannot tell it from their others.
      if (!applied || (applied.by_viewer && applied.target === 'settings-hook')) continue;
      const stands = editorFor(applied, applied.previous !== undefined).stands(lesson, applied, notebook.roots);
      application.ended = stands ? undefined : 'edited out';
    }
    const isRetiring = lesson.state === 'applied' && standingOf(lesson).length === 0;
    if (isRetiring) lesson.state = 'retired';
    else if (standingOf(lesson).length > 0) lesson.state = 'applied';
    return isRetiring;
  });
}
