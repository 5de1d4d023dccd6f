import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { remember } from '../core/maps.js';
import { attempt, fail, messageOf, RulesealError, systemCodeOf } from '../core/problems.js';
import type { ScanSettings } from '../core/run-config.js';
import type { Scanner } from '../core/seal/statement.js';
import { compareText } from '../core/text.js';
import { gitignore, type Ignored, ignoredIn } from '../store/ignored.js';
import { isFolder, isInside, withoutLinks, withSlashes } from '../store/paths.js';
import type { NotCode } from './not-code.js';
import { filterOf, type Part } from './part.js';
import { scanProfile } from './scanners.js';
import { filterByTargets } from './targets.js';

export type SkipReason =
  | NotCode['reason']
  | 'version_control'
  | 'artifacts'
  | 'vendored'
  | 'minified'
  | 'gitignored'
  | 'excluded'
  | 'symlink'
  | 'special_file';

/** A skipped folder counts once, and concerns every rule: it has no `extension`. */
export interface Skip {
  file: string;
  reason: SkipReason;
  extension?: string | undefined;
  detail?: string | undefined;
}

export interface Tree {
  /** With links resolved. */
  root: string;
  /** The artifacts directory, relative to the root, if it lies inside. */
  artifacts?: string | undefined;
  /** Those of other runs, whose rules are applied at the same time. */
  otherArtifacts?: readonly string[] | undefined;
  settings: ScanSettings;
  /** The folder from which the patterns of `exclude` start, if that is not the root. */
  excludeFrom?: string | undefined;
  /** The way to the root from the top of the code, ending in a slash, so that a glob also sees the folders above the root. */
  globPrefix?: string | undefined;
  scanner?: Scanner | undefined;
  /** A folder above the root. The resolvers follow names through its other files, and report nothing in them. */
  project?: string | undefined;
  /** Only this much of it is walked. */
  part?: Part | undefined;
  /** By path: texts that are read in place of those on disk. A path need not be on disk. */
  edited?: ReadonlyMap<string, string> | undefined;
  /** Set by `keepFolders`. It is only a key, so that a tree stays plain data. */
  listing?: object | undefined;
}

const VERSION_CONTROL = new Set(['.git', '.svn', '.hg', '.bzr', '.jj']);
const VENDORED = new Set(['node_modules', 'vendor']);
const MINIFIED = /[.-]min\.(?:[cm]?js|css)$/i;

interface Folder {
  entries: Dirent[];
  ignored: Ignored | undefined;
}

interface Listing {
  /** By absolute path. */
  entries: Map<string, Dirent[]>;
  /** What is ignored depends on where a walk starts and on whom it asks. The inner key is the path from that start. */
  folders: Map<string, Map<string, Folder | Skip>>;
}

const listings = new WeakMap<object, Listing>();

/** From now on, the walks of this tree and of all copies of it read each folder only once, and so see the same files. */
export function keepFolders(tree: Tree): Tree {
  tree.listing ??= {};
  return tree;
}

/** The one walker. It lists the files with those extensions or globs, in a fixed order, and never follows a link out of the tree. */
export function walk(
  tree: Tree,
  targets: ReadonlySet<string>,
  onListed?: (files: number) => void,
): { files: string[]; skips: Skip[] } {
  const files: string[] = [];
  const skips: Skip[] = [];
  const profile = scanProfile(tree.scanner);
  const skippedByName = nameFilterOf(tree);
  const isInPart = filterOf(tree.part);
  const isTarget = filterByTargets(targets, tree);
  const listing = remember(listings, tree.listing ?? {}, () => ({ entries: new Map(), folders: new Map() }));
  const start = JSON.stringify([tree.root, profile.ignoredBy, tree.part?.isListedByGit || false]);
  const folders = remember(listing.folders, start, () => new Map<string, Folder | Skip>());

  const visit = (prefix: string, outer: Ignored | undefined): void => {
    const folder = remember(folders, prefix, () => readFolder(tree.root, prefix, outer, listing));
    if ('reason' in folder) return void skips.push(folder);
    const { entries, ignored } = folder;
    for (const entry of entries) {
      const file = prefix + entry.name;
      const isFolder = entry.isDirectory();
      if (!isInPart(file, isFolder)) continue;
      const target = profile.readsLinkedFiles && entry.isSymbolicLink() ? linkedFileOf(tree.root, file) : undefined;
      const isLink = entry.isSymbolicLink() && !target;
      const extension = isFolder || isLink ? undefined : profile.extension(entry.name);
      if (extension !== undefined && !isTarget(file, extension)) continue;
      const path = isFolder ? `${file}/` : file;
      const odd = isLink ? 'symlink' : isFolder || entry.isFile() || target ? undefined : 'special_file';
      const reason = odd ?? skippedByName(path, entry.name) ?? (ignored?.has(path) ? 'gitignored' : undefined);
      if (reason) skips.push({ file, reason, extension });
      else if (isFolder) visit(path, ignored);
      else if (!target || isInside(tree.root, target)) files.push(file);
      else skips.push({ file, reason: 'unreadable', extension, detail: 'it is a link that leaves the workspace' });
    }
    onListed?.(files.length);
  };

  visit('', profile.ignoredBy && ignoredIn(tree.root, profile.ignoredBy === 'git', tree.part?.isListedByGit));
  if (tree.edited) {
    const isSkipped = skippedByPathIn(tree);
    const isWanted = (file: string) => isTarget(file) && isInPart(file) && !isSkipped(file);
    for (const file of tree.edited.keys()) if (isWanted(file) && !existsSync(`${tree.root}/${file}`)) files.push(file);
  }
  return { files, skips };
}

function readFolder(root: string, prefix: string, outer: Ignored | undefined, listing: Listing): Folder | Skip {
  try {
    const path = `${root}/${prefix}`;
    const entries = remember(listing.entries, path, () =>
      readdirSync(path, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name)),
    );
    return { entries, ignored: outer?.enter(prefix, entries) };
  } catch (error) {
    if (error instanceof RulesealError) throw error;
    return { file: prefix || './', reason: 'unreadable', detail: systemCodeOf(error) ?? messageOf(error) };
  }
}

function linkedFileOf(root: string, link: string): string | undefined {
  const target = withoutLinks(join(root, link));
  return attempt(() => statSync(target).isFile()) ? target : undefined;
}

/** Why an entry is skipped whatever it holds. A folder's path ends with a slash. */
function nameFilterOf(tree: Tree): (path: string, name: string) => SkipReason | undefined {
  const { skips } = scanProfile(tree.scanner);
  if (skips) return (path) => (skips.test(path) ? 'excluded' : undefined);
  const isExcluded = excludeFilterOf(tree);
  const artifacts = new Set([tree.artifacts ?? [], tree.otherArtifacts ?? []].flat());
  return (path, name) => {
    const isFolder = path.endsWith('/');
    if (isFolder && VERSION_CONTROL.has(name)) return 'version_control';
    if (isFolder && artifacts.has(path.slice(0, -1))) return 'artifacts';
    if (isExcluded(path)) return 'excluded';
    if (tree.settings.include_vendored) return undefined;
    if (isFolder) return VENDORED.has(name) ? 'vendored' : undefined;
    return MINIFIED.test(name) ? 'minified' : undefined;
  };
}

function excludeFilterOf({ root, settings, excludeFrom = root }: Tree): (path: string) => boolean {
  if (settings.exclude.length === 0) return () => false;
  const patterns = gitignore(settings.exclude.join('\n'));
  if (excludeFrom === root) return (path) => patterns.ignores(path);
  return (path) => {
    const whole = join(root, path);
    if (isInside(whole, excludeFrom)) return false;
    const own = withSlashes(relative(excludeFrom, whole)) + (path.endsWith('/') ? '/' : '');
    // Outside that folder, only a pattern that holds at any depth can match.
    return patterns.ignores(isInside(excludeFrom, whole) ? own : `\0/\0/${path}`);
  };
}

/** Tells the files that a walk leaves out by their path alone, whether they exist or not. */
export function skippedByPathIn(tree: Tree): (file: string) => boolean {
  const skippedByName = nameFilterOf(tree);
  return (file) =>
    file.split('/').some((name, index, names) => {
      const path = names.slice(0, index + 1).join('/');
      return skippedByName(path === file ? path : `${path}/`, name) !== undefined;
    });
}

/** Checks that there is a folder to scan. `fix` says how the user names another one. */
export function openTree(path: string, artifactsDir: string | undefined, settings: ScanSettings, fix: string): Tree {
  if (!isFolder(path)) fail('INPUT_NOT_FOUND', `the workspace ${path} is not a folder. ${fix}`);
  const root = realpathSync(path);
  const inside =
    artifactsDir !== undefined && isFolder(artifactsDir) ? relative(root, realpathSync(artifactsDir)) : undefined;
  return { root, artifacts: inside && withSlashes(inside), settings };
}
