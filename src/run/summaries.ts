import { FILES } from '../core/artifact-names.js';
import type { Coverage } from '../core/evidence/coverage.js';
import type { SourceEntry } from '../core/evidence/source.js';
import { isWithheld } from '../core/gate/decide.js';
import type { NextAction, Reason, Status } from '../core/gate/decision.js';
import { REWRITE_REASONS } from '../core/gate/rewrite.js';
import { own, pick } from '../core/json.js';
import type { Report, RuleScore } from '../core/precision/report.js';
import type { Statement } from '../core/seal/statement.js';
import { readCoverage } from './coverage.js';
import { readReport } from './report.js';
import type { RunView } from './run-view.js';

/** One line of the table of rules. */
export interface RuleSummary {
  id: string;
  status: Status | 'NOT_MEASURED';
  next_action: NextAction;
  reason: Reason | null;
  withheld: boolean;
  hits: number | null;
  judged: number;
  undecidable: number;
  precision: number | null;
  wilson_95: [number, number] | null;
  /** Of the confirmed uses. Null for a rule without `every_use`. */
  recall: { found: number; missed: number; unresolved: number } | null;
  /** Lines that a resolver confirms, and hits that none can decide. Null for a rule without symbols. */
  uses: { confirmed: number; possible: number } | null;
  /** Whether `check` finds its uses also without its patterns. */
  confirmable: boolean;
}

export function summariseReport({ rules, policy }: Report): RuleSummary[] {
  return Object.entries(rules).map(([id, score]) => summariseRule(id, score, isWithheld(score, policy)));
}

/** Without a score, the rule was sealed with the gate off. */
function summariseRule(id: string, score: Partial<RuleScore> = {}, withheld = false): RuleSummary {
  const { recall } = score;
  return {
    id,
    status: score.status ?? 'NOT_MEASURED',
    next_action: score.next_action ?? 'NONE',
    reason: score.reason ?? null,
    withheld,
    hits: score.population?.total_hits ?? null,
    judged: score.judged ?? 0,
    undecidable: score.undecidable ?? 0,
    precision: score.pattern_precision ?? null,
    wilson_95: score.wilson_95 ?? null,
    recall: recall ? { found: recall.found, missed: recall.missed, unresolved: recall.unresolved ?? 0 } : null,
    uses: score.uses ?? null,
    confirmable: score.confirmable ?? false,
  };
}

export interface SealSummary {
  manifest: string;
  seal: string;
  claim: Statement['predicate']['claim'];
  rules: RuleSummary[];
  /** Null for a run in format 1. */
  coverage: Coverage | null;
}

export function summariseSeal(run: RunView, { predicate }: Statement): SealSummary {
  const rules = predicate.summary
    ? summariseReport(readReport(run))
    : predicate.rules.map(({ id }) => summariseRule(id));
  const files = { manifest: run.pathOf(FILES.manifest), seal: run.pathOf(FILES.seal) };
  return { ...files, claim: predicate.claim, rules, coverage: readCoverage(run) ?? null };
}

export type SourceSummary = Pick<
  SourceEntry,
  'source_label' | 'source_url' | 'fetch_status' | 'error_type' | 'error_message' | 'content_hash' | 'content_file'
>;

export function summariseSource(entry: SourceEntry): SourceSummary {
  return {
    ...pick(entry, 'source_label', 'source_url', 'fetch_status', 'error_type', 'error_message', 'content_hash'),
    content_file: entry.stored === false ? undefined : entry.content_file,
  };
}

/** A report's warnings, in words. */
export function warnOfReport(run: RunView, report: Pick<Report, 'warnings' | 'judges'> | undefined): void {
  const { warnings = [], judges = {} } = report ?? {};
  for (const { approval, weakened = [] } of run.ledger.all('policy')) {
    if (approval)
      run.warn(
        'POLICY_LOOSENED',
        `the gate was loosened (${weakened.join(', ')}) by ${approval.approved_by}: ${approval.reason}`,
      );
  }
  for (const [judge, { status, known_true, known_false }] of Object.entries(judges)) {
    const [truths, falses] = [known_true, known_false].map(
      ({ agreed, disagreed }) => `${agreed} of ${agreed + disagreed}`,
    );
    const record = `${judge} agreed on ${truths} hits known to be true and ${falses} known to be false`;
    if (status === 'judge failed')
      run.warn('JUDGE_FAILED', `judge failed: ${record}. Have another agent or model judge.`);
    else if (status === 'judge unchecked' && judge.startsWith('person:'))
      run.warn('JUDGE_UNCHECKED', `judge unchecked: verdicts by ${judge} are taken on trust, as all from review are.`);
    else if (status === 'judge unchecked')
      run.warn(
        'JUDGE_UNCHECKED',
        `judge unchecked: ${record}, and two of each are needed. True ones are only those that a resolver proves beside the judge's own, in the same sample; spot-check its verdicts.`,
      );
    else run.progress(`Judge checked: ${record}`);
  }
  for (const { kind, rule_id, count, approved_by, reason } of warnings) {
    const what = {
      precision_override: `is overridden by ${approved_by}: ${reason}`,
      override_lapsed: `has changed since ${approved_by} overrode it, so the override has lapsed. To renew it, write its entry anew`,
      identical_reasons: `has the same reason on all ${count} verdicts. Check that each hit was looked at`,
      verdicts_reversed: `has hits (${count}) that were scored as false before and no longer are`,
      hits_vanished:
        'was rejected, and now has no hits at all. Check the workspace, its .gitignore files and scan.exclude',
      true_hits_lost: `no longer finds hits (${count}) that were judged true before it was rewritten; the report lists them`,
      rewrite_withheld: `keeps its findings, but --fix will not apply its rewrite: ${own(REWRITE_REASONS, reason ?? '')}. Mend it in ${FILES.extractedRules}, or see its edits: ${run.command('review')}`,
      rewrite_override: `has its rewrite overridden by ${approved_by}: ${reason}`,
      files_unread: `was measured without files (${count}) that could not be read; its sample names them`,
    }[kind];
    run.warn(kind.toUpperCase(), `rule ${rule_id} ${what}.`);
  }
}
