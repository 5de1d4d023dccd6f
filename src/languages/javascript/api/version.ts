import * as ts from 'typescript/ast';
import { type API, SymbolFlags, type Symbol as TsSymbol } from 'typescript/sync';
import { remember } from '../../../core/maps.js';
import type { ApiSymbol } from '../../../core/rules/rule.js';
import { type ApiTypes, keysOf } from '../api-types.js';
import { GLOBAL } from '../modules.js';
import { resolveAll } from './declarations.js';
import { Exports } from './exports.js';
import type { VersionPackages } from './packages.js';
import { Surfaces } from './surfaces.js';

/** Each class has the members of these, such as `name`, and the resolver tells those from a member of its instances. */
const IMPLIED = /^(?:(?:Callable|Newable)?Function|Object)$/;

/** A module, and the steps from it to a name. */
export interface Path {
  module: string;
  steps: readonly string[];
}

export function extendPath({ module, steps }: Path, step: string): Path {
  return { module, steps: steps.concat(step) };
}

export function toSymbol({ module, steps }: Path): ApiSymbol {
  return { language: 'javascript', module, ...(steps.length > 0 && { name: steps.join('.') }) };
}

/** The checker's view of one version, which all its items share. */
export class Version {
  readonly types: ApiTypes;
  readonly packages: VersionPackages;
  readonly surfaces: Surfaces;
  readonly exports: Exports;
  /** The public ones first. */
  readonly modules = new Map<string, { symbol: TsSymbol; isPrivate: boolean }>();
  readonly #reached = new Map<string, Set<string>>();
  #exported: Map<ts.Node, Path> | undefined;

  constructor(types: ApiTypes, api: API, packages: VersionPackages) {
    this.types = types;
    this.packages = packages;
    this.surfaces = new Surfaces(types, api, (path) => packages.isOwn(path));
    this.exports = new Exports(types, api, (values) => this.surfaces.askAhead(values));
  }

  /** A script may set any global, and so may a module that is not there. */
  get showsAllGlobals(): boolean {
    return this.packages.compared.every(({ name, hasTypes }) => {
      const main = this.modules.get(name)?.symbol;
      return hasTypes && !(main && this.exports.isOpen(main));
    });
  }

  /** The shortest public name of a declaration. An object type goes by the alias that it is written in. */
  exportedAs(declaration: ts.Node): Path | undefined {
    this.#exported ??= this.#indexExports();
    const isPart =
      ts.isTypeLiteralNode(declaration) || ts.isIntersectionTypeNode(declaration) || ts.isUnionTypeNode(declaration);
    return isPart ? this.exportedAs(declaration.parent) : this.#exported.get(declaration);
  }

  /** Whether the resolver, given this name, arrives at one of those declarations, and at none of another package. */
  leadsTo({ module, steps }: Path, declarations: readonly string[]): boolean {
    const reached = remember(this.#reached, [module, ...steps].join('\n'), () => {
      const [start, rest] =
        module === GLOBAL
          ? [this.types.global(steps[0] ?? ''), steps.slice(1)]
          : [this.modules.get(module)?.symbol, steps];
      const { symbols } = this.types.follow(start ? [start] : [], rest);
      // Where a parameter takes the package's buffer or any array, the name of its `reverse` is that of all arrays' too.
      const isForeign = (symbol: TsSymbol) =>
        symbol.declarations.length > 0 &&
        !symbol.declarations.some(({ path }) => this.packages.isOwn(path)) &&
        !IMPLIED.test(symbol.getParent()?.name ?? '');
      return new Set(symbols.some(isForeign) ? [] : keysOf(symbols));
    });
    return declarations.some((key) => reached.has(key));
  }

  #indexExports(): Map<ts.Node, Path> {
    const paths = new Map<ts.Node, Path>();
    const open = [...this.modules].filter(([, { isPrivate }]) => !isPrivate);
    const queue = open.map(([module, { symbol }]): [TsSymbol, Path] => [symbol, { module, steps: [] }]);
    for (const [container, path] of queue)
      for (const [name, exported] of this.exports.of(container)) {
        const meant = this.exports.meantBy(exported);
        const fresh = resolveAll(meant.declarations).filter((node) => !paths.has(node));
        for (const node of fresh) paths.set(node, extendPath(path, name));
        if (fresh.length > 0 && meant.flags & SymbolFlags.Module) queue.push([meant, extendPath(path, name)]);
      }
    return paths;
  }
}
