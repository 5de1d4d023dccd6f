import { basename, relative, resolve } from 'node:path';
import { fail, type Result } from '../../core/problems.js';
import { listSome } from '../../core/text.js';
import { withoutLinks, withSlashes } from '../../store/paths.js';
import { indexLineOf } from '../findings/proposal-page.js';
import { Repository } from '../findings/repository.js';
import { Analysis } from '../formats/chat-arch/index.js';
import { usesHarness } from '../formats/harness.js';
import { hookFoldersIn } from '../hook/installed.js';
import { activeApplications, type Lesson, type Proposal, pageOf, showPlace } from '../lessons/lesson.js';
import { otherProjectsOf } from '../lessons/rank.js';
import { duplicatesOf } from '../lessons/states.js';
import { isNamedBy, LessonStore, type LessonStoreOptions } from '../lessons/store.js';
import { summarise } from '../lessons/summary.js';
import { CHECKS_FOLDER } from '../lessons/targets.js';
import { commonNameOf, homePath, homesOf, inHome, isHome } from '../rule-files/homes.js';
import type { FileChange } from '../rule-files/roots.js';
import { type EditPlan, planApplying, planEdit, planUndoing } from './edit-plan.js';
import { withoutUnchanged } from './editors/editor.js';
import { withoutHookRule } from './editors/hook.js';
import { AGENTS_FILE, withIndexLine } from './editors/index-line.js';
import { checkFolder, readSealed, withoutSealed } from './editors/sealed.js';
import { activeHere, syncWithFiles } from './locate.js';
import { checkProject, writeChanges } from './preconditions.js';
import { type Preview, previewOf } from './preview.js';

export interface LearnApplyOptions extends LessonStoreOptions {
  id: string;
  /** Which of the lesson's proposals, by its target or its number, or another of the project's rule files. The best by default. */
  target?: string | undefined;
  /** Other words for the patch. */
  text?: string | undefined;
  /** Globs of the files that the rule holds for, in place of its own. `**` is all. */
  files?: string[] | undefined;
  /**
   * Applies a lesson that was rejected, that comes from another project, or that has not been compared with all the
   * rules that are there now.
   */
  force?: boolean | undefined;
  /** Takes back what was applied last, or removes a hook or a detector that someone else applied. */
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

/** Writes a proposal that a person approves, or takes it back. Doing it twice changes nothing. */
export function learnApply(options: LearnApplyOptions): Promise<LearnApplyResult> {
  const store = new LessonStore(options);
  return store.change(async () => {
    const removing = options.undo && planRemovingSealed(store, options);
    if (removing) return carryOut(store, undefined, removing, options.approve);
    const lesson = store.find(options.id);
    syncWithFiles(store, [lesson]);
    const target = lesson.proposals[Number(options.target) - 1]?.target ?? options.target;
    const isPage = pageOf(lesson) !== undefined;
    if (!options.undo && !isPage && !(options.force && lesson.proposals.length > 0)) checkProject(store, lesson);
    const proposal = options.undo ? undefined : choose(store, lesson, target);
    if (!proposal) return carryOut(store, lesson, planUndoing(store, lesson, target), options.approve);
    const plan =
      proposal.target === 'rule-proposal'
        ? planIndexing(store, lesson, proposal.path, options.base)
        : await planApplying(store, lesson, proposal, options);
    return carryOut(store, lesson, plan, options.approve);
  });
}

/** Adds a merged proposal's line to the project's rule file. The merge was the approval, and any clone can do this. */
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
  analysis.checkReadable();
  const isDue = plan.changes.length > 0;
  const written = isDue && (await approve?.(preview)) === true;
  if (written || (!isDue && approve)) plan.commit();
  if (written && lesson?.origin === 'corrections') analysis.update();
  const summary = lesson ? summarise(store, lesson) : null;
  return { ok: written || !isDue, ...preview, lesson: summary, written, files: plan.changes.map(showPlace) };
}

/** Removes a hook or a detector that no lesson here has applied: a colleague's, or one from before the data directory was lost. */
function planRemovingSealed(store: LessonStore, { id, target }: LearnApplyOptions): EditPlan | undefined {
  const { roots } = store;
  const installed = [
    ...hookFoldersIn(roots).map((name) => ({ name, kind: 'settings-hook' })),
    ...roots.list({ root: 'project', path: CHECKS_FOLDER }).map((name) => ({ name, kind: 'check' })),
  ].filter(({ name, kind }) => isNamedBy(id, name) && kind === (target ?? kind));
  const [{ name, kind } = {}] = installed;
  const lessons = store.matching(id);
  syncWithFiles(store, lessons);
  const isKnown = lessons.some((lesson) => lesson.id !== name || activeHere(store, lesson).length > 0);
  if (name === undefined || isKnown) return undefined;
  const names = [...new Set(installed.map((one) => one.name))];
  if (names.length > 1 && name !== id)
    fail('LESSON_UNKNOWN', `${id} could be ${listSome(names)}. Give more of the id.`);
  const isHook = kind === 'settings-hook';
  const changes = isHook ? withoutHookRule(name, { created: true }, roots) : withoutSealed(checkFolder(name), roots);
  return planWithoutLesson(store, changes);
}

function choose(store: LessonStore, lesson: Lesson, target: string | undefined): Proposal {
  const { id, state, related, proposals } = lesson;
  const where = related && `${showPlace(related)}:${related.line}`;
  const refusals: Partial<Record<Lesson['state'], string | false>> = {
    covered: proposals.length === 0 && `is covered by ${where} already`,
    contradicts: `contradicts ${where}. If that rule is wrong, change it and run learn again`,
    gathering: `has come in too few sessions. To have it proposed now, run: ${store.command('promote', id)}`,
    elsewhere: `comes from ${listSome(otherProjectsOf(lesson))}. Run learn with that folder as --project`,
  };
  const duplicate =
    lesson.own_state && duplicatesOf(lesson, store.lessons).find((one) => one.state === state && !one.own_state);
  if (duplicate && proposals.length === 0) {
    const cause = `${id} says the same as ${duplicate.id}, which is ${state}`;
    fail('LESSON_NOT_PROPOSED', `${cause}. Apply that one, with --force.`);
  }
  if (refusals[state]) fail('LESSON_NOT_PROPOSED', `${id} ${refusals[state]}.`);
  const isApplied = (proposal: Proposal) =>
    activeApplications(lesson).some((one) => one.target === proposal.target && one.patch === proposal.patch);
  const isRead = (one: Proposal) => one.target !== 'harness-rule' || one.replaces !== undefined || usesHarness(store);
  const proposal =
    target === undefined
      ? (proposals.find(isApplied) ?? proposals.find(isRead))
      : (proposals.find((one) => one.target === target) ?? forOtherHome(store, lesson, target));
  const offered =
    proposals.length > 0
      ? `Choose one of ${proposals.map((one) => one.target).join(', ')}`
      : 'Run learn on its input again';
  return proposal ?? fail('LESSON_NOT_PROPOSED', `${id} has no proposal${target ? ` for ${target}` : ''}. ${offered}.`);
}

/** A new rule for one of the project's rule files can go to any other. An update stays where its rule is. */
function forOtherHome(store: LessonStore, lesson: Lesson, target: string): Proposal | undefined {
  const plain = lesson.proposals.find((one) => isHome(one.target));
  if (!plain || !isHome(target)) return undefined;
  if (plain.replaces !== undefined) return target === commonNameOf(plain.target) ? plain : undefined;
  const moved = inHome(plain, target, lesson, store.roots);
  lesson.proposals.push(moved);
  return moved;
}

function planIndexing(store: LessonStore, lesson: Lesson | undefined, path: string, named?: string): EditPlan {
  const repository = new Repository(store.roots.project, store.dir);
  const base = repository.base(named);
  const merged = base.tips.map((tip) => repository.filesAt(tip)).find((files) => files.read({ root: 'project', path }));
  const text = merged?.read({ root: 'project', path });
  if (!merged || !text) {
    const cause = `${base.name} does not hold ${path}`;
    fail('NOT_MERGED', `${cause}. Have the proposal reviewed and merged, fetch, and run the command again.`);
  }
  const line =
    indexLineOf(basename(path), text) ??
    fail('INPUT_MALFORMED', `${path} is no proposal. Name a file NNN-slug.md with a "## Core Requirement" section.`);
  const claude = { root: 'project', path: homePath(store.roots, 'project-claude-md') } as const;
  const index =
    homesOf(store.roots)[0] === 'project-claude-md' && store.roots.read(claude) !== undefined ? claude : AGENTS_FILE;
  const sealed = readSealed({ root: 'project', path: path.replace(/\.md$/, '') }, merged);
  const edit = { ...index, target: 'rule-proposal', headline: '', patch: line, sealed } as const;
  if (lesson) return planEdit(store, lesson, edit);
  const name = /^lesson: (lsn_\w+)/m.exec(text)?.[1] ?? basename(path, '.md');
  return planWithoutLesson(store, withIndexLine(edit, name, store.roots));
}

/** For what was learned on another clone, so that there is nothing to record here. */
function planWithoutLesson(store: LessonStore, all: FileChange[]): EditPlan {
  const changes = withoutUnchanged(all);
  return { changes, commit: () => writeChanges(store, changes) };
}
