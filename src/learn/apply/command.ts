import { basename, relative, resolve } from 'node:path';
import { fail, type Result } from '../../core/problems.js';
import { withoutLinks, withSlashes } from '../../store/paths.js';
import { indexLineOf } from '../findings/proposal-page.js';
import { Repository } from '../findings/repository.js';
import { Analysis } from '../formats/chat-arch-files.js';
import { activeApplications, type Lesson, type Proposal, pageOf, showPlace } from '../lessons/lesson.js';
import { duplicatesOf } from '../lessons/states.js';
import { LessonStore, type LessonStoreOptions } from '../lessons/store.js';
import { summariseOne } from '../lessons/summary.js';
import { withIndexLine } from './editors/index-line.js';
import { syncWithFiles } from './locate.js';
import { type EditPlan, planApplying, planEdit, planUndoing } from './plan.js';
import { checkProject, writeChanges } from './preconditions.js';
import { type Preview, previewOf } from './preview.js';

export interface LearnApplyOptions extends LessonStoreOptions {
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

export interface LearnIndexOptions extends LessonStoreOptions, Pick<LearnApplyOptions, 'base'> {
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
  const store = new LessonStore(options);
  return store.change(async () => {
    const lesson = store.find(options.id);
    syncWithFiles(store, [lesson]);
    const target = lesson.proposals[Number(options.target) - 1]?.target ?? options.target;
    const isPage = pageOf(lesson) !== undefined;
    if (!options.undo && !isPage && !(options.force && lesson.proposals.length > 0)) checkProject(store, lesson);
    const proposal = options.undo ? undefined : choose(lesson, target, store.lessons);
    if (!proposal) return carryOut(store, lesson, planUndoing(store, lesson, target), options.approve);
    const plan =
      proposal.target === 'rule-proposal'
        ? planIndexing(store, lesson, proposal.path, options.base)
        : await planApplying(store, lesson, proposal, options);
    return carryOut(store, lesson, plan, options.approve);
  });
}

/** Adds a merged proposal's line to `AGENTS.md`. The merge was the approval, and any clone can do this. */
export function learnIndex(options: LearnIndexOptions): Promise<LearnApplyResult> {
  const store = new LessonStore(options);
  return store.change(async () => {
    const given = withSlashes(relative(store.roots.project, withoutLinks(resolve(store.cwd, options.proposal))));
    const lesson = options.proposal.endsWith('.md')
      ? store.lessons.find((one) => pageOf(one)?.path === given)
      : store.find(options.proposal);
    const path = lesson
      ? (pageOf(lesson)?.path ??
        fail('LESSON_NOT_PROPOSED', `${lesson.id} has no page to index. Run: ${store.command('apply', lesson.id)}`))
      : given;
    if (lesson) syncWithFiles(store, [lesson]);
    return carryOut(store, lesson, planIndexing(store, lesson, path, options.base), async () => true);
  });
}

async function carryOut(
  store: LessonStore,
  lesson: Lesson | undefined,
  plan: EditPlan,
  approve: LearnApplyOptions['approve'],
): Promise<LearnApplyResult> {
  const preview = await previewOf(store, lesson, plan.changes);
  const analysis = new Analysis(store);
  // A damaged file stops the command here, before anything is written.
  analysis.corrections();
  const isDue = plan.changes.length > 0;
  const written = isDue && (await approve?.(preview)) === true;
  if (written || (!isDue && approve)) plan.commit();
  if (written && lesson?.origin === 'corrections') analysis.writeCorrections();
  const summary = lesson ? summariseOne(store, lesson) : null;
  return {
    ok: written || !isDue,
    ...preview,
    lesson: summary,
    written,
    files: plan.changes.map(showPlace),
    warnings: store.warnings,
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
  const duplicate = lesson.own_state && duplicatesOf(lesson, all).find((one) => one.state === state && !one.own_state);
  if (duplicate && proposals.length === 0) {
    const cause = `${id} says the same as ${duplicate.id}, which is ${state}`;
    fail('LESSON_NOT_PROPOSED', `${cause}. Apply that one, with --force.`);
  }
  if ((state === 'covered' && proposals.length === 0) || state === 'contradicts' || state === 'gathering')
    fail('LESSON_NOT_PROPOSED', `${id} ${why[state]}.`);
  const isApplied = (proposal: Proposal) =>
    activeApplications(lesson).some((one) => one.target === proposal.target && one.patch === proposal.patch);
  const proposal =
    target === undefined ? (proposals.find(isApplied) ?? proposals[0]) : proposals.find((one) => one.target === target);
  const offered =
    proposals.length > 0
      ? `Choose one of ${proposals.map((one) => one.target).join(', ')}`
      : 'Run learn on its input again';
  return proposal ?? fail('LESSON_NOT_PROPOSED', `${id} has no proposal${target ? ` for ${target}` : ''}. ${offered}.`);
}

function planIndexing(store: LessonStore, lesson: Lesson | undefined, path: string, named?: string): EditPlan {
  const repository = new Repository(store.roots.project, store.dir);
  const base = repository.base(named);
  const [text] = base.tips.flatMap((tip) => repository.filesAt(tip).read({ root: 'project', path }) ?? []);
  if (text === undefined) {
    const cause = `${base.name} does not hold ${path}`;
    fail('NOT_MERGED', `${cause}. Have the proposal reviewed and merged, fetch, and run the command again.`);
  }
  const line =
    indexLineOf(basename(path), text) ??
    fail('INPUT_MALFORMED', `${path} is no proposal. Name a file NNN-slug.md with a "## Core Requirement" section.`);
  if (lesson) return planEdit(store, lesson, { ...INDEX, target: 'rule-proposal', headline: lesson.rule, patch: line });
  const changes = [withIndexLine(INDEX, line, store.roots)].filter(({ before, after }) => before !== after);
  return { changes, commit: () => writeChanges(store, changes) };
}
