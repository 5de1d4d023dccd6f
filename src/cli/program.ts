import { messageOf, problem, RulesealError } from '../core/problems.js';
import { VERSION } from '../store/environment.js';
import { Command, CommanderError, type Session } from './command.js';
import { addCheckCommands } from './commands/check.js';
import { addHookCommand } from './commands/hook.js';
import { addLearnCommands } from './commands/learn.js';
import { addReviewCommands } from './commands/review.js';
import { addRunCommands } from './commands/run.js';
import { addSealCommands } from './commands/seal.js';
import { addStepCommands } from './commands/steps.js';
import { type Streams, Terminal } from './terminal.js';

const FEATURES = [
  addRunCommands,
  addCheckCommands,
  addReviewCommands,
  addSealCommands,
  addLearnCommands,
  addHookCommand,
  addStepCommands,
];

/** These may take long, and never wait for a person or a client. */
const UNATTENDED = ['run', 'check', 'report', 'verify', 'judge'];

const EXIT_CODES_HELP =
  '\nExit codes: 0 done; 1 needs attention; 2 invalid input, nothing written; 3 missing input or environment.';

/** Runs one command line, and gives its exit code. It never throws. */
export async function runCli(argv: readonly string[], streams: Streams): Promise<number> {
  const terminal = new Terminal(streams);
  const wantsJson = argv.includes('--json') || /(?:^|\0)--format[=\0]json(?:\0|$)/.test(argv.join('\0'));
  let exitCode = 0;
  const session: Session = {
    common: { cwd: streams.cwd, onProgress: terminal.progress },
    argv,
    output: terminal,
    keyboard: streams.keyboard,
    input: streams.input,
    reply(code, { json, errors = [] }) {
      for (const line of errors) terminal.progress(line);
      if (json) terminal.json(json);
      exitCode = code;
    },
    finish(result, asText, json = wantsJson) {
      terminal.warnings(result.warnings);
      terminal.errors(result.errors ?? []);
      if (json) terminal.json(result);
      else terminal.lines(asText(result));
      exitCode = result.ok ? 0 : 1;
    },
  };
  try {
    const work = () => buildProgram(session, streams).parseAsync(argv, { from: 'user' });
    await (UNATTENDED.includes(argv[0] ?? '') ? terminal.whileWaiting(work) : work());
    return exitCode;
  } catch (thrown) {
    if (thrown instanceof CommanderError && (thrown.exitCode === 0 || thrown.code === 'commander.help'))
      return thrown.exitCode === 0 ? 0 : 2;
    const error = toRulesealError(thrown, argv);
    terminal.errors(error.problems);
    if (wantsJson) terminal.json({ ok: false, errors: error.problems });
    // To Claude Code, 2 means that a rule blocks the call.
    return argv[0] === 'hook' ? 1 : error.exitCode;
  }
}

function buildProgram(session: Session, streams: Streams) {
  const program = new Command('ruleseal')
    .description(
      'Turn migration guides, corrections and review findings into rules that cite their source, are measured on your code, and are sealed.',
    )
    .version(VERSION)
    .exitOverride()
    .configureOutput({ writeOut: streams.out, writeErr: streams.err, outputError: () => {} })
    .example('ruleseal run --source MIGRATION.md --workspace .', 'ruleseal check')
    .addHelpText('after', EXIT_CODES_HELP);
  for (const add of FEATURES) add(program, session);
  for (const command of program.commands) command.option('--json', 'print one machine-readable result');
  return program;
}

function toRulesealError(thrown: unknown, [name = '', second = '']: readonly string[]): RulesealError {
  if (thrown instanceof RulesealError) return thrown;
  if (thrown instanceof CommanderError) {
    const help =
      thrown.code === 'commander.unknownCommand' || name.startsWith('-')
        ? `ruleseal ${name === 'learn' ? 'learn ' : ''}--help`
        : `ruleseal ${name === 'learn' && /^[a-z]+$/.test(second) ? `learn ${second}` : name} --help`;
    const cause = thrown.message
      .replace(/^error: /, '')
      .replace(/\s+/g, ' ')
      .replace(/\.$/, '');
    return new RulesealError([problem('USAGE', `${cause}. See: ${help}`)]);
  }
  const detail = process.env.RULESEAL_DEBUG && thrown instanceof Error ? thrown.stack : messageOf(thrown);
  return new RulesealError([
    problem(
      'INTERNAL',
      `ruleseal failed unexpectedly: ${detail}. No artifact is damaged. Please report it, with RULESEAL_DEBUG=1 set.`,
    ),
  ]);
}
