import type { FetchSourceOptions } from '../../compile/commands/fetch-source.js';
import type { SourceSummary } from '../../run/summaries.js';
import { type CommandSetup, example, redirectHostsOf, runConfigOption, withFetchOptions } from '../command.js';
import { sourceLines } from '../rule-table.js';

export const fetchSourceCommand: CommandSetup = (program, session) =>
  withFetchOptions(
    program
      .command('fetch-source')
      .description('step 1: read a URL, file or folder into hashed, citable text')
      .addOption(runConfigOption())
      .requiredOption('--source-url <url, file or folder>', 'what to read')
      .requiredOption('--source-label <label>', 'the name by which rules cite it')
      .option('--full-content', 'keep the whole text in the index too'),
  )
    .addHelpText(
      'after',
      example(
        'ruleseal fetch-source --run-config artifacts/00-run-config.json --source-url MIGRATION.md --source-label guide',
      ),
    )
    .action(async (flags: FetchSourceOptions & { allowRedirectHost?: string[] }) => {
      const { fetchSource } = await import('../../compile/commands/fetch-source.js');
      const result = await fetchSource({ ...flags, ...session.common, allowRedirectHosts: redirectHostsOf(flags) });
      session.finish(result, ({ sources }) => sources.flatMap(asText));
    });

function asText(source: SourceSummary): string[] {
  return [
    ...sourceLines(source),
    ...(source.content_file ? [`  ${source.content_file}, hash ${source.content_hash}`] : []),
  ];
}
