import { chooseFixFlags } from '../core/work.js';
import { groupOf, type ReportView, type RuleView, workOfRule } from './view.js';

/** Something that the report's reader can do. Only the command holds text of the user's. */
export interface Step {
  purpose: string;
  command: string;
}

/** The one command to run now. Undefined while the run is not sealed, and when nothing is left. */
export function chooseNextStep({ plan, measured, seal, problems, commands, isUpgrade }: ReportView): Step | undefined {
  const lines = plan?.total.lines ?? measured?.lines;
  if (!lines || !seal || problems.length > 0) return undefined;
  const command = commands.check + chooseFixFlags(lines);
  if (lines.fix > 0) return { purpose: 'make the safe fixes', command };
  if (lines.unsafe_fix > 0) return { purpose: 'try the unsafe fixes, then run your tests', command };
  if (lines.total > 0 || !plan) return { purpose: 'list the lines to edit', command };
  return isUpgrade ? { purpose: 'compile against the new version', command: `${command} --trial` } : undefined;
}

/** What follows from a rule's not passing the gate, and what can be done about it. */
export interface Settling {
  meaning: string;
  steps: Step[];
}

const MEANINGS = {
  blocked: 'The run cannot be sealed, and check cannot be used, until this rule is settled.',
  confirmedOnly:
    'check still reports each use that it can confirm, and those lines must change. A line that it cannot decide is only a possible use. The rule itself needs nothing from you.',
  unapplied:
    'check reports no findings for it, so the code may have uses that no total counts. Look for them yourself, or settle the rule.',
};

/** Undefined for a rule that is neither blocked nor withheld. */
export function settlingOf(one: RuleView, { commands, plan }: ReportView): Settling | undefined {
  const group = groupOf(one);
  const { rule, score } = one;
  if (!score || (group !== 'blocked' && group !== 'withheld')) return undefined;
  const { id } = rule;
  const listing =
    workOfRule(one, plan).possible > 0
      ? [{ purpose: 'List its possible uses', command: `${commands.check} --rule ${id} --possible` }]
      : [];
  if (group === 'withheld' && score.confirmable) return { meaning: MEANINGS.confirmedOnly, steps: listing };
  const wasMostlyFalse = score.false_positive > score.true_positive;
  const needsSamples = ['ENLARGE_SAMPLE', 'REJUDGE_WITH_MORE_CONTEXT'].includes(score.next_action);
  const approval = `--reason 'Trusted after reading its hits in the report' --approved-by "$(whoami)"`;
  const steps = [
    ...listing,
    {
      purpose: score.undecidable > 0 ? 'Judge its open lines, or drop it' : 'See its hits, and drop it',
      command: `${commands.review} --rule-id ${id}`,
    },
    {
      purpose: wasMostlyFalse
        ? `Or trust it as it is. Beware: ${score.false_positive} of its ${score.judged} judged hits were false, so most of its findings would be`
        : 'Or trust it as it is',
      command: `${commands.override} ${approval} ${id.startsWith('-') ? '-- ' : ''}${id}`,
    },
    { purpose: needsSamples ? 'Have more judged, and seal' : 'Then seal', command: commands.run },
    ...(group === 'blocked'
      ? [{ purpose: 'Or seal without it', command: `${commands.run} --on-reject withhold` }]
      : []),
  ];
  return { meaning: MEANINGS[group === 'blocked' ? 'blocked' : 'unapplied'], steps };
}

/** The ways to have a sealed run's unread entries read. A run that waits for them says its own. */
export function listWaysToRead({ commands, next }: ReportView): Step[] {
  const again = `${commands.run} --remeasure --agent`;
  return next
    ? []
    : [
        { purpose: 'Hand them to your coding agent', command: `${again} handoff` },
        { purpose: 'Or to a model, with ANTHROPIC_API_KEY set', command: `${again} anthropic` },
      ];
}
