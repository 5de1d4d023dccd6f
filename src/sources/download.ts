import { lookup as lookUpHost } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { LIMITS } from '../core/limits.js';
import { remember } from '../core/maps.js';
import { checkDestination } from './dead-page.js';
import { type Document, toDocument } from './document.js';
import { SourceFailure } from './failure.js';
import { get, type HttpSession, openDispatcher } from './http.js';
import {
  checkPaywall,
  checkPolicy,
  entersPrivateNetwork,
  type HostResolver,
  isPrivateAddress,
  type SourcePolicy,
  toRawUrl,
} from './source-policy.js';

export interface DownloadOptions {
  policy: SourcePolicy;
  timeoutSeconds: number;
  allowRedirectHosts: readonly string[];

  /** For an address that the user did not give, and that must not lead into their own network. */
  isPublicOnly?: boolean | undefined;
  /** Stand-ins for the network. */
  dispatcher?: HttpSession['dispatcher'] | undefined;
  resolveHost?: HostResolver | undefined;
}

/** A name that does not resolve here may still resolve at a proxy; without one, the request fails by itself. */
const resolveByDns: HostResolver = async (hostname) =>
  (await lookUpHost(hostname, { all: true }).catch(() => [])).map(({ address }) => address);

/** A connection goes to the addresses that were checked. A second look-up could give others. */
function lookingUpOnce(resolve: HostResolver): { resolveHost: HostResolver; lookup: LookupFunction } {
  const known = new Map<string, Promise<string[]>>();
  const resolveHost: HostResolver = (hostname) => remember(known, hostname, () => resolve(hostname));
  const lookup: LookupFunction = (hostname, { all }, done) =>
    resolveHost(hostname).then((addresses) => {
      const found = addresses.map((address) => ({ address, family: isIP(address) }));
      const [first] = found;
      if (!first) done(new Error(`${hostname} has no address`), []);
      else done(null, all ? found : first.address, first.family);
    });
  return { resolveHost, lookup };
}

/** Follows redirects and meta refreshes. Every address on the way meets the same checks as the first. */
export async function download(
  requested: URL,
  options: DownloadOptions,
): Promise<Document & { finalUrl: URL; status: number }> {
  const { timeoutSeconds } = options;
  const { resolveHost, lookup } = lookingUpOnce(options.resolveHost ?? resolveByDns);
  const dispatcher = options.dispatcher ?? openDispatcher(lookup);
  const session = { dispatcher, timeoutSeconds, deadline: Date.now() + timeoutSeconds * 1000 };
  const start = toRawUrl(requested);
  try {
    if (options.isPublicOnly && (await isPrivateAddress(start, resolveHost))) {
      const cause = `${requested.href} is a private address, and only a committed config names it`;
      throw new SourceFailure('POLICY_REJECTED', `${cause}. If you want it read, name it yourself with --source.`);
    }
    for (let url = start, hops = 0; hops <= LIMITS.redirects; hops++) {
      checkPolicy(hops === 0 ? requested : url, options.policy);
      checkPaywall(url);
      const { status, location, body, contentType } = await get(url, session);
      const document = location
        ? undefined
        : await toDocument(body, { name: url.pathname, contentType, fromNetwork: true });
      if (document && document.refreshTo === undefined) {
        checkDestination(start, url, document.title, options.allowRedirectHosts);
        return { ...document, finalUrl: url, status };
      }
      url = await nextAddress(start, url, location ?? document?.refreshTo ?? '', resolveHost);
    }
    throw new SourceFailure(
      'REDIRECT_REFUSED',
      `${requested.href} redirects more than ${LIMITS.redirects} times. Give the final address.`,
    );
  } finally {
    if (!options.dispatcher) await dispatcher.destroy();
  }
}

async function nextAddress(start: URL, current: URL, location: string, resolveHost: HostResolver): Promise<URL> {
  const refuse = (what: string) =>
    new SourceFailure(
      'REDIRECT_REFUSED',
      `${current.href} redirects to ${what}. If you trust that, give it as the source itself.`,
    );
  if (!URL.canParse(location, current.href)) throw refuse(`"${location}", which is no address`);
  const target = new URL(location, current);
  if (target.protocol !== 'http:' && target.protocol !== 'https:')
    throw refuse(`${target.href}, which is not a web address`);
  if (await entersPrivateNetwork(start, target, resolveHost)) throw refuse(`the private address ${target.href}`);
  return target;
}
