import { groupEditsByLine, type Plan, type PlannedFinding } from '../check/index.js';
import { groupBy } from '../core/maps.js';
import { compareText, plural } from '../core/text.js';
import { addLines, type Edit, type LineCounts, noLines } from '../core/work.js';

/** A finding, or a possible use, which fails no check and is never fixed. */
export type Use = PlannedFinding & { isPossible: boolean };

export interface WorkCounts {
  findings: number;
  /** The files that have findings. */
  files: number;
  /** Findings that `check --fix` mends. */
  fixable: number;
  /** Findings that `--unsafe-fixes` would try. */
  unsafe: number;
  /** Findings that have no fix of either kind. */
  by_hand: number;
  possible: number;
  /** The lines that those findings need edited, with what the fixer has said of each. */
  lines: LineCounts;
}

/** Some of the uses: those of a rule, of a file, or all. */
export interface Work extends WorkCounts {
  uses: readonly Use[];
}

/** A plan, counted for the whole, by rule and by file. The most work comes first. */
export interface CountedPlan extends Omit<Plan, 'findings' | 'possible'> {
  total: Work;
  byRule: Map<string, Work>;
  byFile: Map<string, Work>;
}

export const NO_WORK = workOf([]);

export function countPlan({ findings, possible, ...rest }: Plan): CountedPlan {
  const total = workOf([
    ...findings.map((one) => ({ ...one, isPossible: false })),
    ...possible.map((one) => ({
      ...one,
      impact: 'other' as const,
      isFixable: false,
      hasUnsafeFix: false,
      isPossible: true,
    })),
  ]);
  return { ...rest, total, byRule: split(total, 'rule_id'), byFile: split(total, 'file') };
}

export function split({ uses }: Work, key: 'rule_id' | 'file' | 'advice'): Map<string, Work> {
  return new Map(
    [...groupBy(uses, (use) => use[key] ?? '')]
      .map(([name, own]) => [name, workOf(own)] as const)
      .sort(([nameA, a], [nameB, b]) => byWork(a, b) || compareText(nameA, nameB)),
  );
}

export function byWork(a: WorkCounts, b: WorkCounts): number {
  return b.lines.total - a.lines.total || b.possible - a.possible;
}

function workOf(uses: readonly Use[]): Work {
  const findings = uses.filter(({ isPossible }) => !isPossible);
  const lines = noLines();
  for (const onLine of groupEditsByLine(findings)) addLines(lines, onLine.map(toEdit));
  return {
    uses,
    lines,
    findings: findings.length,
    files: new Set(findings.map(({ file }) => file)).size,
    fixable: findings.filter(({ isFixable }) => isFixable).length,
    unsafe: findings.filter(({ hasUnsafeFix }) => hasUnsafeFix).length,
    by_hand: findings.filter(({ isFixable, hasUnsafeFix }) => !isFixable && !hasUnsafeFix).length,
    possible: uses.length - findings.length,
  };
}

function toEdit({ impact, isFixable, hasUnsafeFix, isQualifier }: Use): Edit {
  if (isQualifier) return { impact, way: undefined };
  return { impact, way: isFixable ? 'fix' : hasUnsafeFix ? 'unsafe_fix' : 'by_hand' };
}

/** For instance `12 lines to edit in 3 files, and 1 possible use`. */
export function describeWork({ lines, files, possible }: WorkCounts): string {
  const maybe = possible > 0 ? `, and ${plural(possible, 'possible use')}` : '';
  return `${plural(lines.total, 'line')} to edit${files > 0 ? ` in ${plural(files, 'file')}` : ''}${maybe}`;
}
