import { isAscii, isUtf8 } from 'node:buffer';
import { encodingOfBom, guessUtf16 } from '../core/decode.js';

/** Browsers read all of these as windows-1252, and pages rely on it for their curly quotes. */
const WESTERN = /^(?:iso-?8859-?1|latin-?1|(?:us-)?ascii|cp-?1252|windows-?1252)$/;
const DECLARED = /charset\s*=\s*["']?\s*([\w:.-]+)/i;

/** Decodes by the BOM, then the header, then a meta tag, then as UTF-8. A claim that the bytes refute is passed over. */
export async function decodeSource(
  bytes: Buffer,
  contentType: string | undefined,
  mayBeHtml: boolean,
): Promise<{ text: string; charset: string }> {
  const head = mayBeHtml ? bytes.toString('latin1', 0, 4096) : '';
  const claims = [contentType, ...(head.match(/<meta\s[^>]*>/gi) ?? [])].flatMap(
    (place) => DECLARED.exec(place ?? '')?.[1] ?? [],
  );
  const certain = encodingOfBom(bytes) ?? guessUtf16(bytes);
  // Text in a one-byte charset is next to never valid UTF-8 by chance, so a claim of one is then wrong.
  const isPlainlyUtf8 = isUtf8(bytes) && (!isAscii(bytes) || !bytes.includes(0x1b));
  if (certain === 'utf-8' || (!certain && isPlainlyUtf8 && claims.every((claim) => /^utf-?8$/i.test(claim)))) {
    return { text: new TextDecoder().decode(bytes), charset: 'utf-8' };
  }
  const { default: iconv } = await import('iconv-lite');
  const fits = (charset: string): boolean => {
    if (!iconv.encodingExists(charset) || /^(?:utf-?(?:7|16|32)|ucs|hex|base64|binary)/.test(charset)) return false;
    if (isPlainlyUtf8 && !isAscii(bytes)) return charset === 'utf-8';
    return !iconv.decode(bytes, charset).includes('\ufffd');
  };
  const named = claims.map((claim) =>
    claim
      .toLowerCase()
      .replace(WESTERN, 'windows-1252')
      .replace(/^utf8$/, 'utf-8'),
  );
  const charset = certain ?? named.find(fits) ?? (isMostlyUtf8(bytes) ? 'utf-8' : 'windows-1252');
  return { text: iconv.decode(bytes, charset), charset };
}

/** One damaged byte should not turn every other accent of a UTF-8 page into noise. */
function isMostlyUtf8(bytes: Buffer): boolean {
  const beyondAscii = bytes.toString('utf-8').match(/\P{ASCII}/gu) ?? [];
  return beyondAscii.filter((character) => character === '\ufffd').length * 2 <= beyondAscii.length;
}
