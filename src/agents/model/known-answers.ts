import { h16 } from '../../core/hash.js';
import { extensionOf } from '../../scan/batch.js';
import { Comments } from '../../scan/comments/comments.js';
import type { HitToJudge } from '../tasks.js';

export interface KnownHit {
  hit: HitToJudge;
  isTrue: boolean;
}

const OF_EACH_KIND = 2;
const COMMENT_FORMS = [
  ['// ', ''],
  ['# ', ''],
  ['<!-- ', ' -->'],
  ['-- ', ''],
  ['/* ', ' */'],
] as const;

/**
 * Hits with known answers to mix into one task: ones that were proved by resolving names, and, where too few of those
 * are false, real hits turned into comments. `turn` makes each task of a rule take other ones.
 */
export function knownAnswersFor(
  open: readonly HitToJudge[],
  proved: readonly KnownHit[],
  turn: number,
  commentsAreFalse: boolean,
): KnownHit[] {
  const take = (isTrue: boolean) =>
    proved.filter((known) => known.isTrue === isTrue).slice(turn * OF_EACH_KIND, (turn + 1) * OF_EACH_KIND);
  const made = commentsAreFalse
    ? ['', 'was: '].flatMap((lead, index) => commentedOut(open[index % open.length], lead) ?? [])
    : [];
  return [...take(true), ...[...take(false), ...made].slice(0, OF_EACH_KIND)];
}

function commentedOut(hit: HitToJudge | undefined, lead: string): KnownHit | undefined {
  if (!hit) return undefined;
  const [, indent = '', code = ''] = /^(\s*)(.*)$/s.exec(hit.line_text) ?? [];
  const extension = extensionOf(hit.file);
  const comment = COMMENT_FORMS.map(([opener, closer]) => opener + lead + code + closer).find((text) => {
    const opening = extension.startsWith('.ph') ? '<?php\n' : '';
    return new Comments(opening + text, extension).endOfCommentAt(opening.length) === opening.length + text.length;
  });
  if (!comment) return undefined;
  const match_text = hit.match_text.split('\n')[0] ?? '';
  return {
    hit: {
      ...hit,
      hit_id: h16(hit.hit_id, lead),
      line: hit.line + lead.length + 1,
      match_text,
      line_text: indent + comment,
    },
    isTrue: false,
  };
}
