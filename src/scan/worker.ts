import { parentPort } from 'node:worker_threads';
import { loadDecoder } from '../store/decode.js';
import { BatchScanner, type Job } from './batch.js';

loadDecoder();
parentPort?.once('message', (job: Job) => {
  const scanner = new BatchScanner(job);
  for (let result = scanner.next(); result; result = scanner.next()) parentPort?.postMessage(result);
});
