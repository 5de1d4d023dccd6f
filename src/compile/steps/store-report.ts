import { FILES } from '../../core/artifact-names.js';
import { blocksSeal } from '../../core/gate/decide.js';
import { REASONS } from '../../core/gate/decision.js';
import type { Policy } from '../../core/gate/policy.js';
import { digest } from '../../core/hash.js';
import { own, pick, toSortedJsonText } from '../../core/json.js';
import { codeBlock, codeSpan, paragraphs } from '../../core/markdown-output.js';
import { hashEdit, listWrong } from '../../core/precision/edits.js';
import { blockedRules, type Report, type RuleScore } from '../../core/precision/report.js';
import { judgedHitsOf } from '../../core/precision/score.js';
import type { FalsePositiveClass } from '../../core/precision/verdicts.js';
import { showInterval, showShare } from '../../core/precision/wilson.js';
import { plural } from '../../core/text.js';
import { readDraft } from '../../run/draft.js';
import { inspect, readOptional } from '../../run/inspect.js';
import { nextCommandFor, readReport, reportHashOf, type Scored, scoreStored } from '../../run/report.js';
import type { Run } from '../run.js';

export function withCommands(run: Run, report: Report): Report {
  const rules = Object.entries(report.rules).map(([id, score]) => {
    const isMechanical = score.next_action === 'ENLARGE_SAMPLE' || score.next_action === 'REJUDGE_WITH_MORE_CONTEXT';
    return [id, isMechanical ? { ...score, suggested_command: nextCommandFor(run, id, score) } : score];
  });
  return { ...report, rules: Object.fromEntries(rules) };
}

/** What the first rule that blocks the seal needs, or else the seal. */
export function commandAfterScoring(run: Run, report: Report): string {
  const [blocking] = blockedRules(report).filter(([, score]) => blocksSeal(score, report.policy));
  return blocking ? nextCommandFor(run, ...blocking) : run.command('seal');
}

/** Writes the report and the action file, and notes each new score in the ledger. */
export function storeReport(run: Run, scored: Scored): void {
  const { report } = scored;
  recordScores(run, scored);
  recordWrongEdits(run, scored);
  const report_hash = reportHashOf(report);
  const stored = inspect(() => readReport(run)).value;
  const isSame =
    stored &&
    reportHashOf(stored) === report_hash &&
    run.artifacts.read(FILES.report)?.toString() === toSortedJsonText(stored);
  if (!isSame) run.artifacts.write(FILES.report, toSortedJsonText(withCommands(run, report)));
  if (run.ledger.last('report')?.report_hash !== report_hash) run.record({ type: 'report', report_hash });

  if (blockedRules(report).length === 0) run.artifacts.remove(FILES.actionRequired);
  else if (!isSame || !run.artifacts.read(FILES.actionRequired))
    run.artifacts.write(FILES.actionRequired, actionRequired(run, report));
}

/** While a rule waits for verdicts there is no whole report to store; `run` writes it later. */
export function rescore(run: Run): void {
  const scored = readOptional(run, () => scoreStored(run, readDraft(run)));
  if (scored) storeReport(run, scored);
}

function recordScores(run: Run, { report, inputs }: Scored): void {
  const latest = new Map(run.ledger.all('score').map((event) => [event.rule_id, event]));
  for (const { rule, measured } of inputs) {
    const score = report.rules[rule.id];
    if (!score) continue;
    const scored = { rule_hash: score.manifest_rule_hash, ...pick(score, 'status', 'sample_hash', 'verdicts_hash') };
    const known = latest.get(rule.id);
    if (known && digest(known) === digest({ ...known, ...scored })) continue;
    const false_hits = (measured?.verdicts ?? [])
      .filter(({ verdict }) => verdict === 'FALSE_POSITIVE')
      .map(({ hit_id }) => hit_id);
    run.record({ type: 'score', rule_id: rule.id, ...scored, false_hits });
  }
}

/** The ledger keeps them, so that neither a new verdict, a new sample nor a new name lets the same edit through. */
export function recordWrongEdits(run: Run, { inputs }: Scored): void {
  for (const { rule, measured, rewrite } of inputs) {
    const { lineage, rewrite_hash } =
      (rewrite && run.ledger.last('rules')?.rules.find(({ id }) => id === rule.id)) ?? {};
    if (!lineage || !rewrite_hash) continue;
    const known = run.ledger
      .all('wrong_edits')
      .flatMap((event) => (event.lineage === lineage && event.rewrite_hash === rewrite_hash ? event.edits : []));
    const edits = listWrong(judgedHitsOf(measured))
      .map((one) => ({ file: one.file, edit_hash: hashEdit(one) }))
      .filter(({ edit_hash }) => !known.some((one) => one.edit_hash === edit_hash));
    if (edits.length > 0) run.record({ type: 'wrong_edits', lineage, rewrite_hash, edits });
  }
}

/** The action file goes once none of the rules that it is about stands in the manifest as it was scored. */
export function dropStaleActions(run: Run): void {
  const report = inspect(() => readReport(run)).value;
  const current = new Set(run.ledger.last('rules')?.rules.map(({ rule_hash }) => rule_hash));
  if (report && !blockedRules(report).some(([, score]) => current.has(score.manifest_rule_hash)))
    run.artifacts.remove(FILES.actionRequired);
}

const ADVICE: Record<FalsePositiveClass, string> = {
  NOT_THE_CONSTRUCT: 'the name also belongs to something else. Tie it to its owner, import or arguments',
  RIGHT_CONSTRUCT_WRONG_CONTEXT: 'only some uses are affected. Match what sets those apart',
  ALREADY_COMPLIANT: 'the new form matches too. Exclude it with a lookahead',
  COMMENT_OR_STRING: 'the match is not code. Keep the scope at `code`, and match more of the syntax around it',
  TEST_ONLY: 'if tests do not count, leave them out with `scan.exclude`',
  GENERATED_CODE: 'leave generated files out with `scan.exclude`',
  OTHER: 'read the reasons below',
};

/** `PRECISION_ACTION_REQUIRED.md`: what blocks each rule, and what to do about it. */
function actionRequired(run: Run, report: Report): string {
  const [blocked, { policy }] = [blockedRules(report), report];
  const consequence =
    policy.on_reject === 'withhold'
      ? 'They are withheld from the sealed manifest until they are settled.'
      : 'Nothing is sealed until they are settled.';
  return paragraphs(
    '# Precision: action required',
    `Blocked: ${plural(blocked.length, 'rule')}. ${consequence}`,
    ...blocked.map(([id, score]) => section(run, id, score, policy)),
  );
}

function section(run: Run, id: string, score: RuleScore, policy: Policy): string {
  const counts = `${score.true_positive} true, ${score.false_positive} false and ${score.undecidable} undecidable of ${plural(score.population?.total_hits ?? 0, 'hit')}`;
  const patterns = Object.entries(score.per_pattern).map(
    ([index, one]) =>
      `- Pattern ${index}: ${one.true_positive} true of ${one.judged}, interval ${showInterval(one.wilson_95)}`,
  );
  const classes = Object.entries(score.false_positive_classes).map(
    ([name, count]) => `- ${name} (${count}): ${own(ADVICE, name)}.`,
  );
  const examples = score.counterexamples.map(
    ({ file, line, line_text, reason }) =>
      `- ${codeSpan(`${file}:${line}`)} ${codeSpan(line_text)}\n  ${codeSpan(reason)}`,
  );
  const missed = ((score.recall?.missed ? score.recall : score.lost_true_hits)?.examples ?? []).map(
    ({ file, line, line_text }) => `- ${codeSpan(`${file}:${line}`)} ${codeSpan(line_text)}`,
  );
  return paragraphs(
    `## ${id}: ${score.status}, ${score.next_action}`,
    `Blocked because ${REASONS[score.reason]}.`,
    [
      `- Precision ${showShare(score.pattern_precision)}, 95% interval ${showInterval(score.wilson_95)}, threshold ${score.effective_min_precision}`,
      `- Verdicts: ${counts}`,
      `- Revision ${score.pattern_revision} of at most ${policy.max_revisions + 1}`,
      ...(patterns.length > 1 ? patterns : []),
    ].join('\n'),
    classes.length > 0 && `False hits, by class:\n\n${classes.join('\n')}`,
    examples.length > 0 && `Counterexamples:\n\n${examples.join('\n')}`,
    missed.length > 0 &&
      `Uses that it misses, of ${(score.recall?.missed ?? 0) || score.lost_true_hits?.count}:\n\n${missed.join('\n')}`,
    nextStep(score, codeSpan(run.pathOf(FILES.extractedRules))),
    codeBlock(nextCommandFor(run, id, score), 'sh'),
  );
}

function nextStep({ next_action, reason }: RuleScore, rulesFile: string): string {
  if (next_action === 'REWRITE_PATTERN')
    return `Rewrite its patterns in ${rulesFile}, or remove the rule there, then run:`;
  if (next_action === 'ENLARGE_SAMPLE')
    return 'Draw a larger sample and judge the new hits; the verdicts so far carry over:';
  if (next_action === 'REJUDGE_WITH_MORE_CONTEXT') return 'Draw the sample with more context, and judge it again:';
  const other = {
    JUDGE_FAILED: ', have another agent or model judge it',
    TOO_FEW_VERDICTS: ', raise `max_sample_size`',
    UNDECIDABLE_HITS: ', settle the undecidable hits in its verdicts file',
  };
  return `A person decides. Remove the rule from ${rulesFile}${own(other, reason) ?? ''}, or override the gate:`;
}
