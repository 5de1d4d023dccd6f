import { LONGEST_TEXT, lanesFor, type Table } from './lanes.js';

export interface Literal {
  /** A space stands for a run of any white space. It may not come first or last. */
  text: string;
  ignoreCase: boolean;
  /** What `search` reports when this literal is found. */
  owner: number;
}

type Report = (owner: number, offset: number) => number;

const [TAB, CARRIAGE_RETURN, SPACE] = [9, 13, 32];

const CELL_BYTES = 4;
/** A column's offset must fit into a byte. Should the literals have more characters, some share the last column. */
const MOST_COLUMNS = 256 / CELL_BYTES;
const SPACE_COLUMN = 1;

/**
 * Finds all literals in one pass (Aho-Corasick as a dense table). The table folds case, which keeps it small and
 * serves case-insensitive patterns; a literal that cares is compared again where it was found.
 */
export class Prefilter {
  readonly #table: Table;
  readonly #width: number;
  /** By state. */
  readonly #endingAt: Literal[][] = [[]];
  readonly #longest: number;
  /** By owner. */
  readonly #wantedFrom: Int32Array;

  constructor(literals: readonly Literal[]) {
    this.#longest = literals.reduce((most, { text }) => Math.max(most, text.length), 0);
    this.#wantedFrom = new Int32Array(literals.reduce((most, { owner }) => Math.max(most, owner + 1), 0));
    const characters = new Set(` ${literals.map(({ text }) => text.toLowerCase()).join('')}`);
    const columnOf = columnsFor(characters, 1);
    this.#width = Math.min(SPACE_COLUMN + characters.size, MOST_COLUMNS);
    const next = new Int32Array((1 + literals.reduce((sum, { text }) => sum + text.length, 0)) * this.#width);
    const afterSpace = this.#buildTrie(literals, columnOf, next);
    const cells = this.#withFallbacks(next);
    // More white space changes nothing.
    for (const state of afterSpace) cells[state * this.#width + SPACE_COLUMN] = state * this.#width * CELL_BYTES;
    this.#table = { columnOf: columnsFor(characters, CELL_BYTES), cells };
  }

  /**
   * Reports each occurrence by the offset of its last byte, in rising order. `report` gives the offset from which that
   * owner's are wanted again, and may not start another search.
   */
  search(bytes: Uint8Array, report: Report): void {
    const { text, found, search, rowAt } = lanesFor(this.#table);
    this.#wantedFrom.fill(0);
    for (let start = 0, row = 0; start < bytes.length; start += LONGEST_TEXT) {
      if (start > 0) row = rowAt(LONGEST_TEXT, row, this.#longest);
      const part = bytes.subarray(start, start + LONGEST_TEXT);
      text.set(part);
      const fields = 2 * search(part.length, row, this.#longest);
      for (let at = 0; at < fields; at += 2)
        this.#report(bytes, found[at] as number, start + (found[at + 1] as number), report);
    }
  }

  #report(bytes: Uint8Array, cell: number, offset: number, report: Report): void {
    const ending = this.#endingAt[(cell / (this.#width * CELL_BYTES)) | 0] as Literal[];
    for (let index = 0; index < ending.length; index++) {
      const { ignoreCase, text, owner } = ending[index] as Literal;
      if (offset >= (this.#wantedFrom[owner] as number) && (ignoreCase || endsAt(bytes, offset, text)))
        this.#wantedFrom[owner] = report(owner, offset);
    }
  }

  /** Level by level, so that the shallow states, where the search spends its time, lie together in memory. */
  #buildTrie(literals: readonly Literal[], columnOf: Uint8Array, next: Int32Array): Set<number> {
    const afterSpace = new Set<number>();
    let growing = literals.map((literal) => ({ literal, state: 0 }));
    for (let depth = 0; growing.length > 0; depth++) {
      for (const branch of growing) {
        const cell = branch.state * this.#width + (columnOf[branch.literal.text.charCodeAt(depth)] ?? 0);
        next[cell] ||= this.#endingAt.push([]) - 1;
        branch.state = next[cell];
        if (branch.literal.text[depth] === ' ') afterSpace.add(branch.state);
        if (depth + 1 === branch.literal.text.length) this.#endingAt[branch.state]?.push(branch.literal);
      }
      growing = growing.filter(({ literal }) => literal.text.length > depth + 1);
    }
    return afterSpace;
  }

  /** Where the trie has no way on, a state goes where its longest suffix would. */
  #withFallbacks(next: Int32Array): Int32Array {
    const width = this.#width;
    const fallback = new Int32Array(this.#endingAt.length);
    const cells = new Int32Array(fallback.length * width);
    for (let state = 0; state < fallback.length; state++) {
      const [row, fallbackRow] = [state * width, (fallback[state] as number) * width];
      cells.copyWithin(row, fallbackRow, fallbackRow + width);
      for (let cell = row; cell < row + width; cell++) {
        const child = next[cell] as number;
        if (child === 0) continue;
        const suffix = ((cells[cell] as number) & ~1) / (width * CELL_BYTES);
        const ending = this.#endingAt[child] as Literal[];
        fallback[child] = suffix;
        ending.push(...(this.#endingAt[suffix] as Literal[]));
        cells[cell] = child * width * CELL_BYTES + Math.sign(ending.length);
      }
    }
    return cells;
  }
}

/** Column 0 is for the bytes that no literal has. */
function columnsFor(characters: ReadonlySet<string>, unit: number): Uint8Array {
  const columnOf = new Uint8Array(256).fill(SPACE_COLUMN * unit, TAB, CARRIAGE_RETURN + 1);
  let column = SPACE_COLUMN;
  for (const character of characters) {
    const offset = Math.min(column++, MOST_COLUMNS - 1) * unit;
    columnOf[character.charCodeAt(0)] = offset;
    columnOf[character.toUpperCase().charCodeAt(0)] = offset;
  }
  return columnOf;
}

function isSpace(byte: number | undefined = 0): boolean {
  return byte === SPACE || (byte >= TAB && byte <= CARRIAGE_RETURN);
}

/** The offset before this one, or before the whole run if this is white space. */
function before(bytes: Uint8Array, offset: number): number {
  let at = offset - 1;
  if (isSpace(bytes[offset])) while (at >= 0 && isSpace(bytes[at])) at--;
  return at;
}

function endsAt(bytes: Uint8Array, offset: number, text: string): boolean {
  for (let index = text.length - 1, at = offset; index >= 0; index--, at = before(bytes, at)) {
    const code = text.charCodeAt(index);
    if (bytes[at] !== code && code !== SPACE) return false;
  }
  return true;
}
