import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type * as Semver from 'semver';
import * as z from 'zod';
import { sha256 } from '../../core/hash.js';
import { type JsonObject, objectOf, stringsIn } from '../../core/json.js';
import { fail } from '../../core/problems.js';
import { requirePackage } from '../../store/environment.js';
import { parseJsonBytes, readRequired } from '../../store/files.js';
import { readTarball } from './archives.js';
import { announceDownload, downloadOnce, keepDownload, readRecord, writeRecord } from './cache.js';
import { type FetchContext, type Package, UNKNOWN_VERSION } from './ecosystem.js';
import { type Files, isDocument, readFolder, type Selection } from './files.js';
import { downloadTarball, listVersions } from './npm-client.js';
import { typesName } from './package-set.js';

export const semver = (): typeof Semver => requirePackage('semver');

export const DECLARATIONS = /\.[cm]?tsx?$/;
export const SCRIPTS = /\.[cm]?jsx?$/;

export const selectAll: Selection = (name) =>
  (DECLARATIONS.test(name) || SCRIPTS.test(name) || name.endsWith('.json') || isDocument(name)) &&
  !/(?:^|\/)node_modules\//.test(name)
    ? 'content'
    : undefined;
/** Of a dependency, the checker needs only the types. */
export const selectTypes: Selection = (name) =>
  DECLARATIONS.test(name) || posix.basename(name) === 'package.json' ? selectAll(name) : undefined;

export function readManifest(files: Files, shownAs: string): JsonObject {
  const bytes =
    files.get('package.json') ??
    fail('USAGE', `${shownAs} has no package.json. Name an npm tarball, or for Python a wheel.`);
  return objectOf(parseJsonBytes(bytes, `the package.json of ${shownAs}`));
}

export function declaredVersion({ version }: JsonObject): string {
  return typeof version === 'string' && /^\d[\w.+-]*$/.test(version) ? version : UNKNOWN_VERSION;
}

export function versionInFolder(folder: string): string {
  const path = join(folder, 'package.json');
  return declaredVersion(objectOf(parseJsonBytes(readRequired(path, 'file'), path)));
}

/** Whether its main module has any. Those of a side entry, such as one for browsers, do not take the place of `@types`. */
export function hasTypes({ files, name }: Package): boolean {
  const { types, typings, typesVersions, exports, main } = readManifest(files, name);
  const mains = objectOf(exports)['.'];
  if (types || typings || typesVersions || (exports && !mains))
    return [...files.keys()].some((file) => DECLARATIONS.test(file));
  return [...stringsIn([mains, main]), 'index']
    .map((path) => posix.normalize(path).replace(/(?:\.d)?\.[cm]?[jt]sx?$|\/$/, ''))
    .flatMap((stem) => [stem, posix.join(stem, 'index')])
    .some((stem) => ['.d.ts', '.d.mts', '.d.cts', '.ts', '.tsx'].some((end) => files.has(stem + end)));
}

/** As Node finds it: in `node_modules`, from a folder upwards. */
export function findFolder(name: string, from: string): string | undefined {
  const folder = join(from, 'node_modules', name);
  if (existsSync(join(folder, 'package.json'))) return realpathSync(folder);
  return dirname(from) === from ? undefined : findFolder(name, dirname(from));
}

export function readInstalled(name: string, folder: string, select = selectAll): Package {
  const version = versionInFolder(folder);
  return { name, version, files: readFolder(folder, select, true), origin: 'installed', folder };
}

interface Request {
  name: string;
  range: string;
  /** Asks the registry what the range means today, where a dependency keeps what it meant the first time. */
  isFresh?: boolean;
  archiveHash?: string | undefined;
  select?: Selection;
}

export async function download(
  { name, range, isFresh, archiveHash, select = selectAll }: Request,
  context: FetchContext,
): Promise<Package> {
  const asked = `${name}@${range}`;
  const ask = () => {
    announceDownload(asked, context);
    return downloadTarball(asked);
  };
  const bytes = await (isFresh ? ask() : downloadOnce(['npm', asked], ask, archiveHash));
  const files = await readTarball(bytes, asked, select);
  const version = declaredVersion(readManifest(files, asked));
  const spec = `${name}@${version}`;
  if (isFresh) keepDownload(['npm', spec], bytes);
  return { name, version, spec, files, origin: 'registry', archiveHash: sha256(bytes) };
}

/** A package of `@types` has the major and minor version of what it describes. Another major describes another API. */
export async function downloadTypes({ name, version }: Package, context: FetchContext): Promise<Package | undefined> {
  const { parse, maxSatisfying, minSatisfying } = semver();
  const own = parse(version);
  if (!own) return undefined;
  const key = ['npm types', name, version];
  let fitting = readRecord(key, z.string().nullable());
  if (fitting === undefined) {
    announceDownload(`the versions of ${typesName(name)}`, context);
    const versions = await listVersions(typesName(name));
    fitting =
      maxSatisfying(versions, `${own.major}.x <=${own.major}.${own.minor}`) ??
      minSatisfying(versions, `${own.major}.x`);
    writeRecord(key, fitting);
  }
  const types = fitting ? await download({ name: typesName(name), range: fitting }, context) : undefined;
  return types && hasTypes(types) ? types : undefined;
}
