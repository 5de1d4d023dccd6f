import { Buffer } from 'node:buffer';
import type { LineRange } from '../evidence/citation.js';

/** The lines that a git patch without context adds or changes, by the file's new path. */
export function changedLinesOf(patch: string): Map<string, LineRange[]> {
  const changed = new Map<string, LineRange[]>();
  let ranges: LineRange[] = [];
  // An added line can begin with "++ " too, so a path is believed only before the file's first hunk.
  let inHeader = false;
  for (const line of patch.split('\n')) {
    if (line.startsWith('diff --git ')) [inHeader, ranges] = [true, []];
    else if (inHeader && line.startsWith('+++ ')) changed.set(pathOf(line.slice(4)), ranges);
    else if (line.startsWith('@@ ')) {
      inHeader = false;
      const [, first = '0', count = '1'] = /^@@ -\S+ \+(\d+)(?:,(\d+))?/.exec(line) ?? [];
      if (count !== '0') ranges.push([Number(first), Number(first) + Number(count) - 1]);
    }
  }
  return changed;
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Git ends a path that has a space with a tab, and writes an unusual one as a C string of bytes. */
function pathOf(written: string): string {
  const path = written.replace(/\t$/, '');
  if (!path.startsWith('"')) return path.slice('b/'.length);
  const bytes = path
    .slice('"b/'.length, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
