import type { Source, SourceFormat } from '../core/evidence/source.js';
import { remember } from '../core/maps.js';
import { markdownBlocks } from './markdown-blocks.js';

/** `hidden` is what a reader of the rendered page never sees: comments and front matter. */
export type LineKind = 'heading' | 'prose' | 'table' | 'code' | 'hidden' | 'blank';

export interface Heading {
  line: number;
  /** The last line before the next heading of any level. */
  lastLine: number;
  title: string;
  /** The titles above this one, outermost first. */
  ancestors: string[];
}

export interface Outline {
  /** By line, from 0. */
  kinds: LineKind[];
  headings: Heading[];
}

const outlines = new WeakMap<Source['lines'], Outline>();

/** The structure of a source: which lines are what, and under which headings they stand. */
export function outlineOf(source: Source): Outline {
  return remember(outlines, source.lines, () => buildOutline(source.lines, source.format));
}

export function headingAt(source: Source, line: number): Heading | undefined {
  return outlineOf(source).headings.findLast((heading) => heading.line <= line);
}

interface Title {
  index: number;
  level: number;
  text: string;
}

const MARK_UPS: Partial<Record<SourceFormat, typeof markMarkdown>> = {
  rst: markRst,
  asciidoc: markAsciidoc,
  pdf: markPrinted,
  difference: markDifference,
};

function buildOutline(all: readonly string[], format: SourceFormat): Outline {
  if (format === 'declarations') return { kinds: all.map(() => 'code'), headings: [] };
  const frontMatter = all[0] === '---' ? all.indexOf('---', 1) + 1 : 0;
  const lines = all.map((line, index) => (index < frontMatter ? '' : line));
  const kinds = lines.map(kindByLook).fill('hidden', 0, frontMatter);
  const markUp = MARK_UPS[format] ?? markMarkdown;
  const headings: Heading[] = [];
  const open: { level: number; title: string }[] = [];
  for (const { index, level, text } of markUp(lines, kinds)) {
    kinds[index] = 'heading';
    while ((open.at(-1)?.level ?? 0) >= level) open.pop();
    const previous = headings.at(-1);
    if (previous) previous.lastLine = index;
    const title = text.replace(/\{(?:\/\*.{0,300}\*\/|#[^{}]*)\}$/, '').trim();
    headings.push({ line: index + 1, lastLine: lines.length, title, ancestors: open.map((above) => above.title) });
    open.push({ level, title });
  }
  return { kinds, headings };
}

function kindByLook(line: string): LineKind {
  if (line.trim() === '') return 'blank';
  if (/^\[[^\]]+\]:\s/.test(line)) return 'hidden';
  return /^\s*(?:\||\+[-=]{2})/.test(line) ? 'table' : 'prose';
}

/** Each of the functions below corrects `kinds` for its format, and returns the titles. */
function markMarkdown(lines: readonly string[], kinds: LineKind[]): Title[] {
  const marks = { fence: 'code', comment: 'hidden', row: 'table', paragraph: undefined } as const;
  return markdownBlocks(lines.join('\n')).flatMap(({ kind, start, end, level, content }) => {
    if (kind === 'heading') {
      // Text of several lines above a rule opens no section.
      if (content === '' || end - start > 2) return [];
      kinds.fill('hidden', start + 1, end);
      return { index: start, level, text: content };
    }
    const mark = marks[kind];
    if (mark) kinds.fill(mark, start, end);
    return [];
  });
}

/** Markdown as ruleseal writes it, in which no line of a package's text stands alone. */
function markDifference(lines: readonly string[]): Title[] {
  return lines.flatMap((line, index) => {
    const [, marks, text] = /^(#+) (.+)/.exec(line) ?? [];
    return marks && text ? { index, level: marks.length, text } : [];
  });
}

function markAsciidoc(lines: readonly string[], kinds: LineKind[]): Title[] {
  let delimiter: string | undefined;
  return lines.flatMap((line, index) => {
    const opened = delimiter ?? /^(?:(?:-{4,}|\.{4,}|\|={3,})(?=\s*$)|`{3,})/.exec(line)?.[0];
    if (opened) {
      kinds[index] = opened.startsWith('|') ? 'table' : 'code';
      delimiter = line.trim() === delimiter ? undefined : opened;
      return [];
    }
    if (/^(?:\/\/|\[.*\]$|:[\w-]+:(?: |$))/.test(line)) kinds[index] = 'hidden';
    const [, marks, text] = /^(={1,6})\s+(\S.*)$/.exec(line) ?? [];
    return marks && text ? { index, level: marks.length, text: text.trim() } : [];
  });
}

/** reST gives levels to adornments in the order in which it meets them. */
function markRst(lines: readonly string[], kinds: LineKind[]): Title[] {
  markRstCode(lines, kinds);
  const rule = /^([=\-~^"'`#*+.:_])(?:\1{2,}|(?<=[=\-~^])\1)\s*$/;
  const adornments: string[] = [];
  return lines.flatMap((line, index) => {
    const underline = kinds[index] === 'prose' ? rule.exec(lines[index + 1] ?? '')?.[1] : undefined;
    const overlined = rule.test(lines[index - 1] ?? '');
    if (!underline || rule.test(line) || (kinds[index - 1] === 'prose' && !overlined)) return [];
    kinds[index + 1] = 'hidden';
    if (overlined) kinds[index - 1] = 'hidden';
    const adornment = overlined ? underline + underline : underline;
    if (!adornments.includes(adornment)) adornments.push(adornment);
    return { index, level: adornments.indexOf(adornment) + 1, text: line.trim() };
  });
}

const RST_CODE = /^\s*\.\. (?:code|code-block|sourcecode|ipython|doctest|test\w+|parsed-literal|math|raw|plot)::/;

/** A literal block, a code directive and a comment each take all that is indented below them. */
function markRstCode(lines: readonly string[], kinds: LineKind[]): void {
  let open: { indent: number; kind: LineKind } | undefined;
  for (const [index, line] of lines.entries()) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    const goesOnPrompt = /^\s*>>> /.test(line) || (!open && kinds[index - 1] === 'code');
    if (open && indent <= open.indent) open = undefined;
    if (open || goesOnPrompt) kinds[index] = open?.kind ?? 'code';
    else if (RST_CODE.test(line)) open = { indent, kind: 'code' };
    else if (/^\s*\.\.(?: |$)/.test(line)) open = line.includes('::') ? undefined : { indent, kind: 'hidden' };
    else if (line.trimEnd().endsWith('::')) open = { indent: line.search(/[^\s*+-]/), kind: 'code' };
    if (open && line.startsWith('..', indent) && indent === open.indent) kinds[index] = open.kind;
  }
}

/** A printed page has lost its fonts. What is left of its headings are lines in capitals, of which a release is the higher. */
function markPrinted(lines: readonly string[]): Title[] {
  return lines.flatMap((line, index) => {
    const isRelease = /^[A-Z]{2,}(?: [A-Z]+)+ \d+(?:\.\d+)+(?: \w+)?$/.test(line);
    const isTitle = isRelease || /^[A-Z][A-Z -]{3,60}:$|^[A-Z]{4,}(?: [A-Z]{2,}){1,6}$/.test(line);
    return isTitle ? { index, level: isRelease ? 1 : 2, text: line.replace(/:$/, '') } : [];
  });
}

export function titleAt(source: Source, line: number): string | null {
  return headingAt(source, line)?.title ?? null;
}
