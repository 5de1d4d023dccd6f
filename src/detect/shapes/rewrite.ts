import { own } from '../../core/json.js';
import { lineStartAt, type Span } from '../../core/text.js';
import { kindOf, type Node, spanOf, unparsedIn } from '../../languages/syntax.js';
import { type Edit, holds, isKept, type Piece } from '../edits.js';
import { type Captured, findChangedEffect } from './effects.js';
import type { Grammar } from './grammars.js';
import { layOut, type Part } from './layout.js';
import { fitIntoPlace, takeOut } from './place.js';
import type { PlainCode } from './plain-code.js';
import { rateBinding } from './precedence.js';
import { listCaptures, nameOfCapture, type Shape } from './shape.js';
import { listItems, type Template, type TemplateItem, withoutEmptyLists } from './template.js';

export interface Rewriting {
  shape: Shape;
  template: Template;
  grammar: Grammar;
  /** The code as it is written, and as it was matched. */
  text: string;
  plain: PlainCode;
}

/** The edit that puts a shape's rewrite in the place of one match, or the end of a sentence that says why there is none. */
export function rewriteMatch(match: Node, rewriting: Rewriting): Edit | string {
  const { shape, template, grammar, text, plain } = rewriting;
  // A pattern passes over what the parser has skipped, and the rewrite would drop that.
  if (unparsedIn(match).length > 0) return 'holds code that could not be parsed';
  const span = spanOf(match);
  const captured = readCaptures(match, shape);
  const isImported = (key: string) => own(shape.imports ?? {}, nameOfCapture(key)) !== undefined;
  const items = withoutEmptyLists(template.items, (key) => !isImported(key) && !captured.has(key));
  const changed = findChangedEffect(match, [...captured.values()], items);
  if (changed) return changed;
  const parts = layOut(text, listItems(plain.text, span, chooseOutermost(captured, items, span)), items);
  const pieces = parts.flatMap((part) => toPieces(part, match, captured, rewriting));
  const staying = [
    ...pieces.filter(isKept),
    ...parts.flatMap((part) => (typeof part !== 'string' && 'gap' in part ? part.gap : [])),
  ];
  const lost = plain.kept.find((one) => holds(span, one) && !staying.some((kept) => holds(kept, one)));
  if (lost) return `would drop ${lost.what}`;
  if (items.length === 0) return takeOut(match, text);
  // A rewrite that is one capture binds as that does.
  const [only, other] = (items.length === 1 && captured.get(items[0]?.key ?? '')?.nodes) || [];
  return fitIntoPlace(match, pieces, only && !other ? rateBinding(only, grammar) : template.binds, rewriting);
}

/** By the capture as it is written. A list that has captured nothing is absent. */
function readCaptures(match: Node, { rule, constraints = {} }: Shape): Map<string, Captured> {
  const captured = new Map<string, Captured>();
  for (const key of listCaptures({ all: [rule, ...Object.values(constraints)] })) {
    const name = nameOfCapture(key);
    const found = key.startsWith('$$$') ? match.getMultipleMatches(name) : [match.getMatch(name) ?? []].flat();
    const nodes = found.filter((node) => kindOf(node) !== ',');
    const [first, last] = [nodes[0], nodes.at(-1)];
    if (first && last) captured.set(key, { key, nodes, start: spanOf(first).start, end: spanOf(last).end });
  }
  return captured;
}

/** The captures that divide the match among them. Of two that overlap, one that the rewrite uses comes first. */
function chooseOutermost(
  captured: ReadonlyMap<string, Captured>,
  items: readonly TemplateItem[],
  match: Span,
): Captured[] {
  const rank = ({ key, start, end }: Captured) =>
    end - start + (items.some((item) => item.key === key) ? match.end : 0);
  const chosen: Captured[] = [];
  for (const one of [...captured.values()].sort((a, b) => rank(b) - rank(a)))
    if (holds(match, one) && chosen.every(({ start, end }) => end <= one.start || one.end <= start)) chosen.push(one);
  return chosen.sort((a, b) => a.start - b.start);
}

function toPieces(part: Part, match: Node, captured: ReadonlyMap<string, Captured>, rewriting: Rewriting): Piece[] {
  const { shape, template, grammar, text } = rewriting;
  if (typeof part !== 'string' && 'gap' in part) return [part.text];
  if (typeof part === 'string') {
    const isOwnBreak = part.includes('\n') && template.items.some(({ gap }) => gap === part);
    const { start } = spanOf(match);
    const indent = isOwnBreak ? /^[ \t]*/.exec(text.slice(lineStartAt(text, start), start))?.[0] : '';
    return [part.replace(/\n(?!\n)/g, `\n${indent}`)];
  }
  const { item, same } = part;
  if (!item.isCapture) return [same ? { start: same.start, end: same.end } : item.text];
  const { start, end, nodes: [node] = [] } = captured.get(item.key) ?? {};
  if (start === undefined || end === undefined || !node)
    return [own(shape.imports ?? {}, nameOfCapture(item.key)) ?? ''];
  const opensBlock = item.follows === '=>' && text[start] === '{' && kindOf(node) !== 'statement_block';
  const isLoose = opensBlock || rateBinding(node, grammar) < item.needs;
  return isLoose ? ['(', { start, end }, ')'] : [{ start, end, needs: item.needs }];
}
