import type { NapiConfig } from '@ast-grep/napi';
import { lastNameOf } from '../../core/evidence/check.js';
import { isObject } from '../../core/json.js';
import { oncePer, remember } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { escapeRegex, type Span } from '../../core/text.js';
import type { CodeFile } from '../../languages/code-files.js';
import { isConfirmed, type Occurrence } from '../../languages/occurrence.js';
import { fieldOf, kindOf, type Node, nearest, nodeAround, parseAs, partsOf, spanOf } from '../../languages/syntax.js';
import type { Uses } from '../../languages/uses.js';
import { holds } from '../edits.js';
import type { CompiledShape } from './compile.js';
import { findOrigin } from './origins.js';
import { type PlainCode, toPlainCode } from './plain-code.js';
import { API, findLiterals, listCaptures, needsApi, patternTextOf, type Shape } from './shape.js';
import { hasType } from './types.js';

export interface ShapeMatch {
  node: Node;
  /** The last name of `$API`, if the match has that capture or a value from it. */
  name: (Span & { isConfirmed: boolean }) | undefined;
  /** The type of a capture is not known, or the name may be another module's. */
  isPossible: boolean;
}

export interface Matched {
  plain: PlainCode;
  matches: ShapeMatch[];
  /** The offset of a name that may be part of a match, in code that does not parse. */
  unparsed: number | undefined;
}

/** Code knows a default export by the name of its module. */
export function listNames(symbols: readonly ApiSymbol[]): string[] {
  return [...new Set(symbols.map((one) => lastNameOf(one.name === 'default' ? { ...one, name: undefined } : one)))];
}

/** Matches one shape in a file. Without `uses`, a name counts by its spelling. Undefined if the file cannot have a match. */
export function matchShape(
  shape: Shape,
  compiled: CompiledShape,
  symbols: readonly ApiSymbol[],
  code: CodeFile,
  uses: Uses | undefined,
): Matched | undefined {
  const names = findNames(code, symbols, uses);
  const isAnchored = needsApi(shape);
  const literals = findLiterals(shape.rule);
  if ((isAnchored && names.size === 0) || literals?.every((word) => !code.text.includes(word))) return undefined;
  const plain = readPlain(code, compiled);
  const spellings = [...names.values()].map(({ start, end }) => code.text.slice(start, end));
  const config = listCaptures(shape.rule).includes(`$${API}`) ? spelling(compiled.config, spellings) : compiled.config;
  const nodes = plain.root.findAll(config);
  const matches = nodes.flatMap((node): ShapeMatch | [] => {
    const api = node.getMatch(API);
    const origins = Object.entries(shape.from ?? {}).map(([capture, origin]) => {
      const captured = node.getMatch(capture);
      return captured ? findOrigin(captured, origin, compiled.grammar, (one) => names.get(endOfName(one))) : undefined;
    });
    const name = api ? names.get(endOfName(toOpeningName(api, node))) : origins[0];
    if ((api && !name) || origins.includes(undefined)) return [];
    const typed = Object.entries(shape.types ?? {}).map(([capture, wanted]) => {
      const captured = node.getMatch(capture);
      return captured ? hasType(captured, wanted, compiled.grammar, name?.uses ?? []) : true;
    });
    return typed.includes(false) ? [] : { node, name, isPossible: typed.includes(undefined) || isTakenElsewhere(name) };
  });
  const matched = new Set(matches.map(({ name }) => name?.end));
  const open = isAnchored
    ? [...names.values()].filter(({ end, uses }) => !matched.has(end) && uses[0]?.role !== 'import')
    : code.placesOf(literals ?? []);
  return { plain, matches, unparsed: findUnparsed(plain, open, !isAnchored && !literals) };
}

interface Name extends Span {
  isConfirmed: boolean;
  uses: Occurrence[];
}

/** By their end, the names that are the API or may be. One that a resolver has not listed is neither, if it could read the line. */
function findNames(code: CodeFile, symbols: readonly ApiSymbol[], uses: Uses | undefined): Map<number, Name> {
  const names = new Map<number, Name>();
  const listed = uses?.covers(code.path) ? uses.in(code.path) : undefined;
  for (const use of listed ?? []) {
    if (use.resolution.verdict === 'FALSE_POSITIVE' || (use.isElsewhere && !use.isPlausible)) continue;
    const name = remember(names, use.span.end, () => ({ ...use.span, isConfirmed: false, uses: [] }));
    name.isConfirmed ||= isConfirmed(use);
    name.uses.push(use);
  }
  const unread = listed ? (uses?.unparsedIn(code.path) ?? []) : [[1, Infinity] as const];
  if (unread.length === 0) return names;
  const judged = new Set(listed?.map(({ span }) => span.end));
  for (const span of code.placesOf(listNames(symbols))) {
    const { line } = code.positionOf(span.start);
    if (!judged.has(span.end) && unread.some(([first, last]) => first <= line && line <= last))
      names.set(span.end, { ...span, isConfirmed: false, uses: [] });
  }
  return names;
}

function isTakenElsewhere(name: Name | undefined): boolean {
  return name?.uses.some(({ isElsewhere }) => isElsewhere) ?? false;
}

/** An element spells its name twice, and a capture keeps the last. The use is where the element opens. */
function toOpeningName(api: Node, match: Node): Node {
  const opening = kindOf(api.parent()) === 'jsx_closing_element' ? api.parent()?.parent()?.child(0) : undefined;
  return (opening && holds(spanOf(match), spanOf(opening)) && fieldOf(opening, 'name')) || api;
}

/** Each match costs a trip out of the parser, and `$API($$$)` alone matches every call. */
function spelling(config: NapiConfig, names: readonly string[]): NapiConfig {
  // The regex is compiled for each file, and one that knows the letters of all scripts takes long to compile.
  const regex = `(?:^|[^[:word:]$])(?:${[...new Set(names)].map(escapeRegex).join('|')})(?:$|[^[:word:]$])`;
  const given = config.constraints?.[API];
  const constraints = { ...config.constraints, [API]: { all: [{ regex }, ...(given ? [given] : [])] } };
  return { rule: narrowApi(config.rule, regex) as NapiConfig['rule'], constraints };
}

/** ast-grep tries a constraint only on the first node that a capture took, so a lone `$API` must itself pass over other names. */
function narrowApi(rule: unknown, regex: string): unknown {
  if (Array.isArray(rule)) return rule.map((one) => narrowApi(one, regex));
  if (!isObject(rule)) return rule;
  const inner = Object.fromEntries(Object.entries(rule).map(([key, value]) => [key, narrowApi(value, regex)]));
  return patternTextOf(rule) === `$${API}` ? { ...inner, all: [inner.all ?? [], { regex }].flat() } : inner;
}

const WRAPPER =
  /^(?:parenthesized_expression|non_null_expression|as_expression|await_expression|generic_type|subscript)$/;

/**
 * Brackets, casts and type arguments may follow the name, and a member may be named by a string. In `await f<T>()`, the
 * grammar takes `await f` for the callee.
 */
function endOfName(node: Node): number {
  const kind = kindOf(node);
  const inner = kind === 'subscript_expression' ? fieldOf(node, 'index') : WRAPPER.test(kind) && partsOf(node)[0];
  return inner ? endOfName(inner) : spanOf(node).end - Number(kind === 'string');
}

/** The shapes of all rules look at one file in turn, so its trees are kept until the next file comes. */
let last: { text: string; roots: Map<string, Node>; plain: Map<string, PlainCode> } | undefined;

function readPlain({ text }: CodeFile, { grammar, ignored }: CompiledShape): PlainCode {
  if (last?.text !== text) last = { text, roots: new Map(), plain: new Map() };
  const root = remember(last.roots, grammar.name, () => parseAs(grammar.name, text));
  return remember(last.plain, JSON.stringify([grammar.name, ignored]), () => toPlainCode(grammar, text, ignored, root));
}

const STATEMENT = /(?:statement|declaration|definition|^program|^module)$/;

const listFaults = oncePer((root: Node) => root.findAll({ rule: { kind: 'ERROR' } }).map(spanOf));

/** A fault counts only in the statement of a name, since a grammar may lack some new syntax that is far from any use. */
function findUnparsed({ root }: PlainCode, names: readonly Span[], isAnywhere: boolean): number | undefined {
  const faults = names.length > 0 || isAnywhere ? listFaults(root) : [];
  if (isAnywhere || faults.length === 0) return faults[0]?.start;
  return names.find(({ start, end }) => {
    const node = nodeAround(root, { start, end });
    // A name in a comment lies between the tokens of the plain code.
    if (!node.isLeaf() && kindOf(node) !== 'ERROR') return false;
    const around = spanOf(nearest(node, STATEMENT) ?? root);
    return faults.some((fault) => fault.start < around.end && around.start < fault.end);
  })?.start;
}
