import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import type { Message, MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/messages';
import type { BatchCreateParams, MessageBatchResult } from '@anthropic-ai/sdk/resources/messages/batches';
import { isObject } from '../../core/json.js';
import { groupBy, remember } from '../../core/maps.js';
import { fail } from '../../core/problems.js';
import { plural } from '../../core/text.js';
import { gatherByTurn } from '../../store/turns.js';
import type { TransportContext } from '../agent.js';

const FIRST_POLL_MS = 250;
const LONGEST_POLL_MS = 60_000;

type Results = Map<string, MessageBatchResult>;

/** Sends the requests that are asked for together as one Message Batch. A resumed run waits for the same batch. */
export class Batches {
  readonly #client: () => Anthropic;
  readonly #context: TransportContext;
  readonly #results = new Map<string, Promise<Results>>();
  readonly #add = gatherByTurn((requests: BatchCreateParams.Request[]) => this.#create(requests));

  constructor(client: () => Anthropic, context: TransportContext) {
    this.#client = client;
    this.#context = context;
  }

  /** The batch in which that request has gone out already. */
  holding(key: string): string | undefined {
    const note = this.#context.answers.get(key);
    return isObject(note) && typeof note.batch === 'string' ? note.batch : undefined;
  }

  /** `again` passes over a batch whose answer to this request was of no use. */
  async send(key: string, params: MessageCreateParamsNonStreaming, again: boolean): Promise<Message> {
    const id = (again ? undefined : this.holding(key)) ?? (await this.#add({ custom_id: key, params }));
    const result = (await remember(this.#results, id, () => this.#waitFor(id))).get(key);
    if (result?.type === 'succeeded') return result.message;
    this.#context.answers.put(key, {});
    const cause =
      result?.type === 'errored' ? `failed (${result.error.error.message})` : (result?.type ?? 'has no result');
    return fail(
      'AGENT_FAILED',
      `a request of the batch ${id} ${cause}. The other answers are kept; run the command again to send what is missing.`,
    );
  }

  async #create(asked: readonly BatchCreateParams.Request[]): Promise<string> {
    const requests = Array.from(groupBy(asked, ({ custom_id }) => custom_id).values(), ([first]) => first);
    const { id } = await this.#client().messages.batches.create({ requests });
    for (const { custom_id } of requests) this.#context.answers.put(custom_id, { batch: id });
    this.#context.progress(
      `Sent the batch ${id}, with ${plural(requests.length, 'request')}. You can stop here, and run the command again later`,
    );
    return id;
  }

  async #waitFor(id: string): Promise<Results> {
    const { batches } = this.#client().messages;
    const results: Results = new Map();
    try {
      for (let polls = 0; (await batches.retrieve(id)).processing_status !== 'ended'; polls++) {
        this.#context.progress(`Waiting for the batch ${id}`, true);
        await sleep(Math.min(FIRST_POLL_MS * 2 ** polls, LONGEST_POLL_MS));
      }
      for await (const { custom_id, result } of await batches.results(id)) results.set(custom_id, result);
    } catch (error) {
      // A batch that the service no longer has gives no results, so its requests are sent anew.
      if (!isObject(error) || error.status !== 404) throw error;
    }
    return results;
  }
}
