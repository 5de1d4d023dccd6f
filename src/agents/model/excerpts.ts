import { maskSecrets } from '../../core/secrets.js';
import { clip } from '../../core/text.js';
import { linesOnDisk } from '../../scan/read-code.js';
import type { HitToJudge } from '../tasks.js';

const IMPORT = /^\s*(?:import|from\s+\S+\s+import|using|use|package|#include)\b|\brequire\s*\(/;
const MOST_LINES = 4;

/** A hit as a model sees it: with the lines that say what its names are, and with likely secrets masked. */
export function excerptOf(root: string, hit: HitToJudge) {
  const { hit_id, file, line, match_text, line_text, context_before, context_after } = hit;
  return {
    hit_id,
    file,
    line,
    elsewhere_in_file: declarationsFor(root, hit).map(maskSecrets),
    before: context_before.map(maskSecrets),
    line_text: maskSecrets(line_text),
    after: context_after.map(maskSecrets),
    // A match can hold a part of a secret that is no longer recognisable as one.
    match: maskSecrets(line_text) === line_text ? match_text.split('\n').map(maskSecrets).join('\n') : null,
  };
}

/** Imports of the names around the match, and the nearest earlier line that seems to declare each. */
function declarationsFor(root: string, { file, line, line_text, match_text, context_before }: HitToJudge): string[] {
  const [start = ''] = match_text.split('\n');
  const receiver = /[\w$]*\.?$/.exec(line_text.slice(0, Math.max(0, line_text.indexOf(start))))?.[0] ?? '';
  const names = [...new Set(`${receiver}${start}`.match(/[A-Za-z_]\w*/g))].slice(0, MOST_LINES);
  const lines = (linesOnDisk(`${root}/${file}`) ?? []).slice(0, Math.max(0, line - 1 - context_before.length));
  const found = names.flatMap((name) => {
    const word = new RegExp(`(?<!\\w|\\w\\.(?=${name}\\.))${name}\\b`);
    const declares = new RegExp(
      String.raw`^(?!\s*(?:\*|//|#))(?:.*(?:[\w>\]] (?<!\b(?:return|new|throw|in) )${name}\s*[=;,):]|\b(?:class|def|function) ${name}\b|[(,] ?${name} ?:)|\s*${name}\s*=(?!=))`,
    );
    const isCandidate = (text: string) => text.length < 400 && word.test(text);
    return [
      lines.findIndex((text) => isCandidate(text) && IMPORT.test(text)),
      lines.findLastIndex((text) => isCandidate(text) && declares.test(text)),
    ];
  });
  return [...new Set(found)]
    .filter((index) => index >= 0)
    .sort((a, b) => a - b)
    .slice(-MOST_LINES)
    .map((index) => clip(lines[index]?.trim() ?? '', 200));
}
