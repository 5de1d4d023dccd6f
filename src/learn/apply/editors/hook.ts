import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { FILES } from '../../../core/artifact-names.js';
import { fail, failOn, problem } from '../../../core/problems.js';
import { shellWord } from '../../../core/text.js';
import { mainPath } from '../../../store/environment.js';
import { isInside, withoutLinks, withSlashes } from '../../../store/paths.js';
import { unblockedCalls } from '../../checks/detector.js';
import { openSealed, runConfigOf } from '../../checks/measure-detector.js';
import { HOOK_RULES_FOLDER, hookCommandIn, withHook, withoutHook } from '../../hook/settings.js';
import { type FilePlace, type Lesson, type Proposal, showDetectorScore } from '../../lessons/lesson.js';
import type { LessonStore } from '../../lessons/store.js';
import type { Files } from '../../rule-files/roots.js';
import { changeOf, type Edit, type Editor, inFolder } from './editor.js';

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

/** How we start ruleseal: by its path in the project, or else by its absolute path. */
const OUR_START = /^node (?:"\$\{CLAUDE_PROJECT_DIR:-\.\}"\/'?(.*?)'?|'?(?:[A-Za-z]:)?\/.*?)(?= hook --rules )/;

/** What installing a hook takes. Its seal and the refused calls are checked once more. */
export async function prepareHook(store: LessonStore, lesson: Lesson, proposal: Proposal): Promise<Edit['hook']> {
  const { detector } = proposal;
  if (!detector) throw new Error(`the hook of ${lesson.id} has no detector`);
  const sealed = await openSealed(store, { lesson, proposal, detector });
  if (!sealed) {
    const config = shellWord(runConfigOf(store, { lesson, detector }));
    const figures = detector.measured ? ` (${showDetectorScore(detector.measured)})` : '';
    fail(
      'GATE_BLOCKED',
      `the detector of ${lesson.id} did not pass the gate${figures}. Choose another --target, or settle it with: ruleseal review --run-config ${config}`,
    );
  }
  failOn(
    unblockedCalls(sealed.rule.patterns, lesson).map((fault) =>
      problem('PROPOSAL_OUTDATED', `${fault}. Run learn corrections again.`),
    ),
  );
  const present = hookCommandIn(store.roots.read(proposal), proposal.path);
  return { command: hookCommand(store, present), files: sealed.files };
}

/** `node` and a path, since a hook that cannot be started lets every call through, and `npx` takes too long for each. */
function hookCommand({ roots: { project }, warn }: LessonStore, present: string | undefined): string {
  const [isOurs, shared] = OUR_START.exec(present ?? '') ?? [];
  if (present !== undefined && (!isOurs || (shared && existsSync(join(project, shared))))) return present;
  const installed = join(project, 'node_modules/ruleseal/dist/cli/main.js');
  const main = withoutLinks(installed) === mainPath() ? installed : mainPath();
  const word = (path: string) => shellWord(withSlashes(path));
  const inProject = (path: string) => `"$\{CLAUDE_PROJECT_DIR:-.}"/${word(path)}`;
  if (!isInside(project, main)) {
    const cause = `the hook starts ${main}, so it works only where that exists`;
    warn('HOOK_NOT_PORTABLE', `${cause}. To share it, install ruleseal in the project and apply it from there.`);
  }
  const start = `node ${isInside(project, main) ? inProject(relative(project, main)) : word(main)}`;
  return present?.replace(OUR_START, () => start) ?? `${start} hook --rules ${inProject(HOOK_RULES_FOLDER)}`;
}
