const FENCED = /(?<=^[ \t]*)(?<fence>`{3,}(?!.*`)|~{3,})[\s\S]*?^[ \t]*\k<fence>[`~]*/;
const SPAN = /(?<ticks>`+)(?!`).*?(?<!`)\k<ticks>(?!`)/;
const ESCAPED = /\\[\\`]/;
const MENTION = /(?<![\p{L}\d/])@(?<path>[\w~./-]*\w)/u;
/** Code is matched only to be passed over: in it, an at sign is text. */
const TOKEN = new RegExp([FENCED, ESCAPED, SPAN, /`+/, MENTION].map(({ source }) => source).join('|'), 'gmu');

/** The files that `@path` makes Claude Code read. */
export function importsOf(text: string): string[] {
  return [...text.matchAll(TOKEN)].flatMap(
    ({ groups, index }) => (/^[\s*_]?$/.test(text[index - 1] ?? '') && groups?.path) || [],
  );
}

/** Puts in backticks whatever could be an import, but for those in `kept`. */
export function withoutImports(text: string, kept: readonly string[] = []): string {
  return text.replace(TOKEN, (token) =>
    token.startsWith('@') && !kept.includes(token.slice(1)) ? `\`${token}\`` : token,
  );
}
