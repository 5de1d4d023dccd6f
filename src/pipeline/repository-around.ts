import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the git work tree that a folder lies in, found without starting git. */
export function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}
