import type MarkdownIt from 'markdown-it';
import { requirePackage } from '../store/environment.js';

/** A block that holds text, at any depth of lists and quotes. Lines count from 0, and `end` is the line after it. */
export interface MarkdownBlock {
  kind: 'heading' | 'paragraph' | 'row' | 'fence' | 'indented code' | 'comment';
  start: number;
  end: number;
  /** A heading's title, or the code inside a fence. */
  content: string;
  /** What follows a fence's opening marks. */
  info: string;
  /** Of a heading, from 1. */
  level: number;
}

const KINDS: Record<string, MarkdownBlock['kind']> = {
  heading_open: 'heading',
  paragraph_open: 'paragraph',
  tr_open: 'row',
  fence: 'fence',
  code_block: 'indented code',
  html_block: 'comment',
};

let parser: MarkdownIt | undefined;

export function markdownBlocks(text: string): MarkdownBlock[] {
  parser ??= blockParser();
  return parser.parse(text, {}).flatMap(({ type, map, content, info, tag }, index, tokens) => {
    const kind = KINDS[type];
    if (!kind || !map) return [];
    const own = kind === 'heading' ? (tokens[index + 1]?.content ?? '') : content;
    return { kind, start: map[0], end: map[1], content: own, info: info.trim(), level: Number(tag.slice(1)) };
  });
}

/** Of raw HTML, only comments are blocks. Any other tag would hide the Markdown that follows it, as in MDX components. */
function blockParser(): MarkdownIt {
  const Parser: typeof MarkdownIt = requirePackage('markdown-it');
  const markdown = new Parser({ html: true }).disable('inline');
  const { ruler } = new Parser().block;
  ruler.enableOnly('html_block');
  const [htmlBlock] = ruler.getRules('');
  markdown.block.ruler.at(
    'html_block',
    (state, line, end, silent) =>
      /^\s*<!--(?!.*-->\s*\S)/.test(state.src.slice(state.bMarks[line], state.eMarks[line])) &&
      !!htmlBlock?.(state, line, end, silent),
    { alt: ['paragraph', 'reference', 'blockquote'] },
  );
  return markdown;
}
