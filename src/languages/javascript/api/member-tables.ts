import * as ts from 'typescript/ast';
import { type API, SymbolFlags, type Symbol as TsSymbol, type Type, TypeFlags } from 'typescript/sync';
import { oncePer, remember } from '../../../core/maps.js';
import { type ApiTypes, STANDARD_LIBRARY } from '../api-types.js';
import { listBases } from '../nodes.js';
import { resolveAll } from './declarations.js';

/** A type may be composed of itself, or of ever larger instances of itself. */
const DEEPEST_COMPOSITION = 40;

/**
 * The members of types. A component's props are a few of its own beside hundreds of the platform's, and the checker would
 * send all of them for each type. So a type that is composed of others is asked only for names, many in one round trip.
 */
export class MemberTables {
  readonly #types: ApiTypes;
  readonly #api: API;
  readonly #isOwn: (path: string) => boolean;
  readonly #alternatives: (type: Type) => Type[];
  readonly #listed = new Map<number, Map<string, TsSymbol>>();
  readonly #asked = new Map<number, Map<string, TsSymbol | undefined>>();
  readonly #own = new Map<number, TsSymbol[]>();
  readonly #candidates = new Map<number, string[]>();

  constructor(types: ApiTypes, api: API, isOwn: (path: string) => boolean, alternatives: (type: Type) => Type[]) {
    this.#types = types;
    this.#api = api;
    this.#isOwn = isOwn;
    this.#alternatives = alternatives;
  }

  /** Those that only the package declares. */
  own(type: Type): TsSymbol[] {
    return remember(this.#own, type.id, () => {
      if (this.#isForeign(type)) return [];
      const names = isComposed(type) ? this.candidatesIn(type) : [...this.#list(type).keys()];
      return names
        .flatMap((name) => this.named(type, name, () => names) ?? [])
        .filter((member) => this.#isOwnMember(member));
    });
  }

  /** Whether `own` has any. Most often its first candidate shows that, and the hundreds of others need not be asked for. */
  hasOwn(type: Type): boolean {
    const [name] = this.candidatesIn(type);
    const first = name === undefined ? undefined : this.named(type, name);
    return (first && this.#isOwnMember(first)) || this.own(type).length > 0;
  }

  #isOwnMember({ declarations }: TsSymbol): boolean {
    return declarations.length > 0 && declarations.every(({ path }) => this.#isOwn(path));
  }

  /** Whoever declares it. `siblings` are the names that will be asked for next. */
  named(type: Type, name: string, siblings: () => readonly string[] = () => []): TsSymbol | undefined {
    if (this.#listed.has(type.id) || !isComposed(type)) return this.#list(type).get(name);
    const asked = remember(this.#asked, type.id, () => new Map());
    if (!asked.has(name)) {
      const names = [...new Set([name, ...siblings()])].filter((one) => !asked.has(one));
      const found = this.#api.batch(...names.map((one) => this.#types.checker.getPropertyOfType.gen(type, one)));
      for (const [index, one] of names.entries()) asked.set(one, found[index]);
    }
    const member: TsSymbol | undefined = asked.get(name);
    // Asked by name, the checker also answers with what every object or function has. Its list leaves that out.
    const mayBeImplied = name in Function.prototype && member?.declarations.every(isStandard);
    return mayBeImplied ? this.#list(type).get(name) : member;
  }

  hasAny(type: Type): boolean {
    return this.hasOwn(type) || this.#list(type).size > 0;
  }

  #list(type: Type): Map<string, TsSymbol> {
    return remember(this.#listed, type.id, () => {
      const members = [
        ...this.#types.listProperties(type.flags & TypeFlags.Object ? type : type.getApparentType()).values(),
      ];
      return new Map(members.filter(({ flags }) => !(flags & SymbolFlags.Prototype)).map((one) => [one.name, one]));
    });
  }

  #isForeign(type: Type): boolean {
    const declarations = type.flags & TypeFlags.Object && !type.isMappedType() && type.getSymbol()?.declarations;
    return !!declarations && declarations.length > 0 && !declarations.some(({ path }) => this.#isOwn(path));
  }

  /** The names that the package declares in any type from which this one is composed. It need not have kept them all. */
  candidatesIn(type: Type, depth = 0): string[] {
    if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection)) || this.#isForeign(type)) return [];
    if (!isComposed(type)) return this.own(type).map(({ name }) => name);
    return remember(this.#candidates, type.id, () => {
      if (depth > DEEPEST_COMPOSITION) return [...this.#list(type).keys()];
      const within = (sources: readonly Type[]) =>
        sources.flatMap(this.#alternatives).flatMap((one) => this.candidatesIn(one, depth + 1));
      if (type.isIntersectionType()) return [...new Set(within(type.getTypes()))];
      if (type.isMappedType()) {
        // `Pick`, `Partial` and their like give each member the type `Source[Key]`.
        const template = type.getTemplateType();
        const access = (template.isUnionType() ? template.getTypes() : [template]).find((one) =>
          one.isIndexedAccessType(),
        );
        return access ? [...new Set(within([access.getObjectType()]))] : [...this.#list(type).keys()];
      }
      const symbol = type.getSymbol() as TsSymbol;
      const declared = this.#types.declaredType(symbol);
      if (declared.id !== type.id) return this.candidatesIn(declared, depth + 1);
      const written = [...symbol.getMembers().values()].filter(({ flags }) => flags & SymbolFlags.ClassMember);
      return [...new Set([...written.map(({ name }) => name), ...within(type.getBaseTypes() ?? [])])];
    });
  }
}

function isStandard({ path }: { path: string }): boolean {
  return STANDARD_LIBRARY.test(path);
}

/** An intersection, a utility type of the language, or an interface that extends another type. */
const isComposed = oncePer((type: Type): boolean => {
  if (!(type.flags & TypeFlags.Object)) return type.isIntersectionType();
  const { declarations = [] } = type.getSymbol() ?? {};
  if (type.isMappedType()) return declarations.length > 0 && declarations.every(isStandard);
  const isInterface = declarations.every((one) => one.kind === ts.SyntaxKind.InterfaceDeclaration && !isStandard(one));
  return isInterface && resolveAll(declarations).some((one) => listBases(one).length > 0);
});
