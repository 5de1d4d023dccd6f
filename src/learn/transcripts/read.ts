import { parse } from 'node:path';
import { objectOf } from '../../core/json.js';
import { messageOf, RulesealError, systemCodeOf } from '../../core/problems.js';
import { readCandidatesFile, turnsOfCandidates } from '../formats/chat-arch/index.js';
import { isConversation, utterancesOf } from './claude-ai.js';
import { ClaudeCodeReader } from './claude-code.js';
import { CodexReader, isCodexRecord } from './codex.js';
import { Copies } from './copies.js';
import { readJsonLines, streamJson } from './json-streams.js';
import { LAYOUTS, type Listing, layoutOf, type TranscriptFile } from './listing.js';
import type { Forks, Turn } from './turn.js';
import { isListedTurn, TurnListReader } from './turn-list.js';
import type { Listener, Utterance } from './utterance.js';

interface ReadOptions {
  /** Learns here which sessions are one. */
  forks: Forks;
  /** Given the new turns of a file or a conversation, in their order. */
  onTurns?(turns: Turn[]): void;
  onCall?: Listener['call'];
  onFile?(done: number, total: number): void;
  /** Whether the user named that path, or a folder above it. */
  isNamed(path: string): boolean;
}

interface ReadStats extends Omit<Listing, 'files'> {
  files: number;
  /** Messages that another file had already. */
  copies: number;
  /** Damaged lines, by file. */
  damaged: Map<string, number>;
  unknown_records: number;
  /** Files with content, but no record of a format that we read. */
  foreign: string[];
}

/** Streams every file, holding no more than one conversation's turns at a time. */
export async function readTranscripts({ files, others, unread }: Listing, options: ReadOptions): Promise<ReadStats> {
  const { forks, onTurns, onCall = () => {} } = options;
  const counts = { files: 0, others, copies: 0, unknown_records: 0 };
  const stats: ReadStats = { ...counts, unread: [...unread], damaged: new Map(), foreign: [] };
  const copies = new Copies(forks);
  const listener: Listener = {
    call: onCall,
    message: copies.meet,
    sameSession: (one, other) => forks.join(one, other),
  };
  const emit: Emit = (utterances) => {
    if (utterances.length > 0) onTurns?.(copies.admit(utterances));
  };
  // Our own candidates are read only when they are named: in a folder, they would come back as a source.
  const readObject = async ({ path, isNamed }: TranscriptFile) => {
    const value = objectOf(await readCandidatesFile(path, isNamed));
    if (isConversation(value)) emit(utterancesOf(value, parse(path).name));
    else if (Array.isArray(value.corrections)) copies.hold(turnsOfCandidates(value, path, options.isNamed));
    else return false;
    return true;
  };
  const noteUnread = (file: string) => (error: unknown) => {
    if (error instanceof RulesealError || !systemCodeOf(error)) throw error;
    stats.unread.push({ file, reason: messageOf(error) });
  };

  const layouts = new Map<TranscriptFile, unknown>();
  for (const file of files) layouts.set(file, await layoutOf(file.path).catch(noteUnread(file.path)));
  const ordered = LAYOUTS.flatMap((layout) => files.filter((file) => layouts.get(file) === layout));
  for (const [done, file] of ordered.entries()) {
    options.onFile?.(done, ordered.length);
    const read = layouts.get(file) === 'array' ? readExport : readRecords;
    const reading = layouts.get(file) === 'object' ? readObject(file) : read(file.path, stats, emit, listener);
    const isKnown = await reading.catch(noteUnread(file.path));
    if (isKnown) stats.files++;
    else if (isKnown === false) stats.foreign.push(file.path);
  }
  onTurns?.(copies.release());
  return { ...stats, copies: copies.count };
}

type Emit = (utterances: readonly Utterance[]) => void;

/** A file with a record on each line. False if none is of a known format. */
async function readRecords(path: string, stats: ReadStats, emit: Emit, listener: Listener): Promise<boolean> {
  const { name } = parse(path);
  const [claude, codex] = [new ClaudeCodeReader(listener, name), new CodexReader(listener, name)];
  const list = new TurnListReader();
  let [known, unknown] = [0, 0];
  const damaged = await readJsonLines(path, (record) => {
    const reader = isCodexRecord(record) ? codex : isListedTurn(record) ? list : claude;
    if (reader.read(record)) known++;
    else unknown++;
    emit(reader.take(false));
  });
  emit([claude, codex, list].flatMap((reader) => reader.take(true)));
  const isKnown = known > 0 || unknown + damaged === 0 || (unknown === 0 && /\.jsonl$/i.test(path) && damaged === 1);
  if (isKnown && damaged > 0) stats.damaged.set(path, damaged);
  if (isKnown) stats.unknown_records += unknown;
  return isKnown;
}

/** A claude.ai export, which is one array however large. False if the array holds only other things. */
async function readExport(path: string, stats: ReadStats, emit: Emit): Promise<boolean> {
  let [known, unknown] = [0, 0];
  const isWhole = await streamJson(path, ['$.*'], false, ({ value }) => {
    if (isConversation(objectOf(value))) known++;
    else unknown++;
    emit(utterancesOf(objectOf(value), `${parse(path).name}:${known}`));
  });
  const reason = `its JSON breaks off after conversation ${known}; export it again`;
  if (!isWhole) stats.unread.push({ file: path, reason });
  return known > 0 || unknown === 0;
}
