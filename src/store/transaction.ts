import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { isArtifactName } from '../core/artifact-names.js';
import { FORMAT_VERSION, formatVersion, parseShape } from '../core/shape.js';
import {
  failToWrite,
  makeFolder,
  moveIntoPlace,
  parseJsonBytes,
  readIfPresent,
  syncFolder,
  writeAtomically,
  writeSynced,
  writeTarget,
} from './files.js';
import { isLink } from './paths.js';

/** New content by file name; null removes the file. */
export type Changes = ReadonlyMap<string, Buffer | null>;

const STAGE = '.ruleseal-stage';

const journalSchema = z.object({
  schema_version: formatVersion,

  changes: z.array(
    z.object({ name: z.string().refine(isArtifactName, 'must name a file of the run'), remove: z.boolean() }),
  ),
});

/** Changes several files of a run as one. Hold the lock. */
export function commitChanges(dir: string, changes: Changes): void {
  const entries = [...changes];
  for (const [name] of entries) if (name.includes('/')) makeFolder(dirname(join(dir, name)), dir);
  const files = entries.map(([name, content]) => content && { content, target: targetIn(dir, name) });
  const listed = entries.map(([name, content]) => ({ name, remove: content === null }));
  writeStage(join(dir, STAGE), files, { schema_version: FORMAT_VERSION, changes: listed });
  finishInterruptedCommit(dir);
}

const targetIn = (dir: string, name: string) => writeTarget(join(dir, name), dirname(dir));

/** Call it with the lock held. It completes a commit that has its journal, and discards one that has none. */
export function finishInterruptedCommit(dir: string): void {
  const stage = join(dir, STAGE);
  if (!existsSync(stage)) return;
  const { changes = [] } = readJournal(stage, journalSchema, `Delete ${STAGE}.`) ?? {};
  const paths = changes.map(({ name }) => join(dir, name));
  finishStage(stage, paths, () => {
    // Removals first: where the file system ignores case, a removed name may be a written one too.
    const anyMoved = changes.some(({ remove }, position) => !remove && !existsSync(stagedAt(stage, position)));
    for (const { name, remove } of anyMoved ? [] : changes) if (remove) rmSync(join(dir, name), { force: true });
    for (const [position, { name, remove }] of changes.entries()) {
      const staged = stagedAt(stage, position);
      if (!remove && existsSync(staged)) moveIntoPlace(staged, targetIn(dir, name));
    }
  });
}

export function hasInterruptedCommit(dir: string): boolean {
  return existsSync(join(dir, STAGE, JOURNAL));
}

const JOURNAL = 'journal.json';

/** Where the new content lies for the file at that position in the journal. */
export const stagedAt = (stage: string, position: number) => join(stage, String(position));

/**
 * The first half of changing several files as one: all are written and synced in a staging folder, and the journal last.
 * Before the journal exists nothing has changed. Once it does, only renames remain, and whoever comes next does them.
 */
export function writeStage(stage: string, files: readonly (StagedFile | null)[], journal: object, mode?: number): void {
  try {
    mkdirSync(stage, { mode });
    for (const [at, file] of files.entries()) if (file) writeSynced(stagedAt(stage, at), file.content, file.target);
    writeAtomically(join(stage, JOURNAL), JSON.stringify(journal));
  } catch (error) {
    rmSync(stage, { recursive: true, force: true });
    failToWrite(dirname(stage), error);
  }
}

type StagedFile = { content: Buffer; target: string };

/** Undefined for a stage that was never completed, and for a link in place of one. */
export function readJournal<Journal>(stage: string, schema: z.ZodType<Journal>, fix: string): Journal | undefined {
  const path = join(stage, JOURNAL);
  const content = isLink(stage) ? undefined : readIfPresent(path);
  return content && parseShape(schema, parseJsonBytes(content, path), 'STATE_CORRUPT', path, fix);
}

/** The second half: `move` puts the staged files at their `paths`. The stage goes only when that is durable. */
export function finishStage(stage: string, paths: readonly string[], move: () => void): void {
  try {
    move();
    for (const folder of new Set(paths.map(dirname))) syncFolder(folder);
    rmSync(stage, { recursive: true, force: true });
  } catch (error) {
    failToWrite(dirname(stage), error);
  }
}
