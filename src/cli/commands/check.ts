import { resolve } from 'node:path';
import type { ExportOptions } from '../../check/export/export-rules.js';
import type { CheckOptions } from '../../check/options.js';
import { fail } from '../../core/problems.js';
import { plural, shellWord } from '../../core/text.js';
import {
  type Command,
  includeVendoredOption,
  manifestOption,
  Option,
  publicKeyOption,
  repeated,
  type Session,
  unsealedOption,
} from '../command.js';

const FORMATS = ['text', 'json', 'sarif', 'github'] as const;
type CheckFlags = CheckOptions & { format: (typeof FORMATS)[number]; json?: boolean; possible?: boolean };

const STEP_FLAGS = ['--fix', '--unsafe-fixes', '--trial', '--possible'];

/** Flags can be added to it, so it is undefined after `--`, where they would be taken for paths. */
function repeatCommand(argv: readonly string[]): string | undefined {
  const kept = argv.filter((word) => !STEP_FLAGS.includes(word));
  return kept.includes('--') ? undefined : ['ruleseal', ...kept].map(shellWord).join(' ');
}

export function addCheckCommands(program: Command, session: Session): void {
  program
    .command('check')
    .description('apply sealed manifests to a tree of code')
    .argument('[path...]', 'the folder to check (default: .), or some files and folders below the working directory')
    .addOption(manifestOption())
    .addOption(new Option('--format <format>', 'how to print the findings').choices(FORMATS).default('text'))
    .option('--sarif-file <file>', 'also write a SARIF log, which --since does not narrow')
    .option('--fail-on <severity>', 'the lowest that fails: blocker, high, medium, low, info or never (default: info)')
    .option('--since <git ref>', 'count only what was changed or caused since this branch left that ref')
    .option('--shard <i/n>', 'check only the i-th of n shares of the files')
    .option('--baseline <file>', 'do not count the findings in this baseline')
    .option('--write-baseline <file>', 'accept all present findings into a baseline')
    .option('--rule <id>', 'apply only this rule (repeatable)', repeated)
    .option('--fix', 'mend the confirmed uses whose replacement is one name, and report what is left')
    .option('--diff', 'print what --fix would change, and write nothing')
    .option('--unsafe-fixes', 'also make the fixes that nothing shows to be safe')
    .option('--trial', 'compile against the new version of an upgrade, and list the errors that no finding explains')
    .option('--possible', 'also print the uses that could not be decided')
    .option('--patterns-only', 'ask no resolver: report every hit of the patterns')
    .addOption(unsealedOption())
    .addOption(includeVendoredOption())
    .addOption(publicKeyOption())
    .example(
      'ruleseal check src --manifest artifacts/01-breaking-changes-manifest.json',
      'ruleseal check --manifest upgrades --manifest artifacts',
      'ruleseal check --since origin/main --fail-on high --format github',
      'ruleseal check --format sarif > ruleseal.sarif',
      'ruleseal check --diff --unsafe-fixes',
    )
    .addHelpText(
      'after',
      `\nTo excuse one finding, write on its line or above it:\n  // ruleseal-ignore RULE_ID: the reason`,
    )
    .action(async (paths: string[], { format, json, ...flags }: CheckFlags) => {
      if (json && (format === 'sarif' || format === 'github'))
        fail('USAGE', `give --json or --format ${format}, not both.`);
      const { printCheck } = await import('../../check/formats/check-as.js');
      const { isFolder } = await import('../../store/paths.js');
      const [dir = '.', second] = paths;
      const code =
        second === undefined && isFolder(resolve(session.common.cwd ?? '.', dir)) ? { dir } : { files: paths };
      const options = { ...flags, ...session.common, ...code, command: repeatCommand(session.argv) };
      session.finish(await printCheck(json ? 'json' : format, options, session.output), () => [], false);
    });

  program
    .command('export')
    .description('write the rules of sealed manifests for another tool, with their evidence and precision')
    .addOption(
      new Option('--to <format>', 'the tool or format')
        .choices(['semgrep', 'konveyor', 'markdown'])
        .makeOptionMandatory(),
    )
    .addOption(manifestOption())
    .option('--output <path>', 'a file (default: stdout), or for konveyor a folder (default: konveyor-rules)')
    .addOption(unsealedOption())
    .addOption(publicKeyOption())
    .example('ruleseal export --to semgrep --output semgrep.yaml', 'ruleseal export --to konveyor')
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
}
