import { LIMITS, mebibytes } from '../core/limits.js';
import { groupBy, remember } from '../core/maps.js';
import { byRank, populationSignature } from '../core/precision/rank.js';
import type { Population, ScanWarning } from '../core/precision/sample.js';
import { mapOrFail, type Warning } from '../core/problems.js';
import { isGlob, joinTargets } from '../core/rules/targets.js';
import { compareText, countBy } from '../core/text.js';
import { extensionOf } from '../store/paths.js';
import { CUTOFF_SCALE, type Job, type Timeout } from './batch.js';
import { RULE_TIME_LIMIT_MS } from './guard.js';
import type { FileHits, Hit, HitExtras, RankedHit } from './hits.js';
import { planRule, type ScanRule } from './matcher.js';
import { filterByTargets } from './targets.js';
import { Threads } from './threads.js';
import { type Skip, type Tree, walk } from './walk.js';

export interface ScanOptions {
  maxLineChars: number;
  extras?: HitExtras | undefined;
  /** By default, as many as the cores and the size of the tree warrant. */
  threads?: number | undefined;
  /** Takes each file's hits, in the order of the paths. The scan then keeps none, so its memory does not grow with them. */
  onHits?: ((file: string, found: readonly FileHits[]) => void) | undefined;
  onProgress?: ((scanned: number, total: number) => void) | undefined;
}

export interface RuleScan {
  /** `truncated` when a pattern ran out of time. The rule then has no hits, not some of them. */
  population: Population;
  /** Every hit, in no set order, for a rule that is not sampled. */
  hits: Hit[];
  /** The best-ranked hits, best first, for a rule that is. */
  ranked: RankedHit[];
  warnings: ScanWarning[];
}

export interface Scan {
  /** In the order in which they were given. */
  rules: RuleScan[];
  filesScanned: number;
  skipped: Record<string, number>;
  /** Files that should have been scanned and could not be. */
  unread: ScanWarning[];
  /** Files that a rule applies to, and that were skipped for what they hold. */
  binaries: string[];
  bundles: string[];
}

/** Sums up what one rule found, file by file. */
export class Findings {
  readonly hits: Hit[] = [];
  readonly ranked: RankedHit[] = [];
  readonly counts: number[] = [];
  readonly signatures: string[] = [];
  files = 0;
  mostInOneFile = 0;
  timeout: Timeout | undefined;

  /** All but the hits themselves, which most callers pass on. */
  add({ counts, ranked, signature }: FileHits): void {
    for (const hit of ranked) this.ranked.push(hit);
    for (const [pattern, count] of counts.entries()) this.counts[pattern] = (this.counts[pattern] ?? 0) + count;
    if (signature) this.signatures.push(signature);
    this.files++;
    this.mostInOneFile = Math.max(this.mostInOneFile, sum(counts));
  }

  keepBest(size: number): RankedHit[] {
    this.ranked.sort(byRank).splice(size);
    return this.ranked;
  }

  /** The part of a population that follows from the hits, for a rule with so many patterns. */
  count(patterns: number) {
    return {
      total_hits: sum(this.counts),
      files_with_hits: this.files,
      hits_per_pattern: Object.fromEntries(Array.from({ length: patterns }, (_, at) => [at, this.counts[at] ?? 0])),
      max_hits_in_one_file: this.mostInOneFile,
      population_signature: populationSignature(this.signatures),
    };
  }
}

/** Applies all rules to a tree in one pass. The result does not depend on the order of files or on the threads. */
export async function scan(tree: Tree, rules: readonly ScanRule[], options: ScanOptions): Promise<Scan> {
  const threads = new Threads();
  try {
    return await scanOn(threads, tree, rules, options);
  } finally {
    threads.stop();
  }
}

async function scanOn(threads: Threads, tree: Tree, rules: readonly ScanRule[], options: ScanOptions): Promise<Scan> {
  const { files, skips } = walk(tree, new Set(rules.flatMap(listRuleTargets)), (listed) =>
    options.threads ? threads.start(options.threads) : threads.expect(listed),
  );
  const planned = mapOrFail(rules, (rule) => planRule(rule, tree.scanner));
  const shared = (length: number) => new Int32Array(new SharedArrayBuffer(4 * length));
  const job: Job = {
    tree,
    files: files.sort(),
    rules: planned,
    maxLineChars: options.maxLineChars,
    extras: options.extras,
    nextFile: shared(1),
    waitingHits: shared(1),
    stopped: shared(rules.length),
    cutoffs: shared(rules.length).fill(CUTOFF_SCALE),
  };

  const findings = rules.map(() => new Findings());
  let scanned = 0;
  await threads.run(job, (batch) => {
    const { onHits } = options;
    if (onHits)
      for (const [file, found] of groupBy(batch.found, ({ hits }) => hits[0]?.file ?? '')) onHits(file, found);
    for (const found of batch.found) {
      if (!onHits) for (const hit of found.hits) findings[found.rule]?.hits.push(hit);
      collect(job, found, findings[found.rule]);
    }
    for (const timeout of batch.timeouts) findings[timeout.rule] = Object.assign(new Findings(), { timeout });
    for (const unscanned of batch.unscanned) skips.push({ ...unscanned, extension: extensionOf(unscanned.file) });
    scanned += batch.files;
    options.onProgress?.(scanned, files.length);
  });

  skips.sort((a, b) => compareText(a.file, b.file));
  const skipped = new Set(skips.map(({ file }) => file));
  const read = files.filter((file) => !skipped.has(file));
  const reachOf = measureReach(tree, read, skips);
  return {
    rules: rules.map((rule, index) => summarise(rule, findings[index] ?? new Findings(), reachOf(rule))),
    filesScanned: read.length,
    skipped: countBy(skips, ({ reason }) => reason),
    unread: skips.flatMap(warningFor),
    binaries: skips.flatMap(({ file, reason }) => (reason === 'binary' ? file : [])),
    bundles: skips.flatMap(({ file, reason }) => (reason === 'bundle' ? file : [])),
  };
}

export function binaryWarnings({ binaries }: Pick<Scan, 'binaries'>): Warning[] {
  return binaries.map((file) => ({
    code: 'BINARY_FILE',
    message: `${file} is not text, so it was not scanned. If it is code, save it as UTF-8.`,
  }));
}

function collect(job: Job, found: FileHits, findings: Findings | undefined): void {
  if (!findings || findings.timeout) return;
  findings.add(found);
  const size = job.rules[found.rule]?.sample?.size;
  if (size === undefined || findings.ranked.length < size * 1.5) return;
  const worst = findings.keepBest(size).at(-1)?.draw ?? 0;
  Atomics.store(job.cutoffs, found.rule, Math.ceil(worst * CUTOFF_SCALE));
}

/** The files that a rule applies to. */
interface Reach {
  targets: string[];
  filesScanned: number;
  skips: Skip[];
}

function measureReach(tree: Tree, read: readonly string[], allSkips: readonly Skip[]): (rule: ScanRule) => Reach {
  const byExtension = countBy(read, extensionOf);
  const known = new Map<string, Reach>();
  return (rule) => {
    const targets = [...new Set(listRuleTargets(rule))];
    return remember(known, targets.join('\0'), () => {
      const isTarget = filterByTargets(targets, tree);
      const filesScanned = targets.some(isGlob)
        ? read.filter((file) => isTarget(file)).length
        : sum(targets.map((extension) => byExtension[extension] ?? 0));
      const skips = allSkips.filter(({ file, extension }) => extension === undefined || isTarget(file, extension));
      return { targets, filesScanned, skips };
    });
  };
}

function summarise(rule: ScanRule, findings: Findings, { targets, filesScanned, skips }: Reach): RuleScan {
  const warnings = skips.flatMap(warningFor);
  if (filesScanned === 0) warnings.push({ kind: 'no_files', message: `no ${targets.join(', ')} file was scanned` });
  if (findings.timeout) {
    const { pattern, file, line } = findings.timeout;
    const message = `patterns[${pattern}] ran for more than ${RULE_TIME_LIMIT_MS / 1000} s at ${file}:${line}`;
    warnings.push({ kind: 'pattern_timeout', file, line, message });
  }
  const { total_hits, files_with_hits, population_signature, ...spread } = findings.count(rule.detector.length);
  const population = {
    total_hits,
    files_with_hits,
    files_scanned: filesScanned,
    ...spread,
    truncated: findings.timeout !== undefined,
    population_signature,
    skipped: countBy(skips, ({ reason }) => reason),
  };
  return {
    population,
    hits: findings.timeout ? [] : findings.hits,
    ranked: findings.keepBest(rule.sample?.size ?? 0),
    warnings,
  };
}

function warningFor({ file, reason, detail }: Skip): ScanWarning | [] {
  if (reason === 'unreadable')
    return { kind: 'file_read_error', file, message: `${file} could not be read (${detail})` };
  if (reason !== 'too_large') return [];
  return { kind: 'file_too_large', file, message: `${file} is larger than ${mebibytes(LIMITS.scannedFileBytes)}` };
}

function listRuleTargets(rule: ScanRule): string[] {
  return rule.detector.flatMap(joinTargets);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
