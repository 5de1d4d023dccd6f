// Every command on one project, and on ten copies of its code.
import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { env, execute, folder, git, race, read, ruleseal } from './race.js';

const COPIES = 10;
/** Beside the code, these say what its names mean. */
const SURROUNDINGS = /^(?:node_modules|\.venv|package\.json|[jt]sconfig.*\.json)$/;

export async function benchCommands(code, { runs, flags }) {
  env.RULESEAL_CACHE_DIR = join(folder, 'cache');
  const [once, tenfold] = [listCommands(code, 1, flags), listCommands(code, COPIES, flags)];
  const mostBeside = { 'check --format sarif': 1.5, report: 2 };
  await race(
    [
      ...once.map((one) => ({
        ...one,
        ...(one.name in mostBeside && { against: 'check', most: mostBeside[one.name] }),
      })),
      ...tenfold.map((one) => ({ ...one, name: `${one.name}, tenfold`, against: one.name, most: 12 })),
    ],
    runs,
  );
  const answer = JSON.parse(read('mcp').trim().split('\n').at(-1));
  if (answer.id !== 1 || answer.error || answer.result.isError) throw new Error(`MCP gave ${JSON.stringify(answer)}`);
}

/** Seals a run in a new project that has so many copies of the code. */
function listCommands(code, copies, flags) {
  const cwd = join(folder, `project-${copies}`);
  const name = basename(code);
  const restore = () => {
    rmSync(join(cwd, name), { recursive: true, force: true });
    for (let copy = 0; copy < copies; copy++)
      cpSync(code, join(cwd, name, copy > 0 ? `copy${copy}` : ''), { recursive: true });
  };
  mkdirSync(cwd);
  // All the code is new since this commit.
  git(cwd, 'init');
  git(cwd, 'commit', '--allow-empty', '--no-verify', '--no-gpg-sign', '--message', 'Nothing');
  linkSurroundings(code, cwd);
  const run = ['run', ...flags, '--workspace', name, '--on-reject', 'withhold'];
  const startAnew = () => {
    restore();
    for (const made of [join(cwd, 'artifacts'), join(env.RULESEAL_CACHE_DIR, 'differences')])
      rmSync(made, { recursive: true, force: true });
  };
  // This fills the cache of downloads.
  restore();
  execute({ command: ruleseal(...run), cwd, exitCodes: [0] });
  const check = (...more) => ({ name: ['check', ...more].join(' '), command: ruleseal('check', name, ...more) });
  const tool = (called) => ({
    name: `MCP ${called}`,
    command: ruleseal('mcp'),
    input: toSession(called),
    output: 'mcp',
  });
  const isUpgrade = flags.includes('--upgrade');
  return [
    { name: isUpgrade ? 'run --upgrade' : 'run', command: ruleseal(...run), before: startAnew, exitCodes: [0] },
    ...['status', 'verify', 'report'].map((one) => ({ name: one, command: ruleseal(one), exitCodes: [0] })),
    check(),
    check('--format', 'sarif'),
    check('--since', 'HEAD'),
    ...(isUpgrade ? [check('--trial')] : []),
    ...['status', 'next_task', 'check'].map(tool),
    { ...check('--fix'), after: restore },
  ].map((one) => ({ ...one, cwd, isWeighed: true }));
}

export function linkSurroundings(code, cwd) {
  for (const entry of readdirSync(dirname(code), { withFileTypes: true }))
    if (SURROUNDINGS.test(entry.name))
      (entry.isFile() ? cpSync : symlinkSync)(join(dirname(code), entry.name), join(cwd, entry.name));
}

/** What a client sends for one call of a tool. */
function toSession(tool) {
  const clientInfo = { name: 'bench', version: '1' };
  return [
    { id: 0, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 1, method: 'tools/call', params: { name: tool, arguments: {} } },
  ]
    .map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    .join('');
}
