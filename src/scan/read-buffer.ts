import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { LIMITS } from '../core/limits.js';

/** If the file became a FIFO or a link after the walk, this fails where a plain open would hang or leave the tree. */
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0) | (constants.O_NOFOLLOW ?? 0);

/** Reads files back to back into memory that is used again, since fresh memory costs more than the reading. */
export class ReadBuffer {
  #buffer = Buffer.allocUnsafeSlow(2 ** 22);
  #start = 0;

  /** What has been read is no longer valid. */
  clear(): this {
    this.#start = 0;
    return this;
  }

  /** Undefined if the file is too large. Throws if it cannot be read. */
  read(path: string): Buffer | undefined {
    const descriptor = openSync(path, OPEN_FLAGS);
    try {
      for (let length = 0; ; ) {
        const end = this.#start + length;
        if (end < this.#buffer.length) {
          const read = readSync(descriptor, this.#buffer, end, this.#buffer.length - end, null);
          length += read;
          if (read > 0) continue;
          this.#start = end;
          return length > LIMITS.scannedFileBytes ? undefined : this.#buffer.subarray(end - length, end);
        }
        const size = Math.max(length, fstatSync(descriptor).size);
        if (size > LIMITS.scannedFileBytes) return undefined;
        this.#buffer = Buffer.concat([this.#buffer.subarray(this.#start)], Math.max(size + 1, this.#buffer.length));
        this.#start = 0;
      }
    } finally {
      closeSync(descriptor);
    }
  }
}
