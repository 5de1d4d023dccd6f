import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { FLAG_LINE } from '../core/artifact-names.js';
import { LIMITS } from '../core/limits.js';
import { normaliseNewlines } from '../core/text.js';
import { decodeText } from '../store/decode.js';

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
