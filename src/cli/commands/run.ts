import type { ConfigOptions } from '../../run/place.js';
import { type Command, runConfigOption, type Session } from '../command.js';
import { type RunFlags, toRunOptions, withAgentFlags, withRunFlags } from '../run-flags.js';
import { statusLines } from '../status-lines.js';

export function addRunCommands(program: Command, session: Session): void {
  withAgentFlags(withRunFlags(program.command('run')), 'builtin, for a new run')
    .description('go from sources to a sealed manifest, or as far as possible; run it again to resume')
    .example(
      'ruleseal run --upgrade ethers@6',
      'ruleseal run --source MIGRATION.md --workspace . --on-reject withhold',
      'ruleseal run --agent anthropic',
    )
    .action(async (flags: RunFlags) => {
      const { run } = await import('../../compile/commands/run.js');
      session.finish(await run({ ...toRunOptions(flags), ...session.common }), (result) =>
        statusLines(result, { manifest: result.manifest }),
      );
    });

  program
    .command('status')
    .description('say where a run stands and what to do next')
    .addOption(runConfigOption())
    .option('--gate', "give the gate's figures for every rule, also where no finding rests on them")
    .example('ruleseal status --run-config rules/00-run-config.json')
    .action(async ({ gate, ...flags }: ConfigOptions & { gate?: boolean }) => {
      const { status } = await import('../../compile/commands/status.js');
      session.finish(await status({ ...flags, ...session.common }), (result) => statusLines(result, { gate }));
    });

  withRunFlags(
    program.command('mcp').description("serve a run's tasks to a coding agent, over MCP on stdin and stdout"),
  )
    .example('ruleseal mcp --source MIGRATION.md --workspace .')
    .action(async (flags: RunFlags) => {
      const { serveMcp } = await import('../mcp-server.js');
      await serveMcp({ ...toRunOptions(flags), ...session.common });
    });
}
