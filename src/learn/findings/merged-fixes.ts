import { fail } from '../../core/problems.js';
import { maskText } from '../../core/secrets.js';
import { clip, listSome, plural, shellWord } from '../../core/text.js';
import { PLAIN_DIFF } from '../../store/git.js';
import type { Flow } from '../flow.js';
import type { Fix } from '../lessons/lesson.js';
import type { PullRequest } from './github.js';
import { likelyFixes } from './likely-fixes.js';
import type { ReviewFinding } from './parse-review.js';
import { type Base, namesIn, type Repository, remotesOf } from './repository.js';

export const DIFF_CHARS = 12_000;

export interface FindingsContext {
  flow: Flow;
  repository: Repository;
  base: Base;
  fixes: Fixes;
}

/** A merged change that may have fixed a finding. */
export interface Change extends Fix {
  subject: string;
  /** Of the finding's files, or of all if it names none. */
  diff: string;
  files: string[];
}

export function showChange({ after, subject, diff }: Change) {
  return {
    id: after.slice(0, 8),
    subject: maskText(subject),
    diff: clip(maskText(diff.slice(0, 2 * DIFF_CHARS)), DIFF_CHARS),
  };
}

/** The agent reads the nearest few commits, and the few of the rest that look most like the fix. */
const CHANGES = { nearest: 5, likeliest: 3, searched: 500 };

/** Those that have exactly one parent, and so one diff. */
const PLAIN_COMMITS = ['--no-merges', '--min-parents=1', '--topo-order', '--no-follow'];

/** Finds the merged changes that may have fixed a finding. What a comment says of its own fix is not believed. */
export class Fixes {
  readonly #repository: Repository;
  readonly #base: Base;
  readonly #pullRequest: PullRequest | undefined;
  /** Without a finding's id, a fix is tried for each finding that has none of its own. */
  readonly #named: { finding: string | undefined; fix: Fix }[];
  /** Every ancestor of these commits counts as merged. A squashed pull request's own commits are in no branch. */
  readonly #tips: string[];

  constructor(
    repository: Repository,
    base: Base,
    pullRequest: PullRequest | undefined,
    named: readonly string[],
    findings: readonly ReviewFinding[],
  ) {
    this.#repository = repository;
    this.#base = base;
    this.#pullRequest = pullRequest;
    this.#tips = pullRequest?.state === 'MERGED' ? [this.#fetched(pullRequest)] : base.tips;
    this.#named = named.map((given) => {
      const [, finding, range = given] = /^(.+)=([^=]+)$/.exec(given) ?? [];
      const meant = findings.filter((one) => isCalled(one, finding));
      if (finding !== undefined && meant.length !== 1) {
        const ids = listSome(meant.length > 0 ? meant.map(({ id }) => id) : findings.map(({ review_id }) => review_id));
        const names = meant.length > 0 ? 'several findings' : 'no finding';
        fail('USAGE', `--fix ${given} names ${names}. Give one of these: ${ids}.`);
      }
      return { finding, fix: this.#parse(range) ?? unknownFix(`--fix ${given}`) };
    });
  }

  /** The changes to show the agent, with advice for the user if none of them is the fix. Or else why there are none. */
  search(finding: ReviewFinding): { changes: Change[]; advice: string | undefined } | string {
    const { files, reviewed } = finding;
    const { state = 'MERGED', number } = this.#pullRequest ?? {};
    if (state !== 'MERGED') return `not merged: pull request ${number} is ${state.toLowerCase()}`;
    const named = this.#namedFor(finding);
    const isMerged = ({ after }: Fix) =>
      [...this.#tips, ...this.#base.tips].some((tip) => this.#repository.holds(tip, after));
    const [first] = named;
    if (first && !named.some(isMerged))
      return `not merged: ${this.#base.name} lacks ${first.after.slice(0, 8)}. If it was squashed, pass --pr`;
    const naming = `--fix ${shellWord(finding.review_id)}=<commit>`;
    if (!first && files.length === 0) return `no fix is known: it names no file. Name its fix with ${naming}`;
    const inside = files.filter((file) => !/^\/|(?:^|\/)\.\.(?:\/|$)/.test(file));
    const seen = reviewed === null ? undefined : this.#repository.commitOf(reviewed);
    const isSearched = !first && inside.length > 0;
    const touching = isSearched ? this.#touching(inside, seen) : [];
    const fixes = isSearched ? this.#worthReading(touching, finding, inside) : named.filter(isMerged);
    const changes = (inside.length === 0 && files.length > 0 ? [] : fixes)
      .map((fix) => this.changeOf(fix, inside))
      .filter((change) => change.files.length > 0);
    const doubt = !first && seen ? this.#doubtAbout(seen) : undefined;
    const unread = `read ${changes.length} of ${plural(touching.length, 'commit')} to its files; if another fixed it, pass ${naming}`;
    if (changes.length > 0)
      return { changes, advice: doubt ?? (touching.length > CHANGES.nearest ? unread : undefined) };
    if (doubt) return `not merged: ${doubt}`;
    return `not fixed: no ${first ? 'named' : 'merged'} change${seen && !first ? ' after the review' : ''} touches ${listSome(files, 2)}`;
  }

  /** The fixes that were named for this finding on the command line, or else in the review, or else those named for all findings. */
  #namedFor(finding: ReviewFinding): Fix[] {
    const own = this.#named.filter((one) => isCalled(finding, one.finding));
    if (own.length === 0 && finding.fix !== null)
      return [this.#parse(finding.fix) ?? unknownFix(`fixed_by of finding ${finding.review_id}, ${finding.fix},`)];
    return (own.length > 0 ? own : this.#named.filter((one) => one.finding === undefined)).map(({ fix }) => fix);
  }

  /** Says why the commit that fixed the finding may be in no branch. */
  #doubtAbout(seen: string): string | undefined {
    return this.#pullRequest || this.#tips.some((tip) => this.#repository.holds(tip, seen))
      ? undefined
      : `${this.#base.name} lacks the reviewed commit ${seen.slice(0, 8)}. If it was squashed, pass --pr`;
  }

  /** The pull request, as the finding names it, or else the message of the commit or of its merge. */
  pullRequestOf(finding: ReviewFinding, { after }: Fix): number | null {
    const known = finding.pr ?? this.#pullRequest?.number;
    if (known !== undefined) return known;
    const subjects = (...args: string[]) => this.#repository.log('%s', args);
    const merges = this.#tips.map((tip) => subjects('--merges', '--ancestry-path', '--reverse', `${after}..${tip}`));
    const isOnTrunk = this.#tips.some((tip) =>
      this.#repository.ask('rev-list', '--first-parent', tip, `^${after}^`)?.includes(after),
    );
    const number = /\(#(\d+)\)$|^Merge pull request #(\d+)/m.exec(
      subjects('-1', after) + (isOnTrunk ? '' : merges.join('')),
    );
    return number ? Number(number[1] ?? number[2]) : null;
  }

  /** The commits that touch the files. Those that follow the reviewed commit come first; if that is not known, the latest do. */
  #touching(files: readonly string[], seen: string | undefined): string[] {
    const list = (...range: string[]) =>
      this.#repository.log('%H', [...PLAIN_COMMITS, ...range, ...this.#tips, '--', ...files]).split('\n');
    const lines = seen
      ? [...list('--reverse', '--ancestry-path', `^${seen}`), ...list('--reverse', `^${seen}`)]
      : list();
    return [...new Set(lines)].filter(Boolean);
  }

  #worthReading(commits: readonly string[], finding: ReviewFinding, files: readonly string[]): Fix[] {
    const rest = commits.slice(CHANGES.nearest, CHANGES.searched);
    const patches = ['--no-walk=unsorted', '--no-ext-diff', '--no-textconv', '--patch', '--unified=0'];
    const log = () => this.#repository.log('%x00%H %s', [...patches, ...rest, '--', ...files]);
    const likeliest = rest.length > 0 ? likelyFixes(log(), finding).slice(0, CHANGES.likeliest) : [];
    return [...commits.slice(0, CHANGES.nearest), ...likeliest].flatMap((after) => this.#parse(after) ?? []);
  }

  changeOf({ before, after }: Fix, paths: readonly string[]): Change {
    const diff = (...flags: string[]) =>
      this.#repository.run(['--literal-pathspecs', ...PLAIN_DIFF, ...flags, before, after, '--', ...paths]);
    const files = namesIn(diff('--name-only', '-z'));
    const subject = this.#repository.log('%s', ['-1', after]).trim();
    return { before, after, subject, files, diff: diff('--unified=6') };
  }

  #parse(range: string): Fix | undefined {
    const [from = '', to] = range.split('..');
    const [before, after] = (to === undefined ? [`${from}^`, from] : [from, to]).map((ref) =>
      this.#repository.commitOf(ref),
    );
    return before && after ? { before, after } : undefined;
  }

  #fetched({ headRefOid, repo, number }: PullRequest): string {
    if (this.#repository.commitOf(headRefOid)) return headRefOid;
    const remote =
      remotesOf(this.#repository).find((one) => one.repo?.toLowerCase() === repo.toLowerCase())?.name ?? 'origin';
    const ref = `refs/pull/${number}/head`;
    this.#repository.run(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--end-of-options', remote, ref]);
    return (
      this.#repository.commitOf(headRefOid) ??
      fail('GIT_REF_UNKNOWN', `${remote} lacks the commits of pull request ${number}. Add ${repo} as a remote.`)
    );
  }
}

function isCalled({ id, review_id }: ReviewFinding, name: string | undefined): boolean {
  return name === review_id || name === id;
}

function unknownFix(what: string): never {
  return fail('GIT_REF_UNKNOWN', `${what} names no change here. Give a commit that has a parent, or before..after.`);
}
