// Times whole processes in turns, in a folder of their own.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const folder = mkdtempSync(join(tmpdir(), 'ruleseal-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

/** Variables such as NODE_EXTRA_CA_CERTS slow every start of Node, on some machines and not on others. */
export const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')));

export const script = (name) => [process.execPath, fileURLToPath(new URL(`../${name}`, import.meta.url))];
export const ruleseal = (...args) => [...script('../dist/cli/main.js'), ...args];
export const read = (name) => readFileSync(join(folder, name), 'utf8');
export const write = (name, value) =>
  writeFileSync(join(folder, name), typeof value === 'string' ? value : JSON.stringify(value));

/** Gives the seconds that a command takes. Exit code 1 means findings. */
export function execute({ command: [program, ...args], cwd = folder, input, output = 'output', exitCodes = [0, 1] }) {
  const stdout = openSync(join(folder, output), 'w');
  const began = performance.now();
  const { status, stderr, error } = spawnSync(program, args, {
    cwd,
    env,
    input,
    stdio: [input ? 'pipe' : 'ignore', stdout, 'pipe'],
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - began) / 1000;
  closeSync(stdout);
  if (!exitCodes.includes(status))
    throw new Error(`${program} ${args.join(' ')} failed: ${String(error ?? stderr).slice(-300)}`);
  return seconds;
}

export const git = (cwd, ...args) =>
  execute({ command: ['git', '-c', 'user.name=bench', '-c', 'user.email=', ...args], cwd });

/**
 * The most memory that a command and its children hold together, and the longest time in which it prints nothing.
 * Looking costs time, so this run is not timed.
 */
async function watch({ command: [program, ...args], cwd = folder, input }) {
  const child = spawn(program, args, { cwd, env, detached: true });
  child.stdin.end(input);
  let [megabytes, silence, heardAt] = [0, 0, performance.now()];
  const hear = () => {
    silence = Math.max(silence, (performance.now() - heardAt) / 1000);
    heardAt = performance.now();
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', hear);
  while (child.exitCode === null && child.signalCode === null) {
    const rows = execFileSync('ps', ['-A', '-o', 'pgid=,rss='], { encoding: 'utf8' }).trim().split('\n');
    const own = rows.map((row) => row.trim().split(/ +/).map(Number)).filter(([group]) => group === child.pid);
    const kilobytes = own.reduce((sum, [, size]) => sum + size, 0);
    megabytes = Math.max(megabytes, kilobytes / 1024);
    await setTimeout(50);
  }
  hear();
  return { megabytes, silence };
}

/**
 * Prints a row for each contestant. `against` names the one that its ratio is to, and `before` and `after` go around each
 * of its runs. One that passes its `most` in that ratio, or its `mostMegabytes`, is marked, and the benchmark exits 1.
 */
export async function race(contestants, rounds) {
  const around = async (one, work) => {
    one.before?.();
    const result = await work(one);
    one.after?.();
    return result;
  };
  const times = new Map(contestants.map(({ name }) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    console.error(`Round ${round + 1} of ${rounds}`);
    for (const one of contestants.filter(({ runs = rounds }) => round < runs))
      times.get(one.name).push(await around(one, execute));
  }
  const median = (name) => times.get(name).toSorted((a, b) => a - b)[times.get(name).length >> 1];
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
  console.log('| Process | Runs | Median seconds | Ratio | Peak MB | Longest silence |\n|---|---|---|---|---|---|');
  for (const one of contestants.filter(({ name }) => times.get(name).length > 0)) {
    const { name, against, isWeighed, most = Infinity, mostMegabytes = Infinity } = one;
    const ratio = against && median(name) / median(against);
    const { megabytes, silence } = isWeighed ? await around(one, watch) : {};
    const over = (value, limit) => (value > limit ? ` (over ${limit})` : '');
    if (ratio > most || megabytes > mostMegabytes) process.exitCode = 1;
    const cells = [
      name,
      times.get(name).length,
      median(name).toFixed(3),
      against ? `${ratio.toFixed(2)}x ${against}${over(ratio, most)}` : '',
      isWeighed ? megabytes.toFixed(0) + over(megabytes, mostMegabytes) : '',
      silence?.toFixed(1),
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
