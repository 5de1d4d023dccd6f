import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { fail, type Result, type Warning } from '../core/problems.js';
import { detectorOf } from '../core/rules/rule.js';
import { plural } from '../core/text.js';
import { scan } from '../scan/scan.js';
import { openTree, type Tree } from '../scan/walk.js';
import { type AppliedManifest, type ManifestOptions, openApplied, toCheckedRule } from './applied-manifest.js';
import { type BaselineMatcher, readBaseline, writeBaseline } from './baseline.js';
import type { IsChanged } from './changed-lines.js';
import {
  type CheckedRule,
  FAIL_ON_CHOICES,
  type Finding,
  findingsOf,
  type IgnoredFinding,
  isFailing,
  type SpannedFinding,
} from './finding.js';

export interface CheckOptions extends ManifestOptions {
  /** The code to check. By default, the working directory. */
  dir?: string | undefined;
  includeVendored?: boolean | undefined;
  /** The lowest severity that fails the check, or `never`. By default, any finding does. */
  failOn?: string | undefined;
  /** A git ref. Only findings on lines that were changed since HEAD branched off from it count. */
  since?: string | undefined;
  /** The path of a baseline, whose findings do not count. */
  baseline?: string | undefined;
  /** Accepts all present findings, by writing them to a baseline at this path. */
  writeBaseline?: string | undefined;
}

export interface CheckResult extends Result {
  findings: Finding[];
  /** How many files and folders were left out, by reason. */
  skipped: Record<string, number>;
  /** Rules whose scan ran out of time. They have no findings here, not some of them. */
  incomplete: string[];
  files_scanned: number;
  /** The rules that have findings. */
  rules: CheckedRule[];
  /** How many of the findings reach `failOn`. */
  failing: number;
  /** Hits that an ignore comment excuses, each with its reason. */
  ignored: IgnoredFinding[];
  /** With `since`: how many findings stand on unchanged lines. */
  unchanged?: number;
  /** With a baseline: how many findings it covers, and how many of its own are no longer found. */
  baseline?: { known: number; gone: number; written?: string };
}

export interface CheckOutcome {
  result: CheckResult & { findings: SpannedFinding[] };
  manifest: AppliedManifest;
  /** The checked folder, with links resolved. */
  root: string;
  /** Why the findings may not be all. */
  gaps: Warning[];
}

const MAX_LINE_CHARS = 400;

/** Applies a sealed manifest to a tree, with the walker and the matcher that measured it. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  const { result } = await applyManifest(options, options.since !== undefined);
  if (options.since === undefined) return result;
  return { ...result, findings: result.findings.map(({ end: _end, ...finding }: SpannedFinding) => finding) };
}

export async function applyManifest(options: CheckOptions, ends: boolean): Promise<CheckOutcome> {
  const failOn = checkUsage(options);
  const manifest = openApplied(options);
  const tree = treeOf(manifest, options);
  const rules = manifest.rules.map(({ id, patterns }) => ({ id, detector: detectorOf(patterns) }));
  const extensions = rules.flatMap(({ detector }) => detector.flatMap((pattern) => pattern.target_extensions));
  const filters = await openFilters(options, tree.root, [...new Set(extensions)]);
  const onProgress = (scanned: number, total: number) =>
    options.onProgress?.(`Scanning: ${scanned} of ${plural(total, 'file')}`, true);
  const scanned = await scan(tree, rules, {
    maxLineChars: MAX_LINE_CHARS,
    onProgress,
    extras: { ends, ignores: true },
  });

  const results = rules.flatMap(({ id }, index) => (scanned.rules[index] ? { id, ...scanned.rules[index] } : []));
  const timeouts = results.flatMap(({ id, warnings }) =>
    warnings.filter(({ kind }) => kind === 'pattern_timeout').map(({ message }) => ({ id, message })),
  );
  const gaps: Warning[] = [
    ...scanned.unread.map(({ kind, message }) => ({ code: kind.toUpperCase(), message: `${message}.` })),
    ...timeouts.map(({ id, message }) => ({
      code: 'PATTERN_TIMEOUT',
      message: `rule ${id}: ${message}, so its findings are not known. Simplify the pattern.`,
    })),
  ];
  const found = findingsOf(results);
  const warnings = [...gaps, ...scanned.binary, ...found.warnings];
  if (gaps.length === 0 && scanned.filesScanned === 0 && rules.length > 0) {
    const message = `${options.dir ?? '.'} holds no file that a rule applies to. Check the path.`;
    warnings.push({ code: 'NO_FILES', message });
  }
  const { writeBaseline } = options;
  if (writeBaseline !== undefined && gaps.length > 0)
    warnings.push({
      code: 'BASELINE_NOT_WRITTEN',
      message: `the scan is incomplete, so ${writeBaseline} was left as it is.`,
    });
  const { findings, ...setAside } =
    writeBaseline !== undefined && gaps.length === 0
      ? await accept(found.findings, writeBaseline, options)
      : sift(found.findings, filters);

  const counts = new Map<string, number>();
  for (const { rule_id } of findings) counts.set(rule_id, (counts.get(rule_id) ?? 0) + 1);
  const checked = manifest.rules.filter(({ id }) => counts.has(id)).map((rule) => toCheckedRule(rule, manifest));
  const failingIds = new Set(checked.filter(({ severity }) => isFailing(severity, failOn)).map(({ id }) => id));
  const failing = [...failingIds].reduce((sum, id) => sum + (counts.get(id) ?? 0), 0);
  const result = {
    ok: failing === 0 && gaps.length === 0,
    findings,
    skipped: scanned.skipped,
    incomplete: timeouts.map(({ id }) => id),
    files_scanned: scanned.filesScanned,
    rules: checked,
    failing,
    ignored: found.ignored,
    ...setAside,
    warnings,
  };
  return { result, manifest, root: tree.root, gaps };
}

/** Returns `failOn` as the table of severities spells it. */
function checkUsage({ failOn = 'INFO', since, baseline, writeBaseline }: CheckOptions): string {
  if (!FAIL_ON_CHOICES.includes(failOn.toUpperCase()))
    fail('USAGE', `--fail-on is "${failOn}". Choose one of ${FAIL_ON_CHOICES.join(', ').toLowerCase()}.`);
  if (writeBaseline !== undefined && (since ?? baseline) !== undefined)
    fail('USAGE', '--write-baseline records every finding. Leave out --since and --baseline.');
  if ([since, baseline, writeBaseline].some((value) => value?.trim() === ''))
    fail('USAGE', '--since, --baseline and --write-baseline may not be blank. Give a value, or leave the flag out.');
  return failOn.toUpperCase();
}

function treeOf({ path, seal }: AppliedManifest, { cwd = '.', dir = '.', includeVendored }: CheckOptions): Tree {
  const settings = {
    include_vendored: includeVendored ?? false,
    exclude: seal?.statement.predicate.scan.exclude ?? [],
  };
  const artifactsDir = existsSync(join(dirname(path), FILES.ledger)) ? dirname(path) : undefined;
  return openTree(resolve(cwd, dir), artifactsDir, settings, 'Name the folder to check.');
}

interface Filters {
  isChanged?: IsChanged;
  inBaseline?: BaselineMatcher;
}

type Sifted = Pick<CheckResult, 'unchanged' | 'baseline'> & { findings: SpannedFinding[] };

/** Before the scan, so that a wrong ref or path costs no wait. */
async function openFilters(options: CheckOptions, root: string, extensions: string[]): Promise<Filters> {
  const { since, baseline } = options;
  const filters: Filters = {};
  if (since !== undefined)
    filters.isChanged = (await import('./changed-lines.js')).changesSince(since, root, extensions);
  if (baseline !== undefined) filters.inBaseline = readBaseline(baseline, options);
  return filters;
}

function sift(all: SpannedFinding[], { isChanged, inBaseline }: Filters): Sifted {
  const changed = isChanged ? all.filter(isChanged) : all;
  const since = isChanged && { unchanged: all.length - changed.length };
  if (!inBaseline) return { findings: changed, ...since };
  // Old lines use up the baseline first, or a new copy placed above one would take its entry.
  const { known, unused } = inBaseline(isChanged ? [...all.filter((one) => !isChanged(one)), ...changed] : all);
  const findings = changed.filter((finding) => !known.has(finding));
  return { findings, ...since, baseline: { known: changed.length - findings.length, gone: unused } };
}

async function accept(all: SpannedFinding[], path: string, options: CheckOptions): Promise<Sifted> {
  writeBaseline(path, all, options);
  return { findings: [], baseline: { known: all.length, gone: 0, written: path } };
}
