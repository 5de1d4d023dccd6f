import { FILES } from '../../core/artifact-names.js';
import { isBlocked } from '../../core/gate/decision.js';
import { policyChange } from '../../core/ledger/policy-record.js';
import { collecting, type Problem } from '../../core/problems.js';
import type { Phase } from '../../core/run-state.js';
import { readRun } from '../open.js';
import { type ConfigOptions, placeOfConfig } from '../place.js';
import { syncOverrides } from '../policy-sync.js';
import {
  type Result,
  type RuleSummary,
  type SourceSummary,
  summariseReport,
  summariseSeal,
  summariseSource,
} from '../results.js';
import type { Run } from '../run-context.js';
import { standingOf } from '../standing.js';
import { sourceEntries, wasRead } from '../stored/sources.js';

export type StatusOptions = ConfigOptions;

export interface StatusResult extends Result {
  run_id: string;
  phase: Phase;
  /** The host orchestrator's state. */
  state: string | null;
  sources: SourceSummary[];
  /** Empty until every rule is scored. */
  rules: RuleSummary[];
  /** Files that were edited or damaged. */
  errors: Problem[];
  /** What to do next. Null once sealed. */
  next: string | null;
}

/** Says where a run stands and what to do next. It reads the artifacts only, and writes nothing. */
export async function status(options: StatusOptions): Promise<StatusResult> {
  return statusOf(await readRun(placeOfConfig(options), options));
}

export async function statusOf(run: Run): Promise<StatusResult> {
  syncOverrides(run);
  const { phase, problems, report, statement } = await standingOf(run);
  collecting(problems, () => policyChange(run.ledger, run.policy));
  const entries = collecting([], () => sourceEntries(run)) ?? [];
  const rules = statement ? summariseSeal(run, statement).rules : report ? summariseReport(report) : [];
  const isHeldUp =
    !statement && rules.some(({ status, withheld }) => status !== 'NOT_MEASURED' && isBlocked(status) && !withheld);
  const isWaiting = run.state.state === 'AWAITING_AGENT' && run.state.phase === phase && !statement;
  const hasNoSource = entries.length > 0 && !entries.some(wasRead);
  const advice = [
    hasNoSource && `Mend a source (see ${run.pathOf(FILES.fetchErrors)}) or name another`,
    isWaiting && `Do what ${run.pathOf(FILES.awaitingAgent)} asks`,
    isHeldUp && `Settle the rules in ${run.pathOf(FILES.actionRequired)}`,
    problems.length > 0 && 'Mend the errors',
  ].find((step) => step !== false);
  return {
    ok: advice === undefined,
    run_id: run.id,
    phase,
    state: run.state.state ?? null,
    sources: entries.map(summariseSource),
    rules,
    errors: problems,
    next: statement ? null : `${advice ? `${advice}, then run` : 'Run'}: ${run.command('run')}`,
    warnings: run.warnings,
  };
}
