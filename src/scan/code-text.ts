import { isAscii } from 'node:buffer';
import { FLAG_LINE, FLAG_MARK } from '../core/artifact-names.js';
import { normaliseNewlines } from '../core/text.js';
import { decodeText } from '../store/decode.js';

/** A file as patterns see it: decoded, with LF line ends, and without the host's flag comments. */
export interface CodeText {
  text: string;
  /** One byte for each UTF-16 unit of `text`, so that offsets agree. Only its ASCII bytes mean anything. */
  bytes: Uint8Array;
  /** The line numbers, in the file on disk, of the flag comments that were left out. */
  flagLines: readonly number[];
}

const BINARY_PROBE = 8000;

/** Undefined for a binary file, by git's test: a NUL near the start. */
export function toCodeText(content: Buffer): CodeText | undefined {
  const plain = isAscii(content) && !content.includes(13) && !content.subarray(0, BINARY_PROBE).includes(0);
  const decoded = plain ? content.toString('latin1') : normaliseNewlines(decodeText(content));
  if (!plain && decoded.slice(0, BINARY_PROBE).includes('\0')) return undefined;
  if (!decoded.includes(FLAG_MARK)) return { text: decoded, bytes: plain ? content : bytesOf(decoded), flagLines: [] };

  const flagLines: number[] = [];
  const text = decoded
    .split('\n')
    .filter((line, index) => !(FLAG_LINE.test(line) && flagLines.push(index + 1)))
    .join('\n');
  return { text, bytes: bytesOf(text), flagLines };
}

/**
 * Dropping the high byte can make a false candidate, which the regex then refuses, but never hides a true one. White
 * space beyond ASCII becomes a tab, which stands for it in literals.
 */
function bytesOf(text: string): Uint8Array {
  return Buffer.from(text.replace(/[^\S\t-\r ]/g, '\t'), 'latin1');
}

/** The line on disk for a line of `text`. */
export function diskLine({ flagLines }: CodeText, line: number): number {
  let onDisk = line;
  for (const flagLine of flagLines) {
    if (flagLine > onDisk) break;
    onDisk++;
  }
  return onDisk;
}

export function lineEndAt(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

export function lineStartAt(text: string, offset: number): number {
  // Over a line's few characters, this loop is several times quicker than a call of lastIndexOf.
  let start = offset;
  while (start > 0 && text.charCodeAt(start - 1) !== 10) start--;
  return start;
}
