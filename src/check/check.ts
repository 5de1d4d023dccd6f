import type { Coverage } from '../core/evidence/coverage.js';
import { fail, type Result, type Warning } from '../core/problems.js';
import type { ResolverRecord } from '../core/resolver-record.js';
import { filterOf } from '../scan/part.js';
import { type Tree, walk } from '../scan/walk.js';
import { type AppliedManifest, type ManifestOptions, openApplied } from './applied-manifest.js';
import { type AppliedRule, rulesToApply } from './applied-rules.js';
import { treeOf } from './checked-tree.js';
import { partOf } from './chosen-part.js';
import {
  type CheckedRule,
  FAIL_ON_CHOICES,
  type Finding,
  findingsOf,
  type IgnoredFinding,
  isFailing,
  type SpannedFinding,
  toFinding,
} from './finding.js';
import type { FixResult } from './fix/fix.js';
import type { Gap } from './resolver-gaps.js';
import { extensionsRead, search } from './search.js';
import { Tally } from './tally.js';

export interface CheckOptions extends ManifestOptions {
  /** The code to check. By default, the working directory. */
  dir?: string | undefined;
  /** Only these files and folders of it. They are relative to the working directory. */
  files?: readonly string[] | undefined;
  /** Only one share of its files, such as `2/4`. */
  shard?: string | undefined;
  includeVendored?: boolean | undefined;
  /** The lowest severity that fails the check, or `never`. By default, any finding does. */
  failOn?: string | undefined;
  /** A git ref. Only findings on lines that were changed since HEAD branched off from it count. */
  since?: string | undefined;
  /** The path of a baseline, whose findings do not count. */
  baseline?: string | undefined;
  /** Accepts all present findings, by writing them to a baseline at this path. */
  writeBaseline?: string | undefined;
  /** Applies only the rules with these ids. */
  rule?: string | readonly string[] | undefined;
  /** Asks no resolver: every hit of a rule that is not withheld is a finding. */
  patternsOnly?: boolean | undefined;
  /** First mends the confirmed uses whose replacement is one name. The result is about what is left. */
  fix?: boolean | undefined;
  /** Writes nothing, and gives the fixes as a patch. */
  diff?: boolean | undefined;
  /** Also makes the fixes that nothing shows to be safe. */
  unsafeFixes?: boolean | undefined;
}

export interface CheckResult extends Result {
  findings: Finding[];
  /** Lines that may be uses, and that neither a resolver nor the gate vouches for. They fail nothing. */
  possible: Finding[];
  /** For each rule in `rules`: its findings by basis, and its possible uses. */
  counts: Record<string, RuleCounts>;
  /** Rules whose patterns failed the gate. */
  withheld: { id: string; applied_by_symbols: boolean }[];
  /** How many entries of the sources were read, by source and heading. Null if the seal does not say. */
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
  /** With `since`: how many findings stand on the unchanged lines of changed files. */
  unchanged?: number;
  /** With a baseline: how many findings it covers, and how many of its own are no longer found. */
  baseline?: { known: number; gone: number; written?: string };
  /** With `fix` or `diff`. */
  fixed?: FixResult;
}

export type RuleCounts = Record<Finding['basis'] | 'possible', number>;

/** A result without the findings, which have gone to a listener. */
export type CheckTotals = Omit<CheckResult, 'findings'>;

/** What is known before the first finding. */
export interface CheckStart {
  manifest: AppliedManifest;
  tree: Tree;
  ruleOf(id: string): CheckedRule;
}

/** Gives the function that takes each file's findings, in the order of the paths. */
export type Listener = (start: CheckStart) => (findings: readonly SpannedFinding[]) => void;

export interface CheckOutcome extends CheckStart {
  totals: CheckTotals;
  /** Why the findings may not be all. */
  gaps: Warning[];
}

/** Applies a sealed manifest to a tree, with the walker, the matcher and the resolvers that measured it. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  const findings: Finding[] = [];
  const { totals } = await fixAndApply(options, () => (found) => {
    for (const finding of found) findings.push(toFinding(finding));
  });
  return { ...totals, findings };
}

export async function fixAndApply(options: CheckOptions, listener: Listener): Promise<CheckOutcome> {
  if (!options.fix && !options.diff) return applyManifest(options, listener);
  const fixed = await (await import('./fix/fix.js')).fix(options);
  const outcome = await applyManifest(options, listener);
  return { ...outcome, totals: { ...outcome.totals, fixed } };
}

/** The findings are not kept, so memory does not grow with them. */
export async function applyManifest(options: CheckOptions, listener: Listener): Promise<CheckOutcome> {
  const failOn = checkUsage(options);
  const manifest = openApplied(options);
  const whole = treeOf(manifest, options);
  const { rules, withheld } = rulesToApply(manifest, options);
  const extensions = extensionsRead(rules);
  const changes =
    options.since === undefined
      ? undefined
      : await (await import('./changed-lines.js')).changesSince(options.since, whole, extensions);
  const tree = { ...whole, part: partOf(whole.root, options, changes?.paths) };
  const checked = new Map(rules.map((one) => [one.rule.id, one.checked]));
  const start = { manifest, tree, ruleOf: (id: string) => checked.get(id) as CheckedRule };
  const tally = new Tally(options, changes);
  const report = listener(start);
  const { gaps, warnings, ...searched } = await search(rules, manifest, tree, options, (detections) => {
    const findings = tally.count(findingsOf(detections));
    if (findings.length > 0) report(findings);
  });

  // A part may well be empty, but not the tree that it is of.
  const isEmpty = searched.files_scanned === 0 && !(tree.part && walk(whole, new Set(extensions)).files.length > 0);
  if (gaps.length === 0 && isEmpty) gaps.push(...nothingScanned(manifest, rules, options));
  const { counts, warnings: remarks, ...setAside } = tally.finish(gaps.length === 0, filterOf(tree.part));
  const failing = Object.entries(counts)
    .filter(([id]) => isFailing(start.ruleOf(id).severity, failOn))
    .reduce((sum, [, { confirmed, pattern }]) => sum + confirmed + pattern, 0);
  const problems = gaps.map(({ code, message }) => ({ code, message }));
  const totals = {
    ok: failing === 0 && gaps.length === 0,
    ...setAside,
    ...searched,
    incomplete: [...new Set(gaps.flatMap((gap) => gap.rules))],
    rules: [...checked.values()].filter(({ id }) => Object.hasOwn(counts, id)),
    counts,
    withheld,
    coverage: manifest.seal?.statement.predicate.coverage ?? null,
    patterns_only: options.patternsOnly ?? false,
    failing,
    warnings: [...problems, ...manifest.warnings, ...warnings, ...remarks],
  };
  return { ...start, totals, gaps: problems };
}

/** A manifest without rules asks for no file. */
function nothingScanned(
  manifest: AppliedManifest,
  applied: readonly AppliedRule[],
  { dir = '.' }: CheckOptions,
): Gap[] {
  if (manifest.rules.length + manifest.withheld.length === 0) return [];
  const message =
    applied.length > 0
      ? `${dir} holds no file that a rule applies to, so nothing was checked. Check the path, and what is ignored or excluded.`
      : 'every rule is withheld, so nothing was checked. Settle them with: ruleseal review';
  return [{ code: 'NO_FILES', message, rules: [] }];
}

/** Returns `failOn` as the table of severities spells it. */
function checkUsage(options: CheckOptions): string {
  const { failOn = 'INFO', since, baseline, writeBaseline, rule, files, shard } = options;
  if ((options.fix || options.diff) && (options.patternsOnly || options.unsealed || writeBaseline !== undefined))
    fail(
      'USAGE',
      'only confirmed uses of sealed rules are fixed. Leave out --patterns-only, --unsealed and --write-baseline.',
    );
  if (!FAIL_ON_CHOICES.includes(failOn.toUpperCase()))
    fail('USAGE', `--fail-on is "${failOn}". Choose one of ${FAIL_ON_CHOICES.join(', ').toLowerCase()}.`);
  if (writeBaseline !== undefined && (since ?? baseline ?? rule ?? files ?? shard) !== undefined)
    fail(
      'USAGE',
      '--write-baseline records every finding. Name one folder, and leave out --since, --baseline, --rule and --shard.',
    );
  if ([since, baseline, writeBaseline].some((value) => value?.trim() === ''))
    fail('USAGE', '--since, --baseline and --write-baseline may not be blank. Give a value, or leave the flag out.');
  return failOn.toUpperCase();
}
