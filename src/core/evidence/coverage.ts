import * as z from 'zod';
import { remember } from '../maps.js';
import { count } from '../shape.js';
import { type Entry, NOTHING_SEEN } from './entry.js';

/** How many of the entries under one heading came to each outcome. */
export const headingCountsSchema = z.strictObject({
  heading: z.string(),
  rules: count,
  set_aside: count,
  unread: count,
});
export type HeadingCounts = z.infer<typeof headingCountsSchema>;

/** The counts of each source that has entries. */
export const coverageSchema = z.array(
  z.strictObject({ source_label: z.string(), headings: z.array(headingCountsSchema) }),
);
export type Coverage = z.infer<typeof coverageSchema>;

/** In the order in which the headings first come. A title or a remark in which nobody saw a change is not counted. */
export function countByHeading(entries: readonly Entry[]): HeadingCounts[] {
  const headings = new Map<string, HeadingCounts>();
  for (const { heading, outcome, reason } of entries) {
    if (reason === NOTHING_SEEN) continue;
    remember(headings, heading, () => ({ heading, rules: 0, set_aside: 0, unread: 0 }))[outcome]++;
  }
  return [...headings.values()];
}
