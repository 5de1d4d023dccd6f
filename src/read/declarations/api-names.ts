import * as ts from 'typescript/ast';
import type { Symbol as TsSymbol } from 'typescript/sync';
import { inBatches } from '../../core/batches.js';
import { groupBy, remember } from '../../core/maps.js';
import { compareText } from '../../core/text.js';
import { type ApiTypes, isModule, type StepLength } from '../../languages/javascript/api-types.js';
import { GLOBAL } from '../../languages/javascript/modules.js';
import { nameOf, textOf } from '../../languages/javascript/nodes.js';
import { namesIn } from '../../languages/javascript/script.js';

/** One name by which code reaches a declaration. */
export interface ApiName {
  module: string;
  path: string[];
  /** The module's symbol. Absent for a global. */
  start?: TsSymbol;
  /** The export that gives it this name. */
  exportedAt?: ts.Node | undefined;
  /** It is a member of the one variable that has its type, as `process.binding` is. */
  isHeld?: boolean;
}

const DEEPEST = 3;
/**
 * A type may be taken by hundreds of functions, and the checker is asked about each. With the package installed, one name
 * finds all uses of a declaration, so the others serve only code that has no types.
 */
const MOST_TAKERS = 8;
const MOST_REFERRERS = 100;
const MOST_HOPS = 2;

/** The names of a package's declarations, found from its entry points and confirmed by the checker. */
export class ApiNames {
  readonly #types: ApiTypes;
  readonly #files: readonly ts.SourceFile[];
  readonly #exported = new Map<ts.Node, ApiName[]>();
  readonly #names = new Map<number, Map<ts.Node, ApiName[]>>();
  readonly #mentions = new Map<string, Map<TsSymbol | undefined, [number, ts.Node][]>>();

  constructor(types: ApiTypes, files: readonly ts.SourceFile[], modules: readonly (readonly [string, TsSymbol])[]) {
    this.#types = types;
    this.#files = files;
    const own = new Set(files.map(({ path }) => path));
    const nodesOf = (symbols: readonly TsSymbol[]) =>
      symbols.flatMap(({ declarations }) => declarations.flatMap((one) => (own.has(one.path) && one.resolve()) || []));
    const add = (symbol: TsSymbol, name: ApiName, around: readonly number[]) => {
      const links = types.linksOf(symbol);
      const nodes = nodesOf(links);
      for (const node of nodes) remember(this.#exported, node, () => []).push({ ...name, exportedAt: nodes[0] });
      const end = links.at(-1);
      if (!end || !isModule(end) || around.includes(end.id) || around.length >= DEEPEST) return;
      const assigned = types.assignedExportOf(end);
      if (assigned) add(assigned, name, [...around, end.id]);
      for (const inner of types.checker.getExportsOfModule(end))
        add(inner, { ...name, path: [...name.path, inner.name] }, [...around, end.id]);
    };
    for (const [module, start] of modules) add(start, { module, start, path: [] }, []);
  }

  /** The most usual name first. `hops` counts the takers that the search has gone through to get here. */
  of(declaration: ts.Node, hops = 0): ApiName[] {
    const known = remember(this.#names, hops, () => new Map());
    return remember(known, declaration, () => {
      // Types may refer to each other. While its names are being found, a declaration has none.
      known.set(declaration, []);
      return this.#find(declaration, hops);
    });
  }

  #find(declaration: ts.Node, hops: number): ApiName[] {
    const exported = this.#exported.get(declaration) ?? [];
    const [name, owner] = [textOf(nameOf(declaration)), ownerOf(declaration)];
    const asGlobal =
      name && !owner && !ts.isStringLiteral(nameOf(declaration) ?? declaration) && isGlobal(declaration)
        ? [{ module: GLOBAL, path: [name] }]
        : [];
    if (exported.length > 0 || !owner || name === undefined || name.includes('.'))
      return sorted([...asGlobal, ...exported]);
    const through = (outer: readonly ApiName[], length: StepLength) =>
      outer
        .map((one) => ({ ...one, path: [...one.path, name] }))
        .filter((one) => this.#leadsTo(one, declaration, length));
    const own = through(this.of(owner, hops), 'long');
    if (hops === MOST_HOPS || (own.length > 0 && (hops > 0 || !isType(owner)))) return own;
    const takers = this.#referrersOf(owner, own.length > 0)
      .filter((one) => ownerOf(one) !== owner && (own.length === 0 || !isType(one)))
      .sort((a, b) => Number(this.#exported.has(b)) - Number(this.#exported.has(a)));
    const throughAll = (some: readonly ts.Node[], length: StepLength = 'short') =>
      through(sorted(some.flatMap((one) => this.of(one, hops + 1))), length);
    // People know a prop of `TextFieldProps` as one of `TextField`, so such a name comes before the type's own.
    const typeName = textOf(nameOf(outermostOwnerOf(declaration) ?? owner)) ?? '';
    const isNamesake = (word = '?') => typeName.includes(word);
    const namesakes = throughAll(takers.filter((one) => !isType(one) && isNamesake(textOf(nameOf(one)))));
    const usual = namesakes.filter(({ path }) => isNamesake(path.at(-2)));
    const found = [...through(this.holdersOf(owner).slice(0, MOST_TAKERS), 'short'), ...usual, ...own, ...namesakes];
    for (const some of inBatches(takers, hops > 0 ? 1 : MOST_TAKERS)) if (found.push(...throughAll(some)) > 0) break;
    return distinct(found.length > 0 ? found : throughAll(takers.slice(0, MOST_TAKERS), 'long'));
  }

  /** The variables that are declared to have this type. */
  holdersOf(type: ts.Node): ApiName[] {
    const variables = this.#mentionsOf(type).flatMap((mention) => {
      const reference = ts.isQualifiedName(mention.parent) ? mention.parent.parent : mention.parent;
      return ts.isTypeReferenceNode(reference) && ts.isVariableDeclaration(reference.parent) ? reference.parent : [];
    });
    return sorted(variables.flatMap((variable) => this.of(variable))).map((name) => ({ ...name, isHeld: true }));
  }

  symbolsOf({ start, path }: ApiName, length?: StepLength): TsSymbol[] {
    const from = start ?? this.#types.global(path[0] ?? '');
    const { symbols } = this.#types.follow(from ? [from] : [], start ? path : path.slice(1), length);
    return symbols.flatMap((symbol) => this.#types.linksOf(symbol));
  }

  #leadsTo(name: ApiName, declaration: ts.Node, length: StepLength): boolean {
    const { path } = declaration.getSourceFile();
    return this.symbolsOf(name, length).some(({ declarations }) =>
      declarations.some((one) => one.path === path && one.resolve() === declaration),
    );
  }

  /** The nearest declarations that are made of this type, such as the component that takes these props. */
  #referrersOf(type: ts.Node, inItsFile: boolean): ts.Node[] {
    const depths = new Map([[type, 0]]);
    for (const [node, depth] of depths) {
      if (depth > DEEPEST || depths.size > MOST_REFERRERS) break;
      if (depth > 0 && !isType(node)) continue;
      for (const mention of this.#mentionsOf(node, inItsFile)) {
        // Code cannot name a type that is not exported, but it can name the option that has this type.
        for (const referrer of [outermostOwnerOf(mention), ...(inItsFile ? [] : [ownerOf(mention)])])
          if (referrer && !depths.has(referrer)) depths.set(referrer, depth + 1);
      }
    }
    return [...depths.keys()].slice(1, MOST_REFERRERS);
  }

  #mentionsOf(declaration: ts.Node, inItsFile = false): ts.Node[] {
    const name = textOf(nameOf(declaration)) ?? '';
    if (inItsFile) return namesIn(declaration.getSourceFile(), name);
    // A package may have several types of one name, as when it ships each file for two kinds of module.
    const byMeaning = remember(this.#mentions, name, () => {
      const all = this.#files.flatMap((file) => (file.text.includes(name) ? namesIn(file, name) : []));
      const symbols = this.#types.checker.getSymbolAtLocation(all);
      return groupBy(all.entries(), ([index]) => symbols[index] && this.#types.linksOf(symbols[index]).at(-1));
    });
    const meant = this.#types.symbolAt(nameOf(declaration) ?? declaration);
    return (meant && byMeaning.get(meant)?.map(([, mention]) => mention)) ?? [];
  }
}

/** The nearest declaration around a node that has a name of its own in a path. A parameter has none. */
export function ownerOf(node: ts.Node): ts.Node | undefined {
  const { parent } = node;
  if (!parent || ts.isSourceFile(parent) || isGlobalBlock(parent)) return undefined;
  const isNamed =
    ts.isFunctionDeclaration(parent) ||
    (nameOf(parent) && !ts.isParameterDeclaration(parent) && !ts.isTypeParameterDeclaration(parent));
  return isNamed ? parent : ownerOf(parent);
}

function outermostOwnerOf(node: ts.Node): ts.Node | undefined {
  const owner = ownerOf(node);
  return owner && !ts.isModuleDeclaration(owner) ? (outermostOwnerOf(owner) ?? owner) : undefined;
}

export function isType(node: ts.Node): boolean {
  return ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
}

function isGlobalBlock(node: ts.Node): boolean {
  return ts.isModuleDeclaration(node) && ts.isIdentifier(node.name) && node.name.text === 'global';
}

function isGlobal(node: ts.Node): boolean {
  return ts.isSourceFile(node) ? !node.externalModuleIndicator : isGlobalBlock(node) || isGlobal(node.parent);
}

function sorted(names: readonly ApiName[]): ApiName[] {
  const rankOf = ({ module, path }: ApiName) =>
    Number(path.at(-1) === 'default') * 1000 + (module === GLOBAL ? 0 : module.split('/').length * 10) + path.length;
  return distinct(names.toSorted((a, b) => rankOf(a) - rankOf(b) || compareText(a.module, b.module)));
}

function distinct(names: readonly ApiName[]): ApiName[] {
  const seen = new Set<string>();
  return names.filter(
    ({ module, path }) => !seen.has([module, ...path].join(' ')) && seen.add([module, ...path].join(' ')),
  );
}
