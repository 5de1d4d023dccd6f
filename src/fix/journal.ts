import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { sha256 } from '../core/hash.js';
import { attempt, fail } from '../core/problems.js';
import { sha256Hex } from '../core/shape.js';
import type { CommonOptions } from '../store/environment.js';
import { moveIntoPlace, readIfPresent } from '../store/files.js';
import { withLock } from '../store/lock.js';
import { isInside, withoutLinks } from '../store/paths.js';
import { finishStage, readJournal, stagedAt, writeStage } from '../store/transaction.js';

const STAGE = '.ruleseal-fix';

/** `was` is the hash of the bytes that a staged file replaces. */
const journalSchema = z.array(z.object({ file: z.string(), was: sha256Hex }));

/** A file is replaced by another, which must be able to take its place in every way. */
export function whyUnwritable(path: string): string | undefined {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return 'it is no regular file';
  const mayWrite = (one: string) => attempt(() => fs.accessSync(one, fs.constants.W_OK) ?? true);
  if (!(stats.mode & 0o200) || !mayWrite(path)) return 'it is read-only';
  if (!mayWrite(dirname(path))) return 'its folder is read-only';
  if (stats.nlink > 1) return 'it has a second hard link, which would keep the old text';
  const user = process.geteuid?.();
  const isOwn = stats.uid === user && [process.getegid?.(), ...(process.getgroups?.() ?? [])].includes(stats.gid);
  return !user || isOwn ? undefined : 'it belongs to another user or group, which could not be kept';
}

/** Replaces several files as one, each of which still has its `original` bytes. Hold the lock. */
export function replaceTogether(root: string, files: readonly { file: string; original: Buffer; bytes: Buffer }[]) {
  const staged = files.map(({ file, bytes }) => ({ content: bytes, target: join(root, file) }));
  const journal = files.map(({ file, original }) => ({ file, was: sha256(original) }));
  writeStage(join(root, STAGE), staged, journal, 0o700);
  finishReplacing(root);
}

/** Completes what a killed `--fix` had begun to write. Returns whether there was any such thing. */
export async function finishInterruptedFix(root: string, options: CommonOptions): Promise<boolean> {
  if (!fs.existsSync(join(root, STAGE))) return false;
  await withLock(root, options, () => finishReplacing(root));
  return true;
}

/** Completes a replacement that has its journal, and discards one that has none. Hold the lock. */
function finishReplacing(root: string): void {
  const stage = join(root, STAGE);
  const fix = `Look at what git shows as changed, then delete ${stage}.`;
  const pending = (readJournal(stage, journalSchema, fix) ?? [])
    .map(({ file, was }, position) => ({ file, was, staged: stagedAt(stage, position), target: join(root, file) }))
    .filter(({ staged }) => fs.lstatSync(staged, { throwIfNoEntry: false })?.isFile());
  // A journal may have come with a clone, so it can only replace the very bytes that it names, within this folder.
  for (const { file, was, target } of pending) {
    const isOurs =
      isInside(root, withoutLinks(target)) && !/(?:^|[/\\])\.git[/\\]/i.test(withoutLinks(target).slice(root.length));
    if (!isOurs || whyUnwritable(target) || sha256(readIfPresent(target) ?? '') !== was)
      fail('STATE_CORRUPT', `an interrupted --fix cannot be finished, because ${file} has changed since. ${fix}`);
  }
  const targets = pending.map(({ target }) => target);
  finishStage(stage, targets, () => {
    for (const { staged, target } of pending) {
      const { uid, gid, mode } = fs.statSync(target);
      moveIntoPlace(keepOwner(staged, uid, gid), target);
      // A move to another file system makes a new file, and a change of owner clears the bits above the usual nine.
      fs.chmodSync(keepOwner(target, uid, gid), mode & 0o7777);
    }
  });
}

function keepOwner(path: string, uid: number, gid: number): string {
  const now = fs.statSync(path);
  if (now.uid !== uid || now.gid !== gid) fs.chownSync(path, uid, gid);
  return path;
}
