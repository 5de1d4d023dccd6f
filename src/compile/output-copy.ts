import { basename, dirname, join, resolve } from 'node:path';
import type * as z from 'zod';
import { FILES } from '../core/artifact-names.js';
import { collecting, fail } from '../core/problems.js';
import { makeFolder, parseJsonBytes, readIfPresent, writeAtomically, writeTarget } from '../store/files.js';
import { isInside, withoutLinks } from '../store/paths.js';
import type { Run } from './run.js';

/**
 * Writes the copy that `--output` asks for. It replaces only an earlier file of the same kind, and never one of the
 * run's own files or of the code that is measured. `own` is where the run keeps this content itself.
 */
export function writeCopy(run: Run, output: string, own: string, text: string, kind: z.ZodType): void {
  const path = withoutLinks(writeTarget(resolve(run.place.cwd, output)));
  const dir = withoutLinks(run.place.dir);
  if (path === join(dir, own)) return;
  const refuse = (why: string) => fail('OUTPUT_REFUSED', `--output ${output} ${why}. Choose another path.`);
  const name = basename(path);
  if (dirname(path) === dir && (/^0[01][.-]/.test(name) || Object.values<string>(FILES).includes(name)))
    refuse("is named like one of the run's own files");
  if (isInside(withoutLinks(run.workspacePath), path) && !isInside(dir, path))
    refuse('lies in the workspace, which is never written to');
  const present = readIfPresent(path);
  if (present?.length && !kind.safeParse(collecting([], () => parseJsonBytes(present, output))).success)
    refuse('would overwrite a file of another kind');
  makeFolder(dirname(path), path);
  writeAtomically(path, text);
}
