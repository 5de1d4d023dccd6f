import * as ts from 'typescript/ast';
import { type Signature, SymbolFlags, type Symbol as TsSymbol, type Type } from 'typescript/sync';
import type { ApiSymbol } from '../../../core/rules/rule.js';
import type { ApiItem, CallForm } from '../../package-api.js';
import { isModule } from '../api-types.js';
import { keyOf } from '../nodes.js';
import { countTypeParameters, printHead, readDeprecation, resolveAll } from './declarations.js';
import { isScript } from './exports.js';
import { type Lookup, NAMEABLE, TypedItem } from './items.js';
import { extendPath, type Path, toSymbol, type Version } from './version.js';

const { ClassDeclaration, InterfaceDeclaration, TypeAliasDeclaration } = ts.SyntaxKind;
const TYPE_KINDS = [ClassDeclaration, InterfaceDeclaration, TypeAliasDeclaration];
const { Class, Enum, Interface, TypeAlias, Variable } = SymbolFlags;
/** An export may stay and lose one of its meanings. Each is a part of it, which one that is declared only as `loses` lacks. */
const MEANINGS = [
  { kind: 'value', has: Class | Enum | SymbolFlags.Function | Variable, loses: Interface | TypeAlias },
  { kind: 'type', has: Class | Enum | Interface | TypeAlias, loses: SymbolFlags.Function | Variable },
] as const;
const NO_EXPORTS: ReadonlyMap<string, TsSymbol> = new Map();

/** A module, or what a module or a namespace exports. */
export class ExportItem extends TypedItem {
  readonly name: string;
  readonly path: Path;
  readonly isPrivate: boolean;
  readonly standsAlone: boolean;
  readonly #symbol: TsSymbol;

  constructor(version: Version, path: Path, symbol: TsSymbol, isPrivate?: boolean) {
    super(version);
    this.path = path;
    this.name = path.steps.at(-1) ?? path.module;
    this.isPrivate = isPrivate ?? /^_./.test(this.name);
    this.standsAlone = path.steps.length === 0;
    this.#symbol = symbol;
  }

  get #meant(): TsSymbol {
    return this.version.exports.meantBy(this.#symbol);
  }

  get identity(): string {
    const [first] = this.#meant.declarations;
    return first ? keyOf(first) : `symbol ${this.#meant.id}`;
  }

  get instance(): string | undefined {
    return this.#isTypeOnly ? 'type' : undefined;
  }

  get kind(): ApiItem['kind'] {
    const { flags } = this.#meant;
    if (flags & (SymbolFlags.Class | SymbolFlags.Function)) return 'function';
    if (flags & (SymbolFlags.Variable | SymbolFlags.Enum | SymbolFlags.Property | SymbolFlags.Alias)) return 'value';
    if (flags & SymbolFlags.Type) return 'type';
    return flags & SymbolFlags.Module ? 'module' : 'value';
  }

  get usage(): ApiItem['usage'] {
    return this.kind === 'type' ? 'type' : undefined;
  }

  get losesMembers(): boolean {
    return this.kind === 'type' || (this.#meant.flags & SymbolFlags.Class) !== 0;
  }

  /** Any module can be imported as a whole, so an `export =` is lost only if code could call it. */
  get symbols(): ApiSymbol[] {
    const isWhole = this.#symbol.name === 'export=' && this.signatures().length === 0;
    if (isWhole || !this.path.steps.every((step) => NAMEABLE.test(step))) return [];
    // The modules below a module fare on their own.
    return [{ ...toSymbol(this.path), ...(this.standsAlone && { exact: true }) }];
  }

  narrowSymbols(): ApiSymbol[] {
    return this.symbols.map((symbol) => ({ ...symbol, exact: true }));
  }

  declaration(): string {
    const { declarations } = this.#meant;
    const node = (
      declarations.find(({ kind }) => kind !== ts.SyntaxKind.ModuleDeclaration) ?? declarations[0]
    )?.resolve();
    if (node && !ts.isSourceFile(node)) return printHead(node);
    return this.path.steps.length > 0 ? `namespace ${this.name}` : `module '${this.name}'`;
  }

  declareCalls(): string | undefined {
    return this.kind === 'type' && this.calls()[0]?.typeArguments?.[1] ? this.declaration() : undefined;
  }

  /** The tag may stand on any export on the way to the declaration. */
  deprecation(): string | undefined {
    for (const { declarations } of this.version.types.linksOf(this.#symbol)) {
      const own = declarations.filter(({ path }) => this.version.packages.isOwn(path));
      const named = own.filter(({ kind }) => kind !== ts.SyntaxKind.ModuleDeclaration);
      const words = readDeprecation(resolveAll(named.length > 0 ? named : own));
      if (words !== undefined) return words;
    }
    return undefined;
  }

  /** A class or a type gets its own type arguments wherever it is written. One without a constructor of its own takes any call. */
  override calls(): CallForm[] {
    const types = resolveAll(this.#meant.declarations.filter(({ kind }) => TYPE_KINDS.includes(kind)));
    if (!this.losesMembers || types.length === 0) return super.calls();
    // A declaration that is merged into another may leave out the parameters that have defaults.
    const counts = types.map(countTypeParameters);
    const typeArguments: [number, number] = [
      Math.min(...counts.map(([fewest]) => fewest)),
      Math.max(...counts.map(([, most]) => most)),
    ];
    const forms = this.kind === 'type' ? [] : super.calls();
    return (forms.length > 0 ? forms : [{ parameters: [], isVariadic: true }]).map((form) => ({
      ...form,
      typeArguments,
      isType: true,
    }));
  }

  override part(name: string, like?: ApiItem): Lookup {
    const meaning = MEANINGS.find(({ kind }) => name === `<${kind}>`);
    if (meaning) return this.#lacks(meaning) ? undefined : 'unknown';
    const { exports } = this.version;
    const exported = this.#exports().get(name);
    if (exported) return new ExportItem(this.version, extendPath(this.path, name), exported);
    if (this.#isScript()) {
      // A script shows no types, and of its values only the names.
      const isSeen =
        isModule(this.#meant) && like?.kind !== 'type' && like?.kind !== 'module' && !exports.isOpen(this.#meant);
      return isSeen && name !== 'default' && this.types.every((type) => !this.version.surfaces.memberNamed(type, name))
        ? undefined
        : 'unknown';
    }
    const isOpen = this.#meant.flags & SymbolFlags.Alias || exports.isOpen(this.#meant);
    return super.part(name, like) ?? (isOpen ? 'unknown' : undefined);
  }

  protected findTypes(): Type[] {
    const { types, surfaces, exports } = this.version;
    const assigned = isModule(this.#meant) ? exports.assignedBy(this.#meant) : undefined;
    const symbol = assigned ? exports.meantBy(assigned) : this.#meant;
    if ((this.#isScript() && !assigned) || (this.kind === 'module' && !assigned)) return [];
    const isType = !assigned && symbol.flags & SymbolFlags.Type && !(symbol.flags & SymbolFlags.Enum);
    const declared = isType ? [types.declaredType(symbol)] : [];
    const value = symbol.flags & (SymbolFlags.Value | SymbolFlags.Alias) ? [types.typeOf(symbol)] : [];
    return [...declared, ...value].flatMap((type) => surfaces.alternatives(type));
  }

  protected override findParts(): ApiItem[] {
    if (this.#isScript() && !isModule(this.#meant)) return [];
    const exported = [...this.#exports()].map(
      ([name, symbol]) => new ExportItem(this.version, extendPath(this.path, name), symbol),
    );
    const others = isModule(this.#meant) ? this.members() : super.findParts();
    // What is assigned to `export =` may have a member that is named like a type, and may be its own `default`.
    const isExportedValue = (name: string) => {
      const symbol = this.#exports().get(name);
      return (
        symbol !== undefined &&
        (this.version.exports.meantBy(symbol).flags & (SymbolFlags.Value | SymbolFlags.Alias)) !== 0
      );
    };
    const parts = [...exported, ...others.filter(({ name }) => !isExportedValue(name)), ...this.#meanings()];
    return parts.filter(({ name }) => name !== 'default' || this.name !== 'default');
  }

  #meanings(): ApiItem[] {
    return MEANINGS.filter((one) => this.#meant.flags & one.has && !this.#lacks(one)).map(({ kind }) => ({
      name: `<${kind}>`,
      kind: 'keyword',
      identity: `${this.identity} ${kind}`,
      symbols: this.symbols.map((symbol) => ({ ...symbol, kind })),
      isPrivate: false,
      standsAlone: true,
      usage: kind === 'type' ? kind : undefined,
      declaration: () => this.declaration(),
      deprecation: () => undefined,
      parts: () => [],
      part: () => undefined,
    }));
  }

  #lacks({ kind, loses }: (typeof MEANINGS)[number]): boolean {
    if (kind === 'value' && this.#isTypeOnly) return true;
    const { flags } = this.#meant;
    const meaning = kind === 'type' ? SymbolFlags.Type : SymbolFlags.Value;
    return (flags & loses) !== 0 && !(flags & meaning) && !this.#isScript();
  }

  /** Whether it is a value that comes by `export type`, so that code can use only its type. */
  get #isTypeOnly(): boolean {
    const aliases = this.#meant.flags & SymbolFlags.Value ? this.version.types.linksOf(this.#symbol).slice(0, -1) : [];
    return resolveAll(aliases.flatMap(({ declarations }) => declarations)).some(ts.isTypeOnlyImportOrExportDeclaration);
  }

  protected override signatures(): Signature[] {
    return isModule(this.#meant) || (this.#isScript() && this.#symbol.name !== 'export=') ? [] : super.signatures();
  }

  #exports(): ReadonlyMap<string, TsSymbol> {
    return this.#meant.flags & SymbolFlags.Module ? this.version.exports.of(this.#meant) : NO_EXPORTS;
  }

  #isScript(): boolean {
    return this.#meant.declarations.some(({ path }) => isScript(path));
  }
}
