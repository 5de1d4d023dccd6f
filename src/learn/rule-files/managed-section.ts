import { escapeRegex, oneLine } from '../../core/text.js';
import { keepingForm } from './edit-lines.js';
import { importsOf, withoutImports } from './imports.js';

const BEGIN = '<!-- ruleseal:begin -->\n## Learned rules\n';
const END = '<!-- ruleseal:end -->';
const LIST_MARKER = /^\s*(?:[-*+]|\d+[.)])\s+/;
export const INDEX_LINE = /^\d{3,}\|[^|]+\|/;

/** Words that a block takes the place of. Without a line, it is the first place where they stand. */
export interface Replaced {
  text: string;
  line?: number | undefined;
}

/** Claude Code takes block comments out of an instruction file, so these cost no context. */
export function markersOf(lessonId: string): [opening: string, closing: string] {
  return [`<!-- ruleseal:${lessonId} -->`, `<!-- /ruleseal:${lessonId} -->`];
}

/** A lesson's words as they stand between its markers. Undefined if the markers are gone. */
export function blockIn(text: string, lessonId: string): string | undefined {
  return blockPattern(lessonId).exec(text)?.[1]?.trim();
}

/** The lines between a lesson's markers: the ones that ruleseal wrote, and a person's before and after them. */
function splitBlock(block: string, written: string): Record<'before' | 'ours' | 'after', string[]> {
  // Writing can change a list marker and add backticks, and a formatter can wrap the lines anew.
  const wordsOf = (text: string) => oneLine(text.replace(LIST_MARKER, '').replaceAll('`', ''));
  const lines = block.replace(/\r?\n$/, '').split('\n');
  if (wordsOf(block) === wordsOf(written)) return { before: [], ours: lines, after: [] };
  const left = written.split('\n').map(wordsOf);
  const isOurs = lines.map(
    (line) => left.includes(wordsOf(line)) && left.splice(left.indexOf(wordsOf(line)), 1).length > 0,
  );
  const start = Math.max(0, isOurs.indexOf(true));
  const unlessBlank = (some: string[]) => (some.join('').trim() === '' ? [] : some);
  return {
    before: unlessBlank(lines.slice(0, start)),
    ours: lines.filter((_, index) => isOurs[index]),
    after: unlessBlank(lines.filter((_, index) => index >= start && !isOurs[index])),
  };
}

/** The block without the lines that a person added to it. If they reworded the rule itself, that is the whole block. */
export function ruleIn(block: string, written: string): ReturnType<typeof splitBlock> {
  const parts = splitBlock(block, written);
  const isIntact = parts.before.length + parts.after.length === 0 || parts.ours.length === written.split('\n').length;
  return isIntact && !updaterIn(block) ? parts : { before: [], ours: [block.replace(/\r?\n$/, '')], after: [] };
}

/** The id of another lesson that has updated the words of a block. */
export function updaterIn(block: string): string | undefined {
  return /<!-- ruleseal:(lsn_\w+) -->/.exec(block)?.[1];
}

/**
 * Writes a lesson's words over its own `earlier` ones, or over `replaces`, or else into the managed section. `previous` is
 * what stood there. Undefined if `replaces` is gone.
 */
export function withBlock(
  original: string,
  lessonId: string,
  patch: string,
  { replaces, earlier = '' }: { replaces?: Replaced | undefined; earlier?: string | undefined } = {},
): { text: string; previous: string | undefined } | undefined {
  const [opening, closing] = markersOf(lessonId);
  let previous: string | undefined;
  const blockOf = (words: string) => `${opening}\n${withoutImports(words, importsOf(previous ?? ''))}\n${closing}`;
  const text = keepingForm(original, (plain) => {
    const own = blockPattern(lessonId).exec(plain);
    const old = own ?? (replaces === undefined ? null : find(replaces, plain));
    if (!old) return replaces === undefined ? inSection(plain, blockOf(patch)) : plain;
    const { before, ours, after } = own ? ruleIn(own[1] ?? '', earlier) : { before: [], ours: [old[0]], after: [] };
    previous = before.length + after.length > 0 ? [opening, ...ours, closing].join('\n') : old[0];
    const lines = [...before, blockOf(inFormOf(ours.join('\n'), patch)), ...after];
    return plain.slice(0, old.index) + lines.join('\n') + plain.slice(old.index + old[0].length);
  });
  return replaces !== undefined && previous === undefined ? undefined : { text, previous };
}

/**
 * Undoes `withBlock`, to the byte if nothing else has changed. The section goes with its last block. `kept` are the lines
 * between the markers that a person wrote or reworded, which stay.
 */
export function withoutBlock(
  original: string,
  lessonId: string,
  { patch, previous }: { patch: string; previous?: string | undefined },
): { text: string; kept: string[] } {
  let kept: string[] = [];
  const text = keepingForm(original, (plain) => {
    const { before, after } = splitBlock(blockPattern(lessonId).exec(plain)?.[1] ?? '', patch);
    kept = [...before, ...after].filter((line) => line.trim() !== '');
    const left = [...before, ...(previous === undefined ? [] : [previous]), ...after];
    if (left.length > 0) return plain.replace(blockPattern(lessonId), () => left.join('\n'));
    const emptySection = escapeRegex(BEGIN + END);
    return plain
      .replace(new RegExp(String.raw`(?:(?<=\n)\n)?${blockPattern(lessonId).source}(?:\r?\n)?`), '')
      .replace(new RegExp(String.raw`\n\n${emptySection}$|(?:^|\n)${emptySection}\n`), '');
  });
  return { text, kept };
}

export function toFrontMatter(lines: readonly string[]): string {
  return ['---', ...lines, '---'].join('\n');
}

/** A new file's text without the place of its rule. */
export function frameOf(text: string, lessonId: string): string {
  return oneLine(text.replace(blockPattern(lessonId), ''));
}

/** A rule that goes into a list or an index stays an item of it, whoever words it. */
export function inFormOf(model: string, words: string): string {
  const marker = (LIST_MARKER.exec(model) ?? INDEX_LINE.exec(model))?.[0];
  return marker === undefined ? words : marker + words.replace(LIST_MARKER, '').replace(INDEX_LINE, '');
}

function inSection(text: string, block: string): string {
  const end = text.lastIndexOf(END);
  if (end >= 0) return `${text.slice(0, end)}\n${block}\n${text.slice(end)}`;
  const section = `${BEGIN}\n${block}\n${END}`;
  if (text === '') return `${section}\n`;
  return text.endsWith('\n') ? `${text}\n${section}\n` : `${text}\n\n${section}`;
}

/** If a closing marker was deleted, its opening one must not pair with that of a later copy, and take the text between. */
function blockPattern(lessonId: string): RegExp {
  const [opening, closing] = markersOf(lessonId).map(escapeRegex);
  return new RegExp(String.raw`${opening}\r?\n((?:(?!${opening})[\s\S])*?)${closing}`);
}

function find({ text, line }: Replaced, within: string): RegExpExecArray | null {
  const lines = escapeRegex(text).replaceAll('\n', String.raw`\r?\n`);
  const pattern = new RegExp(`^${lines}$`, line === undefined ? 'm' : 'my');
  if (line !== undefined) pattern.lastIndex = [...within.matchAll(/^|(?<=\n|\r(?!\n))/g)][line - 1]?.index ?? 0;
  return pattern.exec(within);
}
