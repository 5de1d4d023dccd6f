import type { Warning } from '../core/problems.js';
import type { FixResult } from '../fix/index.js';
import { applyManifests } from './apply.js';
import { type Finding, toFinding } from './finding.js';
import { prefixOf } from './formats/format.js';
import type { CheckOptions } from './options.js';
import { type CheckOutcome, type CheckResult, type Listener, toResult } from './result.js';

/** Applies sealed manifests to a tree, with the walker, the matcher and the resolvers that measured them. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  const findings: Finding[] = [];
  const { totals } = await fixAndApply(options, () => (found) => {
    for (const finding of found) findings.push(toFinding(finding));
  });
  return toResult(totals, findings);
}

export async function fixAndApply(options: CheckOptions, listener: Listener): Promise<CheckOutcome> {
  const runTrial = options.trial ? await (await import('./trial.js')).prepareTrial(options) : undefined;
  const { fixed, warnings = [] } = options.fix || options.diff ? await fix(options) : {};
  // Findings are printed as they come, so a trial that fails must do so before the first.
  const tried = await runTrial?.();
  const unmended = new Set<string>();
  const outcome = await applyManifests(options, (start) => {
    const listen = listener(start);
    return (findings) => {
      if (fixed) for (const { file } of findings) unmended.add(file);
      return listen(findings);
    };
  });
  // A file may have been mended by the fix of another, from which it takes the name.
  if (fixed && !options.diff) fixed.left = fixed.left.filter(({ file }) => unmended.has(file));
  const totals = { ...outcome.totals, warnings: [...outcome.totals.warnings, ...warnings], ...(fixed && { fixed }) };
  if (!tried) return { ...outcome, totals };
  const { findings, following, unexplained } = tried;
  const trial = { findings: findings.length, following: following.length, unexplained: unexplained.length };
  return { ...outcome, totals: { ...totals, ok: totals.ok && unexplained.length === 0, unexplained, trial } };
}

async function fix(options: CheckOptions): Promise<{ fixed: FixResult; warnings: Warning[] }> {
  const [{ checkWithFixes, warnOfUnmeasured }, { finishInterruptedFix, writeFixes }] = await Promise.all([
    import('./fix-requests.js'),
    import('../fix/index.js'),
  ]);
  const { fixes, outcome } = await checkWithFixes(options);
  // What was planned on half-written code is of no use.
  if (!options.diff && (await finishInterruptedFix(outcome.root, options))) return fix(options);
  const fixed = await writeFixes(fixes, outcome.root, { ...options, prefix: prefixOf(outcome, options) });
  return { fixed, warnings: warnOfUnmeasured(outcome, fixes) };
}
