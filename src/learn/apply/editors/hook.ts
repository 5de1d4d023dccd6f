import { FILES } from '../../../core/artifact-names.js';
import { HOOK_RULES_FOLDER, hookCommandIn, withHook, withoutHook } from '../../hook/settings.js';
import type { FilePlace, Lesson } from '../../lessons/lesson.js';
import type { Files } from '../../rule-files/roots.js';
import { changeOf, type Editor, inFolder } from './editor.js';

const hookFolder = (lesson: Lesson): FilePlace => ({ root: 'project', path: `${HOOK_RULES_FOLDER}/${lesson.id}` });

/** The hook enforces each of these, whoever put it there. */
export function hookFoldersIn(files: Files): string[] {
  const all: FilePlace = { root: 'project', path: HOOK_RULES_FOLDER };
  return files.list(all).filter((name) => files.list(inFolder(all, name)).length > 0);
}

export const hookEditor: Editor = {
  apply(lesson, edit, files) {
    if (!edit.hook) throw new Error('a hook needs its sealed files');
    const { command, files: sealed } = edit.hook;
    const copies = Object.entries(sealed).map(([name, text]) =>
      changeOf(files, inFolder(hookFolder(lesson), name), () => text),
    );
    return { changes: [...copies, changeOf(files, edit, (before) => withHook(before, edit.path, command))] };
  },
  undo(lesson, applied, files) {
    const folder = hookFolder(lesson);
    const copies = files.list(folder).map((name) => changeOf(files, inFolder(folder, name), () => undefined));
    if (hookFoldersIn(files).some((name) => name !== lesson.id)) return copies;
    const settings = changeOf(files, applied, (before) => {
      if (!before?.trim()) return before;
      const after = withoutHook(before, applied.path);
      return applied.created && /^\{\s*\}$/.test(after.trim()) ? undefined : after;
    });
    return [settings, ...copies];
  },
  stands: (lesson, applied, files) =>
    files.list(hookFolder(lesson)).includes(FILES.manifest) &&
    hookCommandIn(files.read(applied), applied.path) !== undefined,
};
