import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { fail } from '../../core/problems.js';
import { readIfPresent, readRequired } from '../../store/files.js';
import { isFolder } from '../../store/paths.js';
import { announceDownload, downloadOnce, readRecord, writeRecord } from './cache.js';
import type { FetchContext } from './ecosystem.js';
import { readArchiveFile } from './files.js';
import { basicLogin, checkDigest, type Repository, request, toRepository } from './repository.js';
import { Xml } from './xml.js';

export interface Coordinates {
  group: string;
  artifact: string;
  version: string;
}

const CENTRAL = { id: 'central', url: 'https://repo.maven.apache.org/maven2' };
/** Nearly every repository has the first. A stronger one from the same server would prove no more. */
const CHECKSUMS = ['sha1', 'sha256', 'sha512', 'md5'];

/** Each part becomes a part of a path, so none may hold a slash or two dots in a row. */
export function parseCoordinates(value: string): Coordinates | undefined {
  const [, group, artifact, version] = /^(\w[\w.-]*):(\w[\w.-]*):(\w[\w.+-]*)$/.exec(value) ?? [];
  return group && artifact && version && !value.includes('..') ? { group, artifact, version } : undefined;
}

export function fileName({ artifact, version }: Coordinates, extension: string): string {
  return `${artifact}-${version}.${extension}`;
}

function layoutPath(coordinates: Coordinates, extension: string): string {
  const { group, artifact, version } = coordinates;
  return [...group.split('.'), artifact, version, fileName(coordinates, extension)].join('/');
}

class Absent extends Error {}

/** Those of the user's settings.xml. A project's `.mvn` and the repositories that a POM names are never used. */
export class MavenRepositories {
  private readonly settings: Xml;
  private readonly local: string;
  private readonly context: FetchContext;

  private constructor(settings: Xml, context: FetchContext) {
    const { MAVEN_ARGS = '', MAVEN_OPTS = '' } = process.env;
    const given = /-Dmaven\.repo\.local=(\S+)/.exec(`${MAVEN_ARGS} ${MAVEN_OPTS}`)?.[1];
    this.local = given ?? (expand(settings.text('localRepository')) || join(homedir(), '.m2/repository'));
    this.settings = settings;
    this.context = context;
  }

  static async open(context: FetchContext): Promise<MavenRepositories> {
    const given = /(?:^|\s)(?:-s\s+|--settings[\s=]+)(\S+)/.exec(process.env.MAVEN_ARGS ?? '')?.[1];
    const path = given ?? join(homedir(), '.m2/settings.xml');
    const bytes = given ? readRequired(path, 'Maven settings file') : readIfPresent(path);
    return new MavenRepositories(await Xml.parse(bytes ?? Buffer.from('<settings/>'), path), context);
  }

  describe(): string {
    return [this.local, ...this.listRemote().map(({ url }) => url.href)].join(' or ');
  }

  hasLocalJar(coordinates: Coordinates): boolean {
    return existsSync(join(this.local, layoutPath(coordinates, 'jar')));
  }

  /** Where two versions of a dependency meet, Maven fetches only one. So the next later stands in, or else the latest. */
  findNearestLocal(wanted: Coordinates): Coordinates | undefined {
    const folder = join(this.local, ...wanted.group.split('.'), wanted.artifact);
    const compare = (a: string, b: string) => a.localeCompare(b, 'en', { numeric: true });
    const versions = (isFolder(folder) ? readdirSync(folder) : []).sort(compare);
    const present = versions.map((version) => ({ ...wanted, version })).filter((one) => this.hasLocalJar(one));
    return present.find(({ version }) => compare(version, wanted.version) >= 0) ?? present.at(-1);
  }

  /** Undefined if no repository has the file. For one that can be done without, the cache remembers that too. */
  async read(coordinates: Coordinates, extension: string, { isLocalOnly = false, isOptional = false } = {}) {
    const path = layoutPath(coordinates, extension);
    if (existsSync(join(this.local, path))) return this.readLocal(join(this.local, path));
    if (isLocalOnly || (isOptional && readRecord(['maven lacks', path], z.literal(true)))) return undefined;
    try {
      return await downloadOnce(['maven', path], () => this.download(path));
    } catch (error) {
      if (!(error instanceof Absent)) throw error;
      if (isOptional) writeRecord(['maven lacks', path], true);
      return undefined;
    }
  }

  private readLocal(path: string): Buffer {
    const [bytes, checksum] = [readArchiveFile(path), readIfPresent(`${path}.sha1`)];
    // `mvn install` replaces a snapshot and leaves its checksum behind.
    if (checksum && !path.includes('-SNAPSHOT')) checkDigest(bytes, 'sha1', parseChecksum(checksum), path);
    return bytes;
  }

  private async download(path: string): Promise<Buffer> {
    const name = path.replace(/.*\//, '');
    announceDownload(name, this.context);
    if (this.settings.text('offline') === 'true')
      fail(
        'DOWNLOAD_FAILED',
        `${name} is not in ${this.local}, and Maven's settings say offline. Fetch it with Maven, or name a jar's path.`,
      );
    for (const repository of this.listRemote()) {
      const url = new URL(path, repository.url);
      const answer = await request(url, repository);
      if (!answer) continue;
      for (const algorithm of CHECKSUMS) {
        const checksum = await request(new URL(`${url.href}.${algorithm}`), repository);
        if (!checksum) continue;
        checkDigest(answer.body, algorithm, parseChecksum(checksum.body), url.href);
        return answer.body;
      }
      fail(
        'DOWNLOAD_FAILED',
        `${url.href} has no checksum beside it. If you trust it, fetch it with Maven, or name a jar's path.`,
      );
    }
    throw new Absent();
  }

  /** Those of the active profiles and then Central, each replaced by its mirror. */
  private listRemote(): Repository[] {
    const { settings } = this;
    const named = settings.all('activeProfiles/activeProfile').map((one) => one.text());
    const profiles = settings
      .all('profiles/profile')
      .filter((one) => named.includes(one.text('id')) || one.text('activation/activeByDefault') === 'true');
    const declared = profiles.flatMap((profile) => profile.all('repositories/repository'));
    const all = declared
      .filter((one) => one.text('releases/enabled') !== 'false')
      .map((one) => ({ id: one.text('id'), url: expand(one.text('url')) }));
    if (!declared.some((one) => one.text('id') === CENTRAL.id)) all.push(CENTRAL);
    const mirrors = settings.all('mirrors/mirror');
    const addresses = all.flatMap(({ id, url }): [string, string][] => {
      const mirror =
        mirrors.find((one) => one.text('mirrorOf') === id) ??
        mirrors.find((one) => isMirrored(one.text('mirrorOf'), id, url));
      if (mirror?.text('blocked') === 'true') return [];
      return [mirror ? [mirror.text('id'), expand(mirror.text('url'))] : [id, url]];
    });
    return [...new Map(addresses)].map(([id, url]) =>
      toRepository(url, `the url of ${id} in Maven's settings`, this.readLogin(id)),
    );
  }

  private readLogin(id: string): Record<string, string> {
    const server = this.settings.all('servers/server').find((one) => one.text('id') === id);
    if (!server) return {};
    const [user, password] = [expand(server.text('username')), expand(server.text('password'))];
    if (/^\{.*\}$/.test(password))
      fail(
        'DOWNLOAD_FAILED',
        `the password of ${id} in Maven's settings is encrypted, which only Maven can undo. Fetch the jar with \`mvn dependency:get\` first.`,
      );
    const headers = server
      .all('configuration/httpHeaders/property')
      .map((one) => [one.text('name').toLowerCase(), expand(one.text('value'))]);
    return { ...(user && basicLogin(user, password)), ...Object.fromEntries(headers) };
  }
}

function isMirrored(mirrorOf: string, id: string, url: string): boolean {
  const patterns = mirrorOf.split(',').map((one) => one.trim());
  const isExternal = !/^file:|^https?:\/\/(?:localhost|127\.0\.0\.1)(?:[:/]|$)/.test(url);
  const matching = [id, '*', isExternal && 'external:*', isExternal && url.startsWith('http:') && 'external:http:*'];
  return !patterns.includes(`!${id}`) && patterns.some((one) => matching.includes(one));
}

function expand(text: string): string {
  return text.replace(/\$\{(?:user\.home|env\.(\w+))\}/g, (whole, name?: string) =>
    name ? (process.env[name] ?? whole) : homedir(),
  );
}

/** The file may also hold the artifact's name, as `sha1sum` writes it. */
function parseChecksum(bytes: Buffer): string {
  return /\b[\da-f]{32,128}\b/i.exec(bytes.toString())?.[0] ?? '';
}
