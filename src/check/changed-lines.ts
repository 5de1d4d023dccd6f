import { existsSync } from 'node:fs';
import { parsePatch, type StructuredPatchHunk } from 'diff';
import { remember } from '../core/maps.js';
import { fail } from '../core/problems.js';
import { isGlob } from '../core/rules/targets.js';
import { countWhile } from '../core/sorted.js';
import { filterOf } from '../scan/part.js';
import { scanProfile } from '../scan/scanners.js';
import { filterByTargets } from '../scan/targets.js';
import { skippedByPathIn, type Tree } from '../scan/walk.js';
import { decodeText } from '../store/decode.js';
import { readIfPresent } from '../store/files.js';
import { type GitResult, PLAIN_DIFF, runGit, startGit } from '../store/git.js';
import { isIgnoredAsWhole, readCommitted } from '../store/git-files.js';
import { extensionOf, isFolder, repositoryAround } from '../store/paths.js';
import type { SpannedFinding } from './finding.js';

export interface Changes {
  /** The files and folders that have changed. Undefined if any can. */
  paths: string[] | undefined;
  /** Whether a line of it was added or changed. */
  isTouched(finding: Pick<SpannedFinding, 'file' | 'line' | 'end'>): boolean;
  /** Each file that was there before and has changed, moved or gone. One that is still there goes by its present path. */
  readFormerFiles(): Map<string, FormerFile>;
}

export interface FormerFile {
  path: string;
  text: string;
  /** The number that an untouched line had. */
  lineFor(line: number): number;
}

interface ChangedFile {
  /** Undefined if the file is new, or lay where nothing is scanned. */
  formerPath: string | undefined;
  hunks: StructuredPatchHunk[];
  /** False if it is gone, or has only moved within view. */
  needsCheck: boolean;
}

/** What a patch calls the missing side of a file that was added or deleted. */
const NO_FILE = '/dev/null';
const DIFF = [...PLAIN_DIFF, '--relative'];

/** What differs between the working tree and where HEAD branched off from `ref`. */
export async function changesSince(ref: string, tree: Tree, targets: readonly string[]): Promise<Changes> {
  const { root } = tree;
  const others = startGit(root, [
    'ls-files',
    '-z',
    '--others',
    ...(scanProfile(tree.scanner).ignoredBy ? ['--exclude-standard'] : []),
  ]);
  const base = branchPoint(ref, root);
  if (isIgnoredAsWhole(root)) return { paths: undefined, isTouched: () => true, readFormerFiles: () => new Map() };
  // Git need only narrow the files down, so it gets the last part of each glob, with `?` for what it would read otherwise.
  const wanted = targets.map((target) => `:(icase)*${target.replace(/^.*\//, '').replace(/[[\]]/g, '?')}`);
  const patch = git(root, [...DIFF, '--text', '--unified=0', '--inter-hunk-context=0', base, '--', ...wanted]);
  const isSkipped = skippedByPathIn(tree);
  const globs = targets.filter(isGlob).map((glob) => filterByTargets([glob], tree));
  const changed = changedFilesOf(patch, (from, to) => isSkipped(from) || globs.some((has) => has(to) && !has(from)));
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
  const isCountedAlike = (file: string) =>
    remember(countedAlike, file, () => !/\r(?!\0?\n)/.test(readIfPresent(`${root}/${file}`)?.toString('latin1') ?? ''));
  return {
    paths: [...[...changed].flatMap(([file, { needsCheck }]) => (needsCheck ? file : [])), ...whole],
    isTouched({ file, line, end }) {
      if (isWhollyNew(file)) return true;
      const own = changed.get(file);
      if (!own) return false;
      const overlaps = ({ newStart, newLines }: StructuredPatchHunk) =>
        newLines > 0 && newStart <= (end?.line ?? line) && line < newStart + newLines;
      return own.formerPath === undefined || !isCountedAlike(file) || own.hunks.some(overlaps);
    },
    readFormerFiles() {
      const kept = [...changed].flatMap(([file, { formerPath: path, hunks }]) => (path ? { file, path, hunks } : []));
      const contents = readCommitted(
        root,
        base,
        kept.map(({ path }) => path),
      );
      return new Map(
        kept.flatMap(({ file, path, hunks }, index) => {
          const content = contents[index];
          const lineFor = (line: number) => formerLine(hunks, line);
          return content ? [[file, { path, text: decodeText(content), lineFor }] as const] : [];
        }),
      );
    },
  };
}

/** The last commit's text of each file that has been edited since. Undefined where there is no commit. */
export async function readUncommitted(
  tree: Tree,
  targets: readonly string[],
): Promise<Map<string, FormerFile> | undefined> {
  if (
    !repositoryAround(tree.root) ||
    runGit(tree.root, ['rev-parse', '--verify', '--quiet', 'HEAD']).refusal !== undefined
  )
    return undefined;
  return (await changesSince('HEAD', tree, targets)).readFormerFiles();
}

/** As the patch is parsed, a hunk that only deletes starts at the line after the deletion. */
function formerLine(hunks: readonly StructuredPatchHunk[], line: number): number {
  const above = hunks[countWhile(hunks, ({ newStart }) => newStart <= line) - 1];
  return above ? line - (above.newStart + above.newLines) + (above.oldStart + above.oldLines) : line;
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

/** The files of a git patch without context, by their new paths if they have any. */
function changedFilesOf(patch: string, wasUnscanned: (from: string, to: string) => boolean): Map<string, ChangedFile> {
  const changed = new Map<string, ChangedFile>();
  for (const { oldFileName = '', newFileName = '', hunks } of parsePatch(patch)) {
    const [from, to] = [oldFileName.replace(/^a\//, ''), newFileName.replace(/^b\//, '')];
    const isNew = from === NO_FILE || wasUnscanned(from, to);
    const hasOnlyMoved = hunks.length === 0 && !isNew && extensionOf(from) === extensionOf(to);
    const isGone = to === NO_FILE;
    changed.set(isGone ? from : to, {
      formerPath: isNew ? undefined : from,
      hunks,
      needsCheck: !isGone && !hasOnlyMoved,
    });
  }
  return changed;
}
