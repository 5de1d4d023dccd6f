import type { RewriteText } from '../core/evidence/rewrite.js';
import { attempt, fail } from '../core/problems.js';
import { compilePattern } from '../core/rules/pattern.js';
import { namesOf } from '../core/rules/pattern-analysis.js';
import type { WrittenPattern } from '../core/rules/rule.js';
import { lineEndAt, plural } from '../core/text.js';
import { Comments } from '../scan/comments/comments.js';
import { firstInCode } from '../scan/matcher.js';
import { extensionOf } from '../store/paths.js';
import type { SearchedFile } from './detector.js';
import type { Piece, Proposal } from './edits.js';

/** A replacement, as its own texts and the groups that stand between them. `$$` is a dollar sign. */
function splitReplacement(rewrite: string, source: string): { texts: string[]; groups: string[] } {
  // As in JavaScript, `$12` is the first group and then a 2, unless there are twelve groups.
  const numbers = Array.from({ length: listGroups(source).count + 1 }, (_, number) => number).reverse();
  const [first = '', ...rest] = rewrite.split(new RegExp(String.raw`\$(\$|${numbers.join('|')}|\d+|<\w+>)`));
  const [texts, groups] = [[first], [] as string[]];
  for (let at = 0; at < rest.length; at += 2) {
    const [reference = '', text = ''] = rest.slice(at, at + 2);
    if (reference === '$') texts.push(`${texts.pop()}$${text}`);
    else {
      groups.push(reference);
      texts.push(text);
    }
  }
  return { texts, groups };
}

export function describeRewrite({ pattern, multiline = false }: WrittenPattern, rewrite: string) {
  const { tree, source = '' } = attempt(() => compilePattern(pattern, multiline, '')) ?? {};
  const writes = splitReplacement(rewrite, source).texts;
  const described: RewriteText = { text: rewrite, writes, matched: tree ? namesOf(tree).join(' ') : '' };
  return { ...described, isCode: true };
}

/** The scanner stops at the first match of a line. A rewrite mends them all. */
export function buildPatternRewriter(written: WrittenPattern, rewrite: string, where: string) {
  const { pattern, multiline = false, scope = 'code' } = written;
  const { source, flags } = compilePattern(pattern, multiline, where);
  const { texts, groups } = splitReplacement(rewrite, source);
  refuseUnknownGroups(source, groups, where);
  const regex = new RegExp(source, `${flags}gd`);
  return ({ path, text }: SearchedFile): Proposal[] => {
    const comments = scope === 'code' ? new Comments(text, extensionOf(path)) : undefined;
    const proposals: Proposal[] = [];
    for (let base = 0; base < text.length; ) {
      const subject = multiline ? text : text.slice(base, lineEndAt(text, base));
      const next = (from: number) => firstInCode(regex, subject, from, base, comments);
      for (let found = next(0); found; found = next(found.index + found[0].length)) {
        const { indices } = found;
        const span = { start: base + found.index, end: base + found.index + found[0].length };
        const capture = (group: string | undefined): Piece => {
          const range = group && (group.startsWith('<') ? indices?.groups?.[group.slice(1, -1)] : indices?.[+group]);
          return range ? { start: base + range[0], end: base + range[1] } : '';
        };
        const pieces = texts.flatMap((own, index) => [own, capture(groups[index])]);
        proposals.push({ ...span, edits: [{ ...span, pieces }] });
      }
      base += subject.length + 1;
    }
    return proposals;
  };
}

function listGroups(source: string): { count: number; names: string[] } {
  // The empty alternative matches at once, and the result lists every group.
  const all = new RegExp(`|${source}`).exec('');
  return { count: (all?.length ?? 1) - 1, names: Object.keys(all?.groups ?? {}).map((name) => `<${name}>`) };
}

function refuseUnknownGroups(source: string, groups: readonly string[], where: string): void {
  const { count, names } = listGroups(source);
  const unknown = groups.find((group) => !(names.includes(group) || Number(group) <= count));
  if (unknown === undefined) return;
  const has = [plural(count, 'group'), ...names.map((name) => `$${name}`)].join(', ');
  const fix = 'Put the part to keep in (...), or write $$ for a dollar sign';
  fail('RULE_INVALID', `${where}.rewrite uses $${unknown}, and the pattern has ${has}. ${fix}.`);
}
