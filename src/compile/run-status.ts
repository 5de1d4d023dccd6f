import { coverageOf } from '../core/evidence/evidence-map.js';
import type { SourceEntry } from '../core/evidence/source.js';
import { policyChange } from '../core/ledger/ledger.js';
import type { Report } from '../core/precision/report.js';
import { collecting, type Problem } from '../core/problems.js';
import type { Statement } from '../core/seal/statement.js';
import { hasRules, mustReadOn, readEvidenceMap } from '../run/coverage.js';
import { hasNewRulesInput, readDraft } from '../run/draft.js';
import { inspect } from '../run/inspect.js';
import { countMeasuredWork } from '../run/measured-work.js';
import { type DerivedPhase, derivePhase } from '../run/phase.js';
import type { ConfigOptions } from '../run/place.js';
import { readReport } from '../run/report.js';
import { placeOfConfig } from '../run/run-view.js';
import { sourceEntries, wasRead } from '../run/sources.js';
import { rulesJudgedByName } from '../run/stored-seal.js';
import { summariseReport, summariseSeal, summariseSource } from '../run/summaries.js';
import { inspectSeal } from '../seal/index.js';
import { Run, syncOverrides } from './run.js';
import { type StatusResult, type Summary, toStatus } from './status-note.js';
import { planRules, readRulesInput } from './steps/write-rules.js';

export async function checkStatus(options: ConfigOptions): Promise<StatusResult> {
  return readStatus(await Run.open(placeOfConfig(options), options));
}

export function readStatus(run: Run, derived?: DerivedPhase): StatusResult {
  // An override that was written by hand counts before a command has recorded it.
  syncOverrides(run);
  const { errors, ...summary } = summariseRun(run, derived ?? readPhase(run));
  const status = toStatus(run.place, run.workspacePath, summary, errors);
  for (const { code, message } of status.warnings) run.warn(code, message);
  return { ...status, warnings: run.warnings };
}

/** `held` is a seal that this command has just checked, with no change since. */
export function readPhase(run: Run, held?: Statement): DerivedPhase {
  const derived = derivePhase(run, held ? { state: 'current', value: held } : inspectSeal(run));
  if (!hasNewRulesInput(run)) return derived;
  const planned = inspect(() => {
    const rules = readRulesInput(run);
    return rules && planRules(run, rules);
  });
  return { ...derived, problems: [...(planned.problems ?? []), ...derived.problems] };
}

export function summariseRun(
  run: Run,
  { phase, problems, report, statement }: DerivedPhase,
): Summary & { errors: Problem[] } {
  const errors = [...problems];
  collecting(errors, () => policyChange(run.ledger, run.policy));
  const entries = inspect(() => sourceEntries(run)).value ?? [];
  const rules = statement ? summariseSeal(run, statement).rules : report ? summariseReport(report) : [];
  const map = readEvidenceMap(run);
  const needs = (): Summary['needs'] => {
    if (statement) return null;
    if (entries.length > 0 && !entries.some(wasRead)) return 'source';
    if (run.state.state === 'AWAITING_AGENT' && run.state.phase === phase) return 'agent';
    return rules.some(({ next_action, withheld }) => next_action !== 'NONE' && !withheld) ? 'decision' : null;
  };
  return {
    run_id: run.id,
    phase,
    state: run.state.state ?? null,
    sources: entries.map(summariseSource),
    rules,
    work: countWork(run, statement?.predicate.summary ? readReport(run) : report, entries),
    coverage: (map && coverageOf(map)) ?? null,
    judged_by_name: statement ? rulesJudgedByName(statement.predicate, readDraft(run).draft.rules) : [],
    needs: needs(),
    awaits_reading: !statement && map && mustReadOn(run, map) ? { can_withhold: hasRules(map) } : null,
    errors,
  };
}

function countWork(run: Run, report: Report | undefined, sources: readonly SourceEntry[]): Summary['work'] {
  if (!report) return null;
  const { rules } = readDraft(run).draft;
  if (rules.some(({ patterns }) => patterns.some(({ target_tools }) => target_tools))) return null;
  return countMeasuredWork(rules, report, new Set(sources.flatMap((one) => (one.versions ? one.source_label : []))));
}
