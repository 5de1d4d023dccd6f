import * as z from 'zod';
import type { SourceEntry } from '../core/evidence/source.js';
import { isPrivateHost } from './address.js';
import { SAVE_THE_PAGE, SourceFailure } from './failure.js';

export const allowlistSchema = z.looseObject({
  allowed_domains: z.array(z.string()).optional(),
  allowed_url_prefixes: z.array(z.url()).optional(),
});
export type Allowlist = z.infer<typeof allowlistSchema>;

export interface SourcePolicy {
  /** Only official sources may be read. */
  production: boolean;
  allowlist: Allowlist;
}

export type Tier = NonNullable<SourceEntry['source_tier']>;

/** A file has no URL. A domain covers itself and its `www`; `*.example.org` covers what lies below it. */
export function tierOf(url: URL | undefined, { allowed_domains = [], allowed_url_prefixes = [] }: Allowlist): Tier {
  if (!url || isPrivateHost(url.hostname)) return 'local';
  const onDomain = (domain: string) =>
    domain.startsWith('*.') ? url.host.endsWith(domain.slice(1)) : [domain, `www.${domain}`].includes(url.host);
  const listed =
    allowed_domains.some((domain) => onDomain(domain.toLowerCase())) ||
    allowed_url_prefixes.some((prefix) => url.href.startsWith(new URL(prefix).href));
  return url.protocol === 'https:' && listed ? 'official' : 'non_official';
}

export function checkPolicy(url: URL | undefined, policy: SourcePolicy): void {
  if (!policy.production || tierOf(url, policy.allowlist) === 'official') return;
  const cause = `${url?.href ?? 'a local file'} is not an https address on the allow-list, and source_policy_mode is production`;
  throw new SourceFailure('POLICY_REJECTED', `${cause}. Use an official source, or add its domain to the allow-list.`);
}

const PAYWALLED_HOSTS = ['dl.acm.org', 'ieeexplore.ieee.org', 'link.springer.com', 'sciencedirect.com', 'jcp.org'];

export function checkPaywall(url: URL): void {
  const onPaidPath = /\/(?:subscription|premium|paywall)(?:[/.]|$)/i.test(url.pathname);
  if (onPaidPath || PAYWALLED_HOSTS.includes(url.hostname.replace(/^www\./, ''))) {
    throw new SourceFailure('PAYWALL', `${url.href} lies behind a paywall. ${SAVE_THE_PAGE}`);
  }
}
