import { join } from 'node:path';
import type * as z from 'zod';
import { toJsonText } from '../../core/json.js';
import {
  ANALYSIS_FILES,
  type AppliedFile,
  appliedFileSchema,
  type Correction,
  type CorrectionsFile,
  correctionsFileSchema,
} from '../../core/learning/chat-arch.js';
import { FORMAT_VERSION, parseShape } from '../../core/shape.js';
import type { Candidate } from '../../learn/cues.js';
import { mergeCorrections, mergePatterns, toCorrection } from '../../learn/patterns.js';
import { jsonOf, readIfPresent, writeIfChanged } from '../../store/files.js';
import { nowMs } from '../environment.js';
import type { Notebook } from './notebook.js';

const NO_PIPELINE = {
  heuristicRecall: true,
  llmClassification: false,
  embeddingClustering: false,
  claudeMdCrossCheck: false,
};

/** The files that ruleseal shares with chat-arch. Each write keeps what this run did not touch. */
export class Analysis {
  readonly dir: string;
  readonly #notebook: Notebook;

  constructor(notebook: Notebook) {
    this.#notebook = notebook;
    this.dir = join(notebook.dataDir, 'analysis');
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

  /** Our own earlier candidates give way to these. Those of another tool stay. */
  writeCandidates(candidates: readonly Candidate[], sessions: readonly string[], scanStats: object): void {
    const present = this.#read('candidates', correctionsFileSchema);
    const foreign = present?.corrections.filter(({ ruleseal }) => !ruleseal) ?? [];
    const taken = new Set(foreign.map(({ id }) => id));
    this.#write('candidates', present, {
      corrections: [...foreign, ...candidates.filter(({ id }) => !taken.has(id)).map((one) => toCorrection(one, null))],
      patterns: present?.patterns ?? [],
      pipeline: present?.pipeline ?? NO_PIPELINE,
      heuristicRecallVersion: present?.heuristicRecallVersion ?? 2,
      scannedSessionIds: [...new Set([...(present?.scannedSessionIds ?? []), ...sessions])],
      ruleseal: scanStats,
    });
  }

  /** Without `found`, only the patterns' standing is brought up to date, and only if there is such a file. */
  writeCorrections(found?: readonly Correction[]): void {
    const present = this.corrections();
    if (!present && !found) return;
    const { lessons, forks } = this.#notebook;
    const steps = found && { llmClassification: true, claudeMdCrossCheck: true };
    this.#write('corrections', present, {
      corrections: mergeCorrections(present?.corrections ?? [], found ?? []),
      ...mergePatterns(present?.patterns ?? [], lessons, forks),
      pipeline: { ...NO_PIPELINE, ...present?.pipeline, ...steps },
    });
  }

  /** The file as it was written, and not zod's copy, so that its keys keep their order. */
  #read<File>(file: keyof typeof ANALYSIS_FILES, schema: z.ZodType<File>): File | undefined {
    const content = readIfPresent(this.pathOf(file));
    if (!content) return undefined;
    const where = this.#notebook.shown(this.pathOf(file));
    const value = jsonOf(content, where);
    parseShape(schema, value, 'INPUT_MALFORMED', where, 'Correct it, or move it away.');
    return value as File;
  }

  /** A run that finds nothing new leaves the file as it is, to the byte. */
  #write(file: keyof typeof ANALYSIS_FILES, present: CorrectionsFile | undefined, content: object): void {
    const value = { schema_version: FORMAT_VERSION, generatedAt: nowMs(), ...present, ...content };
    if (
      present &&
      Object.entries(content).every(([key, part]) => JSON.stringify(part) === JSON.stringify(present[key]))
    )
      return;
    writeIfChanged(this.pathOf(file), toJsonText({ ...value, generatedAt: nowMs() }));
  }
}
