import { fail } from '../../core/problems.js';
import { plural } from '../../core/text.js';
import type { ConfigOptions } from '../../run/place.js';
import { type CommandSetup, defaultRunConfigOption, example, repeated } from '../command.js';

type Flags = ConfigOptions & { ruleId?: string[]; name?: string };

const NO_TERMINAL =
  'review asks a person, and there is no terminal here. Run it in one. From a script, edit the verdicts file, or use: ruleseal override';

export const reviewCommand: CommandSetup = (program, session) =>
  program
    .command('review')
    .description('at a terminal, judge undecidable hits, and drop or override blocked rules')
    .addOption(defaultRunConfigOption())
    .option('--rule-id <id>', 'review only this rule; can be repeated', repeated)
    .option('--name <name>', 'who answers (default: ask)')
    .addHelpText('after', example('ruleseal review', 'ruleseal review --rule-id OLD_CALL --name "$USER"'))
    .action(async (flags: Flags) => {
      const keyboard = session.keyboard?.() ?? fail('NO_TERMINAL', NO_TERMINAL);
      const [{ Review }, { Dialogue }] = await Promise.all([
        import('../../compile/commands/review.js'),
        import('../review/dialogue.js'),
      ]);
      const review = new Review({ ...flags, ...session.common, ruleIds: flags.ruleId });
      const before = await review.list();
      const isEmpty = before.cases.length === 0;
      const answers = isEmpty
        ? { judged: 0, overridden: [], dropped: [] }
        : await new Dialogue(review, keyboard, flags.name).hold(before);
      const { cases, unscored, next } = isEmpty ? before : await review.list(answers.dropped);
      const blocked = cases.filter(({ score }) => score.next_action !== 'NONE').map(({ rule }) => rule.id);
      session.finish({ ok: blocked.length === 0, ...answers, blocked, unscored, next, warnings: [] }, () => [
        isEmpty
          ? 'Nothing to review: no rule is blocked, and no hit is undecidable.'
          : `Judged ${plural(answers.judged, 'hit')}, overrode ${plural(answers.overridden.length, 'rule')}, dropped ${answers.dropped.length}. Still blocked: ${blocked.length}.`,
        ...(unscored > 0 ? [`Not measured yet, so not shown: ${plural(unscored, 'rule')}.`] : []),
        ...(next ? [`Next: ${next}`] : []),
      ]);
    });
