import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Folder, ROOT } from '../support/folder.js';
import { commitAll } from '../support/git.js';
import { done, GUIDE, lines } from '../support/project.js';
import { expectToUpgrade, writeLibraries } from './three-languages.js';

const QUIET = ['--prefer-offline', '--no-audit', '--no-fund'];

const CLIENTS = ['pnpm@12.31.0', 'yarn@1.22.22', '@yarnpkg/cli-dist@4.19.0'];
const shared = mkdtempSync(join(tmpdir(), 'ruleseal-package-'));
const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, encoding: 'utf8', stdio: 'pipe' });
let packed: { tarball: string; files: { path: string }[] };

/** The checkout as a clone would have it, with the edits that are not committed yet. */
function copyCheckout(to) {
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  for (const name of listed.toString().split('\0'))
    if (name && existsSync(join(ROOT, name))) cpSync(join(ROOT, name), join(to, name));
}

beforeAll(() => {
  const checkout = join(shared, 'checkout');
  copyCheckout(checkout);
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  const [{ filename, files }] = JSON.parse(npm(checkout, 'pack', '--json'));
  packed = { tarball: join(checkout, filename), files };
  npm(shared, 'install', '--prefix', 'clients', '--ignore-scripts', '--no-bin-links', ...QUIET, ...CLIENTS);
  writeLibraries(join(shared, 'libraries'));
});
afterAll(() => rmSync(shared, { recursive: true, force: true }));

/** The packages and commands that a project can name, without those that only hold a native program. */
function listInstalled(app) {
  const list = (folder) => (app.has(folder) ? readdirSync(app.path(folder)) : []);
  const packages = list('node_modules')
    .flatMap((name) => (name.startsWith('@') ? list(`node_modules/${name}`).map((one) => `${name}/${one}`) : name))
    .filter((name) => !/^(?:\.|@typescript\/typescript-|@ast-grep\/napi-)/.test(name));
  return { packages, commands: list('node_modules/.bin') };
}

function emptyProject() {
  // Enough files for the scan to start a worker thread.
  const filler = Array.from({ length: 2100 }, (_, index) => [`src/filler/${index}.js`, 'export {};\n']);
  return new Folder({
    'package.json': { name: 'app', private: true, type: 'module' },
    'guide.md': GUIDE,
    'src/a.js': `const widget = require('widget');\n${lines(3, (index) => `widget.spin(${index});`)}`,
    ...Object.fromEntries(filler),
  });
}

async function expectToWork(app, bin, installed) {
  const ruleseal = (...args) => app.spawn(app.path(bin), args);
  await done(ruleseal('run', '--source', 'guide.md', '--workspace', 'src'));
  await done(ruleseal('verify', '--run-config', 'artifacts/00-run-config.json'));
  expect((await done(ruleseal('check', 'src'), 1)).stdout).toContain('3 findings in 2,101 scanned files');
  await done(ruleseal('report'));
  expect((await done(ruleseal('export', '--to', 'semgrep'))).stdout).toContain('pattern-regex');
  const inputs = { RULESEAL_ARTIFACTS_DIR: 'artifacts', RULESEAL_PATH: 'src', RULESEAL_SARIF_FILE: 'out.sarif' };
  const runner = { GITHUB_OUTPUT: '', GITHUB_STEP_SUMMARY: '' };
  await done(app.spawn(process.execPath, [`${installed}/scripts/action.js`], { ...inputs, ...runner }), 1);
  expect(app.json('out.sarif').runs[0].results).toHaveLength(3);
  const shipped = [
    'LICENSE',
    'action.yml',
    'skills/ruleseal/SKILL.md',
    'schemas/baseline.schema.json',
    'dist/index.d.ts',
    'dist/scan/worker.cjs',
    'dist/cli/THIRD-PARTY-LICENSES.txt',
    'dist/languages/java/References.java',
  ];
  for (const step of ['fetch-source', 'write-manifest', 'sample-pattern-hits', 'score-pattern-precision'])
    await done(app.spawn(process.execPath, [`${installed}/scripts/${step}.js`, '--help']));
  expect(shipped.filter((name) => !app.has(`${installed}/${name}`))).toEqual([]);
}

test('the tarball of npm pack gives the command, the library and its types', async () => {
  expect(packed.files.filter(({ path }) => /^(?:src|test|artifacts|eval)\//.test(path))).toEqual([]);
  const app = emptyProject();
  await done(app.spawn('npm', ['install', ...QUIET, packed.tarball, '@types/node@20']));
  await expectToWork(app, 'node_modules/.bin/ruleseal', 'node_modules/ruleseal');

  app.write(
    'use.ts',
    `import { check, type Finding } from 'ruleseal';
const findings: Finding[] = (await check({ dir: 'src' })).findings;
// @ts-expect-error The types are real ones.
findings[0]?.nothing;
console.log(findings.length);\n`,
  );
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  await done(
    app.spawn(process.execPath, [
      tsc,
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2023',
      '--types',
      'node',
      'use.ts',
    ]),
  );
  expect((await done(app.spawn(process.execPath, ['use.js']))).stdout).toBe('3\n');
});

test("in an npm workspace, the root's TypeScript stays, though its range allows ours", async () => {
  const app = new Folder({
    'package.json': { private: true, workspaces: ['packages/*'] },
    'packages/a/package.json': { name: 'a', version: '1.0.0' },
  });
  await done(app.spawn('npm', ['install', ...QUIET, '--save-dev', 'typescript@5.6.3']));
  app.edit('package.json', ({ devDependencies }) => Object.assign(devDependencies, { typescript: '>=5.6.3' }));
  await done(app.spawn('npm', ['install', ...QUIET, '--workspace', 'a', '--save-dev', packed.tarball]));
  expect(listInstalled(app)).toEqual({
    packages: ['a', 'ruleseal', 'typescript'],
    commands: ['ruleseal', 'tsc', 'tsserver'],
  });
  expect((await done(app.spawn(app.path('node_modules/.bin/tsc'), ['--version']))).stdout).toBe('Version 5.6.3\n');
  await expectToUpgrade(app, join(shared, 'libraries'));
});

/** Each client has its own settings, apart from the registry, its cache, and what it would ask of other hosts. */
test.for([
  ['pnpm', 'pnpm/bin/pnpm.mjs', ['--store-dir', join(shared, 'pnpm')]],
  ['Yarn 1', 'yarn/bin/yarn.js', []],
  ['Yarn 4', '@yarnpkg/cli-dist/bin/yarn.js', []],
])('%s installs the tarball, and nothing else that a project can name', async ([, client, flags]) => {
  const registry = npm(shared, 'config', 'get', 'registry').trim();
  const app = new Folder({
    'package.json': { name: 'app', private: true },
    '.npmrc': `registry=${registry}\n`,
    'pnpm-workspace.yaml': 'updateNotifier: false\n',
    '.yarnrc': `registry "${registry}"\ncache-folder "${shared}/yarn1"\ndisable-self-update-check true\n`,
    '.yarnrc.yml': {
      npmRegistryServer: registry,
      globalFolder: `${shared}/yarn4`,
      nodeLinker: 'node-modules',
      enableTelemetry: false,
    },
  });
  const add = [join(shared, 'clients/node_modules', client), 'add', `ruleseal@file:${packed.tarball}`, ...flags];
  await done(app.spawn(process.execPath, add));
  expect(listInstalled(app)).toEqual({ packages: ['ruleseal'], commands: ['ruleseal'] });
  await expectToUpgrade(app, join(shared, 'libraries'));
});

test('an install from a git URL builds itself', async () => {
  const checkout = new Folder();
  copyCheckout(checkout.root);
  commitAll(checkout);
  const app = emptyProject();
  await done(app.spawn('npm', ['install', ...QUIET, `git+${pathToFileURL(checkout.root)}`]));
  await expectToWork(app, 'node_modules/.bin/ruleseal', 'node_modules/ruleseal');
});
