// Times whole processes on one tree, in turns, and checks ruleseal's hits against a naive scan.
// Usage: npm run bench -- <tree> <patterns> [--rg <file>] [--runs 5] [--naive-runs 1] [--extension .java]
// <patterns> is a JSON array of {id, pattern}. --rg names the same patterns in ripgrep's syntax, one to a line;
// for rules-N.json, a ripgrep-N.txt beside it is used. It needs ripgrep 14 or later on the PATH.
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const text = (value) => ({ type: 'string', ...(value && { default: value }) });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rg: text(), runs: text('5'), 'naive-runs': text('1'), extension: text('.java') },
});
if (positionals.length !== 2) {
  console.error(
    'Usage: npm run bench -- <tree> <patterns> [--rg <file>] [--runs 5] [--naive-runs 1] [--extension .java]',
  );
  process.exit(2);
}
const fromCaller = (path) => resolve(process.env.INIT_CWD ?? '.', path);
const [tree, patternsFile] = positionals.map(fromCaller);
const patterns = JSON.parse(readFileSync(patternsFile, 'utf8'));
const folder = mkdtempSync(join(tmpdir(), 'ruleseal-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const ruleseal = (...args) => [process.execPath, beside('../dist/cli/main.js'), ...args];
const write = (name, value) =>
  writeFileSync(join(folder, name), typeof value === 'string' ? value : JSON.stringify(value));
const read = (name) => readFileSync(join(folder, name), 'utf8');
const hasGnuTime = spawnSync('/usr/bin/time', ['-f', '%M', 'true']).status === 0;

function timed(command, output = 'output') {
  const [program, ...args] = hasGnuTime ? ['/usr/bin/time', '-q', '-f', '%M', '-o', 'memory', ...command] : command;
  const stdout = openSync(join(folder, output), 'w');
  const began = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { cwd: folder, stdio: ['ignore', stdout, 'pipe'] });
  const seconds = (performance.now() - began) / 1000;
  closeSync(stdout);
  if (status !== 0 && status !== 1)
    throw new Error(`${command.join(' ')} failed: ${String(error ?? stderr).slice(-300)}`);
  return { seconds, megabytes: hasGnuTime ? Number(read('memory')) / 1024 : Number.NaN };
}

/** A run whose manifest holds the patterns, so that the sampler can be timed. */
function prepareRun() {
  const identity = { run_id: 'bench', source_version: '1', target_version: '2' };
  write('config.json', {
    ...identity,
    artifacts_path: 'run',
    workspace_path: tree,
    scan: { include_vendored: true },
    precision_gate: { enabled: true, sample_size: 10 },
  });
  write('guide.txt', patterns.map(({ id }) => `Look for ${id}.\n`).join(''));
  timed(
    ruleseal('fetch-source', '--run-config', 'config.json', '--source-url', 'guide.txt', '--source-label', 'guide'),
  );
  const evidence_hash = JSON.parse(read('run/01-source-index.json')).sources[0].content_hash;
  const rulesIn = (scope) =>
    patterns.map(({ id, pattern }, index) => ({
      ...{ id, name: id, severity: 'LOW', confidence: 1, fix_strategy: 'recipe:none' },
      ...{ evidence_ref: `guide::lines ${index + 1}`, evidence_hash, evidence_quote: `Look for ${id}.` },
      patterns: [{ pattern, target_extensions: [values.extension], reason: id, scope }],
    }));
  for (const scope of ['all', 'code']) write(`${scope}.json`, { rules: rulesIn(scope) });
  timed(
    ruleseal(
      'write-manifest',
      '--input',
      'code.json',
      '--artifacts-dir',
      'run',
      '--run-id',
      'bench',
      '--source-version',
      '1',
      '--target-version',
      '2',
    ),
  );
  timed(['cp', '-R', 'run', 'unsampled']);
}

function ripgrepFile() {
  const relaxed = values.rg ? fromCaller(values.rg) : patternsFile.replace(/rules-(\d+)\.json$/, 'ripgrep-$1.txt');
  if (relaxed !== patternsFile && existsSync(relaxed)) return relaxed;
  write('ripgrep.txt', patterns.map(({ pattern }) => `${pattern}\n`).join(''));
  return 'ripgrep.txt';
}

prepareRun();
const check = (manifest) =>
  ruleseal('check', tree, '--unsealed', '--include-vendored', '--format', 'json', '--manifest', manifest);
const limits = ['--dfa-size-limit', '1G', '--regex-size-limit', '1G'];
const contestants = [
  { name: 'ripgrep', command: ['rg', '-n', '--no-ignore', '--no-unicode', ...limits, '-f', ripgrepFile(), tree] },
  { name: 'check, scope all', command: check('all.json'), against: 'ripgrep', output: 'ours' },
  { name: 'check, scope code', command: check('code.json'), against: 'ripgrep' },
  {
    name: 'sample-pattern-hits --all',
    before: ['sh', '-c', 'rm -r run && cp -R unsampled run'],
    command: ruleseal('sample-pattern-hits', '--run-config', 'config.json', '--all'),
    against: 'check, scope code',
  },
  {
    name: 'naive scan',
    command: [process.execPath, beside('naive-scan.js'), tree, patternsFile, values.extension],
    against: 'ripgrep',
    output: 'naive',
    runs: values['naive-runs'],
  },
  { name: 'node -e 0', command: [process.execPath, '-e', '0'] },
  { name: '--help', command: ruleseal('--help'), against: 'node -e 0' },
  { name: 'status', command: ruleseal('status', '--run-config', 'config.json'), against: 'node -e 0' },
];

const results = new Map(contestants.map(({ name }) => [name, []]));
for (let round = 0; round < Number(values.runs); round++) {
  console.error(`Round ${round + 1} of ${values.runs}`);
  for (const { name, before, command, output, runs = values.runs } of contestants) {
    if (round >= Number(runs)) continue;
    if (before) timed(before);
    results.get(name).push(timed(command, output));
  }
}

const median = (name) =>
  results
    .get(name)
    .map(({ seconds }) => seconds)
    .sort((a, b) => a - b)[results.get(name).length >> 1];
console.log(
  `${patterns.length} patterns, ${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`,
);
console.log('| Process | Runs | Median seconds | Ratio | Peak MB |\n|---|---|---|---|---|');
for (const { name, against } of contestants.filter((one) => results.get(one.name).length > 0)) {
  const ratio = against ? `${(median(name) / median(against)).toFixed(2)}x ${against}` : '';
  const peak = Math.max(...results.get(name).map(({ megabytes }) => megabytes));
  console.log(
    `| ${name} | ${results.get(name).length} | ${median(name).toFixed(3)} | ${ratio} | ${hasGnuTime ? peak.toFixed(0) : '-'} |`,
  );
}

const ours = JSON.parse(read('ours')).findings.map(({ rule_id, file, line }) => `${rule_id}\t${file}\t${line}`);
const naive = existsSync(join(folder, 'naive')) ? read('naive').split('\n').slice(0, -1) : undefined;
const isSame = naive && ours.sort().join('\n') === naive.sort().join('\n');
console.log(
  `\n${ours.length} hits: ${naive ? (isSame ? 'the same as the naive scan' : `NOT the ${naive.length} of the naive scan`) : 'not compared'}.`,
);
if (naive && !isSame) process.exitCode = 1;
