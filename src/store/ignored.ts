import { type Dirent, readFileSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import { decodeText } from './decode.js';
import { ignoredBelow } from './git-files.js';

/** Tells what is ignored in one folder of a walk. Paths are from the walk's root, and a folder's ends with a slash. */
export interface Ignored {
  has(path: string): boolean;
  /** For a folder below, whose entries have just been read. */
  enter(prefix: string, entries: readonly Dirent[]): Ignored;
}

/**
 * Git decides wherever it has a say. Elsewhere, and everywhere without `asksGit`, the `.gitignore` files below the root do.
 * With `isListedByGit`, the walk takes only what git has listed, and only a nested repository is asked.
 */
export function ignoredIn(root: string, asksGit: boolean, isListedByGit = false): Ignored {
  const byGit = (prefix: string, entries: readonly Dirent[]): Ignored | undefined => {
    const isTop = prefix === '' || entries.some(({ name }) => name === '.git');
    if (!asksGit || !isTop) return undefined;
    const listed = isListedByGit && !prefix ? [] : ignoredBelow(prefix ? `${root}/${prefix.slice(0, -1)}` : root);
    if (!listed) return undefined;
    const paths = new Set(listed.map((path) => prefix + path));
    const own: Ignored = { has: (path) => paths.has(path), enter: (...folder) => byGit(...folder) ?? own };
    return own;
  };
  const byFiles = (nearestFirst: readonly IgnoreFile[]): Ignored => ({
    has: (path) => isIgnored(path, nearestFirst),
    enter(prefix, entries) {
      const hasOwn = entries.some((entry) => entry.name === '.gitignore' && entry.isFile());
      const read = () => ({ prefix, rules: gitignore(decodeText(readFileSync(`${root}/${prefix}.gitignore`))) });
      return byGit(prefix, entries) ?? byFiles(hasOwn ? [read(), ...nearestFirst] : nearestFirst);
    },
  });
  return byFiles([]);
}

interface IgnoreFile {
  /** Its folder, as a prefix of the paths below it. */
  prefix: string;
  rules: Ignore;
}

export function gitignore(text: string): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
}

/** The nearest file that has an opinion decides, as in git. */
function isIgnored(path: string, nearestFirst: readonly IgnoreFile[]): boolean {
  for (const [index, { prefix, rules }] of nearestFirst.entries()) {
    const { ignored, unignored } = rules.test(path.slice(prefix.length));
    if (ignored) return true;
    if (!unignored) continue;
    // The outer files would go on ignoring all that lies below a folder that this one brings back.
    for (const outer of path.endsWith('/') ? nearestFirst.slice(index + 1) : []) {
      outer.rules.add(`!/${path.slice(outer.prefix.length).replace(/[\\*?[\]]/g, '\\$&')}`);
    }
    return false;
  }
  return false;
}
