import type MarkdownIt from 'markdown-it';
import { normaliseNewlines, splitLines } from '../core/text.js';
import { requirePackage } from '../store/environment.js';

/** A block that holds text, at any depth of lists and quotes. Lines count from 0, and `end` is the line after it. */
export interface MarkdownBlock {
  kind: 'heading' | 'paragraph' | 'row' | 'fence' | 'comment';
  start: number;
  end: number;
  /** A heading's title, or the code inside a fence. */
  content: string;
  /** What follows a fence's opening marks. */
  info: string;
  /** Of a heading, from 1. */
  level: number;
  /** Whether a fence has its closing marks. */
  isClosed: boolean;
}

const KINDS: Record<string, MarkdownBlock['kind']> = {
  heading_open: 'heading',
  paragraph_open: 'paragraph',
  tr_open: 'row',
  fence: 'fence',

  html_block: 'comment',
};

let parser: MarkdownIt | undefined;

export function markdownBlocks(text: string): MarkdownBlock[] {
  parser ??= blockParser();
  const lines = normaliseNewlines(text).split('\n');
  const nextFence = lines.map(() => lines.length);
  for (let line = lines.length - 1, next = lines.length; line >= 0; nextFence[line--] = next)
    if (/^\s*(?:`{3,}[^`]*$|~{3})/.test(lines[line] ?? '')) next = line;
  return parser.parse(text, { nextFence }).flatMap(({ type, map, content, info, tag }, index, tokens) => {
    if (!KINDS[type] || !map) return [];
    const [start, end] = map;
    // A heading in a quote, or behind a list marker, opens no section.
    const kind =
      type === 'heading_open' && /^\s*(?:>|[-*+] |\d+[.)] +#)/.test(lines[start] ?? '') ? 'paragraph' : KINDS[type];
    const own = kind === 'heading' ? (tokens[index + 1]?.content ?? '') : content;
    const isClosed = kind === 'fence' && splitLines(content).length === end - start - 2;
    return { kind, start, end, content: own, info: info.trim(), level: Number(tag.slice(1)), isClosed };
  });
}

/**
 * CommonMark, but as MDX and MkDocs write it: indentation alone makes no code, a fence may be indented by any amount, and
 * of raw HTML only comments are blocks. Otherwise a component or an admonition would hide the Markdown inside it.
 */
function blockParser(): MarkdownIt {
  const Parser: typeof MarkdownIt = requirePackage('markdown-it');
  const markdown = new Parser({ html: true }).disable(['inline', 'code', 'reference']);
  const { ruler } = new Parser().block;
  ruler.enableOnly(['fence', 'html_block', 'paragraph']);
  const [fence, htmlBlock, paragraph] = ruler.getRules('');
  const interrupts = { alt: ['paragraph', 'blockquote', 'list'] };
  markdown.block.ruler.at(
    'fence',
    (state, line, end, silent) => {
      const { blkIndent, sCount } = state;
      if ((sCount[line] ?? 0) - blkIndent >= 4) state.blkIndent = sCount[line] ?? 0;
      const isFence = !!fence?.(state, line, end, silent);
      state.blkIndent = blkIndent;
      return isFence;
    },
    interrupts,
  );
  markdown.block.ruler.at(
    'html_block',
    (state, line, end, silent) =>
      /^\s*<!--(?!.*-->\s*\S)/.test(state.src.slice(state.bMarks[line], state.eMarks[line])) &&
      !!htmlBlock?.(state, line, end, silent),
    interrupts,
  );
  // However far a fence is indented, it ends the paragraph above it.
  markdown.block.ruler.at(
    'paragraph',
    (state, line, end, silent) =>
      !!paragraph?.(state, line, Math.min(end, state.env.nextFence[line + 1] ?? end), silent),
  );
  return markdown;
}
