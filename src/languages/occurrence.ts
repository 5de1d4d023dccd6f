import type { Lines, Position } from '../core/lines.js';
import type { Span } from '../core/text.js';
import { excerptOf } from '../scan/hits.js';
import type { IgnoreComment } from '../scan/ignore-comments.js';
import type { CodeFile } from './code-files.js';
import type { Sighting } from './resolver.js';

/** The most of a line that a finding shows. */
export const MAX_LINE_CHARS = 400;

/** A sighting at its place in the file on disk. It is plain data, with all that a finding needs of the file's text. */
export interface Occurrence extends Omit<Sighting, 'length' | 'binds' | 'exports'> {
  file: string;
  /** The offsets of the name in the file's code. */
  span: Span;
  /** In a notebook: which cell, and the sighting's lines in the code of all cells. */
  cell?: number | undefined;
  inCode?: Pick<Sighting, 'line' | 'first' | 'last'> | undefined;
  /** Its line, cut if it is long. Empty for what is neither confirmed nor plausible, as that is never shown. */
  text: string;
  ignores?: IgnoreComment[] | undefined;
  /** If it is confirmed: the name that an import gives the API in its file, or that a use spells with nothing before it. */
  localName?: string | undefined;
}

export function isConfirmed({ resolution }: Pick<Sighting, 'resolution'>): boolean {
  return resolution.verdict === 'TRUE_POSITIVE';
}

export function toOccurrence(code: CodeFile, sighting: Sighting): Occurrence {
  const { length, first, last, role, isTheApi, isPlausible, isStray, resolution, by, wants, overload, excuse } =
    sighting;
  const { line, column, cell } = code.placeOnDisk(sighting);
  const lineStart = code.startOf(sighting.line);
  const start = lineStart + sighting.column - 1;
  // The code of a template is only its expressions, and a reader needs the whole line.
  const shown = isConfirmed(sighting) ? code : isPlausible && (cell ? code : code.whole);
  return {
    file: code.path,
    line,
    column,
    span: { start, end: start + length },
    first: cell ? line : first,
    last: cell ? line : last,
    cell,
    types: sighting.types,
    isElsewhere: sighting.isElsewhere,
    isNoEnumConstant: sighting.isNoEnumConstant,
    inCode: cell ? { line: sighting.line, first, last } : undefined,
    text: shown ? excerptAt(shown, sighting) : '',
    ignores: shown ? code.ignoreCommentsAt(lineStart) : undefined,
    localName: isConfirmed(sighting) ? readLocalName(code, start, sighting) : undefined,
    ...{ role, isTheApi, isPlausible, isStray, resolution, by, wants, overload, excuse },
  };
}

function readLocalName({ text }: CodeFile, start: number, { role, binds, length }: Sighting): string | undefined {
  const spelled = text.slice(start, start + length);
  if (role === 'import') return binds ?? spelled;
  return /[.'"`]/.test(text.charAt(start - 1)) ? undefined : spelled;
}

/** Whether a confirmed use outside a notebook still stands where it was found, in a file that has been read again. */
export function standsIn(code: CodeFile, use: Occurrence): boolean {
  return code.startOf(use.line) + use.column - 1 === use.span.start && excerptAt(code, use) === use.text;
}

function excerptAt(lines: Lines, { line, column }: Position): string {
  return excerptOf(lines.textOf(line), column - 1, MAX_LINE_CHARS).text;
}
