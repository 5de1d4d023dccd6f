import { posix } from 'node:path';
import { FILES } from '../../core/artifact-names.js';
import { objectOf, objectsOf } from '../../core/json.js';
import { parseJson } from '../../core/parse-json.js';
import { collecting, type Warning } from '../../core/problems.js';
import { splitLines } from '../../core/text.js';
import { SEALED_FILES } from '../hook/rules-folder.js';
import { type Lesson, showPlace } from '../lessons/lesson.js';
import type { LessonStore } from '../lessons/store.js';
import { type LessonSummary, summarise } from '../lessons/summary.js';
import type { FileChange } from '../rule-files/roots.js';

/** What a person sees before they approve. */
export interface Preview {
  lesson: LessonSummary | null;
  /** A unified diff, line by line. */
  diff: string[];
  /** For a pull request: where it goes, and what it says beside its files. */
  pull_request?: Record<'remote' | 'branch' | 'title' | 'body', string>;
  warnings: Warning[];
}

/** All words that would be written are shown, since they may go into git. The rest of a sealed file is hashes and counts. */
export async function previewOf(
  store: LessonStore,
  lesson: Lesson | undefined,
  changes: readonly FileChange[],
): Promise<Preview> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const diff = changes.flatMap((change) => {
    const { before, after } = change;
    const name = showPlace(change);
    if (SEALED_FILES.includes(posix.basename(name)))
      return after === undefined
        ? `Removes ${name}`
        : [`Writes ${name}`, ...(name.endsWith(FILES.manifest) ? wordsIn(after, name) : [])];
    const plain = (text = '') => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
    const [from, to] = [
      before === undefined ? '/dev/null' : `a/${name}`,
      after === undefined ? '/dev/null' : `b/${name}`,
    ];
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    return splitLines(createTwoFilesPatch(from, to, plain(before), plain(after), undefined, undefined, options));
  });
  return { lesson: lesson ? summarise(store, lesson) : null, diff, warnings: store.warnings };
}

function wordsIn(manifest: string, name: string): string[] {
  const labels = { name: 'Rule', description: 'Finds', verification_hint: 'Says', evidence_quote: 'Quotes' };
  return objectsOf(objectOf(collecting([], () => parseJson(manifest, name))).rules).flatMap((rule) =>
    Object.entries(labels).map(([key, label]) => `+  ${label}: ${rule[key]}`),
  );
}
