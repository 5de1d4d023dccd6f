import { h16 } from '../../core/hash.js';
import { languageOfFile } from '../../languages/table.js';
import { linesOnDisk } from '../../scan/code-text.js';
import { Comments } from '../../scan/comments/comments.js';
import { extensionOf } from '../../store/paths.js';
import type { HitToJudge, KnownHit } from '../agent.js';

const OF_EACH_KIND = 2;
const COMMENT_FORMS = [
  ['// ', ''],
  ['# ', ''],
  ['<!-- ', ' -->'],
  ['-- ', ''],
  ['/* ', ' */'],
  ['{/* ', ' */}'],
] as const;

const LAST_BRACKET = /([({])[^(){}]+[)}][^({]*$/;

/** A template engine runs its tags wherever they stand, also in a comment of the text that it writes. */
const TEMPLATE_TAG = /\{[%{]|<%|\$\{/;
/** Any line of a page may be part of a template's tag. */
const PAGE = /^\.x?html?$/;

/**
 * Hits with known answers to mix into one task: ones that were proved by resolving names, and, where too few of those
 * are false, some of `open` turned into comments. `turn` makes each task of a rule take other ones.
 */
export function chooseKnownHits(
  root: string,
  open: readonly HitToJudge[],
  proved: readonly KnownHit[],
  turn: number,
): KnownHit[] {
  const take = (isTrue: boolean) =>
    proved.filter((known) => known.isTrue === isTrue).slice(turn * OF_EACH_KIND, (turn + 1) * OF_EACH_KIND);
  const plain = open.filter((hit) => !mayBeTemplate(hit));
  const made = Array.from({ length: OF_EACH_KIND }, (_, index) => {
    const hit = plain[index % plain.length];
    return (hit && commentOut(root, hit, index + 1)) ?? [];
  }).flat();
  return [...take(true), ...[...take(false), ...made].slice(0, OF_EACH_KIND)];
}

/** Copies of some hits, each with an edit that breaks off inside a bracket. */
export function spoilEdits(hits: readonly HitToJudge[]): KnownHit[] {
  const spoiled = hits.flatMap(({ edit, ...hit }): KnownHit | [] => {
    const at = edit?.diff.findLastIndex((row) => row.startsWith('+') && LAST_BRACKET.test(row)) ?? -1;
    if (!edit || at < 0) return [];
    const diff = edit.diff.map((row, index) => (index === at ? row.replace(LAST_BRACKET, '$1') : row));
    return {
      hit: { ...hit, hit_id: h16(hit.hit_id, 'edit'), edit: { ...edit, diff } },
      isTrue: false,
      isSpoiled: true,
    };
  });
  return spoiled.slice(0, OF_EACH_KIND);
}

function mayBeTemplate({ file, line_text }: HitToJudge): boolean {
  return PAGE.test(extensionOf(file)) || (!languageOfFile(file) && TEMPLATE_TAG.test(line_text));
}

/** The comment is tried in the line's own place, since `//` opens none in a long string or among the children of JSX. */
function commentOut(root: string, hit: HitToJudge, copy: number): KnownHit | undefined {
  const [, indent = '', code = ''] = /^(\s*)(.*)$/s.exec(hit.line_text) ?? [];
  const lines = linesOnDisk(`${root}/${hit.file}`) ?? [];
  const before = [...lines.slice(0, hit.line - 1), indent].join('\n');
  const form = COMMENT_FORMS.find(([opener, closer]) => {
    const [start, end] = [before.length + opener.length, before.length + (opener + code).length];
    const text = [before + opener + code + closer, ...lines.slice(hit.line)].join('\n');
    return new Comments(text, extensionOf(hit.file)).endOfCommentAt(start) >= end;
  });
  if (!form) return undefined;
  const [opening, closing] = form;
  const { match_span: span, edit } = hit;
  // The made hit keeps its edit, or a judge could tell it from the real ones by that.
  const diff = edit?.diff.map((row) => row.replace(/^(.\s*)(?=\S)/, `$1${opening}`));
  return {
    hit: {
      ...hit,
      ...(span && { match_span: [span[0] + opening.length, span[1] + opening.length] }),
      ...(diff && { edit: { ...edit, diff } }),
      hit_id: h16(hit.hit_id, copy),
      line: hit.line + copy,
      match_text: hit.match_text.split('\n')[0] ?? '',
      line_text: indent + opening + code + closing,
    },
    isTrue: false,
  };
}
