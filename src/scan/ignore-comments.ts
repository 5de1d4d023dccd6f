import { remember } from '../core/maps.js';
import { lineEndAt, lineStartAt } from '../core/text.js';
import { Comments } from './comments/comments.js';
import { formsFor } from './comments/table.js';

export const IGNORE_MARK = 'ruleseal-ignore';

/** `ruleseal-ignore RULE_A, RULE_B: the reason`. */
export interface IgnoreComment {
  ruleIds: string[];
  /** Empty if the comment gives none. It then ignores nothing. */
  reason: string;
}

/** `text` begins after the mark, and ends with the comment or its line. */
function parseIgnoreComment(text: string): IgnoreComment {
  const [, ids = '', rest = ''] = /^[ \t]+([\w./-]+(?:[ \t]*,[ \t]*[\w./-]+)*)(?:[ \t]*:(.*))?/s.exec(text) ?? [];
  const [reason = ''] = rest.split(/\*\/|-->/, 1);
  return {
    ruleIds: ids.split(',').flatMap((id) => id.trim() || []),
    reason: /[\p{L}\p{N}]/u.test(reason) ? reason.trim() : '',
  };
}

const OPENER = String.raw`(?:\/\/+|\{?\/\*+|\*|#+|<!--|--|;+|%+)[ \t]*$`;
const ENDS_WITH_OPENER = new RegExp(OPENER);
const IS_ONLY_OPENER = new RegExp(String.raw`^\s*${OPENER}`);
const LONGEST_OPENER = 200;
const LONGEST_COMMENT = 2000;

/**
 * A file's ignore comments, by the start of the line that they speak of: their own, or, for comments that stand
 * alone, the next line that is more than a comment. Undefined for a file without any, at the cost of one search.
 */
export function ignoreCommentsOf(text: string, extension: string): Map<number, IgnoreComment[]> | undefined {
  // V8 looks for a short text by its first character, which is quickest if that is rare.
  let at = text.includes('-ign') ? text.indexOf(IGNORE_MARK) : -1;
  if (at < 0) return undefined;
  const comments = formsFor(extension) && new Comments(text, extension);
  const byLine = new Map<number, IgnoreComment[]>();
  for (let [lineStart, lineEnd, codeStart] = [0, -1, 0]; at >= 0; at = text.indexOf(IGNORE_MARK, at + 1)) {
    if (at > lineEnd) [lineStart, lineEnd] = [lineStartAt(text, at), lineEndAt(text, at)];
    const before = text.slice(Math.max(lineStart, at - LONGEST_OPENER), at);
    // In a language whose comments we cannot tell, a usual comment opener has to do.
    const commentEnd = comments ? comments.endOfCommentAt(at) : lineEnd;
    if (commentEnd < 0 || !ENDS_WITH_OPENER.test(before)) continue;
    const end = Math.min(commentEnd, lineEnd);
    const comment = parseIgnoreComment(text.slice(at + IGNORE_MARK.length, Math.min(end, at + LONGEST_COMMENT)));
    const standsAlone = IS_ONLY_OPENER.test(before) && /^\}?\s*$/.test(text.slice(end, lineEnd));
    if (standsAlone && codeStart <= lineEnd) codeStart = startOfCode(text, lineEnd + 1, comments);
    remember(byLine, standsAlone ? codeStart : lineStart, () => []).push(comment);
  }
  return byLine;
}

const STARTS_WITH_OPENER = /^\s*(?:\/\/|\/\*|#|<!--|--|;|%)/;

/** Another tool's directive may have to stand right above the code, and so below ours. A blank line ends the search. */
function startOfCode(text: string, from: number, comments: Comments | undefined): number {
  for (let start = from; ; ) {
    const end = lineEndAt(text, start);
    const line = text.slice(start, end);
    const first = line.search(/[^\s{]/);
    const commentEnd = comments?.endOfCommentAt(start + first) ?? (STARTS_WITH_OPENER.test(line) ? end : -1);
    if (first < 0 || commentEnd < 0 || !/^\}?\s*$/.test(text.slice(commentEnd, end))) return start;
    start = end + 1;
  }
}
