import * as z from 'zod';
import { inBatches } from '../../core/batches.js';
import { fail, messageOf, systemCodeOf } from '../../core/problems.js';
import { clip } from '../../core/text.js';

const TEXTS_PER_REQUEST = 64;
const SECONDS = 120;

const tagsSchema = z.object({ models: z.array(z.object({ name: z.string() })) });
const embedSchema = z.object({ embeddings: z.array(z.array(z.number()).min(1)) });

/** An Ollama server, with one model for embeddings. */
export class Ollama {
  readonly #base: string;
  readonly model: string;

  constructor(base: string, model: string) {
    if (!/^https?:\/\/[^\s/@]+(?:\/\S*)?$/.test(base))
      fail(
        'USAGE',
        `--ollama-url must be an http or https address without a password, such as http://localhost:11434.`,
      );
    this.#base = base.replace(/\/+$/, '');
    this.model = model;
  }

  /** Fails before any model is paid for, if the server is down or lacks the model. */
  async check(): Promise<void> {
    const { models } = await this.#request('/api/tags', tagsSchema);
    if (models.some(({ name }) => name === this.model || name === `${this.model}:latest`)) return;
    this.#fail(`lacks the model ${this.model}`, `Run: ollama pull ${this.model}`);
  }

  async embed(texts: readonly string[]): Promise<number[][]> {
    const vectors: number[][] = [];
    for (const input of inBatches(texts, TEXTS_PER_REQUEST)) {
      const { embeddings } = await this.#request('/api/embed', embedSchema, { model: this.model, input });
      if (embeddings.length !== input.length)
        this.#fail(
          `gave ${embeddings.length} embeddings for ${input.length} texts`,
          'Choose a model that makes embeddings',
        );
      vectors.push(...embeddings);
    }
    return vectors;
  }

  async #request<Reply>(path: string, schema: z.ZodType<Reply>, body?: object): Promise<Reply> {
    const init = body && {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    const { status, text } = await fetch(this.#base + path, {
      ...init,
      redirect: 'error',
      signal: AbortSignal.timeout(SECONDS * 1000),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error) =>
        this.#fail(`does not answer (${systemCodeOf(error.cause) ?? messageOf(error)})`, 'Start it with: ollama serve'),
      );
    try {
      if (status === 200) return schema.parse(JSON.parse(text));
    } catch {
      // It is some other server, and the message below shows what it said.
    }
    return this.#fail(`answered ${path} with ${status}: ${clip(text, 200)}`, 'Check the address and the model');
  }

  #fail(cause: string, fix: string): never {
    return fail(
      'EMBEDDING_FAILED',
      `Ollama at ${this.#base} ${cause}. ${fix}. Without --ollama-url and --embed-model, the agent sees all existing rules.`,
    );
  }
}
