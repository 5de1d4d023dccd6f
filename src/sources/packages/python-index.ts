import { existsSync } from 'node:fs';
import { devNull, homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { objectOf, objectsOf, own } from '../../core/json.js';
import { fail } from '../../core/problems.js';
import { listSome, splitLines } from '../../core/text.js';
import { decodeText } from '../../store/decode.js';
import { requirePackage } from '../../store/environment.js';
import { parseJsonBytes, readIfPresent } from '../../store/files.js';
import { select } from '../html/dom.js';
import { type Answer, checkDigest, type Repository, request, toRepository } from './repository.js';

const ACCEPT = 'application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1';
/** Best first. */
const HASHES = ['sha256', 'sha512', 'sha384', 'sha224', 'sha1', 'md5'];

interface IndexFile {
  name: string;
  url: URL;
  hashes: Record<string, unknown>;
  isYanked: boolean;
}

export function normaliseName(name: string): string {
  return name.replace(/[-_.]+/g, '-').toLowerCase();
}

/** From the first index that has the version. Nothing is run, so a pinned wheel serves on any platform. */
export async function downloadWheel(name: string, version: string, pinnedHash?: string): Promise<Buffer> {
  const value = `${name}==${version}`;
  const indexes = readIndexes(value);
  const [versions, unfit] = [new Set<string>(), [] as string[]];
  for (const index of indexes) {
    const page = await request(new URL(`${name}/`, index.url), index, ACCEPT);
    const files = (page ? listFiles(page) : []).filter((file) => {
      const listed = versionInName(file.name, name);
      if (listed) versions.add(listed);
      return listed && isSameVersion(listed, version);
    });
    const wheels = files.filter((file) => file.name.endsWith('.whl'));
    const wheel = wheels.find(({ hashes }) => pinnedHash && hashes.sha256 === pinnedHash) ?? chooseWheel(wheels);
    if (wheel) return downloadFile(wheel, index);
    unfit.push(...(wheels.length > 0 ? wheels : files).map((file) => file.name));
  }
  if (unfit.some((file) => file.endsWith('.whl')))
    fail(
      'PACKAGE_NOT_FOUND',
      `${value} has wheels only for other platforms than ${process.platform} ${process.arch}: ${listSome(unfit, 3)}. Download one, and name its path.`,
    );
  if (unfit.length > 0)
    fail(
      'PACKAGE_NOT_FOUND',
      `${value} has no wheel, and building ${unfit[0]} would run its code. Build a wheel yourself, and name its path.`,
    );
  const where = indexes.map(({ url }) => url.href).join(' and ');
  if (versions.size === 0)
    fail('PACKAGE_NOT_FOUND', `no package ${name} is at ${where}. Check the name, and pip's index-url.`);
  const newest = [...versions].sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return fail('PACKAGE_NOT_FOUND', `no version ${version} of ${name} is at ${where}. Name one of ${listSome(newest)}.`);
}

async function downloadFile({ name, url, hashes }: IndexFile, index: Repository): Promise<Buffer> {
  const answer =
    (await request(url, index)) ??
    fail('DOWNLOAD_FAILED', `${index.url.href} lists ${name}, but does not have it. Try again later.`);
  // An index need not give a hash. The pin then guards every later download.
  const algorithm = HASHES.find((one) => typeof hashes[one] === 'string');
  if (algorithm) checkDigest(answer.body, algorithm, String(hashes[algorithm]), name);
  return answer.body;
}

/** A project's page, as JSON (PEP 691) or as HTML (PEP 503). */
function listFiles({ body, contentType, url }: Answer): IndexFile[] {
  const toFile = (href: unknown, base: URL, isYanked: boolean, name?: unknown, hashes?: unknown): IndexFile[] => {
    if (typeof href !== 'string' || !URL.canParse(href, base.href)) return [];
    const target = new URL(href, base);
    const inAddress = Object.fromEntries(new URLSearchParams(target.hash.slice(1)));
    const fileName = String(name ?? unescapeUrl(target.pathname.replace(/.*\//, '')));
    return [{ name: fileName, url: target, hashes: { ...inAddress, ...objectOf(hashes) }, isYanked }];
  };
  if (contentType.includes('json')) {
    const { files } = objectOf(parseJsonBytes(body, url.href));
    return objectsOf(files).flatMap((file) => toFile(file.url, url, Boolean(file.yanked), file.filename, file.hashes));
  }
  const page: Document = requirePackage('@mixmark-io/domino').createDocument(decodeText(body));
  const href = select(page, 'base')[0]?.getAttribute('href') ?? '';
  const base = URL.canParse(href, url.href) ? new URL(href, url) : url;
  return select(page, 'a').flatMap((link) => toFile(link.getAttribute('href'), base, link.hasAttribute('data-yanked')));
}

function versionInName(file: string, name: string): string | undefined {
  const version = /^-([^-]+?)(?:-.*\.whl|\.tar\.\w+|\.zip)$/.exec(file.slice(name.length))?.[1];
  return normaliseName(file.slice(0, name.length)) === name ? version : undefined;
}

const SPELLINGS: Record<string, string> = {
  alpha: 'a',
  beta: 'b',
  c: 'rc',
  pre: 'rc',
  preview: 'rc',
  rev: 'post',
  r: 'post',
};

/** As `==` has it in PEP 440: 5.2 is 5.2.0, and 1.0 is also 1.0+local. */
function isSameVersion(listed: string, wanted: string): boolean {
  const normalise = (version: string) => {
    const [, release = '', rest = ''] = /^v?((?:\d+!)?\d+(?:\.\d+)*)(.*)$/.exec(version.toLowerCase()) ?? [];
    const marks = rest.match(/[a-z]+|\d+|\+/g)?.map((mark) => own(SPELLINGS, mark) ?? mark) ?? [];
    return [release.replace(/\b0+(?=\d)/g, '').replace(/(?:\.0)+$/, ''), ...marks].join(' ');
  };
  return normalise(wanted.includes('+') ? listed : listed.replace(/\+.*/, '')) === normalise(wanted);
}

const PLATFORM_TAGS: Record<string, RegExp> = {
  'linux x64': /linux.*_x86_64$/,
  'linux arm64': /linux.*_aarch64$/,
  'linux ppc64': /linux.*_ppc64le$/,
  'linux s390x': /linux.*_s390x$/,
  'darwin x64': /^macosx.*_(?:x86_64|intel|universal2?)$/,
  'darwin arm64': /^macosx.*_(?:arm64|universal2)$/,
  'win32 x64': /^win_amd64$/,
  'win32 arm64': /^win_arm64$/,
};

/** The wheels of one version differ in their compiled parts, which are not read. So any for this platform will do. */
function chooseWheel(wheels: readonly IndexFile[]): IndexFile | undefined {
  const here = PLATFORM_TAGS[`${process.platform} ${process.arch}`];
  const listTags = (name: string) => name.replace(/.*-|\.whl$/g, '').split('.');
  const fitting = wheels.filter(({ name }) => listTags(name).some((tag) => tag === 'any' || here?.test(tag)));
  const flaws = ({ name, isYanked }: IndexFile) =>
    [isYanked, !/[-.](?:py|cp)3/.test(name), !name.endsWith('-any.whl')].map(Number).join('');
  return fitting.sort(
    (a, b) => flaws(a).localeCompare(flaws(b)) || b.name.localeCompare(a.name, 'en', { numeric: true }),
  )[0];
}

export function readIndexes(value: string): Repository[] {
  const files = new Map(listSettingsFiles().flatMap(readSettings));
  const setting = (key: string) =>
    process.env[`PIP_${key.toUpperCase().replaceAll('-', '_')}`] ||
    ['download', 'install', 'global'].map((section) => files.get(`${section}.${key}`)).find(Boolean);
  if (/^(?:1|true|yes|on)$/i.test(setting('no-index') ?? ''))
    fail('DOWNLOAD_FAILED', `${value} cannot be fetched, as pip's no-index is set. Unset it, or name a wheel's path.`);
  return [
    toRepository(setting('index-url') ?? 'https://pypi.org/simple/', "pip's index-url"),
    ...(setting('extra-index-url')?.match(/\S+/g) ?? []).map((address) =>
      toRepository(address, "pip's extra-index-url"),
    ),
  ];
}

/** In pip's order, in which a later file wins. A virtual environment's own file is left out, as a project can commit it. */
function listSettingsFiles(): string[] {
  const { PIP_CONFIG_FILE, XDG_CONFIG_DIRS, XDG_CONFIG_HOME, ProgramData, APPDATA } = process.env;
  if (PIP_CONFIG_FILE === devNull) return [];
  const home = homedir();
  const inPip = (name: string, ...folders: (string | undefined)[]) =>
    folders.flatMap((folder) => (folder ? join(folder, 'pip', name) : []));
  const [legacy, usual] = [join(home, '.pip/pip.conf'), XDG_CONFIG_HOME || join(home, '.config')];
  const support = 'Library/Application Support';
  const places: Record<string, [string[], string[]]> = {
    win32: [inPip('pip.ini', ProgramData), inPip('pip.ini', home, APPDATA)],
    darwin: [inPip('pip.conf', `/${support}`), [legacy, ...inPip('pip.conf', usual, join(home, support))]],
  };
  const [global, user] = places[process.platform] ?? [
    [...inPip('pip.conf', ...(XDG_CONFIG_DIRS || '/etc/xdg').split(delimiter)), '/etc/pip.conf'],
    [legacy, ...inPip('pip.conf', usual)],
  ];
  return [...global, ...(PIP_CONFIG_FILE && existsSync(PIP_CONFIG_FILE) ? [PIP_CONFIG_FILE] : user)];
}

/** Python's own dialect of INI, which npm's parsers misread: `:` may stand for `=`, and an indented line continues a value. */
function readSettings(path: string): [string, string][] {
  const settings: [string, string][] = [];
  let [section, indent] = ['', Number.POSITIVE_INFINITY];
  for (const line of splitLines(decodeText(readIfPresent(path) ?? Buffer.alloc(0)))) {
    const [text, depth, last] = [line.trim(), line.search(/\S/), settings.at(-1)];
    const [, header, key, value = ''] = /^\[(.+)\]|^([^=:]+?)\s*[=:]\s*(.*)/.exec(text) ?? [];
    if (/^(?:[#;]|$)/.test(text)) continue;
    if (last && depth > indent) last[1] = `${last[1]} ${text}`.trim();
    else if (header) [section, indent] = [header, Number.POSITIVE_INFINITY];
    else if (key && section) {
      settings.push([`${section}.${key.toLowerCase().replaceAll('_', '-').replace(/^--/, '')}`, value]);
      indent = depth;
    } else
      fail(
        'CONFIG_INVALID',
        `${path} has a line that is no setting of a section. Correct it; \`pip config list\` shows where.`,
      );
  }
  return settings;
}
