import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { type JsonObject, objectOf, stringsIn } from '../../core/json.js';
import { escapeRegex } from '../../core/text.js';
import { parseJsonBytes } from '../../store/files.js';

/** One way to import from a package. `specifier` loads it from within `folder`. */
export interface EntryPoint {
  module: string;
  folder: string;
  specifier: string;
  /** A `package.json` names it. Any other is a file that merely can be imported. */
  isNamed?: boolean;
}

const SCRIPT_END = /(?:\.d)?\.([cm]?)[jt]sx?$/i;

/** Every module that code can import from the package in `folder`, as far as it is named or is one of those files. */
export function listEntryPoints(name: string, folder: string, paths: readonly string[]): EntryPoint[] {
  const manifest = manifestIn(folder);
  const entry = (subpath: string, specifier: string, isNamed: boolean) => {
    // A package's file is the same module with its extension and without.
    return { module: posix.join(name, subpath.replace(/\.[cm]?js$/, '')), folder, specifier, isNamed };
  };
  if (manifest.exports) {
    const exported = exportedSubpaths(manifest.exports, paths).map((subpath) =>
      entry(
        subpath,
        posix.join(String(manifest.name), subpath),
        subpath === '.' || subpath in objectOf(manifest.exports),
      ),
    );
    // A compiler that passes over `exports` finds the types that only `types` names, and so code may have been written to those.
    const hasHidden = (manifest.types ?? manifest.typings) && !JSON.stringify(manifest.exports).includes('"types');
    return hasHidden ? [...exported, entry('.', './', true)] : exported;
  }
  // Without `exports`, every file can be imported, and so can a folder that has a package.json.
  const folders = ['.', ...readdirSync(folder).filter((inner) => existsSync(`${folder}/${inner}/package.json`))];
  return [
    ...folders.map((inner) => entry(inner, `./${inner}/`, true)),
    ...paths.map((path) => entry(path.replace(SCRIPT_END, '').replace(/(?:^|\/)index$/, ''), asSpecifier(path), false)),
  ];
}

export function asSpecifier(path: string): string {
  return `./${path.replace(SCRIPT_END, '.$1js')}`;
}

/** A subpath with a `*` stands for one module for each file that it fits. */
function exportedSubpaths(exports: unknown, paths: readonly string[]): string[] {
  const subpaths = Object.entries(objectOf(exports)).filter(([key]) => key.startsWith('.'));
  if (subpaths.length === 0) return ['.'];
  const stemOf = (path: string) => posix.normalize(path).replace(/(?:\.d)?\.[cm]?[jt]s$/, '');
  const expanded = subpaths.flatMap(([key, value]) => {
    if (value === null) return [];
    if (!key.includes('*')) return key;
    return stringsIn(value).flatMap((target) => {
      const form = new RegExp(`^${stemOf(target).split('*').map(escapeRegex).join('(.+)')}$`);
      // Where the target adds no extension, the import must spell it.
      const spell = (path: string) => (target.endsWith('*') ? asSpecifier(path).slice('./'.length) : stemOf(path));
      return paths.flatMap((path) => form.exec(spell(path))?.[1] ?? []).map((part) => key.replace('*', () => part));
    });
  });
  return [...new Set(expanded)];
}

export function manifestIn(folder: string): JsonObject {
  const path = `${folder}/package.json`;
  return existsSync(path) ? objectOf(parseJsonBytes(readFileSync(path), path)) : {};
}
