import { canPassBySampling } from '../core/gate/decide.js';
import { type Approval, precisionGateSchema } from '../core/gate/policy.js';
import { overridesChange, policyChange } from '../core/ledger/policy-record.js';
import type { Run } from './run.js';

/** Brings the ledger up to date with the config's gate. Every command that relies on the gate begins with this. */
export function syncPolicy(run: Run, approval?: Approval): void {
  run.record(policyChange(run.ledger, run.policy, approval));
  syncOverrides(run);
  const unknown = Object.keys(run.config.precision_gate ?? {}).filter(
    (key) => !Object.hasOwn(precisionGateSchema.shape, key),
  );
  if (unknown.length > 0)
    run.warn('UNKNOWN_SETTING', `precision_gate has no setting ${unknown.join(', ')}. Check the spelling.`);
}

export function syncOverrides(run: Run, anew?: string): void {
  if (run.configText !== undefined) run.record(overridesChange(run.ledger, run.config.precision_gate?.overrides, anew));
}

/** What someone who is about to measure should know about the gate's settings. */
export function warnOfSettings(run: Run): void {
  const { policy } = run;
  if (!canPassBySampling(policy)) {
    const cause = `no rule with more than ${policy.max_sample_size} hits can pass: even that many true verdicts do not show a precision of ${policy.min_precision}`;
    run.warn('GATE_UNPASSABLE', `${cause}. Raise precision_gate.max_sample_size.`);
  }
  const bound = new Set(run.ledger.last('overrides')?.bindings.map(({ key }) => key));
  for (const id of Object.keys(run.config.precision_gate?.overrides ?? {}).filter((key) => !bound.has(key))) {
    run.warn(
      'OVERRIDE_UNUSED',
      `precision_gate.overrides names ${id}, which is no rule of this run. Correct or remove it.`,
    );
  }
}
