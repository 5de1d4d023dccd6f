import { join } from 'node:path';
import type { Usage } from '../../../agents/agent.js';
import { type JsonObject, toJsonText } from '../../../core/json.js';
import { fail } from '../../../core/problems.js';
import { FORMAT_VERSION } from '../../../core/shape.js';
import { nowMs } from '../../../store/environment.js';
import { writeIfChanged } from '../../../store/files.js';
import type { Lesson } from '../../lessons/lesson.js';
import { isEncoded } from '../../lessons/rank.js';
import { isPattern } from './patterns.js';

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

  /** Counts a task of the stage once it is done. */
  async counting<Done>(task: Promise<Done>): Promise<Done> {
    const done = await task;
    this.#progress.current++;
    this.#write(this.#progress.phase);
    return done;
  }

  note(message: string): void {
    this.#log.push(message);
    this.#write(this.#progress.phase);
  }

  complete(lessons: readonly Lesson[], usage?: Usage): void {
    const patterns = lessons.filter(isPattern);
    this.#write('complete', {
      completedAt: nowMs(),
      patternCount: patterns.length,
      alreadyEncodedCount: patterns.filter(isEncoded).length,
      tokenCost: usage ? usage.input_tokens + usage.cached_input_tokens + usage.output_tokens : null,
    });
  }

  fail(error: string): void {
    this.#write('error', { error });
  }

  #write(status: Stage | 'complete' | 'error', rest: JsonObject = {}): void {
    const head = { schema_version: FORMAT_VERSION, requestId: this.#requestId, status, progress: this.#progress };
    const times = { startedAt: this.#startedAt, updatedAt: nowMs() };
    writeIfChanged(this.path, toJsonText({ ...head, ...times, log: this.#log, ...rest }));
  }
}
