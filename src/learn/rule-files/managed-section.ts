import { escapeRegex } from '../../core/text.js';
import { keepingForm } from './edit-lines.js';
import { importsOf, withoutImports } from './imports.js';

const BEGIN = '<!-- ruleseal:begin -->\n## Learned rules\n';
const END = '<!-- ruleseal:end -->';
const LIST_MARKER = /^\s*(?:[-*+]|\d+[.)])\s+/;

export interface Placed {
  text: string;
  /** What the block took the place of. */
  previous?: string | undefined;
}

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

/** Puts a lesson's words in place of its earlier ones or of `replaces`, or else into the managed section. Undefined if `replaces` is gone. */
export function withBlock(original: string, lessonId: string, patch: string, replaces?: Replaced): Placed | undefined {
  const [opening, closing] = markersOf(lessonId);
  let previous: string | undefined;
  const blockOf = (words: string) => `${opening}\n${withoutImports(words, importsOf(previous ?? ''))}\n${closing}`;
  const text = keepingForm(original, (plain) => {
    const own = blockPattern(lessonId).exec(plain);
    const old = own ?? (replaces === undefined ? null : find(replaces, plain));
    if (!old) return replaces === undefined ? inSection(plain, blockOf(patch)) : plain;
    previous = old[0];
    const words = inFormOf(own?.[1] ?? previous, patch);
    return plain.slice(0, old.index) + blockOf(words) + plain.slice(old.index + previous.length);
  });
  return replaces !== undefined && previous === undefined ? undefined : { text, previous };
}

/** Undoes `withBlock`, to the byte if nothing else has changed. The section goes with its last block. */
export function withoutBlock(original: string, lessonId: string, previous: string | undefined): string {
  return keepingForm(original, (plain) => {
    if (previous !== undefined) return plain.replace(blockPattern(lessonId), () => previous);
    const emptySection = escapeRegex(BEGIN + END);
    return plain
      .replace(new RegExp(String.raw`(?:(?<=\n)\n)?${blockPattern(lessonId).source}(?:\r?\n)?`), '')
      .replace(new RegExp(String.raw`\n\n${emptySection}$|(?:^|\n)${emptySection}\n`), '');
  });
}

/** A skill, an agent or a command is found by its front matter. */
export function newInstructionFile(frontMatter: Record<string, string>, lessonId: string): string {
  const lines = Object.entries(frontMatter).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return `---\n${lines.join('')}---\n\n${markersOf(lessonId).join('\n')}\n`;
}

/** A rule that goes into a list stays an item of it, whoever words it. */
export function inFormOf(model: string, words: string): string {
  const marker = LIST_MARKER.exec(model)?.[0];
  return marker === undefined ? words : marker + words.replace(LIST_MARKER, '');
}

export function hasOnlyFrontMatter(text: string): boolean {
  return text.replace(/^---\r?\n[\s\S]*?\n---/, '').trim() === '';
}

function inSection(text: string, block: string): string {
  const end = text.lastIndexOf(END);
  if (end >= 0) return `${text.slice(0, end)}\n${block}\n${text.slice(end)}`;
  const section = `${BEGIN}\n${block}\n${END}`;
  if (text === '') return `${section}\n`;
  return text.endsWith('\n') ? `${text}\n${section}\n` : `${text}\n\n${section}`;
}

/** An opening marker whose closing one was deleted claims nothing. */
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
