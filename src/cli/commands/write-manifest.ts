import type { WriteManifestOptions, WriteManifestResult } from '../../compile/commands/write-manifest.js';
import { plural } from '../../core/text.js';
import { type CommandSetup, example } from '../command.js';
import { ruleTable } from '../rule-table.js';

export const writeManifestCommand: CommandSetup = (program, session) =>
  program
    .command('write-manifest')
    .description('step 2: check rules and their evidence, and write the manifest')
    .requiredOption('--input <file>', 'the rules, as JSON')
    .requiredOption('--artifacts-dir <dir>', 'where the run keeps its files')
    .requiredOption('--run-id <id>', 'as in the run config')
    .requiredOption('--source-version <version>', 'as in the run config')
    .requiredOption('--target-version <version>', 'as in the run config')
    .option('--source-policy-mode <mode>', 'production demands official sources')
    .option('--precision-report <file>', 'recompute this report, and fold its scores in')
    .option('--require-precision', 'fail unless every rule has a score')
    .option('--run-config <file>', 'the run config, if it is not in the artifacts directory')
    .addHelpText(
      'after',
      example(
        'ruleseal write-manifest --input artifacts/01-extracted-rules.tmp.json --artifacts-dir artifacts \\',
        '  --run-id lib-1-to-2 --source-version 1 --target-version 2 --precision-report artifacts/01.5-precision-report.json',
      ),
    )
    .action(async (flags: WriteManifestOptions) => {
      const { writeManifest } = await import('../../compile/commands/write-manifest.js');
      session.finish(await writeManifest({ ...flags, ...session.common }), asText);
    });

function asText({ manifest, changed, rule_ids, rules }: WriteManifestResult): string[] {
  return [
    ...(rules.length > 0 ? ruleTable(rules) : []),
    `${changed ? 'Wrote' : 'Unchanged:'} ${manifest}, with ${plural(rule_ids.length, 'rule')}.`,
  ];
}
