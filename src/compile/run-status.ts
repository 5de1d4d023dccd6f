import { policyChange } from '../core/ledger/policy-record.js';
import { collecting, type Problem } from '../core/problems.js';
import { type DerivedPhase, derivePhase } from '../run/phase.js';
import type { Run } from '../run/run-view.js';
import { sourceEntries, wasRead } from '../run/sources.js';
import { type StatusResult, type Summary, toStatus } from '../run/status-note.js';
import { summariseReport, summariseSeal, summariseSource } from '../run/summaries.js';
import { syncOverrides } from './policy-sync.js';

export async function readStatus(run: Run): Promise<StatusResult> {
  syncOverrides(run);
  const { errors, ...summary } = summariseRun(run, await derivePhase(run));
  return { ...toStatus(run.place, summary, errors), warnings: run.warnings };
}

export function summariseRun(
  run: Run,
  { phase, problems, report, statement }: DerivedPhase,
): Summary & { errors: Problem[] } {
  const errors = [...problems];
  collecting(errors, () => policyChange(run.ledger, run.policy));
  const entries = collecting([], () => sourceEntries(run)) ?? [];
  const rules = statement ? summariseSeal(run, statement).rules : report ? summariseReport(report) : [];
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
    needs: needs(),
    errors,
  };
}
