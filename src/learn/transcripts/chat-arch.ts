import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { objectOf, objectsOf } from '../../core/json.js';
import { LIMITS, mebibytes } from '../../core/limits.js';
import { parseJson } from '../../core/parse-json.js';
import { fail } from '../../core/problems.js';
import { maskText } from '../../core/secrets.js';
import { parseShape } from '../../core/shape.js';
import { decodeText } from '../../store/decode.js';
import { correctionsFileSchema } from '../formats/chat-arch.js';
import { streamJson } from './json-streams.js';
import { speechIn } from './speech.js';
import type { Turn } from './turn.js';
import { textOf, timeOf, toBefore, toSaid } from './utterance.js';

/** The file, streamed. Unless `withOurs`, the candidates that ruleseal wrote are left out as they come. */
export async function readCandidatesFile(path: string, withOurs: boolean): Promise<unknown> {
  let file: unknown;
  const isWhole = await streamJson(path, ['$', '$.corrections.*'], true, ({ value, parent }) => {
    if (!Array.isArray(parent)) file = value;
    else if (!withOurs && objectOf(value).ruleseal) parent.pop();
  });
  // The other parser says what is wrong, and where.
  return isWhole && file !== undefined ? file : readJsonFile(path);
}

function readJsonFile(path: string): unknown {
  if (statSync(path).size > LIMITS.jsonBytes) {
    const cause = `${path} is larger than ${mebibytes(LIMITS.jsonBytes)}`;
    fail('LIMIT_EXCEEDED', `${cause}. Move it away, or name the transcripts themselves.`);
  }
  return parseJson(decodeText(readFileSync(path)), path);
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
