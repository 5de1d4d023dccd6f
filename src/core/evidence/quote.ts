export const QUOTE_ALGORITHM = 'quote-normalisation-v1';

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー、。]`;
const SPACE_IN_UNSPACED_SCRIPT = new RegExp(` (?=${UNSPACED})|(?<=${UNSPACED}) `, 'gu');

/** The one fixed normalisation of space, quotes and markup. Case, words and their order always count. */
export function normaliseQuote(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/[\u00ad\u200b\u2060\ufeff]/g, '')
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replace(/[‐‑‒–—−]/g, '-')
    .replace(/^[ \t]*(?:>[ \t]?)+/gm, '')
    .replace(/!?\[([^[\]]*)\](?:\([^()\s]*(?:\([^()\s]*\))?[^()\s]*\)|\[[^[\]]*\])/g, '$1')
    .replace(/(?::[a-z]+){1,2}:`[~!]?/g, '')
    .replace(/<\/?(?:code|kbd|em|strong|b|i)>/g, '')
    .replace(/\\(?=[_*|<>[\]#`])|[`*]/g, '')
    .replace(/\s+/g, ' ')
    .replace(SPACE_IN_UNSPACED_SCRIPT, '')
    .trim();
}

/** Whether the whole quote stands in the text. "safe to use" does not stand in "unsafe to use". */
export function containsQuote(text: string, quote: string): boolean {
  const haystack = normaliseQuote(text);
  const needle = normaliseQuote(quote);
  if (needle === '') return false;
  const splitsWord = (at: number) =>
    at > 0 && /^[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\w]{2}$/u.test(haystack.slice(at - 1, at + 1));
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + 1)) {
    if (!splitsWord(at) && !splitsWord(at + needle.length)) return true;
  }
  return false;
}
