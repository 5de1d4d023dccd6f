import { parentPort, workerData } from 'node:worker_threads';
import { BatchScanner, type Job } from './batch.js';

const scanner = new BatchScanner(workerData as Job);
for (let result = scanner.next(); result; result = scanner.next()) parentPort?.postMessage(result);
