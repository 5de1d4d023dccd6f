import type { ExportOptions } from '../../check/export/export-rules.js';
import { plural } from '../../core/text.js';
import { type CommandSetup, example, manifestOption, Option, publicKeyOption, unsealedOption } from '../command.js';

export const exportCommand: CommandSetup = (program, session) =>
  program
    .command('export')
    .description("write a sealed manifest's rules for another tool, with their evidence and precision")
    .addOption(
      new Option('--to <format>', 'the tool or format')
        .choices(['semgrep', 'konveyor', 'markdown'])
        .makeOptionMandatory(),
    )
    .addOption(manifestOption())
    .option('--output <path>', 'a file (default: stdout), or for konveyor a folder (default: konveyor-rules)')
    .addOption(unsealedOption())
    .addOption(publicKeyOption())
    .addHelpText(
      'after',
      example('ruleseal export --to semgrep --output semgrep.yaml', 'ruleseal export --to konveyor'),
    )
    .action(async (flags: ExportOptions) => {
      const { exportRules } = await import('../../check/export/export-rules.js');
      session.finish(
        await exportRules({ ...flags, ...session.common }),
        ({ text, files, exported, flagged, skipped }) =>
          text === null
            ? [
                `Wrote ${files.join(' and ')}: ${plural(exported.length, 'rule')}, ${flagged.length} of them flagged; ${skipped.length} left out.`,
              ]
            : text.trimEnd().split('\n'),
      );
    });
