import * as ts from 'typescript/ast';
import { SymbolFlags } from 'typescript/sync';
import { hasWord } from '../../core/text.js';
import type { ApiTypes } from './api-types.js';
import { accessOf, ancestorOf, findLastName, textOf } from './nodes.js';
import type { Reference } from './references.js';
import { namesIn } from './script.js';

/** Two variables may be given each other. */
const LONGEST_WAY = 8;
const { InKeyword, InstanceOfKeyword, IfStatement, PrefixUnaryExpression, BinaryExpression, ConditionalExpression } =
  ts.SyntaxKind;
const TESTS = [InKeyword, InstanceOfKeyword];
/** Where the result of a call may be a condition. */
const ASKS = [IfStatement, PrefixUnaryExpression, BinaryExpression, ConditionalExpression];

/**
 * Whether the code itself names the type of what holds a member. That type then stays through an upgrade, where
 * one that a library's function gives or takes may become another.
 */
export function hasWrittenHolder(types: ApiTypes, reference: Reference): boolean {
  if (reference.kind === 'member') return isTyped(types, reference.object, 0) && !mayBeNarrowed(reference.object);
  if (reference.kind === 'destructured') return declaresType(types, reference.whole.parent.parent, 0);
  return reference.kind !== 'key' || isExpectedAsType(reference.holder);
}

/** Code that is already mended may first test the value, by a guard that only the new version has. */
function mayBeNarrowed(value: ts.Node): boolean {
  const name = textOf(findLastName(value));
  const { pos } = ancestorOf(value, ts.isFunctionLikeDeclaration) ?? value.getSourceFile();
  return namesIn(value.getSourceFile(), name ?? '')
    .map((use) => (accessOf(use.parent)?.member === use ? use.parent : use))
    .some((use) => pos <= use.pos && use.end <= value.pos && isTested(use));
}

function isTested(use: ts.Node): boolean {
  const { parent } = use;
  if (ts.isBinaryExpression(parent)) return TESTS.includes(parent.operatorToken.kind);
  return ts.isCallExpression(parent) && parent.expression !== use && ASKS.includes(parent.parent.kind);
}

function isTyped(types: ApiTypes, node: ts.Node, steps: number): boolean {
  if (ts.isNewExpression(node)) return true;
  if (ts.isAsExpression(node) || ts.isTypeAssertion(node)) return isSpelledOut(node.type);
  if (ts.isTypeNode(node)) return isSpelledOut(node);
  if (ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) || ts.isElementAccessExpression(node))
    return isTyped(types, node.expression, steps);
  const found = types.symbolAt(findLastName(node));
  const { flags = 0, valueDeclaration } = (found && types.linksOf(found).at(-1)) ?? {};
  if (flags & SymbolFlags.Class) return true;
  const declaration = valueDeclaration && !types.isInstalled(valueDeclaration) && valueDeclaration.resolve();
  return !!declaration && steps < LONGEST_WAY && declaresType(types, declaration, steps + 1);
}

function declaresType(types: ApiTypes, declaration: ts.Node, steps: number): boolean {
  const { type, initializer } = declaration as Partial<ts.VariableDeclaration>;
  const loop = declaration.parent.parent;
  const given = initializer ?? (loop && ts.isForOfStatement(loop) ? loop.expression : undefined);
  return type ? isSpelledOut(type) : given !== undefined && isTyped(types, given, steps);
}

function isExpectedAsType({ parent }: ts.Node): boolean {
  if (ts.isArrayLiteralExpression(parent) || ts.isParenthesizedExpression(parent) || ts.isConditionalExpression(parent))
    return isExpectedAsType(parent);
  const holder = ts.isReturnStatement(parent) ? ancestorOf(parent, ts.isFunctionLikeDeclaration) : parent;
  return isSpelledOut((holder as Partial<ts.VariableDeclaration> | undefined)?.type);
}

/** A type that is taken from a value changes with it. */
function isSpelledOut(type: ts.Node | undefined): boolean {
  return type !== undefined && !hasWord(type.getText(), 'typeof');
}
