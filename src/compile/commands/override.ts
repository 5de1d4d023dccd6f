import { type Approval, approvalSchema } from '../../core/gate/policy.js';
import { policyChange } from '../../core/ledger/ledger.js';
import { OF_REWRITE } from '../../core/ledger/overrides.js';
import { fail, type Result } from '../../core/problems.js';
import { pickRules, readDraft, warnOfNewRulesInput } from '../../run/draft.js';
import type { ConfigOptions } from '../../run/place.js';
import { placeOfConfig } from '../../run/run-view.js';
import { now } from '../../store/environment.js';
import { editConfig } from '../configure.js';
import { changeRun, type Run, syncOverrides, syncPolicy } from '../run.js';
import { save } from '../save.js';
import { rescore } from '../steps/store-report.js';

export interface OverrideOptions extends ConfigOptions {
  /** The rule that goes past the gate as it stands now. */
  ruleId?: string | undefined;
  /** Lets the rule's rewrite past the gate instead. */
  rewrite?: boolean | undefined;
  /** Approves the loosened `precision_gate` of the config instead. */
  policy?: boolean | undefined;
  reason: string;
  approvedBy: string;
}

export interface OverrideResult extends Result {
  /** Null for the policy. */
  rule_id: string | null;
  /** The settings that were loosened, such as `min_precision 0.9 -> 0.7`. */
  weakened: string[];
  next: string;
}

/** Records a person's decision. It shows in the manifest and the seal, with its reason and approver. */
export async function override(options: OverrideOptions): Promise<OverrideResult> {
  const { ruleId, policy = false } = options;
  if (policy === (ruleId !== undefined)) fail('USAGE', 'name either the rule to override, or --policy.');
  if (policy && options.rewrite) fail('USAGE', '--rewrite is about one rule. Name that, and leave out --policy.');
  const approval = approvalSchema.safeParse({ reason: options.reason, approved_by: options.approvedBy }).data;
  if (!approval)
    fail(
      'USAGE',
      'an override needs a --reason and the name of the person who approves it, --approved-by. Neither may be blank.',
    );
  return changeRun(placeOfConfig(options), options, async (run) => {
    const change = policy ? policyChange(run.ledger, run.policy, approval) : undefined;
    const weakened = (change?.type === 'policy' && change.weakened) || [];
    if (policy && weakened.length === 0) {
      fail(
        'USAGE',
        'precision_gate has not been loosened since the first sample, so there is nothing to approve. Edit the run config first.',
      );
    }
    syncPolicy(run, policy ? approval : undefined);
    warnOfNewRulesInput(run);
    if (ruleId !== undefined) recordOverride(run, ruleId, approval, options.rewrite);
    if (run.ledger.last('report')) rescore(run);
    save(run, { message: `override: ${ruleId ?? 'policy'}, approved by ${approval.approved_by}` });
    return { ok: true, rule_id: ruleId ?? null, weakened, next: run.command('run'), warnings: run.warnings };
  });
}

export function recordOverride(run: Run, ruleId: string, approval: Approval, isOfRewrite = false): void {
  const [tracked] = pickRules(readDraft(run), [ruleId]);
  if (isOfRewrite && !tracked?.record.rewrite_hash)
    fail('USAGE', `rule ${ruleId} has no rewrite. Leave out --rewrite.`);
  const key = isOfRewrite ? ruleId + OF_REWRITE : ruleId;
  editConfig(run, ['precision_gate', 'overrides', key], { ...approval, approved_at: now() });
  syncOverrides(run, key);
}
