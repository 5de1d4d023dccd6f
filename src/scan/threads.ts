import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { fail, messageOf } from '../core/problems.js';
import { packageFile } from '../store/environment.js';
import { type BatchResult, BatchScanner, type Job } from './batch.js';

/** A worker takes some 50 ms to start, so it has to be given at least that much to do. */
const FILES_PER_THREAD = 1000;

export function threadsFor(files: number): number {
  return Math.max(1, Math.min(availableParallelism(), Math.floor(files / FILES_PER_THREAD)));
}

/** Scans on this thread and `threads - 1` workers. The batches come in the order of their files, and it resolves only when all have. */
export async function runJob(job: Job, threads: number, onBatch: (result: BatchResult) => void): Promise<void> {
  let left = job.files.length;
  const failures: unknown[] = [];
  const early = new Map<number, BatchResult>();
  const take = (result: BatchResult) => early.set(result.first, result);
  const passOn = () => {
    for (let next = early.get(job.files.length - left); next; next = early.get(job.files.length - left)) {
      early.delete(next.first);
      left -= next.files;
      onBatch(next);
    }
  };
  const workers = Array.from({ length: threads - 1 }, () =>
    new Worker(packageFile('dist/scan/worker.cjs'), { workerData: job, execArgv: [] })
      .on('message', take)
      .on('error', (error) => failures.push(error)),
  );
  const exits = Promise.all(workers.map((worker) => new Promise((resolve) => worker.once('exit', resolve))));
  try {
    const scanner = new BatchScanner(job);
    for (let result = scanner.next(); result; result = scanner.next()) {
      take(result);
      await nextTurn();
      passOn();
    }
    if (left > 0) await exits;
    passOn();
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
  if (left > 0) {
    const cause = `a scanner thread stopped with ${left} files unscanned (${failures.map(messageOf).join('; ')})`;
    fail(
      'SCANNER_UNAVAILABLE',
      `${cause}. Free some memory, or reinstall ruleseal, and run the command again.`,
      failures[0],
    );
  }
}
