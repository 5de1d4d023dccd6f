import { compareText, plural, withCommas } from './text.js';

// `status` prints the work that is left, so this file loads no schema.

/** What a rule's findings mean for an upgrade, the most urgent first. */
export const IMPACTS = ['breaks', 'deprecated', 'other'] as const;
export type Impact = (typeof IMPACTS)[number];

/** How a line can be mended, the least effort first. */
export const WAYS = ['fix', 'unsafe_fix', 'by_hand'] as const;
export type Way = (typeof WAYS)[number];

export type LineCounts = Record<'total' | Impact | Way, number>;

export interface RuleWork {
  id: string;
  name: string;
  impact: Impact;
  /** The lines that need an edit. */
  lines: number;
  /** Those of them that no resolver confirms, so that they rest on the gate's figures. */
  by_pattern: number;
}

export interface WorkLeft {
  /** Each line that needs an edit. Only the report has asked the fixer, so elsewhere `--fix` may refuse some of its share. */
  lines: LineCounts;
  /** Those that have such lines, the most first. */
  rules: RuleWork[];
}

/** One rule's reason to edit one line. */
export interface Edit {
  impact: Impact;
  /** Undefined if another edit of the line does away with it. */
  way: Way | undefined;
}

/** A category says what has happened to an API. Without one that does, only the severity can tell. */
export function classifyImpact({ category, severity }: { category?: unknown; severity?: string | undefined }): Impact {
  if (category === 'DEPRECATION') return 'deprecated';
  const isSevere = ['BLOCKER', 'ERROR', 'HIGH'].includes(severity?.toUpperCase() ?? '');
  return isSevere || category === 'API_REMOVAL' || category === 'NAMESPACE' ? 'breaks' : 'other';
}

export function noLines(): LineCounts {
  return { total: 0, breaks: 0, deprecated: 0, other: 0, fix: 0, unsafe_fix: 0, by_hand: 0 };
}

/** Adds lines that each need these edits. A line is as urgent as its most urgent edit, and as hard as its hardest. */
export function addLines(counts: LineCounts, edits: readonly Edit[], lines = 1): void {
  counts.total += lines;
  counts[IMPACTS.find((impact) => edits.some((one) => one.impact === impact)) ?? 'other'] += lines;
  counts[WAYS.findLast((way) => edits.some((one) => one.way === way)) ?? 'by_hand'] += lines;
}

export function toWorkLeft(lines: LineCounts, rules: readonly RuleWork[]): WorkLeft {
  return {
    lines,
    rules: rules.filter((one) => one.lines > 0).sort((a, b) => b.lines - a.lines || compareText(a.id, b.id)),
  };
}

/** The flags with which `check` mends the easiest of these lines. Empty if all are to mend by hand. */
export function chooseFixFlags({ fix, unsafe_fix }: LineCounts): string {
  if (fix > 0) return ' --fix';
  return unsafe_fix > 0 ? ' --fix --unsafe-fixes' : '';
}

export const IMPACT_TITLES: Record<Impact, string> = {
  breaks: 'Breaks',
  deprecated: 'Only deprecated',
  other: 'Other changes',
};

const MOST_RULES = 10;

/** What breaks and what is only deprecated, each with its largest rules. `qualifier` goes before each total. */
export function describeImpacts({ lines, rules }: WorkLeft, qualifier = ''): string[] {
  const width = withCommas(rules[0]?.lines ?? 0).length + 2;
  return IMPACTS.flatMap((impact) => {
    const own = rules.filter((one) => one.impact === impact);
    if (lines[impact] === 0) return impact === 'breaks' && lines.total > 0 ? 'Breaks: nothing that the rules find' : [];
    const rest = own.length - MOST_RULES;
    return [
      `${IMPACT_TITLES[impact]}: ${qualifier}${plural(lines[impact], 'line')}`,
      ...own.slice(0, MOST_RULES).map(({ id, name, lines: count, by_pattern }) => {
        const basis = by_pattern > 0 ? `, ${withCommas(by_pattern)} by pattern` : '';
        return `${withCommas(count).padStart(width)}  ${name} (${id}${basis})`;
      }),
      ...(rest > 0 ? [`${' '.repeat(width)}  and ${plural(rest, 'more rule')}`] : []),
    ];
  });
}

/** For instance `12 with --fix, 3 by hand`. `qualifier` goes before the safe fixes, if the fixer has yet to bear them out. */
export function describeWays({ fix, unsafe_fix, by_hand }: LineCounts, qualifier = ''): string {
  return [
    fix > 0 && `${qualifier}${withCommas(fix)} with --fix`,
    unsafe_fix > 0 && `${withCommas(unsafe_fix)} to try with --unsafe-fixes`,
    by_hand > 0 && `${withCommas(by_hand)} by hand`,
  ]
    .filter(Boolean)
    .join(', ');
}
