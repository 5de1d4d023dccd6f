import { outlineOf } from '../../../core/evidence/outline.js';
import type { Source } from '../../../core/evidence/source.js';
import type { Reading } from '../notice.js';
import { subjectOf } from '../subject.js';
import { readEntries } from './entries.js';
import { readTables } from './tables.js';

export function readPythonNotes(sources: readonly Source[]): Reading {
  const sections = sources
    .filter((source) => subjectOf(source) === 'python')
    .flatMap((source) => outlineOf(source).headings.map((heading) => ({ source, heading })));
  const tables = sections.map(({ source, heading }) => readTables(source, heading));
  return {
    notices: [
      ...sections.flatMap(({ source, heading }) => readEntries(source, heading)),
      ...tables.flatMap(({ notices }) => notices),
    ],
    rejected: tables.flatMap(({ rejected }) => rejected),
  };
}
