import { printable } from '../../core/text.js';

/** Markup that we wrote. Any plain string that joins it is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === 'string') return printable(content).replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? '');
  if (typeof content === 'number') return String(content);
  return content ? content.map(markupOf).join('') : '';
}

/** A template whose values stay text, in an element or a quoted attribute. Its own line breaks are dropped. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, index) => part.replace(/\n\s*/g, '') + markupOf(values[index])).join(''));
}
