import { resolve } from 'node:path';
import { FILES } from '../../core/artifact-names.js';
import { digest } from '../../core/hash.js';
import { isObject } from '../../core/json.js';
import type { Report } from '../../core/precision/report.js';
import { fail, failOn, problem, type Result, RulesealError } from '../../core/problems.js';
import { parseRulesInput } from '../../core/rules/input.js';
import { foldReport } from '../../core/rules/manifest.js';
import { sourcePolicyModeSchema } from '../../core/run-config.js';
import type { StoredDraft } from '../../run/draft.js';
import { inspect, tamperingIn } from '../../run/inspect.js';
import { type Place, placeOfFolder } from '../../run/place.js';
import { blockers, confirmReport, inspectReport, parseReport, type Scored } from '../../run/report.js';
import { placeOfConfig } from '../../run/run-view.js';
import { type RuleSummary, summariseReport, warnOfReport } from '../../run/summaries.js';
import type { CommonOptions } from '../../store/environment.js';
import { parseJsonBytes, readRequired } from '../../store/files.js';
import { HELD_BACK, isEmptyForHost } from '../host.js';
import { changeRun, type Run, syncPolicy } from '../run.js';
import { save } from '../save.js';
import { askVersions } from '../steps/ask-versions.js';
import { countEntries, writeRulesInput } from '../steps/extract.js';
import { followRules } from '../steps/follow-sources.js';
import { commandAfterScoring, dropStaleActions } from '../steps/store-report.js';
import { applyPlan, planRules, stageManifest } from '../steps/write-rules.js';
import { sealRun } from './seal.js';

export interface WriteManifestOptions extends CommonOptions {
  /** A JSON file with an array of rules, or `{"rules": [...]}`. */
  input: string;
  artifactsDir: string;
  runId: string;
  sourceVersion: string;
  targetVersion: string;
  /** `production` demands official sources. It cannot loosen what the run config says. */
  sourcePolicyMode?: string | undefined;
  /** The report whose scores are folded in, once they have been recomputed. */
  precisionReport?: string | undefined;
  requirePrecision?: boolean | undefined;
  /** For a run config that does not lie in the artifacts directory. */
  runConfig?: string | undefined;
}

export interface WriteManifestResult extends Result {
  manifest: string;
  changed: boolean;
  rule_ids: string[];
  /** Empty without a report. */
  rules: RuleSummary[];
  /** Under the orchestrator's config, the writer seals a run that has nothing left to measure. */
  sealed: boolean;
  /** The command that takes the run further. Null once it is sealed. */
  next: string | null;
}

/** The strict writer. It reads the workspace only to seal for the orchestrator, so it stays green while hits are fixed. */
export async function writeManifest(options: WriteManifestOptions): Promise<WriteManifestResult> {
  const place = placeOf(options);
  const { identity, production } = checkOptions(options);
  const given = parseJsonBytes(readRequired(resolve(place.cwd, options.input), 'rules file'), options.input);
  const input = parseRulesInput(given, options.input);
  return changeRun(place, options, async (run) => {
    syncPolicy(run);
    const before = run.artifacts.hashOf(FILES.manifest);
    const { rules, moved } = followRules(run, input.rules);
    await countEntries(run, identity, rules, moved);
    await askVersions(run, rules);
    const plan = planRules(run, { input: { ...input, rules }, where: options.input, identity, production });
    keepAsInput(run, isObject(given) ? { ...given, rules } : rules);
    const stored = applyPlan(run, plan);
    const reportPath = options.precisionReport;
    const scored =
      reportPath === undefined
        ? scoresForHost(run, stored)
        : confirmReport(run, stored, readNamedReport(run, reportPath), reportPath);
    if (!scored && options.requirePrecision) {
      const faults = stored.rules.map(
        ({ rule }) => `rule ${rule.id} has no score. Name the report with --precision-report.`,
      );
      failOn(faults.map((fault) => problem('PRECISION_COVERAGE_MISSING', fault)));
    }
    stageManifest(run, scored ? foldReport(stored.draft, scored.report, scored.inputs) : stored.draft);
    dropStaleActions(run);
    warnOfReport(run, scored?.report);
    const isBlocked = scored !== undefined && blockers(run, scored.report).length > 0;
    // With the gate off, a seal would drop the scores that were asked for, so a manifest that has them stays unsealed.
    const isFinalUnsealed = scored !== undefined && !isBlocked && !run.policy.enabled;
    run.holdsRulesBack = !isFinalUnsealed;
    const { phase } = save(run, { message: `write-manifest: ${stored.rules.length} rules` });
    const saved = run.artifacts.hashOf(FILES.manifest);
    const isMeasured = scored !== undefined || !run.policy.enabled || stored.rules.length === 0;
    const isHeld = run.isHosted && run.holdsRulesBack && stored.rules.length > 0;
    const isDue = isHeld && isMeasured && !isBlocked;
    const sealed = phase === 'SEALED' || (isDue && (await sealForHost(run)));
    if (isHeld && !sealed) run.warn('RULES_HELD_BACK', HELD_BACK);
    return {
      ok: isDue ? sealed && !isEmptyForHost(run) : !isBlocked,
      manifest: run.pathOf(FILES.manifest),
      changed: before !== (sealed ? run.artifacts.hashOf(FILES.manifest) : saved),
      rule_ids: stored.rules.map(({ rule }) => rule.id),
      rules: scored ? summariseReport(scored.report) : [],
      sealed,
      next: sealed ? null : nextStep(run, isMeasured, scored?.report),
      warnings: run.warnings,
    };
  });
}

/** The host's last step need not name the report. One that the rules have outgrown is passed over, and a forged one is named. */
function scoresForHost(run: Run, stored: StoredDraft): Scored | undefined {
  if (!run.isHosted) return undefined;
  const report = inspectReport(run, stored);
  for (const { code, message } of tamperingIn(report)) run.warn(code, message);
  return report.value && confirmReport(run, stored, report.value, FILES.report);
}

/** The orchestrator never calls `seal`. If sealing fails, the manifest stays as it was saved, with its rules held back. */
async function sealForHost(run: Run): Promise<boolean> {
  try {
    await sealRun(run, undefined);
    return true;
  } catch (error) {
    if (!(error instanceof RulesealError)) throw error;
    for (const { code, message } of error.problems) run.warn(code, message);
    return false;
  }
}

function nextStep(run: Run, isMeasured: boolean, report: Report | undefined): string {
  if (report) return commandAfterScoring(run, report);
  return isMeasured ? run.command('seal') : run.command('sample-pattern-hits', '--all');
}

function placeOf(options: WriteManifestOptions): Place {
  const place = placeOfFolder(options.artifactsDir, options);
  if (options.runConfig === undefined) return place;
  const named = placeOfConfig({ ...options, runConfig: options.runConfig });
  if (named.dir !== place.dir)
    fail('CONFIG_MISMATCH', `${options.runConfig} keeps its artifacts in ${named.dir}. Pass that as --artifacts-dir.`);
  return named;
}

function checkOptions({ runId, sourceVersion, targetVersion, sourcePolicyMode = 'development' }: WriteManifestOptions) {
  const identity = { run_id: runId, source_version: sourceVersion, target_version: targetVersion };
  const mode = sourcePolicyModeSchema.safeParse(sourcePolicyMode).data;
  const blank = Object.entries(identity).flatMap(([key, value]) => (value.trim() ? [] : key));
  const faults = blank.map((key) => `--${key.replace('_', '-')} is blank. Give it a value.`);
  if (!mode) faults.push(`--source-policy-mode is "${sourcePolicyMode}". Choose production or development.`);
  failOn(faults.map((fault) => problem('USAGE', fault)));
  return { identity, production: mode === 'production' };
}

/** `run` resumes from the rules input, so that must be what the manifest was written from. */
function keepAsInput(run: Run, given: unknown): void {
  const present = inspect(() => run.artifacts.readJson(FILES.extractedRules)).value;
  if (present === undefined || digest(present) !== digest(given)) writeRulesInput(run, given);
}

function readNamedReport(run: Run, path: string): Report {
  const content = readRequired(resolve(run.place.cwd, path), 'precision report', 'PRECISION_REPORT_NOT_FOUND');
  return parseReport(run, parseJsonBytes(content, path), path);
}
