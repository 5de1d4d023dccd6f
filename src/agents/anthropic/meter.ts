import type { Usage as ApiUsage } from '@anthropic-ai/sdk/resources/messages';
import { fail } from '../../core/problems.js';
import { plural, withCommas } from '../../core/text.js';
import { gatherByTurn } from '../../store/turns.js';
import type { Usage } from '../agent.js';

export interface Cost {
  /** Estimated. */
  input: number;
  /** The most that the answer may take. */
  output: number;
}

/** Says what requests will cost before they go out, counts what they did cost, and keeps to the budget. */
export class Meter {
  readonly usage: Usage = { requests: 0, input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
  readonly #budget: number;
  readonly #progress: (message: string) => void;
  readonly #inFlight = new Map<Promise<unknown>, number>();

  constructor(budget: number | undefined, progress: (message: string) => void) {
    this.#budget = budget ?? Infinity;
    this.#progress = progress;
  }

  /** Requests that are asked for together get one estimate. */
  readonly announce = gatherByTurn((costs: Cost[]) => {
    const total = (part: keyof Cost) => withCommas(costs.reduce((sum, cost) => sum + cost[part], 0));
    const tokens = `about ${total('input')} tokens in and at most ${total('output')} out`;
    this.#progress(`Estimate: ${plural(costs.length, 'request')}, ${tokens}`);
  });

  /** A request is made only if the budget covers the most that it can cost, beside those that are under way. */
  async spend<T>({ input, output }: Cost, request: () => Promise<T>): Promise<T> {
    const spent = () => this.usage.input_tokens + this.usage.cached_input_tokens + this.usage.output_tokens;
    while (spent() + [...this.#inFlight.values()].reduce((sum, held) => sum + held, input + output) > this.#budget) {
      if (this.#inFlight.size === 0) {
        const cause = `${withCommas(spent())} of the ${withCommas(this.#budget)} tokens are spent, and the next request may take ${withCommas(input + output)}`;
        fail(
          'BUDGET_SPENT',
          `${cause}. The answers so far are kept. Run the command again, with a --token-budget of at least that, to go on.`,
        );
      }
      await Promise.race([...this.#inFlight.keys()]).catch(() => {});
    }
    const made: Promise<T> = request().finally(() => this.#inFlight.delete(made));
    this.#inFlight.set(made, input + output);
    return made;
  }

  count(usage: ApiUsage | undefined): void {
    this.usage.requests++;
    this.usage.input_tokens += (usage?.input_tokens ?? 0) + (usage?.cache_creation_input_tokens ?? 0);
    this.usage.cached_input_tokens += usage?.cache_read_input_tokens ?? 0;
    this.usage.output_tokens += usage?.output_tokens ?? 0;
  }
}
