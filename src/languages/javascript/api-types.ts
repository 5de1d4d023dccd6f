import type * as ts from 'typescript/ast';
import {
  type API,
  type Checker,
  type NodeHandle,
  SymbolFlags,
  type Symbol as TsSymbol,
  type Type,
  TypeFlags,
} from 'typescript/sync';
import { remember } from '../../core/maps.js';
import { deprecationOf, keyOf } from './nodes.js';

/** Where a name leads. */
export interface Reached {
  symbols: TsSymbol[];
  /** For a member: the types that it was looked up in. They are known also if it is gone. */
  holders: Type[];
  /** For a member: what the name before it stands for. */
  owners: TsSymbol[];
}

/** A long step also looks into the types that others hold. In a generic library, those are thousands. */
export type StepLength = 'short' | 'long';

const NOWHERE: Reached = { symbols: [], holders: [], owners: [] };
const ANY_MEANING = SymbolFlags.Value | SymbolFlags.Type | SymbolFlags.Namespace;
const FEW_PROPERTIES = 6;
export const STANDARD_LIBRARY = /\/lib\.[\w.]*d\.ts$/;

/** Follows the names that rules write, such as `Observable.toPromise`, through the checker's view of a package. */
export class ApiTypes {
  readonly checker: Checker;
  readonly #examined: ReadonlySet<string>;
  readonly #steps = new Map<string, Reached>();
  readonly #links = new Map<number, TsSymbol[]>();
  readonly #alternatives = new Map<number, Type[]>();
  readonly #inner = new Map<number, Type[]>();
  readonly #signatures = new Map<number, NodeHandle[]>();
  readonly #properties = new Map<Type, Map<string, TsSymbol | undefined>>();
  readonly #listed = new Map<Type, Map<string, TsSymbol>>();
  // Each question is a round trip to the checker's process, and rules that share a name ask the same ones.
  readonly global = askedOnce((name: string) => this.checker.resolveName(name, ANY_MEANING));
  readonly #aliased = new Map<TsSymbol, TsSymbol | undefined>();
  readonly #nextLink = askedOnce((alias: TsSymbol) => this.checker.getImmediateAliasedSymbol(alias), this.#aliased);
  readonly #typesOfSymbols = new Map<TsSymbol, Type>();
  readonly typeOf = askedOnce((symbol: TsSymbol) => this.checker.getTypeOfSymbol(symbol), this.#typesOfSymbols);
  readonly declaredType = askedOnce((symbol: TsSymbol) => this.checker.getDeclaredTypeOfSymbol(symbol));
  readonly #symbolsAt = new Map<ts.Node, TsSymbol | undefined>();
  readonly symbolAt = askedOnce((node: ts.Node) => this.checker.getSymbolAtLocation(node), this.#symbolsAt);
  readonly typeAt = askedOnce((node: ts.Node) => this.checker.getTypeAtLocation(node));
  readonly contextOf = askedOnce((node: ts.Node) => this.checker.getContextualType(node as ts.Expression));
  readonly overloadAt = askedOnce((call: ts.Node) => this.checker.getResolvedSignature(call).declaration);

  /** `examined` are the paths of the scripts that are being resolved. */
  constructor(checker: Checker, examined: Iterable<string> = []) {
    this.checker = checker;
    this.#examined = new Set([...examined].map((path) => path.toLowerCase()));
  }

  /** Whether a declaration describes a package or the platform. A vendored script that is examined is code like any other. */
  isInstalled({ path }: NodeHandle): boolean {
    if (!path.includes('/node_modules/')) return STANDARD_LIBRARY.test(path);
    return /\.d\.[cm]?ts$/.test(path) || !(/\.[cm]?jsx?$/.test(path) || this.#examined.has(path.toLowerCase()));
  }

  /** `length` is that of the last step. */
  follow(starts: readonly TsSymbol[], names: readonly string[], length: StepLength = 'long'): Reached {
    return names.reduce<Reached>(
      ({ symbols }, name, index) => {
        const own = index === names.length - 1 ? length : 'long';
        const steps = symbols
          .map((from) => this.linksOf(from).at(-1) ?? from)
          .map((from) => remember(this.#steps, `${from.id} ${name} ${own}`, () => this.#step(from, name, own)));
        return {
          symbols: steps.flatMap((step) => step.symbols),
          holders: steps.flatMap((step) => step.holders),
          owners: steps.flatMap((step) => step.owners),
        };
      },
      { ...NOWHERE, symbols: [...starts] },
    );
  }

  /** Takes one round trip for all. */
  typesOf(symbols: readonly TsSymbol[]): Type[] {
    askTogether(symbols, this.#typesOfSymbols, (open) => this.checker.getTypeOfSymbol(open));
    return symbols.map(this.typeOf);
  }

  /** Asks in one round trip what `symbolAt` will need. */
  askForSymbols(nodes: readonly ts.Node[]): void {
    askTogether(nodes, this.#symbolsAt, (open) => this.checker.getSymbolAtLocation(open));
  }

  /** Asks what `linksOf` will need for all of them, in one round trip for each link of the longest chain. */
  askForLinks(symbols: readonly TsSymbol[], api: API): void {
    const open = [...new Set(symbols)].filter((one) => one.flags & SymbolFlags.Alias && !this.#aliased.has(one));
    if (open.length === 0) return;
    const next = api.batch(...open.map((one) => this.checker.getImmediateAliasedSymbol.gen(one)));
    for (const [index, alias] of open.entries()) this.#aliased.set(alias, next[index]);
    this.askForLinks(
      next.flatMap((one) => one ?? []),
      api,
    );
  }

  /** The symbol, and each one that it stands for through imports and exports. */
  linksOf(symbol: TsSymbol): TsSymbol[] {
    return remember(this.#links, symbol.id, () => {
      const links = new Map([[symbol.id, symbol]]);
      for (const link of links.values()) {
        const next = link.flags & SymbolFlags.Alias ? this.#nextLink(link) : undefined;
        if (next?.declarations.length) links.set(next.id, next);
      }
      return [...links.values()];
    });
  }

  /** What a module assigns to `export =`. */
  assignedExportOf(module: TsSymbol): TsSymbol | undefined {
    return [...module.getExports().values()].find(({ name }) => name === 'export=');
  }

  /** The declarations of the ways to call or construct it. */
  signaturesOf(symbol: TsSymbol): NodeHandle[] {
    const meant = this.linksOf(symbol).at(-1) ?? symbol;
    return remember(this.#signatures, meant.id, () =>
      this.#signaturesOf(this.checker.getTypeOfSymbol(meant)).flatMap(({ declaration }) => declaration ?? []),
    );
  }

  /** The types that a value of this type may have, without `null` and `undefined`. */
  alternativesOf(type: Type): Type[] {
    return remember(this.#alternatives, type.id, () => {
      // Most types need no question to the checker.
      if (type.flags & TypeFlags.Nullable) return [];
      if (type.isUnionType()) return [...new Set(type.getTypes().flatMap((one) => this.alternativesOf(one)))];
      if (type.isObjectType() && !type.isMappedType()) return [type];
      const present = type.flags & TypeFlags.Instantiable ? type.getNonNullableType() : type;
      return (present.isUnionType() ? present.getTypes() : [present]).map((one) => one.getApparentType());
    });
  }

  propertiesOf(type: Type, name: string): TsSymbol[] {
    return this.alternativesOf(type).flatMap((one) => this.#propertyOf(one, name) ?? []);
  }

  /** All of a type's members by their names, without what every object or function has. */
  listProperties(type: Type): ReadonlyMap<string, TsSymbol> {
    return remember(this.#listed, type, () => new Map(type.getProperties().map((one) => [one.name, one])));
  }

  /** A type that is asked for one name after the other is asked for all at once. */
  #propertyOf(type: Type, name: string): TsSymbol | undefined {
    const asked = remember(this.#properties, type, () => new Map());
    const isListed =
      this.#listed.has(type) || (asked.size >= FEW_PROPERTIES && type.isObjectType() && !type.isMappedType());
    return isListed && !(name in Function.prototype)
      ? this.listProperties(type).get(name)
      : remember(asked, name, () => this.checker.getPropertyOfType(type, name));
  }

  /** What each way to call or construct a value of this type takes in that place. */
  parametersAt(callee: Type, index: number): Type[] {
    return this.#signaturesOf(callee)
      .flatMap((signature) => signature.getParameters()[index] ?? [])
      .map(this.typeOf);
  }

  /**
   * An export; else a member; else a key of an argument, as an option or a prop is; else a member of the result.
   * Last come the types that those hold or are called with, such as what a promise gives and a callback gets.
   */
  #step(from: TsSymbol, name: string, length: StepLength): Reached {
    const { checker } = this;
    const owner = this.linksOf(from).at(-1) ?? from;
    if (owner.flags & SymbolFlags.Alias) return NOWHERE;
    const exported = owner.flags & SymbolFlags.Module ? checker.getMemberInModuleExports(owner, name) : undefined;
    if (exported) return { ...NOWHERE, symbols: [exported] };
    if (isModule(owner)) {
      const whole = this.assignedExportOf(owner) ?? checker.getMemberInModuleExports(owner, 'default');
      if (!whole) return NOWHERE;
      return name === 'default' ? { ...NOWHERE, symbols: [whole] } : this.#step(whole, name, length);
    }
    // An enum's own type is that of its values, which have the members of strings or numbers.
    const declared =
      owner.flags & SymbolFlags.Type && !(owner.flags & SymbolFlags.Enum) ? [this.declaredType(owner)] : [];
    const value = owner.flags & SymbolFlags.Value ? [this.typeOf(owner)] : [];
    const signatures = value.flatMap((type) => this.#signaturesOf(type));
    const parameters = () => signatures.flatMap((one) => one.getParameters().map(this.typeOf));
    const results = () => signatures.map((one) => one.getReturnType());
    const direct = [() => [...declared, ...value], parameters, results];
    const held = () => this.#within(direct.flatMap((typesOf) => typesOf()));
    const reached = [...direct, ...(length === 'long' ? [held, () => this.#within(held())] : [])].map(
      (typesOf) => (): Reached => {
        const found = typesOf()
          .map((type) => [type, this.propertiesOf(type, name)] as const)
          .filter(([, symbols]) => symbols.length > 0);
        return {
          symbols: found.flatMap(([, symbols]) => symbols),
          holders: found.map(([type]) => type),
          owners: [owner],
        };
      },
    );
    // Every function has a `name` and a `length`, which must not hide a prop or an option that is called so.
    const isStandard = (symbol: TsSymbol) => symbol.declarations.every(({ path }) => STANDARD_LIBRARY.test(path));
    const own = name in Function.prototype ? reached.find((one) => !one().symbols.every(isStandard)) : undefined;
    const first = own ?? reached.find((one) => one().symbols.length > 0);
    return first?.() ?? { symbols: [], holders: [...declared, ...value], owners: [owner] };
  }

  /** The type arguments of those types, and what functions take and return. */
  #within(types: readonly Type[]): Type[] {
    return [...new Set(types)].flatMap((type) =>
      remember(this.#inner, type.id, () => [
        ...this.alternativesOf(type)
          .flatMap((one) => (one.isTypeReference() ? this.checker.getTypeArguments(one) : []))
          .filter((argument) => !argument.isTypeParameter()),
        ...this.#signaturesOf(type).flatMap((one) => [...one.getParameters().map(this.typeOf), one.getReturnType()]),
      ]),
    );
  }

  #signaturesOf(type: Type) {
    return this.alternativesOf(type).flatMap((one) => [...one.getCallSignatures(), ...one.getConstructSignatures()]);
  }
}

function askedOnce<Subject, Answer>(
  ask: (subject: Subject) => Answer,
  answers = new Map<Subject, Answer>(),
): (subject: Subject) => Answer {
  return (subject) => remember(answers, subject, () => ask(subject));
}

/** Fills in the answers that are missing. A lone question is cheaper to ask when it is needed. */
function askTogether<Subject, Answer>(
  subjects: readonly Subject[],
  answers: Map<Subject, Answer>,
  ask: (open: Subject[]) => readonly Answer[],
): void {
  const open = [...new Set(subjects)].filter((subject) => !answers.has(subject));
  for (const [index, answer] of (open.length > 1 ? ask(open) : []).entries())
    answers.set(open[index] as Subject, answer);
}

export function keysOf(symbols: readonly (TsSymbol | undefined)[]): string[] {
  return symbols.flatMap((symbol) => symbol?.declarations.map(keyOf) ?? []);
}

export function isUnknownType(type: Type): boolean {
  return (type.flags & TypeFlags.AnyOrUnknown) !== 0;
}

export function isDeprecated(declaration: NodeHandle): boolean {
  return deprecationOf(declaration.resolve()) !== undefined;
}

export function isModule({ flags, name }: TsSymbol): boolean {
  return (flags & SymbolFlags.Module) !== 0 && name.startsWith('"');
}
