import { LIMITS } from '../limits.js';
import { wilson } from '../precision/wilson.js';
import type { GateDecision, Reason } from './decision.js';
import type { Policy } from './policy.js';
import { eValue } from './sequential.js';

export interface Tally {
  truths: number;
  falses: number;
  undecidable: number;
}

/** All that the gate knows about one rule. */
export interface Measurement extends Tally {
  population: number;
  threshold: number;
  revision: number;
  contextLines: number;
  perPattern: readonly Tally[];
}

const GROWTH_STEP = 10;
const FUTILITY_VERDICTS = 80;

/** The gate. The first check that applies decides. */
export function decide(measured: Measurement, policy: Policy): GateDecision {
  const judged = judgedOf(measured);
  if (measured.population === 0) return { status: 'NO_POPULATION', next_action: 'NONE', reason: 'NO_HITS' };
  if (measured.undecidable / judged > policy.undecidable_max_ratio) return rejudge(measured);
  if (measured.perPattern.some((tally) => intervalOf(tally)[1] < measured.threshold) && isPooled(measured)) {
    return reject('WEAK_PATTERN', measured.revision, policy);
  }
  return judged === measured.population ? decideCensus(measured, policy) : decideSample(measured, policy);
}

function decideCensus(measured: Measurement, policy: Policy): GateDecision {
  const { truths, falses, undecidable, population, threshold } = measured;
  const counted = policy.risk_limit === null ? truths + falses : population;
  if (truths / counted >= threshold) return { status: 'PASS', next_action: 'NONE', reason: 'CENSUS' };
  const undecidableHitsMatter = (truths + undecidable) / population >= threshold;
  const canBeMended = undecidableHitsMatter && (policy.risk_limit !== null || counted === 0);
  return canBeMended ? rejudge(measured) : reject('BELOW_THRESHOLD', measured.revision, policy);
}

function decideSample(measured: Measurement, policy: Policy): GateDecision {
  const { truths, falses, threshold, revision } = measured;
  const [low, high] = intervalOf(measured);
  const limit = policy.risk_limit;
  const futile = limit !== null && judgedOf(measured) >= FUTILITY_VERDICTS && truths / (truths + falses) < threshold;
  if (high < threshold || futile) return reject('BELOW_THRESHOLD', revision, policy);
  // The risk limit is shared out among max_revisions + 1 tries; one more try would overspend it.
  if (limit !== null && revision > policy.max_revisions + 1) return reject('REVISIONS_SPENT', revision, policy);
  if (low > threshold && passesSequentialTest(measured, policy)) {
    return { status: 'PASS', next_action: 'NONE', reason: 'SAMPLE' };
  }
  return enlarge(measured, policy);
}

function passesSequentialTest(measured: Measurement, policy: Policy): boolean {
  if (policy.risk_limit === null) return true;
  const evidence = eValue(measured.population, judgedOf(measured), measured.truths, measured.threshold);
  return evidence >= (policy.max_revisions + 1) / policy.risk_limit;
}

export function reject(reason: Reason, revision: number, policy: Policy): GateDecision {
  return revision > policy.max_revisions
    ? { status: 'ABANDONED', next_action: 'HUMAN_DECISION', reason }
    : { status: 'REJECTED', next_action: 'REWRITE_PATTERN', reason };
}

function rejudge({ contextLines }: Measurement): GateDecision {
  const inconclusive = { status: 'INCONCLUSIVE', reason: 'UNDECIDABLE_HITS' } as const;
  return contextLines >= LIMITS.contextLines
    ? { ...inconclusive, next_action: 'HUMAN_DECISION' }
    : { ...inconclusive, next_action: 'REJUDGE_WITH_MORE_CONTEXT', next_context_lines: LIMITS.contextLines };
}

function enlarge(measured: Measurement, policy: Policy): GateDecision {
  const judged = judgedOf(measured);
  const inconclusive = { status: 'INCONCLUSIVE', reason: 'TOO_FEW_VERDICTS' } as const;
  if (judged >= policy.max_sample_size) return { ...inconclusive, next_action: 'HUMAN_DECISION' };
  const grown = policy.risk_limit === null ? judged * 2 : judged + GROWTH_STEP;
  const censusIsNear = policy.risk_limit !== null && measured.population - grown < judged / 10;
  const size = Math.min(censusIsNear ? measured.population : grown, policy.max_sample_size);
  return { ...inconclusive, next_action: 'ENLARGE_SAMPLE', next_sample_size: size };
}

function judgedOf(tally: Tally): number {
  return tally.truths + tally.falses + tally.undecidable;
}

function intervalOf(tally: Tally): [number, number] {
  return wilson(tally.truths, tally.truths + tally.falses);
}

/** Whether good patterns could be hiding a bad one. If the whole rule is below the threshold, that is the reason. */
function isPooled(measured: Measurement): boolean {
  return intervalOf(measured)[1] >= measured.threshold;
}

/** Whether a rule with more hits than `max_sample_size` could pass even with every verdict true. */
export function canPassBySampling(policy: Policy): boolean {
  const perfect = { truths: policy.max_sample_size, falses: 0, undecidable: 0 };
  const rule = { population: policy.max_sample_size * 1000, threshold: policy.min_precision, revision: 1 };
  return decide({ ...perfect, ...rule, contextLines: 0, perPattern: [] }, policy).status === 'PASS';
}
