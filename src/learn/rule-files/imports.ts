import { markdownBlocks } from '../../sources/markdown-blocks.js';

const SPAN = /(?<ticks>`+)(?!`).*?(?<!`)\k<ticks>(?!`)/;
const ESCAPED = /\\[\\`]/;
const MENTION = /(?<![\p{L}\d/])@(?<path>[\w~./-]*\w)/u;
/** Code is matched only to be passed over: in it, an at sign is text. */
const TOKEN = new RegExp([ESCAPED, SPAN, /`+/, MENTION].map(({ source }) => source).join('|'), 'gmu');

/** The files that `@path` makes Claude Code read. */
export function importsOf(text: string): string[] {
  return linesOf(text).flatMap(({ line, isFenced }) =>
    isFenced
      ? []
      : [...line.matchAll(TOKEN)].flatMap(
          ({ groups, index }) => (/^[\s*_]?$/.test(line[index - 1] ?? '') && groups?.path) || [],
        ),
  );
}

/** Puts in backticks whatever could be an import, but for those in `kept`. */
export function withoutImports(text: string, kept: readonly string[] = []): string {
  const quote = (token: string) => (token.startsWith('@') && !kept.includes(token.slice(1)) ? `\`${token}\`` : token);
  return linesOf(text)
    .map(({ line, isFenced }) => (isFenced ? line : line.replace(TOKEN, quote)))
    .join('');
}

function linesOf(text: string): { line: string; isFenced: boolean }[] {
  const fences = markdownBlocks(text).filter(({ isClosed }) => isClosed);
  return text
    .split(/(?<=\n|\r(?!\n))/)
    .map((line, index) => ({ line, isFenced: fences.some(({ start, end }) => start <= index && index < end) }));
}
