import { isAscii, isUtf8 } from 'node:buffer';
import type * as Sniffer from 'encoding-sniffer';
import { requirePackage } from './environment.js';

const BOM_BYTES = 3;
const HTML_HEAD_BYTES = 4096;

/**
 * The one place where bytes become text. A BOM decides; then UTF-8, if the bytes are that and not plain ASCII; then the
 * declared charset; then, in HTML, a meta tag; and last windows-1252.
 */
export function decode(bytes: Buffer, declared?: string, mayBeHtml = false): { text: string; charset: string } {
  const { decodeBuffer, getEncoding }: typeof Sniffer = requirePackage('encoding-sniffer');
  const isPlain = isAscii(bytes);
  const options = {
    userEncoding: !isPlain && isUtf8(bytes) ? 'utf-8' : undefined,
    transportLayerEncodingLabel: declared,
    defaultEncoding: isPlain ? 'utf-8' : 'windows-1252',
    maxBytes: mayBeHtml ? HTML_HEAD_BYTES : BOM_BYTES,
  };
  return { text: decodeBuffer(bytes, options), charset: getEncoding(bytes, options).toLowerCase() };
}

export function decodeText(bytes: Buffer): string {
  return decode(bytes).text;
}

export function loadDecoder(): void {
  decode(Buffer.alloc(0));
}
