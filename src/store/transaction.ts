import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { isArtifactName } from '../core/artifact-names.js';
import { FORMAT_VERSION, formatVersion, parseShape } from '../core/shape.js';
import {
  failToWrite,
  moveIntoPlace,
  parseJsonBytes,
  readIfPresent,
  syncFolder,
  writeAtomically,
  writeSynced,
  writeTarget,
} from './files.js';

/** New content by file name; null removes the file. */
export type Changes = ReadonlyMap<string, Buffer | null>;

const STAGE = '.ruleseal-stage';
const JOURNAL = 'journal.json';

const journalSchema = z.object({
  schema_version: formatVersion,
  /** The staged content of each lies under its position in this list. */
  changes: z.array(
    z.object({ name: z.string().refine(isArtifactName, 'must name a file of the run'), remove: z.boolean() }),
  ),
});
type Journal = z.infer<typeof journalSchema>;

/**
 * Changes several files as one. Everything is written and synced in a staging folder first, and the journal last.
 * Before the journal exists nothing has changed; once it does, only renames remain, and whoever comes next does them.
 */
export function commitChanges(dir: string, changes: Changes): void {
  const stage = join(dir, STAGE);
  const entries = [...changes];
  const journal: Journal = {
    schema_version: FORMAT_VERSION,
    changes: entries.map(([name, content]) => ({ name, remove: content === null })),
  };
  try {
    mkdirSync(stage);
    for (const [position, [name, content]] of entries.entries()) {
      if (name.includes('/')) mkdirSync(dirname(join(dir, name)), { recursive: true });
      if (content) writeSynced(join(stage, String(position)), content, writeTarget(join(dir, name), dirname(dir)));
    }
    writeAtomically(join(stage, JOURNAL), JSON.stringify(journal));
  } catch (error) {
    rmSync(stage, { recursive: true, force: true });
    failToWrite(dir, error);
  }
  finishInterruptedCommit(dir);
}

/** Call it with the lock held. It completes a commit that has its journal, and discards one that has none. */
export function finishInterruptedCommit(dir: string): void {
  const stage = join(dir, STAGE);
  if (!existsSync(stage)) return;
  const changes = readJournal(dir)?.changes ?? [];
  try {
    // Removals first: where the file system ignores case, a removed name may be a written one too.
    const anyMoved = changes.some(({ remove }, position) => !remove && !existsSync(join(stage, String(position))));
    for (const { name, remove } of anyMoved ? [] : changes) if (remove) rmSync(join(dir, name), { force: true });
    for (const [position, { name, remove }] of changes.entries()) {
      const staged = join(stage, String(position));
      if (!remove && existsSync(staged)) moveIntoPlace(staged, writeTarget(join(dir, name), dirname(dir)));
    }
    for (const folder of new Set(changes.map(({ name }) => dirname(join(dir, name))))) syncFolder(folder);
    rmSync(stage, { recursive: true, force: true });
  } catch (error) {
    failToWrite(dir, error);
  }
}

export function hasInterruptedCommit(dir: string): boolean {
  return existsSync(join(dir, STAGE, JOURNAL));
}

function readJournal(dir: string): Journal | undefined {
  const path = join(dir, STAGE, JOURNAL);
  const content = readIfPresent(path);
  return content && parseShape(journalSchema, parseJsonBytes(content, path), 'STATE_CORRUPT', path, `Delete ${STAGE}.`);
}
