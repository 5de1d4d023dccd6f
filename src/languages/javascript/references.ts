import * as ts from 'typescript/ast';
import { accessOf, ancestorOf, nameOf, outermostWrapper, textOf } from './nodes.js';

/** The part that one occurrence of a name plays. `whole` is the expression or the clause that it belongs to. */
export type Reference = { name: ts.Node; whole: ts.Node } & (
  | { kind: 'variable' }
  | { kind: 'member'; object: ts.Node }
  /** In an import, or in an export from another module. */
  | { kind: 'specifier' }
  | { kind: 'destructured'; whole: ts.BindingElement }
  /** Of an option or a prop. */
  | { kind: 'key'; holder: ts.ObjectLiteralExpression | ts.JsxAttributes }
  | { kind: 'definition' }
);

/** None for the text of a string; two for the shorthand `{ name }`, which is a variable and a key. */
export function referencesAt(name: ts.Node): Reference[] {
  const parent = ts.isLiteralTypeNode(name.parent) ? name.parent.parent : name.parent;
  const access = accessOf(parent);
  const variable: Reference = { kind: 'variable', name, whole: name };
  if (access?.member === name) {
    const isComputed = ts.isElementAccessExpression(parent) && ts.isIdentifier(name);
    if (isComputed) return [variable];
    return [{ kind: 'member', name, whole: parent, object: access.object }];
  }
  if (ts.isImportSpecifier(parent) || ts.isExportSpecifier(parent))
    return (parent.propertyName ?? parent.name) === name ? [{ kind: 'specifier', name, whole: parent }] : [];
  if (ts.isImportClause(parent)) return [{ kind: 'specifier', name, whole: parent }];
  if (ts.isBindingElement(parent) && (parent.propertyName ?? parent.name) === name) {
    const isNamed = ts.isObjectBindingPattern(parent.parent) && !parent.dotDotDotToken;
    return [isNamed ? { kind: 'destructured', name, whole: parent } : { kind: 'definition', name, whole: name }];
  }
  if (nameOf(parent) !== name) return ts.isIdentifier(name) ? [variable] : [];
  const holder = parent.parent;
  if (!ts.isObjectLiteralExpression(holder) && !ts.isJsxAttributes(holder))
    return [{ kind: 'definition', name, whole: name }];
  const key: Reference = { kind: 'key', name, whole: name, holder };
  return ts.isShorthandPropertyAssignment(parent) ? [variable, key] : [key];
}

export function isTypePosition({ whole }: Reference): boolean {
  const { parent } = whole;
  if (!ts.isExpressionWithTypeArguments(parent)) return ts.isTypeReferenceNode(parent) || ts.isImportTypeNode(parent);
  const clause = parent.parent;
  return (
    ts.isHeritageClause(clause) &&
    (clause.token === ts.SyntaxKind.ImplementsKeyword || ts.isInterfaceDeclaration(clause.parent))
  );
}

/** The string that names the module of an import or export clause. */
export function specifierOf(clause: ts.Node): ts.Node | undefined {
  const isStatement = (node: ts.Node) => ts.isImportDeclaration(node) || ts.isExportDeclaration(node);
  return ancestorOf(clause, isStatement)?.moduleSpecifier;
}

/** The name that a reference gives to what it refers to: within the file, and to files that import this one. */
export function passedOnAs(reference: Reference): { binds?: string | undefined; exports?: string | undefined } {
  const { whole } = reference;
  if (ts.isExportSpecifier(whole)) return { exports: textOf(whole.name) };
  if (isBinding(reference)) return { binds: textOf(nameOf(whole)) };
  const value = outermostWrapper(whole);
  const { parent } = value;
  if (ts.isExportAssignment(parent)) return { exports: 'default' };
  if (ts.isVariableDeclaration(parent) && parent.initializer === value) return { binds: textOf(parent.name) };
  return ts.isImportEqualsDeclaration(parent) ? { binds: parent.name.text } : {};
}

/** It only gives the API a name, and so is never a call of it. */
export function isBinding({ kind }: Reference): boolean {
  return kind === 'specifier' || kind === 'destructured';
}
