/** Orders by UTF-16 code unit, so that no locale changes an artifact. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** `text.slice` that never cuts a surrogate pair in two. */
export function sliceWhole(text: string, start: number, end: number): string {
  const inPair = (index: number) => index > 0 && (text.charCodeAt(index) & 0xfc00) === 0xdc00;
  return text.slice(inPair(start) ? start - 1 : start, inPair(end) ? end - 1 : end);
}

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${sliceWhole(text, 0, limit - 1)}…`;
}

export function plural(count: number, noun: string): string {
  return `${withCommas(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first call of `toLocaleString` costs some 30 ms. */
export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** The first few items, and how many more there are. */
export function listSome(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A regular expression for any one of `alternatives`, which are regular expressions themselves. */
export function anyOf(alternatives: readonly string[]): string {
  return alternatives.length === 1 ? (alternatives[0] ?? '') : `(?:${alternatives.join('|')})`;
}

/** Whether `word` stands in `text`, and not as part of a longer name. */
export function hasWord(text: string, word: string, ignoreCase = false): boolean {
  if (ignoreCase) return hasWord(text.toLowerCase(), word.toLowerCase());
  // Words seldom repeat, and compiling a regex for each takes longer than the search.
  for (let at = text.indexOf(word); at >= 0 && at < text.length; at = text.indexOf(word, at + 1))
    if (!/[\w$]/.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true;
  return false;
}

/** One argument of a command that we suggest, safe to paste into a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Spells out control and direction characters, which would otherwise steer a terminal or hide text. */
export function printable(text: string): string {
  return text.replace(/(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** Lowercase words joined by hyphens, safe as the name of a file or a branch. Empty if the text has no such word. */
export function slugOf(text: string, most = 48): string {
  const words = text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/['’\p{M}]/gu, '')
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '');
  const whole = words.length > most ? words.slice(0, most + 1).replace(/-[^-]*$/, '') : words;
  return whole.slice(0, most).replace(/-$/, '');
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function countBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Record<string, number> {
  const counts = new Map<string, number>();
  for (const key of Array.from(items, keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([a], [b]) => compareText(a, b)));
}

/** Without the HTML comments, which Markdown hides. */
export function withoutComments(text: string): string {
  return text.replace(/<!--[\s\S]*?-->/g, '');
}

export function normaliseNewlines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** A final newline ends the last line; it does not start another. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function lineEndAt(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

export function lineStartAt(text: string, offset: number): number {
  // Over a line's few characters, this loop is several times quicker than a call of lastIndexOf.
  let start = offset;
  while (start > 0 && text.charCodeAt(start - 1) !== 10) start--;
  return start;
}

/** Offsets into a text. */
export interface Span {
  start: number;
  end: number;
}
