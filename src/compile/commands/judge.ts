import type { Usage } from '../../agents/agent.js';
import { FILES } from '../../core/artifact-names.js';
import { overridesOf } from '../../core/ledger/overrides.js';
import { failOn, mapOrFail, type Result } from '../../core/problems.js';
import { pickRules } from '../../run/draft.js';
import type { ConfigOptions } from '../../run/place.js';
import { placeOfConfig } from '../../run/run-view.js';
import { redraw, Sampler } from '../../run/sampler.js';
import { lastDrawOf, readSample } from '../../run/samples.js';
import { askForVerdicts } from '../handoff.js';
import { changeRun, draftToMeasure } from '../run.js';
import { type AgentSettings, withAgent } from '../run-agent.js';
import { save } from '../save.js';
import { drawSamples, storeSample } from '../steps/draw-samples.js';
import { isWaiting, judgeSamples } from '../steps/measure.js';

export interface JudgeOptions extends ConfigOptions, AgentSettings {
  /** By default, every rule. */
  ruleIds?: readonly string[] | undefined;
}

export interface JudgeResult extends Result {
  /** For each rule with hits: the verdicts written now, and the hits that still have none. */
  rules: { id: string; written: number; open: number }[];
  next: string;
  /** Set for an agent that is paid by the token. */
  usage: Usage | null;
}

/** Writes the verdicts that are missing. A rule that has never been sampled is sampled first. */
export async function judge(options: JudgeOptions): Promise<JudgeResult> {
  return changeRun(placeOfConfig(options), options, async (run) => {
    run.isJudgedAnew = true;
    const stored = draftToMeasure(run);
    const asked = options.ruleIds?.length ? pickRules(stored, options.ruleIds) : stored.rules;
    const rules = asked.filter(({ record }) => !overridesOf(run.ledger, record).override);
    const sampler = new Sampler(run);
    const unsampled = rules.filter((tracked) => !lastDrawOf(run, tracked));
    for (const drawn of await drawSamples(run, stored, sampler, unsampled)) storeSample(run, drawn);

    const samples = mapOrFail(rules, (tracked) => ({ rule: tracked.rule, measured: readSample(run, tracked) }));
    const fresh = await redraw(run, sampler, samples, 'WORKSPACE_CHANGED');
    failOn(fresh.problems);
    const hitsOf = new Map(fresh.drawn.map(({ rule, hits }) => [rule.id, hits]));
    const toJudge = samples.map(({ rule, measured }) => ({ rule, ...measured, hits: hitsOf.get(rule.id) ?? [] }));
    const { value, usage } = await withAgent(run, options, async (load) => {
      const agent = await load();
      const judged = await judgeSamples(run, agent, toJudge, () => agent.optionalWork === 'none');
      const waiting = judged.filter(isWaiting);
      return { judged, isPaused: askForVerdicts(run, agent.handoff, waiting, []) };
    });
    const { judged, isPaused } = value;
    save(run, {
      message: isPaused ? 'waiting for verdicts' : 'judged',
      halt: isPaused ? 'AWAITING_AGENT' : null,
    });
    return {
      ok: !isPaused,
      usage,
      rules: judged
        .filter(({ hits }) => hits.length > 0)
        .map(({ rule, written, open }) => ({ id: rule.id, written, open })),
      next: isPaused ? `Do what ${run.pathOf(FILES.awaitingAgent)} asks` : run.command('score-pattern-precision'),
      warnings: run.warnings,
    };
  });
}
