import { statSync } from 'node:fs';
import * as z from 'zod';
import { digest, sha256 } from '../../core/hash.js';
import { CodeFiles } from '../../languages/code-files.js';
import { LANGUAGES } from '../../languages/table.js';
import type { Tree } from '../../scan/walk.js';
import { readRecord, writeRecord } from '../../sources/packages/cache.js';
import type { Versions } from '../../sources/packages/package-set.js';
import { packageFile, VERSION } from '../../store/environment.js';
import type { OnVisit } from './compare.js';
import { produceDifference } from './produce.js';
import { findSpelled, spellingSchema } from './spelling.js';

const PART = 'differences';
const keptSchema = z
  .object({ text: z.string(), hash: z.string(), spellings: z.array(spellingSchema), spelled: z.array(z.boolean()) })
  .refine(({ text, hash }) => sha256(text) === hash);

/** The text of a difference. One from the user's cache serves if the code spells the same of the changed names as it did then. */
export async function findDifference(versions: Versions, title: string, tree: Tree, onVisit: OnVisit): Promise<string> {
  const row = LANGUAGES.find(({ names }) => names.includes(versions.language));
  const listInputs = await row?.loadApiInputs?.();
  if (!row || !listInputs) return (await produceDifference(versions, title, tree, onVisit)).text;
  // Builds from git share a version. The paths of the two sides hold the hashes of their files.
  const build = [VERSION, statSync(packageFile('dist/cli/main.js')).mtimeMs];
  const files = new CodeFiles(tree, row.extensions);
  const key = [build, title, versions, listInputs(versions.old, files)];
  const kept = readRecord(key, keptSchema, PART);
  if (kept && digest(findSpelled(kept.spellings, files)) === digest(kept.spelled)) return kept.text;
  const difference = await produceDifference(versions, title, tree, onVisit);
  writeRecord(key, { ...difference, hash: sha256(difference.text) }, PART);
  return difference.text;
}
