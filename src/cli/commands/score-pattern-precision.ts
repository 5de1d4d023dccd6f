import type {
  ScorePatternPrecisionOptions,
  ScorePatternPrecisionResult,
} from '../../compile/commands/score-pattern-precision.js';
import { type CommandSetup, example, InvalidArgumentError, Option, repeated, runConfigOption } from '../command.js';
import { ruleTable } from '../rule-table.js';

const refused = (flag: string) =>
  new Option(`${flag} <value>`).hideHelp().argParser(() => {
    throw new InvalidArgumentError('No flag sets the gate: put it in precision_gate in the run config.');
  });

export const scorePatternPrecisionCommand: CommandSetup = (program, session) =>
  program
    .command('score-pattern-precision')
    .description('step 4: score the verdicts, and decide each rule by the gate')
    .addOption(runConfigOption())
    .option('--rule-id <id>', 'demand only this rule; can be repeated', repeated)
    .option('--output <file>', 'also write a copy of the report there')
    .option('--dry-run', 'write nothing')
    .addOption(refused('--min-precision'))
    .addOption(refused('--sample-size'))
    .addHelpText('after', example('ruleseal score-pattern-precision --run-config artifacts/00-run-config.json'))
    .action(async (flags: ScorePatternPrecisionOptions & { ruleId?: string[] }) => {
      const { scorePatternPrecision } = await import('../../compile/commands/score-pattern-precision.js');
      session.finish(await scorePatternPrecision({ ...flags, ...session.common, ruleIds: flags.ruleId }), asText);
    });

function asText({ rules, report_file, action_file }: ScorePatternPrecisionResult): string[] {
  return [
    ...ruleTable(rules),
    ...(report_file ? [`Report: ${report_file}`] : []),
    ...(action_file ? [`What to do: ${action_file}`] : []),
  ];
}
