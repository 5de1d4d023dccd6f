import { RulesealError } from '../../core/problems.js';

/** Runs at most so many calls at once. After one has failed for good, those that still wait are not made. */
export class Limiter {
  readonly #waiting: (() => void)[] = [];
  #free: number;
  #failure: RulesealError | undefined;

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  /** With `isDispensable`, this call's own failure stops no other; a refused key or a spent budget still does. */
  async run<T>(call: () => Promise<T>, isDispensable = false): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      if (this.#failure) throw this.#failure;
      return await call();
    } catch (error) {
      if (error instanceof RulesealError && !(isDispensable && error.has('AGENT_FAILED'))) this.#failure ??= error;
      throw error;
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}
