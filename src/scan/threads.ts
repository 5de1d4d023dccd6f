import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { fail, messageOf } from '../core/problems.js';
import { packageFile } from '../store/environment.js';
import { type BatchResult, BatchScanner, countHits, type Job } from './batch.js';

/** A worker takes some 50 ms to start, so it has to be given at least that much to do. */
const FILES_PER_THREAD = 1000;

/** This thread and the workers that share one job with it. They start while the job is still being put together. */
export class Threads {
  readonly #workers: Worker[] = [];
  readonly #failures: unknown[] = [];
  readonly #exits: Promise<unknown>[] = [];
  readonly #cores = availableParallelism();

  /** Starts as many as the cores and that many files warrant. */
  expect(files: number): void {
    this.start(Math.min(this.#cores, Math.floor(files / FILES_PER_THREAD)));
  }

  start(threads: number): void {
    while (this.#workers.length < threads - 1) {
      const worker = new Worker(packageFile('dist/scan/worker.cjs'), { execArgv: [] });
      this.#workers.push(worker.on('error', (error) => this.#failures.push(error)));
      this.#exits.push(new Promise((resolve) => worker.once('exit', resolve)));
    }
  }

  /** The batches come in the order of their files, and it resolves only when all have. */
  async run(job: Job, onBatch: (result: BatchResult) => void): Promise<void> {
    let left = job.files.length;
    const early = new Map<number, BatchResult>();
    const take = (result: BatchResult) => early.set(result.first, result);
    const passOn = () => {
      for (let next = early.get(job.files.length - left); next; next = early.get(job.files.length - left)) {
        early.delete(next.first);
        left -= next.files;
        Atomics.sub(job.waitingHits, 0, countHits(next));
        onBatch(next);
      }
    };
    for (const worker of this.#workers) worker.on('message', take).postMessage(job);
    const scanner = new BatchScanner(job);
    for (let result = scanner.next(); result; result = scanner.next()) {
      take(result);
      await nextTurn();
      passOn();
    }
    if (left > 0) await Promise.all(this.#exits);
    passOn();
    if (left === 0) return;
    const cause = `a scanner thread stopped with ${left} files unscanned (${this.#failures.map(messageOf).join('; ')})`;
    const fix = 'Free some memory, or reinstall ruleseal, and run the command again.';
    fail('SCANNER_UNAVAILABLE', `${cause}. ${fix}`, this.#failures[0]);
  }

  stop(): void {
    for (const worker of this.#workers) void worker.terminate();
  }
}
