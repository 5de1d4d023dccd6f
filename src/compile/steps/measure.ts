import type { Agent } from '../../agents/agent.js';
import { digest } from '../../core/hash.js';
import { overridesOf } from '../../core/ledger/policy-record.js';
import { buildReport, scoreRule } from '../../core/precision/score.js';
import { plural } from '../../core/text.js';
import type { StoredDraft, TrackedRule } from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import type { Scored } from '../../run/report.js';
import type { Sampler } from '../../run/sampler.js';
import { readSample, readScoreInput, readScoreInputs } from '../../run/samples.js';
import type { Run } from '../run.js';
import { save } from '../save.js';
import { type DrawnSample, drawSamples, type SampleRequest, storeSample } from './draw-samples.js';
import { type Judged, judgeSamples, type ToJudge } from './judge-samples.js';

export interface Measuring extends Scored {
  /** Samples whose verdicts have been handed off. Their rules are unscored. */
  waiting: Judged[];
}

/** Samples, judges and scores every rule, and enlarges or widens its sample for as long as the gate asks for that. */
export async function sampleAndJudge(
  run: Run,
  stored: StoredDraft,
  agent: Agent,
  sampler: Sampler,
  keepMisses: boolean,
): Promise<Measuring> {
  const waiting: Judged[] = [];
  let requests: SampleRequest[] = stored.rules
    .filter(({ record }) => !overridesOf(run.ledger, record).override)
    .map((tracked) => ({ ...tracked, resume: true, keepMisses }));
  while (requests.length > 0) {
    const drawn = await drawSamples(run, stored, sampler, requests);
    const judged = await judgeSamples(
      run,
      agent,
      drawn.map((one) => settle(run, one)),
      true,
    );
    await save(run, { message: 'sampled and judged' });
    const written = judged.reduce((sum, one) => sum + one.written, 0);
    if (written > 0)
      run.progress(
        `Judged ${plural(written, 'hit')} of ${plural(judged.filter((one) => one.written > 0).length, 'rule')}`,
      );
    waiting.push(...judged.filter(({ open }) => open > 0));
    requests = drawn.filter((_, index) => judged[index]?.open === 0).flatMap((one) => nextRequest(run, one) ?? []);
  }
  const unscored = waiting.map(({ rule }) => rule.id);
  const inputs = readScoreInputs(
    run,
    stored.rules.filter(({ rule }) => !unscored.includes(rule.id)),
  );
  return { waiting, inputs, report: buildReport(stored.draft.run_id, run.policy, inputs, unscored) };
}

/** A sample whose hits have only moved, with their context, stays as it is: someone may be judging it right now, by its hash. */
function settle(run: Run, drawn: DrawnSample): ToJudge {
  const { rule, sample } = drawn;
  const present = inspect(() => readSample(run, drawn)).value;
  const essenceOf = ({ population, sampling, status, recall, lost_true_hits, hits }: typeof sample) =>
    digest([
      [population.population_signature, status, sampling.requested_sample_size, sampling.context_lines],
      [recall?.found, recall?.missed, lost_true_hits?.count],
      hits.map(({ context_before, context_after }) => [context_before, context_after]),
    ]);
  if (present && essenceOf(present.sample) === essenceOf(sample)) return { ...present, rule, hits: sample.hits };
  storeSample(run, drawn);
  return { ...drawn, hits: sample.hits };
}

function nextRequest(run: Run, { rule, record }: TrackedRule): SampleRequest | undefined {
  const { next_sample_size: size, next_context_lines: contextLines } = scoreRule(
    readScoreInput(run, { rule, record }),
    run.policy,
  );
  return size === undefined && contextLines === undefined
    ? undefined
    : { rule, record, size, contextLines, resume: true, keepMisses: true };
}
