import type { SealOptions } from '../../compile/commands/seal.js';
import { type CommandSetup, example, runConfigOption } from '../command.js';
import { ruleTable } from '../rule-table.js';

export const sealCommand: CommandSetup = (program, session) =>
  program
    .command('seal')
    .description('check everything again, and seal the manifest if the gate passes')
    .addOption(runConfigOption())
    .option('--key <file>', 'sign with this Ed25519 key (PEM)')
    .addHelpText('after', example('ruleseal seal --run-config artifacts/00-run-config.json --key seal.key'))
    .action(async (flags: SealOptions) => {
      const { seal } = await import('../../compile/commands/seal.js');
      session.finish(await seal({ ...flags, ...session.common }), ({ rules, manifest, claim }) => [
        ...ruleTable(rules),
        `Sealed (${claim}): ${manifest}`,
      ]);
    });
