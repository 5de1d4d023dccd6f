import * as ts from 'typescript/ast';
import { type NodeHandle, SymbolFlags, type Symbol as TsSymbol, TypeFlags } from 'typescript/sync';
import { once, remember } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { wantsCall } from '../resolution.js';
import { type ApiTypes, isDeprecated, keysOf, type Reached } from './api-types.js';
import { Lineages } from './lineages.js';
import { GLOBAL, membersOf } from './modules.js';
import { descendantsOf, keyOf, parametersOf } from './nodes.js';
import { libraryHolding } from './packages.js';

/** A rule's symbol, as the installed types declare it. */
export interface Target {
  /** Empty if the types do not have it. */
  declarations: ReadonlySet<string>;
  /** Its other names have the same declaration, so only the way from the import tells them apart. */
  isByImport: boolean;
  /** Set if the import must also tell an export from the default export's member of that name. */
  isOfDefault: boolean | undefined;
  member: MemberTarget | undefined;
  /** For a symbol with `parameters`: the declarations of that overload. */
  overloads: ReadonlySet<string>;
  isOverloaded(): boolean;
  /** Whether so many arguments are too few for that overload, and enough for another. */
  fitsOnlyOthers(count: number): boolean;
  /** Set where a type and a value, or a getter and a setter, share the name, and only one of them is deprecated. */
  only?: 'type' | 'value' | 'getter' | 'setter';
  /** An object literal's key is never a member of a class. */
  isOfClass: boolean;
}

/** What tells a member from others of its name, where its declaration alone does not. Most uses need none of it. */
export interface MemberTarget {
  /** The types that the rule names it by. */
  owners: ReadonlySet<string>;
  /** The library and the files that declare those. */
  library: string;
  files: ReadonlySet<string>;
  /** An override in the library need not have its tag, nor take the same calls. */
  bindsOverrides: boolean;
  /** For an exact symbol: the type that it names. The library's other types may keep the member, its heirs too. */
  soleHolder: ReadonlySet<string> | undefined;
  /** Its declarations in types that the owners only derive from. None if it has a tag, which holds for all heirs. */
  inherited(): ReadonlySet<string>;
  /** Its declarations in interfaces and object types of the owners' own library. */
  inOwnShapes(): ReadonlySet<string>;
  /** The owners, and all that they derive from. */
  ancestry(): ReadonlySet<string>;
}

/** A file that only imports the rules' modules, so that the checker says what they mean in its folder. */
export function probeText(modules: readonly string[]): string {
  const quoted = modules.map((module) => JSON.stringify(module));
  return quoted
    .map((module, at) => `import * as a${at} from ${module}; import b${at} = require(${module});\n`)
    .join('');
}

/** What each module of a probe is. A package may have other types for `import` than for `require`. */
export function modulesIn({ checker }: ApiTypes, probe: ts.SourceFile): Map<string, TsSymbol[]> {
  const modules = new Map<string, TsSymbol[]>();
  const specifiers = descendantsOf(probe).filter(ts.isStringLiteral);
  for (const [index, module] of checker.getSymbolAtLocation(specifiers).entries()) {
    const known = remember(modules, specifiers[index]?.text ?? '', () => []);
    if (module && !known.some(({ id }) => id === module.id)) known.push(module);
  }
  return modules;
}

const HOLDER_TYPES = SymbolFlags.Class | SymbolFlags.Interface | SymbolFlags.TypeAlias;
const TYPE_KINDS = [ts.SyntaxKind.InterfaceDeclaration, ts.SyntaxKind.TypeAliasDeclaration];

/** What the rules' symbols are for the code of one package. */
export class Targets {
  readonly #types: ApiTypes;
  readonly #modules: Map<string, TsSymbol[]>;
  /** By overload. A rule's symbols often name one function by several modules. */
  readonly #fewest = new Map<string, number>();
  readonly #targets = new Map<ApiSymbol, Target>();

  constructor(types: ApiTypes, modules: Map<string, TsSymbol[]>) {
    this.#types = types;
    this.#modules = modules;
  }

  /** The modules whose types were found. */
  get typedModules(): string[] {
    return [...this.#modules].flatMap(([module, symbols]) => (symbols.length > 0 ? module : []));
  }

  of(symbol: ApiSymbol): Target {
    return remember(this.#targets, symbol, () => {
      const names = membersOf(symbol);
      const reached =
        symbol.module === GLOBAL
          ? this.#types.follow([this.#types.global(names[0] ?? '') ?? []].flat(), names.slice(1))
          : this.#types.follow(this.#modules.get(symbol.module) ?? [], names);
      const { symbols } = reached;
      const meant = symbols.map((found) => this.#linkMeant(found));
      const all = meant.flatMap(({ declarations }) => declarations);
      const tagged = all.filter(isDeprecated);
      const wanted = symbol.parameters?.join().replace(/\s/g, '');
      const signatures = () => symbols.map((found) => this.#types.signaturesOf(found));
      const alike = (wanted === undefined ? [] : signatures().flat()).filter(
        (signature) => parametersOf(signature.resolve()).join().replace(/\s/g, '') === wanted,
      );
      // `of()` and `of<T>()` have the same parameters, and only the tag tells them apart.
      const overloads = alike.some(isDeprecated) ? alike.filter(isDeprecated) : alike;
      const fewestFor = (some: NodeHandle[]) =>
        Math.min(...some.map((one) => remember(this.#fewest, keyOf(one), () => this.#fewestArguments(one))));
      const [fewestForOwn, fewestForAny] =
        overloads.length > 0 ? [fewestFor(overloads), fewestFor(signatures().flat())] : [0, 0];
      const isMember = reached.holders.length > 0;
      const isOfType = isMember && reached.owners.every(({ flags }) => flags & HOLDER_TYPES);
      const only = isMember ? accessorOf(tagged, all) : meaningOf(tagged, all);
      return {
        declarations: new Set((isMember && tagged.length > 0 ? tagged : all).map(keyOf)),
        isByImport: symbol.exact === true && !isOfType,
        isOfDefault: symbol.exact && this.#isOfDefault(symbol),
        member: isMember ? this.#memberTarget(symbol, reached, tagged.length > 0, isOfType) : undefined,
        isOverloaded: () => signatures().some(({ length }) => length > 1),
        overloads: new Set(overloads.map(keyOf)),
        fitsOnlyOthers: (count) => count < fewestForOwn && count >= fewestForAny,
        ...(only && { only }),
        isOfClass: all.length > 0 && all.every((one) => one.resolve()?.parent.kind === ts.SyntaxKind.ClassDeclaration),
      };
    });
  }

  #isOfDefault(symbol: ApiSymbol): boolean | undefined {
    const names = membersOf(symbol);
    if (names[0] === 'default') return names.length === 2 ? true : undefined;
    // Without a default export, the default import is the module itself.
    const hasDefault = () => this.#types.follow(this.#modules.get(symbol.module) ?? [], ['default']).symbols.length > 0;
    return names.length === 1 && hasDefault() ? false : undefined;
  }

  #memberTarget(symbol: ApiSymbol, reached: Reached, isTagged: boolean, isOfType: boolean): MemberTarget {
    const lineages = Lineages.in(this.#types);
    const owners = new Set([...keysOf(reached.owners), ...reached.holders.flatMap((type) => lineages.names(type))]);
    const files = reached.owners.flatMap(({ declarations }) => declarations.map(({ path }) => path));
    const library = libraryHolding(files[0] ?? '');
    const declaredBy = (is: (declarer: TsSymbol) => unknown) => {
      const roots = reached.symbols.flatMap((one) => lineages.roots(one));
      return new Set(keysOf(roots.filter(({ declarer }) => is(declarer)).map(({ written }) => written)));
    };
    // An object type without a name is part of the type that it is written in.
    const isOwners = (declarer: TsSymbol) =>
      keysOf([declarer]).some((key) => owners.has(key)) ||
      (declarer.flags & SymbolFlags.TypeLiteral &&
        declarer.declarations.some((one) => isWrittenIn(one, reached.owners)));
    const isShape = ({ flags, declarations }: TsSymbol) =>
      !(flags & SymbolFlags.Class) && declarations.some(({ path }) => libraryHolding(path) === library);
    return {
      owners,
      library,
      files: new Set(files),
      bindsOverrides: !isTagged && !wantsCall(symbol),
      soleHolder: symbol.exact && isOfType ? new Set(keysOf(reached.owners)) : undefined,
      inherited: once(() => declaredBy((declarer) => !isTagged && !isOwners(declarer))),
      inOwnShapes: once(() => declaredBy(isShape)),
      ancestry: once(() => new Set([...owners, ...reached.holders.flatMap((type) => lineages.sources(type))])),
    };
  }

  /** An argument may also be left out if its type is `void`, or is one that a class may be given `void` for. */
  #fewestArguments(overload: NodeHandle): number {
    const signature = overload.resolve();
    if (!signature || !('parameters' in signature)) return 0;
    const { parameters, typeParameters = [] } = signature as ts.FunctionDeclaration;
    const isRequired = ({ questionToken, initializer, dotDotDotToken, type }: ts.ParameterDeclaration) => {
      if (!type || questionToken || initializer || dotDotDotToken) return false;
      if (typeParameters.some(({ name }) => name.text === type.getText())) return true;
      const declared = this.#types.checker.getTypeFromTypeNode(type);
      const alternatives = declared.isUnionType() ? declared.getTypes() : [declared];
      return !alternatives.some(({ flags }) => flags & (TypeFlags.Void | TypeFlags.Instantiable));
    };
    return parameters.filter(({ name }) => name.getText() !== 'this').findLastIndex(isRequired) + 1;
  }

  /** With `export { fresh as old }`, a rule about `old` is about that export and not about `fresh`. */
  #linkMeant(symbol: TsSymbol): TsSymbol {
    const links = this.#types.linksOf(symbol);
    const isSameName = ({ name }: TsSymbol) =>
      [symbol.name, 'default'].includes(name) || /^(?:default|export=)$/.test(symbol.name);
    return links.find(({ declarations }) => declarations.some(isDeprecated)) ?? links.findLast(isSameName) ?? symbol;
  }
}

function isWrittenIn(declaration: NodeHandle, owners: readonly TsSymbol[]): boolean {
  const bodies = owners.flatMap(({ declarations }) => declarations).filter(({ path }) => path === declaration.path);
  const inner = bodies.length > 0 ? declaration.resolve() : undefined;
  return bodies
    .map((one) => one.resolve())
    .some((body) => body && inner && body.pos <= inner.pos && inner.end <= body.end);
}

function accessorOf(tagged: readonly NodeHandle[], all: readonly NodeHandle[]): Target['only'] {
  const isOnly = (kind: ts.SyntaxKind) =>
    tagged.length > 0 && tagged.every((one) => one.kind === kind) && all.some((one) => one.kind !== kind);
  if (isOnly(ts.SyntaxKind.SetAccessor)) return 'setter';
  return isOnly(ts.SyntaxKind.GetAccessor) ? 'getter' : undefined;
}

function meaningOf(tagged: readonly NodeHandle[], all: readonly NodeHandle[]): Target['only'] {
  const meaningsOf = (list: readonly NodeHandle[]) =>
    new Set(
      list
        .filter(({ kind }) => kind !== ts.SyntaxKind.ModuleDeclaration && kind !== ts.SyntaxKind.ClassDeclaration)
        .map(({ kind }) => (TYPE_KINDS.includes(kind) ? 'type' : 'value')),
    );
  const [only, other] = meaningsOf(tagged);
  return !other && meaningsOf(all).size === 2 ? only : undefined;
}
