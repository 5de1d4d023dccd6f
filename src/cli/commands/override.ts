import type { OverrideOptions } from '../../compile/commands/override.js';
import { type CommandSetup, defaultRunConfigOption, example } from '../command.js';

export const overrideCommand: CommandSetup = (program, session) =>
  program
    .command('override')
    .description("record a person's decision to let a rule past the gate, or to loosen the gate")
    .argument('[rule]', 'the id of the rule')
    .addOption(defaultRunConfigOption())
    .option('--policy', 'approve the loosened precision_gate of the config')
    .requiredOption('--reason <why>', 'shown in the manifest and the seal')
    .requiredOption('--approved-by <name>', 'who decided')
    .addHelpText(
      'after',
      example('ruleseal override OLD_CALL --reason "each hit is reviewed anyway" --approved-by "$USER"'),
    )
    .action(async (ruleId: string | undefined, flags: OverrideOptions) => {
      const { override } = await import('../../compile/commands/override.js');
      session.finish(await override({ ...flags, ...session.common, ruleId }), ({ rule_id, weakened, next }) => [
        rule_id === null
          ? `Recorded the looser gate: ${weakened.join(', ')}.`
          : `Rule ${rule_id} is overridden until its patterns, description or symbols change.`,
        `Next: ${next}`,
      ]);
    });
