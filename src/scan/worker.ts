import { parentPort } from 'node:worker_threads';
import { loadDecoder } from '../store/decode.js';
import { BatchScanner, type Job } from './batch.js';

/** Hits are found faster than they are printed, so a worker that went on would fill the memory with them. */
const MOST_WAITING_HITS = 20_000;
const PAUSE_MS = 5;

/** The main thread never pauses and takes the files that are left, so this always ends. */
function waitForReader({ waitingHits, nextFile, files }: Job): void {
  for (;;) {
    const waiting = Atomics.load(waitingHits, 0);
    if (waiting <= MOST_WAITING_HITS || Atomics.load(nextFile, 0) >= files.length) return;
    Atomics.wait(waitingHits, 0, waiting, PAUSE_MS);
  }
}

loadDecoder();
parentPort?.once('message', (job: Job) => {
  const scanner = new BatchScanner(job);
  for (let result = scanner.next(); result; result = scanner.next()) {
    parentPort?.postMessage(result);
    waitForReader(job);
  }
});
