import { join } from 'node:path';
import { type SourceEntry, toLabel } from '../core/evidence/source.js';
import { sha256 } from '../core/hash.js';
import { isMaskedUrl, maskKeys, maskUrls } from '../core/secrets.js';
import { sliceWhole } from '../core/text.js';
import { now } from '../store/environment.js';
import { type Document, toDocument } from './document.js';
import type { DownloadOptions } from './download.js';
import { SourceFailure } from './failure.js';
import { listDocuments, moduleOfDeclarations, readLocalFile } from './local.js';
import { checkPolicy, isUrl, storedAddressOf, type Tier, tierOf, toRawUrl } from './source-policy.js';

export interface SourceRequest {
  url: string;
  label: string;
}

export interface ReadOptions extends DownloadOptions {
  /** Turns the path of a local source into an absolute one. */
  locate(path: string): string;
  /** Throws for a file that must not be read, such as a link in a folder that leads elsewhere. */
  admitInFolder(path: string): void;
  artifactsDir: string;
  fullContent: boolean;
}

/** An entry for the index, with its text if it was read. */
export interface SourceReading {
  entry: SourceEntry;
  text?: string;
}

const SNIPPET_CHARS = 2000;

/** One reading for a URL or a file, and one for each document in a folder. A failure is a reading too. */
export async function readSource(request: SourceRequest, options: ReadOptions): Promise<SourceReading[]> {
  const url = isUrl(request.url) && URL.canParse(request.url) ? new URL(request.url) : undefined;
  const tier = tierOf(url, options.policy.allowlist);
  try {
    if (isUrl(request.url)) return [await readUrl(request, tier, options, url)];
    checkPolicy(undefined, options.policy);
    return await readPath(request, options);
  } catch (error) {
    if (!(error instanceof SourceFailure)) throw error;
    const { type, message, httpStatus = null } = error;
    const policy_status = type === 'POLICY_REJECTED' ? 'rejected' : 'allowed';
    const failed = {
      fetch_status: 'error',
      error_type: type,
      error_message: maskUrls(message),
      http_status: httpStatus,
    } as const;
    return [{ entry: { ...describeSource(request, tier), ...failed, is_official: false, policy_status } }];
  }
}

async function readUrl(request: SourceRequest, tier: Tier, options: ReadOptions, url?: URL): Promise<SourceReading> {
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new SourceFailure('URL_ERROR', `${request.url} is not an http or https address. Correct it, or give a file.`);
  }
  if (isMaskedUrl(request.url)) {
    const cause = `the credentials in ${request.url} are not stored`;
    throw new SourceFailure('URL_ERROR', `${cause}. Give the whole address again, with --source.`);
  }
  const { download } = await import('./download.js');
  const { finalUrl, status, ...document } = await download(url, options);
  // Official only if the text came from where the allow-list says, not just the request.
  const finalTier =
    tier === 'official' && finalUrl.href !== toRawUrl(url).href ? tierOf(finalUrl, options.policy.allowlist) : tier;
  const details = { http_status: status, final_url: maskUrls(finalUrl.href) };
  return toReading(describeSource(request, finalTier), document, details, options);
}

async function readPath(request: SourceRequest, options: ReadOptions): Promise<SourceReading[]> {
  const path = options.locate(request.url);
  const documents = listDocuments(path, options.artifactsDir);
  if (!documents) {
    const document = await toDocument(readLocalFile(path), { name: path, fromNetwork: false });
    const details = document.format === 'declarations' ? { module: moduleOfDeclarations(path) } : {};
    return [toReading(describeSource(request, 'local'), document, details, options)];
  }
  const readings: SourceReading[] = [];
  for (const name of documents) {
    options.admitInFolder(join(path, name));
    const inner = { url: `${request.url.replace(/[/\\]+$/, '')}/${name}`, label: toLabel(`${request.label}/${name}`) };
    readings.push(...(await readSource(inner, { ...options, locate: () => join(path, name) })));
  }
  return readings;
}

function toReading(described: SourceEntry, document: Document, details: Partial<SourceEntry>, options: ReadOptions) {
  const { format, charset, rawHash } = document;
  const text = maskKeys(document.text);
  const entry = {
    ...described,
    content_hash: sha256(text),
    content_length: text.length,
    raw_hash: rawHash,
    format,
    ...(charset && { charset }),
    ...details,
    ...(options.fullContent ? { content: text } : { content_snippet: sliceWhole(text, 0, SNIPPET_CHARS) }),
  };
  return { entry, text };
}

/** The entry of a source that has been read, before anything is said of its text. */
export function describeSource({ url, label }: SourceRequest, tier: Tier): SourceEntry {
  return {
    source_label: label,
    source_url: storedAddressOf(url),
    fetch_status: 'success',
    error_type: null,
    error_message: null,
    content_hash: null,
    content_length: 0,
    http_status: null,
    fetched_at: now(),
    source_tier: tier,
    is_official: tier === 'official',
    policy_status: 'allowed',
  };
}
