import { posix } from 'node:path';
import { settleAll } from '../../agents/agent.js';
import { codeBlock, paragraphs } from '../../core/markdown-output.js';
import { collecting, fail, type Problem } from '../../core/problems.js';
import { slugOf } from '../../core/text.js';
import { now } from '../../store/environment.js';
import { changeOf } from '../apply/editors/editor.js';
import { editorFor } from '../apply/locate.js';
import { type Preview, previewOf } from '../apply/preview.js';
import { holdsPrivateText, openSealed } from '../checks/measure-detector.js';
import { type Lesson, type Proposal, pageOf, showPlace } from '../lessons/lesson.js';
import type { LessonStore } from '../lessons/store.js';
import { nextNumber, updateFor } from '../lessons/targets.js';
import type { FileChange, Files } from '../rule-files/roots.js';
import { draftRule } from './draft-rule.js';
import type { GitHub } from './github.js';
import type { FindingsContext } from './merged-fixes.js';
import { caseWords, firstCaseOf, PROPOSALS_FOLDER, type RuleDraft, toRuleProposal } from './proposal-page.js';
import type { Remote } from './repository.js';

/** Gives each lesson that is proposed a new page, or an update of the rule that covers a part of it. */
export async function draftPages(context: FindingsContext, lessons: readonly Lesson[]): Promise<void> {
  const drafting = lessons.flatMap((lesson) => {
    if (lesson.state !== 'proposed') return [];
    const update = updateFor(lesson);
    if (update) lesson.proposals = [update];
    return update ? [] : draftRule(context, lesson);
  });
  // In turn, since each takes the next number.
  for (const { lesson, draft, proposal } of await settleAll(drafting)) {
    const patch = toRuleProposal(lesson, draft, now(), proposal.detector?.measured);
    lesson.proposals = [{ ...proposal, path: nextPath(context, draft), patch }];
  }
}

/** The page, and beside it the detector if that is sealed and measured. A page that is there stays as it is. */
export async function pageChanges(
  store: LessonStore,
  lesson: Lesson,
  proposal: Proposal,
  files: Files,
): Promise<FileChange[]> {
  const { root, path, detector } = proposal;
  const sealed = detector && (await openSealed(store, { lesson, proposal, detector }));
  const isPrivate = sealed && detector.wording === undefined && holdsPrivateText(sealed, lesson);
  if (isPrivate && files.list({ root, path: path.replace(/\.md$/, '') }).length === 0)
    store.warn(
      'DETECTOR_DROPPED',
      `the detector of ${lesson.id} is left out, since it was sealed with whole lines of its finding.`,
    );
  const beside = Object.entries((detector?.measured?.status !== 'NO_POPULATION' && !isPrivate && sealed?.files) || {});
  const texts = [
    [path, store.roots.read(proposal) ?? proposal.patch],
    ...beside.map(([name, text]) => [`${path.replace(/\.md$/, '')}/${name}`, text]),
  ];
  return texts
    .map(([own = '', text]) => changeOf(files, { root, path: own }, (before) => before ?? text))
    .filter(({ before }) => before === undefined);
}

/** One above the highest number in the work tree, in the base branch, and in our proposals that are still on their way. */
function nextPath({ flow: { store }, repository, base }: FindingsContext, { language, slug }: RuleDraft): string {
  const folder = { root: 'project', path: `${PROPOSALS_FOLDER}/${slugOf(language)}` } as const;
  const ours = store.lessons
    .flatMap((lesson) => pageOf(lesson)?.path ?? [])
    .filter((path) => posix.dirname(path) === folder.path);
  const names = [store.roots, ...base.tips.map((tip) => repository.filesAt(tip))].flatMap((files) =>
    files.list(folder),
  );
  return `${folder.path}/${nextNumber([...names, ...ours.map((path) => posix.basename(path))])}-${slugOf(slug)}.md`;
}

/**
 * Once a person has seen all of it, commits the proposal on a branch of its own, pushes that and opens the pull request.
 * After a failure, it goes on from there.
 */
export async function openPullRequest(
  { flow: { store }, repository, base }: FindingsContext,
  { github, fork, approve }: { github: GitHub; fork: Remote; approve(preview: Preview): Promise<boolean> },
  lesson: Lesson,
  proposal: Proposal,
): Promise<void> {
  const [parent] = base.tips;
  const isPage = proposal.target === 'rule-proposal';
  const files = repository.filesAt(parent);
  const problems: Problem[] = [];
  const changes = isPage
    ? await pageChanges(store, lesson, proposal, files)
    : collecting(problems, () => editorFor(proposal, true).apply(lesson, proposal, files).changes);
  if (!changes) {
    const other = problems.find(({ code }) => code !== 'PROPOSAL_OUTDATED');
    const cause = other
      ? `${lesson.id} could not update ${showPlace(proposal)} in ${base.name}: [${other.code}] ${other.message}`
      : `${lesson.id} updates a rule in ${showPlace(proposal)} that ${base.name} lacks. Run: ${store.command('apply', lesson.id)}`;
    return store.drop('NO_PULL_REQUEST', cause);
  }
  if (changes.length === 0) return;
  const slug = isPage
    ? posix.basename(proposal.path, '.md').replace(/^\d+-/, '')
    : slugOf(proposal.headline) || lesson.id;
  const branch = `chore/rules-propose-${firstCaseOf(lesson).fix.after.slice(0, 8)}-${slug}`;
  const ref = `refs/heads/${branch}`;
  const title = `${isPage ? 'Propose' : 'Update'} a rule: ${proposal.headline}`;
  const cases = Object.values(lesson.cases ?? {}).map(caseWords);
  const isMade = repository.commitOf(ref) !== undefined;
  if (isMade && !repository.log('%B', [`${parent}..${ref}`]).includes(lesson.id))
    fail('OUTPUT_REFUSED', `the branch ${branch} exists, and this command did not make it. Rename or delete it.`);
  const afterwards =
    isPage &&
    `After the merge, this adds its line to the project's rule file:\n\n${codeBlock(`ruleseal learn index ${proposal.path}`, 'sh')}`;
  const body = paragraphs(
    'A model drafted this from a review finding. Please read it as you would any proposal.',
    ...cases,
    afterwards,
  );
  const preview = await previewOf(store, lesson, isMade ? repository.changesOn(ref, parent) : changes);
  if (!(await approve({ ...preview, pull_request: { remote: fork.name, branch, title, body } }))) return;
  if (!isMade) {
    const commit = repository.commit(parent, changes, paragraphs(title, ...cases, `Lesson: ${lesson.id}`));
    repository.run(['update-ref', ref, commit, '']);
  }
  repository.run(['push', '--quiet', '--no-follow-tags', '--end-of-options', fork.name, `${ref}:${ref}`]);
  const url = github.open({ head: fork.owner ? `${fork.owner}:${branch}` : branch, base: base.name, title, body });
  lesson.pull_request = { branch, url };
}
