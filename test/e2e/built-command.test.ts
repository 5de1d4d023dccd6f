import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { Folder, MAIN, ROOT } from '../support/folder.js';
import { done } from '../support/project.js';
import { SPIN_ID, Widget } from '../support/widget.js';

/** Runs the command after a script of the test's own. */
function after(folder, script, ...args) {
  folder.write('first.cjs', script);
  return folder.spawn(process.execPath, ['--require', './first.cjs', MAIN, ...args]);
}

test('the command starts without loading zod, which alone takes as long as Node does to start', async () => {
  const tell = "process.on('exit', () => console.error('__zod_globalConfig' in globalThis));";
  const folder = new Folder();
  expect((await after(folder, tell, '--help')).stderr).toBe('false\n');
  expect((await after(folder, tell, 'check')).stderr).toMatch(/^true$/m);
});

const TELL_COMPILED = `const vm = require('node:vm');
  vm.Script = class extends vm.Script {
    constructor(text, options) {
      super(text, options);
      if (options?.filename) console.error(options.cachedData ? 'rejected: ' + this.cachedDataRejected : 'none');
    }
  };`;

test('compiled code is given only to the Node that made it, and another does without', async () => {
  const folder = new Folder();
  expect((await done(after(folder, TELL_COMPILED, '--help'))).stderr).toBe('rejected: false\n');
  const asAnother = `${TELL_COMPILED} Object.defineProperty(process, 'version', { value: 'v20.0.0' });`;
  const { stdout, stderr } = await done(after(folder, asAnother, '--help'));
  expect([stdout, stderr]).toEqual([expect.stringContaining('Usage'), 'none\n']);
});

const flipAt = (index) => (bytes) => bytes.fill(~bytes.at(index), index, index + 1);

test.for([
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2), 'none'],
  ['emptied', () => '', 'none'],
  ['zeroed', (bytes) => bytes.fill(0), 'rejected: true'],
  ['zeroed after its header', (bytes) => bytes.fill(0, 64), 'none'],
  ['changed in an early byte', flipAt(40), 'none'],
  ['changed in a later byte', flipAt(50_000), 'none'],
])('the command and the hook do without compiled code that was %s', async ([, damage, told]) => {
  const folder = new Folder({ 'first.cjs': TELL_COMPILED });
  for (const name of ['package.json', 'dist/cli']) cpSync(join(ROOT, name), folder.path(name), { recursive: true });
  for (const name of readdirSync(folder.path('dist/cli')).filter((one) => one.endsWith('.cache')))
    folder.write(`dist/cli/${name}`, damage(readFileSync(folder.path(`dist/cli/${name}`))));
  const args = ['--require', './first.cjs', 'dist/cli/main.js', 'hook', '--help'];
  const { stdout, stderr } = await done(folder.spawn(process.execPath, args));
  expect([stdout, stderr]).toEqual([expect.stringContaining('Usage'), `${told}\n${told}\n`]);
});

test('each package that the command leaves to require is a dependency, and is no ES module', async () => {
  const script = readFileSync(join(ROOT, 'dist/cli/command.script'), 'utf8');
  const required = [...new Set(script.match(/(?<=\brequire\(")[^."][^"]*/g))].filter(
    (name) => !process.getBuiltinModule(name),
  );
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  expect(required).toContain('yaml');
  expect(Object.keys(dependencies)).toEqual(
    expect.arrayContaining(required.map((name) => /^(?:@[^/]+\/)?[^/]+/.exec(name)[0])),
  );
  // Node 20.19 and later can require an ES module, and 20.18 cannot.
  const flags = ['--no-experimental-require-module'].filter((flag) => process.allowedNodeEnvironmentFlags.has(flag));
  const load = `process.argv.slice(1).forEach(require('node:module').createRequire(${JSON.stringify(MAIN)}))`;
  await done(new Folder().spawn(process.execPath, [...flags, '-e', load, ...required]));
});

test('the command reads a page in an East Asian charset, and finds its uses as the library does', async () => {
  const page = `<meta charset="shift_jis"><h1>Upgrading widget for JavaScript</h1><h2>Removed</h2>
    <h3><code>widget.spin()</code></h3><p>Call <code>rotate</code> (回転) instead.</p>`;
  const folder = Widget.with({ 'guide.html': iconv.encode(page, 'shift_jis') });
  await done(folder.binary(['run', '--source', 'guide.html', '--workspace', 'src']));
  const { stdout } = await done(folder.binary(['check', '--json']), 1);
  expect(JSON.parse(stdout).findings).toMatchObject([
    { rule_id: SPIN_ID, confirmed_by: 'typescript', advice: expect.stringContaining('回転') },
  ]);
  expect(stdout).toBe((await folder.cli('check', '--json')).stdout);
  expect(stdout).toBe((await folder.binary(['check', '--json'], { RULESEAL_DEBUG: '1' })).stdout);
});

test('a Node without WebAssembly is told why it cannot scan', async () => {
  const folder = await Widget.sealed();
  const { codes, stderr } = await done(folder.spawn(process.execPath, ['--jitless', MAIN, 'check']), 3);
  expect(codes).toEqual(['SCANNER_UNAVAILABLE']);
  expect(stderr).toContain('--jitless');
});
