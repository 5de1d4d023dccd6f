import type { LearnApplyOptions, LearnIndexOptions } from '../../learn/apply/command.js';
import type { LessonStoreOptions } from '../../learn/lessons/store.js';
import { type Command, Option, personAt, repeated, type Session } from '../command.js';

const baseOption = () => new Option('--base <branch>', 'for a rule from findings: the branch that it was merged into');

export function addLessonCommands(learn: Command, session: Session): void {
  learn
    .command('list')
    .description('show what has been learned, and what waits for you')
    .option('--all', "also show the lessons that came in too few sessions, and other projects'")
    .action(async (flags: LessonStoreOptions & { all?: boolean }) => {
      const { learnList } = await import('../../learn/lessons/list-and-reject.js');
      const { listLines } = await import('../learn/result-lines.js');
      session.finish(await learnList({ ...flags, ...session.common }), (result) => listLines(result, flags.all));
    });

  learn
    .command('apply')
    .description("show a proposal's diff and, once you approve, write it")
    .argument('<id>', 'the id of the lesson, or its start')
    .option(
      '--target <target>',
      'which of its proposals, by target or number; or agents-md, cursor-rule, copilot-instructions (default: the first)',
    )
    .option('--text <words>', 'write these words instead')
    .option('--files <glob>', "the files that the rule holds for instead, or '**' for all; can be repeated", repeated)
    .option(
      '--force',
      "apply it although it was rejected or is another project's, or rules have come since it was compared",
    )
    .option('--undo', 'take it back; this removes a hook or a detector in any clone')
    .option('--yes', 'approve without being asked')
    .addOption(new Option('--dry-run', 'only show the diff').conflicts('yes'))
    .addOption(baseOption())
    .example(
      'ruleseal learn apply lsn_3f9c',
      'ruleseal learn apply lsn_3f9c --target settings-hook --yes',
      'ruleseal learn apply lsn_3f9c --undo',
    )
    .action(async (id: string, flags: Omit<LearnApplyOptions, 'id'> & { yes?: boolean; dryRun?: boolean }) => {
      const { learnApply } = await import('../../learn/apply/command.js');
      const { applyLines } = await import('../learn/result-lines.js');
      const person = flags.yes || flags.dryRun ? undefined : await personAt(session);
      const result = await learnApply({
        ...flags,
        ...session.common,
        id,
        approve: flags.yes ? async () => true : person?.approve,
      });
      const advice = person || flags.dryRun ? '' : ' There is no terminal to ask at: to approve, pass --yes.';
      session.finish({ ...result, ok: result.ok || !!flags.dryRun }, () =>
        applyLines(result, { wasShown: !!person, advice }),
      );
    });

  learn
    .command('reject')
    .description('never propose a lesson again')
    .argument('<id>', 'the id of the lesson, or its start')
    .action(async (id: string, flags: LessonStoreOptions) => {
      const { learnReject } = await import('../../learn/lessons/list-and-reject.js');
      session.finish(await learnReject({ ...flags, ...session.common, id }), ({ lessons }) =>
        lessons.map((one) => `Rejected ${one.id}, which is not proposed again: ${one.rule}`),
      );
    });

  learn
    .command('index')
    .description("add a merged proposal's line to the project's CLAUDE.md or AGENTS.md")
    .argument('<proposal>', 'its file under docs/rules-proposed, or the id of its lesson')
    .addOption(baseOption())
    .example('ruleseal learn index docs/rules-proposed/rust/004-no-unwrap-on-input.md')
    .action(async (proposal: string, flags: Omit<LearnIndexOptions, 'proposal'>) => {
      const { learnIndex } = await import('../../learn/apply/command.js');
      const { applyLines } = await import('../learn/result-lines.js');
      session.finish(await learnIndex({ ...flags, ...session.common, proposal }), (result) =>
        applyLines({ ...result, lesson: null }, {}),
      );
    });
}
