import { fail, failOn, problem } from '../../core/problems.js';
import { showValue } from '../../core/shape.js';
import { listSome } from '../../core/text.js';
import { nowMs } from '../../store/environment.js';
import { runGit } from '../../store/git.js';
import { HARNESS, harnessRulesPath } from '../formats/harness.js';
import {
  type Application,
  activeApplications,
  isEnforcing,
  type Lesson,
  type Proposal,
  showPlace,
} from '../lessons/lesson.js';
import { duplicatesOf, moveLesson } from '../lessons/states.js';
import type { LessonStore } from '../lessons/store.js';
import { patchFaults } from '../lessons/targets.js';
import { toGlobs, withoutScope, withScope } from '../rule-files/homes.js';
import { inFormOf } from '../rule-files/managed-section.js';
import { type FileChange, filesAfter } from '../rule-files/roots.js';
import { type Edit, withoutUnchanged } from './editors/editor.js';
import { prepareSealed } from './editors/hook.js';
import { activeHere, editorFor, isInThisProject, isStillWritten, locateApplication } from './locate.js';
import { checkOrigin, checkStillUncovered, refuseSecondCopy, writeChanges } from './preconditions.js';

/** What a person is asked to approve. `commit` writes it and records that. */
export interface EditPlan {
  changes: FileChange[];
  commit(): void;
}

/** Plans the edit, and repeats the earlier checks. A person's approval comes between this and `commit`. */
export async function planApplying(
  store: LessonStore,
  lesson: Lesson,
  proposal: Proposal,
  { text, files, force }: { text?: string | undefined; files?: string[] | undefined; force?: boolean | undefined } = {},
): Promise<EditPlan> {
  for (const evidence of lesson.evidence) store.evidenceText(evidence);
  const isSealed = isEnforcing(proposal.target);
  if ((text ?? files) !== undefined && isSealed)
    fail('USAGE', "a detector's message and files are sealed with it. Leave --text and --files out.");
  const globs = files ? toGlobs(files) : proposal.globs;
  const given = text?.trim() ?? proposal.patch;
  const words = files ? withScope(withoutScope(given, proposal.globs ?? []), globs ?? []) : given;
  const reword = store.command('apply', lesson.id, '--text');
  failOn(
    patchFaults(words).map((fault) => problem('USAGE', `${lesson.id}: ${fault}. Give other words: ${reword} ...`)),
  );
  const patch = words.includes('\n') ? words : inFormOf(proposal.patch, words);
  const isNewForHarness = proposal.target === 'harness-rule' && proposal.replaces === undefined;
  const path = isNewForHarness ? harnessRulesPath(store.roots) : proposal.path;
  const sealed = isSealed && (await prepareSealed(store, lesson, proposal));
  const edit: Edit = { ...proposal, path, patch, globs, ...sealed };
  if (lesson.reflection && files) lesson.reflection.file_patterns = toGlobs(files);
  const written = activeHere(store, lesson).findLast(({ target }) => !isEnforcing(target));
  if (!isSealed && written?.target === edit.target && written.patch === patch) return { changes: [], commit() {} };
  // A rule stands in one file only, also if another flow has learned it too.
  const isMoved = written && (written.target !== edit.target || isNewForHarness);
  const isNew = !written && edit.replaces === undefined && lesson.state !== 'covered';
  if (!isSealed && (isMoved || isNew))
    refuseSecondCopy(store, lesson, isNew ? duplicatesOf(lesson, store.lessons) : [lesson]);
  const plan = planEdit(store, lesson, edit);
  if (plan.changes.length > 0 && !force) checkOrigin(store, lesson, edit);
  if (plan.changes.length > 0) checkStillUncovered(store, lesson, force);
  return {
    ...plan,
    commit() {
      Object.assign(proposal, { patch, globs });
      plan.commit();
    },
  };
}

export function planEdit(store: LessonStore, lesson: Lesson, edit: Edit): EditPlan {
  const { target, root, patch } = edit;
  const planned = editorFor(edit, edit.replaces !== undefined).apply(lesson, edit, store.roots);
  const { previous, frame, path = edit.path } = planned;
  const changes = withoutUnchanged(planned.changes);
  const isHere = (place: { root: unknown; path: string }) => place.root === root && place.path === path;
  // If any lesson created the file, the last one that is undone deletes it.
  const created =
    changes.some((change) => isHere(change) && change.before === undefined) ||
    store.lessons.flatMap((one) => activeHere(store, one)).some((one) => isHere(one) && one.created);
  const isRecorded = changes.length === 0 && activeHere(store, lesson).some((one) => one.target === target);
  // The patch may be in the file already, after a crash or a git restore. An undo must still restore what it replaced.
  const earlier = lesson.applications.findLast((one) => isHere(one) && one.patch === patch)?.previous ?? edit.replaces;
  const record = () => {
    if (!isRecorded) {
      // Earlier applications that a person edited out count as undone, so that this one does not revive them.
      for (const one of lesson.applications) if (isInThisProject(store, one)) one.ended &&= 'undone';
      const undoing = { previous: changes.length > 0 ? previous : earlier, created, frame };
      const place = { root, root_path: store.pathToRoot(root), path };
      lesson.applications.push({ target, ...place, patch, at: nowMs(), evidence: lesson.evidence.length, ...undoing });
    }
    moveLesson(lesson, 'written');
  };
  for (const change of changes) warnOfLength(store, change);
  return planOf(store, lesson, changes, record);
}

export function planUndoing(store: LessonStore, lesson: Lesson, target: string | undefined): EditPlan {
  const isMeant = (one: Application) => target === undefined || one.target === target;
  // A hook that was partly removed by hand can still be undone, which removes the rest.
  const isRemnant = (one: Application) =>
    one.ended === 'edited out' && one.target === 'settings-hook' && isInThisProject(store, one);
  const last = [activeHere(store, lesson), lesson.applications.filter(isRemnant), activeApplications(lesson)]
    .map((some) => some.findLast(isMeant))
    .find(Boolean);
  if (!last) return { changes: [], commit() {} };
  const applied = locateApplication(store, last);
  if (last.by_viewer) fail('USAGE', `${lesson.id} was applied by hand, in ${showPlace(last)}. Take it out there.`);
  if (!applied) {
    const cause = `${lesson.id} was applied in another ${last.root === 'config' ? '--config-root' : '--project'}`;
    fail('USAGE', `${cause}. Name that one.`);
  }
  const changes = editorFor(applied, applied.previous !== undefined).undo(lesson, applied, store.roots, (lines) =>
    store.warn(
      'LINES_KEPT',
      `${showPlace(applied)} keeps ${listSome(lines.map(showValue), 3)}, which ruleseal did not write. Delete by hand what you no longer want.`,
    ),
  );
  return planOf(store, lesson, withoutUnchanged(changes), () => {
    // Unless an earlier detector comes back, undoing removes it whole, and all its applications end.
    const isWhole = isEnforcing(last.target) && (last.previous === undefined || last.ended !== undefined);
    for (const one of lesson.applications.filter((some) => isInThisProject(store, some)))
      if (one === last || (isWhole && one.target === last.target)) one.ended = 'undone';
    if (lesson.state === 'applied' && activeApplications(lesson).length === 0) moveLesson(lesson, 'undone');
  });
}

function planOf(store: LessonStore, lesson: Lesson, changes: FileChange[], record: () => void): EditPlan {
  refuseLosingOthers(store, lesson, changes);
  return {
    changes,
    commit() {
      writeChanges(store, changes);
      record();
      store.save();
      stage(store, changes);
    },
  };
}

/** Refuses a change that would also remove the words of a later lesson which updated this one. */
function refuseLosingOthers(store: LessonStore, lesson: Lesson, changes: readonly FileChange[]): void {
  const after = filesAfter(store.roots, changes);
  const isChanged = (one: Application) => changes.some(({ root, path }) => root === one.root && path === one.path);
  for (const other of store.lessons.filter((one) => one !== lesson))
    for (const one of activeApplications(other).filter((some) => isChanged(some) && !some.by_viewer))
      if (isStillWritten(store.roots, store, other, one) && !isStillWritten(after, store, other, one))
        fail(
          'PROPOSAL_OUTDATED',
          `${other.id} has updated this rule in ${showPlace(one)}, and would be lost. Edit the rule there, or first run: ${store.command('apply', other.id, '--undo')}`,
        );
}

function warnOfLength(store: LessonStore, change: FileChange): void {
  const { path, after = '' } = change;
  const warn = (cause: string) =>
    store.warn('FILE_TOO_LONG', `${showPlace(change)} ${cause}. Shorten it, or the rule may go unheeded.`);
  if (path.endsWith('CLAUDE.md') && after.split('\n').length > 200)
    warn('is longer than the 200 lines that Claude Code advises');
  if (path.endsWith('AGENTS.md') && Buffer.byteLength(after) > 32 * 1024)
    warn('is over 32 KiB, after which Codex reads no further');
}

/** The harness expects its rules to be staged, and leaves the commit to a person. */
function stage(store: LessonStore, changes: readonly FileChange[]): void {
  const paths = changes.map(({ path }) => path).filter((path) => path.startsWith(`${HARNESS.folder}/`));
  if (paths.length === 0) return;
  const { refusal } = runGit(store.roots.project, ['--literal-pathspecs', 'add', '--all', '--', ...paths]);
  if (refusal !== undefined) store.warn('NOT_STAGED', `${paths.join(', ')} is written but not staged: ${refusal}`);
}
