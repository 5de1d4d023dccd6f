import * as ts from 'typescript/ast';
import type { Typing } from '../../package-api.js';
import { listParameters, printHead } from './declarations.js';

/** Any other name of a type is left out, since a package may call its types what it likes. */
const STANDARD = /^(?:Promise|Partial|Required|NonNullable|(?:Async)?Iterable|(?:Readonly)?(?:Array|Set|Map))$/;

/** Of a signature or a property. */
export function readTyping(node: ts.Node): Typing {
  const isProperty =
    ts.isPropertySignatureDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isGetAccessorDeclaration(node);
  return {
    text: printHead(node),
    takes: () => (isProperty ? [node] : listParameters(node)).map(listValues),
    gives: () => (isProperty ? listValues(node) : listAlternatives((node as ts.FunctionDeclaration).type)),
  };
}

function listValues(declaration: ts.Node): string[] {
  const { type, questionToken, postfixToken } = declaration as Partial<
    Record<'type' | 'questionToken' | 'postfixToken', ts.Node>
  >;
  const isOptional = (questionToken ?? postfixToken)?.kind === ts.SyntaxKind.QuestionToken;
  return [...listAlternatives(type), ...(isOptional ? ['undefined'] : [])];
}

function listAlternatives(type: ts.Node | undefined): string[] {
  if (!type) return ['any'];
  if (ts.isParenthesizedTypeNode(type)) return listAlternatives(type.type);
  return ts.isUnionTypeNode(type) ? [...type.types].flatMap(listAlternatives) : [outline(type)];
}

const joined = (parts: readonly string[]) => [...new Set(parts)].sort().join();

function outline(type: ts.Node): string {
  if (ts.isArrayTypeNode(type)) return `Array<${joined(listAlternatives(type.elementType))}>`;
  if (ts.isFunctionTypeNode(type))
    return `(${listParameters(type).map(listValues).map(joined).join(';')})${joined(listAlternatives(type.type))}`;
  if (ts.isTypeLiteralNode(type))
    return `{${joined([...type.members].map((one) => `${printHead(one).split(/\W/, 1)}:${joined(listValues(one))}`))}}`;
  const inner: string[] = [];
  type.forEachChild((child) => void (ts.isTypeNode(child) && inner.push(...listAlternatives(child))));
  if (ts.isTypeReferenceNode(type) || ts.isImportTypeNode(type) || ts.isTypeQueryNode(type)) {
    const name = ts.isTypeReferenceNode(type) ? type.typeName.getText() : '';
    if (STANDARD.test(name)) return `${name}<${joined(inner)}>`;
    return name === 'Readonly' ? joined(inner) : 'named';
  }
  if (ts.isLiteralTypeNode(type) || inner.length === 0) return type.getText().replaceAll('"', "'");
  const parts = joined(inner);
  return parts === 'named' ? parts : `${type.kind}<${parts}>`;
}
