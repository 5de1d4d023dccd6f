import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { h16 } from '../../core/hash.js';
import { objectOf } from '../../core/json.js';
import { callsExtensionOf, type Tool } from '../../core/rules/tool-calls.js';
import { failToWrite, makeFolder } from '../../store/files.js';
import { fingerprintOf } from '../transcripts/copies.js';
import { readTranscripts } from '../transcripts/read.js';
import type { Transcripts } from '../transcripts/transcripts.js';
import { Forks } from '../transcripts/turn.js';
import type { Listener } from '../transcripts/utterance.js';
import { toCallLines, toolOf } from './call-lines.js';

const FILE_CHARS = 1024 * 1024;

/** The lines of each call that counts, once however many files hold it, in files by session and tool. Gives the number of calls. */
export async function storeCalls(transcripts: Transcripts, tools: readonly Tool[], folder: string): Promise<number> {
  const scratch = join(dirname(folder), '_calls');
  rmSync(scratch, { recursive: true, force: true });
  makeFolder(scratch);
  const seen = new Set<number>();
  const sizes = new Map<string, number>();
  let stored = 0;
  const onCall: Listener['call'] = (id, session, name, input, cwd) => {
    const { file_path: file } = objectOf(input);
    const isInside = transcripts.covers(cwd) && (cwd === null || typeof file !== 'string' || transcripts.covers(file));
    const isWanted = tools.some((tool) => tool === toolOf(name)) && isInside;
    const call = isWanted ? toCallLines(name, input) : undefined;
    if (!call || call.lines.length === 0) return;
    const text = `${call.lines.join('\n')}\n`;
    const fingerprint = fingerprintOf(`${id ?? stored}\0${text}`);
    if (seen.has(fingerprint)) return;
    seen.add(fingerprint);
    const size = sizes.get(session + call.tool) ?? 0;
    sizes.set(session + call.tool, size + text.length);
    const part = Math.floor(size / FILE_CHARS);
    const path = join(scratch, `${h16(session).slice(0, 8)}-${part}${callsExtensionOf(call.tool)}`);
    try {
      appendFileSync(path, text);
    } catch (error) {
      failToWrite(path, error);
    }
    stored++;
  };
  await readTranscripts(transcripts.listing, { forks: new Forks(), onCall, isNamed: () => false });
  renameSync(scratch, folder);
  return stored;
}
