import { countWhile } from './sorted.js';
import { escapeRegex, type Span } from './text.js';

/** From 1. A column counts UTF-16 units. */
export interface Position {
  line: number;
  column: number;
}

/** A text with LF line ends. It turns offsets into positions and back, for patterns, resolvers and fixes alike. */
export class Lines {
  readonly text: string;
  /** As far as they were asked for. The last is that of a line after the end, once the end is reached. */
  readonly #starts = [0];

  constructor(text: string) {
    this.text = text;
  }

  #indexUpTo(offset: number, line: number): void {
    const { text } = this;
    const starts = this.#starts;
    for (let last = starts.at(-1) as number; last <= text.length && (last <= offset || starts.length < line); ) {
      last = text.indexOf('\n', last) + 1 || text.length + 1;
      starts.push(last);
    }
  }

  positionOf(offset: number): Position {
    const within = Math.max(0, Math.min(offset, this.text.length));
    this.#indexUpTo(within, 0);
    const line = countWhile(this.#starts, (start) => start <= within);
    return { line, column: offset - (this.#starts[line - 1] as number) + 1 };
  }

  startOf(line: number): number {
    this.#indexUpTo(-1, line);
    return this.#starts[line - 1] ?? this.text.length + 1;
  }

  textOf(line: number): string {
    return this.text.slice(this.startOf(line), this.startOf(line + 1) - 1);
  }

  /** Where the text has one of these as a whole word, in rising order. */
  placesOf(words: readonly string[]): Span[] {
    if (words.length === 0) return [];
    const found = this.text.matchAll(new RegExp(`(?<![\\w$])(?:${words.map(escapeRegex).join('|')})(?![\\w$])`, 'g'));
    return Array.from(found, ({ index, 0: word }) => ({ start: index, end: index + word.length }));
  }
}
