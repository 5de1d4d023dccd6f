import type { Span } from '../../core/text.js';
import { kindOf, type Node, nodeAround, parseAs, partsOf, spanOf } from '../../languages/syntax.js';
import { isWhole } from './compile.js';
import { isDeferred } from './effects.js';
import type { Grammar } from './grammars.js';
import { rateBinding, ratePlace } from './precedence.js';
import { quotePropValues } from './props.js';
import { CAPTURE, withoutDollars } from './shape.js';

/** A token or a capture, in a rewrite or in the code that a shape has matched. */
export interface Item extends Span {
  /** Equal for items that mean the same. That of a capture is the capture as it is written. */
  key: string;
  isCapture: boolean;
}

export interface TemplateItem extends Item {
  text: string;
  /** The white space before it. */
  gap: string;
  /** For a capture: the level of precedence that its place demands, and whether that place may run late or never. */
  needs: number;
  isDeferred: boolean;
  /** It is a bracket before which a comma may stand. */
  closesList: boolean;
  /** It is all of an argument. */
  isArgument: boolean;
  /** The key of the item before it. */
  follows: string;
}

export interface Template {
  items: TemplateItem[];
  /** Its own level of precedence. Undefined if it is no single expression. */
  binds: number | undefined;
}

const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\p{L}\p{N}_$]+|[-+*/%=<>!&|^~?]+|\S/gu;

/** The items of a stretch of text. `captures` lie in it, in order. */
export function listItems(text: string, { start, end }: Span, captures: readonly (Span & { key: string })[]): Item[] {
  const tokensIn = (from: number, to: number) =>
    Array.from(text.slice(from, to).matchAll(TOKEN), ({ 0: token, index }) => ({
      start: from + index,
      end: from + index + token.length,
      key: token.replace(/^'([^"]*)'$/, '"$1"'),
      isCapture: false,
    }));
  return [
    ...captures.flatMap((capture, index) => [
      ...tokensIn(captures[index - 1]?.end ?? start, capture.start),
      { start: capture.start, end: capture.end, key: capture.key, isCapture: true },
    ]),
    ...tokensIn(captures.at(-1)?.end ?? start, end),
  ];
}

/** `isProp` if it takes the place of a JSX prop. */
export function parseTemplate(rewrite: string, grammar: Grammar, isProp: boolean): Template {
  const text = rewrite.trim();
  const named = withoutDollars(isProp ? quotePropValues(text) : text);
  // On its own, an object would be a block, and the braces of a prop would be an object.
  const around = isProp ? (['<a ', ' />'] as const) : (grammar.aroundExpression ?? ['(', ')']);
  const placed = parseAs(grammar.name, around.join(named));
  const isExpression = !isProp && text !== '' && isWhole(placed);
  const [root, shift] = isProp || isExpression ? [placed, around[0].length] : [parseAs(grammar.name, named), 0];
  const nodeAt = ({ start, end }: Span) => nodeAround(root, { start: start + shift, end: end + shift });
  const whole = { start: 0, end: text.length };
  const captures = Array.from(text.matchAll(CAPTURE), ({ 0: key, index }) => ({
    key,
    start: index,
    end: index + key.length,
  }));
  const items = listItems(text, whole, captures).map((item, index, all): TemplateItem => {
    const node = nodeAt(item);
    const isOwnNode = spanOf(node).start === item.start + shift && /identifier$/.test(kindOf(node));
    const place = isOwnNode && !item.key.startsWith('$$$') ? ratePlace(node, grammar) : 0;
    // Two signs in a row would be another operator.
    const isAfterSign = /[+-]/.test(text[item.start - 1] ?? '');
    const unary = grammar.operators.findIndex((row) => row.includes('unary_expression'));
    return {
      ...item,
      text: text.slice(item.start, item.end),
      gap: text.slice(all[index - 1]?.end ?? 0, item.start),
      needs: Math.max(place, isAfterSign ? unary + 1 : 0),
      isDeferred: item.isCapture && isDeferred(node, root),
      closesList: /^[)\]}]$/.test(item.key) && isList(node.parent(), grammar),
      isArgument: /^(?:arguments|argument_list)$/.test(kindOf(node.parent())),
      follows: all[index - 1]?.key ?? '',
    };
  });
  const top = isExpression ? nodeAt(whole) : undefined;
  const isSingle = top && spanOf(top).start === shift && kindOf(top) !== 'sequence_expression';
  return { items, binds: isSingle ? rateBinding(top, grammar) : undefined };
}

function isList(node: Node | null, { lists }: Grammar): boolean {
  return lists.includes(kindOf(node)) && (kindOf(node) !== 'tuple' || partsOf(node).length > 1);
}

/** A list that has captured nothing goes, and takes one comma with it. */
export function withoutEmptyLists(items: readonly TemplateItem[], isEmpty: (key: string) => boolean): TemplateItem[] {
  const left = [...items];
  for (let at = 0; at < left.length; at++) {
    const item = left[at] as TemplateItem;
    if (!item.isCapture || !isEmpty(item.key)) continue;
    if (left[at + 1]?.key === ',') {
      left.splice(at, 2);
      const next = left[at];
      if (next) left[at] = { ...next, gap: item.gap };
    } else if (left[at - 1]?.key === ',') left.splice(--at, 2);
    else left.splice(at, 1);
    at--;
  }
  return left;
}
