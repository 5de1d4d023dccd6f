import * as ts from 'typescript/ast';
import type { NodeHandle } from 'typescript/sync';
import { oneLine } from '../../core/text.js';

/** Tells one declaration from every other of its program, without fetching its file. */
export function keyOf({ sourceFileId, index }: NodeHandle): string {
  return `${sourceFileId}:${index}`;
}

export function descendantsOf(root: ts.Node): ts.Node[] {
  const all = [root];
  for (const node of all) node.forEachChild((child) => void all.push(child));
  return all;
}

/** The text of a name or a string. Undefined for what is computed. */
export function textOf(node: ts.Node | undefined): string | undefined {
  if (node && ts.isComputedPropertyName(node)) return stringOf(node.expression);
  return node && (ts.isIdentifier(node) || ts.isStringLiteralLikeNode(node)) ? node.text : undefined;
}

export function stringOf(node: ts.Node | undefined): string | undefined {
  return node && ts.isStringLiteralLikeNode(node) ? node.text : undefined;
}

export function nameOf(node: ts.Node): ts.Node | undefined {
  return 'name' in node ? (node.name as ts.Node | undefined) : undefined;
}

export function lineOf(node: ts.Node): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
}

export function ancestorOf<Found extends ts.Node>(
  node: ts.Node,
  is: (node: ts.Node) => node is Found,
): Found | undefined {
  let outer: ts.Node | undefined = node.parent;
  while (outer && !is(outer)) outer = outer.parent;
  return outer;
}

function wrapped(node: ts.Node): ts.Node | undefined {
  if (ts.isBinaryExpression(node)) return node.operatorToken.kind === ts.SyntaxKind.CommaToken ? node.right : undefined;
  const isWrapper =
    ts.isParenthesizedExpression(node) ||
    ts.isAwaitExpression(node) ||
    ts.isAsExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isTypeAssertion(node) ||
    ts.isExpressionWithTypeArguments(node);
  return isWrapper ? node.expression : undefined;
}

/** The expression inside brackets, casts and the like. */
export function unwrap(node: ts.Node): ts.Node {
  const inner = wrapped(node);
  return inner ? unwrap(inner) : node;
}

export function outermostWrapper(node: ts.Node): ts.Node {
  return node.parent && wrapped(node.parent) === node ? outermostWrapper(node.parent) : node;
}

/** `a.b`, `a['b']` and the type `a.b`, taken apart. */
export function accessOf(node: ts.Node): { object: ts.Node; member: ts.Node } | undefined {
  if (ts.isPropertyAccessExpression(node)) return { object: node.expression, member: node.name };
  if (ts.isQualifiedName(node)) return { object: node.left, member: node.right };
  if (ts.isElementAccessExpression(node)) return { object: node.expression, member: node.argumentExpression };
  const isIndexed = ts.isIndexedAccessTypeNode(node) && ts.isLiteralTypeNode(node.indexType);
  return isIndexed ? { object: node.objectType, member: node.indexType.literal } : undefined;
}

export interface Call {
  /** Absent for `.call` and `.apply`, whose signature is not the callee's. */
  node?: ts.Node;
  /** Undefined where they are not written out. */
  passed: readonly ts.Node[] | undefined;
}

/** The call in which this expression is the callee, right where it stands. */
export function callOf(expression: ts.Node): Call | undefined {
  const callee = outermostWrapper(expression);
  const node = callee.parent;
  if ((ts.isCallExpression(node) || ts.isNewExpression(node)) && node.expression === callee)
    return { node, passed: [...(node.arguments ?? [])] };
  if (ts.isTaggedTemplateExpression(node) && node.tag === callee) return { node, passed: undefined };
  if (ts.isJsxClosingElement(node) && ts.isJsxElement(node.parent)) return callOf(node.parent.openingElement.tagName);
  if (isJsxTag(node) && node.tagName === callee) return { node, passed: [node.attributes] };
  const isCreated = ts.isCallExpression(node) && node.arguments[0] === callee;
  if (isCreated && textOf(accessOf(node.expression)?.member ?? node.expression) === 'createElement')
    return { passed: [...node.arguments].slice(1, 2) };
  const through = ts.isPropertyAccessExpression(node) && node.expression === callee ? node.name.text : undefined;
  const outer = through === 'call' || through === 'apply' ? callOf(node) : undefined;
  return outer && { passed: through === 'call' ? outer.passed?.slice(1) : undefined };
}

export function isJsxTag(node: ts.Node): node is ts.JsxOpeningElement | ts.JsxSelfClosingElement {
  return ts.isJsxOpeningElement(node) || ts.isJsxSelfClosingElement(node);
}

/** Whether this opens an element with something between its tags, which is its prop `children`. */
export function hasContent(tag: ts.Node): boolean {
  const isContent = (child: ts.Node) =>
    ts.isJsxText(child) ? !/^\s*\n\s*$/.test(child.text) : !ts.isJsxExpression(child) || child.expression !== undefined;
  return ts.isJsxOpeningElement(tag) && ts.isJsxElement(tag.parent) && tag.parent.children.some(isContent);
}

/** Whether an expression is only written to: left of `=`, as a loop's variable, or within a pattern that is. */
export function isAssignmentTarget(expression: ts.Node): boolean {
  const node = outermostWrapper(expression);
  const { parent } = node;
  if (ts.isBinaryExpression(parent))
    return parent.left === node && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  if (ts.isPropertyAssignment(parent) || ts.isSpreadAssignment(parent)) return isAssignmentTarget(parent.parent);
  return (ts.isArrayLiteralExpression(parent) || ts.isSpreadElement(parent)) && isAssignmentTarget(parent);
}

/** Whether an expression is read and written at once, as by `+=` or `++`. */
export function isUpdated(expression: ts.Node): boolean {
  const node = outermostWrapper(expression);
  const { parent } = node;
  const { FirstCompoundAssignment, LastCompoundAssignment, PlusPlusToken, MinusMinusToken } = ts.SyntaxKind;
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent))
    return parent.operator === PlusPlusToken || parent.operator === MinusMinusToken;
  if (!ts.isBinaryExpression(parent) || parent.left !== node) return false;
  return FirstCompoundAssignment <= parent.operatorToken.kind && parent.operatorToken.kind <= LastCompoundAssignment;
}

/** The `@deprecated` tag of a declaration. For a variable or an exported name, it may stand on the statement. */
export function deprecationOf(declaration: ts.Node | undefined): ts.Node | undefined {
  if (!declaration || ts.isSourceFile(declaration)) return undefined;
  const tag = declaration.jsDoc?.at(-1)?.tags?.find(ts.isJSDocDeprecatedTag);
  const isListed = ts.isVariableDeclaration(declaration) || ts.isExportSpecifier(declaration);
  if (tag || !(isListed || ts.isNamespaceExport(declaration))) return tag;
  return deprecationOf(isListed ? declaration.parent.parent : declaration.parent);
}

/** The types of a signature's parameters as they are declared, which is how a rule names one overload. */
export function parametersOf(signature: ts.Node | undefined): string[] {
  const parameters = signature && 'parameters' in signature ? (signature.parameters as ts.ParameterDeclaration[]) : [];
  return [...parameters].map(
    ({ dotDotDotToken, type }) => (dotDotDotToken ? '...' : '') + oneLine(type?.getText() ?? 'any'),
  );
}

export function hasModifier(node: ts.Node, modifier: ts.SyntaxKind): boolean {
  return node.getModifiers()?.some(({ kind }) => kind === modifier) ?? false;
}

/** What a class or an interface extends. */
export function listBases(node: ts.Node): ts.Node[] {
  const clauses = ts.isClassLikeDeclaration(node) || ts.isInterfaceDeclaration(node) ? node.heritageClauses : undefined;
  return [...(clauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types ?? [])];
}

/** The `b` of `a.b`, and else the node itself. */
export function findLastName(node: ts.Node): ts.Node {
  return accessOf(node)?.member ?? node;
}
