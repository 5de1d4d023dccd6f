import type { Span } from '../../core/text.js';
import { kindOf, type Node, parseAs, partsOf, spanOf } from '../../languages/syntax.js';
import { type Grammar, isScript } from './grammars.js';

/** What a shape says nothing about, and so must not depend on. */
export interface Ignored {
  quotes: boolean;
  typeArguments: boolean;
  optionalChains: boolean;
}

/**
 * Code in the one spelling that shapes are matched in: with double quotes, and with blanks in place of comments, trailing
 * commas and what else is ignored. Every offset stays, so a match is also a span of the code as it is written.
 */
export interface PlainCode {
  text: string;
  root: Node;
  /** What was blanked and must outlive a rewrite, in order. */
  kept: (Span & { what: string })[];
}

const anyKind = (kinds: readonly string[]) => kinds.map((kind) => ({ kind }));

export function toPlainCode(
  grammar: Grammar,
  written: string,
  ignored: Ignored,
  root = parseAs(grammar.name, written),
): PlainCode {
  const found = root.findAll({
    rule: {
      any: [
        ...anyKind(grammar.comments),
        ...(grammar.name === 'Tsx' && written.includes('&') ? [{ kind: 'ERROR' }] : []),
        { any: anyKind(grammar.lists), regex: String.raw`[,\n/]\s*[)\]}]$` },
        ...(ignored.quotes ? grammar.strings.map((kind) => ({ kind, regex: "['`]$" })) : []),
        ...(isScript(grammar) && ignored.optionalChains ? [{ kind: 'optional_chain' }] : []),
        ...(isScript(grammar) && ignored.typeArguments
          ? [{ kind: 'type_arguments', inside: { any: anyKind(['call_expression', 'new_expression']) } }]
          : []),
      ],
    },
  });
  if (found.length === 0) return { text: written, root, kept: [] };
  const mended = found.some((node) => kindOf(node) === 'ERROR') ? withoutBareAmpersands(written) : written;
  if (mended !== written) return toPlainCode(grammar, mended, ignored);
  const units = Buffer.from(written, 'utf16le');
  const put = (offset: number, text: string) => units.write(text, 2 * offset, 'utf16le');
  const at = (offset: number) => String.fromCharCode(units.readUInt16LE(2 * offset));
  const kept: PlainCode['kept'] = [];
  const blank = ({ start, end }: Span, what: string) => {
    put(start, written.slice(start, end).replace(/[^\n]/g, ' '));
    kept.push({ start, end, what });
  };
  const lists: Node[] = [];
  for (const node of found) {
    const [kind, { start, end }] = [kindOf(node), spanOf(node)];
    if (start < (kept.at(-1)?.end ?? 0)) continue;
    if (grammar.comments.includes(kind)) blank({ start, end }, 'a comment');
    else if (kind === 'ERROR') continue;
    else if (kind === 'type_arguments') blank({ start, end }, 'type arguments');
    else if (kind === 'optional_chain')
      blank({ start, end: kindOf(node.parent()) === 'member_expression' ? start + 1 : end }, 'an optional chain');
    else if (grammar.lists.includes(kind)) lists.push(node);
    else if (kindOf(node.parent()) !== 'call_expression') put(start, inDoubleQuotes(written.slice(start, end)));
  }
  for (const list of lists) {
    let last = spanOf(list).end - 2;
    while (/\s/.test(at(last))) last--;
    // The comma is what makes a tuple of one.
    if (at(last) === ',' && (kindOf(list) !== 'tuple' || partsOf(list).length > 1)) put(last, ' ');
  }
  const text = units.toString('utf16le');
  return { text, root: text === written ? root : parseAs(grammar.name, text), kept };
}

/**
 * The grammar takes each `&` in an element's text for the start of an entity, where JSX allows a bare one. A `|` parses
 * both there and as an operator, so it shows which of them are text.
 */
function withoutBareAmpersands(written: string): string {
  const bare = /&(?!#?\w+;)/g;
  const texts = parseAs('Tsx', written.replace(bare, '|'))
    .findAll({ rule: { kind: 'jsx_text', regex: '[|]' } })
    .map(spanOf);
  return written.replace(bare, (_, at) => (texts.some(({ start, end }) => start <= at && at < end) ? '_' : '&'));
}

/** A string stays as it is if other quotes would change what it holds. */
function inDoubleQuotes(literal: string): string {
  const [, prefix, quotes = '', content = ''] = /^(\w*)('''|'|`)([^"]*)\2$/.exec(literal) ?? [];
  if (prefix === undefined || (quotes === '`' && /\n|\$\{/.test(content))) return literal;
  const doubled = '"'.repeat(quotes.length);
  return prefix + doubled + content + doubled;
}
