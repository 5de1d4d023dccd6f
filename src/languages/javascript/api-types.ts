import * as ts from 'typescript/ast';
import {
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
  /** For a member: the declarations of the types that it was looked up in. They are known also if it is gone. */
  owners: ReadonlySet<string>;
}

const NOWHERE: Reached = { symbols: [], owners: new Set() };
const DEEPEST_BASE = 30;

/** Follows the names that rules write, such as `Observable.toPromise`, through the checker's view of a package. */
export class ApiTypes {
  readonly checker: Checker;
  readonly #steps = new Map<string, Reached>();
  readonly #links = new Map<number, TsSymbol[]>();
  readonly #lineages = new Map<number, string[]>();
  readonly #signatures = new Map<number, NodeHandle[]>();
  readonly #properties = new Map<string, TsSymbol[]>();
  // Each question is a round trip to the checker's process, and rules that share a name ask the same ones.
  readonly symbolAt = askedOnce((node) => this.checker.getSymbolAtLocation(node));
  readonly typeAt = askedOnce((node) => this.checker.getTypeAtLocation(node));
  readonly contextOf = askedOnce((node) => this.checker.getContextualType(node as ts.Expression));
  readonly overloadAt = askedOnce((call) => this.checker.getResolvedSignature(call).declaration);

  constructor(checker: Checker) {
    this.checker = checker;
  }

  follow(starts: readonly TsSymbol[], names: readonly string[]): Reached {
    return names.reduce<Reached>(
      ({ symbols }, name) => {
        const steps = symbols.map((from) => remember(this.#steps, `${from.id} ${name}`, () => this.#step(from, name)));
        return {
          symbols: steps.flatMap((step) => step.symbols),
          owners: new Set(steps.flatMap(({ owners }) => [...owners])),
        };
      },
      { ...NOWHERE, symbols: [...starts] },
    );
  }

  global(name: string): TsSymbol | undefined {
    return this.checker.resolveName(name, SymbolFlags.Value | SymbolFlags.Type | SymbolFlags.Namespace);
  }

  /** The symbol, and each one that it stands for through imports and exports. */
  linksOf(symbol: TsSymbol): TsSymbol[] {
    return remember(this.#links, symbol.id, () => {
      const links = new Map([[symbol.id, symbol]]);
      for (const link of links.values()) {
        const next = link.flags & SymbolFlags.Alias ? this.checker.getImmediateAliasedSymbol(link) : undefined;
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
    const present = type.getNonNullableType();
    return (present.isUnionType() ? present.getTypes() : [present]).map((one) => one.getApparentType());
  }

  propertiesOf(type: Type, name: string): TsSymbol[] {
    return remember(this.#properties, `${type.id} ${name}`, () =>
      this.alternativesOf(type).flatMap((one) => this.checker.getPropertyOfType(one, name) ?? []),
    );
  }

  /** The declarations of a type and of all that it extends. `?` stands for a type that is not known. */
  lineageOf(type: Type, depth = 0): string[] {
    return remember(this.#lineages, type.id, () => {
      if (isUnknownType(type) || depth > DEEPEST_BASE) return ['?'];
      const apparent = type.getApparentType();
      const parts = apparent.isUnionType() || apparent.isIntersectionType() ? apparent.getTypes() : [];
      const declared = apparent.isTypeReference() ? apparent.getTarget() : apparent;
      const bases = declared.isClassOrInterface() ? this.checker.getBaseTypes(declared) : [];
      const hasLostBase = declared.isClassOrInterface() && bases.length === 0 && extendsSomething(declared.getSymbol());
      return [
        ...keysOf([type.getAliasSymbol(), apparent.getSymbol()]),
        ...(hasLostBase ? ['?'] : []),
        ...[...parts, ...bases].flatMap((inner) => this.lineageOf(inner, depth + 1)),
      ];
    });
  }

  /** An export; else a member; else a key of an argument, as an option or a prop is; else a member of the result. */
  #step(from: TsSymbol, name: string): Reached {
    const { checker } = this;
    const owner = this.linksOf(from).at(-1) ?? from;
    if (owner.flags & SymbolFlags.Alias) return NOWHERE;
    const exported = owner.flags & SymbolFlags.Module ? checker.getMemberInModuleExports(owner, name) : undefined;
    if (exported) return { ...NOWHERE, symbols: [exported] };
    if (isModule(owner)) {
      const whole = this.assignedExportOf(owner) ?? checker.getMemberInModuleExports(owner, 'default');
      if (!whole) return NOWHERE;
      return name === 'default' ? { ...NOWHERE, symbols: [whole] } : this.#step(whole, name);
    }
    const declared = owner.flags & SymbolFlags.Type ? [checker.getDeclaredTypeOfSymbol(owner)] : [];
    const value = owner.flags & SymbolFlags.Value ? [checker.getTypeOfSymbol(owner)] : [];
    const signatures = value.flatMap((type) => this.#signaturesOf(type));
    const parameters = () => signatures.flatMap((one) => checker.getTypeOfSymbol(one.getParameters()));
    const results = () => signatures.map((one) => one.getReturnType());
    const ownersOf = (types: Type[]) =>
      new Set(
        keysOf(
          types.flatMap((type) => [type.getAliasSymbol(), ...this.alternativesOf(type).map((one) => one.getSymbol())]),
        ),
      );
    for (const typesOf of [() => [...declared, ...value], parameters, results]) {
      const types = typesOf();
      const symbols = types.flatMap((type) => this.propertiesOf(type, name));
      if (symbols.length > 0) return { symbols, owners: ownersOf(types) };
    }
    return { symbols: [], owners: ownersOf([...declared, ...value]) };
  }

  #signaturesOf(type: Type) {
    return this.alternativesOf(type).flatMap((one) => [...one.getCallSignatures(), ...one.getConstructSignatures()]);
  }
}

function askedOnce<Answer>(ask: (node: ts.Node) => Answer): (node: ts.Node) => Answer {
  const answers = new Map<ts.Node, Answer>();
  return (node) => remember(answers, node, () => ask(node));
}

export function keysOf(symbols: readonly (TsSymbol | undefined)[]): string[] {
  return symbols.flatMap((symbol) => symbol?.declarations.map(keyOf) ?? []);
}

export function isDeprecated(declaration: NodeHandle): boolean {
  return deprecationOf(declaration.resolve()) !== undefined;
}

export function isUnknownType(type: Type): boolean {
  return (type.flags & TypeFlags.AnyOrUnknown) !== 0;
}

function isModule({ flags, name }: TsSymbol): boolean {
  return (flags & SymbolFlags.Module) !== 0 && name.startsWith('"');
}

function extendsSomething(symbol: TsSymbol | undefined): boolean {
  return (symbol?.declarations ?? []).some((handle) => {
    const node = handle.resolve();
    const clauses =
      node && (ts.isClassLikeDeclaration(node) || ts.isInterfaceDeclaration(node)) ? node.heritageClauses : [];
    return clauses?.some(({ token }) => token === ts.SyntaxKind.ExtendsKeyword);
  });
}
