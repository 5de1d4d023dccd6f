import { IGNORE_MARK, type IgnoreComment, parseIgnoreComment } from '../core/findings/ignore-comment.js';
import { lineEndAt, lineStartAt } from './code-text.js';
import { Comments } from './languages/comments.js';
import { formsFor } from './languages/table.js';

const OPENER = String.raw`(?:\/\/+|\{?\/\*+|\*|#+|<!--|--|;+|%+)[ \t]*$`;
const ENDS_WITH_OPENER = new RegExp(OPENER);
const IS_ONLY_OPENER = new RegExp(String.raw`^\s*${OPENER}`);
const LONGEST_OPENER = 200;
const LONGEST_COMMENT = 2000;

/**
 * A file's ignore comments, by the start of the line that they speak of: their own, or, for comments that stand
 * alone, the next line that is not one of them. Undefined for a file without any, at the cost of one search.
 */
export function ignoreCommentsOf(text: string, extension: string): Map<number, IgnoreComment[]> | undefined {
  let at = text.indexOf(IGNORE_MARK);
  if (at < 0) return undefined;
  const comments = formsFor(extension) && new Comments(text, extension);
  const byLine = new Map<number, IgnoreComment[]>();
  for (let [lineStart, lineEnd] = [0, -1]; at >= 0; at = text.indexOf(IGNORE_MARK, at + 1)) {
    if (at > lineEnd) [lineStart, lineEnd] = [lineStartAt(text, at), lineEndAt(text, at)];
    const before = text.slice(Math.max(lineStart, at - LONGEST_OPENER), at);
    // In a language whose comments we cannot tell, a usual comment opener has to do.
    const commentEnd = comments ? comments.endOfCommentAt(at) : lineEnd;
    if (commentEnd < 0 || !ENDS_WITH_OPENER.test(before)) continue;
    const end = Math.min(commentEnd, lineEnd);
    const comment = parseIgnoreComment(text.slice(at + IGNORE_MARK.length, Math.min(end, at + LONGEST_COMMENT)));
    const standsAlone = IS_ONLY_OPENER.test(before) && /^\}?\s*$/.test(text.slice(end, lineEnd));
    const together = byLine.get(lineStart) ?? [];
    together.push(comment);
    if (standsAlone) byLine.delete(lineStart);
    byLine.set(standsAlone ? lineEnd + 1 : lineStart, together);
  }
  return byLine;
}
