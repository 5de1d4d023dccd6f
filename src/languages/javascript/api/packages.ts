import { existsSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { objectOf } from '../../../core/json.js';
import { remember } from '../../../core/maps.js';
import { type PackageCopy, type PackageSet, typesName } from '../../../sources/packages/package-set.js';
import { withoutLinks, withSlashes } from '../../../store/paths.js';
import { type EntryPoint, listEntryPoints, manifestIn } from '../entry-points.js';
import { describedBy } from '../packages.js';

/** A compared package, as it lies in the `node_modules` of its version. */
export interface ComparedPackage {
  title: string;
  /** What code imports it as. */
  name: string;
  hasTypes: boolean;
  /** Those that are read: of its declarations, or of its scripts if it has none. */
  entries: EntryPoint[];
  /** Every module that can be imported, with or without declarations. */
  modules: Set<string>;
}

const DECLARATIONS = /\.d\.[cm]?ts$/;
const SOURCES = /\.[cm]?tsx?$/;
const SCRIPTS = /\.[cm]?jsx?$/;
/** A folder such as `ts4.6` holds the same declarations again, for an older compiler. */
const NO_MODULE = /(?:^|\/)(?:node_modules|ts\d[\d.]*)\//;
/** Code uses these beside any package, whether or not the package says so. */
const PLATFORMS = ['node', 'react'];

/** The packages of one version, and which of the files around them are part of their API. */
export class VersionPackages {
  readonly root: string;
  readonly compared: ComparedPackage[];
  readonly #own: Set<string>;
  readonly #isOwn = new Map<string, boolean>();

  /** `dependencies` are the workspace's own. */
  constructor({ packages, searchPath: [root = '.'] }: PackageSet, dependencies: readonly string[], other: PackageSet) {
    this.root = withSlashes(withoutLinks(root));
    this.compared = packages.map((one) => this.#read(one));
    this.#own = this.#findOwn(dependencies);
    for (const name of this.#own) if (this.#isUnchanged(name, other)) this.#own.delete(name);
  }

  /** Whether a file goes away with this version. What the platform, a peer or the workspace's own dependency declares stays. */
  isOwn(path: string): boolean {
    return remember(this.#isOwn, path, () => {
      const [, name] = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//.exec(path) ?? [];
      return (
        name !== undefined && path.toLowerCase().startsWith(this.root.toLowerCase()) && this.#own.has(describedBy(name))
      );
    });
  }

  /** A dependency of which both versions have the same release stays installed, with all its names. */
  #isUnchanged(name: string, { searchPath: [otherRoot] }: PackageSet): boolean {
    const releases = (root?: string) =>
      this.#folders(name, root)
        .map((folder) => manifestIn(folder).version)
        .join();
    return !this.compared.some((one) => one.name === name) && releases() === releases(otherRoot);
  }

  #folders(name: string, root = this.root): string[] {
    const both = [name, typesName(name)];
    return both.map((one) => `${root}/node_modules/${one}`).filter((folder) => existsSync(folder));
  }

  #read({ name: installedAs, version }: PackageCopy): ComparedPackage {
    const name = describedBy(installedAs);
    const listings = this.#folders(name).map((folder) => {
      const all = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map(withSlashes);
      return { folder, paths: all.filter((path) => !NO_MODULE.test(path)).sort() };
    });
    const entriesFor = (form: RegExp) =>
      listings.flatMap(({ folder, paths }) => {
        const fitting = paths.filter((path) => form.test(path));
        return fitting.length > 0 ? listEntryPoints(name, folder, fitting) : [];
      });
    const [declared, scripts] = [entriesFor(DECLARATIONS), entriesFor(SCRIPTS)];
    const typed = declared.length > 0 || scripts.length > 0 ? declared : entriesFor(SOURCES);
    return {
      title: `${installedAs} ${version}`,
      name,
      hasTypes: typed.length > 0,
      entries: typed.length > 0 ? typed : scripts,
      modules: new Set([...typed, ...scripts].map(({ module }) => module)),
    };
  }

  #findOwn(dependencies: readonly string[]): Set<string> {
    const own = new Set(this.compared.map(({ name }) => name));
    const staying = new Set([
      ...PLATFORMS,
      ...[...own].flatMap((name) => this.#folders(name)).flatMap((folder) => listed(folder, 'peerDependencies')),
      ...dependencies,
    ]);
    // The packages of one scope are released together, so they move also if the workspace lists them.
    const scopes = new Set([...own].filter((name) => name.startsWith('@')).map((name) => posix.dirname(name)));
    for (const name of own)
      for (const needed of this.#folders(name).flatMap((folder) => listed(folder, 'dependencies')))
        if (!staying.has(needed) || scopes.has(posix.dirname(needed))) own.add(needed);
    return own;
  }
}

function listed(folder: string, field: string): string[] {
  return Object.keys(objectOf(manifestIn(folder)[field])).map(describedBy);
}
