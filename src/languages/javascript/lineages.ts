import { type Checker, SymbolFlags, type Symbol as TsSymbol, type Type, TypeFlags } from 'typescript/sync';
import { remember } from '../../core/maps.js';
import { type ApiTypes, isUnknownType, keysOf, STANDARD_LIBRARY } from './api-types.js';
import { listBases } from './nodes.js';
import { libraryHolding } from './packages.js';

/** Stands in a lineage for a type that cannot be traced. */
export const UNTRACED = '?';
const DEEPEST_BASE = 30;
const byProgram = new WeakMap<ApiTypes, Lineages>();

export interface Root {
  written: TsSymbol;
  declarer: TsSymbol;
}

/** How types derive from each other. A type is known by the keys of its declarations, whatever its type arguments. */
export class Lineages {
  readonly #types: ApiTypes;
  readonly #checker: Checker;
  readonly #lineages = new Map<string, string[]>();
  readonly #parts = new Map<number, TsSymbol[]>();
  readonly #roots = new Map<number, Root[]>();
  readonly #sources = new Map<number, Type | undefined>();

  private constructor(types: ApiTypes) {
    this.#types = types;
    this.#checker = types.checker;
  }

  /** One for each program, so that all rules share what was traced. */
  static in(types: ApiTypes): Lineages {
    return remember(byProgram, types, () => new Lineages(types));
  }

  /** A type and all that it extends or joins. It has every member of those. */
  bases(type: Type): string[] {
    return this.#trace(type, false, 0);
  }

  /** Also what it is mapped from, as by `Omit` or `Partial`. It may lack members of those. */
  sources(type: Type): string[] {
    return this.#trace(type, true, 0);
  }

  /** What a type is called: by its own name, or by that of any of its alternatives. */
  names(type: Type): string[] {
    return [type, ...this.#types.alternativesOf(type)].flatMap((one) => keysOf(namingSymbols(one)));
  }

  /** The named types that a type is put together from, without what those extend. */
  parts(type: Type, depth = 0): TsSymbol[] {
    if (depth > DEEPEST_BASE) return [];
    return remember(this.#parts, type.id, () => {
      const apparent = type.getApparentType();
      return [
        ...namingSymbols(type).filter(({ flags }) => flags & SymbolFlags.Type && !(flags & SymbolFlags.TypeLiteral)),
        ...[...partsOf(apparent), ...this.#mappedFrom(apparent)].flatMap((one) => this.parts(one, depth + 1)),
      ];
    });
  }

  /** The types of a library that a type is, or that it is made from by others. */
  nearestIn(library: string, type: Type, depth = 0): TsSymbol[] {
    const isOfLibrary = ({ flags, declarations }: TsSymbol) =>
      flags & SymbolFlags.Type &&
      !(flags & SymbolFlags.TypeLiteral) &&
      declarations.some(({ path }) => libraryHolding(path) === library);
    const named = namingSymbols(type).find(isOfLibrary);
    if (named || depth > DEEPEST_BASE) return named ? [named] : [];
    const apparent = type.getApparentType();
    return [...partsOf(apparent), ...this.#basesOf(apparent), ...this.#mappedFrom(apparent)].flatMap((one) =>
      this.nearestIn(library, one, depth + 1),
    );
  }

  /** A member as it is written, however it was mapped, joined or spread since, and the type in whose body that is. */
  roots(member: TsSymbol): Root[] {
    return remember(this.#roots, member.id, () =>
      this.#checker.getRootSymbols(member).flatMap((written) => {
        const declarer = written.getParent();
        return declarer ? { written, declarer } : [];
      }),
    );
  }

  #trace(type: Type, withMapped: boolean, depth: number): string[] {
    return remember(this.#lineages, `${type.id} ${withMapped}`, () => {
      if (isUnknownType(type) || depth > DEEPEST_BASE) return [UNTRACED];
      const apparent = type.getApparentType();
      const symbol = apparent.getSymbol();
      const isNamed = symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface);
      const bases = this.#basesOf(apparent);
      const mappedFrom = withMapped ? this.#mappedFrom(apparent) : [];
      const isUntraced = isNamed
        ? bases.length === 0 && extendsSomething(symbol)
        : (apparent.isMappedType() && mappedFrom.length === 0) || (symbol && symbol.flags & SymbolFlags.ObjectLiteral);
      const inner = [...partsOf(apparent), ...bases, ...mappedFrom];
      return [
        ...new Set([
          ...keysOf(namingSymbols(type)),
          ...(isUntraced ? [UNTRACED] : []),
          ...inner.flatMap((one) => this.#trace(one, withMapped, depth + 1)),
        ]),
      ];
    });
  }

  #basesOf(type: Type): readonly Type[] {
    const symbol = type.getSymbol();
    const isNamed = symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface);
    const declared = isNamed ? this.#types.declaredType(symbol) : undefined;
    return declared?.isClassOrInterface() ? this.#checker.getBaseTypes(declared) : [];
  }

  /** The `T` of `{ [K in Keys]: T[K] }`. Where the values are computed, it is by custom the first type argument. */
  #mappedFrom(type: Type): Type[] {
    if (!type.isMappedType()) return [];
    const source = remember(this.#sources, type.id, () => {
      const template = type.getTemplateType();
      const copied = template && [template, ...partsOf(template)].find((one) => one.isIndexedAccessType());
      const found = copied?.isIndexedAccessType() ? copied.getObjectType() : type.getAliasTypeArguments()[0];
      return found && found.getApparentType().id === found.id && found.flags & TypeFlags.StructuredType
        ? found
        : undefined;
    });
    return source ? [source] : [];
  }
}

/** `Partial` names no type, as it is the same for all that it maps. */
function namingSymbols(type: Type): TsSymbol[] {
  const alias = type.getAliasSymbol();
  const apparent = type.getApparentType();
  if (apparent.isMappedType()) return alias && type.getAliasTypeArguments().length === 0 ? [alias] : [];
  return [alias, apparent.getSymbol()].filter((symbol) => symbol !== undefined);
}

function partsOf(type: Type): readonly Type[] {
  return type.isUnionType() || type.isIntersectionType() ? type.getTypes() : [];
}

/** Only a base that the checker cannot find is asked about. The standard library has none, and its files take long to fetch. */
function extendsSomething({ declarations }: TsSymbol): boolean {
  const nodes = declarations.flatMap((handle) => (!STANDARD_LIBRARY.test(handle.path) && handle.resolve()) || []);
  return nodes.some((node) => listBases(node).length > 0);
}
