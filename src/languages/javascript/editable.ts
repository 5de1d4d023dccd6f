import { isBuiltin } from 'node:module';
import * as ts from 'typescript/ast';
import type { Checker } from 'typescript/sync';
import { once, remember } from '../../core/maps.js';
import type { Span } from '../../core/text.js';
import type { CodeFile } from '../code-files.js';
import type { Binding, Editable, NewImport, Site, TextEdit, Use } from '../fixer.js';
import { ImportLists, type ImportStatement } from '../import-lists.js';
import { withoutScheme } from './modules.js';
import { accessOf, ancestorOf, nameOf, stringOf, textOf } from './nodes.js';
import { type Reference, referencesAt, specifierOf } from './references.js';
import { loadedBy, namesIn, specifiersIn } from './script.js';

const NAME = /^[\p{L}\p{N}_$]+/u;

function spanOf(node: ts.Node): Span {
  return { start: node.getStart(), end: node.end };
}

/** To patch or delete the new name would change what all its users get. */
function isOverwritten(whole: ts.Node): boolean {
  const { parent } = whole;
  const isAssigned = ts.isBinaryExpression(parent) && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  return (isAssigned && parent.left === whole) || ts.isDeleteExpression(parent);
}

function isTypeOnly(item: ts.Node): boolean {
  return /^type\s+\S/.test(item.getText()) || /^type\s/.test(ancestorOf(item, ts.isImportClause)?.getText() ?? '');
}

/** A script's imports, by `import` or by `require`, and the ways in which it spells a name. */
export class ScriptFile implements Editable {
  readonly bindings: Binding[] = [];
  readonly #code: CodeFile;
  readonly #file: ts.SourceFile;
  readonly #checker: Checker;
  readonly #statements: ImportStatement[] = [];
  readonly #lists: ImportLists;
  readonly #byOffset = new Map<string, Map<number, ts.Node>>();
  readonly #declarations = new Map<string, ts.Node[]>();
  readonly #places = new Map<string, number[]>();
  readonly #references = new Map<Binding, Set<number>>();
  /** For each import: the clause that declares it, and the block in which it holds. */
  readonly #origins = new Map<Binding, { item: ts.Node; block: ts.Node }>();

  constructor(code: CodeFile, file: ts.SourceFile, checker: Checker) {
    this.#code = code;
    this.#file = file;
    this.#checker = checker;
    for (const literal of specifiersIn(file)) {
      const { parent } = literal;
      if (ts.isImportDeclaration(parent)) this.#readImport(parent, literal);
      else if (loadedBy(parent) && ts.isVariableDeclaration(parent.parent)) this.#readRequire(parent.parent, literal);
      else if (ts.isExportDeclaration(parent)) this.#readReexport(parent, literal);
    }
    this.#lists = new ImportLists(code.text, this.#statements);
  }

  #readImport(statement: ts.ImportDeclaration, literal: ts.Node): void {
    const clause = statement.importClause;
    const named = clause?.namedBindings;
    const list = named && ts.isNamedImports(named) ? [...named.elements] : [];
    const isType = clause?.getText().startsWith('type ') && clause.name?.text !== 'type';
    const itemFor = (added: NewImport) => this.#specifierFor(added);
    const form = isType ? 'import type' : 'import';
    const style = {
      statement,
      literal,
      itemFor,
      form,
      write: (list: string, from: string) => `${form} ${list} from ${from}`,
    };
    const whole = [clause?.name, named && ts.isNamespaceImport(named) ? named.name : undefined].filter(
      (one) => one !== undefined,
    );
    // Beside a default import, an emptied list goes and the statement stays.
    const emptied = clause?.name && named ? { start: clause.name.end, end: named.end, text: '' } : undefined;
    if (list.length > 0)
      this.#add(
        style,
        list.map((item) => [item, item.name, textOf(item.propertyName ?? item.name)]),
        emptied,
      );
    for (const name of whole) this.#add(style, [[name, name, undefined]], undefined, whole.length + list.length > 1);
  }

  /** `export { a } from 'b'` is edited as an import whose name must stay. It binds nothing in the file. */
  #readReexport(statement: ts.ExportDeclaration, literal: ts.Node): void {
    const clause = statement.exportClause;
    if (!clause || !ts.isNamedExports(clause) || stringOf(literal)?.startsWith('.')) return;
    const form = /^export\s+type\b/.test(statement.getText()) ? 'export type' : 'export';
    const write = (list: string, from: string) => `${form} ${list} from ${from}`;
    const items = [...clause.elements].map((item): Item => [item, item.name, textOf(item.propertyName ?? item.name)]);
    this.#add(
      { statement, literal, form, write, itemFor: (added) => this.#specifierFor(added) },
      items,
      undefined,
      true,
    );
  }

  #specifierFor({ name, local, beside }: NewImport): string {
    const isType = beside && /^type\s+(?!as\s+\S+$)/.test(this.#origins.get(beside)?.item.getText() ?? '');
    return (isType ? 'type ' : '') + (name === local ? name : `${name} as ${local}`);
  }

  #readRequire({ name, parent: list }: ts.VariableDeclaration, literal: ts.Node): void {
    const statement = list.parent;
    if (!ts.isVariableStatement(statement) || !literal.parent.getText().startsWith('require')) return;
    const itemFor = (added: NewImport) => (added.name === added.local ? added.name : `${added.name}: ${added.local}`);
    const form = /^\w+/.exec(list.getText())?.[0] ?? 'const';
    const write = (items: string, from: string) => `${form} ${items} = require(${from})`;
    const style = { statement, literal, itemFor, form, write };
    const isFixed = statement.declarationList.declarations.length > 1 || statement.getText().startsWith('export');
    if (ts.isIdentifier(name)) this.#add(style, [[name, name, undefined]], undefined, isFixed);
    else if (ts.isObjectBindingPattern(name)) {
      const elements = [...name.elements];
      if (elements.some((item) => item.dotDotDotToken || item.initializer || !textOf(item.name))) return;
      const items = elements.map((item): Item => [item, item.name ?? item, textOf(item.propertyName ?? item.name)]);
      this.#add(style, items, undefined, isFixed);
    }
  }

  /** An import that `isFixed` shares its statement, and so is never dropped. */
  #add(
    { statement, literal, itemFor, form, write }: Style,
    items: readonly Item[],
    emptied?: TextEdit,
    isFixed = false,
  ): void {
    const specifier = stringOf(literal) ?? '';
    const module = withoutScheme(specifier);
    const isReexport = ts.isExportDeclaration(statement);
    const listed = items.map(([item, local, name]) => {
      const find = once(() => (isReexport ? [] : this.#referencesTo(local)));
      const binding: Binding = {
        local: textOf(local) ?? '',
        module,
        name,
        statements: 1,
        get references() {
          return find();
        },
        // A component's template may use what its script imports.
        isShared: isFixed || !this.#code.path.endsWith(this.#code.extension),
      };
      if (!isReexport) this.bindings.push(binding);
      this.#origins.set(binding, { item, block: statement.parent });
      return { ...spanOf(item), binding };
    });
    const quote = literal.getText()[0];
    const from = (to: string) => {
      const keepsScheme = specifier.startsWith('node:') && isBuiltin(to);
      return `${quote}${keepsScheme ? `node:${withoutScheme(to)}` : to}${quote}`;
    };
    const isList = listed[0]?.binding.name !== undefined;
    const end = statement.getText().endsWith(';') ? ';' : '';
    // The new statements follow the file in whether there is a space inside the braces.
    const pad = /^[^'"]*\{\S/.test(statement.getText()) ? '' : ' ';
    this.#statements.push({
      ...spanOf(statement),
      items: listed,
      block: statement.parent,
      form,
      takesFrom: isList ? module : undefined,
      itemFor,
      write: (to, list) => write(list.startsWith('\n') ? `{${list}}` : `{${pad}${list}${pad}}`, from(to)) + end,
      moveTo: isList && !emptied ? (to) => ({ ...spanOf(literal), text: from(to) }) : undefined,
      emptied,
    });
  }

  #variablesNamed(name: string): ts.Node[] {
    const isVariable = (node: ts.Node) =>
      ts.isIdentifier(node) &&
      (ts.isExportSpecifier(node.parent)
        ? !specifierOf(node.parent) && (node.parent.propertyName ?? node) === node
        : referencesAt(node).some(({ kind }) => kind === 'variable'));
    return namesIn(this.#file, name).filter(isVariable);
  }

  #declarationsOf(name: string): ts.Node[] {
    const declares = ({ parent }: ts.Node) => DECLARATIONS.some((is) => is(parent));
    return remember(this.#declarations, name, () =>
      namesIn(this.#file, name).filter((node) => nameOf(node.parent) === node && declares(node)),
    );
  }

  #nameAt(offset: number): string {
    return NAME.exec(this.#code.text.slice(offset, offset + 200))?.[0] ?? '';
  }

  #nodeAt(offset: number): ts.Node | undefined {
    const name = this.#nameAt(offset);
    const startOf = (node: ts.Node) => node.getStart() + (ts.isIdentifier(node) ? 0 : 1);
    const index = () => new Map(namesIn(this.#file, name).map((node) => [startOf(node), node]));
    return remember(this.#byOffset, name, index).get(offset);
  }

  /** Where the name is declared once, every variable of that name refers to it. Else the checker tells. */
  #referencesTo(local: ts.Node): number[] {
    const name = textOf(local) ?? '';
    const all = this.#variablesNamed(name);
    const own = this.#declarationsOf(name).length > 1 ? this.#checker.getSymbolAtLocation(local) : undefined;
    const isOwn = (node: ts.Node) =>
      !own ||
      ts.isShorthandPropertyAssignment(node.parent) ||
      ts.isExportSpecifier(node.parent) ||
      this.#checker.getSymbolAtLocation(node)?.id === own.id;
    return all.filter(isOwn).map((node) => node.getStart());
  }

  siteAt(offset: number): Site {
    const name = this.#nameAt(offset);
    const literal = specifiersIn(this.#file).find((node) => node.getStart() + 1 === offset);
    if (literal) {
      const moveTo = (text: string) => ({ start: offset, end: literal.end - 1, text });
      return { kind: 'load', module: stringOf(literal) ?? '', moveTo };
    }
    const node = this.#nodeAt(offset);
    const binding = node && [...this.#origins].find(([, { item }]) => item === node || item === node.parent)?.[0];
    if (binding) return { kind: 'import', binding };
    const references = node ? referencesAt(node) : [];
    const [reference] = references;
    if (!node || !reference) return { kind: 'other', why: 'is no plain name' };
    const span = { start: offset, end: offset + name.length };
    if (references.length > 1) {
      const path = this.#pathOf(node);
      // The shorthand `{ name }` is the API either as the value, if that is imported, or else as the key.
      return path?.binding
        ? { kind: 'variable', span, path, wrap: (text) => `${name}: ${text}` }
        : { kind: 'member', span, wrap: (text) => `${text}: ${name}` };
    }
    return this.#useOf(reference, span);
  }

  #useOf({ kind, name, whole }: Reference, span: Span): Site {
    const keeping = (joint: string) =>
      'propertyName' in whole && whole.propertyName ? undefined : (text: string) => `${text}${joint}${textOf(name)}`;
    if (kind === 'definition') return { kind: 'other', why: 'is being defined' };
    if (kind === 'key') return { kind: 'member', span };
    if (kind === 'destructured') return { kind: 'member', span, wrap: keeping(': ') };
    if (kind === 'specifier') {
      const from = ancestorOf(whole, ts.isExportDeclaration)?.moduleSpecifier;
      if (stringOf(from)?.startsWith('.'))
        return { kind: 'other', why: 'comes through another module, which may not have the new name' };
      return {
        kind: from ? 'member' : 'variable',
        span,
        path: from ? undefined : this.#pathOf(name),
        wrap: keeping(' as '),
      };
    }
    const { parent } = whole;
    const isCreated = ts.isNewExpression(parent) && parent.expression === whole && parent.arguments !== undefined;
    const creation = isCreated ? { start: parent.getStart(), end: whole.getStart() } : undefined;
    const path = ts.isIdentifier(name) ? this.#pathOf(whole) : undefined;
    if (ts.isNewExpression(parent) && parent.expression === whole && !isCreated)
      return { kind: 'other', why: 'is constructed without brackets' };
    if (path?.binding && path.names.length === 2 && isOverwritten(whole))
      return { kind: 'other', why: 'is being overwritten' };
    const method = ancestorOf(whole, ts.isMethodDeclaration) ?? ancestorOf(whole, ts.isGetAccessorDeclaration);
    const isRelayed = () =>
      path?.names.length === 2 && path.binding?.name === undefined && /^\./.test(path.binding?.module ?? '');
    const object = accessOf(whole)?.object;
    const literal = object && !isOverwritten(whole) ? loadedBy(object) : undefined;
    const loaded = literal && { start: literal.getStart() + 1, end: literal.end - 1, text: stringOf(literal) ?? '' };
    return { kind, span, creation, path, loaded, isRelayed, within: textOf(method?.name) };
  }

  #pathOf(whole: ts.Node): Use['path'] {
    const names: string[] = [];
    let head = whole;
    for (let access = accessOf(head); access && !ts.isElementAccessExpression(head); access = accessOf(head)) {
      names.unshift(textOf(access.member) ?? '');
      head = access.object;
    }
    if (!ts.isIdentifier(head) || whole.getText().includes('?.')) return undefined;
    const [start, { text }] = [head.getStart(), head];
    const isMeant = (one: Binding) => remember(this.#references, one, () => new Set(one.references)).has(start);
    const binding = this.bindings.find((one) => one.local === text && isMeant(one));
    return binding || this.#declarationsOf(text).length === 0 ? { start, names: [text, ...names], binding } : undefined;
  }

  placesOf(name: string): number[] {
    return remember(this.#places, name, () => {
      const items = new Set(this.bindings.map((one) => this.#origins.get(one)?.item));
      const declared = this.#declarationsOf(name).filter((node) => !items.has(node) && !items.has(node.parent));
      return [...this.#variablesNamed(name), ...declared].map((node) => node.getStart());
    });
  }

  isVisible(name: string, binding: Binding | undefined, offset: number): boolean {
    const origin = binding && this.#origins.get(binding);
    if (!origin) return this.#declarationsOf(name).length === 0;
    const isType = isTypeOnly(origin.item);
    const isHoisted = ancestorOf(origin.item, ts.isImportDeclaration) !== undefined;
    const isInForce = (isHoisted ? origin.block.pos : origin.item.end) <= offset && offset < origin.block.end;
    return (!isType || this.#isInType(offset)) && this.#declarationsOf(name).length === 1 && isInForce;
  }

  #isInType(offset: number): boolean {
    const node = this.#nodeAt(offset);
    const isType = (outer: ts.Node): outer is ts.Node => ts.isTypeReferenceNode(outer) || ts.isTypeQueryNode(outer);
    return node !== undefined && ancestorOf(node, isType) !== undefined;
  }

  editImports(added: readonly NewImport[], dropped: readonly Binding[]): TextEdit[] | undefined {
    const first = this.bindings.find((one) => {
      const origin = this.#origins.get(one);
      return origin?.block === this.#file && !isTypeOnly(origin.item);
    });
    const placed = added.map((one) => ({ ...one, beside: one.beside ?? first }));
    if (placed.some(({ beside }) => !beside)) return undefined;
    return this.#lists.edit(placed, dropped);
  }
}

/** An item of an import: its node, that of the name which it binds, and the name that it imports. */
type Item = [item: ts.Node, local: ts.Node, name: string | undefined];

interface Style {
  statement: ts.Node;
  literal: ts.Node;
  itemFor(added: NewImport): string;
  form: string;
  /** `list` comes with its braces, and `from` with its quotes. */
  write(list: string, from: string): string;
}

const DECLARATIONS = [
  ts.isVariableDeclaration,
  ts.isParameterDeclaration,
  ts.isBindingElement,
  ts.isFunctionDeclaration,
  ts.isFunctionExpression,
  ts.isClassLikeDeclaration,
  ts.isInterfaceDeclaration,
  ts.isTypeAliasDeclaration,
  ts.isTypeParameterDeclaration,
  ts.isEnumDeclaration,
  ts.isModuleDeclaration,
  ts.isImportSpecifier,
  ts.isImportClause,
  ts.isNamespaceImport,
  ts.isImportEqualsDeclaration,
];
