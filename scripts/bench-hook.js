// Measures what the hook adds to a tool call, against a Node that does nothing. The rule is the fixture's, in as many copies as asked.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { env } from './bench/race.js';

const [copies = 1, rounds = 100] = process.argv.slice(2).map(Number);
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const FIXTURE = fileURLToPath(new URL('../test/fixtures/learned-2/.claude/ruleseal', import.meta.url));
const MOST = 2;

const rules = mkdtempSync(join(tmpdir(), 'ruleseal-hook-'));
for (let copy = 0; copy < copies; copy++)
  cpSync(join(FIXTURE, readdirSync(FIXTURE)[0]), join(rules, `rule-${copy}`), { recursive: true });

const hookOn = (tool_name, tool_input, exit = 0) => ({
  args: [MAIN, 'hook', '--rules', rules],
  input: JSON.stringify({ hook_event_name: 'PreToolUse', tool_name, tool_input }),
  exit,
});
const commit =
  'cd web && pnpm test 2>&1 | tail -5 && git commit -m "$(cat <<\'EOF\'\nDrop npm\n\nnpm install is gone.\nEOF\n)"';
const cases = {
  'node -e 0': { args: ['-e', '0'], input: '', exit: 0 },
  'Bash, no match': hookOn('Bash', { command: 'git status' }),
  'Bash with a pipe and a heredoc, no match': hookOn('Bash', { command: commit }),
  'Edit, no match': hookOn('Edit', { file_path: 'a.ts', old_string: 'a\n'.repeat(50), new_string: 'b\n'.repeat(50) }),
  'Bash, blocked': hookOn('Bash', { command: 'npm install' }, 2),
};

// The cases take turns, so that a busy moment of the machine slows them alike.
const times = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
for (let round = 0; round < rounds; round++)
  for (const [name, { args, input, exit }] of Object.entries(cases)) {
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, env, encoding: 'utf8' });
    times[name].push(performance.now() - started);
    if (status !== exit || stdout !== '') throw new Error(`${name} ended with ${status}: ${stdout}${stderr}`);
  }
rmSync(rules, { recursive: true });

const median = (name) => times[name].toSorted((a, b) => a - b)[rounds >> 1];
console.log('| Call | Median | Times a bare Node |\n|---|---|---|');
for (const name of Object.keys(cases)) {
  const ratio = median(name) / median('node -e 0');
  console.log(`| ${name} | ${median(name).toFixed(1)} ms | ${ratio.toFixed(2)} |`);
  if (name.endsWith('no match') && ratio > MOST) process.exitCode = 1;
}
