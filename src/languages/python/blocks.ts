import type { Source } from '../../core/evidence/source.js';
import { oneLine } from '../../core/text.js';
import { type Heading, outlineOf } from '../../sources/outline.js';

/** A paragraph, or one item of a list without the items below it. */
export interface Block {
  first: number;
  last: number;
  indent: number;
  isItem: boolean;
  /** On one line, without its bullet. */
  text: string;
}

const BULLET = /^(\s*)[*+-]\s+/;

export function blocksOf(source: Source, heading: Heading): Block[] {
  const { kinds } = outlineOf(source);
  const blocks: Block[] = [];
  for (let line = heading.line + 1; line <= heading.lastLine; line++) {
    const text = source.lines[line - 1] ?? '';
    if (kinds[line - 1] !== 'prose' && kinds[line - 1] !== 'table') continue;
    const open = blocks.at(-1);
    if (open?.last === line - 1 && !BULLET.test(text))
      Object.assign(open, { last: line, text: `${open.text} ${oneLine(text)}` });
    else
      blocks.push({
        first: line,
        last: line,
        indent: text.search(/\S/),
        isItem: BULLET.test(text),
        text: oneLine(text.replace(BULLET, '')),
      });
  }
  return blocks;
}

/** What the nearest telling heading says of the entries below it. */
export function fateUnder({ title, ancestors }: Heading): 'removed' | 'deprecated' | undefined {
  const path = [...ancestors, title];
  if (path.some((one) => /\bC[- ]API\b/.test(one))) return undefined;
  const telling =
    path.findLast((one) => /\b(?:deprecat|remov|new\b|added\b|improve|porting|undeprecat|restored)/i.test(one)) ?? '';
  if (/^(?:.* )?(?:deprecat|pending remov|future remov)/i.test(telling)) return 'deprecated';
  return /\bremov/i.test(telling) ? 'removed' : undefined;
}
