import { Anthropic, APIError } from '@anthropic-ai/sdk';
import type { Message, MessageCreateParamsNonStreaming, Model } from '@anthropic-ai/sdk/resources/messages';
import { type AnyKind, modelKindOf, type QuestionKind } from '../../core/agent-names.js';
import { fail, messageOf, RulesealError } from '../../core/problems.js';
import { clip } from '../../core/text.js';
import type { TransportContext, Usage } from '../agent.js';
import { Limiter } from '../model/limiter.js';
import { BadAnswer, parseReply, type Question, type Transport } from '../model/question.js';
import { Batches } from './batches.js';
import { Meter } from './meter.js';

const DEFAULTS: Record<QuestionKind, { model: Model; maxTokens: number }> = {
  extract: { model: 'claude-opus-5-6', maxTokens: 16_000 },
  support: { model: 'claude-sonnet-5-6', maxTokens: 6000 },
  judge: { model: 'claude-sonnet-5-6', maxTokens: 6000 },
  rewrite: { model: 'claude-opus-5-6', maxTokens: 6000 },
};

const RETRIES = 3;

/** Code and JSON take more tokens than prose does. */
const BYTES_PER_TOKEN = 3;

/** Claude, through the Messages API. */
export class AnthropicTransport implements Transport {
  readonly #context: TransportContext;
  readonly #meter: Meter;
  readonly #limiter: Limiter;
  readonly #batches: Batches;
  #client: Anthropic | undefined;

  constructor(context: TransportContext) {
    this.#context = context;
    this.#meter = new Meter(context.settings.tokenBudget, context.progress);
    this.#limiter = new Limiter(context.settings.concurrency ?? 4);
    this.#batches = new Batches(() => this.#connect(), context);
  }

  get usage(): Usage {
    return this.#meter.usage;
  }

  authorOf(kind: AnyKind): string {
    return `anthropic:${this.#modelFor(kind)}`;
  }

  async send({ question }: { question: Question }, key: string, attempt: number): Promise<unknown> {
    const client = this.#connect();
    const params = this.#toParams(question, attempt);
    const cost = {
      input: Math.ceil(Buffer.byteLength(JSON.stringify(params)) / BYTES_PER_TOKEN),
      output: params.max_tokens,
    };
    const counted = async (request: Promise<Message>) => {
      const message = await request.catch(explain);
      this.#meter.count(message.usage);
      return message;
    };
    const viaBatch = () => counted(this.#batches.send(key, params, attempt > 1));
    if (attempt === 1 && this.#batches.holding(key)) return answerOf(await viaBatch());
    await this.#meter.announce(cost);
    if (this.#context.settings.batch) return answerOf(await this.#meter.spend(cost, viaBatch));
    return answerOf(
      await this.#limiter.run(
        () => this.#meter.spend(cost, () => counted(this.#stream(client, params))),
        this.#context.outlastsFailures?.(question.kind),
      ),
    );
  }

  /** Node gives up on a reply whose headers take 300 s. A stream has them at once, and the SDK's own timeout ends there. */
  async #stream(client: Anthropic, params: MessageCreateParamsNonStreaming): Promise<Message> {
    const { timeout = 600 } = this.#context.settings;
    const signal = AbortSignal.timeout(Math.ceil(timeout * 1000));
    for (let tries = 1; ; tries++) {
      const stream = client.messages.stream(params, { signal });
      try {
        return await stream.finalMessage();
      } catch (error) {
        if (signal.aborted) {
          const cause = `the API gave no whole answer within ${timeout} s (--agent-timeout)`;
          fail('AGENT_FAILED', `${cause}. The answers so far are kept. Run the command again, with more time.`);
        }
        // The SDK tries again only until the stream has begun.
        if (!stream.response || !(error instanceof APIError) || tries > RETRIES) throw error;
      }
    }
  }

  #modelFor(kind: AnyKind): string {
    return this.#context.settings.models?.[modelKindOf(kind)] ?? DEFAULTS[modelKindOf(kind)].model;
  }

  /** The instructions are the same for every task of a kind, so they are what is cached. An answer that was cut off gets more room. */
  #toParams({ kind, instructions, input, answer_schema }: Question, attempt: number): MessageCreateParamsNonStreaming {
    return {
      model: this.#modelFor(kind),
      max_tokens: DEFAULTS[modelKindOf(kind)].maxTokens * attempt,
      system: [{ type: 'text', text: instructions, cache_control: { type: 'ephemeral' } }],
      messages: [{ role: 'user', content: JSON.stringify({ kind, input }) }],
      output_config: { format: { type: 'json_schema', schema: answer_schema } },
    };
  }

  /** The key comes from the environment and from nowhere else. A run whose answers are all stored needs none. */
  #connect(): Anthropic {
    const apiKey = process.env.ANTHROPIC_API_KEY?.trim();
    if (!apiKey)
      fail('AGENT_UNAVAILABLE', 'the anthropic agent needs a key. Set ANTHROPIC_API_KEY, or choose another --agent.');
    const { base_url: baseURL, needs_base_url, timeout = 600 } = this.#context.settings;
    if (needs_base_url && !(baseURL ?? process.env.ANTHROPIC_BASE_URL?.trim())) {
      const cause = 'this run was given the address of its API, and that is never stored';
      fail('AGENT_UNAVAILABLE', `${cause}. Pass --base-url again, or set ANTHROPIC_BASE_URL.`);
    }
    this.#client ??= new Anthropic({
      apiKey,
      authToken: null,
      baseURL,
      timeout: Math.ceil(timeout * 1000),
      maxRetries: RETRIES,
      logLevel: 'off',
    });
    return this.#client;
  }
}

function answerOf({ stop_reason, content }: Message): unknown {
  if (stop_reason === 'refusal' || stop_reason === 'model_context_window_exceeded') {
    fail(
      'AGENT_FAILED',
      `the model stopped with ${stop_reason}. The other answers are kept. Choose another --model, or go on with --agent handoff.`,
    );
  }
  if (stop_reason !== 'end_turn' || !Array.isArray(content)) throw new BadAnswer(`it stopped with ${stop_reason}`);
  return parseReply(content.flatMap((block) => (block.type === 'text' ? block.text : [])).join(''));
}

/** The SDK has retried what it could. A reply that arrived whole and is no message is asked for again. */
function explain(error: unknown): never {
  if (error instanceof RulesealError) throw error;
  const detail = clip(messageOf(error).replaceAll(process.env.ANTHROPIC_API_KEY?.trim() ?? '', '<key>'), 300);
  if (!(error instanceof APIError)) throw new BadAnswer(`the reply could not be read (${detail})`);
  if (error.status === 401 || error.status === 403)
    fail('AGENT_UNAVAILABLE', `the API refused the key: ${detail}. Check ANTHROPIC_API_KEY.`);
  const advice =
    error.status === 400 || error.status === 404
      ? 'Check the model and the base URL, and run the command again'
      : 'Run the command again later';
  return fail('AGENT_FAILED', `a request to the API failed: ${detail}. The answers so far are kept. ${advice}.`);
}
