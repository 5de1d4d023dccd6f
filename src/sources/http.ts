import type { LookupFunction } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { LIMITS, mebibytes } from '../core/limits.js';
import { messageOf, systemCodeOf } from '../core/problems.js';
import { VERSION } from '../store/environment.js';
import { SAVE_THE_PAGE, SourceFailure } from './failure.js';

export interface Reply {
  status: number;
  contentType: string | undefined;
  /** Set for a redirect, which has no body. */
  location: string | undefined;
  body: Buffer;
}

export interface HttpSession {
  dispatcher: Dispatcher;
  /** One deadline covers every redirect and retry of a source. */
  deadline: number;
  timeoutSeconds: number;

  /** For a package in place of a page. */
  headers?: Record<string, string>;
  mostBytes?: number;
}

const ATTEMPTS = 3;
const FIRST_PAUSE_MS = 200;
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];
const PASSING_FAULTS = ['ECONNRESET', 'EPIPE', 'EAI_AGAIN', 'UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'];
const REDIRECTS = [301, 302, 303, 307, 308];

export function openDispatcher(lookup: LookupFunction): Dispatcher {
  const proxied = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'].some((name) => process.env[name]);
  const options = { connect: { lookup } };
  return proxied ? new EnvHttpProxyAgent({ ...options, proxyTunnel: false }) : new Agent(options);
}

/** A fault that may be gone at the next try. */
class PassingFailure extends SourceFailure {
  retryAfterMs: number | undefined;
}

/** One GET, tried again while the fault looks passing and the deadline allows. Redirects are the caller's. */
export async function get(url: URL, session: HttpSession): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await tryOnce(url, session);
    } catch (error) {
      if (!(error instanceof PassingFailure)) throw error;
      const pause = error.retryAfterMs ?? FIRST_PAUSE_MS * attempt;
      if (attempt === ATTEMPTS || Date.now() + pause >= session.deadline) throw error;
      await sleep(pause);
    }
  }
}

async function tryOnce(url: URL, session: HttpSession): Promise<Reply> {
  const signal = AbortSignal.timeout(Math.max(1, Math.ceil(session.deadline - Date.now())));
  try {
    const headers = {
      'user-agent': `ruleseal/${VERSION}`,
      accept: 'text/html, text/*;q=0.9, */*;q=0.5',
      ...session.headers,
    };
    const response = await fetch(url, { dispatcher: session.dispatcher, redirect: 'manual', headers, signal });
    const { status } = response;
    const contentType = response.headers.get('content-type') ?? undefined;
    if (response.ok)
      return { status, contentType, location: undefined, body: await readBody(response, url, session.mostBytes) };
    await response.body?.cancel();
    const location = REDIRECTS.includes(status) ? response.headers.get('location') : null;
    if (location) return { status, contentType, location, body: Buffer.alloc(0) };
    throw statusFailure(url, response);
  } catch (error) {
    if (error instanceof SourceFailure) throw error;
    const cause = error instanceof Error && error.cause ? error.cause : error;
    if (signal.aborted || systemCodeOf(cause) === 'UND_ERR_CONNECT_TIMEOUT') {
      throw new SourceFailure(
        'TIMEOUT',
        `${url.href} did not answer in full within ${session.timeoutSeconds} s. Try again, or raise --timeout.`,
      );
    }
    const message = `${url.href} could not be fetched: ${messageOf(cause) || systemCodeOf(cause)}. Check the address and the network.`;
    const isPassing = PASSING_FAULTS.includes(systemCodeOf(cause) ?? '');
    throw isPassing ? new PassingFailure('URL_ERROR', message) : new SourceFailure('URL_ERROR', message);
  }
}

/** Counts the bytes after decompression, as they come. */
async function readBody(response: Response, url: URL, mostBytes: number = LIMITS.sourceBytes): Promise<Buffer> {
  const tooLarge = () =>
    new SourceFailure(
      'TOO_LARGE',
      `${url.href} is larger than ${mebibytes(mostBytes)}. Save the part that matters as a file.`,
    );
  if (Number(response.headers.get('content-length')) > mostBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > mostBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function statusFailure(url: URL, { status, headers }: Response): SourceFailure {
  const answered = `${url.href} answered HTTP ${status}`;
  if (status === 402) return new SourceFailure('PAYWALL', `${answered}, payment required. ${SAVE_THE_PAGE}`, status);
  if (status === 401 || status === 403) return new SourceFailure('HTTP_ERROR', `${answered}. ${SAVE_THE_PAGE}`, status);
  if (!PASSING_STATUSES.includes(status))
    return new SourceFailure('HTTP_ERROR', `${answered}. Check the address.`, status);
  const retryAfterMs = parseRetryAfter(headers.get('retry-after') ?? '');
  return Object.assign(new PassingFailure('HTTP_ERROR', `${answered}. Try again later.`, status), { retryAfterMs });
}

function parseRetryAfter(header: string): number | undefined {
  const milliseconds = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(milliseconds) ? undefined : Math.max(0, milliseconds);
}
