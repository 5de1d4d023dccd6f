import type { Source, SourceFormat } from './source.js';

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
  const outline = outlines.get(source.lines) ?? buildOutline(source.lines, source.format);
  outlines.set(source.lines, outline);
  return outline;
}

export function headingAt(source: Source, line: number): Heading | undefined {
  return outlineOf(source).headings.findLast((heading) => heading.line <= line);
}

function buildOutline(lines: readonly string[], format: SourceFormat): Outline {
  if (format === 'declarations') return { kinds: lines.map(() => 'code'), headings: [] };
  const kinds = classify(lines, format);
  const readTitle = titleReader(lines, kinds, format);
  const headings: Heading[] = [];
  const open: { level: number; title: string }[] = [];
  for (let index = 0; index < lines.length; index++) {
    const found = kinds[index] === 'prose' ? readTitle(index) : undefined;
    if (!found) continue;
    kinds[index] = 'heading';
    while ((open.at(-1)?.level ?? 0) >= found.level) open.pop();
    const previous = headings.at(-1);
    if (previous) previous.lastLine = index;
    const title = found.title.replace(/\{(?:\/\*.*\*\/|#[^{}]*)\}$/, '').trim();
    headings.push({ line: index + 1, lastLine: lines.length, title, ancestors: open.map((above) => above.title) });
    open.push({ level: found.level, title });
  }
  return { kinds, headings };
}

interface Block {
  kind: LineKind;
  endsWith(line: string): boolean;
}

function classify(lines: readonly string[], format: SourceFormat): LineKind[] {
  let block: Block | undefined;
  return lines.map((line, index): LineKind => {
    if (block) {
      const { kind } = block;
      if (block.endsWith(line)) block = undefined;
      return kind;
    }
    block = blockOpenedBy(line, format);
    if (index === 0 && line === '---' && lines.includes('---', 1))
      block = { kind: 'hidden', endsWith: (end) => end === '---' };
    if (block) return block.kind;
    if (line.trim() === '') return 'blank';
    if (/^\s*<!--.*-->\s*$/.test(line) || /^\[[^\]]+\]:\s/.test(line)) return 'hidden';
    return /^\s*(?:\||\+[-=]{2})/.test(line) ? 'table' : 'prose';
  });
}

function blockOpenedBy(line: string, format: SourceFormat): Block | undefined {
  const fence = (format === 'rst' ? null : /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line))?.[1];
  if (fence) return { kind: 'code', endsWith: (end) => end.trim().startsWith(fence) && /^[`~]+$/.test(end.trim()) };
  if (/^\s*<!--/.test(line) && !line.includes('-->')) return { kind: 'hidden', endsWith: (end) => end.includes('-->') };
  if (format === 'asciidoc' && /^(?:-{4,}|\.{4,}|\|={3,})\s*$/.test(line)) {
    return { kind: line.startsWith('|') ? 'table' : 'code', endsWith: (end) => end.trim() === line.trim() };
  }
  return undefined;
}

/** Markdown's `## Title`, AsciiDoc's `== Title`, and the underlined titles of Markdown and reST. */
function titleReader(lines: readonly string[], kinds: LineKind[], format: SourceFormat) {
  const marked = format === 'asciidoc' ? /^(={1,6})\s+(\S.*)$/ : /^ {0,3}(#{1,6})\s+(\S.*)$/;
  const rule = format === 'rst' ? /^([=\-~^"'`#*+.:_])\1{2,}\s*$/ : /^([=-])\1{2,}\s*$/;
  // reST gives levels to adornments in the order in which it meets them.
  const adornments = format === 'rst' ? [] : ['=', '-'];
  return (index: number): { level: number; title: string } | undefined => {
    const line = lines[index] ?? '';
    const [, marks, title] = (format !== 'rst' && marked.exec(line)) || [];
    if (marks && title) return { level: marks.length, title: title.trim().replace(/\s#+$/, '') };
    const underline = format === 'asciidoc' ? undefined : rule.exec(lines[index + 1] ?? '')?.[1];
    const overlined = format === 'rst' && rule.test(lines[index - 1] ?? '');
    if (!underline || rule.test(line) || (kinds[index - 1] === 'prose' && !overlined)) return undefined;
    kinds[index + 1] = 'hidden';
    const adornment = overlined ? `${underline}${underline}` : underline;
    if (!adornments.includes(adornment)) adornments.push(adornment);
    return { level: adornments.indexOf(adornment) + 1, title: line.trim() };
  };
}
