import { createHash } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isObject, objectOf, objectsOf, omit } from '../../../core/json.js';
import { maskText } from '../../../core/secrets.js';
import { FORMAT_VERSION, parseShape } from '../../../core/shape.js';
import { nowMs } from '../../../store/environment.js';
import {
  failToWrite,
  makeFolder,
  moveIntoPlace,
  parseJsonBytes,
  readRequired,
  writeTarget,
} from '../../../store/files.js';
import type { ConfirmLock } from '../../../store/lock.js';
import type { Candidate } from '../../corrections/cues.js';
import { streamJson } from '../../transcripts/json-streams.js';
import { speechIn } from '../../transcripts/speech.js';
import type { Turn } from '../../transcripts/turn.js';
import { textOf, timeOf, toBefore, toSaid } from '../../transcripts/utterance.js';
import { toCorrection } from './patterns.js';
import { correctionsFileSchema, NO_PIPELINE } from './shapes.js';

/** The file, streamed. Unless `withOurs`, the candidates that ruleseal wrote are left out as they come. */
export async function readCandidatesFile(path: string, withOurs: boolean): Promise<unknown> {
  let file: unknown;
  const isWhole = await streamJson(path, ['$', '$.corrections.*'], true, ({ value, parent }) => {
    if (!Array.isArray(parent)) file = value;
    else if (!withOurs && objectOf(value).ruleseal) parent.pop();
  });
  // Damaged JSON is parsed again as a whole, which fails with the line and the column.
  return isWhole && file !== undefined ? file : readJsonFile(path);
}

function readJsonFile(path: string): unknown {
  return parseJsonBytes(readRequired(path, 'file'), path);
}

/** chat-arch's candidates keep their ids. They have no time, so the manifest of a data directory that was named gives it. */
export function turnsOfCandidates(value: unknown, path: string, isNamed: (path: string) => boolean): Turn[] {
  const { corrections } = parseShape(correctionsFileSchema, value, 'INPUT_MALFORMED', path);
  const manifest = join(dirname(dirname(path)), 'manifest.json');
  const hasManifest = basename(dirname(path)) === 'analysis' && isNamed(manifest) && existsSync(manifest);
  const sessions = new Map(
    objectsOf(hasManifest && objectOf(readJsonFile(manifest)).sessions).map((one) => [one.id, one]),
  );
  return corrections.flatMap(
    ({ id, sessionId, userTurnIndex = 0, excerpt, signals = [], ruleseal, ...rest }): Turn | [] => {
      const speech = speechIn(excerpt);
      const { startedAt, updatedAt, cwd, cwdKind } = sessions.get(sessionId) ?? {};
      if (!speech) return [];
      return {
        id,
        session: sessionId,
        index: userTurnIndex,
        at: ruleseal?.at ?? timeOf(updatedAt ?? startedAt),
        cwd:
          ruleseal?.cwd ?? (cwdKind === 'vm' || textOf(cwd)?.startsWith('/sessions/') ? null : (textOf(cwd) ?? null)),
        channel: ruleseal?.channel ?? 'prompt',
        text: toSaid(speech.text),
        before: toBefore(rest.precedingAssistantExcerpt ?? undefined),
        stopped: false,
        rejected: ruleseal?.rejected,
        signals: signals.map((signal) => ({ ...signal, phrase: maskText(signal.phrase) })),
      };
    },
  );
}

/**
 * Writes the candidates as `scan` finds them, one to a line, so that their number costs no memory. Our own earlier
 * ones give way, and those of another tool stay. If nothing is new, the file stays as it is.
 */
export async function writeCandidates<Result extends { sessions: readonly string[]; stats: object }>(
  path: string,
  confirmLock: ConfirmLock,
  scan: (add: (found: readonly Candidate[]) => void) => Promise<Result>,
): Promise<Result> {
  const value = existsSync(path) ? await readCandidatesFile(path, false) : { corrections: [] };
  const present = parseShape(correctionsFileSchema, value, 'INPUT_MALFORMED', path, 'Correct it, or move it away.');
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
