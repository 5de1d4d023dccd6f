import { FILES } from '../../core/artifact-names.js';
import { toSortedJsonText } from '../../core/json.js';
import { blockedRules, type Report } from '../../core/precision/report.js';
import { inspect } from '../../run/inspect.js';
import { nextCommandFor, readReport, reportHashOf, type Scored } from '../../run/report.js';
import { actionRequired } from '../action-required.js';
import type { Run } from '../run.js';

export function withCommands(run: Run, report: Report): Report {
  const rules = Object.entries(report.rules).map(([id, score]) => {
    const isMechanical = score.next_action === 'ENLARGE_SAMPLE' || score.next_action === 'REJUDGE_WITH_MORE_CONTEXT';
    return [id, isMechanical ? { ...score, suggested_command: nextCommandFor(run, id, score) } : score];
  });
  return { ...report, rules: Object.fromEntries(rules) };
}

/** Writes the report and the action file, and notes each new score in the ledger. */
export function storeReport(run: Run, scored: Scored): void {
  const { report } = scored;
  recordScores(run, scored);
  const report_hash = reportHashOf(report);
  const stored = inspect(() => readReport(run)).value;
  const isSame =
    stored &&
    reportHashOf(stored) === report_hash &&
    run.artifacts.read(FILES.report)?.toString() === toSortedJsonText(stored);
  if (!isSame) run.artifacts.write(FILES.report, toSortedJsonText(withCommands(run, report)));
  if (run.ledger.last('report')?.report_hash !== report_hash) run.record({ type: 'report', report_hash });

  const blocked = blockedRules(report).map(([id, score]) => ({ id, score, command: nextCommandFor(run, id, score) }));
  if (blocked.length === 0) run.artifacts.remove(FILES.actionRequired);
  else if (!isSame || !run.artifacts.read(FILES.actionRequired)) {
    run.artifacts.write(FILES.actionRequired, actionRequired(blocked, report.policy, run.pathOf(FILES.extractedRules)));
  }
}

export function recordScores(run: Run, { report, inputs }: Scored): void {
  const latest = new Map(run.ledger.all('score').map((event) => [event.rule_id, event]));
  for (const { rule, measured } of inputs) {
    const score = report.rules[rule.id];
    if (!score) continue;
    const { manifest_rule_hash: rule_hash, status, sample_hash, verdicts_hash } = score;
    const known = latest.get(rule.id);
    if (
      known?.rule_hash === rule_hash &&
      known.status === status &&
      known.sample_hash === sample_hash &&
      known.verdicts_hash === verdicts_hash
    )
      continue;
    const false_hits = (measured?.verdicts ?? [])
      .filter(({ verdict }) => verdict === 'FALSE_POSITIVE')
      .map(({ hit_id }) => hit_id);
    run.record({ type: 'score', rule_id: rule.id, rule_hash, status, sample_hash, verdicts_hash, false_hits });
  }
}

/** The action file goes once none of the rules that it is about stands in the manifest as it was scored. */
export function dropStaleActions(run: Run): void {
  const report = inspect(() => readReport(run)).value;
  const current = new Set(run.ledger.last('rules')?.rules.map(({ rule_hash }) => rule_hash));
  if (report && !blockedRules(report).some(([, score]) => current.has(score.manifest_rule_hash)))
    run.artifacts.remove(FILES.actionRequired);
}
