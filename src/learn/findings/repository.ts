import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { collecting, fail, type Problem } from '../../core/problems.js';
import { filterByTargets } from '../../scan/targets.js';
import { type GitOptions, runGit } from '../../store/git.js';
import type { FileChange, Files } from '../rule-files/roots.js';
import type { GitHub } from './github.js';

/** Where a branch of the project lives, the most authoritative first. */
const HOMES = ['refs/remotes/upstream/', 'refs/remotes/origin/', 'refs/heads/'];

/** The branch that pull requests are merged into. */
export interface Base {
  name: string;
  /** Its commits on the remotes and here, each once, the most authoritative first. */
  tips: [string, ...string[]];
}

/** The file names that git prints with `-z`. */
export const namesIn = (output = ''): string[] => output.split('\0').filter(Boolean);

/** A project's git repository. Nothing here touches the index, the work tree or the current branch. */
export class Repository {
  readonly top: string;
  /** The project's folder below the top, ending in a slash unless empty. */
  readonly #prefix: string;
  readonly #scratch: string;

  /** `scratch` is a folder for temporary index files. */
  constructor(project: string, scratch: string) {
    const { output, refusal } = runGit(project, ['rev-parse', '--show-toplevel', '--show-prefix']);
    if (refusal !== undefined)
      fail('GIT_FAILED', `git could not read ${project}: ${refusal}. Name a clone of the reviewed code as --project.`);
    [this.top = project, this.#prefix = ''] = output.split('\n');
    this.#scratch = scratch;
  }

  /** Undefined if git refuses. */
  ask(...args: string[]): string | undefined {
    const { output, refusal } = runGit(this.top, args);
    return refusal === undefined ? output : undefined;
  }

  run(args: readonly string[], options?: GitOptions): string {
    const { output, refusal } = runGit(this.top, args, options);
    if (refusal === undefined) return output;
    const name = args.find((word) => /^[a-z][a-z-]*$/.test(word));
    const withoutLogin = refusal.replace(/\/\/[^/@\s]+@/g, '//');
    return fail('GIT_FAILED', `git ${name} failed: ${withoutLogin}. Mend that and run the command again.`);
  }

  log(format: string, args: readonly string[]): string {
    return this.run(['--literal-pathspecs', 'log', '--no-show-signature', '--no-color', `--format=${format}`, ...args]);
  }

  commitOf(ref: string): string | undefined {
    return this.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`)?.trim();
  }

  holds(tip: string, commit: string): boolean {
    return this.ask('merge-base', '--is-ancestor', commit, tip) !== undefined;
  }

  base(named: string | undefined): Base {
    const remoteHead = this.ask('symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD')?.trim();
    for (const given of named === undefined ? [remoteHead ?? [], 'main', 'master'].flat() : [named]) {
      const name = given.replace(/^(?:origin|upstream)\//, '');
      const refs = named === given && name !== given ? [given] : HOMES.map((home) => home + name);
      const [first, ...rest] = new Set(refs.flatMap((ref) => this.commitOf(ref) ?? []));
      if (first) return { name, tips: [first, ...rest] };
    }
    return fail(
      'GIT_REF_UNKNOWN',
      `${this.top} has no branch ${named ?? 'main or master'}. Name the one that pull requests are merged into with --base.`,
    );
  }

  /** A file of a commit, by its path from the top. */
  show(commit: string, path: string): string | undefined {
    return this.ask('cat-file', 'blob', `${commit}:${path}`);
  }

  /** The project's files as that commit has them. */
  filesAt(commit: string): Files {
    return {
      read: ({ root, path }) => (root === 'project' ? this.show(commit, this.#prefix + path) : undefined),
      list: ({ path }) => namesIn(this.ask('ls-tree', '-z', '--name-only', `${commit}:${this.#prefix}${path}`)),
    };
  }

  /** What a branch changes since it left `parent`. */
  changesOn(branch: string, parent: string): FileChange[] {
    const start = this.run(['merge-base', parent, branch]).trim();
    const paths = namesIn(this.run(['diff', '--name-only', '--no-renames', '-z', start, branch]));
    return paths.map((path) => ({
      root: 'project',
      path,
      before: this.show(start, path),
      after: this.show(branch, path),
    }));
  }

  /** Writes a commit's files with those extensions or globs into a folder. */
  export(commit: string, targets: readonly string[], folder: string): void {
    this.#withIndex(commit, (env) => {
      const isTarget = filterByTargets(targets);
      const files = namesIn(this.run(['ls-files', '-z'], { env })).filter((file) => isTarget(file));
      const options = { input: files.join('\0'), env: { ...env, GIT_LFS_SKIP_SMUDGE: '1' } };
      this.run(['checkout-index', '--force', '-z', '--stdin', `--prefix=${folder}/`], options);
    });
  }

  /** Makes a commit on top of `parent` that no branch points at yet. */
  commit(parent: string, changes: readonly FileChange[], message: string): string {
    return this.#withIndex(parent, (env) => {
      for (const { path, after = '' } of changes) {
        const blob = this.run(['hash-object', '-w', '--stdin'], { input: after }).trim();
        this.run(['update-index', '--add', '--cacheinfo', `100644,${blob},${this.#prefix}${path}`], { env });
      }
      const tree = this.run(['write-tree'], { env }).trim();
      return this.run(['commit-tree', tree, '-p', parent], { input: message }).trim();
    });
  }

  #withIndex<T>(commit: string, work: (env: Record<string, string>) => T): T {
    const env = { GIT_INDEX_FILE: join(this.#scratch, '_index') };
    try {
      this.run(['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false', 'read-tree', commit], { env });
      return work(env);
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }
}

export interface Remote {
  name: string;
  /** Set for a remote on a host, and not in a folder. */
  host?: string | undefined;
  owner?: string | undefined;
  repo?: string | undefined;
}

const HOSTED =
  /^(?:(?:https?|ssh|git):\/\/(?:[^@/]+@)?([^/:]+)(?::\d+)?\/|(?:[^@/]+@)?([^/:]{2,}):)(([\w.-]+)\/[\w.-]+?)(?:\.git)?\/?$/;

export function remotesOf(repository: Repository): Remote[] {
  const lines = repository.ask('config', '--get-regexp', String.raw`^remote\..*\.url$`) ?? '';
  return [...lines.matchAll(/^remote\.(.*?)\.url (.*)$/gm)].map(([, name = '', url = '']) => {
    const [, host, sshHost, repo, owner] = HOSTED.exec(url) ?? [];
    return { name, host: host ?? sshHost, owner, repo };
  });
}

/** The user's fork: the remote that they name or push to by default, or else one that their login owns. Never, by a guess, someone else's. */
export function forkOf(repository: Repository, github: GitHub, named: string | undefined): Remote {
  const remotes = remotesOf(repository);
  const called = (name: string | undefined) => remotes.find((one) => one.name === name);
  const chosen = named ?? repository.ask('config', 'remote.pushDefault')?.trim();
  if (chosen !== undefined)
    return called(chosen) ?? fail('USAGE', `there is no remote ${chosen}. Name your fork with --remote.`);
  const likely = called('fork') ?? called('origin');
  if (likely && (likely.name === 'fork' || !likely.host)) return likely;
  const problems: Problem[] = [];
  const login = collecting(problems, () => likely?.host && github.login(likely.host).toLowerCase());
  // The host may be an alias in the SSH configuration, which gh does not know.
  for (const { code, message } of problems) fail(code, `${message} Or name your fork with --remote.`);
  const advice = 'Add your fork with gh repo fork --remote, or say where to push with --remote';
  return (
    remotes.find(({ owner }) => login && owner?.toLowerCase() === login) ??
    fail('USAGE', `no remote is a fork of yours. ${advice}.`)
  );
}
