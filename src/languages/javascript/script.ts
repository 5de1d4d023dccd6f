import * as ts from 'typescript/ast';
import { groupBy, oncePer, remember } from '../../core/maps.js';
import { countWhile } from '../../core/sorted.js';
import { escapeRegex } from '../../core/text.js';
import { descendantsOf, hasContent, textOf, unwrap } from './nodes.js';

interface ScriptIndex {
  names: Map<string, ts.Node[]>;
  /** Every name and string. Until it is made, `names` has only those that were asked for. */
  written?: ts.Node[];
  specifiers?: ts.Node[];
  filledTags?: ts.JsxOpeningElement[];
}

/** A closing tag that is not HTML's. */
export const COMPONENT_END = /<\/\s*(?:[^\sa-z>]|[\w$]+\.)/g;

/** For more names than these, one pass over the whole file is quicker than a search for each. */
const FEW_NAMES = 20;

const indexOf = oncePer((_file: ts.SourceFile): ScriptIndex => ({ names: new Map() }));

function writtenIn(file: ts.SourceFile): ts.Node[] {
  const index = indexOf(file);
  if (index.written) return index.written;
  index.written = descendantsOf(file).filter(isWritten);
  index.names = groupBy(index.written, (node) => textOf(node) ?? '');
  index.names.set(
    'default',
    index.written.filter((node) => textOf(node) === 'default' || ts.isImportClause(node.parent)),
  );
  return index.written;
}

/** The names and strings with that text. Under `default` stand also the names that default imports bind. */
export function namesIn(file: ts.SourceFile, name: string): ts.Node[] {
  const index = indexOf(file);
  if (name === 'default' || index.names.size > FEW_NAMES) writtenIn(file);
  return remember(index.names, name, () => {
    if (index.written) return [];
    // An escape can spell any name.
    const places = Array.from(file.text.matchAll(new RegExp(`${escapeRegex(name)}|\\\\`, 'g')), (one) => one.index);
    return nodesAround(file, places).filter((node) => textOf(node) === name && isWritten(node));
  });
}

/** The strings that name a module to load. */
export function specifiersIn(file: ts.SourceFile): ts.Node[] {
  const index = indexOf(file);
  index.specifiers ??= writtenIn(file).filter((node) => !ts.isIdentifier(node) && isSpecifier(node));
  return index.specifiers;
}

/** The opening tags of the components that have content. */
export function filledTagsIn(file: ts.SourceFile): ts.JsxOpeningElement[] {
  const index = indexOf(file);
  const closings = () => Array.from(file.text.matchAll(COMPONENT_END), (one) => one.index);
  index.filledTags ??= nodesAround(file, closings())
    .filter(ts.isJsxElement)
    .map(({ openingElement }) => openingElement)
    .filter((tag) => hasContent(tag) && !/^[a-z][^.]*$/.test(tag.tagName.getText()));
  return index.filledTags;
}

/** Types in JSDoc comments are nodes too. */
function isWritten(node: ts.Node): boolean {
  return (
    textOf(node) !== undefined &&
    !ts.isComputedPropertyName(node) &&
    !(node.flags & (ts.NodeFlags.Reparsed | ts.NodeFlags.JSDoc))
  );
}

/** The nodes that hold one of the offsets, which rise. A node is decoded when it is reached, and most never are. */
function nodesAround(file: ts.SourceFile, offsets: readonly number[]): ts.Node[] {
  const holdsOne = ({ pos, end }: ts.Node) => (offsets[countWhile(offsets, (offset) => offset < pos)] ?? end) < end;
  const all: ts.Node[] = [file];
  for (const node of all) node.forEachChild((child) => void (holdsOne(child) && all.push(child)));
  return all;
}

function isSpecifier(literal: ts.Node): boolean {
  const { parent } = literal;
  if (ts.isLiteralTypeNode(parent)) return ts.isImportTypeNode(parent.parent);
  const isClause =
    ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent) || ts.isExternalModuleReference(parent);
  return isClause || loadedBy(parent) === literal;
}

const LOADER =
  /^(?:import|(?:module\.)?require|(?:globalThis\.)?process\??\.getBuiltinModule|jest\.requireActual|vi\.importActual)$/;

/** The argument that names the module, if this is a call that loads one. */
export function loadedBy(node: ts.Node): ts.Node | undefined {
  const isShort = ts.isCallExpression(node) && node.expression.end - node.expression.getStart() < 50;
  return isShort && LOADER.test(node.expression.getText()) ? node.arguments[0] : undefined;
}

function isAssignment(node: ts.Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && /^(?:\|\||\?\?)?=$/.test(node.operatorToken.getText());
}

export function assignmentsTo(file: ts.SourceFile, name: string): ts.BinaryExpression[] {
  return namesIn(file, name).flatMap((node) =>
    isAssignment(node.parent) && node.parent.left === node ? node.parent : [],
  );
}

/** What a file passes on whole: the specifier of each `export *`, and what it assigns to `module.exports`. */
export function reexportsOf({ statements }: ts.SourceFile): ts.Node[] {
  return statements.flatMap((statement): ts.Node | [] => {
    if (ts.isExportDeclaration(statement)) return (!statement.exportClause && statement.moduleSpecifier) || [];
    if (ts.isExportAssignment(statement)) return statement.isExportEquals ? unwrap(statement.expression) : [];
    const assignment = ts.isExpressionStatement(statement) ? statement.expression : statement;
    return isAssignment(assignment) && assignment.left.getText() === 'module.exports' ? unwrap(assignment.right) : [];
  });
}
