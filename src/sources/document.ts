import type { SourceFormat } from '../core/evidence/source.js';
import { sha256 } from '../core/hash.js';
import { messageOf } from '../core/problems.js';
import { normaliseNewlines } from '../core/text.js';
import { decode } from '../store/decode.js';
import { checkPage } from './dead-page.js';
import { SourceFailure } from './failure.js';

/** A source as text that can be cited by line. */
export interface Document {
  text: string;
  format: SourceFormat;
  charset: string | undefined;
  rawHash: string;
  title?: string | undefined;
  /** The page is only a pointer to this address. */
  refreshTo?: string | undefined;
}

export interface DocumentOrigin {
  name: string;
  contentType?: string | undefined;
  fromNetwork: boolean;
}

const FORMAT_BY_NAME: [RegExp, SourceFormat][] = [
  [/\.d\.[cm]?ts$/i, 'declarations'],
  [/\.(?:md|mdx|markdown)$/i, 'markdown'],
  [/\.rst(?:\.txt)?$/i, 'rst'],
  [/\.(?:adoc|asciidoc)$/i, 'asciidoc'],
  [/\.(?:html?|xhtml)$/i, 'html'],
  [/\.pdf$/i, 'pdf'],
  [/\.txt$/i, 'text'],
];

export function formatByName(name: string): SourceFormat | undefined {
  return FORMAT_BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
}

export async function toDocument(bytes: Buffer, origin: DocumentOrigin): Promise<Document> {
  const converted = await fromPdf(bytes, origin);
  const { text, ...rest } = converted ?? (await fromText(bytes, origin));
  // A package may ship an empty declaration file, and nothing is wrong with that.
  if (text.trim() === '' && rest.refreshTo === undefined && rest.format !== 'declarations') {
    const fix = rest.format === 'pdf' ? 'If it is a scan, run OCR on it first.' : 'Check that it is the right one.';
    throw new SourceFailure(
      origin.fromNetwork && !converted ? 'SUSPECTED_SOFT_404' : 'NO_TEXT',
      `it holds no text. ${fix}`,
    );
  }
  return { ...rest, text: text.endsWith('\n') ? text : `${text}\n`, rawHash: sha256(bytes) };
}

type Converted = Omit<Document, 'rawHash'>;

async function fromPdf(bytes: Buffer, { name }: DocumentOrigin): Promise<Converted | undefined> {
  const hasHeader = bytes.subarray(0, 1024).includes('%PDF-1.') || bytes.toString('latin1', 0, 5) === '%PDF-';
  if (!hasHeader || (!bytes.includes('endobj') && formatByName(name) !== 'pdf')) return undefined;
  const { pdfToText } = await import('./pdf.js');
  return { text: await converting('PDF', () => pdfToText(bytes)), format: 'pdf', charset: undefined };
}

async function fromText(bytes: Buffer, origin: DocumentOrigin): Promise<Converted> {
  const named = formatByName(origin.name);
  const servedAsHtml = /html/i.test(origin.contentType ?? '');
  const declared = /charset\s*=\s*["']?([\w:.-]+)/i.exec(origin.contentType ?? '')?.[1];
  const mayBeHtml = servedAsHtml || named === 'html' || named === undefined;
  const decoded = await converting('text', () => decode(bytes, declared, mayBeHtml));
  const text = normaliseNewlines(decoded.text);
  if (text.slice(0, 8000).includes('\0')) {
    throw new SourceFailure(
      'NO_TEXT',
      'it is a binary file, or UTF-16 without a BOM. Export it as Markdown, HTML, PDF or plain text in UTF-8.',
    );
  }
  // A tag somewhere in the text decides nothing: Markdown holds `<p>` and `List<P>` too.
  const opensAsPage =
    /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->)[\s\S])*-->\s*)*<(?:!doctype html|html|head|body)\b/i.test(
      text.slice(0, 4096),
    );
  const isHtml =
    opensAsPage || ((named === 'html' || (servedAsHtml && !named)) && /<[a-z][^>]*>/i.test(text.slice(0, 4096)));
  if (!isHtml) {
    if (origin.fromNetwork && !text.trim().includes('\n'))
      checkPage(text, { titles: [text], hasPasswordField: false, hasScript: false });
    const fallback = /markdown/i.test(origin.contentType ?? '') ? 'markdown' : 'text';
    return { text, charset: decoded.charset, format: named && named !== 'html' && named !== 'pdf' ? named : fallback };
  }
  const { readPage } = await import('./html/page.js');
  const page = await converting('HTML', () => readPage(text));
  const refreshTo = origin.fromNetwork ? page.refreshTo : undefined;
  if (refreshTo === undefined && (origin.fromNetwork || page.text.trim() === '')) checkPage(page.text, page);
  return { text: page.text, format: 'html', charset: decoded.charset, title: page.titles[0], refreshTo };
}

async function converting<T>(format: string, convert: () => T | Promise<T>): Promise<T> {
  try {
    return await convert();
  } catch (error) {
    throw new SourceFailure(
      'NO_TEXT',
      `it could not be read as ${format}: ${messageOf(error)}. Export it as text, and give that file.`,
    );
  }
}
