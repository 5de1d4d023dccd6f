import { join } from 'node:path';
import type * as z from 'zod';
import { digest } from '../../core/hash.js';
import { type JsonObject, toJsonText } from '../../core/json.js';
import { fail } from '../../core/problems.js';
import { FORMAT_VERSION, parseShape } from '../../core/shape.js';
import { nowMs } from '../../store/environment.js';
import { parseJsonBytes, readIfPresent, writeIfChanged } from '../../store/files.js';
import type { LessonStore } from '../lessons/store.js';
import {
  ANALYSIS_FILES,
  type AppliedEntry,
  appliedFileSchema,
  type Correction,
  type CorrectionsFile,
  correctionsFileSchema,
} from './chat-arch.js';
import { mergeCorrections, mergePatterns } from './chat-arch-patterns.js';

export const NO_PIPELINE = {
  heuristicRecall: true,
  llmClassification: false,
  embeddingClustering: false,
  claudeMdCrossCheck: false,
};

/** The files that ruleseal shares with chat-arch. Each write keeps what this run did not touch. */
export class Analysis {
  readonly dir: string;
  readonly #store: LessonStore;

  constructor(store: LessonStore) {
    this.#store = store;
    this.dir = join(store.dataDir, 'analysis');
  }

  pathOf(file: keyof typeof ANALYSIS_FILES): string {
    return join(this.dir, ANALYSIS_FILES[file]);
  }

  corrections(): CorrectionsFile | undefined {
    return this.#read('corrections', correctionsFileSchema);
  }

  applied(): AppliedEntry[] {
    return this.#read('applied', appliedFileSchema)?.entries ?? [];
  }

  /** Without `found`, it only updates the state of the patterns, and only if the file exists. */
  writeCorrections(found?: readonly Correction[]): void {
    const present = this.corrections();
    if (!present && !found) return;
    const { lessons, forks } = this.#store;
    const steps = found && { llmClassification: true, claudeMdCrossCheck: true };
    const content = {
      corrections: mergeCorrections(present?.corrections ?? [], found ?? []),
      ...mergePatterns(present?.patterns ?? [], lessons, forks),
      pipeline: { ...NO_PIPELINE, ...present?.pipeline, ...steps },
    };
    // A run that finds nothing new leaves the file as it is, to the byte.
    if (present && digest({ ...present, ...content }) === digest(present)) return;
    const stamp = { schema_version: FORMAT_VERSION, generatedAt: nowMs() };
    this.#store.confirmLock();
    writeIfChanged(this.pathOf('corrections'), toJsonText({ ...stamp, ...present, ...content, ...stamp }));
  }

  /** The file as it was written, and not zod's copy, so that its keys keep their order. */
  #read<File>(file: keyof typeof ANALYSIS_FILES, schema: z.ZodType<File>): File | undefined {
    const content = readIfPresent(this.pathOf(file));
    if (!content) return undefined;
    const where = this.#store.shown(this.pathOf(file));
    const value = parseJsonBytes(content, where);
    parseShape(schema, value, 'INPUT_MALFORMED', where, 'Correct it, or move it away.');
    return value as File;
  }
}

type Stage =
  | 'starting'
  | 'classifying'
  | 'ingesting-configs'
  | 'embedding'
  | 'clustering'
  | 'proposing'
  | 'tagging-topics'
  | 'writing';

/** The file that chat-arch's viewer polls. It is replaced by a rename, so a reader never sees half of it. */
export class StatusFile {
  readonly path: string;
  readonly #requestId: string;
  readonly #startedAt = nowMs();
  readonly #log: string[] = [];
  #progress: { phase: Stage; current: number; total: number } = { phase: 'starting', current: 0, total: 0 };

  constructor(analysisDir: string, requestId = 'manual') {
    if (!/^[\w.-]{1,100}$/.test(requestId))
      fail('USAGE', 'the request id becomes part of a file name. Give 1 to 100 letters, digits, "_", "." or "-".');
    this.#requestId = requestId;
    this.path = join(analysisDir, `correction-status-${requestId}.json`);
  }

  enter(phase: Stage, message: string, total = 0): void {
    this.#progress = { phase, current: 0, total };
    this.note(`${phase}: ${message}`);
  }

  advance(current: number): void {
    this.#progress.current = current;
    this.#write(this.#progress.phase);
  }

  note(message: string): void {
    this.#log.push(message);
    this.#write(this.#progress.phase);
  }

  complete(counts: { patternCount: number; alreadyEncodedCount: number; tokenCost: number | null }): void {
    this.#write('complete', { completedAt: nowMs(), ...counts });
  }

  fail(error: string): void {
    this.#write('error', { error });
  }

  #write(status: Stage | 'complete' | 'error', rest: JsonObject = {}): void {
    const times = { startedAt: this.#startedAt, updatedAt: nowMs() };
    const file = {
      schema_version: FORMAT_VERSION,
      requestId: this.#requestId,
      status,
      progress: this.#progress,
      ...times,
      log: this.#log,
      ...rest,
    };
    writeIfChanged(this.path, toJsonText(file));
  }
}
