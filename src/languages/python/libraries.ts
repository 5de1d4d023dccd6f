import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { once, remember } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { PackageSet } from '../../sources/packages/package-set.js';
import { findPythonFolders, listSites } from '../../sources/packages/python-folders.js';
import { isFolder, isInside } from '../../store/paths.js';
import { findDefinitions } from '../definitions.js';
import type { ApiItem } from '../package-api.js';
import type { Availability, Libraries } from '../surroundings.js';
import { type Node, offsetOf, parseAs } from '../syntax.js';
import { Classes, isClass } from './api/classes.js';
import { ModuleItem, type Version } from './api/items.js';
import { isTest, Library } from './api/library.js';
import { lastPart, Namespaces, type Target } from './api/namespaces.js';
import { STANDARD_MODULES } from './builtins.js';
import { pathOf } from './comparison.js';

/** Reads only the modules on the way to a name, and runs none. */
export const pythonLibraries: Libraries = {
  locate(root, file) {
    const below = listFoldersAbove(dirname(join(root, file))).filter((folder) => isInside(root, folder));
    return below.find((folder) => existsSync(join(folder, '.venv'))) ?? root;
  },
  async lookUp(symbols, root, side) {
    const find = openVersion(root, side);
    return symbols.map((symbol): Availability => {
      const { item, isStandard } = find(symbol);
      // Much of the standard library is compiled, and so cannot show its names.
      if (isStandard && item !== 'absent') return 'built in';
      return typeof item === 'object' ? 'present' : item;
    });
  },
  findLostKeywords(pairs, root, before, after) {
    const findOld = openVersion(root, before);
    const findNew = before === after ? findOld : openVersion(root, after);
    return pairs.map((pair) => {
      const [{ item: old }, { item: next }] = [findOld(pair.old), findNew(pair.next)];
      if (typeof old !== 'object' || typeof next !== 'object' || old.kind === 'module') return undefined;
      const keywords = old.parts().flatMap(({ kind, name, symbols: [symbol] }) => {
        const theirs = kind === 'keyword' && next.part(name);
        const isKept = theirs === false || typeof theirs === 'object';
        return isKept || !symbol?.keyword ? [] : { name: symbol.keyword, isRefused: theirs === undefined };
      });
      return { keywords, isClass: old.kind === 'type' };
    });
  },
  openDefinitions(root) {
    const [find, trees] = [openVersion(root, undefined), new Map<string, Node>()];
    return (symbol) => {
      const target = find(symbol).follow?.();
      if (target?.kind !== 'declaration' || !target.isSure || !target.home.file.source) return [];
      const { home, identity, owner } = target;
      const tree = remember(trees, home.file.name, () => parseAs('python', home.outline?.text ?? ''));
      const type = owner && lastPart(owner.identity);
      const define = (name: string) => {
        const all = findDefinitions(home.file.name, tree, ['identifier'], name, type);
        // A later definition takes the place of an earlier one.
        return [...new Map(all.map((one) => [one.within, one])).values()];
      };
      const meant = define(lastPart(identity));
      // An alias that stands before that definition got an earlier one.
      const early = define(lastPart(symbol.name ?? '')).filter(({ node }) =>
        meant.every((one) => offsetOf(node) < offsetOf(one.node)),
      );
      return meant.length > 0 && early.length > 0 ? early : meant;
    };
  },
  listFiles(module, root) {
    const { modules } = listPackage(module.split('.')[0] ?? '', listSearchPath(root));
    return [...modules.values()].flatMap(({ name, source }) => (source && !isTest(name) ? source : []));
  },
};

function listFoldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...listFoldersAbove(dirname(folder))];
}

/** The nearest virtual environment, or else the packages of the interpreter on the PATH. */
function listSearchPath(root: string): string[] {
  const environments = listFoldersAbove(root).flatMap((folder) => ['.venv', 'venv'].map((name) => join(folder, name)));
  const environment = environments.find(isFolder);
  const others = environment ? listSites(environment) : process.env.VIRTUAL_ENV ? [] : askInterpreter().slice(1);
  return [root, ...findPythonFolders(root), ...others];
}

const ASK_FOR_FOLDERS = `import json, site, sysconfig
print(json.dumps([sysconfig.get_path('stdlib'), site.getusersitepackages(), *site.getsitepackages()]))`;

/** The folder of the standard library, then those of installed packages. With these flags it runs nothing of theirs. */
const askInterpreter = once((): string[] => {
  const options = { cwd: tmpdir(), encoding: 'utf8', timeout: 30_000 } as const;
  const { status, stdout } = spawnSync('python3', ['-I', '-S', '-c', ASK_FOR_FOLDERS], options);
  return status === 0 ? JSON.parse(stdout) : [];
});

/** The first regular package or module of that name wins. Folders without `__init__.py` make one package together. */
function listPackage(name: string, folders: readonly string[]): Library {
  const paths = folders.flatMap((folder) => [join(folder, name), join(folder, `${name}.py`)]).filter(existsSync);
  const regular = paths.find((path) => path.endsWith('.py') || existsSync(join(path, '__init__.py')));
  return Library.list(regular ? [regular] : paths);
}

interface Found {
  item: ApiItem | 'absent' | 'unknown' | 'not installed';
  isStandard: boolean;
  /** What the name leads to, through imports and aliases. */
  follow?(): Target | undefined;
}

/** Gives the means to find names in that version, or else in the installed one. */
function openVersion(root: string, side: PackageSet | undefined): (symbol: ApiSymbol) => Found {
  const folders = [...(side?.searchPath ?? []), ...listSearchPath(root)];
  const libraries = new Map<string, { library: Library; isStandard: boolean; version: Version }>();
  return (symbol) => {
    const path = pathOf(symbol);
    const [top = ''] = path;
    if (top === 'builtins') return { item: 'unknown', isStandard: true };
    const { library, isStandard, version } = remember(libraries, top, () => {
      const own = listPackage(top, folders);
      const isOwn = own.modules.has(top) && !STANDARD_MODULES.includes(top);
      const found = isOwn ? own : listPackage(top, askInterpreter().slice(0, 1));
      const spaces = new Namespaces(found);
      return { library: found, isStandard: !isOwn, version: { spaces, classes: new Classes(spaces) } };
    });
    if (!library.modules.has(top)) return { item: 'not installed', isStandard: STANDARD_MODULES.includes(top) };
    const depth = path.findLastIndex((_, index) => library.modules.has(path.slice(0, index + 1).join('.'))) + 1;
    let item: ReturnType<ApiItem['part']> = new ModuleItem(version, path.slice(0, depth).join('.'));
    for (const step of path.slice(depth)) if (typeof item === 'object') item = item.part(step);
    const follow = () => {
      const space = version.spaces.get(path.slice(0, depth).join('.'));
      const [name, ...members] = path.slice(depth);
      let target = space && name !== undefined ? version.spaces.follow(space, name) : undefined;
      for (const member of members)
        target =
          target?.kind === 'declaration' && isClass(target) ? version.classes.members(target).get(member) : undefined;
      return target;
    };
    return { item: item ?? 'absent', isStandard, follow };
  };
}
