import { AGENT_NAMES } from '../../core/agent-names.js';
import { plural } from '../../core/text.js';
import type { JudgeOptions } from '../../pipeline/commands/judge.js';
import { type CommandSetup, example, Option, repeated, runConfigOption } from '../command.js';

export const judgeCommand: CommandSetup = (program, session) =>
  program
    .command('judge')
    .description('write the verdicts that are missing')
    .addOption(runConfigOption())
    .addOption(new Option('--agent <name>', "who judges (default: the config's agent)").choices(AGENT_NAMES))
    .option('--rule-id <id>', 'judge only this rule; can be repeated', repeated)
    .addHelpText('after', example('ruleseal judge --run-config artifacts/00-run-config.json --agent builtin'))
    .action(async (flags: JudgeOptions & { ruleId?: string[] }) => {
      const { judge } = await import('../../pipeline/commands/judge.js');
      session.finish(await judge({ ...flags, ...session.common, ruleIds: flags.ruleId }), ({ rules, next }) => [
        ...rules.map(
          ({ id, written, open }) =>
            `${id}: ${plural(written, 'new verdict')}${open > 0 ? `, ${open} still open` : ''}`,
        ),
        `Next: ${next}`,
      ]);
    });
