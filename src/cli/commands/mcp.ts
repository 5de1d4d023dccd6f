import { type CommandSetup, example } from '../command.js';
import { type RunFlags, toRunOptions, withRunFlags } from '../run-flags.js';

export const mcpCommand: CommandSetup = (program, session) =>
  withRunFlags(
    program.command('mcp').description("serve a run's tasks to a coding agent, over MCP on stdin and stdout"),
  )
    .addHelpText('after', example('ruleseal mcp --source MIGRATION.md --workspace .'))
    .action(async (flags: RunFlags) => {
      const { serveMcp } = await import('../mcp-server.js');
      await serveMcp({ ...toRunOptions(flags), ...session.common });
    });
