import { join } from 'node:path';
import type * as z from 'zod';
import { digest } from '../../core/hash.js';
import { toJsonText } from '../../core/json.js';
import { FORMAT_VERSION, parseShape } from '../../core/shape.js';
import { nowMs } from '../../store/environment.js';
import { parseJsonBytes, readIfPresent, writeIfChanged } from '../../store/files.js';
import type { LessonStore } from '../lessons/store.js';
import {
  ANALYSIS_FILES,
  type AppliedFile,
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

  applied(): AppliedFile['entries'] {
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
