import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { sha256 } from '../../core/hash.js';
import { fail } from '../../core/problems.js';
import { foldersAbove } from '../../scan/part.js';
import { readIfPresent } from '../../store/files.js';
import { isFolder, withoutLinks } from '../../store/paths.js';
import { readZip } from './archives.js';
import { announceDownload, downloadOnce } from './cache.js';
import { type Ecosystem, type Installed, type Package, UNKNOWN_VERSION } from './ecosystem.js';
import { type Files, isDocument, readArchiveFile, readFolder, type Selection } from './files.js';
import { findPythonFolders } from './python-folders.js';
import { downloadWheel, normaliseName } from './python-index.js';

const VALUE = /^([a-z\d][\w.-]*)(?:\[[\w,. -]*\])?\s*==\s*(v?\d[\w.!+-]*)$/i;
const MODULE = /\.(?:pyi?|so|pyd)$/;
const METADATA_FOLDER = /^([^-/]+)(?:-([^-/]+))?[^/]*\.(?:dist|egg)-info$/;

/** A compiled module is kept as an empty file: its name shows that the module is there, and nothing can load it. */
const select: Selection = (name) => {
  if (/\.(?:so|pyd)$/.test(name)) return 'name';
  return MODULE.test(name) || name.endsWith('/py.typed') || isDocument(name) ? 'content' : undefined;
};

export const python: Ecosystem = {
  language: 'python',
  form: 'name==version',
  installedIn: '.venv, VIRTUAL_ENV or PYTHONPATH',
  accepts: (value) => VALUE.test(value),
  spell: (name, version) => `${name}==${version}`,
  findSurroundings: (_names, { workspace }) => findPythonFolders(workspace),

  async fetch(value, context, pin) {
    const [, given = '', version = ''] = VALUE.exec(value) ?? [];
    const name = normaliseName(given);
    const ask = async () => {
      announceDownload(value, context);
      const bytes = await downloadWheel(name, version, pin?.archive_hash);
      // An index without hashes may have sent anything, and that must not stay in the cache.
      await readZip(bytes, value, () => undefined);
      return bytes;
    };
    const wheel = await readWheel(await downloadOnce(['python', name, version], ask, pin?.archive_hash), value);
    if (wheel.name !== name) fail('PACKAGE_REFUSED', `the wheel of ${value} holds ${wheel.name}. Check your index.`);
    return { ...wheel, origin: 'registry', spec: `${name}==${wheel.version}` };
  },

  async open(path) {
    if (/\.whl$/i.test(path)) return readWheel(readArchiveFile(path), path);
    const real = basename(withoutLinks(path)) === basename(path) ? withoutLinks(path) : path;
    const [site, root] = [dirname(real), basename(real)];
    // A folder of an unpacked wheel, or of `pip install --target`, is no package itself.
    const [inside, second] = isFolder(path) && !isRegularPackage(path) ? listDistributions(path) : [];
    if (inside) return second ? undefined : readDistribution(inside, 'path');
    const isProject = ['pyproject.toml', 'setup.py'].some((name) => existsSync(join(path, name)));
    if (isFolder(path) ? isProject && !isRegularPackage(path) : !/\.pyi?$/.test(path)) return undefined;
    const opened = readDistribution(describeModule(site, root), 'path');
    return hasModule(opened.files) ? opened : undefined;
  },

  findInstalled({ name, provides = [] }, { workspace }): Installed | undefined {
    const roots = [name, name.replaceAll('-', '_'), `${name.replaceAll('-', '_')}.py`, ...provides].filter(
      (root) => /^\w[\w/.]*$/.test(root) && !root.includes('..'),
    );
    for (const site of findPythonFolders(workspace)) {
      const declared = listDistributions(site).find((one) => one.name === name && one.listRoots().length > 0);
      const root = roots.find((one) => isModuleAt(site, one));
      const found = declared ?? (root && describeModule(site, root, true));
      if (found) return { version: found.version, read: () => readDistribution(found, 'installed') };
    }
    return undefined;
  },

  async layOut(packages) {
    return {
      files: new Map(packages.flatMap(({ files }) => [...files])),
      paths: packages.map(({ files }) => [
        ...new Set(findRoots([...files.keys()]).map((root) => root.replace(/\/.*/, ''))),
      ]),
      searchPath: ['.'],
    };
  },
};

interface Distribution {
  site: string;
  name: string;
  version: string;
  listRoots(): string[];
}

function isRegularPackage(folder: string): boolean {
  return ['__init__.py', '__init__.pyi'].some((name) => existsSync(join(folder, name)));
}

/** One that can be imported. The folder of an environment has its modules below names such as `python3.11`. */
function hasModule(files: Files): boolean {
  return [...files.keys()].some((name) => MODULE.test(name) && !/^[^/]*\/.*[.-].*\//.test(name));
}

/** An uninstalled package often leaves its folders behind, with nothing but compiled files in them. */
function isModuleAt(site: string, root: string): boolean {
  return isRegularPackage(join(site, root)) || hasModule(readFolder(site, () => 'name', true, [root]));
}

function listDistributions(site: string): Distribution[] {
  return readdirSync(site).flatMap((entry) => {
    const [, name, version = UNKNOWN_VERSION] = METADATA_FOLDER.exec(entry) ?? [];
    const lines = (file: string) => String(readIfPresent(join(site, entry, file)) ?? '').match(/[^\r\n]+/g) ?? [];
    const listRoots = () => {
      const recorded = findRoots(lines('RECORD').map((line) => line.replace(/,.*/, '')));
      const roots = recorded.length > 0 ? recorded : lines('top_level.txt').flatMap((top) => [top, `${top}.py`]);
      // An editable install records only the module that points at its sources.
      return roots.filter(
        (root) => /^(?!__editable__)\w/.test(root) && !root.includes('..') && existsSync(join(site, root)),
      );
    };
    return name ? { site, name: normaliseName(name), version, listRoots } : [];
  });
}

/** The distribution that a module belongs to, or the module alone. `isAlone` keeps only the version of the former. */
function describeModule(site: string, root: string, isAlone = false): Distribution {
  const [distributions, name] = [listDistributions(site), root.replace(/\.pyi?$/, '')];
  const owner = distributions.find((one) => one.listRoots().includes(root));
  if (owner && !isAlone) return owner;
  // Debian removes the list of a distribution's files.
  const { version = UNKNOWN_VERSION } = owner ?? distributions.find((one) => one.name === normaliseName(name)) ?? {};
  return { site, name, version, listRoots: () => [root] };
}

function readDistribution({ site, name, version, listRoots }: Distribution, origin: Package['origin']): Package {
  const provides = listRoots();
  return { name, version, provides, origin, files: readFolder(site, select, origin === 'installed', provides) };
}

/** The outermost packages and modules. A namespace such as `google` is shared, so what lies in it counts instead. */
function findRoots(names: readonly string[]): string[] {
  const modules = new Set(
    names.filter((name) => MODULE.test(name) && /^[\w-]+(?:\/|\.[^/]+$)/.test(name) && !name.includes('..')),
  );
  const isPackage = (folder: string) => modules.has(`${folder}/__init__.py`) || modules.has(`${folder}/__init__.pyi`);
  const roots = [...modules].map((name) => foldersAbove(name).find(isPackage) ?? name);
  return [...new Set(roots)].sort();
}

async function readWheel(bytes: Buffer, shownAs: string): Promise<Package> {
  const entries = await readZip(bytes, shownAs, (name) =>
    name.endsWith('.dist-info/METADATA') ? 'name' : select(name),
  );
  const all = [...entries].map(
    ([name, content]) => [name.replace(/^[^/]+\.data\/(?:pure|plat)lib\//, ''), content] as const,
  );
  const [, name, version = UNKNOWN_VERSION] =
    all.map(([path]) => METADATA_FOLDER.exec(path.replace(/\/.*/, ''))).find(Boolean) ?? [];
  if (!name) fail('PACKAGE_REFUSED', `${shownAs} has no .dist-info folder, so it is no wheel. Build it again.`);
  const provides = findRoots(all.map(([path]) => path));
  if (provides.length === 0)
    fail('USAGE', `${shownAs} holds no Python module. Name the distribution that has the code.`);
  const roots = new Set(provides);
  const files: Files = new Map(
    all.filter(([path]) => select(path) && [path, ...foldersAbove(path)].some((one) => roots.has(one))),
  );
  return { name: normaliseName(name), version, files, provides, origin: 'path', archiveHash: sha256(bytes) };
}
