import { isAscii } from 'node:buffer';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { FLAG_LINE, FLAG_MARK } from '../core/artifact-names.js';
import { LIMITS } from '../core/limits.js';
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

/** If the file became a FIFO or a link after the walk, this fails where a plain open would hang or leave the tree. */
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0) | (constants.O_NOFOLLOW ?? 0);

let buffer = Buffer.allocUnsafeSlow(256 * 1024);

/** The file's bytes, valid until the next call; undefined if it is too large. Throws if it cannot be read. */
export function readCode(path: string): Buffer | undefined {
  const descriptor = openSync(path, OPEN_FLAGS);
  try {
    for (let length = 0; ; ) {
      const read = readSync(descriptor, buffer, length, buffer.length - length, null);
      if (read === 0) return buffer.subarray(0, length);
      length += read;
      if (length < buffer.length) continue;
      const size = Math.max(length, fstatSync(descriptor).size);
      if (size > LIMITS.scannedFileBytes) return undefined;
      buffer = Buffer.concat([buffer], size + 1);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** A file's lines, where they are on disk, with the host's flags blanked. Undefined if it cannot be read. */
export function linesOnDisk(path: string): string[] | undefined {
  try {
    const content = readCode(path);
    return (
      content &&
      normaliseNewlines(decodeText(content))
        .split('\n')
        .map((line) => (FLAG_LINE.test(line) ? '' : line))
    );
  } catch {
    return undefined;
  }
}
