import * as ts from 'typescript/ast';
import {
  type Checker,
  type Diagnostic,
  SignatureKind,
  SymbolFlags,
  type Symbol as TsSymbol,
  TypeFlags,
} from 'typescript/sync';
import { accessOf, ancestorOf, findLastName, isJsxTag, nameOf, textOf, unwrap } from './nodes.js';

/** What the checker falls back on for a name that it cannot find, or a call that it cannot infer. */
const LOST_TYPE = /\b(?:any|unknown|never)\b|\{\}/;
const WRONG_NUMBER_OF_ARGUMENTS = [2554, 2555, 2558, 2575, 2707, 2743];
const NO_OVERLOAD = 2769;
const OVERRIDES_NOTHING = [4112, 4113];

type Call = ts.CallExpression | ts.NewExpression | ts.JsxOpeningElement | ts.JsxSelfClosingElement;

/**
 * Finds the names that can have caused an error: those of the call or element that is rejected, and those from which a
 * value has lost its type. A value that still has a type owes nothing to a missing name, so the search stops there.
 */
export class Causes {
  readonly #checker: Checker;
  #names: ts.Node[] = [];
  #seen = new Set<ts.Node>();
  #declared = new Set<ts.Node>();

  constructor(checker: Checker) {
    this.#checker = checker;
  }

  find(file: ts.SourceFile, error: Diagnostic): ts.Node[] {
    [this.#names, this.#seen, this.#declared] = [[], new Set(), new Set()];
    const node = findInnermost(file, error);
    const { parent = node } = node;
    const imported = ancestorOf(node, ts.isImportDeclaration) ?? ancestorOf(node, ts.isExportDeclaration);
    if (imported) return imported.moduleSpecifier === node ? [imported] : [node, imported.moduleSpecifier ?? node];
    // A namespace that has lost all its types is itself reported as missing.
    if (ts.isQualifiedName(parent) && parent.left === node) this.#names.push(parent.right);
    const call = isCall(node) ? node : findCallAround(node);
    if (WRONG_NUMBER_OF_ARGUMENTS.includes(error.code)) return call ? [findLastName(findCallee(call))] : [];
    const isName = nameOf(parent) === node;
    if (call) {
      this.#names.push(findLastName(findCallee(call)));
      // An error at one option is about that option alone, unless the checker only gives up there on all overloads.
      const isWhole = [call, findCallee(call)].includes(node) || ts.isObjectLiteralExpression(node);
      if (isWhole || error.code === NO_OVERLOAD || nameOf(findCallee(call)) === node) this.#followArguments(call);
    }
    this.#follow(node);
    if (isName && !accessOf(parent)) this.#followDeclaration(parent);
    else if (ts.isBinaryExpression(parent) && parent.left === node) this.#follow(parent.right);
    else if (ts.isReturnStatement(node)) this.#follow(node.expression);
    else if (ts.isParameterDeclaration(node)) this.#followDeclaration(node);
    else if (!isCall(node) && !accessOf(node)) this.#followParts(isName ? parent : node);
    const access = isName ? accessOf(parent) : undefined;
    if (OVERRIDES_NOTHING.includes(error.code)) for (const base of listBases(parent.parent)) this.#follow(base);
    if (access) this.#followBases(this.#checker.getTypeAtLocation(access.object).getSymbol());
    return this.#names;
  }

  /** From an expression or a type to what gave it its type. */
  #follow(node: ts.Node | undefined): void {
    if (!node || ts.isStatement(node) || ts.isBlock(node) || !this.#isFirstVisit(node)) return;
    const name = findLastName(node);
    if (ts.isIdentifier(name) || ts.isStringLiteral(name)) this.#names.push(name);
    if (!this.#hasLostType(node)) return;
    if (ts.isIdentifier(name)) {
      const isShorthand = ts.isShorthandPropertyAssignment(name.parent);
      const declarations = this.#listDeclarations(
        isShorthand
          ? this.#checker.getShorthandAssignmentValueSymbol(name.parent)
          : this.#checker.getSymbolAtLocation(name),
      );
      for (const one of declarations) this.#followDeclaration(one);
      // The other properties of an object literal say nothing about this one.
      if (!declarations.some(isProperty)) this.#follow(accessOf(node)?.object);
    } else if (isCall(node)) this.#followCall(node);
    else if (isFunction(node)) this.#followDeclaration(node);
    else this.#followParts(node);
  }

  #followParts(node: ts.Node): void {
    if (!ts.isStatement(node) && !ts.isSourceFile(node)) node.forEachChild((child) => void this.#follow(child));
  }

  #followDeclaration(node: ts.Node): void {
    if (this.#declared.has(node)) return;
    this.#declared.add(node);
    const { type, initializer, propertyName } = node as Partial<
      Record<'type' | 'initializer' | 'propertyName', ts.Node>
    >;
    const name = propertyName ?? nameOf(node);
    if (name && !ts.isObjectBindingPattern(name) && !ts.isArrayBindingPattern(name)) this.#names.push(name);
    for (const part of [type, initializer]) this.#follow(part);
    if (type) return;
    if (isFunction(node)) for (const result of listResults(node.body)) this.#follow(result);
    else if (ts.isBindingElement(node)) this.#followBinding(node);
    else if (ts.isParameterDeclaration(node)) this.#followContext(node.parent);
    else if (ts.isShorthandPropertyAssignment(node)) this.#follow(node.name);
    else if (ts.isVariableDeclaration(node) && ts.isForOfStatement(node.parent.parent))
      this.#follow(node.parent.parent.expression);
    else for (const base of listBases(node)) this.#follow(base);
  }

  #followBinding({ parent: pattern, propertyName, name }: ts.BindingElement): void {
    const type = this.#checker.getTypeAtLocation(pattern);
    const declarations = this.#listDeclarations(type.getProperty(textOf(propertyName ?? name) ?? ''));
    for (const one of declarations) this.#followDeclaration(one);
    if (!declarations.some(isProperty) && this.#hasLostType(pattern)) this.#followDeclaration(pattern.parent);
    this.#followBases(type.getSymbol());
  }

  /** A callback gets the types of its parameters from the key, the call or the variable that it is given to. */
  #followContext(callback: ts.Node): void {
    for (let node = callback; node.parent && !ts.isBlock(node.parent); node = node.parent) {
      const { parent } = node;
      if (isProperty(node)) this.#names.push(nameOf(node) ?? node);
      if (ts.isJsxElement(parent)) this.#followCall(parent.openingElement);
      else if (isCall(parent)) this.#followCall(parent);
      else if (ts.isBinaryExpression(parent)) this.#follow(parent.left);
      else if ('type' in parent && parent.type) this.#follow(parent.type as ts.Node);
      else continue;
      return;
    }
  }

  #followCall(call: Call): void {
    const callee = findCallee(call);
    this.#follow(callee);
    const type = this.#checker.getTypeAtLocation(callee);
    const kind = ts.isNewExpression(call) ? SignatureKind.Construct : SignatureKind.Call;
    const [first, second] = this.#checker.getSignaturesOfType(type, kind);
    // The arguments decide the types only if there is something to choose or infer.
    if (second || first?.getTypeParameters().length) this.#followArguments(call);
  }

  #followArguments(call: Call): void {
    const given = isJsxTag(call) ? [call.attributes] : [...(call.arguments ?? [])];
    for (const one of [...given, ...(call.typeArguments ?? [])]) {
      this.#names.push(...listKeys(one));
      if (ts.isJsxAttributes(one)) for (const part of one.properties) this.#followParts(part);
      else this.#follow(one);
    }
  }

  /** A type of the workspace loses the members that it had from a missing base. */
  #followBases(symbol: TsSymbol | undefined): void {
    for (const base of this.#listDeclarations(symbol).flatMap(listBases)) {
      if (this.#seen.has(base)) continue;
      this.#follow(base);
      this.#followBases(this.#checker.getSymbolAtLocation(base));
    }
  }

  /** Those in the workspace's own code, also behind an import. */
  #listDeclarations(symbol: TsSymbol | undefined): ts.Node[] {
    const meant = symbol && symbol.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : undefined;
    return [...(symbol?.declarations ?? []), ...(meant?.declarations ?? [])]
      .filter(({ path }) => !path.includes('/node_modules/') && !path.startsWith('bundled:'))
      .flatMap((handle) => handle.resolve() ?? []);
  }

  #hasLostType(node: ts.Node): boolean {
    const type = this.#checker.getTypeAtLocation(node);
    // A type that is not found is printed by its name.
    return Boolean(type.flags & TypeFlags.Any) || LOST_TYPE.test(this.#checker.typeToString(type));
  }

  #isFirstVisit(node: ts.Node): boolean {
    return !this.#seen.has(node) && Boolean(this.#seen.add(node));
  }
}

function findInnermost(node: ts.Node, error: Diagnostic): ts.Node {
  const inner = node.forEachChild((child) =>
    child.getStart() <= error.pos && error.end <= child.end ? child : undefined,
  );
  return inner ? findInnermost(inner, error) : node;
}

function isCall(node: ts.Node): node is Call {
  return ts.isCallExpression(node) || ts.isNewExpression(node) || isJsxTag(node);
}

function isFunction(node: ts.Node) {
  const isDeclared = ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node);
  return isDeclared || ts.isArrowFunction(node) || ts.isFunctionExpression(node);
}

function isProperty(node: ts.Node): boolean {
  return ts.isJsxAttribute(node) || (node.parent !== undefined && ts.isObjectLiteralExpression(node.parent));
}

/** The call whose callee, argument or option this is. Code in a callback belongs to no call outside it. */
function findCallAround(node: ts.Node): Call | undefined {
  const { parent } = node;
  if (!parent || isCall(parent)) return parent;
  const isHolder = ts.isObjectLiteralExpression(parent) || ts.isJsxAttributes(parent);
  const isOnTheWay = isHolder || (nameOf(parent) === node && (isProperty(parent) || accessOf(parent)));
  return isOnTheWay || unwrap(parent) !== parent ? findCallAround(parent) : undefined;
}

function findCallee(call: Call): ts.Node {
  return isJsxTag(call) ? call.tagName : call.expression;
}

function listKeys(node: ts.Node): ts.Node[] {
  const holder = unwrap(node);
  if (!ts.isObjectLiteralExpression(holder) && !ts.isJsxAttributes(holder)) return [];
  return [...holder.properties].flatMap((one) => nameOf(one) ?? []);
}

function listBases(node: ts.Node): ts.Node[] {
  const hasBases = ts.isInterfaceDeclaration(node) || ts.isClassDeclaration(node);
  const bases = hasBases ? [...(node.heritageClauses ?? [])].flatMap(({ types }) => [...types]) : [];
  return bases.map((base) => (ts.isTypeReferenceNode(base) ? base.typeName : base.expression));
}

function listResults(body: ts.Node | undefined): ts.Node[] {
  if (!body || !ts.isBlock(body)) return body ? [body] : [];
  const open: ts.Node[] = [body];
  for (const node of open) if (!isFunction(node)) node.forEachChild((child) => void open.push(child));
  return open.filter(ts.isReturnStatement).flatMap(({ expression }) => expression ?? []);
}
