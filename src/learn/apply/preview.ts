import { FILES } from '../../core/artifact-names.js';
import { splitLines } from '../../core/text.js';
import { type Lesson, showPlace } from '../lessons/lesson.js';
import type { LessonStore } from '../lessons/store.js';
import { type LessonSummary, summariseOne } from '../lessons/summary.js';
import type { FileChange } from '../rule-files/roots.js';

/** What a person sees before they approve. */
export interface Preview {
  lesson: LessonSummary | null;
  /** A unified diff, line by line. */
  diff: string[];
}

/** Sealed files are named and not shown: the lesson's summary says what is in them. */
export async function previewOf(
  store: LessonStore,
  lesson: Lesson | undefined,
  changes: readonly FileChange[],
): Promise<Preview> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const diff = changes.flatMap((change) => {
    const { before, after } = change;
    const name = showPlace(change);
    if ([FILES.manifest, FILES.seal, '.gitattributes'].some((own) => name.endsWith(`/${own}`)))
      return `${after === undefined ? 'Removes' : 'Writes'} ${name}`;
    const plain = (text = '') => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
    const [from, to] = [
      before === undefined ? '/dev/null' : `a/${name}`,
      after === undefined ? '/dev/null' : `b/${name}`,
    ];
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    return splitLines(createTwoFilesPatch(from, to, plain(before), plain(after), undefined, undefined, options));
  });
  return { lesson: lesson ? summariseOne(store, lesson) : null, diff };
}
