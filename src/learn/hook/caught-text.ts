import type { WrittenPattern } from '../../core/rules/rule.js';
import { countWhile } from '../../core/sorted.js';
import { clip } from '../../core/text.js';
import { BREAK } from './call-lines.js';
import { matchCall } from './match-call.js';

const LINE_CHARS = 1000;

/**
 * A written file is one long line, of which a judge needs the path and what the patterns caught. A match need not span that,
 * as with a lookahead, so this looks for the fewest lines that still match, and shows `around` more at both their ends.
 */
export function caughtText(patterns: readonly WrittenPattern[], call: string, around = 4): string {
  const [path = '', ...lines] = call.split(BREAK);
  const isCaught = (from: number, to: number) =>
    matchCall(patterns, { tool: 'Write', lines: [path + BREAK + lines.slice(from, to).join(BREAK)] }) === 'hit';
  const indexes = [...lines.keys()];
  const last = countWhile(indexes, (index) => !isCaught(0, index + 1));
  const first = countWhile(indexes, (index) => index < last && isCaught(index + 1, last + 1));
  const isShown = (index: number) => [first, last].some((end) => Math.abs(index - end) <= around);
  const shown = lines.flatMap((line, index) =>
    isShown(index) ? clip(line, LINE_CHARS) : index === 0 || isShown(index - 1) ? '…' : [],
  );
  return [path, ...shown].join(BREAK);
}
