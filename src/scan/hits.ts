import { extname } from 'node:path';
import { h16 } from '../core/hash.js';
import type { Position } from '../core/lines.js';
import { byRank, fileSignature, type Ranked, rankHit } from '../core/precision/rank.js';
import { clip, lineEndAt, lineStartAt, sliceWhole } from '../core/text.js';
import type { CodeText } from './code-text.js';
import { type IgnoreComment, ignoreCommentsOf } from './ignore-comments.js';
import type { Match, PlannedRule } from './matcher.js';

/** What a matcher knows of a hit beyond its place. */
export interface HitStanding {
  /** A resolver's verdict on the very name that was matched. Without it, the hit is judged by the names on its lines. */
  onName?: 'TRUE_POSITIVE' | 'UNDECIDABLE';
  /** A condition of the match could not be decided. */
  isPossible?: boolean;
}

/** One (rule, file, line), or for a kind with a matcher one match. */
export interface Hit extends HitStanding {
  file: string;
  line: number;
  /** From 1, in UTF-16 units of the whole line. */
  column: number;
  pattern: number;
  /** The line, cut around the match if it is long. */
  text: string;
  /** Of the first character after the match. Only if the scan asks for ends. */
  end?: Position;
  /** The ignore comments on its line, whichever rules they name. Only if the scan asks for them. */
  ignores?: IgnoreComment[];
}

/** What a scan may ask to know about each hit, beyond its place and text. */
export interface HitExtras {
  ends?: boolean | undefined;
  ignores?: boolean | undefined;
}

export interface RankedHit extends Hit, Ranked {
  matchText: string;
  /** Within `text`. */
  span: [number, number];
  truncated: boolean;
  lineHash: string;
  before: string[];
  after: string[];
}

/** What one rule found in one file. */
export interface FileHits {
  rule: number;
  /** By pattern. */
  counts: number[];
  /** All of them, unless the rule is being sampled. */
  hits: Hit[];
  /** For a sampled rule: the hits that may belong to its sample, and the digest of all. */
  ranked: RankedHit[];
  signature?: string;
}

type HitRule = Pick<PlannedRule, 'sample'> & { patterns: readonly unknown[] };

/** Turns one file's matches into hits. */
export class HitReader {
  readonly #file: string;
  readonly #code: CodeText;
  readonly #maxChars: number;
  readonly #withEnds: boolean;
  readonly #ignores: ReadonlyMap<number, IgnoreComment[]> | undefined;

  constructor(file: string, code: CodeText, maxChars: number, { ends = false, ignores = false }: HitExtras = {}) {
    this.#withEnds = ends;
    this.#ignores = ignores ? ignoreCommentsOf(code.text, extname(file).toLowerCase()) : undefined;
    this.#file = file;
    this.#code = code;
    this.#maxChars = maxChars;
  }

  /** A hit whose draw is above `cutoff` is known to be outside the sample, and is only counted. */
  read(rule: number, { patterns, sample }: HitRule, matches: readonly Match[], cutoff: number): FileHits {
    const counts = patterns.map((_, index) => matches.reduce((sum, match) => sum + Number(match.pattern === index), 0));
    if (!sample) return { rule, counts, hits: matches.map((match) => this.#hit(match)), ranked: [] };

    const lines = matches.map((match) => this.#lineOf(match));
    const repeats = new Map<string, number>();
    const ranked = matches
      .flatMap((match, index) => {
        const line = lines[index] ?? '';
        const repeat = repeats.get(line) ?? 0;
        repeats.set(line, repeat + 1);
        const rank = rankHit(sample.seed, this.#file, line, repeat);
        return rank.draw <= cutoff ? { ...rank, match } : [];
      })
      .sort(byRank)
      .slice(0, sample.size)
      .map(({ match, ...rank }) => ({ ...rank, ...this.#hit(match), ...this.#details(match, sample.contextLines) }));
    return { rule, counts, hits: [], ranked, signature: fileSignature(this.#file, lines) };
  }

  #hit(match: Match & HitStanding): Hit {
    const { pattern, start, lineStart, onName, isPossible } = match;
    const line = this.#diskLineAt(lineStart);
    const text = detach(this.#excerpt(match).text);
    const hit: Hit = { file: this.#file, line, column: start - lineStart + 1, pattern, text };
    if (onName) hit.onName = onName;
    if (isPossible) hit.isPossible = true;
    if (this.#withEnds) hit.end = this.#endOf(match, line);
    const ignores = this.#ignores?.get(lineStart);
    if (ignores) hit.ignores = ignores;
    return hit;
  }

  #endOf({ lineStart: firstStart, lineEnd, start, end }: Match, line: number): Position {
    if (end <= lineEnd) return { line, column: end - firstStart + 1 };
    const { text } = this.#code;
    const last = end > start + 1 && text[end - 1] === '\n' ? end - 1 : end;
    const lineStart = lineStartAt(text, last - 1);
    return { line: this.#diskLineAt(lineStart), column: last - lineStart + 1 };
  }

  #details(match: Match, contextLines: number) {
    const { text } = this.#code;
    const line = this.#lineOf(match);
    const excerpt = this.#excerpt(match);
    const spanStart = match.start - match.lineStart - excerpt.from;
    const span: [number, number] = [spanStart, Math.min(spanStart + match.end - match.start, excerpt.text.length)];
    const context = (start: number) => detach(clip(text.slice(start, lineEndAt(text, start)), this.#maxChars));
    const before: string[] = [];
    for (let start = match.lineStart; start > 0 && before.length < contextLines; ) {
      start = lineStartAt(text, start - 1);
      before.unshift(context(start));
    }
    const after: string[] = [];
    for (let start = match.lineStart + line.length + 1; start < text.length && after.length < contextLines; ) {
      after.push(context(start));
      start = lineEndAt(text, start) + 1;
    }
    const matchText = detach(clip(text.slice(match.start, match.end), this.#maxChars));
    return { matchText, span, truncated: line.length > this.#maxChars, lineHash: h16(line), before, after };
  }

  #excerpt(match: Match) {
    return excerptOf(this.#lineOf(match), match.start - match.lineStart, this.#maxChars);
  }

  #lineOf({ lineStart, lineEnd }: Match): string {
    return this.#code.text.slice(lineStart, lineEnd);
  }

  #diskLineAt(offset: number): number {
    return this.#code.diskLine(this.#code.positionOf(offset).line);
  }
}

/** A line, cut around that offset if it is long. `from` is where the text begins in the line. */
export function excerptOf(line: string, offset: number, maxChars: number): { text: string; from: number } {
  if (line.length <= maxChars) return { text: line, from: 0 };
  const wanted = Math.max(0, Math.min(offset - (maxChars >> 2), line.length - maxChars));
  const from = sliceWhole(line, 0, wanted).length;
  return { text: sliceWhole(line, from, from + maxChars), from };
}

/** V8 keeps a whole file alive for as long as a slice of it lives. Joining and slicing again makes a copy. */
function detach(slice: string): string {
  return ` ${slice}`.slice(1);
}
