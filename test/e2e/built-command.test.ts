import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { Folder, MAIN, ROOT } from '../support/folder.js';
import { KEY, PROSE, proseProject, standIn } from '../support/model.js';
import { done, MANIFEST, TEXT } from '../support/project.js';
import { page, serve } from '../support/server.js';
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

test('the command and the library load no package from outside dist, and each one inside loads', async () => {
  const files = readdirSync(join(ROOT, 'dist'), { recursive: true });
  const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const loading = new RegExp(
    String.raw`(?:\bfrom |\b(?:import|require|requirePackage)\()['"](?:${Object.keys(devDependencies).join('|')})['"/]`,
  );
  const ours = files.filter((name) => /\.(?:c?js|script|d\.ts)$/.test(name) && !name.startsWith('vendor'));
  expect(ours.filter((name) => loading.test(readFileSync(join(ROOT, 'dist', name), 'utf8')))).toEqual([]);

  const vendored = files.filter((name) => name.endsWith('index.cjs')).map((name) => join(ROOT, 'dist', name));
  expect(vendored).toContain(join(ROOT, 'dist/vendor/yaml/index.cjs'));
  const load = `process.argv.slice(1).forEach(require);
    console.log(Object.keys(require.cache).filter((file) => file.includes('node_modules')).join('\\n'));`;
  const { stdout } = await done(new Folder().spawn(process.execPath, ['-e', load, ...vendored]));
  expect(stdout).toMatch(/^(?:.*@ast-grep.napi-.*\n)+$/);
});

test('the command reads a page in an East Asian charset, and finds its uses as the library does', async () => {
  const html = `<meta charset="shift_jis"><h1>Upgrading widget for JavaScript</h1><h2>Removed</h2>
    <h3><code>widget.spin()</code></h3><p>Call <code>rotate</code> (回転) instead.</p>`;
  const folder = Widget.with({ 'guide.html': iconv.encode(html, 'shift_jis') });
  await done(folder.binary(['run', '--source', 'guide.html', '--workspace', 'src']));
  const { stdout } = await done(folder.binary(['check', '--json']), 1);
  expect(JSON.parse(stdout).findings).toMatchObject([
    { rule_id: SPIN_ID, confirmed_by: 'typescript', advice: expect.stringContaining('回転') },
  ]);
  expect(stdout).toBe((await folder.cli('check', '--json')).stdout);
  expect(stdout).toBe((await folder.binary(['check', '--json'], { RULESEAL_DEBUG: '1' })).stdout);
});

test('the command fetches a guide and has a model read it, with the clients that it brings', async () => {
  const [project, api] = [proseProject(), await standIn()];
  const site = await serve(page(PROSE, { 'content-type': 'text/markdown' }));
  const model = ['--agent', 'anthropic', '--base-url', api.url];
  const args = ['run', '--source', `${site}/guide.md`, '--workspace', 'code', ...model];
  await done(project.binary(args, { ANTHROPIC_API_KEY: KEY }));
  expect(project.json(MANIFEST).rules.map(({ id }) => id)).toEqual(['WIDGET_SPIN', 'WIDGET_FLASH']);
});

test('the command reads a PDF', async () => {
  const shown = 'BT /F 12 Tf 20 100 Td (The spin function was removed.) Tj ET';
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>',
    `<</Length ${shown.length}>>\nstream\n${shown}\nendstream`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
  ].map((body, index) => `${index + 1} 0 obj\n${body}\nendobj\n`);
  const folder = Widget.with({ 'guide.pdf': `%PDF-1.4\n${objects.join('')}trailer\n<</Root 1 0 R>>\n%%EOF` });
  await folder.binary(['run', '--source', 'guide.pdf', '--workspace', 'src']);
  expect(folder.read(TEXT)).toContain('The spin function was removed.');
});

test('a Node without WebAssembly is told why it cannot scan', async () => {
  const folder = await Widget.sealed();
  const { codes, stderr } = await done(folder.spawn(process.execPath, ['--jitless', MAIN, 'check']), 3);
  expect(codes).toEqual(['SCANNER_UNAVAILABLE']);
  expect(stderr).toContain('--jitless');
});
