import * as z from 'zod';
import { h16 } from '../hash.js';
import { count } from '../shape.js';
import { clip, oneLine } from '../text.js';
import type { Source } from './source.js';

/** A heading, list item, table row or declaration that a source marks as removed, deprecated, renamed or breaking. */
export const entrySchema = z.object({
  source_label: z.string(),
  /** The heading under which it is counted. */
  heading: z.string(),
  /** Its first and last line. Entries of one source never start on the same line. */
  lines: z.tuple([count, count]),
  /** `rules` only if every name that it retires is accounted for. An unread entry may have given some rules. */
  outcome: z.enum(['rules', 'set_aside', 'unread']),
  /** Why it was set aside, or what kept it from being read. */
  reason: z.string().optional(),
});
const marksSchema = z.object({
  /** It is a stretch of a source in which `builtin` saw no entry. */
  passage: z.literal(true).optional(),
  /** Only `builtin` has settled it. A run needs no more than that, but a model that is chosen still gets it. */
  open_to_model: z.literal(true).optional(),
});
export type Entry = z.infer<typeof entrySchema> & z.infer<typeof marksSchema>;

/** An entry as a reading left it. It is kept in the ledger, where no agent or editor can change it. */
export const recordedEntrySchema = z.strictObject({
  /** The same for as long as its text, its heading and the versions of the migration are. */
  id: z.string(),
  ...entrySchema.shape,
  /** The ids of the rules that it has. */
  rules: z.array(z.string()),
  /** The last agent that was given it. */
  read_by: z.string(),
  ...marksSchema.shape,
});
export type RecordedEntry = z.infer<typeof recordedEntrySchema>;

/** With its keys in the order that the ledger gives back, so that the evidence map is the same on a resume. */
export function inStoredOrder(entry: RecordedEntry): RecordedEntry {
  return recordedEntrySchema.parse(entry);
}

export function isForModel({ outcome, open_to_model }: Entry): boolean {
  return outcome === 'unread' || open_to_model === true;
}

/** Without `open_to_model`, a model gets the entry only while it is unread. */
export function closeToModel<Found extends Entry>({ open_to_model: _open, ...entry }: Found) {
  return entry;
}

const ID_CHARS = 8;

/** Gives the entries of one source their ids. Entries with the same text are told apart by their order. */
export function withIds<Found extends Entry>(
  entries: readonly Found[],
  source: Source,
  versions: readonly string[],
): (Found & { id: string })[] {
  const seen = new Map<string, number>();
  return entries.map((entry) => {
    const words = source.lines.slice(entry.lines[0] - 1, entry.lines[1]).flatMap((line) => line.match(/\S+/g) ?? []);
    const key = h16(source.label, ...versions, entry.heading, words.join(' '));
    const earlier = seen.get(key) ?? 0;
    seen.set(key, earlier + 1);
    return { id: h16(key, earlier).slice(0, ID_CHARS), ...entry };
  });
}

/** The innermost of the entries that hold a line. */
export function entryAt<Found extends Entry>(
  entries: readonly Found[],
  label: string,
  line: number,
): Found | undefined {
  return entries
    .filter(({ source_label, lines: [first, last] }) => source_label === label && first <= line && line <= last)
    .sort((a, b) => a.lines[0] - b.lines[0])
    .at(-1);
}

const LONGEST_EXCERPT = 160;

/** The start of its first paragraph, on one line. */
export function excerptOf({ lines: [first, last] }: Pick<Entry, 'lines'>, source: Source): string {
  const [paragraph = ''] = source.lines
    .slice(first - 1, last)
    .join('\n')
    .trim()
    .split(/\n\s*\n/, 1);
  return clip(oneLine(paragraph), LONGEST_EXCERPT);
}

/** Why `builtin` sets aside a passage such as a title or a remark. */
export const NOTHING_SEEN =
  'Beside what introduces the guide and its entries, it has no name, no code and no word of change.';

/** How the reason begins if an entry is unread because a rule for it was refused. */
export const REFUSED = 'A rule was refused:';

/** What its next reader needs to know of why it is unread. That `builtin` could make nothing of it tells them nothing. */
export function whatIsLeft({ reason, rules }: RecordedEntry): string | undefined {
  return rules.length > 0 || reason?.startsWith(REFUSED) ? reason : undefined;
}
