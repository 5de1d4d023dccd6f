import { type Content, html } from './html.js';

/** Markup of Markdown, reStructuredText and doc comments. The first group that takes part has the words to show. */
const MARKUP: { form: RegExp; isCode: boolean }[] = [
  { form: /!?\[([^[\]]{1,300})\]\([^()\s]{0,500}\)/, isCode: false },
  { form: /`([^`<]{1,300}) <[^`>]{1,500}>`_{1,2}/, isCode: false },
  { form: /(?::[a-z]{1,12}){1,2}:`[~!]?([^`<]{1,400}?)(?: ?<[^`>]{1,400}>)?`/, isCode: true },
  { form: /``(.{1,400}?)``|`([^`]{1,400})`/, isCode: true },
  { form: /\{@link(?:code|plain)? [^{}\s|(]{1,200}(?:\([^(){}]{0,200}\))?[ |]+([^{}]{1,200})\}/, isCode: true },
  { form: /\{@(?:link(?:code|plain)?|code|literal) ([^{}]{1,200})\}/, isCode: true },
  { form: /<(?:code|tt)>(.{1,400}?)<\/(?:code|tt)>/, isCode: true },
  { form: /(?<![\w*])\*\*(?=[\w`])(.{1,300}?)(?<=\S)\*\*/, isCode: false },
];
const ANY_MARKUP = new RegExp(MARKUP.map(({ form }, index) => `(?<kind${index}>${form.source})`).join('|'), 'g');

/** A source's words without their markup. What it marks as code is set as code, and a link is only its text. */
export function withoutMarkup(text: string): Content {
  const parts: Content[] = [];
  let end = 0;
  for (const match of text.matchAll(ANY_MARKUP)) {
    const [, words = ''] = match.slice(1).filter((group) => group !== undefined);
    const { isCode } = MARKUP.find((_, index) => match.groups?.[`kind${index}`]) ?? {};
    parts.push(text.slice(end, match.index), isCode ? html`<code>${words}</code>` : withoutMarkup(words));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
