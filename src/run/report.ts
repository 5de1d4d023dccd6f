import { FILES } from '../core/artifact-names.js';
import { blocksSeal } from '../core/gate/decide.js';
import { isBlocked, REASONS } from '../core/gate/decision.js';
import { digest } from '../core/hash.js';
import { differences, omit, own } from '../core/json.js';
import { findRewriteOverride, overridesOf } from '../core/ledger/overrides.js';
import { findOnceWrong } from '../core/ledger/rewrites.js';
import { oncePer } from '../core/maps.js';
import { type Report, type RuleScore, reportSchema } from '../core/precision/report.js';
import { buildReport, type ScoreInput } from '../core/precision/score.js';
import { fail, failOn, type Problem, problem } from '../core/problems.js';
import { describeDifferences, parseShape } from '../core/shape.js';
import type { StoredDraft } from './draft.js';
import { type Inspected, inspect } from './inspect.js';
import type { RunView } from './run-view.js';
import { readScoreInputs, sampleCommand } from './samples.js';

/** A report computed just now, with all that it was computed from. */
export interface Scored {
  report: Report;
  inputs: ScoreInput[];
}

export function scoreStored(run: RunView, { draft, rules }: StoredDraft): Scored {
  const inputs = readScoreInputs(run, rules);
  return { inputs, report: buildReport(draft.run_id, run.policy, inputs, []) };
}

const scoreAgain = (run: RunView) => `Score again: ${run.command('score-pattern-precision')}`;

export function parseReport(run: RunView, value: unknown, where: string): Report {
  return parseShape(reportSchema, value, 'PRECISION_REPORT_MISMATCH', where, scoreAgain(run));
}

export function readReport(run: RunView): Report {
  const parse = () => parseReport(run, run.artifacts.readJson(FILES.report), FILES.report);
  const report = run.artifacts.parsed(FILES.report, reportSchema, parse);
  if (report) return report;
  const cause = `${run.pathOf(FILES.report)} does not exist`;
  return fail('PRECISION_REPORT_NOT_FOUND', `${cause}. Measure the rules first: ${run.command('run')}`);
}

/** A report that differs from the recomputed one is stale if the ledger shows that ruleseal wrote it, and else tampered. */
export function inspectReport(run: RunView, stored: StoredDraft): Inspected<Report> {
  const claimed = inspect(() => readReport(run));
  if (claimed.state !== 'current') return claimed;
  const confirmed = inspect(() => confirmReport(run, stored, claimed.value, FILES.report).report);
  const isMismatch = confirmed.problems?.every(({ code }) => code.startsWith('PRECISION_'));
  return confirmed.problems && isMismatch && wasWrittenByUs(run, claimed.value)
    ? { ...confirmed, state: 'stale' }
    : confirmed;
}

function wasWrittenByUs(run: RunView, report: Report): boolean {
  const hash = reportHashOf(report);
  return run.ledger.all('report').some(({ report_hash }) => report_hash === hash);
}

/** A suggested command holds a path, which differs from one machine to the next and proves nothing. */
function substanceOf(report: Report) {
  const rules = Object.entries(report.rules).map(([id, score]) => [id, omit(score, ['suggested_command'])]);
  return { ...report, rules: Object.fromEntries(rules) };
}

export const reportHashOf = oncePer((report: Report): string => digest(substanceOf(report)));

export function checkCoverage(run: RunView, { rules }: StoredDraft, claimed: Report, where: string): void {
  const fix = `Sample, judge and score it: ${run.command('run')}`;
  const left = rules.filter(({ rule }) => !own(claimed.rules, rule.id));
  failOn(
    left.map(({ rule }) => problem('PRECISION_COVERAGE_MISSING', `${where} has no score for rule ${rule.id}. ${fix}`)),
  );
}

/** A report is never believed: it must equal the one that the samples and verdicts give. */
export function reportProblems(run: RunView, claimed: Report, actual: Report, where: string): Problem[] {
  const mismatch = (what: string) => problem('PRECISION_REPORT_MISMATCH', `${where}: ${what}. ${scoreAgain(run)}`);
  const [found, expected] = [substanceOf(claimed), substanceOf(actual)];
  const inRules = Object.keys(found.rules).flatMap((id) => {
    const [was, is] = [own(claimed.rules, id), own(actual.rules, id)];
    if (!was || !is) return mismatch(`it scores ${id}, which is no rule of the manifest`);
    if (was.verdicts_hash !== is.verdicts_hash && is.verdicts_artifact)
      return mismatch(`${is.verdicts_artifact} has changed since rule ${id} was scored`);
    const changed = differences(found.rules[id], expected.rules[id]);
    return changed.length > 0 ? mismatch(`for rule ${id}, ${describeDifferences(changed, 'recomputed')}`) : [];
  });
  const elsewhere = differences(omit(found, ['rules']), omit(expected, ['rules']));
  if (inRules.length > 0 || elsewhere.length === 0) return inRules;
  return [mismatch(describeDifferences(elsewhere, 'recomputed'))];
}

/** The recomputed report, provided that the claimed one says the same and covers every rule. */
export function confirmReport(run: RunView, stored: StoredDraft, claimed: Report, where: string): Scored {
  checkCoverage(run, stored, claimed, where);
  const scored = scoreStored(run, stored);
  failOn(reportProblems(run, claimed, scored.report, where));
  return scored;
}

export function blockers(run: RunView, report: Report): Problem[] {
  const blocking = Object.entries(report.rules).filter(([, score]) => blocksSeal(score, report.policy));
  return blocking.map(([id, score]) => {
    const next =
      score.next_action === 'REWRITE_PATTERN' ? `Rewrite it in ${run.pathOf(FILES.extractedRules)}, then` : 'Next';
    const cause = `rule ${id} is ${score.status} (${score.next_action}): ${REASONS[score.reason]}`;
    return problem('GATE_BLOCKED', `${cause}. ${next}: ${nextCommandFor(run, id, score)}`);
  });
}

/** With the gate off nothing is measured, but a rule that has been measured and blocked does not slip through. */
export function blockersWithGateOff(run: RunView, { rules }: StoredDraft): Problem[] {
  if (run.ledger.last('policy', ({ approval, policy }) => approval !== undefined && !policy.enabled)) return [];
  return rules.flatMap(({ record }) => {
    if (record.rewrite_hash && findOnceWrong(run.ledger, record) && !findRewriteOverride(run.ledger, record)) {
      const cause = `a rewrite of rule ${record.id} was judged wrong`;
      return problem(
        'GATE_BLOCKED',
        `${cause}. Remove or override the rewrite, or set precision_gate.enabled to true.`,
      );
    }
    const score = run.ledger.having('score', 'rule_hash', record.rule_hash).at(-1);
    if (!score || !isBlocked(score.status) || overridesOf(run.ledger, record).override) return [];
    const cause = `rule ${record.id} was scored ${score.status}`;
    return problem('GATE_BLOCKED', `${cause}. Rewrite, drop or override it, or set precision_gate.enabled to true.`);
  });
}

/** The command that a blocked rule's next action begins with. */
export function nextCommandFor(run: RunView, id: string, score: RuleScore): string {
  if (score.next_sample_size !== undefined) return sampleCommand(run, id, '--sample-size', score.next_sample_size);
  if (score.next_context_lines !== undefined)
    return sampleCommand(run, id, '--context-lines', score.next_context_lines);
  if (score.next_action === 'REWRITE_PATTERN') return run.command('run');
  return `${run.command('override', ...(id.startsWith('-') ? [] : [id]))} --reason <why> --approved-by <name>${id.startsWith('-') ? ` -- ${id}` : ''}`;
}
