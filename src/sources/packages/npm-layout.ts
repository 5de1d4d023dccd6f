import { isBuiltin } from 'node:module';
import { objectOf } from '../../core/json.js';
import { LIMITS } from '../../core/limits.js';
import { remember } from '../../core/maps.js';
import { fail } from '../../core/problems.js';
import type { FetchContext, Layout, Package } from './ecosystem.js';
import type { Files } from './files.js';
import { isPackageName, isRegistryRange } from './npm-client.js';
import {
  DECLARATIONS,
  download,
  downloadTypes,
  findFolder,
  hasTypes,
  readInstalled,
  readManifest,
  SCRIPTS,
  selectAll,
  selectTypes,
  semver,
  versionInFolder,
} from './npm-package.js';
import { typesName } from './package-set.js';

interface Placed {
  path: string;
  package: Package;
  /** A compared package without any types: its exports are read from its scripts, and from those that they load. */
  readsScripts?: boolean;
}

interface Need {
  name: string;
  /** Undefined if the package imports it without declaring it. */
  range: string | undefined;
  /** A peer, or an undeclared import: any version that the workspace has is the right one. */
  isShared: boolean;
  isOptional: boolean;
  /** Its `@types` package is a need of its own. */
  hasDeclaredTypes?: boolean;
}

/** Builds a `node_modules` of the packages and of what their types import, level by level and as flat as it can be. */
export async function layOutModules(packages: readonly Package[], context: FetchContext): Promise<Layout> {
  const placed = new Map<string, Package>();
  const place = (one: Package, below = ''): Placed => {
    const path = `${below}node_modules/${one.name}`;
    if (placed.set(path, one).size > LIMITS.dependencies)
      fail(
        'LIMIT_EXCEEDED',
        `${packages[0]?.name} needs the types of more than ${LIMITS.dependencies} packages. Compare fewer at once.`,
      );
    return { path, package: one };
  };
  /** The package that an import of `name` finds from `path`. */
  const visible = (name: string, path: string): Package | undefined =>
    placed.get(`${path}${path && '/'}node_modules/${name}`) ??
    (path ? visible(name, path.slice(0, Math.max(0, path.lastIndexOf('/node_modules/')))) : undefined);
  const isMet = (need: Need, { path }: Placed) => {
    const found = visible(need.name, path);
    return found !== undefined && fits(found.version, need);
  };

  const typesPackages = packages.flatMap(({ types }) =>
    types && !packages.some(({ name }) => name === types.name) ? types : [],
  );
  let level = [...packages, ...typesPackages].map(
    (one): Placed => ({ ...place(one), readsScripts: !one.types && !hasTypes(one) }),
  );
  while (level.length > 0) {
    const open = level.flatMap((from) => listNeeds(from).flatMap((need) => (isMet(need, from) ? [] : { from, need })));
    const search = { ...context, known: new Map() };
    const found = await Promise.all(open.map(({ from, need }) => findWithTypes(need, from, search)));
    level = open.flatMap(({ from, need }, index) =>
      (isMet(need, from) ? [] : (found[index] ?? [])).flatMap((one) => {
        const there = visible(one.name, from.path);
        const isThere = there?.version === one.version || (there && one.name !== need.name);
        return isThere ? [] : place(one, there && `${from.path}/`);
      }),
    );
  }
  const files: Files = new Map();
  for (const [path, one] of placed) for (const [name, bytes] of one.files) files.set(`${path}/${name}`, bytes);
  return { files, paths: packages.map(({ name }) => [`node_modules/${name}`]), searchPath: ['.'] };
}

function fits(version: string, { range, isShared }: Need): boolean {
  const { validRange, satisfies } = semver();
  return isShared || !range || !validRange(range) || satisfies(version, range, { includePrerelease: true });
}

/** The examples in comments import much that the types do not need. */
const COMMENT_LINE = /^[ \t]*(?:\*|\/\/(?!\/)).*/gm;
const IMPORT = /\b(?:from|import|require|module|reference\s+types\s*=)\s*\(?\s*['"]((?:@[\w.~-]+\/)?\w[\w.:~-]*)/g;

function listNeeds({ package: one, readsScripts }: Placed): Need[] {
  const manifest = readManifest(one.files, one.name);
  const own = objectOf(manifest.dependencies);
  const optional = objectOf(manifest.optionalDependencies);
  const peers = objectOf(manifest.peerDependencies);
  const ranges = new Map(Object.entries({ ...peers, ...optional, ...own }));
  // Where a package ships declarations, the checker does not read the sources beside them.
  const hasDeclarations = [...one.files.keys()].some((name) => /\.d\.[cm]?ts$/.test(name));
  const read = readsScripts ? SCRIPTS : hasDeclarations ? /\.d\.[cm]?ts$/ : DECLARATIONS;
  const names = new Set<string>();
  for (const [file, bytes] of one.files)
    if (read.test(file))
      for (const [, name = ''] of bytes.toString().replace(COMMENT_LINE, '').matchAll(IMPORT))
        names.add(name === 'node' || (isBuiltin(name) && !ranges.has(name)) ? '@types/node' : name);
  for (const name of [...names]) if (ranges.has(typesName(name))) names.add(typesName(name));
  const ordered = [...names].sort().filter((name) => isPackageName(name) && name !== one.name);
  return ordered.map((name) => ({
    name,
    range: ranges.has(name) ? String(ranges.get(name)) || '*' : undefined,
    hasDeclaredTypes: Object.hasOwn(own, typesName(name)),
    isShared: !Object.hasOwn(own, name) && !Object.hasOwn(optional, name),
    isOptional:
      Object.hasOwn(optional, name) || objectOf(objectOf(manifest.peerDependenciesMeta)[name]).optional === true,
  }));
}

/** `known` holds what has been asked for, so that two packages which need the same one share it. */
type Search = FetchContext & { known: Map<string, Promise<Package | undefined>> };

/** The dependency, and its `@types` if it needs them. */
async function findWithTypes(need: Need, from: Placed, search: Search): Promise<Package[]> {
  const name = typesName(need.name);
  // Only types are wanted, so a package is not fetched if its user declares them, or the workspace has them for a peer.
  const isTyped = need.hasDeclaredTypes || (need.isShared && findFolder(name, search.workspace) !== undefined);
  const found = await findOne({ ...need, isOptional: need.isOptional || isTyped }, from, search);
  if (need.name.startsWith('@types/') || need.hasDeclaredTypes || (found && hasTypes(found)))
    return found ? [found] : [];
  const installed = await findOne({ name, range: undefined, isShared: true, isOptional: true }, from, search);
  const isFetched = found?.origin === 'registry' && !from.readsScripts;
  const types =
    isFetched && !installed
      ? await remember(search.known, `${name} ${found.version}`, () => downloadTypes(found, search))
      : installed;
  return [found ?? [], types ?? []].flat();
}

/** Takes what is installed where that fits, as an install would, and asks the registry for the rest. */
async function findOne(need: Need, { package: user, readsScripts }: Placed, search: Search) {
  const { name, range } = need;
  const select = readsScripts ? selectAll : selectTypes;
  const isInstalled = user.origin === 'installed';
  const folder = [user.folder ?? [], search.workspace]
    .flat()
    .map((start) => findFolder(name, start))
    .find((one) => one && (isInstalled || fits(versionInFolder(one), need)));
  if (folder)
    return remember(search.known, `${folder} ${name} ${readsScripts}`, async () => readInstalled(name, folder, select));
  if (isInstalled || need.isOptional || !range) return undefined;
  const [, source = name, wanted = range] = /^npm:(@?[^@]+)@(.+)$/.exec(range) ?? [];
  if (isPackageName(source) && isRegistryRange(wanted))
    return remember(search.known, `${name}@${range} ${readsScripts}`, async () => ({
      ...(await download({ name: source, range: wanted, select }, search)),
      name,
    }));
  search.progress(`${user.name} takes ${name} from outside the registry, so its types are left out`);
  return undefined;
}
