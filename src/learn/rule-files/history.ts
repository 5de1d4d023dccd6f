import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { maskText } from '../../core/secrets.js';
import { runGit } from '../../store/git.js';
import { HOOK_SETTINGS } from '../hook/installed.js';
import { blankLesson, type FilePlace, type Lesson } from '../lessons/lesson.js';
import type { LessonStore } from '../lessons/store.js';
import { placeOfTarget, targetOfPlace } from '../lessons/targets.js';
import type { ExistingRule } from './parse-rules.js';
import type { Roots } from './roots.js';

/**
 * Since when a line has stood in its file: its commit tells, or else the file's last change. Where a shallow clone ends, it
 * may be of any age. Undefined for a file that is out of reach.
 */
export function writtenAt(roots: Roots, place: FilePlace & { line: number }): number | undefined {
  const path = roots.find(place);
  const changed = path && statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  if (!path || !changed) return undefined;
  const git = (...args: string[]) => runGit(dirname(path), args).output;
  const range = `-L${place.line},${place.line}`;
  const blame = git('blame', '-w', '--no-textconv', '--porcelain', range, '--', basename(path));
  if (/^boundary$/m.test(blame) && git('rev-parse', '--is-shallow-repository').trim() === 'true') return 0;
  return Math.min(changed, 1000 * Number(/^author-time (\d+)$/m.exec(blame)?.[1] ?? Infinity));
}

/** The rules that were learned on another clone, as applied lessons. One correction then shows on this clone too that one fails. */
export function adoptWritten(store: LessonStore, existing: readonly ExistingRule[]): Lesson[] {
  const adopted = new Map<string, Lesson>();
  for (const { lesson: id = '', text, root, path, line } of existing) {
    if (!/^lsn_[0-9a-f]{12}$/.test(id) || store.matching(id).length > 0) continue;
    const rule = maskText(text).replace(/^[-*+] /, '');
    const lesson: Lesson = adopted.get(id) ?? { ...blankLesson(id, 'corrections', rule), state: 'applied' };
    const place = path.endsWith('.json')
      ? ({ ...HOOK_SETTINGS, target: 'settings-hook' } as const)
      : { root, path, target: targetOfPlace({ root, path }) };
    const at = writtenAt(store.roots, { root, path, line }) ?? 0;
    lesson.applications.push({ ...place, root_path: store.pathToRoot(root), patch: maskText(text), at, evidence: 0 });
    const check = placeOfTarget('check', id);
    if (!adopted.has(id) && store.roots.read(check) !== undefined)
      lesson.applications.unshift({
        ...check,
        target: 'check',
        root_path: store.pathToRoot('project'),
        patch: rule,
        at,
        evidence: 0,
      });
    adopted.set(id, lesson);
  }
  return [...adopted.values()];
}
