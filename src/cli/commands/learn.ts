import { type CommandSetup, example } from '../command.js';
import { applyCommand, indexCommand, listCommand, rejectCommand } from '../learn/deciding.js';
import { correctionsCommand, findingsCommand, reflectCommand } from '../learn/flows.js';

const COMMANDS = [
  correctionsCommand,
  reflectCommand,
  findingsCommand,
  listCommand,
  applyCommand,
  rejectCommand,
  indexCommand,
];

export const learnCommand: CommandSetup = (program, session) => {
  const learn = program
    .command('learn')
    .description('learn rules from corrections and review findings')
    .addHelpText(
      'after',
      example(
        'ruleseal learn corrections ~/.claude/projects --no-llm',
        'ruleseal learn findings --pr 123',
        'ruleseal learn apply <id>',
      ),
    );
  for (const setUp of COMMANDS)
    setUp(learn, session)
      .option('--data-dir <dir>', 'where what is learned is kept (default: .ruleseal in the project)')
      .option('--project <dir>', 'whose rules are compared and written (default: the current folder)')
      .option('--config-root <dir>', 'your global configuration, such as ~/.claude; read only if named')
      .option('--json', 'print one machine-readable result');
  return learn;
};
