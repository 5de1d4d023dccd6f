import type { Candidate } from './cues.js';

/** Candidates, kept as bytes until one is needed. As objects, tens of thousands would make the heap grow by several times their size. */
export class Shelf {
  readonly #packed = new Map<string, Buffer>();

  get ids(): string[] {
    return [...this.#packed.keys()];
  }

  has(id: string): boolean {
    return this.#packed.has(id);
  }

  put(candidate: Candidate): void {
    this.#packed.set(candidate.id, Buffer.from(JSON.stringify(candidate)));
  }

  take(id: string): Candidate {
    return JSON.parse(String(this.#packed.get(id)));
  }
}
