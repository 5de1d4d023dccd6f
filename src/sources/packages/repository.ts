import { hash } from 'node:crypto';
import { lookup } from 'node:dns';
import { unescape as unescapeUrl } from 'node:querystring';
import { LIMITS, mebibytes } from '../../core/limits.js';
import { fail } from '../../core/problems.js';
import { SourceFailure } from '../failure.js';

/** A Python index or a Maven repository, as the user's own settings name it. */
export interface Repository {
  /** It ends in a slash, and holds no credentials, so that a message can show it. */
  url: URL;
  headers: Record<string, string>;
}

const TIMEOUT_SECONDS = 600;

/** Credentials in the address become a header. `setting` says where the address was given. */
export function toRepository(address: string, setting: string, headers: Record<string, string> = {}): Repository {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    fail('CONFIG_INVALID', `${setting} is no http or https address. Correct it, or name the package's file.`);
  const url = new URL(address.replace(/\/*$/, '/'));
  const login = url.username ? basicLogin(unescapeUrl(url.username), unescapeUrl(url.password)) : {};
  [url.username, url.password] = ['', ''];
  return { url, headers: { ...login, ...headers } };
}

export function basicLogin(user: string, password: string): Record<string, string> {
  return { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` };
}

export interface Answer {
  body: Buffer;
  contentType: string;
  /** After redirects. */
  url: URL;
}

/** Undefined if there is no such file. Credentials go only to the repository's own origin, and never follow a redirect. */
export async function request(start: URL, repository: Repository, accept = '*/*'): Promise<Answer | undefined> {
  const { get, openDispatcher } = await import('../http.js');
  const session = {
    dispatcher: openDispatcher(lookup),
    deadline: Date.now() + TIMEOUT_SECONDS * 1000,
    timeoutSeconds: TIMEOUT_SECONDS,

    mostBytes: LIMITS.archiveBytes,
  };
  let url = new URL(start);
  const refuse = (why: string) =>
    fail('DOWNLOAD_FAILED', `${repository.url.href} ${why}. Check that repository, or name the package's file.`);
  try {
    for (let hops = 0; hops <= LIMITS.redirects; hops++) {
      if (url.protocol !== 'https:' && url.protocol !== repository.url.protocol)
        refuse(`leads to an address with ${url.protocol}`);
      [url.username, url.password] = ['', ''];
      const login = hops === 0 && url.origin === repository.url.origin ? repository.headers : {};
      const reply = await get(url, { ...session, headers: { accept, ...login } });
      const { location, body, contentType = '' } = reply;
      if (!location) return { body, contentType, url };
      url = URL.canParse(location, url.href) ? new URL(location, url) : refuse('redirects to what is no address');
    }
    return refuse(`redirects more than ${LIMITS.redirects} times`);
  } catch (error) {
    if (!(error instanceof SourceFailure)) throw error;
    // The query of a redirect may hold a token.
    const shown = url.origin + url.pathname;
    const { type, httpStatus, message } = error;
    if (httpStatus === 404 || httpStatus === 410) return undefined;
    if (type === 'TOO_LARGE')
      fail('LIMIT_EXCEEDED', `${shown} is larger than ${mebibytes(LIMITS.archiveBytes)}. Name a smaller package.`);
    if (httpStatus === 401 || httpStatus === 403)
      fail(
        'DOWNLOAD_FAILED',
        `${shown} answered HTTP ${httpStatus}. Check the credentials in your own pip or Maven settings.`,
      );
    if (type === 'TIMEOUT')
      fail('DOWNLOAD_FAILED', `${shown} did not answer in time. Check the network, or name the package's file.`);
    return fail('DOWNLOAD_FAILED', message.replace(url.href, shown), error);
  } finally {
    await session.dispatcher.destroy();
  }
}

export function checkDigest(bytes: Buffer, algorithm: string, expected: string, shownAs: string): void {
  if (hash(algorithm, bytes, 'hex') !== expected.toLowerCase())
    fail(
      'PACKAGE_HASH_MISMATCH',
      `${shownAs} does not have the ${algorithm} hash that its repository gives. Try again, and if it stays so, tell the repository's owner.`,
    );
}
