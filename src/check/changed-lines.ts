import { existsSync } from 'node:fs';
import { parsePatch } from 'diff';
import type { LineRange } from '../core/evidence/citation.js';
import { fail } from '../core/problems.js';
import { filterOf } from '../scan/part.js';
import { skippedByPathIn, type Tree } from '../scan/walk.js';
import { readIfPresent } from '../store/files.js';
import { type GitResult, PLAIN_DIFF, runGit, startGit } from '../store/git.js';
import { isIgnoredAsWhole } from '../store/git-files.js';
import { isFolder, repositoryAround } from '../store/paths.js';
import type { SpannedFinding } from './finding.js';

export interface Changes {
  /** The files and folders that can have a changed line. Undefined if any can. */
  paths: string[] | undefined;
  isChanged(finding: SpannedFinding): boolean;
}

const DIFF = [...PLAIN_DIFF, '--relative'];

/** What differs between the working tree and where HEAD branched off from `ref`. */
export async function changesSince(ref: string, tree: Tree, extensions: readonly string[]): Promise<Changes> {
  const { root } = tree;
  // The host's scanner also reads what git ignores.
  const others = startGit(root, [
    'ls-files',
    '-z',
    '--others',
    ...(tree.scanner === 'host' ? [] : ['--exclude-standard']),
  ]);
  const base = branchPoint(ref, root);
  if (isIgnoredAsWhole(root)) return { paths: undefined, isChanged: () => true };
  const wanted = extensions.map((extension) => `:(icase)*${extension}`);
  const patch = git(root, [...DIFF, '--text', '--unified=0', '--inter-hunk-context=0', base, '--', ...wanted]);
  const changed = changedLinesOf(patch, skippedByPathIn(tree));
  const listed = (output: string) => output.split('\0').slice(0, -1);
  const untracked = listed(outputOf(root, await others()));
  const submodules = existsSync(`${repositoryAround(root)}/.gitmodules`)
    ? listed(git(root, [...DIFF, '--ignore-submodules=none', '--diff-filter=d', '--name-only', '-z', base])).filter(
        (path) => isFolder(`${root}/${path}`),
      )
    : [];
  const whole = [...untracked.map((path) => path.replace(/\/$/, '')), ...submodules];
  const isWhollyNew = filterOf({ paths: whole });

  // Git does not end a line at a lone CR and we do, so in such a file its line numbers say nothing.
  const countedAlike = new Map<string, boolean>();
  const isCountedAlike = (file: string) => {
    if (!countedAlike.has(file))
      countedAlike.set(file, !/\r(?!\0?\n)/.test(readIfPresent(`${root}/${file}`)?.toString('latin1') ?? ''));
    return countedAlike.get(file);
  };
  return {
    paths: [...[...changed].flatMap(([file, ranges]) => (ranges.length > 0 ? file : [])), ...whole],
    isChanged({ file, line, end }) {
      if (isWhollyNew(file)) return true;
      const ranges = changed.get(file);
      if (!ranges) return false;
      return !isCountedAlike(file) || ranges.some(([first, last]) => first <= (end?.line ?? line) && line <= last);
    },
  };
}

function branchPoint(ref: string, root: string): string {
  git(root, ['rev-parse', '--show-toplevel']);
  const fetchMore = 'In a shallow clone, fetch more history (fetch-depth: 0 for actions/checkout).';
  const commit = git(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`], () =>
    fail('GIT_REF_UNKNOWN', `--since ${ref} names no commit here. Name a branch, tag or commit. ${fetchMore}`),
  );
  return git(root, ['merge-base', commit.trim(), 'HEAD'], () =>
    fail('GIT_REF_UNKNOWN', `--since ${ref} shares no history with HEAD. ${fetchMore}`),
  ).trim();
}

function git(cwd: string, args: readonly string[], onRefusal?: () => never): string {
  return outputOf(cwd, runGit(cwd, args), onRefusal);
}

function outputOf(cwd: string, { output, refusal }: GitResult, onRefusal?: () => never): string {
  if (refusal === undefined) return output;
  onRefusal?.();
  return fail('GIT_FAILED', `git could not read ${cwd}: ${refusal}. Check a git work tree, or leave --since out.`);
}

/** The lines that a git patch without context adds or changes, by the file's new path. No line of a file was seen before it moved into view. */
function changedLinesOf(patch: string, wasUnscanned: (file: string) => boolean): Map<string, LineRange[]> {
  return new Map(
    parsePatch(patch).map(({ oldFileName = '', newFileName = '', hunks }) => [
      newFileName.replace(/^b\//, ''),
      wasUnscanned(oldFileName.replace(/^a\//, ''))
        ? [[1, Infinity]]
        : hunks.flatMap(({ newStart, newLines }) =>
            newLines > 0 ? [[newStart, newStart + newLines - 1] as const] : [],
          ),
    ]),
  );
}
