import { appendFileSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { folder, git } from './race.js';

const EDITED_FILES = 10;

/** A copy of the tree as a repository, in which ten files, evenly spread, have a new last line since the commit. */
export function editedCopyOf(tree, extension) {
  const cwd = join(folder, 'edited');
  cpSync(tree, cwd, { recursive: true, preserveTimestamps: true });
  git(cwd, 'init');
  git(cwd, 'add', '--force', '.');
  git(cwd, '-c', 'gc.auto=0', 'commit', '--quiet', '--no-verify', '--no-gpg-sign', '--message', 'The tree');
  const files = readdirSync(cwd, { recursive: true }).filter((name) => name.endsWith(extension));
  files.sort();
  for (let index = 0; index < EDITED_FILES; index++)
    appendFileSync(join(cwd, files[Math.floor(((index + 0.5) * files.length) / EDITED_FILES)]), '\n// Edited.\n');
  return cwd;
}
