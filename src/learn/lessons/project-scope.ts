import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { remember } from '../../core/maps.js';
import { attempt } from '../../core/problems.js';
import { compareText } from '../../core/text.js';
import { runGit } from '../../store/git.js';
import { isInside, repositoryAround, withoutLinks } from '../../store/paths.js';

const WORKTREE = /[/\\]\.(?:claude[/\\])?worktrees[/\\].*/;

/** Tells this project's sessions from those of others, by the folder that a session ran in. */
export class ProjectScope {
  readonly #project: string;
  readonly #aliases: readonly string[];
  readonly #answers = new Map<string, boolean>();
  #folders: string[] | undefined;

  /** `aliases` are other folders that the project has had, such as on another machine. */
  constructor(project: string, aliases: readonly string[] = []) {
    this.#project = project;
    this.#aliases = aliases;
  }

  /** The project in each of its git worktrees, and its aliases. */
  get folders(): string[] {
    this.#folders ??= [...new Set([this.#project, ...inWorktrees(this.#project), ...this.#aliases])];
    return this.#folders;
  }

  /** A session that names no folder counts: nothing says that it is another project's, and the user chose it. */
  has(cwd: string | null): boolean {
    return cwd === null || remember(this.#answers, cwd, () => this.#holds(cwd));
  }

  #holds(cwd: string): boolean {
    if (this.#aliases.some((alias) => liesIn(alias, cwd))) return true;
    if (!isAbsolute(cwd)) return false;
    // The folder may lie where we are not allowed to look.
    const real = attempt(() => withoutLinks(cwd)) ?? cwd;
    return this.folders.some((folder) => isAbsolute(folder) && isInside(folder, real));
  }
}

function inWorktrees(project: string): string[] {
  const top = repositoryAround(project);
  const listed = top === undefined ? '' : runGit(top, ['worktree', 'list', '--porcelain']).output;
  return [...listed.matchAll(/^worktree (.+)$/gm)].map(([, tree = '']) =>
    join(withoutLinks(tree), relative(top ?? project, project)),
  );
}

/** By their spelling alone, since either may be a path of another system. */
function liesIn(folder: string, path: string): boolean {
  const plain = (one: string) => `${one.replaceAll('\\', '/').replace(/\/+$/, '')}/`;
  return plain(path).startsWith(plain(folder));
}

/** The projects that some folders belong to. A worktree or a subfolder is no project of its own. */
export function projectsAmong(folders: readonly string[]): string[] {
  const tops = [...new Set(folders)]
    .map((folder) => folder.replace(WORKTREE, ''))
    .map((folder) => (isAbsolute(folder) && existsSync(folder) && repositoryAround(folder)) || folder);
  return [...new Set(tops)].filter((top) => !tops.some((one) => one !== top && liesIn(one, top))).sort(compareText);
}
