import { lineEndAt, lineStartAt } from '../../core/text.js';
import { kindOf, type Node, spanOf } from '../../languages/syntax.js';
import { type Edit, isKept, type Piece } from '../edits.js';
import { type Grammar, isScript } from './grammars.js';
import type { PlainCode } from './plain-code.js';
import { ratePlace } from './precedence.js';

/** The edit that puts new code in a node's place, with what it needs to mean the same there. `binds` is its precedence. */
export function fitIntoPlace(
  old: Node,
  pieces: readonly Piece[],
  binds: number | undefined,
  { grammar, plain }: { grammar: Grammar; plain: PlainCode },
): Edit {
  const spell = (piece: Piece) =>
    typeof piece === 'string' ? piece : isKept(piece) ? plain.text.slice(piece.start, piece.end) : '_';
  const written = pieces.map(spell).join('');
  const isExpression = binds !== undefined && !/(?:statement|declaration|definition|block)$/.test(kindOf(old));
  const needs = isExpression ? ratePlace(old, grammar) : 0;
  const needsBrackets = isExpression && (binds < needs || isMisread(written, old, grammar));
  const { start, end } = spanOf(old);
  const separator = findSeparator(plain.text[start - 1] ?? '', needsBrackets ? '(' : (written[0] ?? ''), old, grammar);
  const own = pieces.filter((piece) => piece !== '');
  const [only, other] = own;
  // What is kept may get an edit of its own, and then stands in this place.
  const placed = only && !other && isKept(only) ? [{ ...only, needs }] : own;
  if (needsBrackets) return { start, end, pieces: [`${separator}(`, ...own, ')'] };
  return { start, end, pieces: separator ? [separator, ...placed] : placed, binds };
}

/** The edit that deletes a node. An item of a list takes one comma with it, and a line that is left empty goes too. */
export function takeOut(old: Node, text: string): Edit {
  const { start, end } = spanOf(old);
  const lineStart = lineStartAt(text, start);
  const [before, after] = [text.slice(lineStart, start), text.slice(end, lineEndAt(text, end) + 1)];
  if (/^\s*$/.test(before) && /^\s*,?\s*$/.test(after) && (after.includes(',') || kindOf(old.prev()) !== ','))
    return { start: lineStart, end: end + after.length, pieces: [] };
  const following = /^[ \t]*,[ \t]*/.exec(after)?.[0];
  if (following) return { start, end: end + following.length, pieces: [] };
  const previous = old.prev();
  const next =
    old
      .parent()
      ?.children()
      .find((one) => spanOf(one).start >= end) ?? null;
  // Of two items of a tuple, the one that stays needs its comma.
  const comma = kindOf(next) === ',' ? next : kindOf(previous) === ',' && kindOf(old.parent()) !== 'tuple' && previous;
  if (!comma)
    return { start: start - (kindOf(old) === 'jsx_attribute' && text[start - 1] === ' ' ? 1 : 0), end, pieces: [] };
  const [first, last] = comma === next ? [spanOf(old), spanOf(comma)] : [spanOf(comma), spanOf(old)];
  const between = { start: first.end, end: last.start };
  return { start: first.start, end: last.end, pieces: text.slice(between.start, between.end).trim() ? [between] : [] };
}

/** Whether an expression would be taken for a block, a declaration or two statements there. */
function isMisread(written: string, old: Node, grammar: Grammar): boolean {
  if (grammar.endsAtLineBreak) return breaksOpenly(written) && !isInBrackets(old);
  if (!isScript(grammar) || !/^(?:\{|function\b|class\b)/.test(written)) return false;
  return listOpenedBy(old).some(
    (node) => kindOf(node) === 'expression_statement' || (written.startsWith('{') && kindOf(node.prev()) === '=>'),
  );
}

/** What keeps new code that begins with `opening` from joining the code before it. */
function findSeparator(before: string, opening: string, old: Node, grammar: Grammar): string {
  if ((/[+-]/.test(opening) && before === opening) || (/\w/.test(before) && /[\w$]/.test(opening))) return ' ';
  if (!isScript(grammar) || !/[([`+/-]/.test(opening)) return '';
  const statement = listOpenedBy(old).find((node) => kindOf(node) === 'expression_statement');
  const previous = statement?.prev();
  const isInList = /^(?:program|statement_block|switch_case|switch_default)$/.test(kindOf(statement?.parent()));
  return isInList && previous?.isNamed() && !previous.text().endsWith(';') ? ';' : '';
}

/** The node, and those around it that begin with it. */
function listOpenedBy(node: Node): Node[] {
  const parent = node.parent();
  return [node, ...(parent && spanOf(parent).start === spanOf(node).start ? listOpenedBy(parent) : [])];
}

const PYTHON_TOKEN = /("""|''')[\s\S]*?\1|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|\\\n|[()[\]{}\n]/g;

/** Whether Python code has a line break outside all brackets and strings. */
function breaksOpenly(code: string): boolean {
  let depth = 0;
  for (const [token] of code.matchAll(PYTHON_TOKEN)) {
    if (token === '\n' && depth === 0) return true;
    depth += Number(/^[([{]$/.test(token)) - Number(/^[)\]}]$/.test(token));
  }
  return false;
}

function isInBrackets(node: Node): boolean {
  const isOpen = (outer: Node) =>
    /^[([{]$/.test(kindOf(outer.child(0))) ||
    (kindOf(outer) === 'subscript' && spanOf(outer).start < spanOf(node).start);
  return node.ancestors().some(isOpen);
}
