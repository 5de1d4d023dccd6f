import { basename, relative, resolve } from 'node:path';
import type { Result } from '../../core/api.js';
import { fail } from '../../core/problems.js';
import { withoutLinks, withSlashes } from '../../store/paths.js';
import { indexLineOf } from '../findings/proposal-page.js';
import { Repository } from '../findings/repository.js';
import { Analysis } from '../formats/chat-arch-files.js';
import { twinsOf } from '../lessons/duplicates.js';
import { type Lesson, type Proposal, pageOf, showPlace, standingOf } from '../lessons/lesson.js';
import { Notebook, type NotebookOptions } from '../lessons/store.js';
import { summariseOne } from '../lessons/summary.js';
import { withIndexLine } from './editors/index-line.js';
import { checkStanding } from './locate.js';
import { type Plan, planApplying, planEdit, planUndoing } from './plan.js';
import { checkProject } from './preconditions.js';
import { type Preview, previewOf } from './preview.js';

export interface LearnApplyOptions extends NotebookOptions {
  id: string;
  /** Which of the lesson's proposals, by its target or its number. The best by default. */
  target?: string | undefined;
  /** Other words for the patch. */
  text?: string | undefined;
  /** Applies a lesson that was rejected, or that has not been compared with all the rules that are there now. */
  force?: boolean | undefined;
  /** Takes back what was applied last. */
  undo?: boolean | undefined;
  /** For a rule from findings: the branch that its page must be merged into. */
  base?: string | undefined;
  /** Shown the diff, it says whether to write. Without it, nothing is written. */
  approve?: ((preview: Preview) => Promise<boolean>) | undefined;
}

export interface LearnIndexOptions extends NotebookOptions, Pick<LearnApplyOptions, 'base'> {
  /** The path of a merged proposal, or the id of its lesson. */
  proposal: string;
}

export interface LearnApplyResult extends Result, Preview {
  /** False if it was not approved, or if there was nothing to change. */
  written: boolean;
  files: string[];
}

const INDEX = { root: 'project', path: 'AGENTS.md' } as const;

/** Writes a proposal that a person approves, or takes it back. Doing it twice changes nothing. */
export function learnApply(options: LearnApplyOptions): Promise<LearnApplyResult> {
  const notebook = new Notebook(options);
  return notebook.change(async () => {
    const lesson = notebook.find(options.id);
    checkStanding(notebook, [lesson]);
    const target = lesson.proposals[Number(options.target) - 1]?.target ?? options.target;
    const isPage = pageOf(lesson) !== undefined;
    if (!options.undo && !isPage && !(options.force && lesson.proposals.length > 0)) checkProject(notebook, lesson);
    const proposal = options.undo ? undefined : choose(lesson, target, notebook.lessons);
    if (!proposal) return carryOut(notebook, lesson, planUndoing(notebook, lesson, target), options.approve);
    const plan =
      proposal.target === 'rule-proposal'
        ? planIndexing(notebook, lesson, proposal.path, options.base)
        : await planApplying(notebook, lesson, proposal, options);
    return carryOut(notebook, lesson, plan, options.approve);
  });
}

/** Adds a merged proposal's line to `AGENTS.md`. The merge was the approval, and any clone can do this. */
export function learnIndex(options: LearnIndexOptions): Promise<LearnApplyResult> {
  const notebook = new Notebook(options);
  return notebook.change(async () => {
    const given = withSlashes(relative(notebook.roots.project, withoutLinks(resolve(notebook.cwd, options.proposal))));
    const lesson = options.proposal.endsWith('.md')
      ? notebook.lessons.find((one) => pageOf(one)?.path === given)
      : notebook.find(options.proposal);
    const path = lesson
      ? (pageOf(lesson)?.path ??
        fail('LESSON_NOT_PROPOSED', `${lesson.id} has no page to index. Run: ${notebook.command('apply', lesson.id)}`))
      : given;
    if (lesson) checkStanding(notebook, [lesson]);
    return carryOut(notebook, lesson, planIndexing(notebook, lesson, path, options.base), async () => true);
  });
}

async function carryOut(
  notebook: Notebook,
  lesson: Lesson | undefined,
  plan: Plan,
  approve: LearnApplyOptions['approve'],
): Promise<LearnApplyResult> {
  const preview = await previewOf(notebook, lesson, plan.changes);
  const analysis = new Analysis(notebook);
  // A damaged file stops the command here, before anything is written.
  analysis.corrections();
  const isDue = plan.changes.length > 0;
  const written = isDue && (await approve?.(preview)) === true;
  if (written || (!isDue && approve)) plan.commit();
  if (written && lesson?.origin === 'corrections') analysis.writeCorrections();
  const summary = lesson ? summariseOne(notebook, lesson) : null;
  return {
    ok: written || !isDue,
    ...preview,
    lesson: summary,
    written,
    files: plan.changes.map(showPlace),
    warnings: notebook.warnings,
  };
}

function choose(lesson: Lesson, target: string | undefined, all: readonly Lesson[]): Proposal {
  const { id, state, related, proposals } = lesson;
  const where = related && `${showPlace(related)}:${related.line}`;
  const why = {
    covered: `is covered by ${where} already`,
    contradicts: `contradicts ${where}. If that rule is wrong, change it and run learn again`,
    gathering: 'has come in too few sessions. Run learn corrections with a lower --min-sessions',
  };
  const twin = lesson.own_state && twinsOf(lesson, all).find((one) => one.state === state && !one.own_state);
  if (twin && proposals.length === 0)
    fail('LESSON_NOT_PROPOSED', `${id} says the same as ${twin.id}, which is ${state}. Apply that one, with --force.`);
  if ((state === 'covered' && proposals.length === 0) || state === 'contradicts' || state === 'gathering')
    fail('LESSON_NOT_PROPOSED', `${id} ${why[state]}.`);
  const isApplied = (proposal: Proposal) =>
    standingOf(lesson).some((one) => one.target === proposal.target && one.patch === proposal.patch);
  const proposal =
    target === undefined ? (proposals.find(isApplied) ?? proposals[0]) : proposals.find((one) => one.target === target);
  const offered =
    proposals.length > 0
      ? `Choose one of ${proposals.map((one) => one.target).join(', ')}`
      : 'Run learn on its input again';
  return proposal ?? fail('LESSON_NOT_PROPOSED', `${id} has no proposal${target ? ` for ${target}` : ''}. ${offered}.`);
}

function planIndexing(notebook: Notebook, lesson: Lesson | undefined, path: string, named: string | undefined): Plan {
  const repository = new Repository(notebook.roots.project, notebook.dir);
  const base = repository.base(named);
  const [text] = base.tips.flatMap((tip) => repository.filesAt(tip).read({ root: 'project', path }) ?? []);
  if (text === undefined)
    fail(
      'NOT_MERGED',
      `${base.name} does not hold ${path}. Have the proposal reviewed and merged, fetch, and run the command again.`,
    );
  const line =
    indexLineOf(basename(path), text) ??
    fail('INPUT_MALFORMED', `${path} is no proposal. Name a file NNN-slug.md with a "## Core Requirement" section.`);
  if (lesson)
    return planEdit(notebook, lesson, { ...INDEX, target: 'rule-proposal', headline: lesson.rule, patch: line });
  const changes = [withIndexLine(INDEX, line, notebook.roots)].filter(({ before, after }) => before !== after);
  return { changes, commit: () => notebook.roots.write(changes) };
}
