// Kills a run at random moments and resumes it. The test suite does a few trials, and crash-test.js many.
import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import seedrandom from 'seedrandom';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const RUN = ['run', '--source', 'guide.md', '--workspace', 'code', '--on-reject', 'withhold'];
const NAMES = ['spin', 'flash', 'paint', 'stack'];

/** Four rules whose precision differs, so that the run takes several rounds of sampling and judging. */
function prepare(folder) {
  mkdirSync(join(folder, 'code'), { recursive: true });
  const sections = NAMES.map((name) => `## \`widget.${name}()\` is removed\n`);
  writeFileSync(join(folder, 'guide.md'), `# The \`widget\` package for JavaScript\n\n${sections.join('\n')}`);
  for (const [position, name] of NAMES.entries()) {
    const lineAt = (_, index) =>
      index % 10 < position * 2 ? `log('widget.${name}', ${index});` : `widget.${name}(${index});`;
    writeFileSync(
      join(folder, 'code', `${name}.js`),
      `const widget = require('widget');\n${Array.from({ length: 100 }, lineAt).join('\n')}\n`,
    );
  }
}

/** `arm` is given the child, and gives back what undoes its arming. */
function start(folder, args, arm = () => () => {}) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    cwd: folder,
    env: { ...process.env, SOURCE_DATE_EPOCH: '0' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let stderr = '';
  child.stderr.on('data', (data) => {
    stderr += data;
  });
  const disarm = arm(child);
  return new Promise((resolve) => {
    child.on('close', (exit, signal) => {
      disarm();
      resolve({ exit, stderr, wasKilled: signal === 'SIGKILL' });
    });
  });
}

async function finish(folder, args, arm) {
  const { exit, stderr } = await start(folder, args, arm);
  if (exit !== 0) throw new Error(`ruleseal ${args[0]} exited with ${exit}: ${stderr}`);
}

/** Those on a revision that has been rewritten are in the history folder. */
function storedVerdicts(artifacts) {
  const names = readdirSync(artifacts, { recursive: true }).filter((name) => name.includes('-verdicts-'));
  return names.flatMap((name) =>
    JSON.parse(readFileSync(join(artifacts, name), 'utf8')).verdicts.map((verdict) => JSON.stringify(verdict)),
  );
}

/** Throws if a resumed run loses a verdict, ends in another manifest, or does not verify. */
export async function crashTrials(folder, kills, seed) {
  const random = seedrandom(seed);
  const artifacts = join(folder, 'artifacts');
  const manifest = () => readFileSync(join(artifacts, '01-breaking-changes-manifest.json'), 'utf8');
  const reset = () => {
    rmSync(artifacts, { recursive: true, force: true });
    mkdirSync(artifacts);
  };
  const onChange = (listener) => {
    const watcher = watch(artifacts, listener);
    return () => watcher.close();
  };
  prepare(folder);
  reset();
  let changes = 0;
  const began = performance.now();
  await finish(folder, RUN, () => onChange(() => changes++));
  const duration = performance.now() - began;
  const expected = manifest();

  const atAnyTime = (child) => {
    const timer = setTimeout(() => child.kill('SIGKILL'), random() * duration);
    return () => clearTimeout(timer);
  };
  // Commits are short, and a timer alone would seldom land inside one.
  const whileWriting = (child) => {
    let left = Math.ceil(random() * changes);
    return onChange(() => --left === 0 && child.kill('SIGKILL'));
  };
  const tally = { kills: 0, insideCommit: 0, verdictsKept: 0 };
  while (tally.kills < kills) {
    reset();
    if (!(await start(folder, RUN, tally.kills % 2 === 0 ? whileWriting : atAnyTime)).wasKilled) continue;
    tally.kills++;
    if (readdirSync(artifacts).includes('.ruleseal-stage')) tally.insideCommit++;
    const before = storedVerdicts(artifacts);
    await finish(folder, RUN);
    const after = new Set(storedVerdicts(artifacts));
    if (!before.every((verdict) => after.has(verdict))) throw new Error(`kill ${tally.kills} lost a verdict`);
    if (manifest() !== expected) throw new Error(`kill ${tally.kills} led to another manifest`);
    await finish(folder, ['verify', '--run-config', 'artifacts/00-run-config.json']);
    tally.verdictsKept += before.length;
  }
  return tally;
}
