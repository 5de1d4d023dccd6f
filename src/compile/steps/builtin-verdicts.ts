import type { KnownHit } from '../../agents/agent.js';
import { parseEvidenceRef } from '../../core/evidence/citation.js';
import { own } from '../../core/json.js';
import type { SampledHit } from '../../core/precision/sample.js';
import { scoreRule } from '../../core/precision/score.js';
import { type Verdict, withEditVerdict } from '../../core/precision/verdicts.js';
import { followsFromVersions, isProvedByName, RESOLVER_JUDGE, verdictByName } from '../../core/precision/vouching.js';
import { isConfirmable, type Rule } from '../../core/rules/rule.js';
import { findsBeyondSymbols } from '../../detect/shapes.js';
import { isResolvable } from '../../languages/table.js';
import type { StoredDraft, TrackedRule } from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import { readReport } from '../../run/report.js';
import type { Sampler } from '../../run/sampler.js';
import { hasRecall } from '../../run/samples.js';
import { differenceEntries } from '../../run/sources.js';
import type { Run } from '../run.js';
import { type DrawnSample, drawSamples, type SampleRequest } from './draw-samples.js';
import { usesIn } from './resolve.js';

/** `builtin`'s verdicts: what the resolvers say of each hit. Without `every_use`, none of them is true. */
export async function judgeByName(run: Run, rule: Rule, hits: readonly SampledHit[]): Promise<Verdict[]> {
  if (hits.length === 0) return [];
  const uses = await usesIn(run, rule.symbols);
  // A line may hold a namesake of the API too, so a shape's hit goes by the name that it matched.
  const judge = (hit: SampledHit) => {
    const { file, line, column = 1, pattern_index: pattern, line_text: text, on_name: onName } = hit;
    return onName ? uses.judgeHit({ file, line, column, pattern, text, onName }) : uses.judgeSampled(hit);
  };
  return hits.map((hit) => ({
    hit_id: hit.hit_id,
    ...verdictByName(rule, judge(hit)),
    judged_by: RESOLVER_JUDGE,
  }));
}

/** Whether a resolver can refute the rule's hits, and only a model or a person can call one true. */
export function isOnlyRefutable(rule: Rule): boolean {
  return isResolvable(rule.symbols) && !isProvedByName(rule);
}

/**
 * Whether a run needs no other judge for the rule, so that a hit which `builtin` cannot decide may stay undecidable.
 * For a rule that it can only refute, that is so where blocked rules are withheld, because the gate then withholds it,
 * and where its shapes follow from two versions, because the gate then seals it as unmeasured.
 */
export function needsNoOtherJudge(run: Run, rule: Rule): boolean {
  return (
    isResolvable(rule.symbols) &&
    (isProvedByName(rule) || followsFromVersions(rule) || run.policy.on_reject === 'withhold')
  );
}

/**
 * Tells the rules for which no model is asked about hits: two versions show that their names are gone, and `check` applies
 * them by resolving names even if the gate withholds their patterns.
 */
export function restsOnVersions(run: Run): (rule: Rule) => boolean {
  const labels = differenceEntries(run).map(({ source_label }) => source_label);
  return (rule) =>
    run.policy.on_reject !== 'halt' &&
    isConfirmable(rule) &&
    !findsBeyondSymbols(rule) &&
    isResolvable(rule.symbols) &&
    (parseEvidenceRef(rule.evidence_ref) ?? []).some(({ label }) => labels.includes(label));
}

/**
 * The hits that `builtin` has decided, which can test another judge. The newest come first, so that a sample which has
 * grown brings other ones.
 */
export function knownHits(hits: readonly SampledHit[], verdicts: readonly Verdict[]): KnownHit[] {
  const proofs = verdicts.filter(({ judged_by, verdict }) => judged_by === RESOLVER_JUDGE && verdict !== 'UNDECIDABLE');
  const truths = new Map(proofs.map(({ hit_id, verdict }) => [hit_id, verdict === 'TRUE_POSITIVE']));
  return hits.toReversed().flatMap((hit) => {
    const isTrue = truths.get(hit.hit_id);
    return isTrue === undefined ? [] : { hit, isTrue };
  });
}

/**
 * What a resolver says of a line rests on code far from it, so its verdicts are worked out again each time. A hit
 * that it can no longer decide goes back to the run's judge, as does each hit that it could never have called true.
 */
export async function withFreshVerdicts(
  run: Run,
  rule: Rule,
  hits: readonly SampledHit[],
  verdicts: readonly Verdict[],
): Promise<Verdict[]> {
  const resolved = new Set(verdicts.flatMap(({ hit_id, judged_by }) => (judged_by === RESOLVER_JUDGE ? hit_id : [])));
  const again = hits.filter(({ hit_id }) => resolved.has(hit_id));
  const fresh = new Map((await judgeByName(run, rule, again)).map((verdict) => [verdict.hit_id, verdict]));
  return verdicts.flatMap((old) => {
    const now = fresh.get(old.hit_id);
    const isOpen = now?.verdict === 'UNDECIDABLE' && (old.verdict !== now.verdict || isOnlyRefutable(rule));
    if (isOpen) return [];
    return now ? withEditVerdict(now, old) : old;
  });
}

/**
 * Draws the samples. One that only `builtin` has judged gets the size at which a new run would stop, which is found
 * without storing the steps to it.
 */
export async function drawAfresh(
  run: Run,
  stored: StoredDraft,
  sampler: Sampler,
  requests: readonly SampleRequest[],
): Promise<DrawnSample[]> {
  const scores = inspect(() => readReport(run)).value?.rules ?? {};
  const isOwn = ({ rule }: TrackedRule) =>
    hasRecall(rule) && Object.keys(own(scores, rule.id)?.judged_by ?? {}).join() === RESOLVER_JUDGE;
  const finished = new Map<string, DrawnSample>();
  let open = requests.map((one): SampleRequest => (isOwn(one) ? { ...one, keepMisses: false, afresh: true } : one));
  while (open.length > 0) {
    const drawn = await drawSamples(run, stored, sampler, open);
    open = [];
    for (const one of drawn) {
      const { rule, record, sample } = one;
      finished.set(rule.id, one);
      if (!isOwn(one)) continue;
      const measured = { ...one, verdicts: await judgeByName(run, rule, sample.hits), verdictsHash: null };
      const score = scoreRule({ rule, measured, onceFalse: new Set(), wasRejected: false, judges: {} }, run.policy);
      if (score.next_sample_size === undefined && score.next_context_lines === undefined) continue;
      const size = score.next_sample_size ?? sample.sampling.requested_sample_size;
      const contextLines = score.next_context_lines ?? sample.sampling.context_lines;
      open.push({ rule, record, size, contextLines, afresh: true, enlarges: sample });
    }
  }
  return [...finished.values()];
}
