import { BlockList, isIP } from 'node:net';

/** A source is a URL when it has a scheme and `//`. `C:\guide.md` is a path. */
export function isUrl(source: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(source) && !/^file:/i.test(source);
}

/** GitHub's page for a file is a viewer. The file itself is served from another host. */
export function toRawUrl(url: URL): URL {
  const [, repository, file] = /^(\/[^/]+\/[^/]+)\/blob(\/.+)$/.exec(url.pathname) ?? [];
  const isGitHub = url.hostname === 'github.com' || url.hostname === 'www.github.com';
  return isGitHub && file ? new URL(`https://raw.githubusercontent.com${repository}${file}`) : url;
}

const PRIVATE_NETWORKS = new BlockList();
for (const network of '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 ::/127 fc00::/7 fe80::/10'.split(
  ' ',
)) {
  const [address = '', prefix] = network.split('/');
  PRIVATE_NETWORKS.addSubnet(address, Number(prefix), isIP(address) === 6 ? 'ipv6' : 'ipv4');
}

/** By its spelling alone: a private or loopback address, or a name that is reserved for local use. */
export function isPrivateHost(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$|\.$/g, '');
  const family = isIP(host);
  if (family === 0) return /(?:^|\.)(?:localhost|local|internal)$/.test(host);
  return PRIVATE_NETWORKS.check(host, family === 6 ? 'ipv6' : 'ipv4');
}

/** Gives the addresses of a host name. */
export type HostResolver = (hostname: string) => Promise<string[]>;

/** Whether a redirect leaves the public network, where the user pointed us, for a private one. */
export async function entersPrivateNetwork(start: URL, target: URL, resolve: HostResolver): Promise<boolean> {
  const isPrivate = async ({ hostname }: URL) => {
    if (isPrivateHost(hostname)) return true;
    return isIP(hostname.replace(/^\[|\]$/g, '')) === 0 && (await resolve(hostname)).some(isPrivateHost);
  };
  return start.hostname !== target.hostname && !(await isPrivate(start)) && (await isPrivate(target));
}
