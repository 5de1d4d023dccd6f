import { AGENT_NAMES } from '../../core/agent-names.js';
import { plural } from '../../core/text.js';
import type { RunOptions, RunResult } from '../../pipeline/commands/run.js';
import {
  type CommandSetup,
  example,
  includeVendoredOption,
  Option,
  redirectHostsOf,
  withFetchOptions,
} from '../command.js';
import { standingLines } from './status.js';

type Flags = RunOptions & { source?: string[]; allowRedirectHost?: string[] };

export const runCommand: CommandSetup = (program, session) =>
  withFetchOptions(
    program
      .command('run')
      .description('go from sources to a sealed manifest, or as far as possible; run it again to resume')
      .option('--source <url, file or folder...>', 'a guide to take rules from')
      .option('--workspace <dir>', 'the code to measure the rules on')
      .option('--artifacts-dir <dir>', 'where the run keeps its files (default: artifacts)')
      .option('--run-config <file>', 'resume this run')
      .option('--source-version <version>', 'the version that you migrate from')
      .option('--target-version <version>', 'the version that you migrate to')
      .addOption(
        new Option('--agent <name>', 'who reads and judges (default for a new run: builtin)').choices(AGENT_NAMES),
      )
      .addOption(
        new Option(
          '--on-reject <what>',
          'seal nothing while a rule is blocked, or seal the rest (default: halt)',
        ).choices(['halt', 'withhold']),
      )
      .addOption(includeVendoredOption())
      .option('--remeasure', 'read the sources and measure the code again, also if the run is sealed')
      .option('--key <file>', 'sign the seal with this Ed25519 key (PEM)'),
  )
    .addHelpText(
      'after',
      example(
        'ruleseal run --source MIGRATION.md --workspace . --on-reject withhold',
        'ruleseal run --run-config artifacts/00-run-config.json',
      ),
    )
    .action(async (flags: Flags) => {
      const { run } = await import('../../pipeline/commands/run.js');
      session.finish(
        await run({ ...flags, ...session.common, sources: flags.source, allowRedirectHosts: redirectHostsOf(flags) }),
        asText,
      );
    });

function asText(result: RunResult): string[] {
  const { unread_lines = 0, rejected_candidates = 0, evidence_map } = result.left_out ?? {};
  const leftOut = `Left for a reader: ${plural(unread_lines, 'line')} of the sources and ${plural(rejected_candidates, 'candidate')}. See ${evidence_map}`;
  return standingLines(result, [
    ...(unread_lines + rejected_candidates > 0 ? [leftOut] : []),
    ...(result.manifest ? [`Sealed: ${result.manifest}`] : []),
  ]);
}
