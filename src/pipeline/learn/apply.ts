import { relative, sep } from 'node:path';
import { HOOK_RULES_FOLDER } from '../../core/learning/hook.js';
import { type Lesson, type Proposal, showPlace, standingOf } from '../../core/learning/lesson.js';
import { fail, failOn, problem } from '../../core/problems.js';
import { shellWord } from '../../core/text.js';
import { unblockedCalls } from '../../learn/detector.js';
import { patchFaults } from '../../learn/targets.js';
import { showMeasured } from '../../outputs/figures.js';
import { mainPath, nowMs } from '../environment.js';
import { runGit } from '../git.js';
import { isInside } from '../place.js';
import { type Edit, editorFor } from './edits.js';
import { HARNESS, harnessRulesPath } from './harness-config.js';
import { openSealed, runConfigOf } from './measure.js';
import type { Notebook } from './notebook.js';
import type { FileChange } from './roots.js';
import { rootPathOf, withinReach } from './standing.js';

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
  text?: string,
): Promise<Plan> {
  for (const evidence of lesson.evidence) notebook.sourceOf(evidence);
  const isHook = proposal.target === 'settings-hook';
  if (text !== undefined && isHook) fail('USAGE', "a hook's message is sealed with its detector. Leave --text out.");
  const patch = text?.trim() ?? proposal.patch;
  failOn(patchFaults(patch).map((fault) => problem('USAGE', `${lesson.id}: ${fault}. Give other words with --text.`)));
  const isNewForHarness = proposal.target === 'harness-rule' && proposal.replaces === undefined;
  const path = isNewForHarness ? harnessRulesPath(notebook.roots) : proposal.path;
  const edit: Edit = { ...proposal, path, patch, ...(isHook && { hook: await hookOf(notebook, lesson, proposal) }) };
  const written = standingOf(lesson).findLast(({ target }) => target !== 'settings-hook');
  if (!isHook && written?.target === edit.target && written.patch === patch) return { changes: [], commit() {} };
  if (!isHook && written && (written.target !== edit.target || isNewForHarness)) {
    const undo = notebook.command('apply', lesson.id, '--undo');
    fail(
      'LESSON_NOT_PROPOSED',
      `${lesson.id} stands in ${showPlace(written)} already, and gets no second copy. Edit it there, or first run: ${undo}`,
    );
  }
  const plan = planEdit(notebook, lesson, edit);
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
    notebook.lessons.flatMap(standingOf).some((one) => isHere(one) && one.created);
  const isRecorded = changes.length === 0 && standingOf(lesson).some((one) => one.target === target);
  const record = () => {
    const root_path = rootPathOf(notebook, root);
    if (!isRecorded)
      lesson.applications.push({
        target,
        root,
        root_path,
        path,
        patch,
        at: nowMs(),
        evidence: lesson.evidence.length,
        previous,
        created,
      });
    lesson.state = 'applied';
  };
  return planOf(notebook, changes, record);
}

export function planUndoing(notebook: Notebook, lesson: Lesson, target: string | undefined): Plan {
  const last = standingOf(lesson).findLast((one) => target === undefined || one.target === target);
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
    changes.filter(({ before, after }) => before !== after),
    () => {
      // A hook has no earlier form to go back to.
      for (const one of standingOf(lesson))
        if (one === last || (one.target === 'settings-hook' && one.target === last.target)) one.ended = 'undone';
      if (standingOf(lesson).length === 0) lesson.state = 'proposed';
    },
  );
}

function planOf(notebook: Notebook, changes: FileChange[], record: () => void): Plan {
  return {
    changes,
    commit() {
      notebook.roots.write(changes);
      record();
      notebook.save();
      stage(
        notebook,
        changes.map(({ path }) => path).filter((path) => path.startsWith(`${HARNESS.folder}/`)),
      );
    },
  };
}

/** The harness expects its rules to be staged, and leaves the commit to a person. */
function stage(notebook: Notebook, paths: readonly string[]): void {
  const { refusal } =
    paths.length > 0 ? runGit(notebook.roots.project, ['--literal-pathspecs', 'add', '--all', '--', ...paths]) : {};
  if (refusal !== undefined) notebook.warn('NOT_STAGED', `${paths.join(', ')} is written but not staged: ${refusal}`);
}

async function hookOf(notebook: Notebook, lesson: Lesson, proposal: Proposal): Promise<Edit['hook']> {
  const { detector } = proposal;
  if (!detector) throw new Error(`the hook of ${lesson.id} has no detector`);
  const sealed = await openSealed(notebook, { lesson, proposal, detector });
  if (!sealed) {
    const config = shellWord(runConfigOf(notebook, { lesson, detector }));
    const figures = detector.measured ? ` (${showMeasured(detector.measured)})` : '';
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
  return { command: hookCommand(notebook.roots.project), files: sealed.files };
}

/** `node` and a path, since a hook that cannot be started lets every call through, and `npx` takes too long for each. */
function hookCommand(project: string): string {
  const main = mainPath();
  const inProject = (path: string) => `"$\{CLAUDE_PROJECT_DIR:-.}"/${shellWord(path.split(sep).join('/'))}`;
  const program = isInside(project, main) ? inProject(relative(project, main)) : shellWord(main.split(sep).join('/'));
  return `node ${program} hook --rules ${inProject(HOOK_RULES_FOLDER)}`;
}
