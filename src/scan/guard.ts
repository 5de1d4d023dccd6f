import { createContext, Script } from 'node:vm';
import { systemCodeOf } from '../core/problems.js';

/** How long one rule may take on one file. */
export const RULE_TIME_LIMIT_MS = 2000;

const sandbox: { work?: () => void } = {};
let call: Script | undefined;

/**
 * Runs `work` and says whether it finished. Only a `vm` timeout can stop V8 inside a regex. A regex that overflows
 * its stack counts as not finishing too.
 */
export function finishesWithin(milliseconds: number, work: () => void): boolean {
  if (!call) {
    createContext(sandbox);
    call = new Script('work()');
  }
  sandbox.work = work;
  try {
    call.runInContext(sandbox, { timeout: milliseconds });
    return true;
  } catch (error) {
    if (systemCodeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || error instanceof RangeError) return false;
    throw error;
  }
}

/**
 * Whether `work` finishes within a rule's time. Only time on a processor counts: if the machine kept it waiting, it
 * starts over, with more time on the clock.
 */
export function finishesInTime(work: () => void): boolean {
  for (let allowed = RULE_TIME_LIMIT_MS; ; ) {
    const [started, before] = [performance.now(), process.cpuUsage()];
    if (finishesWithin(allowed, work)) return true;
    const { user, system } = process.cpuUsage(before);
    const used = (user + system) / 1000;
    const hasOverflowed = performance.now() - started < allowed * 0.9;
    if (hasOverflowed || used >= RULE_TIME_LIMIT_MS * 0.75) return false;
    allowed = Math.ceil(allowed * Math.min(8, RULE_TIME_LIMIT_MS / used));
  }
}

/** A piece that is interrupted starts over, so sharing a guard wastes at most this long on it. */
const SHARED_MS = 100;

/** What each piece of work gives, or undefined if it runs out of time. A guard costs more than most, so they share one. */
export function runEachInTime<Value>(pieces: readonly (() => Value)[]): (Value | undefined)[] {
  const values: (Value | undefined)[] = [];
  const runUpTo = (end: number) => {
    for (const piece of pieces.slice(values.length, end)) values.push(piece());
  };
  while (values.length < pieces.length && !finishesWithin(SHARED_MS, () => runUpTo(pieces.length))) {
    const end = Math.min(values.length + 1, pieces.length);
    if (!finishesInTime(() => runUpTo(end))) values.length = end;
  }
  return values;
}
