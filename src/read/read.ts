import type { Entry } from '../core/evidence/entry.js';
import type { RejectedCandidate } from '../core/evidence/evidence-map.js';
import { groupBy } from '../core/maps.js';
import type { GuideEntry } from './guide/passages.js';
import type { Notice, ReadEntry, ReaderContext, ReaderInput } from './reader.js';
import { makeRules } from './rules.js';
import { READERS } from './table.js';

/** Reads all sources without a model. Gives their rules, and says of each entry whether it was read. */
export async function readStructure(input: ReaderInput, context: ReaderContext) {
  const claimed = groupBy(input.sources, (source) => READERS.find((reader) => reader.claims(source)));
  let found: ReadEntry[] = [];
  for (const reader of READERS) {
    const sources = claimed.get(reader);
    if (sources) found = found.concat(await reader.read(sources, context, input));
  }
  if (context.isHosted) found = found.map(withoutShapes);
  const { rules, cited } = makeRules(found, context.aliases);
  const bySource = groupBy(found, ({ source }) => source);
  const entries = input.sources.flatMap((one) => bySource.get(one)?.toSorted((a, b) => a.lines[0] - b.lines[0]) ?? []);
  return {
    rules,
    rejected_candidates: entries.flatMap(toRejected),
    entries: onePerLine(entries.map((entry) => toEntry(entry, cited))),
  };
}

function withoutShapes({ changedCalls, ...entry }: ReadEntry): ReadEntry {
  for (const notice of entry.notices) delete notice.rewrite;
  return changedCalls ? { ...entry, setAside: 'Only some calls break, and the host cannot tell which.' } : entry;
}

function toRejected({ source, subject, notices, lines, setAside, unread }: ReadEntry): RejectedCandidate[] {
  const reason = setAside ?? unread;
  if (!subject || !reason || notices.length > 0) return [];
  return [{ suspected_change: subject, reason, source_label: source.label, line: lines[0] }];
}

function toEntry(read: GuideEntry, cited: ReadonlySet<Notice>): Entry {
  const { source, heading, lines, notices, changedCalls, setAside, unread } = read;
  const entry: Omit<Entry, 'outcome'> = { source_label: source.label, heading, lines: [lines[0], lines[1]] };
  if (read.isPassage) entry.passage = true;
  if (read.isOpenToModel && !unread) entry.open_to_model = true;
  if (setAside) return { ...entry, outcome: 'set_aside', reason: setAside };
  if (unread) return { ...entry, outcome: 'unread', reason: unread };
  return changedCalls || notices.some((notice) => cited.has(notice))
    ? { ...entry, outcome: 'rules' }
    : { ...entry, outcome: 'set_aside', reason: 'Another entry gives the rules for its names.' };
}

/** Declarations may share a line. They then count as one entry, which is unread if any of them is. */
function onePerLine(entries: readonly Entry[]): Entry[] {
  return [...groupBy(entries, ({ source_label, lines }) => `${lines[0]} ${source_label}`).values()].map((same) => {
    const having = (outcome: Entry['outcome']) => same.find((entry) => entry.outcome === outcome);
    const last = same.reduce((most, { lines }) => Math.max(most, lines[1]), 0);
    return { ...(having('unread') ?? having('rules') ?? same[0]), lines: [same[0].lines[0], last] };
  });
}
