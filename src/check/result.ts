import type { Coverage } from '../core/evidence/coverage.js';
import type { Result, Warning } from '../core/problems.js';
import type { ResolverRecord } from '../core/resolver-record.js';
import type { WorkLeft } from '../core/work.js';
import type { FixResult } from '../fix/index.js';
import type { PackedByFile } from '../store/packed.js';
import type { AppliedManifest } from './applied-manifest.js';
import type { CheckedRule, Finding, IgnoredFinding, SpannedFinding } from './finding.js';
import type { RuleGroup } from './rule-groups.js';

export interface CheckResult extends Result {
  findings: Finding[];
  /** Lines that may be uses, and that neither a resolver nor the gate vouches for. They fail nothing. */
  possible: Finding[];
  /** For each rule in `rules`: its findings by basis, and its possible uses. */
  counts: Record<string, RuleCounts>;
  /** The lines that the findings need edited, and how. */
  work: WorkLeft;
  /** Rules whose patterns failed the gate. */
  withheld: { id: string; applied_by_symbols: boolean }[];
  /** How many entries of the sources were read, by source and heading. Null if no seal says. */
  coverage: Coverage | null;
  resolvers: ResolverRecord[];
  patterns_only: boolean;
  /** Files of a type that cannot be read, and that spell a name of the rules. */
  unsupported_files: string[];
  /** Files that a rule applies to, and that were skipped for what they hold. */
  binary_files: string[];
  bundled_files: string[];
  /** How many files and folders were left out, by reason. */
  skipped: Record<string, number>;
  /** Rules whose findings may not be all: a pattern ran out of time, or a resolver lacks what the seal had. */
  incomplete: string[];
  files_scanned: number;
  /** The rules that have findings or possible uses. */
  rules: CheckedRule[];
  /** How many of the findings reach `failOn`. */
  failing: number;
  /** Hits that an ignore comment excuses, each with its reason. */
  ignored: IgnoredFinding[];
  /** With several manifests: their paths. */
  manifests?: string[];
  /** With `since`: how many findings of the changed files were there before. */
  unchanged?: number;
  /** With a baseline: how many findings it covers, and how many of its own are no longer found. */
  baseline?: { known: number; gone: number; written?: string };
  /** With `fix` or `diff`. */
  fixed?: FixResult;
  /** With `trial`: the errors under the new version that no finding explains. Any of them fails the check. */
  unexplained?: UnexplainedError[];
  trial?: TrialCounts;
}

export interface UnexplainedError extends Pick<Finding, 'file' | 'line' | 'column' | 'cell'> {
  /** The compiler's words. */
  message: string;
}

/** How many of the new errors are findings, follow from one, or do neither. */
export type TrialCounts = Record<'findings' | 'following' | 'unexplained', number>;

export type RuleCounts = Record<Finding['basis'] | 'possible', number>;

/** A result without the findings, which have gone to a listener. Its two other long lists are packed. */
export interface CheckTotals extends Omit<CheckResult, 'findings' | 'possible' | 'ignored'> {
  possible: PackedByFile<Finding>;
  ignored: PackedByFile<IgnoredFinding>;
}

export function toResult(totals: CheckTotals, findings: Finding[]): CheckResult {
  return { ...totals, possible: [...totals.possible], ignored: [...totals.ignored], findings };
}

/** What is known before the first finding. */
export interface CheckStart {
  /** The checked folder, with links resolved. */
  root: string;
  manifests: readonly AppliedManifest[];
  groups: readonly RuleGroup[];
  ruleOf(id: string): CheckedRule;
}

/** Gives the function that takes each file's findings, in the order of the paths. */
export type Listener = (start: CheckStart) => (findings: readonly SpannedFinding[]) => void;

export interface CheckOutcome extends CheckStart {
  totals: CheckTotals;
  /** Why the findings may not be all. */
  gaps: Warning[];
}
