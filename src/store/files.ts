import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { decodeText } from '../core/decode.js';
import { LIMITS, mebibytes } from '../core/limits.js';
import { parseJson } from '../core/parse-json.js';
import { type ErrorCode, fail, messageOf, RulesealError, systemCodeOf } from '../core/problems.js';

/** Undefined when there is no such file. Any other failure is an error, never an absence. */
export function readIfPresent(path: string): Buffer | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isDirectory()) fail('READ_FAILED', `${path} is a folder. Name a file.`);
    if (stats.size > LIMITS.jsonBytes) {
      fail('LIMIT_EXCEEDED', `${path} is larger than ${mebibytes(LIMITS.jsonBytes)}. Split the run into smaller ones.`);
    }
    return readFileSync(path);
  } catch (error) {
    if (error instanceof RulesealError) throw error;
    if (systemCodeOf(error) === 'ENOENT' || systemCodeOf(error) === 'ENOTDIR') return undefined;
    return fail('READ_FAILED', `${path} could not be read: ${messageOf(error)}. Check its permissions.`, error);
  }
}

export function readRequired(path: string, what: string, code: ErrorCode = 'INPUT_NOT_FOUND'): Buffer {
  return readIfPresent(path) ?? fail(code, `the ${what} ${path} does not exist. Check the path.`);
}

export function parseJsonBytes(content: Buffer, where: string): unknown {
  return parseJson(decodeText(content), where);
}

export function writeSynced(path: string, content: string | Uint8Array): void {
  const descriptor = openSync(path, 'w');
  try {
    writeFileSync(descriptor, content);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Makes the renames in a folder durable. Windows cannot open a folder, and needs no such step. */
export function syncFolder(path: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Replaces one file outside a run's transaction: a reader sees the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeSynced(temporary, content);
    renameSync(temporary, path);
    syncFolder(dirname(path));
  } catch (error) {
    if (systemCodeOf(error) !== 'ENOTDIR') rmSync(temporary, { force: true });
    failToWrite(path, error);
  }
}

export function writeIfChanged(path: string, text: string): void {
  if (readIfPresent(path)?.toString() === text) return;
  makeFolder(dirname(path));
  writeAtomically(path, text);
}

/** Makes a folder with its parents. A failure names `shownAs`, the path that the user knows. */
export function makeFolder(folder: string, shownAs = folder): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    failToWrite(shownAs, error);
  }
}

const WRITE_ADVICE: Record<string, string> = {
  ENOSPC: 'the disk is full. Free some space',
  EDQUOT: 'the disk quota is used up. Free some space',
  EFBIG: 'the file is larger than this system allows. Raise the limit',
  EACCES: 'permission is denied. Make it writable',
  EPERM: 'permission is denied. Make it writable',
  EROFS: 'the file system is read-only. Make it writable',
  ENOENT: 'its folder does not exist. Create it',
  ENOTDIR: 'a part of the path is a file. Choose another path',
  EEXIST: 'a file stands where a folder is needed. Choose another path',
};

export function failToWrite(path: string, error: unknown): never {
  if (error instanceof RulesealError) throw error;
  const advice = WRITE_ADVICE[systemCodeOf(error) ?? ''] ?? `${messageOf(error)}. Mend that`;
  return fail(
    'WRITE_FAILED',
    `${path} could not be written: ${advice} and run the command again; no earlier work is lost.`,
    error,
  );
}
