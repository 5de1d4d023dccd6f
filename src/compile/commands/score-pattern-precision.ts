import { FILES } from '../../core/artifact-names.js';
import { toSortedJsonText } from '../../core/json.js';
import { overridesOf } from '../../core/ledger/overrides.js';
import { blockedRules, type Report, reportSchema } from '../../core/precision/report.js';
import { buildReport, type ScoreInput } from '../../core/precision/score.js';
import { fail, failOn, type Result } from '../../core/problems.js';
import { listSome } from '../../core/text.js';
import { pickRules, type TrackedRule } from '../../run/draft.js';
import { readOptional } from '../../run/inspect.js';
import type { ConfigOptions } from '../../run/place.js';
import { placeOfConfig } from '../../run/run-view.js';
import { redraw, Sampler } from '../../run/sampler.js';
import { readScoreInput, readScoreInputs } from '../../run/samples.js';
import { findSample } from '../../run/shared-files.js';
import { type RuleSummary, summariseReport, warnOfReport } from '../../run/summaries.js';
import { writeCopy } from '../output-copy.js';
import { changeRun, draftToMeasure, type Run, warnOfSettings } from '../run.js';
import { save } from '../save.js';
import { commandAfterScoring, storeReport, withCommands } from '../steps/store-report.js';

export interface ScorePatternPrecisionOptions extends ConfigOptions {
  /** The rules that must be scored; by default, all. The others stay in the report if they can be scored. */
  ruleIds?: readonly string[] | undefined;
  /** Where to put a copy of the report. */
  output?: string | undefined;
  dryRun?: boolean | undefined;
}

export interface ScorePatternPrecisionResult extends Result {
  report: Report;
  rules: RuleSummary[];
  /** Null in a dry run. */
  report_file: string | null;
  /** Null unless a rule is blocked. */
  action_file: string | null;
  /** The command that takes the run further. Null in a dry run, and if the run is sealed. */
  next: string | null;
}

/** Redraws the samples, checks the verdicts, and decides each rule by the gate of the run config. */
export async function scorePatternPrecision(
  options: ScorePatternPrecisionOptions,
): Promise<ScorePatternPrecisionResult> {
  const { ruleIds = [], output, dryRun = false } = options;
  return changeRun(placeOfConfig(options), options, async (run) => {
    const stored = draftToMeasure(run);
    const asked = ruleIds.length > 0 ? pickRules(stored, ruleIds) : stored.rules;
    if (ruleIds.length === 0) refuseUnsampledRun(run, asked);
    const required = readScoreInputs(run, asked);
    const optional = stored.rules
      .filter((tracked) => !asked.includes(tracked))
      .flatMap((tracked) => readOptional(run, () => readScoreInput(run, tracked)) ?? []);
    const inputs = await stillCurrent(run, required, optional);
    const unscored = stored.rules.map(({ rule }) => rule.id).filter((id) => !inputs.some(({ rule }) => rule.id === id));
    const report = buildReport(stored.draft.run_id, run.policy, inputs, unscored);
    warnOfSettings(run);
    warnOfReport(run, report);
    if (unscored.length > 0)
      run.warn(
        'RULES_UNSCORED',
        `the report does not cover ${listSome(unscored)} yet, so it is not enough for a seal.`,
      );
    let next: string | null = null;
    if (!dryRun) {
      if (output !== undefined)
        writeCopy(run, output, FILES.report, toSortedJsonText(withCommands(run, report)), reportSchema);
      storeReport(run, { report, inputs });
      run.holdsRulesBack = true;
      const { phase } = save(run, { message: `score-pattern-precision: ${inputs.length} rules` });
      if (phase !== 'SEALED')
        next = unscored.length > 0 ? run.command('sample-pattern-hits', '--all') : commandAfterScoring(run, report);
    }
    const blocked = blockedRules(report).map(([id]) => id);
    return {
      ok: !asked.some(({ rule }) => blocked.includes(rule.id)),
      report: withCommands(run, report),
      rules: summariseReport(report),
      report_file: dryRun ? null : run.pathOf(FILES.report),
      action_file: dryRun || blocked.length === 0 ? null : run.pathOf(FILES.actionRequired),
      next,
      warnings: run.warnings,
    };
  });
}

function refuseUnsampledRun(run: Run, rules: readonly TrackedRule[]): void {
  const hasBegun = ({ record }: TrackedRule) =>
    findSample(run.artifacts, record.id) || overridesOf(run.ledger, record).override;
  if (rules.length > 0 && !rules.some(hasBegun)) {
    fail('NO_SAMPLE_ARTIFACTS', `no rule has a sample. Draw them: ${run.command('sample-pattern-hits', '--all')}`);
  }
}

/** A required rule whose hits have changed is an error. An optional one is left unscored. */
async function stillCurrent(run: Run, required: ScoreInput[], optional: ScoreInput[]): Promise<ScoreInput[]> {
  const sampler = new Sampler(run);
  await redraw(run, sampler, [...required, ...optional], 'WORKSPACE_CHANGED');
  failOn((await redraw(run, sampler, required, 'WORKSPACE_CHANGED')).problems);
  const current = [...required];
  for (const input of optional) {
    if ((await redraw(run, sampler, [input], 'WORKSPACE_CHANGED')).problems.length === 0) current.push(input);
  }
  return current;
}
