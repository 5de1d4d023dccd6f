import { fail, failOn, problem } from '../../core/problems.js';
import { nowMs } from '../../store/environment.js';
import { runGit } from '../../store/git.js';
import { HARNESS, harnessRulesPath } from '../formats/harness-config.js';
import { hookOf } from '../hook/install.js';
import { type Application, type Lesson, type Proposal, showPlace, standingOf } from '../lessons/lesson.js';
import type { Notebook } from '../lessons/store.js';
import { patchFaults } from '../lessons/targets.js';
import { inFormOf } from '../rule-files/managed-section.js';
import { type FileChange, filesAfter } from '../rule-files/roots.js';
import { editorFor } from './editors/choose.js';
import type { Edit } from './editors/editor.js';
import { holdsHere, standingHere, standsIn, withinReach } from './locate.js';
import { checkClearance, checkTwins, writeCleared } from './preconditions.js';

/** What a person is asked to approve. `commit` writes it and records that. */
export interface Plan {
  changes: FileChange[];
  commit(): void;
}

/** The fifth gate stands between this and `commit`. The earlier ones are checked again here. */
export async function planApplying(
  notebook: Notebook,
  lesson: Lesson,
  proposal: Proposal,
  { text, force }: { text?: string | undefined; force?: boolean | undefined } = {},
): Promise<Plan> {
  for (const evidence of lesson.evidence) notebook.sourceOf(evidence);
  const isHook = proposal.target === 'settings-hook';
  if (text !== undefined && isHook) fail('USAGE', "a hook's message is sealed with its detector. Leave --text out.");
  const words = text?.trim() ?? proposal.patch;
  const reword = notebook.command('apply', lesson.id, '--text');
  failOn(
    patchFaults(words).map((fault) => problem('USAGE', `${lesson.id}: ${fault}. Give other words: ${reword} ...`)),
  );
  const patch = words.includes('\n') ? words : inFormOf(proposal.patch, words);
  const isNewForHarness = proposal.target === 'harness-rule' && proposal.replaces === undefined;
  const path = isNewForHarness ? harnessRulesPath(notebook.roots) : proposal.path;
  const edit: Edit = { ...proposal, path, patch, ...(isHook && { hook: await hookOf(notebook, lesson, proposal) }) };
  const written = standingHere(notebook, lesson).findLast(({ target }) => target !== 'settings-hook');
  if (!isHook && written?.target === edit.target && written.patch === patch) return { changes: [], commit() {} };
  if (!isHook && written && (written.target !== edit.target || isNewForHarness)) {
    const undo = notebook.command('apply', lesson.id, '--undo');
    fail(
      'LESSON_NOT_PROPOSED',
      `${lesson.id} stands in ${showPlace(written)} already, and gets no second copy. Edit it there, or first run: ${undo}`,
    );
  }
  if (!isHook && !written && edit.replaces === undefined) checkTwins(notebook, lesson);
  const plan = planEdit(notebook, lesson, edit);
  if (plan.changes.length > 0) checkClearance(notebook, lesson, force);
  return {
    ...plan,
    commit() {
      proposal.patch = patch;
      plan.commit();
    },
  };
}

export function planEdit(notebook: Notebook, lesson: Lesson, edit: Edit): Plan {
  const { target, root, patch } = edit;
  const {
    changes: all,
    previous,
    path = edit.path,
  } = editorFor(edit, edit.replaces !== undefined).apply(lesson, edit, notebook.roots);
  const changes = all.filter(({ before, after }) => before !== after);
  const isHere = (place: { root: unknown; path: string }) => place.root === root && place.path === path;
  // Whichever lesson leaves a file last takes it away, if one of them made it.
  const created =
    changes.some((change) => isHere(change) && change.before === undefined) ||
    notebook.lessons.flatMap((one) => standingHere(notebook, one)).some((one) => isHere(one) && one.created);
  const isRecorded = changes.length === 0 && standingHere(notebook, lesson).some((one) => one.target === target);
  // Words that are in place already, as after a crash or a git restore, once took the place of others too.
  const earlier = lesson.applications.findLast((one) => isHere(one) && one.patch === patch)?.previous ?? edit.replaces;
  const record = () => {
    const root_path = notebook.wayTo(root);
    if (!isRecorded) {
      // What was edited out before does not come back with this.
      for (const one of lesson.applications) if (holdsHere(notebook, one)) one.ended &&= 'undone';
      const undoing = { previous: changes.length > 0 ? previous : earlier, created };
      lesson.applications.push({
        target,
        root,
        root_path,
        path,
        patch,
        at: nowMs(),
        evidence: lesson.evidence.length,
        ...undoing,
      });
    }
    lesson.state = 'applied';
  };
  for (const change of changes) warnOfLength(notebook, change);
  return planOf(notebook, lesson, changes, record);
}

export function planUndoing(notebook: Notebook, lesson: Lesson, target: string | undefined): Plan {
  const isMeant = (one: Application) => target === undefined || one.target === target;
  // A hook that is half gone has the rest to take away.
  const isRemnant = (one: Application) =>
    one.ended === 'edited out' && one.target === 'settings-hook' && holdsHere(notebook, one);
  const last = [standingHere(notebook, lesson), lesson.applications.filter(isRemnant), standingOf(lesson)]
    .map((some) => some.findLast(isMeant))
    .find(Boolean);
  if (!last) return { changes: [], commit() {} };
  const applied = withinReach(notebook, last);
  if (last.by_viewer) fail('USAGE', `${lesson.id} was applied by hand, in ${showPlace(last)}. Take it out there.`);
  if (!applied)
    fail(
      'USAGE',
      `${lesson.id} was applied in another ${last.root === 'config' ? '--config-root' : '--project'}. Name that one.`,
    );
  const changes = editorFor(applied, applied.previous !== undefined).undo(lesson, applied, notebook.roots);
  return planOf(
    notebook,
    lesson,
    changes.filter(({ before, after }) => before !== after),
    () => {
      // A hook has no earlier form to go back to.
      for (const one of lesson.applications.filter((some) => holdsHere(notebook, some)))
        if (one === last || (one.target === 'settings-hook' && one.target === last.target)) one.ended = 'undone';
      if (lesson.state === 'applied' && standingOf(lesson).length === 0) lesson.state = 'proposed';
    },
  );
}

function planOf(notebook: Notebook, lesson: Lesson, changes: FileChange[], record: () => void): Plan {
  refuseLosingOthers(notebook, lesson, changes);
  return {
    changes,
    commit() {
      writeCleared(notebook, changes);
      record();
      notebook.save();
      stage(
        notebook,
        changes.map(({ path }) => path).filter((path) => path.startsWith(`${HARNESS.folder}/`)),
      );
    },
  };
}

/** A lesson that updated this one stands in its place, and would go with it. */
function refuseLosingOthers(notebook: Notebook, lesson: Lesson, changes: readonly FileChange[]): void {
  const after = filesAfter(notebook.roots, changes);
  const isChanged = (one: Application) => changes.some(({ root, path }) => root === one.root && path === one.path);
  for (const other of notebook.lessons.filter((one) => one !== lesson))
    for (const one of standingOf(other).filter((some) => isChanged(some) && !some.by_viewer))
      if (standsIn(notebook.roots, notebook, other, one) && !standsIn(after, notebook, other, one))
        fail(
          'PROPOSAL_OUTDATED',
          `${other.id} has updated this rule in ${showPlace(one)}, and would be lost. Edit the rule there, or first run: ${notebook.command('apply', other.id, '--undo')}`,
        );
}

function warnOfLength(notebook: Notebook, change: FileChange): void {
  const { path, after = '' } = change;
  const isLong =
    path.endsWith('CLAUDE.md') &&
    after.split('\n').length > 200 &&
    'is longer than the 200 lines that Claude Code advises';
  const isCut =
    path.endsWith('AGENTS.md') &&
    Buffer.byteLength(after) > 32 * 1024 &&
    'is over 32 KiB, after which Codex reads no further';
  if (isLong || isCut)
    notebook.warn('FILE_TOO_LONG', `${showPlace(change)} ${isLong || isCut}. Shorten it, or the rule may go unheeded.`);
}

/** The harness expects its rules to be staged, and leaves the commit to a person. */
function stage(notebook: Notebook, paths: readonly string[]): void {
  const { refusal } =
    paths.length > 0 ? runGit(notebook.roots.project, ['--literal-pathspecs', 'add', '--all', '--', ...paths]) : {};
  if (refusal !== undefined) notebook.warn('NOT_STAGED', `${paths.join(', ')} is written but not staged: ${refusal}`);
}
