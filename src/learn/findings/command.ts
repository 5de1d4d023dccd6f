import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pick } from '../../core/json.js';
import { collecting, fail, failOn, type Problem } from '../../core/problems.js';
import { decodeText } from '../../store/decode.js';
import { readRequired } from '../../store/files.js';
import { AgentSession } from '../agent/session.js';
import { writeChanges } from '../apply/preconditions.js';
import type { Preview } from '../apply/preview.js';
import { Flow } from '../flow.js';
import { pageOf } from '../lessons/lesson.js';
import { LessonStore } from '../lessons/store.js';
import type { LearnOptions, LearnResult } from '../result.js';
import { GitHub } from './github.js';
import { Fixes } from './merged-fixes.js';
import { parseFindings, type ReviewFinding } from './parse-review.js';
import { draftPages, openPullRequest, pageChanges } from './propose-and-push.js';
import { forkOf, Repository } from './repository.js';
import { siftFindings, teaches } from './triage.js';

export interface LearnFindingsOptions extends LearnOptions {
  /** `findings.toml` files, or saved review comments. */
  paths?: readonly string[] | undefined;
  /** A pull request's number or address. `gh` says whether it is merged and, without `paths`, gives its comments. */
  pr?: string | number | undefined;
  /** `owner/name`, if `gh` cannot tell it from the remotes. */
  repo?: string | undefined;
  /**
   * The commits that fixed the findings, or `before..after`; as `<finding>=<commit>` for one finding. By default they
   * are looked for.
   */
  fix?: string | readonly string[] | undefined;
  /** The branch that counts as merged. */
  base?: string | undefined;
  /** Opens a pull request for each proposal, and leaves the work tree alone. */
  openPr?: boolean | undefined;
  /** Shown all that a pull request would hold, it says whether to open it. Without it, nothing is pushed. */
  approve?: ((preview: Preview) => Promise<boolean>) | undefined;
  /** The remote of the user's fork. */
  remote?: string | undefined;
}

export interface FindingOutcome extends Pick<ReviewFinding, 'id' | 'review_id' | 'severity' | 'files'> {
  /** The lesson that it is evidence of, or else why it is none. */
  lesson: string | null;
  skipped: string | null;
}

export interface LearnFindingsResult extends LearnResult {
  findings: FindingOutcome[];
  /** What was written to the work tree. */
  files: string[];
  /** With `openPr`: what each pull request holds, and whether it was approved. */
  previews: (Preview & { approved: boolean })[];
}

/** Drafts a rule for each class of bug that a review found and a merged change fixed. The same call resumes a handoff. */
export async function learnFindings(options: LearnFindingsOptions): Promise<LearnFindingsResult> {
  const { paths = [], pr } = options;
  if (paths.length === 0 && pr === undefined)
    fail('USAGE', 'no review is named. Give a findings.toml, saved review comments, or --pr <number>.');
  const store = new LessonStore(options);
  const saved = readSaved(store, paths);
  const request = ['findings', ...paths, ...(pr === undefined ? [] : ['--pr', String(pr)])];
  const agent = await AgentSession.open(store, options, request);
  const repository = new Repository(store.roots.project, store.dir);
  const github = new GitHub(repository.top, options.repo);
  const pullRequest = pr === undefined ? undefined : github.pullRequest(String(pr));
  const given =
    pullRequest && paths.length === 0
      ? parseFindings(github.comments(pullRequest), `the comments on ${pullRequest.url}`)
      : saved;
  const findings = [...new Map(given.map((finding) => [finding.id, finding])).values()];
  const base = repository.base(options.base ?? pullRequest?.baseRefName);
  const fixes = new Fixes(repository, base, pullRequest, [options.fix ?? []].flat(), findings);
  const fork = options.openPr ? forkOf(repository, github, options.remote) : undefined;

  return store.change(async () => {
    const flow = await Flow.open(agent, options);
    const context = { flow, repository, base, fixes };
    const taught = () => store.lessons.filter((lesson) => findings.some((finding) => teaches(finding, lesson)));
    const skipped = await flow.run(async () => {
      const reasons = await siftFindings(context, findings);
      const undrafted = taught().filter((lesson) => !pageOf(lesson) && !lesson.pull_request);
      await flow.compareWithRules(undrafted);
      await draftPages(context, undrafted);
      return reasons;
    });
    if (!skipped) return { ...flow.result(), findings: [], files: [], previews: [] };
    const lessons = taught();
    const files: string[] = [];
    const previews: LearnFindingsResult['previews'] = [];
    const approve = async (preview: Preview) => {
      const approved = (await options.approve?.(preview)) === true;
      previews.push({ ...preview, approved });
      return approved;
    };
    for (const lesson of lessons.filter(({ state, pull_request }) => state === 'proposed' && !pull_request)) {
      const [proposal] = lesson.proposals;
      if (proposal && fork) await openPullRequest(context, { github, fork, approve }, lesson, proposal);
      else if (proposal?.target === 'rule-proposal') {
        const changes = await pageChanges(store, lesson, proposal, store.roots);
        writeChanges(store, changes);
        files.push(...changes.map(({ path }) => path));
      }
      store.save();
    }
    const outcomes = findings.map((finding) => ({
      ...pick(finding, 'id', 'review_id', 'severity', 'files'),
      lesson: lessons.find((one) => teaches(finding, one))?.id ?? null,
      skipped: skipped.get(finding.id) ?? null,
    }));
    const result = flow.result(lessons);
    const ok = result.ok && previews.every(({ approved }) => approved);
    return { ...result, ok, findings: outcomes, files, previews };
  });
}

function readSaved(store: LessonStore, paths: readonly string[]): ReviewFinding[] {
  const problems: Problem[] = [];
  const read = (given: string) => {
    const path = resolve(store.cwd, given);
    const findings = parseFindings(decodeText(readRequired(path, 'review')), given);
    if (findings.length === 0 && existsSync(join(dirname(path), `.${basename(path)}.synthetic`))) {
      const cause = `${given} is empty because its findings could not be extracted, not because the review was clean`;
      fail('INPUT_MALFORMED', `${cause}. Run the review again.`);
    }
    return findings;
  };
  const findings = paths.flatMap((given) => collecting(problems, () => read(given)) ?? []);
  failOn(problems);
  return findings;
}
