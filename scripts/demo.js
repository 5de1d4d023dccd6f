// The main job on real input: what @types/node 18 marks as @deprecated, measured on the code of npm 2.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runProcess } from '../dist/cli/process.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const DEMO = 'artifacts/demo';

function mustRun(command, args, cwd) {
  const shell = process.platform === 'win32' && command === 'npm';
  const { status, stdout } = spawnSync(command, args, {
    cwd,
    shell,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (status === 0) return stdout.trim();
  console.error(
    `ERROR [INPUT_NOT_FOUND] "${command} ${args.join(' ')}" failed. The demo needs npm, tar and the npm registry.`,
  );
  process.exit(3);
}

/** Downloads and unpacks a package. Nothing in it is installed or run. */
function unpack(spec, name) {
  const folder = `${DEMO}/${name}`;
  if (existsSync(folder)) return folder;
  console.error(`Downloading ${spec}`);
  const partial = `${folder}.partial`;
  mkdirSync(partial, { recursive: true });
  const archive = mustRun('npm', ['pack', spec, '--ignore-scripts', '--loglevel=error'], partial).split('\n').at(-1);
  mustRun('tar', ['-xzf', archive, '--strip-components=1'], partial);
  rmSync(`${partial}/${archive}`);
  renameSync(partial, folder);
  return folder;
}

async function show(...args) {
  console.error(`\n$ ruleseal ${args.join(' ')}`);
  await runProcess(args);
  if (process.exitCode) process.exit();
}

const source = unpack('@types/node@18.19.130', 'types-node-18');
const workspace = unpack('npm@2.15.12', 'npm-2');
const run = `${DEMO}/run`;
rmSync(run, { recursive: true, force: true });
await show(
  'run',
  '--source',
  source,
  '--workspace',
  workspace,
  '--artifacts-dir',
  run,
  '--include-vendored',
  '--on-reject',
  'withhold',
);
await show('verify', '--run-config', `${run}/00-run-config.json`);
