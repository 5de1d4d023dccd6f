import { join } from 'node:path';
import * as z from 'zod';
import { inBatches } from '../../core/batches.js';
import { h16 } from '../../core/hash.js';
import { attempt, collecting, fail, messageOf, systemCodeOf } from '../../core/problems.js';
import { FORMAT_VERSION, formatVersion } from '../../core/shape.js';
import { clip } from '../../core/text.js';
import { parseJsonBytes, readIfPresent, writeIfChanged } from '../../store/files.js';
import { wordsIn } from '../corrections/cues.js';

/** A count and no threshold, since a threshold holds for one model only. */
const NEAREST = 15;
const TEXTS_PER_REQUEST = 64;
const SECONDS = 120;
/** Without Ollama, the agent is shown up to this many existing rules whatever they say. */
const FEW_RULES = 100;
/** The forms in which a rule file describes its project. */
const DESCRIPTIONS = [
  // A code block, or a table row.
  /^\s*(?:```|~~~|\|)/,
  // An entry for a term in backticks or in bold.
  /^\s*(?:[-*+]|\d+[.)]) +(?:`|\*\*.*?(?:\*\*\s*[-:–—(]|:\*\*))/,
  // The lead-in of a list, which the agent also sees among the headings of each item.
  /^.*:\**$/,
];
const DIRECTIVE =
  /\b(?:always|never|must|should|not|no|only|use|avoid|prefer|instead|wrong|required?|ban(?:ned)?|forbid\w*)\b|n['’]t\b/i;

/** For each rule, the positions of the texts that may bear on it. */
export type Shortlister = (rules: string[], texts: string[]) => Promise<number[][]>;

export interface EmbeddingOptions {
  /** With this or `embedModel`, Ollama shortlists the existing rules. `http://localhost:11434` by default. */
  ollamaUrl?: string | undefined;
  /** `mxbai-embed-large` by default. */
  embedModel?: string | undefined;
}

const cacheSchema = z.object({ schema_version: formatVersion, vectors: z.record(z.string(), z.string()) });
const tagsSchema = z.object({ models: z.array(z.object({ name: z.string() })) });
const embedSchema = z.object({ embeddings: z.array(z.array(z.number()).min(1)) });

const stemsIn = (text: string) => wordsIn(text).map((word) => word.replace(/(?<=...)(?:ing|e[sd]?|s)$/, ''));

/** Much of a long rule file describes the project. That is shown only where it gives an order or shares a word with the rule. */
const withoutDescriptions: Shortlister = async (rules, texts) =>
  rules.map(stemsIn).map((stems) => {
    const mayBear = (text: string) =>
      !DESCRIPTIONS.some((form) => form.test(text)) ||
      DIRECTIVE.test(text) ||
      stemsIn(text).some((one) => stems.includes(one));
    return texts.flatMap((text, position) => (texts.length <= FEW_RULES || mayBear(text) ? position : []));
  });

/** By Ollama's embeddings, if that is configured. They are cached in `folder`, by model and text. */
export async function openShortlister(options: EmbeddingOptions, folder: string): Promise<Shortlister> {
  if ((options.ollamaUrl ?? options.embedModel) === undefined) return withoutDescriptions;
  const { ollamaUrl = 'http://localhost:11434', embedModel = 'mxbai-embed-large' } = options;
  const embed = await openOllama(ollamaUrl.replace(/\/+$/, ''), embedModel);
  const path = join(folder, `embeddings-${h16(embedModel)}.json`);
  return async (rules, texts) => {
    const content = readIfPresent(path);
    const cached =
      cacheSchema.safeParse(content && collecting([], () => parseJsonBytes(content, path))).data?.vectors ?? {};
    const wanted = [...new Set([...rules, ...texts])];
    const missing = wanted.filter((text) => !cached[h16(text)]);
    for (const some of inBatches(missing, TEXTS_PER_REQUEST))
      for (const [index, vector] of (await embed(some)).entries()) cached[h16(some[index] ?? '')] = pack(vector);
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

/** Gives the function that embeds texts. It fails at once if the server is down or lacks the model. */
async function openOllama(base: string, model: string): Promise<(texts: string[]) => Promise<number[][]>> {
  if (!/^https?:\/\/[^\s/@]+(?:\/\S*)?$/.test(base))
    fail('USAGE', '--ollama-url must be an http or https address without a password, such as http://localhost:11434.');
  const refuse = (cause: string, fix: string): never =>
    fail('EMBEDDING_FAILED', `Ollama at ${base} ${cause}. ${fix}, or leave --ollama-url and --embed-model out.`);
  const request = async <Reply>(path: string, schema: z.ZodType<Reply>, body?: string): Promise<Reply> => {
    const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body };
    const { status, text } = await fetch(base + path, {
      ...post,
      redirect: 'error',
      signal: AbortSignal.timeout(SECONDS * 1000),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error) =>
        refuse(`does not answer (${systemCodeOf(error.cause) ?? messageOf(error)})`, 'Start it with ollama serve'),
      );
    const reply = status === 200 ? attempt(() => schema.parse(JSON.parse(text))) : undefined;
    return reply ?? refuse(`answered ${path} with ${status}: ${clip(text, 200)}`, 'Check the address and the model');
  };
  const { models } = await request('/api/tags', tagsSchema);
  if (!models.some(({ name }) => name === model || name === `${model}:latest`))
    refuse(`lacks the model ${model}`, `Run ollama pull ${model}`);
  return async (input) => {
    const { embeddings } = await request('/api/embed', embedSchema, JSON.stringify({ model, input }));
    if (embeddings.length === input.length) return embeddings;
    return refuse(`gave ${embeddings.length} embeddings for ${input.length} texts`, 'Choose a model that makes them');
  };
}
