import { NOTHING_SEEN } from '../../core/evidence/entry.js';
import type { Source } from '../../core/evidence/source.js';
import { outlineOf, titleAt } from '../../sources/outline.js';
import { cutIntoPassages } from '../../sources/passages.js';
import type { ReadEntry } from '../reader.js';
import { hasName, Masks, sentencesOf } from './masking.js';
import type { OpenEntry } from './open-entry.js';
import { MAY_RETIRE } from './words.js';

export interface GuideEntry extends ReadEntry {
  /** It is a stretch between the entries. */
  isPassage?: boolean;
}

const NEEDS_READER = 'It has a name, code or a word of change, and the builtin agent saw no entry in it.';

const CHANGE_STEM =
  /\b(?:chang|break|incompatib|replac|supersed|delet|drop|requir|default|switch|convert|rewrit|updat|disabl|enabl|stop)/i;
const CHANGE_WORD =
  /\b(?:now|instead|must|needs?|moved?|gone|anymore|previously|formerly|used to|(?:un)?support\w*)\b/i;
/** A name without code font, or a flag. */
const BARE_NAME = /\b[a-z]+[A-Z]|[A-Za-z]_[A-Za-z]|(?:^|\s)(?:--|@)[A-Za-z]/;
const HUMPED_NAME = /\b(?!JavaScript|TypeScript|GitHub)[A-Z][a-z]+[A-Z][a-z]/;
/** Below the title, these only show which library the guide is about. */
const INSTALLS = /`?\b(?:(?:npm|pip) install|npm i|(?:yarn|pnpm|poetry|uv) add) [\w@/.=-]+`?/g;
const IMPORTS =
  /^(?:```\w*|(?:const \w+ = require\(|import (?:\* as )?\w+ from )['"][\w@/.-]+['"]\)?;?|import \w+(?: as \w+)?)?$/;

/**
 * The stretches of a guide that lie in no entry, so that every line is accounted for. `opened` are the entries as they
 * were found, and `whyOutside` says of a line why the range of versions leaves it out.
 */
export function findPassages(
  source: Source,
  entries: readonly ReadEntry[],
  opened: readonly OpenEntry[],
  whyOutside: (line: number) => string | undefined,
): GuideEntry[] {
  const isFree = source.lines.map(() => true);
  for (const { lines } of entries) isFree.fill(false, lines[0] - 1, lines[1]);
  const stretches: [number, number][] = [];
  let open: [number, number] | undefined;
  for (const [index, text] of source.lines.entries()) {
    const line = index + 1;
    if (!isFree[index] || (open && whyOutside(line) !== whyOutside(open[0]))) open = undefined;
    if (!isFree[index] || text.trim() === '') continue;
    if (open) open[1] = line;
    else {
      open = [line, line];
      stretches.push(open);
    }
  }

  const mayAnnounce = announcingLines(source, isFree, opened);
  return stretches.flatMap((stretch) => {
    const outside = whyOutside(stretch[0]);
    const parts = outside ? [{ first: stretch[0], last: stretch[1] }] : cutIntoPassages(source, stretch);
    return parts.map(({ first, last }): GuideEntry => {
      const heading = titleAt(source, first) ?? source.label;
      const passage = { source, heading, lines: [first, last] as const, notices: [], isPassage: true };
      if (outside) return { ...passage, setAside: outside };
      return mayAnnounce.slice(first - 1, last).includes(true)
        ? { ...passage, unread: NEEDS_READER }
        : { ...passage, setAside: NOTHING_SEEN, isOpenToModel: true };
    });
  });
}

/** For each free line, whether it may announce a change. Words that only introduce entries were read with those. */
function announcingLines(source: Source, isFree: readonly boolean[], opened: readonly OpenEntry[]): boolean[] {
  const { kinds, headings } = outlineOf(source);
  const masks = new Masks();
  const announces = (masked: string) =>
    hasName(masked) || [MAY_RETIRE, CHANGE_STEM, CHANGE_WORD, BARE_NAME, HUMPED_NAME].some((one) => one.test(masked));
  const maskLines = (first: number, last: number) =>
    masks.mask(source.lines.slice(first - 1, last).join(' '), [first, last]);
  const found = source.lines.map((written, index) => {
    if (!isFree[index] || kinds[index] === 'hidden') return false;
    const isOpening = index + 1 < (headings[1]?.line ?? 0);
    const text = isOpening ? written.replace(INSTALLS, '').trim() : written;
    if (kinds[index] === 'code') return !(isOpening && IMPORTS.test(text));
    return announces(masks.mask(text, [index + 1, index + 1]));
  });
  for (const [index, { line, lastLine, ancestors }] of headings.entries()) {
    const hasSubsections = (headings[index + 1]?.ancestors.length ?? 0) > ancestors.length;
    const isOverEntries = isFree.slice(line, lastLine).includes(false);
    if (isOverEntries || (hasSubsections && (ancestors.length === 0 || !hasName(maskLines(line, line)))))
      found[line - 1] = false;
  }
  const leadIns = new Map(opened.flatMap(({ preamble }) => preamble.cited.map((range) => [range[0], range[1]])));
  for (const [first, last] of leadIns)
    if (!sentencesOf(maskLines(first, last)).slice(0, -1).some(announces)) found.fill(false, first - 1, last);
  return found;
}
