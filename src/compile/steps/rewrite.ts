import { type Rewrite, type RewriteInput, settleAll } from '../../agents/agent.js';
import { isWithheld } from '../../core/gate/decide.js';
import { REASONS } from '../../core/gate/decision.js';
import type { Policy } from '../../core/gate/policy.js';
import { REWRITE_REASONS } from '../../core/gate/rewrite.js';
import { digest } from '../../core/hash.js';
import { objectOf, omit, own } from '../../core/json.js';
import { lineagesOf } from '../../core/ledger/lineage.js';
import { listTriedRewrites } from '../../core/ledger/rewrites.js';
import { groupBy } from '../../core/maps.js';
import type { RuleScore } from '../../core/precision/report.js';
import { judgedHitsOf } from '../../core/precision/score.js';
import { isProvedByName } from '../../core/precision/vouching.js';
import { detectorOf, isConfirmable, type Rule, ruleSchema } from '../../core/rules/rule.js';
import { validateRule } from '../../core/rules/validate.js';
import { moduleAliasesOf } from '../../core/run-config.js';
import { hashRewrites } from '../../detect/rewrites.js';
import { chooseKind, firstKindIn } from '../../detect/table.js';
import { isResolvable } from '../../languages/table.js';
import { withDerivedPatterns } from '../../read/languages/table.js';
import { joinInput } from '../../run/joined-rules.js';
import type { Scored } from '../../run/report.js';
import { patternTrials, type TryPatterns } from '../../scan/trials.js';
import type { Run } from '../run.js';
import type { RunAgent } from '../run-agent.js';
import { writeRulesInput } from './extract.js';
import { BUILTIN } from './first-reading.js';
import { usesIn } from './resolve.js';
import { readRulesInput, ruleChecksOf } from './write-rules.js';

/**
 * Has the rejected rules in the rules input rewritten, and the wrong rewrites mended. Says how many were, and which of
 * either wait for the agent's answer.
 */
export async function rewriteRules(
  run: Run,
  agent: RunAgent,
  { report, inputs }: Scored,
): Promise<{ rewritten: number; waiting: string[]; mending: string[] }> {
  const input = readRulesInput(run)?.input;
  const reading = run.ledger.last('extraction');
  if (!input || !reading) return { rewritten: 0, waiting: [], mending: [] };
  const lineages = [...lineagesOf(run.ledger).values()];
  const tasks = joinInput(run, input).made.flatMap(({ given, rule: joined }) => {
    const score = own(report.rules, String(objectOf(joined).id));
    const record = score && run.ledger.last('rules')?.rules.find(({ id }) => id === objectOf(joined).id);
    const triedRewrites = record?.rewrite_hash ? listTriedRewrites(run.ledger, record.lineage) : [];
    const wrongEdits = score && findEditsToMend(score, triedRewrites.length, run.policy);
    if (!score || (score.next_action !== 'REWRITE_PATTERN' && !wrongEdits)) return [];
    const parsed = ruleSchema.parse(withDerivedPatterns(joined, moduleAliasesOf(run.config)));
    const { rule: written, measured } = inputs.find((one) => one.rule.id === parsed.id) ?? {};
    // Under the host's config a rule is measured by its patterns, whatever else it has.
    const kind = written?.detector_kind ?? (firstKindIn(parsed)?.matcher && 'patterns');
    const rule: Rule =
      kind === 'patterns'
        ? (omit(parsed, ['shapes', 'keys']) as Rule)
        : { ...parsed, ...(kind && { detector_kind: kind }) };
    // The shapes of a rule that stands for two versions may come from a guide's rule that was joined with it.
    const { shapes } = objectOf(joined);
    const position = input.rules.findIndex((one) => (rule.shapes ? objectOf(one).shapes === shapes : one === given));
    const hits = judgedHitsOf(measured);
    const triedDetectors = lineages
      .filter(({ latest }) => latest.id === rule.id)
      .flatMap(({ detectors }) => [...detectors]);
    const task = {
      rule,
      hits,
      missed: [score.recall, score.lost_true_hits]
        .flatMap((misses) => misses?.examples ?? [])
        .map(({ line_text }) => line_text),
      triedDetectors,
      triedRewrites,
      wrongEdits,
      cited: written?.evidence_text.map(({ text }) => text),
      why: wrongEdits ? REWRITE_REASONS.WRONG_EDITS : REASONS[score.reason],
    };
    return { position, task, isLeftOut: isWithheld(score, run.policy), isConfirmed: Boolean(score.confirmable) };
  });
  const tryPatterns = patternTrials(() => run.workspace());
  const attempts = await settleAll(
    tasks.map(async (one) => ({ ...one, ...(await attemptRewrite(run, agent, one, tryPatterns)) })),
  );
  const rules = [...input.rules];
  for (const { position, task, answer } of attempts) {
    const { id } = task.rule;
    // A rule that the resolvers apply loses nothing by staying as it is.
    if (answer && !answer.rule && !task.wrongEdits && !(isConfirmable(task.rule) && run.policy.on_reject !== 'halt'))
      run.warn('NOT_REWRITTEN', `rule ${id} was not rewritten, and stays rejected. ${answer.reason}`);
    if (!answer?.rule) continue;
    // What the join adds to a rule stays out of the input. The new patterns are for the symbols that it has left.
    const given = omit(objectOf(rules[position]), ['pattern_revision', 'examples']);
    const { patterns, examples, symbols, replacement } = ruleSchema.parse(answer.rule);
    const { field, matcher } = chooseKind(answer.rule);
    const hasLostSymbols = given.id === id && digest([symbols]) !== digest([given.symbols]);
    const detector = matcher ? { [field]: answer.rule[field] } : { patterns };
    const revised = { ...given, ...detector, examples, ...(hasLostSymbols && { symbols, replacement }) };
    if (given.id !== id && validateRule(revised, position, ruleChecksOf(run)).problems.length > 0) continue;
    rules[position] = revised;
    run.progress(`Rewrote rule ${id}`);
  }
  const rewritten = attempts.filter(({ position }) => rules[position] !== input.rules[position]);
  if (rewritten.length > 0) writeRulesInput(run, { ...input, rules });
  for (const [author, own] of groupBy(rewritten, ({ author = BUILTIN }) => author)) {
    const rule_hashes = own.map(({ position }) => digest(rules[position]));
    const { sources_hash } = reading;
    run.record({ type: 'extraction', agent: author, sources_hash, rule_hashes, retired: [], rewrite: true });
  }
  const open = attempts.flatMap(({ task, author, answer }) => (author && !answer ? task : []));
  const waiting = open.flatMap(({ rule, wrongEdits }) => (wrongEdits ? [] : rule.id));
  // A run can end with a rewrite withheld, so it waits for a new one only while someone is answering.
  const mending = open.flatMap(({ rule, wrongEdits }) => (wrongEdits && agent.handoff.isAttended ? rule.id : []));
  return { rewritten: rewritten.length, waiting, mending };
}

/** A mend may change the detector and so spend a revision. None is asked for where that could cost the rule. */
function findEditsToMend(score: RuleScore, tries: number, { max_revisions }: Policy): RewriteInput['wrongEdits'] {
  const { status, pattern_revision, rewrite_precision: rewrite } = score;
  const hasRoom = Math.max(tries, pattern_revision) <= max_revisions;
  return status === 'PASS' && rewrite?.reason === 'WRONG_EDITS' && hasRoom ? rewrite.counterexamples : undefined;
}

/** `builtin` tries first, and then the agent. `author` is the agent's name, if it was asked. */
async function attemptRewrite(
  run: Run,
  agent: RunAgent,
  { task, isLeftOut, isConfirmed }: { task: RewriteInput; isLeftOut: boolean; isConfirmed: boolean },
  tryPatterns: TryPatterns,
): Promise<{ answer: Rewrite | undefined; author?: string }> {
  const { rule } = task;
  // The resolvers apply a withheld rule that they can confirm. New patterns would only reflect what the code is today.
  const suitsBuiltin =
    !hashRewrites(rule) &&
    isProvedByName(rule) &&
    isResolvable(rule.symbols) &&
    !chooseKind(rule).matcher &&
    !(isLeftOut && isConfirmed);
  const answer = suitsBuiltin
    ? await (await import('./builtin-rewrite.js')).rewriteFromUses(run, task, tryPatterns)
    : undefined;
  const isForAgent = agent.optionalWork === 'awaited' || (agent.optionalWork === 'offered' && !isLeftOut);
  if (answer?.rule || !isForAgent) return { answer };
  const author = agent.nameFor('rewrite');
  return { answer: await refuseLosses(run, rule, await agent.rewrite(task), tryPatterns), author };
}

/** Where every use counts, precision bought by losing a confirmed one is no gain. */
async function refuseLosses(
  run: Run,
  rule: Rule,
  answer: Rewrite | undefined,
  tryPatterns: TryPatterns,
): Promise<Rewrite | undefined> {
  if (!answer?.rule || !isConfirmable(rule) || chooseKind(rule).matcher) return answer;
  const uses = await usesIn(run, rule.symbols);
  const [before, after] = await tryPatterns([rule, answer.rule].map(({ patterns }) => detectorOf(patterns)));
  const [lost] = uses.lostBetween(before ?? [], after ?? []);
  return lost ? { reason: `The new patterns would lose the confirmed use at ${lost.file}:${lost.line}.` } : answer;
}
