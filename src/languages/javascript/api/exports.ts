import * as ts from 'typescript/ast';
import { type API, SymbolFlags, type Symbol as TsSymbol } from 'typescript/sync';
import { remember } from '../../../core/maps.js';
import type { ApiTypes } from '../api-types.js';
import { accessOf, hasModifier, isAssignmentTarget, nameOf, stringOf, textOf } from '../nodes.js';
import { namesIn } from '../script.js';
import { resolveAll } from './declarations.js';

/** What modules and namespaces export, and whether that is all. */
export class Exports {
  readonly #types: ApiTypes;
  readonly #api: API;
  readonly #onFound: (values: TsSymbol[]) => void;
  readonly #listed = new Map<number, Map<string, TsSymbol>>();
  readonly #meant = new Map<number, TsSymbol>();
  readonly #open = new Map<number, boolean>();

  constructor(types: ApiTypes, api: API, onFound: (values: TsSymbol[]) => void) {
    this.#api = api;
    this.#onFound = onFound;
    this.#types = types;
  }

  /** What a module assigns to `export =` is its `default`. */
  of(module: TsSymbol): ReadonlyMap<string, TsSymbol> {
    return remember(this.#listed, module.id, () => {
      const assigned = this.assignedBy(module);
      const listed = this.#types.checker
        .getExportsOfModule(module)
        .filter(({ name, flags }) => !(flags & SymbolFlags.Prototype) && !/^(?:export=|__esModule)$/.test(name))
        .sort((a, b) => (a.name < b.name ? -1 : 1));
      this.#types.askForLinks(listed, this.#api);
      this.#onFound(
        listed
          .map((one) => this.meantBy(one))
          .filter(({ flags }) => flags & (SymbolFlags.Variable | SymbolFlags.Function)),
      );
      return new Map([
        ...(assigned ? [['default', assigned] as const] : []),
        ...listed.map((one) => [one.name, one] as const),
      ]);
    });
  }

  assignedBy(module: TsSymbol): TsSymbol | undefined {
    return module.name.startsWith('"') ? this.#types.assignedExportOf(module) : undefined;
  }

  /** What an export stands for. That is the export itself, if it comes from a module that is not there. */
  meantBy(symbol: TsSymbol): TsSymbol {
    if (!(symbol.flags & SymbolFlags.Alias)) return symbol;
    const last = this.#types.linksOf(symbol).at(-1) ?? symbol;
    if (!(last.flags & SymbolFlags.Alias)) return last;
    const meant = remember(this.#meant, symbol.id, () => this.#types.checker.getAliasedSymbol(symbol));
    return meant.declarations.length > 0 ? meant : symbol;
  }

  /** Whether it may export more than it shows: all of a module that is not there, or what a script computes. */
  isOpen(module: TsSymbol): boolean {
    return remember(this.#open, module.id, () => {
      this.#open.set(module.id, false);
      return resolveAll(module.declarations).some((body) => this.#hidesExports(body));
    });
  }

  #hidesExports(declaration: ts.Node): boolean {
    // `declare module 'name';` stands for a module of which nothing is known.
    if (ts.isModuleDeclaration(declaration) && !declaration.body) return true;
    const body = ts.isModuleDeclaration(declaration) ? declaration.body : declaration;
    if (!body || !(ts.isSourceFile(body) || ts.isModuleBlock(body))) return false;
    const passesOn = (specifier: ts.Node) => {
      const source = this.#types.symbolAt(specifier);
      return !source || this.isOpen(source);
    };
    const stars = [...body.statements].flatMap((one) =>
      ts.isExportDeclaration(one) && !one.exportClause ? (one.moduleSpecifier ?? []) : [],
    );
    if (stars.some(passesOn)) return true;
    if (!ts.isSourceFile(body) || !isScript(body.fileName) || body.statements.some(isModuleSyntax)) return false;
    const mentions = namesIn(body, 'exports').filter(ts.isIdentifier);
    return mentions.length === 0 || mentions.some((mention) => !isPlainExport(mention, passesOn));
  }
}

export function isScript(path: string): boolean {
  return /\.[cm]?jsx?$/.test(path);
}

function isModuleSyntax(statement: ts.Node): boolean {
  const isExported = hasModifier(statement, ts.SyntaxKind.ExportKeyword);
  return isExported || ts.isExportDeclaration(statement) || ts.isExportAssignment(statement);
}

/** Whether a mention of CommonJS's `exports` spells the names that it sets, in a way that the checker follows. */
function isPlainExport(mention: ts.Node, hidesExports: (specifier: ts.Node) => boolean): boolean {
  const access = accessOf(mention.parent);
  const whole = access?.member === mention ? mention.parent : mention;
  const { parent } = whole;
  if (!isAtTopLevel(whole)) return ts.isPropertyAccessExpression(parent) && !isAssignmentTarget(parent);
  if (ts.isPropertyAccessExpression(parent)) return true;
  if (ts.isCallExpression(parent))
    return parent.expression.getText() === 'Object.defineProperty' && stringOf(parent.arguments[1]) !== undefined;
  if (!ts.isBinaryExpression(parent) || parent.left !== whole || !ts.isExpressionStatement(parent.parent)) return false;
  const { right } = parent;
  if (ts.isObjectLiteralExpression(right)) return right.properties.every((one) => textOf(nameOf(one)) !== undefined);
  const [specifier] = ts.isCallExpression(right) && textOf(right.expression) === 'require' ? right.arguments : [];
  return specifier !== undefined && ts.isSourceFile(parent.parent.parent) && !hidesExports(specifier);
}

function isAtTopLevel({ parent }: ts.Node): boolean {
  return ts.isSourceFile(parent) || (!ts.isFunctionLikeDeclaration(parent) && isAtTopLevel(parent));
}
