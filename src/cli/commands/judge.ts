import type { JudgeOptions } from '../../compile/commands/judge.js';
import { plural } from '../../core/text.js';
import { type CommandSetup, example, repeated, runConfigOption } from '../command.js';
import { type AgentFlags, withAgentFlags } from '../run-flags.js';

export const judgeCommand: CommandSetup = (program, session) =>
  withAgentFlags(program.command('judge'), "the config's")
    .description('write the verdicts that are missing')
    .addOption(runConfigOption())
    .option('--rule-id <id>', 'judge only this rule; can be repeated', repeated)
    .addHelpText('after', example('ruleseal judge --run-config artifacts/00-run-config.json --agent builtin'))
    .action(async (flags: JudgeOptions & AgentFlags & { ruleId?: string[] }) => {
      const { judge } = await import('../../compile/commands/judge.js');
      session.finish(
        await judge({ ...flags, ...session.common, models: flags.model, ruleIds: flags.ruleId }),
        ({ rules, next }) => [
          ...rules.map(
            ({ id, written, open }) =>
              `${id}: ${plural(written, 'new verdict')}${open > 0 ? `, ${open} still open` : ''}`,
          ),
          `Next: ${next}`,
        ],
      );
    });
