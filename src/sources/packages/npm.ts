import { existsSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sha256 } from '../../core/hash.js';
import { fail } from '../../core/problems.js';
import { isFolder } from '../../store/paths.js';
import { readTarball } from './archives.js';
import { type Ecosystem, type Package, UNKNOWN_VERSION } from './ecosystem.js';
import { readArchiveFile, readFolder } from './files.js';
import { isPackageName, isRegistryRange } from './npm-client.js';
import { layOutModules } from './npm-layout.js';
import {
  declaredVersion,
  download,
  downloadTypes,
  findFolder,
  hasTypes,
  readInstalled,
  readManifest,
  selectAll,
  semver,
  versionInFolder,
} from './npm-package.js';
import { typesName } from './package-set.js';

export const npm: Ecosystem = {
  language: 'javascript',
  form: 'name@range',
  installedIn: 'a node_modules of the workspace or above it',
  spell: (name, version) => `${name}@${version}`,
  layOut: layOutModules,

  accepts(value) {
    const { name, range } = split(value);
    return isPackageName(name) && isRegistryRange(range);
  },

  async fetch(value, context, pin) {
    const { name, range } = split(value);
    const exact = semver().clean(range);
    const request = { name, range: exact ?? range, isFresh: !exact, archiveHash: pin?.archive_hash };
    const found = await download(request, context);
    if (hasTypes(found)) return found;
    if (!pin) return { ...found, types: await downloadTypes(found, context) };
    const pinned = semver().valid(pin.types?.version);
    return { ...found, types: pinned ? await download({ name: typesName(name), range: pinned }, context) : undefined };
  },

  async open(path) {
    const folder = isFolder(path) ? realpathSync(path) : undefined;
    if (!(folder ? existsSync(join(folder, 'package.json')) : /\.(?:tgz|tar|tar\.gz)$/i.test(path))) return undefined;
    const bytes = folder ? undefined : readArchiveFile(path);
    const files = bytes ? await readTarball(bytes, path, selectAll) : readFolder(path, selectAll, false);
    const manifest = readManifest(files, path);
    const name = String(manifest.name ?? basename(path));
    if (!isPackageName(name))
      fail(
        'PACKAGE_REFUSED',
        `${path} calls itself "${name}", which is no name of a package. Correct its package.json.`,
      );
    const [version, archiveHash] = [declaredVersion(manifest), bytes && sha256(bytes)];
    const opened: Package = { name, version, files, origin: 'path', folder, archiveHash };
    // The types further up may be the workspace's, which describe the installed version.
    const types = folder && !hasTypes(opened) ? findTypes(name, folder) : undefined;
    return { ...opened, types: types?.version.split('.')[0] === version.split('.')[0] ? types : undefined };
  },

  findInstalled({ name }, { workspace }) {
    if (!isPackageName(name)) return undefined;
    const [folder, typesFolder] = [name, typesName(name)].map((one) => findFolder(one, workspace));
    if (!folder && !typesFolder) return undefined;
    const read = () => {
      const installed = folder ? readInstalled(name, folder) : standInFor(name);
      return { ...installed, types: hasTypes(installed) ? undefined : findTypes(name, workspace) };
    };
    const [version = UNKNOWN_VERSION, typesVersion] = [folder, typesFolder].map((one) => one && versionInFolder(one));
    return { version, typesVersion, read };
  },
};

function split(value: string): { name: string; range: string } {
  const [, name = '', range = ''] = /^(@?[^@]+)@(.*)$/.exec(value) ?? [];
  return { name, range };
}

/** A project may install only the types, where a host or a bundler provides the package. */
function standInFor(name: string): Package {
  const files = new Map([['package.json', Buffer.from(JSON.stringify({ name }))]]);
  return { name, version: UNKNOWN_VERSION, files, origin: 'installed' };
}

function findTypes(name: string, from: string): Package | undefined {
  const folder = findFolder(typesName(name), from);
  return folder ? readInstalled(typesName(name), folder) : undefined;
}
