import { type Agent, ask } from '../../agents/agent.js';
import { judgeTask } from '../../agents/tasks.js';
import { verdictsFile } from '../../core/artifact-names.js';
import { toJsonText } from '../../core/json.js';
import type { SampledHit } from '../../core/precision/sample.js';
import { strayVerdicts, toVerdictsFile, unjudged } from '../../core/precision/verdicts.js';
import { collecting, failOn, type Problem, problem } from '../../core/problems.js';
import type { Rule } from '../../core/rules/rule.js';
import { listSome } from '../../core/text.js';
import type { Run } from '../run-context.js';
import { readVerdicts, type StoredSample } from '../stored/samples.js';

export interface ToJudge extends StoredSample {
  rule: Rule;
  /** The sample's hits, where they stand in the workspace now. */
  hits: readonly SampledHit[];
}

export interface Judged extends ToJudge {
  written: number;
  /** Hits that still have no verdict. */
  open: number;
}

/** Asks the agent for the verdicts that are missing, and stages them. A given verdict is never replaced. */
export async function judgeSamples(
  run: Run,
  agent: Agent,
  samples: readonly ToJudge[],
  onlyIfSuited: boolean,
): Promise<Judged[]> {
  const problems: Problem[] = [];
  const started = samples.map((one) => ({
    one,
    known: collecting(problems, () => (one.hits.length > 0 ? readVerdicts(run, one) : [])) ?? [],
  }));
  failOn(problems);
  const outcomes = await Promise.allSettled(
    started.map(async ({ one, known }): Promise<Judged> => {
      const open = unjudged(one.hits, known);
      const task = judgeTask(one.rule, open);
      const answer = open.length > 0 && (!onlyIfSuited || agent.suits(task)) ? await ask(agent, task) : undefined;
      if (!answer) return { ...one, written: 0, open: open.length };
      const left = unjudged(open, answer.verdicts).map(({ hit_id }) => hit_id);
      const faults = [
        ...strayVerdicts(answer.verdicts, open),
        ...(left.length > 0 ? [`it leaves out ${listSome(left)}`] : []),
      ];
      failOn(
        faults.map((fault) =>
          problem(
            'AGENT_ANSWER_INVALID',
            `the ${agent.name} agent's verdicts on rule ${one.rule.id}: ${fault}. Run the command again.`,
          ),
        ),
      );
      const verdicts = [...known, ...answer.verdicts.map((verdict) => ({ ...verdict, judged_by: agent.name }))];
      run.artifacts.write(verdictsFile(one.rule.id), toJsonText(toVerdictsFile(one.sample, one.sampleHash, verdicts)));
      return { ...one, written: open.length, open: 0 };
    }),
  );
  return outcomes.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
}
