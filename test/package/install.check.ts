import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Folder, ROOT } from '../support/folder.js';
import { commitAll } from '../support/git.js';
import { done, GUIDE, lines } from '../support/project.js';

const QUIET = ['--prefer-offline', '--no-audit', '--no-fund'];

/** The checkout as a clone would have it, with the edits that are not committed yet. */
function freshCheckout() {
  const checkout = new Folder();
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  for (const name of listed.toString().split('\0'))
    if (name && existsSync(join(ROOT, name))) cpSync(join(ROOT, name), checkout.path(name));
  return checkout;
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
  const checkout = freshCheckout();
  symlinkSync(join(ROOT, 'node_modules'), checkout.path('node_modules'));
  const [{ filename, files }] = JSON.parse((await done(checkout.spawn('npm', ['pack', '--json']))).stdout);
  expect(files.filter(({ path }) => /^(?:src|test|artifacts|eval)\//.test(path))).toEqual([]);
  const app = emptyProject();
  await done(app.spawn('npm', ['install', ...QUIET, checkout.path(filename), '@types/node@20']));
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

test('an install from a git URL builds itself', async () => {
  const checkout = freshCheckout();
  commitAll(checkout);
  const app = emptyProject();
  await done(app.spawn('npm', ['install', ...QUIET, `git+${pathToFileURL(checkout.root)}`]));
  await expectToWork(app, 'node_modules/.bin/ruleseal', 'node_modules/ruleseal');
});
