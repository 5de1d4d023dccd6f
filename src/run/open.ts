import { resolve } from 'node:path';
import type { CommonOptions } from '../core/api.js';
import type { ErrorCode } from '../core/problems.js';
import { parseConfig } from '../core/run-config.js';
import { parseJsonBytes, readRequired } from '../store/files.js';
import { withLock } from '../store/lock.js';
import { finishInterruptedCommit, hasInterruptedCommit } from '../store/transaction.js';
import { type ConfigOptions, type Place, placeAround } from './place.js';
import { Run } from './run-view.js';

/** Holds the run's lock while `work` goes on. If it throws, whatever it has not saved is dropped. */
export function changeRun<T>(place: Place, options: CommonOptions, work: (run: Run) => T | Promise<T>): Promise<T> {
  return withLock(place.dir, options, (confirm) => {
    finishInterruptedCommit(place.dir);
    const run = new Run(place, options);
    run.confirmLock = confirm;
    return work(run);
  });
}

/** Takes no lock, so it works on a read-only copy, unless a commit was cut off and has to be finished first. */
export async function readRun(place: Place, options: CommonOptions): Promise<Run> {
  return hasInterruptedCommit(place.dir) ? changeRun(place, options, (run) => run) : new Run(place, options);
}

export function placeOfConfig(options: ConfigOptions, missing: ErrorCode = 'INPUT_NOT_FOUND'): Place {
  const { cwd = '.', runConfig } = options;
  const content = readRequired(resolve(cwd, runConfig), 'run config', missing);
  return placeAround(options, parseConfig(parseJsonBytes(content, runConfig), runConfig).artifacts_path);
}
