import { FILES } from '../core/artifact-names.js';
import { isBlocked } from '../core/gate/decision.js';
import { overridesOf } from '../core/ledger/policy-record.js';
import type { RuleScore } from '../core/precision/report.js';
import { type JudgedHit, judgedHitsOf, scoreRule } from '../core/precision/score.js';
import { fail, failOn } from '../core/problems.js';
import type { DraftRule } from '../core/rules/rule.js';
import { pickRules, readDraft, type StoredDraft, type TrackedRule } from '../run/draft.js';
import { inspect, tamperingIn } from '../run/inspect.js';
import { hasNewRulesInput } from '../run/rules-input.js';
import { readScoreInput } from '../run/samples.js';
import { syncPolicy } from './policy-sync.js';
import type { Run } from './run.js';

/** One rule as a person is shown it. An answer quotes it back, so that it cannot land on a rule that has changed since. */
export interface ReviewCase {
  rule: DraftRule;
  score: RuleScore;
  undecidable: JudgedHit[];
  /** Blocked, and more sampling will not change that. */
  needsDecision: boolean;
}

/** The rules as they stand, provided that no edit of the rules input is waiting: an answer would then be about the past. */
export function openForReview(run: Run): StoredDraft {
  syncPolicy(run);
  const stored = readDraft(run);
  if (hasNewRulesInput(run))
    fail(
      'MANIFEST_OUTDATED',
      `${FILES.extractedRules} has changed since the manifest was written. First: ${run.command('run')}`,
    );
  return stored;
}

export function caseOf(run: Run, tracked: TrackedRule): ReviewCase {
  const input = readScoreInput(run, tracked);
  const score = scoreRule(input, run.policy);
  return {
    rule: tracked.rule,
    score,
    undecidable: judgedHitsOf(input.measured).filter(({ verdict }) => verdict === 'UNDECIDABLE'),
    needsDecision: score.next_action === 'HUMAN_DECISION' || score.next_action === 'REWRITE_PATTERN',
  };
}

/** What a person could settle, blocked rules first, and how many rules are not measured far enough to say. */
export function casesOf(
  run: Run,
  stored: StoredDraft,
  ids: readonly string[] | undefined,
): { cases: ReviewCase[]; unscored: number } {
  const asked = ids ? pickRules(stored, ids) : stored.rules;
  const rules = run.policy.enabled ? asked.filter(({ record }) => !overridesOf(run.ledger, record).override) : [];
  const inspected = rules.map((tracked) => inspect(() => caseOf(run, tracked)));
  failOn(inspected.flatMap(tamperingIn));
  const scored = inspected.flatMap(({ value }) => value ?? []);
  const cases = scored
    .filter(({ undecidable, score }) => isBlocked(score.status) || undecidable.length > 0)
    .sort((a, b) => Number(isBlocked(b.score.status)) - Number(isBlocked(a.score.status)));
  return { cases, unscored: rules.length - scored.length };
}

/** The rule that `shown` was about, if it still has that meaning and that sample. */
export function confirmCase(run: Run, stored: StoredDraft, shown: ReviewCase): TrackedRule {
  const tracked = stored.rules.find(({ rule }) => rule.id === shown.rule.id);
  const now = tracked && inspect(() => caseOf(run, tracked)).value?.score;
  if (
    tracked &&
    now?.manifest_rule_hash === shown.score.manifest_rule_hash &&
    now.sample_hash === shown.score.sample_hash
  )
    return tracked;
  const cause = `rule ${shown.rule.id} or its sample changed while it was on the screen, so this answer was not saved`;
  return fail('REVIEW_OUTDATED', `${cause}. Earlier answers are. Start again: ${run.command('review')}`);
}
