import { join } from 'node:path';
import * as z from 'zod';
import { inBatches } from '../../core/batches.js';
import { h16 } from '../../core/hash.js';
import { collecting, fail, messageOf, systemCodeOf } from '../../core/problems.js';
import { FORMAT_VERSION, formatVersion } from '../../core/shape.js';
import { clip } from '../../core/text.js';
import { parseJsonBytes, readIfPresent, writeIfChanged } from '../../store/files.js';
import type { Shortlister } from './compare.js';

/** A count and no threshold, since a threshold holds for one model only. */
const NEAREST = 15;

export interface EmbeddingOptions {
  /** With this or `embedModel`, Ollama shortlists the existing rules. `http://localhost:11434` by default. */
  ollamaUrl?: string | undefined;
  /** `mxbai-embed-large` by default. */
  embedModel?: string | undefined;
}

const cacheSchema = z.object({ schema_version: formatVersion, vectors: z.record(z.string(), z.string()) });

/** Undefined unless Ollama is configured. Embeddings are cached in `folder`, by model and text. */
export async function openShortlister(
  { ollamaUrl, embedModel }: EmbeddingOptions,
  folder: string,
): Promise<Shortlister | undefined> {
  if (ollamaUrl === undefined && embedModel === undefined) return undefined;
  const ollama = new Ollama(ollamaUrl ?? 'http://localhost:11434', embedModel ?? 'mxbai-embed-large');
  await ollama.check();
  const path = join(folder, `embeddings-${h16(ollama.model)}.json`);
  return async (rules, texts) => {
    const content = readIfPresent(path);
    const cached =
      cacheSchema.safeParse(content && collecting([], () => parseJsonBytes(content, path))).data?.vectors ?? {};
    const wanted = [...new Set([...rules, ...texts])];
    const missing = wanted.filter((text) => !cached[h16(text)]);
    for (const [index, vector] of (await ollama.embed(missing)).entries())
      cached[h16(missing[index] ?? '')] = pack(vector);
    const vectors = Object.fromEntries(wanted.map((text) => [h16(text), cached[h16(text)] ?? '']));
    writeIfChanged(path, JSON.stringify({ schema_version: FORMAT_VERSION, vectors }));
    const vectorOf = (text: string) => new Int8Array(Buffer.from(vectors[h16(text)] ?? '', 'base64'));
    const existing = texts.map(vectorOf);
    return rules.map(vectorOf).map((rule) =>
      existing
        .map((other, position) => ({ position, nearness: cosine(rule, other) }))
        .sort((a, b) => b.nearness - a.nearness)
        .slice(0, NEAREST)
        .map(({ position }) => position),
    );
  };
}

/** A byte for each dimension is enough to rank by. */
function pack(vector: readonly number[]): string {
  const largest = Math.max(...vector.map(Math.abs)) || 1;
  return Buffer.from(Int8Array.from(vector, (part) => Math.round((127 * part) / largest)).buffer).toString('base64');
}

function cosine(a: Int8Array, b: Int8Array): number {
  const dot = (one: Int8Array, other: Int8Array) =>
    one.reduce((sum, part, index) => sum + part * (other[index] ?? 0), 0);
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}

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
