import { clip } from '../../core/text.js';
import type { HookResult } from '../../learn/hook/hook.js';
import { type CommandSetup, example, publicKeyOption, repeated } from '../command.js';
import { applyCommand, indexCommand, listCommand, rejectCommand } from '../learn/deciding.js';
import { correctionsCommand, findingsCommand, reflectCommand } from '../learn/flows.js';

const COMMANDS = [
  correctionsCommand,
  reflectCommand,
  findingsCommand,
  listCommand,
  applyCommand,
  rejectCommand,
  indexCommand,
];

export const learnCommand: CommandSetup = (program, session) => {
  const learn = program
    .command('learn')
    .description('learn rules from corrections and review findings')
    .addHelpText(
      'after',
      example(
        'ruleseal learn corrections ~/.claude/projects --no-llm',
        'ruleseal learn findings --pr 123',
        'ruleseal learn apply <id>',
      ),
    );
  for (const setUp of COMMANDS)
    setUp(learn, session)
      .option('--data-dir <dir>', 'where what is learned is kept (default: .ruleseal in the project)')
      .option('--project <dir>', 'whose rules are compared and written (default: the current folder)')
      .option('--config-root <dir>', 'your global configuration, such as ~/.claude; read only if named')
      .option('--json', 'print one machine-readable result');
  return learn;
};

type HookFlags = { rules?: string; manifest?: string[]; publicKey?: string; json?: boolean };

/** Claude Code takes no longer string. */
const LONGEST_MESSAGE = 10_000;

export const hookCommand: CommandSetup = (program, session) =>
  program
    .command('hook')
    .description('as a PreToolUse hook of Claude Code, check the tool call on stdin against sealed rules')
    .option('--rules <dir>', 'a folder with a folder for each sealed manifest (default: .claude/ruleseal)')
    .option('--manifest <file>', 'a sealed manifest to use instead; can be repeated', repeated)
    .addOption(publicKeyOption())
    .addHelpText(
      'after',
      `${example(`echo '{"tool_name":"Bash","tool_input":{"command":"npm install"}}' | ruleseal hook`)}\n\nExit code 2 blocks the call.`,
    )
    .action(async (flags: HookFlags) => {
      const [{ hook }, { parseJson }] = await Promise.all([
        import('../../learn/hook/hook.js'),
        import('../../core/parse-json.js'),
      ]);
      const event = parseJson((await session.input?.())?.toString() ?? '', 'the event on stdin');
      const result = await hook({ ...flags, ...session.common, manifests: flags.manifest, event });
      const isBlocked = result.decision === 'block';
      session.reply(isBlocked ? 2 : 0, {
        json: flags.json ? result : replyOf(result),
        errors: isBlocked ? result.messages : [],
      });
    });

/** It never says `allow`, which would skip the person's own permission prompt. */
function replyOf({ decision, messages }: HookResult): object | undefined {
  const text = clip(messages.join('\n'), LONGEST_MESSAGE);
  if (decision === 'none' || decision === 'block') return undefined;
  const verdict =
    decision === 'ask' ? { permissionDecision: 'ask', permissionDecisionReason: text } : { additionalContext: text };
  return { systemMessage: text, hookSpecificOutput: { hookEventName: 'PreToolUse', ...verdict } };
}
