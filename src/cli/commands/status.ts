import type { StatusResult } from '../../compile/status-note.js';
import type { ConfigOptions } from '../../run/place.js';
import { type CommandSetup, example, runConfigOption } from '../command.js';
import { ruleTable, sourceLines } from '../rule-table.js';

export const statusCommand: CommandSetup = (program, session) =>
  program
    .command('status')
    .description('say where a run stands and what to do next')
    .addOption(runConfigOption())
    .addHelpText('after', example('ruleseal status --run-config artifacts/00-run-config.json'))
    .action(async (flags: ConfigOptions) => {
      const { status } = await import('../../compile/commands/status.js');
      session.finish(await status({ ...flags, ...session.common }), (result) => statusLines(result, []));
    });

export function statusLines(
  { run_id, phase, state, sources, rules, next }: StatusResult,
  notes: readonly string[],
): string[] {
  return [
    ...sources.filter(({ fetch_status }) => fetch_status === 'error').flatMap(sourceLines),
    ...(rules.length > 0 || phase === 'SEALED' ? ruleTable(rules) : []),
    `Run ${run_id} is at ${phase}${state?.startsWith('AWAITING_') ? `, ${state}` : ''}.`,
    ...notes,
    ...(next ? [next] : []),
  ];
}
