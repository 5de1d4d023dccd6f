// The main job on real input: the sources of @eth-optimism/sdk go from ethers 5 to ethers 6.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const DEMO = fileURLToPath(new URL('../artifacts/demo', import.meta.url));
const [CODE, OLD, NEW] = ['@eth-optimism/sdk@3.1.6', 'ethers@5.7.2', 'ethers@6.13.4'];

function mustRun(command, ...args) {
  const shell = process.platform === 'win32' && command === 'npm';
  const { status, stdout } = spawnSync(command, args, {
    shell,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (status === 0) return stdout.trim();
  console.error(
    `ERROR [INPUT_NOT_FOUND] "${command} ${args.join(' ')}" failed. The demo needs git, tar, npm and the npm registry.`,
  );
  process.exit(3);
}

/** Nothing that is downloaded is run. */
const npm = (...args) => mustRun('npm', ...args, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');

/** Runs a command, and prints the parts of its output that `parts` matches. Exit 1 says that lines are left to mend. */
function show(title, command, parts = /.+/gs) {
  console.log(`\n# ${title}\n$ ruleseal ${command}`);
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...command.split(' ')], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  const shown = stdout.match(parts);
  const mayFind = command.startsWith('check') && !/^ERROR /m.test(stderr);
  if (!shown || !(status === 0 || (status === 1 && mayFind))) {
    console.error(stderr + stdout);
    process.exit(status || 1);
  }
  console.log(shown.map((part) => part.trimEnd()).join('\n[...]\n'));
}

console.log(`Downloading ${CODE} and ${OLD} into ${DEMO}`);
rmSync(DEMO, { recursive: true, force: true });
mkdirSync(DEMO, { recursive: true });
process.chdir(DEMO);
writeFileSync('package.json', '{ "private": true }\n');
writeFileSync('.gitignore', 'node_modules\n');
const archive = npm('pack', CODE).split('\n').at(-1);
mustRun('tar', '-xzf', archive, '--strip-components=1', 'package/src');
rmSync(archive);
npm('install', OLD);
// With a repository of its own the demo is a whole project, and git can show what was fixed.
mustRun('git', 'init', '--quiet');
mustRun('git', 'add', 'src');

show('What breaks', `run --upgrade ${NEW}`);
show(
  'The gate: how often a search by text is right, for the first rules',
  'status --gate',
  /^Rule .*\n(?:.+\n){1,6}/gm,
);
console.log(`\n# The new version\n$ npm install ${NEW}`);
npm('install', NEW);
show('The plan', 'report');
show('The safe fixes', 'check --fix', /^Fixed .*/gm);
console.log(`$ git diff\n${mustRun('git', 'diff', '--unified=0').replace(/^(?:diff|index|---|@@) .*\n/gm, '')}`);
show(
  'What is left: the first finding, the first errors that no finding explains, and the totals',
  'check --trial',
  /(?<![\s\S])(?:.+\n)(?: .*\n)*|(?<!: unexplained: .*\n)(?:^.*: unexplained: .*\n){1,3}|^Breaks: [\s\S]*/gm,
);
console.log(`\nOpen the plan in a browser: ${pathToFileURL('artifacts/report.html')}`);
