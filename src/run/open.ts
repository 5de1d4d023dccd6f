import { existsSync, rmdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommonOptions } from '../core/api.js';
import type { ErrorCode } from '../core/problems.js';
import { parseConfig } from '../core/run-config.js';
import { parseJsonBytes, readRequired } from '../store/files.js';
import { finishInterruptedCommit, hasInterruptedCommit } from '../store/transaction.js';
import { type ConfigOptions, type Place, placeAround } from './place.js';
import { Run } from './run-view.js';

/** Holds the run's lock while `work` goes on. If it throws, whatever it has not saved is dropped. */
export async function changeRun<T>(
  place: Place,
  options: CommonOptions,
  work: (run: Run) => T | Promise<T>,
): Promise<T> {
  const { acquireLock } = await import('../store/lock.js');
  const existed = existsSync(place.dir);
  const lock = await acquireLock(place.dir, (holder) =>
    options.onProgress?.(`Waiting for process ${holder}, which works on this run`),
  );
  try {
    finishInterruptedCommit(place.dir);
    const run = new Run(place, options);
    run.confirmLock = lock.confirm;
    return await work(run);
  } finally {
    lock.release();
    if (!existed) removeIfEmpty(place.dir);
  }
}

/** Takes no lock, so it works on a read-only copy, unless a commit was cut off and has to be finished first. */
export async function readRun(place: Place, options: CommonOptions): Promise<Run> {
  return hasInterruptedCommit(place.dir) ? changeRun(place, options, (run) => run) : new Run(place, options);
}

function removeIfEmpty(dir: string): void {
  try {
    rmdirSync(dir);
  } catch {
    // It holds this run's files, or those of a process that came after.
  }
}

export function placeOfConfig(options: ConfigOptions, missing: ErrorCode = 'INPUT_NOT_FOUND'): Place {
  const { cwd = '.', runConfig } = options;
  const content = readRequired(resolve(cwd, runConfig), 'run config', missing);
  return placeAround(options, parseConfig(parseJsonBytes(content, runConfig), runConfig).artifacts_path);
}
