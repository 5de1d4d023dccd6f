import { readFileSync } from 'node:fs';
import { type NodeHandle, SymbolFlags, type Symbol as TsSymbol } from 'typescript/sync';
import { once } from '../../../core/maps.js';
import { compareText } from '../../../core/text.js';
import type { ApiItem } from '../../package-api.js';
import { STANDARD_LIBRARY } from '../api-types.js';
import { isKnownGlobal } from '../known-globals.js';
import { GLOBAL } from '../modules.js';
import { ExportItem } from './export-item.js';
import type { Version } from './version.js';

/** With the package that declares them. Another may add to them without loading that one, and they stay without it. */
const SHARED_NAMESPACES = new Map([
  ['NodeJS', 'node'],
  ['JSX', 'react'],
  ['React', 'react'],
]);

/** The names that the packages declare for all code, as if they were the exports of a module. */
export function toGlobalsItem(version: Version, files: readonly string[]): ApiItem {
  const { types, packages } = version;
  const toItem = (symbol: TsSymbol) => new ExportItem(version, { module: GLOBAL, steps: [symbol.name] }, symbol);
  const isOwn = ({ path }: NodeHandle) => packages.isOwn(path);
  const isShared = (name: string) =>
    SHARED_NAMESPACES.has(name) && packages.compared.every((one) => one.name !== SHARED_NAMESPACES.get(name));
  // An alias is the name of a module for a page's scripts, and a quoted name is a module itself.
  const isName = ({ flags, name }: TsSymbol) =>
    !(flags & SymbolFlags.Alias) && !name.startsWith('"') && !isShared(name);
  // Both versions see the language's own types, such as `Window`, so what a package adds to those can be compared.
  const isCompared = ({ declarations }: TsSymbol) =>
    declarations.some(isOwn) && declarations.every((one) => isOwn(one) || STANDARD_LIBRARY.test(one.path));
  const listOwn = () => [...(types.global(GLOBAL)?.getExports().values() ?? [])].filter(isName).filter(isCompared);
  const mayHaveOwn = () => files.some((path) => packages.isOwn(path) && mayDeclareGlobals(path));
  return {
    name: GLOBAL,
    kind: 'module',
    identity: GLOBAL,
    symbols: [],
    isPrivate: false,
    standsAlone: true,
    declaration: () => 'global',
    deprecation: () => undefined,
    parts: once(() => (mayHaveOwn() ? listOwn() : []).sort((a, b) => compareText(a.name, b.name)).map(toItem)),
    part(name) {
      const symbol = types.global(name);
      if (symbol) return toItem(symbol);
      return version.showsAllGlobals && !isKnownGlobal(name) ? undefined : 'unknown';
    },
  };
}

/** The platform has thousands of globals, so the checker lists them only for a package that may add some. */
function mayDeclareGlobals(path: string): boolean {
  if (!/\.d\.[cm]?ts$/.test(path)) return false;
  const text = readFileSync(path, 'utf8');
  const hasBlock = /\bglobal\s*\{|^\s*declare\s+(?:module|namespace)\b/m.test(text);
  return hasBlock || !/^(?:import|export)\b/m.test(text.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, ''));
}
