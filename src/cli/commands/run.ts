import type { RunResult } from '../../compile/commands/run.js';
import { plural } from '../../core/text.js';
import { type CommandSetup, example } from '../command.js';
import { type RunFlags, toRunOptions, withAgentFlags, withRunFlags } from '../run-flags.js';
import { statusLines } from './status.js';

export const runCommand: CommandSetup = (program, session) =>
  withAgentFlags(withRunFlags(program.command('run')), 'builtin, for a new run')
    .description('go from sources to a sealed manifest, or as far as possible; run it again to resume')
    .addHelpText(
      'after',
      example(
        'ruleseal run --source MIGRATION.md --workspace . --on-reject withhold',
        'ruleseal run --run-config artifacts/00-run-config.json --agent anthropic',
      ),
    )
    .action(async (flags: RunFlags) => {
      const { run } = await import('../../compile/commands/run.js');
      session.finish(await run({ ...toRunOptions(flags), ...session.common }), asText);
    });

function asText(result: RunResult): string[] {
  const { unread_lines = 0, rejected_candidates = 0, evidence_map } = result.left_out ?? {};
  const leftOut = `Left for a reader: ${plural(unread_lines, 'line')} of the sources and ${plural(rejected_candidates, 'candidate')}. See ${evidence_map}`;
  return statusLines(result, [
    ...(unread_lines + rejected_candidates > 0 ? [leftOut] : []),
    ...(result.manifest ? [`Sealed: ${result.manifest}`] : []),
  ]);
}
