import { posix } from 'node:path';
import { codeBlock, paragraphs } from '../../core/markdown-output.js';
import { collecting, fail } from '../../core/problems.js';
import { slugOf } from '../../core/text.js';
import { editorFor } from '../apply/locate.js';
import { type Lesson, type Proposal, showPlace } from '../lessons/lesson.js';
import type { GitHub } from './github.js';
import { caseWords } from './proposal-page.js';
import { type FindingsContext, firstCaseOf, pageChanges } from './propose-pages.js';
import type { Remote } from './repository.js';

/** Commits the proposal on a branch of its own, pushes that and opens the pull request. After a failure, it goes on from there. */
export async function openPullRequest(
  { store, repository, base }: FindingsContext,
  github: GitHub,
  fork: Remote,
  lesson: Lesson,
  proposal: Proposal,
): Promise<void> {
  const [parent] = base.tips;
  const isPage = proposal.target === 'rule-proposal';
  const files = repository.filesAt(parent);
  const changes = isPage
    ? await pageChanges(store, lesson, proposal, files)
    : collecting([], () => editorFor(proposal, true).apply(lesson, proposal, files).changes);
  if (!changes) {
    const instead = store.command('apply', lesson.id);
    return store.drop(
      'NO_PULL_REQUEST',
      `${lesson.id} updates a rule in ${showPlace(proposal)} that ${base.name} lacks. Run: ${instead}`,
    );
  }
  if (changes.length === 0) return;
  const slug = isPage
    ? posix.basename(proposal.path, '.md').replace(/^\d+-/, '')
    : slugOf(proposal.headline) || lesson.id;
  const branch = `chore/rules-propose-${firstCaseOf(lesson).fix.after.slice(0, 8)}-${slug}`;
  const ref = `refs/heads/${branch}`;
  const title = `${isPage ? 'Propose' : 'Update'} a rule: ${proposal.headline}`;
  const cases = Object.values(lesson.cases ?? {}).map(caseWords);
  if (!repository.commitOf(ref)) {
    const commit = repository.commit(parent, changes, paragraphs(title, ...cases, `Lesson: ${lesson.id}`));
    repository.run(['update-ref', ref, commit, '']);
  } else if (!repository.ask('log', '--format=%B', `${parent}..${ref}`)?.includes(lesson.id)) {
    fail('OUTPUT_REFUSED', `the branch ${branch} exists, and this command did not make it. Rename or delete it.`);
  }
  repository.run(['push', '--quiet', '--no-follow-tags', '--end-of-options', fork.name, `${ref}:${ref}`]);
  const afterwards =
    isPage &&
    `After the merge, this adds its line to AGENTS.md:\n\n${codeBlock(`ruleseal learn index ${proposal.path}`, 'sh')}`;
  const body = paragraphs(
    'A model drafted this from a review finding. Please read it as you would any proposal.',
    ...cases,
    afterwards,
  );
  const url = github.open({ head: fork.owner ? `${fork.owner}:${branch}` : branch, base: base.name, title, body });
  lesson.pull_request = { branch, url };
}
