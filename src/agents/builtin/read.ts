import { type LineRange, mergeRanges } from '../../core/evidence/citation.js';
import type { Unread } from '../../core/evidence/evidence-map.js';
import type { Source } from '../../core/evidence/source.js';
import { readDeprecatedList } from '../../languages/java/list.js';
import { readDeclarations } from '../../languages/javascript/declarations.js';
import { readHeadings } from '../../languages/javascript/headings.js';
import type { Notice, Reading } from '../../languages/notice.js';
import { readPythonNotes } from '../../languages/python/entries.js';
import type { AgentContext } from '../agent.js';
import type { Extraction } from '../tasks.js';
import { toRules } from './rules.js';

type Reader = (sources: readonly Source[], context: AgentContext) => Reading | Promise<Reading>;

/** Each reader picks the sources that it understands. */
const READERS: Reader[] = [readHeadings, readDeclarations, readPythonNotes, readDeprecatedList];

export async function readStructure(sources: readonly Source[], context: AgentContext): Promise<Extraction> {
  const readings: Reading[] = [];
  for (const read of READERS) readings.push(await read(sources, context));
  const notices = readings.flatMap((reading) => reading.notices);
  return {
    rules: toRules(withoutRepeats(notices), context.aliases),
    rejected_candidates: readings.flatMap((reading) => reading.rejected),
    unread: sources.map((source) => unreadOf(source, notices)).filter(({ lines }) => lines.length > 0),
  };
}

/** An API gets one rule, from the first place that names it. */
function withoutRepeats(notices: readonly Notice[]): Notice[] {
  const seen = new Set<string>();
  const isNew = (key: string) => !seen.has(key) && seen.add(key);
  return notices
    .map((notice) => ({
      ...notice,
      apis: notice.apis.filter(({ symbol }) =>
        isNew(
          `${[symbol.language, symbol.module, symbol.name].join('.')} ${symbol.language === 'java' && symbol.kind}`,
        ),
      ),
    }))
    .filter(({ apis }) => apis.length > 0);
}

/** A declaration file is parsed whole. Of a guide, only the sections that gave a rule count as read. */
function unreadOf(source: Source, notices: readonly Notice[]): Unread {
  const whole: LineRange = [1, source.lines.length];
  const read =
    source.format === 'declarations' ? [whole] : notices.filter((n) => n.source === source).flatMap((n) => n.read);
  const lines: [number, number][] = [];
  let next = 1;
  for (const [first, last] of mergeRanges(read)) {
    if (first > next) lines.push([next, first - 1]);
    next = last + 1;
  }
  if (next <= source.lines.length) lines.push([next, source.lines.length]);
  return { source_label: source.label, lines };
}
