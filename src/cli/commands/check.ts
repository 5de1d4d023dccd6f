import { plural } from '../../core/text.js';
import { showShare } from '../../outputs/figures.js';
import type { CheckOptions, CheckResult } from '../../pipeline/commands/check.js';
import { type CommandSetup, example, includeVendoredOption, Option, publicKeyOption } from '../command.js';

export const checkCommand: CommandSetup = (program, session) =>
  program
    .command('check')
    .description('apply a sealed manifest to a tree of code')
    .argument('[dir]', 'the code to check', '.')
    .option('--manifest <file>', 'the manifest, with its seal beside it (default: the one in artifacts)')
    .addOption(new Option('--format <format>', 'how to print the findings').choices(['text', 'json']).default('text'))
    .option('--unsealed', 'try a draft: ask for no seal')
    .addOption(includeVendoredOption())
    .addOption(publicKeyOption())
    .addHelpText('after', example('ruleseal check src --manifest artifacts/01-breaking-changes-manifest.json'))
    .action(async (dir: string, flags: CheckOptions) => {
      const { check } = await import('../../pipeline/commands/check.js');
      session.finish(await check({ ...flags, ...session.common, dir }), asText);
    });

function asText({ findings, rules, skipped, incomplete, files_scanned }: CheckResult): string[] {
  const titles = new Map(
    rules.map(({ id, name, severity, precision }) => {
      const measured = precision === null ? 'unmeasured' : `precision ${showShare(precision)}`;
      return [id, `${severity ? `${severity} ` : ''}${id}: ${name} (${measured})`];
    }),
  );
  const left = Object.entries(skipped).map(([reason, count]) => `${count} ${reason}`);
  return [
    ...findings.flatMap(({ rule_id, file, line, column, text }) => [
      `${file}:${line}:${column}: ${titles.get(rule_id)}`,
      `  | ${text.trim()}`,
    ]),
    ...(findings.length > 0 ? [''] : []),
    `${plural(findings.length, 'finding')} in ${plural(files_scanned, 'scanned file')}.${left.length > 0 ? ` Skipped: ${left.join(', ')}.` : ''}`,
    ...(incomplete.length > 0 ? [`Incomplete: ${incomplete.join(', ')}.`] : []),
  ];
}
