import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as z from 'zod';
import { HISTORY_FOLDER, historyFile, isArtifactName } from '../core/artifact-names.js';
import { sha256 } from '../core/hash.js';
import { remember } from '../core/maps.js';
import { type ErrorCode, fail } from '../core/problems.js';
import { parseShape } from '../core/shape.js';
import { parseJsonBytes, readIfPresent, writeTarget } from './files.js';
import { commitChanges } from './transaction.js';

export type ReadonlyArtifacts = Pick<Artifacts, 'read' | 'hashOf' | 'readJson' | 'readShape' | 'parsed' | 'changed'>;

/** The files of one run. Writes are held back, and seen by reads, until `commit` makes them all at once. */
export class Artifacts {
  readonly dir: string;
  readonly #onDisk = new Map<string, Buffer | null>();
  readonly #pending = new Map<string, Buffer | null>();

  readonly #parses = new WeakMap<Buffer, Map<object, unknown>>();

  constructor(dir: string) {
    this.dir = dir;
  }

  pathOf(name: string): string {
    if (!isArtifactName(name))
      fail('INPUT_MALFORMED', `${JSON.stringify(name)} is not a file of the run in ${this.dir}.`);
    return join(this.dir, name);
  }

  read(name: string): Buffer | undefined {
    return (this.#pending.has(name) ? this.#pending.get(name) : this.#stored(name)) ?? undefined;
  }

  /** What `parse` makes of a file, worked out once for each content and `key`. Callers share the value and must not change it. */
  parsed<T>(name: string, key: object, parse: (content: Buffer) => T): T | undefined {
    const content = this.read(name);
    if (!content) return undefined;
    const parses = remember(this.#parses, content, () => new Map<object, unknown>());
    return remember(parses, key, () => parse(content)) as T;
  }

  hashOf(name: string): string | undefined {
    return this.parsed(name, sha256, sha256);
  }

  readJson(name: string): unknown {
    return this.parsed(name, parseJsonBytes, (content) => parseJsonBytes(content, name));
  }

  readShape<T>(name: string, schema: z.ZodType<T>, code: ErrorCode, fix: string): T | undefined {
    return this.parsed(name, schema, () => parseShape(schema, this.readJson(name), code, name, fix));
  }

  /** Writing what is already there is no change. */
  write(name: string, content: string | Buffer): void {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    if (this.#stored(name)?.equals(bytes)) this.#pending.delete(name);
    else if (!this.#pending.get(name)?.equals(bytes)) this.#pending.set(name, bytes);
  }

  /** Adds whole lines. The last line that is there may lack its line end. */
  append(name: string, lines: string): void {
    const before = this.read(name) ?? Buffer.alloc(0);
    const separator = before.length > 0 && before.at(-1) !== 10 ? '\n' : '';
    this.write(name, Buffer.concat([before, Buffer.from(separator + lines)]));
  }

  remove(name: string): void {
    if (this.#stored(name)) this.#pending.set(name, null);
    else this.#pending.delete(name);
  }

  /** Keeps a copy of the file in the history folder, and returns the copy's name. */
  archive(name: string): string | undefined {
    const content = this.read(name);
    if (!content) return undefined;
    // A committed link must not have us copy the file that it leads to.
    writeTarget(this.pathOf(name), dirname(this.dir));
    const copy = historyFile(name, sha256(content));
    this.write(copy, content);
    return copy;
  }

  history(): string[] {
    const folder = join(this.dir, HISTORY_FOLDER);
    const stored = existsSync(folder) ? readdirSync(folder).map((name) => `${HISTORY_FOLDER}/${name}`) : [];
    const pending = this.changed.filter((name) => name.startsWith(`${HISTORY_FOLDER}/`));
    return [...new Set([...stored, ...pending])].filter(isArtifactName).sort();
  }

  /** The names at the top of the folder, as they will be after the commit. */
  names(): string[] {
    const stored = existsSync(this.dir) ? readdirSync(this.dir) : [];
    return [...new Set([...stored, ...this.changed])].filter(
      (name) => !name.includes('/') && this.#pending.get(name) !== null,
    );
  }

  get changed(): string[] {
    return [...this.#pending.keys()];
  }

  commit(): void {
    if (this.#pending.size > 0) commitChanges(this.dir, this.#pending);
    for (const [name, content] of this.#pending) this.#onDisk.set(name, content);
    this.#pending.clear();
  }

  /** Each file is read once, so that a hash and a parse of it see the same bytes. */
  #stored(name: string): Buffer | null {
    return remember(this.#onDisk, name, () => readIfPresent(this.pathOf(name)) ?? null);
  }
}
