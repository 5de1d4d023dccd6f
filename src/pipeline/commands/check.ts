import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { FILES } from '../../core/artifact-names.js';
import { fail, type Warning } from '../../core/problems.js';
import { detectorOf } from '../../core/rules/detector.js';
import { compareText, plural } from '../../core/text.js';
import { scan } from '../../scan/scan.js';
import { openTree } from '../../scan/tree.js';
import type { CommonOptions } from '../environment.js';
import { readKey } from '../keys.js';
import type { Result } from '../results.js';
import { checkSignature } from '../stored/seal.js';
import { type ApplicableRule, openManifest } from '../stored/sealed-manifest.js';

export interface CheckOptions extends CommonOptions {
  /** The code to check. By default, the working directory. */
  dir?: string | undefined;
  /** By default, the manifest in `artifacts`. */
  manifest?: string | undefined;
  /** Tries a draft: no seal is asked for. */
  unsealed?: boolean | undefined;
  includeVendored?: boolean | undefined;
  /** The path of an Ed25519 public key in PEM form. The seal must carry its signature. */
  publicKey?: string | undefined;
}

export interface Finding {
  rule_id: string;
  /** Relative to the checked folder, with `/`. */
  file: string;
  line: number;
  /** From 1, in UTF-16 units. */
  column: number;
  text: string;
}

export interface CheckedRule {
  id: string;
  name: string;
  severity: string | null;
  /** Null unless the seal vouches for a measurement. */
  precision: number | null;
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
}

const MAX_LINE_CHARS = 400;

/** Applies a sealed manifest to a tree, with the walker and the matcher that measured it. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  const { cwd = '.', dir = '.', manifest = join('artifacts', FILES.manifest), unsealed = false } = options;
  if (unsealed && options.publicKey !== undefined)
    fail('USAGE', 'a draft has no signature. Give --public-key or --unsealed, not both.');
  const path = resolve(cwd, manifest);
  const { rules, seal } = openManifest(path, manifest, unsealed);
  if (seal) checkSignature(seal.envelope, readKey(options.publicKey, 'public', options));
  const settings = {
    include_vendored: options.includeVendored ?? false,
    exclude: seal?.statement.predicate.scan.exclude ?? [],
  };
  const artifactsDir = existsSync(join(dirname(path), FILES.ledger)) ? dirname(path) : undefined;
  const tree = openTree(resolve(cwd, dir), artifactsDir, settings, 'Name the folder to check.');
  const onProgress = (scanned: number, total: number) =>
    options.onProgress?.(`Scanning: ${scanned} of ${plural(total, 'file')}`, true);
  const found = await scan(
    tree,
    rules.map(({ id, patterns }) => ({ id, detector: detectorOf(patterns) })),
    { maxLineChars: MAX_LINE_CHARS, onProgress },
  );

  const results = rules.flatMap((rule, index) => (found.rules[index] ? { rule, ...found.rules[index] } : []));
  const timeouts = results.flatMap(({ rule, warnings }) =>
    warnings.filter(({ kind }) => kind === 'pattern_timeout').map(({ message }) => ({ id: rule.id, message })),
  );
  const warnings: Warning[] = [
    ...found.unread.map(({ kind, message }) => ({ code: kind.toUpperCase(), message: `${message}.` })),
    ...timeouts.map(({ id, message }) => ({
      code: 'PATTERN_TIMEOUT',
      message: `rule ${id}: ${message}, so its findings are not known. Simplify the pattern.`,
    })),
  ];
  const findings = inFileOrder(
    results.map(({ rule, hits }) =>
      hits.map(({ file, line, column, text }) => ({ rule_id: rule.id, file, line, column, text })),
    ),
  );
  const ok = findings.length === 0 && warnings.length === 0;
  if (ok && found.filesScanned === 0 && rules.length > 0)
    warnings.push({ code: 'NO_FILES', message: `${dir} holds no file that a rule applies to. Check the path.` });
  return {
    ok,
    findings,
    skipped: found.skipped,
    incomplete: timeouts.map(({ id }) => id),
    files_scanned: found.filesScanned,
    rules: results.filter(({ hits }) => hits.length > 0).map(({ rule }) => toCheckedRule(rule, seal !== undefined)),
    warnings,
  };
}

/** By file, line and column. Grouping first spares comparing long paths over and over. */
function inFileOrder(byRule: readonly Finding[][]): Finding[] {
  const byFile = new Map<string, Finding[]>();
  for (const finding of byRule.flat()) {
    const sameFile = byFile.get(finding.file);
    if (sameFile) sameFile.push(finding);
    else byFile.set(finding.file, [finding]);
  }
  return [...byFile]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, sameFile]) => sameFile.sort((a, b) => a.line - b.line || a.column - b.column));
}

function toCheckedRule({ id, name = id, severity, pattern_precision }: ApplicableRule, isSealed: boolean): CheckedRule {
  return { id, name, severity: severity ?? null, precision: (isSealed ? pattern_precision?.value : null) ?? null };
}
