import type { LineRange } from '../../core/evidence/citation.js';
import { normaliseQuote } from '../../core/evidence/quote.js';
import type { Source } from '../../core/evidence/source.js';
import { type Heading, outlineOf } from '../../sources/outline.js';

/** A heading with the prose below it. Comments and tables are left out: they hold history, not today's status. */
export interface Section {
  heading: Heading;
  paragraphs: { range: LineRange; text: string }[];
}

const SIGNAL = /\b(?:deprecat|remov|obsolet|dropped\b|end-of-life\b)/i;
const REMOVAL = /\b(?:removed|removals?|dropped|end-of-life)\b/i;
const FUTURE_REMOVAL = /\b(?:will|to|may) be removed|\b(?:for|pending|future) removal/gi;
const REVOKED =
  /\b(?:deprecation|removal)s? (?:(?:was|is|has been|were) )?(?:revoked|reverted|reversed|withdrawn|cancell?ed)\b|\bun-?deprecat|\b(?:no longer|not) deprecated\b|^(?:(?:type|status): )?(?:revoked|reinstated|restored)\b|\((?:revoked|reinstated|restored)\)/i;
const STATUS_LINE = /^(?:(?:type|status|stability): ?.{0,60}|\W*(?:deprecated|removed)\b.*)$/i;
const OTHER_KIND_OF_CHANGE =
  /^(?:new|added|additions|changed|improvements?|replacements?|alternatives?|unchanged|features)\b/i;
const STATED =
  /^(?:the |this )?(?:\S+ ){0,4}?(?:is|are|was|were|has been|have been) (?:now )?(?:deprecated|removed|dropped)\b/i;
const NARROWING =
  /\b(?:passing|calling|invoking|using|use of)\b(?:(?!\. ).)*\b(?:with|without|to)\b(?:(?!\. ).)*\b(?:is|are|was|has been) (?:now )?(?:deprecated|removed|no longer)|\b(?:option|argument|parameter|signature|overload)s? (?:\S+ ){0,3}(?:is|are|was|were|has been|have been) (?:now )?(?:deprecated|removed|no longer)|\b(?:deprecated|removed) (?:only )?(?:when|if)\b/i;

export function sectionsOf(source: Source): Section[] {
  const { kinds, headings } = outlineOf(source);
  return headings.map((heading) => {
    const paragraphs: Section['paragraphs'] = [];
    for (let first = heading.line + 1; first <= heading.lastLine; first++) {
      if (kinds[first - 1] !== 'prose') continue;
      let last = first;
      while (last < heading.lastLine && kinds[last] === 'prose') last++;
      const text = normaliseQuote(source.lines.slice(first - 1, last).join('\n'));
      // A word on its own is the caption of something else, such as a folded table.
      if (text.includes(' ') || SIGNAL.test(text) || REVOKED.test(text))
        paragraphs.push({ range: [first, last], text });
      first = last;
    }
    return { heading, paragraphs };
  });
}

export type DeprecationStatus = 'deprecated' | 'removed' | 'revoked';

/**
 * What became of the API that the heading names, by the heading, the opening of the section, or the headings above.
 * The prose can confirm or veto a heading, but never supplies a name.
 */
export function deprecationStatus(
  { heading, paragraphs }: Section,
  names: readonly string[],
): DeprecationStatus | undefined {
  const { title, ancestors } = heading;
  const texts = paragraphs.map(({ text }) => text);
  if ([title, ancestors.at(-1) ?? '', ...texts].some((text) => REVOKED.test(text))) return 'revoked';
  const opening = texts.slice(0, 2);
  const isAboutTheApi = (statement: string) =>
    /^this (?:\w+ )?(?:is|was|has)/i.test(statement) || names.some((name) => statement.includes(name));
  const nearest = [
    title.replace(/`[^`]*`|[\w$]+(?:\.[\w$]+)+|[\w$]+\(/g, ''),
    ...opening.filter((text) => STATUS_LINE.test(text)),
    ...opening.flatMap((text) => STATED.exec(text)?.[0] ?? []).filter(isAboutTheApi),
    ancestors.findLast((ancestor) => SIGNAL.test(ancestor) || OTHER_KIND_OF_CHANGE.test(ancestor)) ?? '',
  ].find((sign) => SIGNAL.test(sign));
  if (nearest === undefined) return undefined;
  return REMOVAL.test(nearest.replace(FUTURE_REMOVAL, '')) ? 'removed' : 'deprecated';
}

/** Whether the opening of the section says that only some ways of calling the API are affected. */
export function isNarrowed({ paragraphs }: Section, hasParameters: boolean): boolean {
  const opening = paragraphs.slice(0, 2).map(({ text }) => text);
  return opening.some(
    (text) => NARROWING.test(text) || (hasParameters && /\b(?:signature|overload|argument|form)s?\b/i.test(text)),
  );
}
