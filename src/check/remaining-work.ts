import type { Warning } from '../core/problems.js';
import type { Impact } from '../core/work.js';
import { listRuleTargets } from '../detect/table.js';
import type { Unfixed } from '../fix/index.js';
import { type Skip, walk } from '../scan/walk.js';
import { type Finding, type SpannedFinding, toFinding } from './finding.js';
import { checkWithFixes } from './fix-requests.js';
import type { CheckOptions } from './options.js';
import type { CheckOutcome, CheckResult } from './result.js';

export interface PlannedFinding extends Finding, Pick<SpannedFinding, 'isQualifier'> {
  impact: Impact;
  /** `--fix` mends it. */
  isFixable: boolean;
  /** `--unsafe-fixes` would try it. */
  hasUnsafeFix: boolean;
  /** Why its replacement cannot be put in, if it has one. */
  notFixed?: string | undefined;
}

/** All the work that a `check` finds, with what `--fix` would do of it. */
export interface Plan extends Pick<CheckResult, 'possible' | 'withheld' | 'incomplete' | 'skipped' | 'warnings'> {
  /** By path and line. */
  findings: PlannedFinding[];
  filesScanned: number;
  ignored: number;
  /** Why the findings may not be all. */
  gaps: Warning[];
  /** The paths behind `skipped`. A file that is unreadable or too large is named in `gaps`. */
  skips: Pick<Skip, 'file' | 'reason'>[];
  /** Files that spell a name of the rules, in a language that cannot be read. */
  unsupportedFiles: string[];
}

/** Runs a whole `check`, and writes nothing. */
export async function planOf(options: CheckOptions): Promise<Plan> {
  const found: SpannedFinding[] = [];
  const { outcome, fixes } = await checkWithFixes(options, (finding) => found.push(finding));
  const fixable = new Set(fixes.files.flatMap(({ fixed }) => fixed.map(({ finding }) => finding)));
  const unsafe = new Set(fixes.unsafe);
  const waiting = new Map(
    fixes.waiting.map(({ finding, install }) => [finding, `--fix mends it after you install ${install}`]),
  );
  const placeOf = ({ file, line }: Omit<Unfixed, 'reason'>) => `${line ?? ''}:${file}`;
  const left = new Map(fixes.left.map((one) => [placeOf(one), one.reason]));
  const whyLeft = (finding: SpannedFinding) =>
    (finding.advice || finding.rewrite) && !fixable.has(finding) && !unsafe.has(finding)
      ? (waiting.get(finding) ?? left.get(placeOf(finding)) ?? left.get(placeOf({ file: finding.file })))
      : undefined;
  const { possible, withheld, incomplete, skipped, warnings, ...totals } = outcome.totals;
  return {
    findings: found.map((finding) => ({
      ...toFinding(finding),
      ...(finding.isQualifier && { isQualifier: true }),
      impact: outcome.ruleOf(finding.rule_id).impact,
      isFixable: fixable.has(finding),
      hasUnsafeFix: unsafe.has(finding),
      notFixed: whyLeft(finding),
    })),
    possible: [...possible],
    ...{ withheld, incomplete, skipped, warnings },
    filesScanned: totals.files_scanned,
    ignored: totals.ignored.length,
    gaps: outcome.gaps,
    skips: skipsOf(outcome),
    unsupportedFiles: totals.unsupported_files,
  };
}

/** The scan only counts what it leaves out by name, so the same walk is made again. */
function skipsOf({ groups, totals }: CheckOutcome): Plan['skips'] {
  return [
    ...groups.flatMap(
      ({ tree, rules }) => walk(tree, new Set(rules.flatMap(({ rule }) => listRuleTargets(rule)))).skips,
    ),
    ...totals.binary_files.map((file) => ({ file, reason: 'binary' as const })),
    ...totals.bundled_files.map((file) => ({ file, reason: 'bundle' as const })),
  ];
}
