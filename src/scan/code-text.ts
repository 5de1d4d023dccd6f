import { isAscii } from 'node:buffer';
import { realpathSync } from 'node:fs';
import { FLAG_LINE, FLAG_MARK } from '../core/artifact-names.js';
import { Lines } from '../core/lines.js';
import { attempt, messageOf, systemCodeOf } from '../core/problems.js';
import type { Scanner } from '../core/seal/statement.js';
import { normaliseNewlines } from '../core/text.js';
import { decodeText } from '../store/decode.js';
import { extensionOf } from '../store/paths.js';
import { isBundle, type NotCode } from './not-code.js';
import { ReadBuffer } from './read-buffer.js';
import { scanProfile } from './scanners.js';
import type { Tree } from './walk.js';

/** A file as patterns see it: decoded, with LF line ends, and without the host's flag comments. */
export class CodeText extends Lines {
  /** One byte for each UTF-16 unit of `text`, so that offsets agree. Only its ASCII bytes mean anything. */
  readonly bytes: Uint8Array;
  /** The line numbers, in the file on disk, of the flag comments that were left out. */
  readonly #flagLines: readonly number[];

  constructor(text: string, bytes: Uint8Array, flagLines: readonly number[] = []) {
    super(text);
    this.bytes = bytes;
    this.#flagLines = flagLines;
  }

  /** The same with an empty line for each flag comment, as the resolvers see it. */
  withFlagLinesBlank(): CodeText {
    if (this.#flagLines.length === 0) return this;
    const lines = this.text.split('\n');
    for (const line of this.#flagLines) lines.splice(line - 1, 0, '');
    const text = lines.join('\n');
    return new CodeText(text, bytesOf(text));
  }

  /** The line on disk for a line of `text`. */
  diskLine(line: number): number {
    return this.#flagLines.reduce((onDisk, flagLine) => (flagLine > onDisk ? onDisk : onDisk + 1), line);
  }
}

const forOneFile = new ReadBuffer();

/** Reads one of the files that the walker listed. The bytes are valid until the next call. */
export function openCodeText(tree: Tree, file: string): CodeText | NotCode {
  const content = readListed(tree, file, forOneFile.clear());
  return 'reason' in content ? content : codeTextOf(tree, file, content);
}

export function readListed({ root, scanner, edited }: Tree, file: string, buffer: ReadBuffer): Buffer | NotCode {
  const text = edited?.get(file);
  if (text !== undefined) return Buffer.from(text);
  try {
    const path = `${root}/${file}`;
    return buffer.read(scanProfile(scanner).readsLinkedFiles ? realpathSync(path) : path) ?? { reason: 'too_large' };
  } catch (error) {
    return { reason: 'unreadable', detail: systemCodeOf(error) ?? messageOf(error) };
  }
}

export function codeTextOf({ settings, scanner }: Tree, file: string, content: Buffer): CodeText | NotCode {
  const code = toCodeText(content, scanner);
  const { whyNotCode, skipsBundles } = scanProfile(scanner);
  const notCode = whyNotCode?.(code.text);
  if (notCode) return notCode;
  const isSkipped = skipsBundles && !settings.include_vendored && isBundle(code.text, extensionOf(file));
  return isSkipped ? { reason: 'bundle' } : code;
}

export function toCodeText(content: Buffer, scanner?: Scanner): CodeText {
  const plain = isAscii(content) && !content.includes(13);
  const decoded = plain ? content.toString('latin1') : normaliseNewlines(scanProfile(scanner).decode(content));
  if (!decoded.includes(FLAG_MARK)) return new CodeText(decoded, plain ? content : bytesOf(decoded));

  const flagLines: number[] = [];
  const text = decoded
    .split('\n')
    .filter((line, index) => !(FLAG_LINE.test(line) && flagLines.push(index + 1)))
    .join('\n');
  return new CodeText(text, bytesOf(text), flagLines);
}

/**
 * Dropping the high byte can make a false candidate, which the regex then refuses, but never hides a true one. White
 * space beyond ASCII becomes a tab, which literals take for a space.
 */
function bytesOf(text: string): Uint8Array {
  return Buffer.from(text.replace(/[^\S\t-\r ]/g, '\t'), 'latin1');
}

/** A file's text, with LF line ends and the host's flags blanked. Undefined if it cannot be read. */
export function textOnDisk(path: string): string | undefined {
  const content = attempt(() => forOneFile.clear().read(path));
  return content && withFlagsBlanked(decodeText(content));
}

export function linesOnDisk(path: string): string[] | undefined {
  return textOnDisk(path)?.split('\n');
}

export function withFlagsBlanked(written: string): string {
  const text = normaliseNewlines(written);
  return text.includes(FLAG_MARK) ? text.replace(/[^\n]+/g, (line) => (FLAG_LINE.test(line) ? '' : line)) : text;
}
