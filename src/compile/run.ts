import type { CommonOptions } from '../core/api.js';
import type { LedgerEvent } from '../core/ledger/events.js';
import type { Ledger } from '../core/ledger/ledger.js';
import type { RunConfig } from '../core/run-config.js';
import type { RunState } from '../core/run-state.js';
import type { Place } from '../run/place.js';
import { RunView } from '../run/run-view.js';
import type { Artifacts } from '../store/artifacts.js';
import { now } from '../store/environment.js';
import { type ConfirmLock, withLock } from '../store/lock.js';
import { finishInterruptedCommit } from '../store/transaction.js';

/** A run that can be changed. Changes are held in memory, and nothing reaches the disk before `save`. */
export class Run extends RunView {
  declare readonly artifacts: Artifacts;
  declare readonly ledger: Ledger;
  declare state: RunState;
  declare config: RunConfig;
  declare configText: string | undefined;
  declare acceptedInput: string | undefined;
  configWasEdited = false;
  confirmLock: ConfirmLock = () => {
    throw new Error('the run was opened without its lock');
  };

  useConfig(text: string): void {
    this.config = this.parseConfigText(text);
    this.configText = text;
    this.configWasEdited = true;
  }

  record(event: LedgerEvent | undefined): void {
    if (event) this.ledger.append(event, now());
  }
}

/** Holds the run's lock while `work` goes on. If it throws, whatever it has not saved is dropped. */
export function changeRun<T>(place: Place, options: CommonOptions, work: (run: Run) => T | Promise<T>): Promise<T> {
  return withLock(place.dir, options, (confirm) => {
    finishInterruptedCommit(place.dir);
    const run = new Run(place, options);
    run.confirmLock = confirm;
    return work(run);
  });
}
