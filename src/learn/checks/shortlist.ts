import { join } from 'node:path';
import * as z from 'zod';
import { h16 } from '../../core/hash.js';
import { collecting } from '../../core/problems.js';
import { FORMAT_VERSION, formatVersion } from '../../core/shape.js';
import { parseJsonBytes, readIfPresent, writeIfChanged } from '../../store/files.js';
import type { Shortlister } from './compare.js';
import { Ollama } from './ollama.js';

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
