import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../core/hash.js';
import { LIMITS, mebibytes } from '../../core/limits.js';
import { oncePer } from '../../core/maps.js';
import { fail, messageOf, RulesealError } from '../../core/problems.js';
import { compareText, withCommas } from '../../core/text.js';
import { isInside } from '../../store/paths.js';

/** By relative path, with slashes. */
export type Files = Map<string, Buffer>;

/** Whether the tools read a file, only need to see that it is there, or have no use for it. */
export type Selection = (name: string) => 'content' | 'name' | undefined;

const ABOUT_CHANGES = /(?<![a-z])(?:change(?:s|log)|history|migrat|upgrad|breaking|release|news(?![a-z]))/i;

/** A changelog or a migration guide, by its own name or its folder's. */
export function isDocument(name: string): boolean {
  return (/\.(?:mdx?|markdown|rst|txt|adoc)$/i.test(name) || /^[A-Z]+$/.test(name)) && ABOUT_CHANGES.test(name);
}

export function isJar(name: string): boolean {
  return /\.jar$/i.test(name);
}

/** Line ends do not count, as git changes them in a folder that it checks out. Nor does the name of a jar. */
export function hashFiles(files: Files): string {
  const entries = [...files].sort(([a], [b]) => compareText(a, b));
  const [only] = entries;
  if (only && entries.length === 1 && isJar(only[0])) return sha256(only[1]);
  return sha256(entries.map(([name, bytes]) => `${isJar(name) ? sha256(bytes) : hashText(bytes)} ${name}`).join('\n'));
}

/** A file is hashed for its package's pin, and again for the folder that it is laid out in. */
const hashText = oncePer((bytes: Buffer) =>
  sha256(bytes.includes(13) ? Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1') : bytes),
);

/** Gives a function that counts one file of a package, and refuses the package once it is past a limit. */
export function startCounting(shownAs: string): (bytes: number) => void {
  let [files, total] = [0, 0];
  const refuse = (what: string) =>
    fail('LIMIT_EXCEEDED', `${shownAs} holds more than ${what}. Name a smaller package.`);
  return (bytes) => {
    total += bytes;
    if (++files > LIMITS.packageFiles) refuse(`${withCommas(LIMITS.packageFiles)} files`);
    if (total > LIMITS.unpackedBytes) refuse(mebibytes(LIMITS.unpackedBytes));
  };
}

export function refuseEscape(shownAs: string, entry: string): never {
  return fail(
    'PACKAGE_REFUSED',
    `${shownAs} holds ${entry}, which leads out of its folder. Get it from a source that you trust.`,
  );
}

export function readArchiveFile(path: string): Buffer {
  return reading(path, () => {
    if (statSync(path).size > LIMITS.archiveBytes)
      fail('LIMIT_EXCEEDED', `${path} is larger than ${mebibytes(LIMITS.archiveBytes)}. Name a smaller package.`);
    return readFileSync(path);
  });
}

const NOT_ITS_OWN = ['node_modules', '__pycache__', '.git'];

/**
 * Reads the files and folders `roots` of `folder`. Some installers link every file to a store of their own, so only
 * the links of an installed package may lead out of it.
 */
export function readFolder(folder: string, select: Selection, isInstalled: boolean, roots = ['']): Files {
  const files: Files = new Map();
  const count = startCounting(folder);
  const visit = (name: string, above: readonly string[], listed?: Dirent) => {
    if (listed?.isFile() && !select(name)) return;
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    const wanted = stats?.isFile() && select(name);
    if (!stats || !(wanted || stats.isDirectory())) return;
    // Only a link can lead elsewhere than its folder does.
    const real = listed?.isSymbolicLink() === false ? join(above.at(-1) ?? '', listed.name) : realpathSync.native(path);
    if (!isInstalled && !isInside(above[0] ?? realpathSync.native(folder), real))
      refuseEscape(folder, `the link ${name}`);
    count(wanted === 'content' ? stats.size : 0);
    if (wanted) files.set(name, wanted === 'content' ? readFileSync(path) : Buffer.alloc(0));
    else if (!above.includes(real))
      for (const entry of readdirSync(path, { withFileTypes: true }))
        if (!NOT_ITS_OWN.includes(entry.name))
          visit(name ? `${name}/${entry.name}` : entry.name, [...above, real], entry);
  };
  for (const root of roots) reading(folder, () => visit(root, []));
  return files;
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof RulesealError) throw error;
    return fail('READ_FAILED', `${path} could not be read: ${messageOf(error)}. Check its permissions.`, error);
  }
}
