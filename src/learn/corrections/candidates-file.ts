import { createHash } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isObject, omit } from '../../core/json.js';
import { FORMAT_VERSION, parseShape } from '../../core/shape.js';
import { nowMs } from '../../store/environment.js';
import { failToWrite, makeFolder, moveIntoPlace, writeTarget } from '../../store/files.js';
import type { ConfirmLock } from '../../store/lock.js';
import { type CorrectionsFile, correctionsFileSchema } from '../formats/chat-arch.js';
import { NO_PIPELINE } from '../formats/chat-arch-files.js';
import { toCorrection } from '../formats/chat-arch-patterns.js';
import { readCandidatesFile } from '../transcripts/chat-arch.js';
import type { Candidate } from './cues.js';

export interface Scanned {
  sessions: readonly string[];
  stats: object;
}

/**
 * Writes the candidates as `scan` finds them, one to a line, so that their number costs no memory. Our own earlier
 * ones give way, and those of another tool stay. If nothing is new, the file stays as it is.
 */
export async function writeCandidates<Result extends Scanned>(
  path: string,
  confirmLock: ConfirmLock,
  scan: (add: (found: readonly Candidate[]) => void) => Promise<Result>,
): Promise<Result> {
  const value = existsSync(path) ? await readCandidatesFile(path, false) : { corrections: [] };
  const present: CorrectionsFile = parseShape(
    correctionsFileSchema,
    value,
    'INPUT_MALFORMED',
    path,
    'Correct it, or move it away.',
  );
  const taken = new Set(present.corrections.map(({ id }) => id));
  const scratch = join(dirname(path), `_${basename(path)}`);
  const hash = createHash('sha256');
  const writing = <T>(step: () => T): T => {
    try {
      return step();
    } catch (error) {
      return failToWrite(path, error);
    }
  };
  makeFolder(dirname(path));
  const descriptor = writing(() => openSync(scratch, 'w'));
  let count = 0;
  const put = (text: string) => {
    hash.update(text);
    writing(() => writeFileSync(descriptor, text));
  };
  const putAll = (corrections: readonly object[]) =>
    put(corrections.map((one) => `${count++ > 0 ? ',' : ''}\n    ${JSON.stringify(one)}`).join(''));
  try {
    put(`{\n  "schema_version": ${FORMAT_VERSION},\n  "corrections": [`);
    putAll(present.corrections);
    const result = await scan((found) =>
      putAll(found.filter(({ id }) => !taken.has(id)).map((one) => toCorrection(one, null))),
    );
    const digest = hash.copy().update(JSON.stringify(result.stats)).digest('hex');
    if (isObject(present.ruleseal) && present.ruleseal.digest === digest) return result;
    const rest = {
      patterns: [],
      pipeline: NO_PIPELINE,
      heuristicRecallVersion: 2,
      ...omit(present, ['schema_version', 'corrections']),
      generatedAt: nowMs(),
      scannedSessionIds: [...new Set([...(present.scannedSessionIds ?? []), ...result.sessions])],
      ruleseal: { ...result.stats, digest },
    };
    put(`\n  ],${JSON.stringify(rest, null, 2).slice(1)}\n`);
    writing(() => fsyncSync(descriptor));
    confirmLock();
    writing(() => moveIntoPlace(scratch, writeTarget(path)));
    return result;
  } finally {
    closeSync(descriptor);
    rmSync(scratch, { force: true });
  }
}
