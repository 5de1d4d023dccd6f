export interface Literal {
  text: string;
  ignoreCase: boolean;
  /** What `search` reports when this literal is found. */
  owner: number;
}

/**
 * Finds all literals in one pass (Aho-Corasick as a dense table). The table folds case, which keeps it small and
 * serves case-insensitive patterns; a literal that cares is compared again where it was found.
 */
export class Prefilter {
  readonly #classOf = new Uint8Array(256);
  readonly #width: number;
  /** The next state's row offset, by row offset plus class. Negative where a literal ends in that state. */
  readonly #next: Int32Array;
  readonly #endingAt: Literal[][] = [[]];

  constructor(literals: readonly Literal[]) {
    this.#width = this.#assignClasses(literals);
    this.#next = new Int32Array((1 + literals.reduce((sum, { text }) => sum + text.length, 0)) * this.#width);
    this.#buildTrie(literals);
    this.#addFallbacks();
  }

  /** Reports each occurrence by the offset of its last byte, in rising order. */
  search(bytes: Uint8Array, report: (owner: number, offset: number) => void): void {
    const next = this.#next;
    const classOf = this.#classOf;
    let row = 0;
    for (let offset = 0; offset < bytes.length; offset++) {
      row = next[row + (classOf[bytes[offset] as number] as number)] as number;
      if (row >= 0) continue;
      row = -row;
      for (const literal of this.#endingAt[row / this.#width] ?? []) {
        if (literal.ignoreCase || endsAt(bytes, offset, literal.text)) report(literal.owner, offset);
      }
    }
  }

  #assignClasses(literals: readonly Literal[]): number {
    let width = 1;
    for (const character of new Set(literals.map(({ text }) => text.toLowerCase()).join(''))) {
      this.#classOf[character.charCodeAt(0)] = width;
      this.#classOf[character.toUpperCase().charCodeAt(0)] = width++;
    }
    return width;
  }

  /** Level by level, so that the shallow states, where the search spends its time, lie together in memory. */
  #buildTrie(literals: readonly Literal[]): void {
    let growing = literals.map((literal) => ({ literal, row: 0 }));
    for (let depth = 0; growing.length > 0; depth++) {
      for (const branch of growing) {
        const cell = branch.row + (this.#classOf[branch.literal.text.charCodeAt(depth)] ?? 0);
        this.#next[cell] ||= (this.#endingAt.push([]) - 1) * this.#width;
        branch.row = this.#next[cell];
        if (depth + 1 === branch.literal.text.length) this.#endingAt[branch.row / this.#width]?.push(branch.literal);
      }
      growing = growing.filter(({ literal }) => literal.text.length > depth + 1);
    }
  }

  #addFallbacks(): void {
    const next = this.#next;
    const width = this.#width;
    const fallback = new Int32Array(this.#endingAt.length);
    for (let state = 0; state < fallback.length; state++) {
      const fallbackRow = fallback[state] ?? 0;
      for (let column = 0; column < width; column++) {
        const child = next[state * width + column] ?? 0;
        const viaFallback = state === 0 ? 0 : (next[fallbackRow + column] ?? 0);
        if (child === 0) {
          next[state * width + column] = viaFallback;
          continue;
        }
        fallback[child / width] = Math.abs(viaFallback);
        const ending = this.#endingAt[child / width] ?? [];
        if (viaFallback < 0) ending.push(...(this.#endingAt[-viaFallback / width] ?? []));
        if (ending.length > 0) next[state * width + column] = -child;
      }
    }
  }
}

function endsAt(bytes: Uint8Array, offset: number, text: string): boolean {
  const start = offset + 1 - text.length;
  for (let index = 0; index < text.length; index++) {
    if (bytes[start + index] !== text.charCodeAt(index)) return false;
  }
  return true;
}
