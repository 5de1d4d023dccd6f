import { isUtf8 } from 'node:buffer';

export type UnicodeEncoding = 'utf-8' | 'utf-16le' | 'utf-16be';

export function encodingOfBom(bytes: Uint8Array): UnicodeEncoding | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : undefined;
}

/** UTF-16 without a BOM shows in mostly-ASCII text as a zero in every other byte. */
export function guessUtf16(bytes: Uint8Array): UnicodeEncoding | undefined {
  const pairs = Math.min(bytes.length >> 1, 256);
  const zeros = (parity: number) =>
    bytes.subarray(0, pairs * 2).filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (odd > pairs / 2 && even <= odd / 20) return 'utf-16le';
  return even > pairs / 2 && odd <= even / 20 ? 'utf-16be' : undefined;
}

/** Text as editors save it: UTF-8 or UTF-16, with or without a BOM, and else Latin-1. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOfBom(bytes) ?? (bytes.subarray(0, 512).includes(0) ? guessUtf16(bytes) : undefined);
  const text =
    encoding === 'utf-16be'
      ? Buffer.from(bytes.subarray(0, bytes.length & ~1))
          .swap16()
          .toString('utf-16le')
      : bytes.toString(encoding ?? (isUtf8(bytes) ? 'utf-8' : 'latin1'));
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

export function normaliseNewlines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** A final newline ends the last line; it does not start another. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
