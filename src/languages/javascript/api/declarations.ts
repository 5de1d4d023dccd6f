import * as ts from 'typescript/ast';
import type { NodeHandle } from 'typescript/sync';
import { oncePer } from '../../../core/maps.js';
import { hasWord, oneLine } from '../../../core/text.js';
import type { CallForm } from '../../package-api.js';
import { ancestorOf, deprecationOf, textOf } from '../nodes.js';

// What the text of a declaration says, without a question to the checker.

const LONGEST_HEAD = 1000;

export function resolveAll(handles: readonly NodeHandle[]): ts.Node[] {
  return handles.flatMap((handle) => handle.resolve() ?? []);
}

/** Without its comments, and without the body of a class, an interface or a function. */
export function printHead(node: ts.Node): string {
  const { body, members } = node as { body?: ts.Node; members?: { pos: number } };
  const start = node.getStart();
  const end = Math.min(body?.pos ?? members?.pos ?? node.end, start + LONGEST_HEAD);
  const text = node.getSourceFile().text.slice(start, end);
  return oneLine(text.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, ' '))
    .replace(/^(?:(?:export|declare|default) )+/, '')
    .replace(/\s*[{;,]$/, '');
}

/** The words of the `@deprecated` tag, if each of these declarations has one. */
export function readDeprecation(nodes: readonly ts.Node[]): string | undefined {
  const [first] = nodes;
  const tag = nodes.every(mayBeTagged) && nodes.every(deprecationOf) && deprecationOf(first);
  if (!tag) return undefined;
  const text = tag.getText().replace(/^@deprecated|\*\/\s*$|^\s*\*+/gm, '');
  return oneLine(text.replace(/\{@link(?:code|plain)?\s+([^\s|}]+)[^}]*\}/g, '`$1`'));
}

/** Decoding a comment costs more than a look at its text. A variable or an exported name may have its statement's tag. */
function mayBeTagged(node: ts.Node): boolean {
  const isListed = ts.isVariableDeclaration(node) || ts.isExportSpecifier(node) || ts.isNamespaceExport(node);
  return isListed || node.getSourceFile().text.slice(node.pos, node.end).includes('@deprecated');
}

/** Whether its type is written as a primitive, a literal or a union of those. */
export function hasPlainType(declaration: ts.Node): boolean {
  const { StringKeyword, NumberKeyword, BooleanKeyword, UndefinedKeyword, LiteralType } = ts.SyntaxKind;
  const kinds = [StringKeyword, NumberKeyword, BooleanKeyword, UndefinedKeyword, LiteralType];
  const isPlain = (type: ts.Node): boolean =>
    ts.isUnionTypeNode(type) ? type.types.every(isPlain) : kinds.includes(type.kind);
  const isProperty = ts.isPropertySignatureDeclaration(declaration) || ts.isPropertyDeclaration(declaration);
  return isProperty && declaration.type !== undefined && isPlain(declaration.type);
}

/** Whether it is a property that is no function, and whose type is written with a type parameter from around it. */
export const hasGenericType = oncePer((declaration: ts.Node): boolean => {
  const isProperty = ts.isPropertySignatureDeclaration(declaration) || ts.isPropertyDeclaration(declaration);
  const type = isProperty ? declaration.type : undefined;
  if (!type || ts.isFunctionTypeNode(type)) return false;
  const around = (node: ts.Node | undefined): string[] =>
    node
      ? [
          ...[...((node as Partial<ts.FunctionDeclaration>).typeParameters ?? [])].map(({ name }) => name.text),
          ...around(node.parent),
        ]
      : [];
  return around(declaration).some((name) => hasWord(type.getText(), name));
});

/** A module that adds to another does so only for the code that imports it. */
export function isInAugmentation(node: ts.Node): boolean {
  const name = ancestorOf(node, ts.isModuleDeclaration)?.name;
  return !!name && ts.isStringLiteral(name) && node.getSourceFile().externalModuleIndicator !== undefined;
}

export function listParameters(signature: ts.Node): ts.ParameterDeclaration[] {
  const { parameters = [] } = signature as Partial<ts.FunctionDeclaration>;
  return [...parameters].filter(({ name }) => textOf(name) !== 'this');
}

/** A type parameter of the owner may be given as `void`, and a conditional type may come to it. */
function mayBeVoid(type: ts.Node | undefined, signature: ts.Node): boolean {
  if (!type) return false;
  if (ts.isUnionTypeNode(type)) return type.types.some((one) => mayBeVoid(one, signature));
  if (ts.isConditionalTypeNode(type) || ts.isIndexedAccessTypeNode(type)) return true;
  const written = type.getText();
  for (let owner = signature.parent; owner; owner = owner.parent)
    if ((owner as Partial<ts.ClassDeclaration>).typeParameters?.some(({ name }) => name.text === written)) return true;
  return written === 'void';
}

export function readCallForm(signature: ts.Node, takesFunction: (parameter: ts.Node) => boolean | undefined): CallForm {
  const parameters = listParameters(signature);
  return {
    parameters: parameters
      .filter(({ dotDotDotToken }) => !dotDotDotToken)
      .map((parameter, index) => ({
        name: textOf(parameter.name) ?? `argument ${index + 1}`,
        isRequired: !parameter.questionToken && !parameter.initializer,
        mayBeVoid: mayBeVoid(parameter.type, signature),
        by: 'position',
        takesFunction: () => takesFunction(parameter),
      })),
    isVariadic: parameters.some(({ dotDotDotToken }) => dotDotDotToken),
    typeArguments: countTypeParameters(ts.isConstructorDeclaration(signature) ? signature.parent : signature),
  };
}

/** Those without a default, and all. */
export function countTypeParameters(declaration: ts.Node): [number, number] {
  const all = [...((declaration as Partial<ts.FunctionDeclaration>).typeParameters ?? [])];
  return [all.filter(({ defaultType }) => !defaultType).length, all.length];
}
