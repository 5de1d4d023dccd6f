import * as z from 'zod';
import { LIMITS } from '../limits.js';
import { sha256Hex } from '../shape.js';

/** One cited range of one source, with its text. */
export const citationSchema = z.strictObject({
  source_label: z.string(),
  source_url: z.string(),
  source_hash: sha256Hex,
  first_line: z.int().min(1),
  last_line: z.int().min(1),
  heading: z.string().nullable(),
  text: z.string(),
});
export type Citation = z.infer<typeof citationSchema>;

export type LineRange = readonly [first: number, last: number];

export interface EvidenceReference {
  label: string;
  ranges: LineRange[];
  /** From `lines 3-4 ("the words")`. */
  quote?: string | undefined;
}

const RANGE = String.raw`L?\d+(?:\s*[-–]\s*L?\d+)?`;
const PART = new RegExp(
  String.raw`^(.+?)::\s*(?:lines?\s*)?(${RANGE}(?:\s*,\s*${RANGE})*)\s*(?:[([](.*)[)\]])?$`,
  'is',
);

/** Reads `label::lines 20-25, 32; other::lines 2-3`. Prose is not a reference. */
export function parseEvidenceRef(text: string): EvidenceReference[] | undefined {
  const references = text.split(/;(?=[^;"“]*::\s*(?:lines?\s*|L)?\d)/i).map((part): EvidenceReference | undefined => {
    const [, label, ranges, note] = PART.exec(part.trim()) ?? [];
    if (!label || !ranges) return undefined;
    const quote = /^\s*["“'‘](.+)["”'’]\s*$/s.exec(note ?? '')?.[1];
    return { label: label.trim(), ranges: ranges.split(',').map(parseRange), quote };
  });
  return references.every((reference) => reference !== undefined) ? references : undefined;
}

function parseRange(text: string): LineRange {
  const [first = 0, last = first] = (text.match(/\d+/g) ?? []).map(Number);
  return [first, last];
}

export function formatEvidenceRef(label: string, ranges: readonly LineRange[]): string {
  return `${label}::lines ${ranges.map(formatRange).join(', ')}`;
}

/** One reference for the lines of two. Undefined if those are more than a rule may cite. */
export function citeBoth(first: string, second: string): string | undefined {
  const both = [...new Set(`${first}; ${second}`.split('; '))].join('; ');
  const ranges = parseEvidenceRef(both)?.flatMap((reference) => reference.ranges);
  return ranges && ranges.reduce((sum, [from, to]) => sum + to - from + 1, 0) <= LIMITS.citedLines ? both : undefined;
}

export function formatRange([first, last]: LineRange): string {
  return first === last ? String(first) : `${first}-${last}`;
}

/** Sorted, with ranges that touch or overlap made one. */
export function mergeRanges(ranges: readonly LineRange[]): LineRange[] {
  const merged: [number, number][] = [];
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export interface CitedPlace extends Pick<Citation, 'source_label' | 'first_line' | 'last_line'> {
  /** The cited lines, if some between the first and the last are not among them. */
  ranges?: LineRange[];
}

export function placeOfWords(cited: CitedPlace): string {
  const { source_label, first_line: first, last_line: last, ranges = [[first, last]] } = cited;
  return `${source_label}, ${first === last ? 'line' : 'lines'} ${ranges.map(formatRange).join(', ')}`;
}

/** The source's address, if a browser can open it. */
export function webAddressOf(url: string | undefined): string | undefined {
  if (url === undefined || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const { origin, pathname, search, hash } = new URL(url);
  // A browser lets characters stand that a URI may not hold, and SARIF demands a URI.
  const strict = (part: string) => part.replace(/[|^`{}\\[\]]|%(?![0-9a-f]{2})|(?!^)#/gi, encodeURIComponent);
  return origin + strict(pathname + search) + strict(hash);
}
