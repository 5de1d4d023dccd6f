import { entriesCitedBy } from '../../core/evidence/accounting.js';
import type { LineRange } from '../../core/evidence/citation.js';
import { entryAt, type RecordedEntry } from '../../core/evidence/entry.js';
import { objectOf } from '../../core/json.js';
import { checkShape } from '../../core/shape.js';
import type { AgentContext, ReadingInput } from '../agent.js';
import type { Assignment } from './assignments.js';
import { findFurtherLines, listOwnRanges, textOfRange, withAdvisedCode } from './citing.js';
import { withoutRewrites } from './detectors.js';
import { findCompleted, findGaps, fromProposedRule, proposalSchema, withoutNulls } from './proposal.js';
import { tellProblems } from './refusals.js';
import type { Claim } from './support.js';

/** A rule as the model gave it. `entry` is the one that it is about, if that is among those to be read. */
export interface Attempt {
  given: unknown;
  entry: RecordedEntry | undefined;
  /** All entries that its rules are about. */
  cited?: RecordedEntry[];
  claim?: Claim;
  errors: string[];
}

export function isAbout({ entry, cited = [] }: Attempt, other: RecordedEntry): boolean {
  return entry === other || cited.includes(other);
}

/** Whether it is about an entry that lies inside that one, as a list's item does inside its section. */
export function isWithin({ entry }: Attempt, { source_label, lines: [first, last] }: RecordedEntry): boolean {
  return entry?.source_label === source_label && first <= entry.lines[0] && entry.lines[1] <= last;
}

/** A rule need have no id. It is then known by its name, by its lines, of which a mend may cite more or fewer, or else by its entry. */
export function isMendOf(old: Attempt, attempt: Attempt): boolean {
  return isSameChange(old, attempt) || (objectOf(old.given).id === undefined && attempt.entry === old.entry);
}

export function isSameChange(old: Attempt, attempt: Attempt): boolean {
  const [before, now] = [objectOf(old.given), objectOf(attempt.given)];
  if (before.id !== undefined) return before.id === now.id;
  const isNamesake = before.name !== undefined && before.name === now.name;
  const hasSameRule = old.claim?.rules.some(({ id }) => attempt.claim?.rules.some((rule) => rule.id === id)) ?? false;
  return isNamesake || hasSameRule || cites(old, now.first_line) || cites(attempt, before.first_line);
}

export function cites({ given }: Attempt, line: unknown): boolean {
  const { first_line, last_line = first_line } = objectOf(given);
  return Number(first_line) <= Number(line) && Number(line) <= Number(last_line);
}

/** A rule that finds the right code is worth having, also if its rewrite cannot be mended. */
export function examineLastTry(...[given, ...rest]: Parameters<typeof examine>): Attempt {
  const whole = examine(given, ...rest);
  const proposal = whole.errors.length > 0 ? proposalSchema.safeParse(given).data : undefined;
  const plain = proposal && examine(withoutNulls(withoutRewrites(proposal)), ...rest);
  return plain?.errors.length === 0 ? plain : whole;
}

export function examine(given: unknown, assignment: Assignment, input: ReadingInput, context: AgentContext): Attempt {
  const { source, entries } = assignment;
  // A refused rule keeps an entry unread, also if it cites lines that are in none.
  const nearest = (line: number) => {
    const distance = ({ lines: [first, last] }: RecordedEntry) => Math.max(first - line, line - last, 0) || 0;
    const own = input.unread.find((entry) => entry === entryAt(input.entries, source.label, line));
    return own ?? entries.toSorted((a, b) => distance(a) - distance(b))[0];
  };
  const { value, issues } = checkShape(proposalSchema, given);
  if (!value) {
    const { first_line, last_line = first_line } = objectOf(given);
    return { given, entry: nearest(Number(last_line)), errors: issues.map(({ text }) => `${text}.`) };
  }
  const proposal = withAdvisedCode(value, source);
  const { first_line, last_line = first_line } = value;
  const completed = findCompleted(proposal, input.rules);
  const gaps = findGaps(proposal, completed);
  if (gaps.length > 0) return { given, entry: nearest(last_line), errors: gaps };

  const further = findFurtherLines(proposal, completed, source, input.sources);
  const ranges = [
    ...listOwnRanges(proposal),
    ...further.flatMap(({ label, line }): LineRange[] => (label === source.label ? [[line, line]] : [])),
  ];
  const rules = fromProposedRule(proposal, source, further, completed);
  const errors = tellProblems(rules.flatMap((rule) => context.checkRule(rule)));
  const evidence_text = listOwnRanges(proposal).map((range) => {
    return { source_label: source.label, first_line: range[0], last_line: range[1], text: textOfRange(source, range) };
  });
  const cited = rules.flatMap((rule) => entriesCitedBy({ ...rule, evidence_text }, input.entries));
  // A task shows some lines around its entries, and a rule for those is as good as one from the task that has them.
  const overlaps = ({ source_label, lines }: RecordedEntry) =>
    source_label === source.label && lines[0] <= last_line && first_line <= lines[1];
  const entry =
    cited.find((one) => entries.includes(one)) ??
    cited.find((one) => input.unread.includes(one)) ??
    (errors.length > 0 || (cited.length === 0 && input.unread.some(overlaps)) ? nearest(last_line) : undefined);
  return { given, entry, cited, claim: { rules, ranges, isCompletion: completed !== undefined }, errors };
}
