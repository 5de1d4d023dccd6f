import { createReadStream, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { failOn, messageOf, type Problem, problem, systemCodeOf } from '../../core/problems.js';
import { compareText } from '../../core/text.js';
import { ANALYSIS_FILES } from '../formats/chat-arch/index.js';

export interface TranscriptFile {
  path: string;
  /** Named by the user, and not found in a folder. */
  isNamed: boolean;
}

export interface Listing {
  files: TranscriptFile[];
  /** Files of other kinds and links, which are not opened. */
  others: number;
  unread: { file: string; reason: string }[];
}

/** A claude.ai export has this beside its conversations. It holds personal details and is never opened. */
const ACCOUNT_FILE = 'users.json';
const COMPRESSED = /\.jsonl\.(?:zst|gz|xz|bz2)$/i;

/** The transcripts at and below the paths, each once, in a fixed order. `except` is where our own files lie. */
export function listTranscripts(paths: readonly string[], except: string): Listing {
  const listing: Listing = { files: [], others: 0, unread: [] };
  const seen = new Set<string>();
  const add = (path: string, isNamed: boolean) => {
    const name = basename(path);
    if (seen.has(path)) return;
    seen.add(path);
    const isKnown =
      /\.(?:jsonl|ndjson)$/i.test(name) || /^conversations\b.*\.json$/.test(name) || name === ANALYSIS_FILES.candidates;
    if (COMPRESSED.test(name) || (isNamed && /\.zip$/i.test(name)))
      listing.unread.push({ file: path, reason: 'it is compressed; unpack it first' });
    else if (name !== ACCOUNT_FILE && (isNamed || isKnown)) listing.files.push({ path, isNamed });
    else listing.others++;
  };
  const visit = (folder: string) => {
    try {
      for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name))) {
        const path = join(folder, entry.name);
        if (entry.isFile()) add(path, false);
        else if (!entry.isDirectory()) listing.others++;
        else if (path !== except && entry.name !== '.git' && entry.name !== 'node_modules') visit(path);
      }
    } catch (error) {
      listing.unread.push({ file: folder, reason: systemCodeOf(error) ?? messageOf(error) });
    }
  };
  const problems: Problem[] = [];
  for (const path of paths) {
    try {
      const stats = statSync(path);
      if (stats.isDirectory()) visit(realpathSync(path));
      else if (stats.isFile()) add(realpathSync(path), true);
      else problems.push(problem('READ_FAILED', `${path} is not a regular file. Save the transcript to one.`));
    } catch (error) {
      const isMissing = systemCodeOf(error) === 'ENOENT' || systemCodeOf(error) === 'ENOTDIR';
      problems.push(
        isMissing
          ? problem('INPUT_NOT_FOUND', `the transcript ${path} does not exist. Check the path.`)
          : problem('READ_FAILED', `${path} could not be read: ${messageOf(error)}. Check its permissions.`),
      );
    }
  }
  failOn(problems);
  return listing;
}

/** In the order of reading: candidates first, so that their messages keep their ids, and lists of turns last, since a transcript says more. */
export const LAYOUTS = ['object', 'array', 'lines', 'list'] as const;

/** An export is one array, and a `.json` file one object. Anything else has a record on each line. */
export async function layoutOf(path: string): Promise<(typeof LAYOUTS)[number]> {
  const start = (await buffer(createReadStream(path, { end: 4095 }))).toString().trimStart();
  if (start.startsWith('[') && !/\.(?:jsonl|ndjson)$/i.test(path)) return 'array';
  if (/\.json$/i.test(path) && !/^\{.*\}\r?\n\{/.test(start)) return 'object';
  return /^(?!.*"type":).*"(?:checkpoint|session)":/.test(start) ? 'list' : 'lines';
}
