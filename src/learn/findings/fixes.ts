import { fail } from '../../core/problems.js';
import { listSome } from '../../core/text.js';
import { PLAIN_DIFF } from '../../store/git.js';
import type { Fix } from '../lessons/lesson.js';
import type { PullRequest } from './github.js';
import type { ReviewFinding } from './parse-review.js';
import { type Base, type Repository, remotesOf } from './repository.js';
import type { Change } from './triage.js';

const MOST_CHANGES = 5;

/** Finds the merged changes that may have fixed a finding. What a comment says of its own fix is not believed. */
export class Fixes {
  readonly #repository: Repository;
  readonly #base: Base;
  readonly #pullRequest: PullRequest | undefined;
  readonly #named: Fix | undefined;
  /** Every ancestor of these commits counts as merged. A squashed pull request's own commits are in no branch. */
  readonly #tips: string[];

  constructor(repository: Repository, base: Base, pullRequest: PullRequest | undefined, named: string | undefined) {
    this.#repository = repository;
    this.#base = base;
    this.#pullRequest = pullRequest;
    this.#tips = pullRequest?.state === 'MERGED' ? [this.#fetched(pullRequest)] : base.tips;
    this.#named = named === undefined ? undefined : this.#parse(named);
  }

  /** The changes to show the agent, or why there is none. */
  changesFor({ files, reviewed }: ReviewFinding): Change[] | string {
    const { state = 'MERGED', number } = this.#pullRequest ?? {};
    if (state !== 'MERGED') return `not merged: pull request ${number} is ${state.toLowerCase()}`;
    const named = this.#named;
    if (named && ![...this.#tips, ...this.#base.tips].some((tip) => this.#repository.holds(tip, named.after)))
      return `not merged: ${this.#base.name} lacks ${named.after.slice(0, 8)}. If it was squashed, pass --pr`;
    if (!named && files.length === 0) return 'no fix is known: it names no file. Name its fix with --fix';
    const inside = files.filter((file) => !/^\/|(?:^|\/)\.\.(?:\/|$)/.test(file));
    const seen = reviewed === null ? undefined : this.#repository.commitOf(reviewed);
    const fixes = inside.length === 0 && files.length > 0 ? [] : named ? [named] : this.#touching(inside, seen);
    const changes = fixes.map((fix) => this.changeOf(fix, inside)).filter((change) => change.files.length > 0);
    if (changes.length > 0) return changes;
    const doubt = this.doubtAbout({ reviewed });
    if (doubt) return `not merged: ${doubt}`;
    return `not fixed: no merged change${seen ? ' after the review' : ''} touches ${listSome(files, 2)}`;
  }

  /** Why the commit that fixed it may be in no branch. */
  doubtAbout({ reviewed }: Pick<ReviewFinding, 'reviewed'>): string | undefined {
    const seen =
      reviewed === null || this.#named || this.#pullRequest ? undefined : this.#repository.commitOf(reviewed);
    return seen && !this.#tips.some((tip) => this.#repository.holds(tip, seen))
      ? `${this.#base.name} lacks the reviewed commit ${seen.slice(0, 8)}. If it was squashed, pass --pr`
      : undefined;
  }

  /** From the finding, or from the message of the commit or of its merge. */
  pullRequestOf(finding: ReviewFinding, { after }: Fix): number | null {
    const known = finding.pr ?? this.#pullRequest?.number;
    if (known !== undefined) return known;
    const subjects = (...args: string[]) =>
      this.#repository.ask('log', '--no-show-signature', '--format=%s', ...args) ?? '';
    const merges = this.#tips.map((tip) => subjects('--merges', '--ancestry-path', '--reverse', `${after}..${tip}`));
    const isOnTrunk = this.#tips.some((tip) =>
      this.#repository.ask('rev-list', '--first-parent', tip, `^${after}^`)?.includes(after),
    );
    const number = /\(#(\d+)\)$|^Merge pull request #(\d+)/m.exec(
      subjects('-1', after) + (isOnTrunk ? '' : merges.join('')),
    );
    return number ? Number(number[1] ?? number[2]) : null;
  }

  /** Commits that touch the files: the first few after the reviewed commit, its descendants first; or else the latest few. */
  #touching(files: readonly string[], seen: string | undefined): Fix[] {
    const list = (...range: string[]) =>
      this.#repository
        .run([
          '--literal-pathspecs',
          'rev-list',
          '--no-merges',
          '--topo-order',
          ...range,
          ...this.#tips,
          '--',
          ...files,
        ])
        .split('\n');
    const lines = seen
      ? [...list('--reverse', '--ancestry-path', `^${seen}`), ...list('--reverse', `^${seen}`)]
      : list(`--max-count=${MOST_CHANGES}`);
    return [...new Set(lines)]
      .filter(Boolean)
      .slice(0, MOST_CHANGES)
      .flatMap((after) => {
        const before = this.#repository.commitOf(`${after}^`);
        return before ? { before, after } : [];
      });
  }

  changeOf({ before, after }: Fix, paths: readonly string[]): Change {
    const diff = (...flags: string[]) =>
      this.#repository.run(['--literal-pathspecs', ...PLAIN_DIFF, ...flags, before, after, '--', ...paths]);
    const files = diff('--name-only', '-z').split('\0').filter(Boolean);
    const subject = this.#repository.run(['log', '-1', '--no-show-signature', '--format=%s', after]).trim();
    return { before, after, subject, files, diff: diff('--unified=6') };
  }

  #parse(range: string): Fix {
    const [from = '', to] = range.split('..');
    const [before, after] = (to === undefined ? [`${from}^`, from] : [from, to]).map((ref) =>
      this.#repository.commitOf(ref),
    );
    return before && after
      ? { before, after }
      : fail(
          'GIT_REF_UNKNOWN',
          `--fix ${range} names no change here. Give a commit that has a parent, or before..after.`,
        );
  }

  #fetched({ headRefOid, repo, number }: PullRequest): string {
    if (this.#repository.commitOf(headRefOid)) return headRefOid;
    const remote =
      remotesOf(this.#repository).find((one) => one.repo?.toLowerCase() === repo.toLowerCase())?.name ?? 'origin';
    this.#repository.run([
      'fetch',
      '--quiet',
      '--no-tags',
      '--no-write-fetch-head',
      '--end-of-options',
      remote,
      `refs/pull/${number}/head`,
    ]);
    return (
      this.#repository.commitOf(headRefOid) ??
      fail('GIT_REF_UNKNOWN', `${remote} lacks the commits of pull request ${number}. Add ${repo} as a remote.`)
    );
  }
}
