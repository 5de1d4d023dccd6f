import { oneLine, printable } from './text.js';

/** Users' text as a code span, which no backtick, tag or line break inside it can leave. */
export function codeSpan(text: string): string {
  const content = printable(oneLine(text)) || ' ';
  const fence = fenceFor(content, 1);
  const padding = content.startsWith('`') || content.endsWith('`') ? ' ' : '';
  return fence + padding + content + padding + fence;
}

export function codeBlock(text: string, language = ''): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${printable(text)}\n${fence}`;
}

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat(Math.max(shortest, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return `${parts
    .filter(Boolean)
    .map((part) => String(part).trimEnd())
    .join('\n\n')}\n`;
}

/** A model's sentence as one paragraph. Its code spans stay, and nothing else in it can open a block, a tag or a link. */
export function inlineText(text: string): string {
  return printable(oneLine(text))
    .replace(/(?<!`)(`{1,2})(?!`).*?(?<!`)\1(?!`)|[\\`<[\]]/g, (found, span) => (span ? found : `\\${found}`))
    .replace(/^(?:[#>|~=+*_-]|(?<=^\d+)[.)])/, '\\$&');
}
