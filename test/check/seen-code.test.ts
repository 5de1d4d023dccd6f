import { describe, expect, test } from 'vitest';
import { commitAll, git } from '../support/git.js';
import { done, lines, MANIFEST, SEAL } from '../support/project.js';
import { SPIN_ID, USE, Widget } from '../support/widget.js';

const FORMATS = ['text', 'json', 'sarif', 'github'];
const using = (...names) => Object.fromEntries(names.map((name) => [name, USE]));

describe('in a repository', () => {
  test('tracked files count, and untracked ones that git does not ignore', async () => {
    const folder = Widget.with({ '.gitignore': 'lib/\ndist/\n', ...using('src/lib/core.js') });
    commitAll(folder);
    git(folder, 'add', '--force', 'src/lib');
    folder.write('.git/info/exclude', 'scratch.js\n');
    const untracked = ['lib/built.js', 'dist/out.js', 'new/é b.js', 'new/scratch.js', 'nested/in.js', 'nested/out.js'];
    for (const name of untracked) folder.write(`src/${name}`, USE);
    git(folder, 'init', 'src/nested');
    folder.write('src/nested/.gitignore', 'out.js');
    await done(folder.begin());
    const seen = ['app.js', 'lib/core.js', 'nested/in.js', 'new/é b.js'];
    expect(await folder.found('src')).toEqual(seen);
    expect(await folder.found('src', '--since', 'HEAD')).toEqual(seen.slice(1));
    expect(folder.json(MANIFEST).rules[0].pattern_precision.population_total_hits).toBe(seen.length);
    expect(await folder.found('src/dist')).toEqual(['out.js']);
  });

  test('--since leaves out an ignored folder that stands where a tracked file stood', async () => {
    const folder = await Widget.sealed({ '.gitmodules': '', '.gitignore': 'out.js/\n', 'src/out.js': '' });
    commitAll(folder);
    git(folder, 'rm', '--quiet', 'src/out.js');
    folder.write('src/out.js/a.js', USE);
    expect(await folder.found('--since', 'HEAD')).toEqual([]);
  });

  test('if git fails, nothing passes', async () => {
    const folder = await Widget.sealed();
    commitAll(folder);
    folder.write('.git/index', 'damaged');
    expect((await done(folder.cli('check', '--fail-on', 'never'), 3)).codes).toEqual(['GIT_FAILED']);
  });

  test('a file that moves into view is new to --since, and one that moves within it is not', async () => {
    const files = { 'src/vendor/a.js': `${USE}// a`, 'src/b.min.js': `${USE}// b`, 'src/c.txt': `${USE}// c` };
    const folder = await Widget.sealed(files);
    commitAll(folder);
    const moves = { 'vendor/a.js': 'a.js', 'b.min.js': 'b.js', 'c.txt': 'c.js', 'app.js': 'moved.js' };
    for (const [from, to] of Object.entries(moves)) git(folder, 'mv', `src/${from}`, `src/${to}`);
    expect(await folder.found('src', '--since', 'HEAD')).toEqual(['a.js', 'b.js', 'c.js']);
  });
});

test('a bundle is known by its content, and is named; code with a long line of data or a NUL is scanned', async () => {
  const folder = await Widget.sealed({
    'src/minified.js': `${'var a=f(1);if(a){g(a)}'.repeat(100)}${USE}`,
    'src/packed.js': `/******/ \tfunction __webpack_require__(id) {}\n${USE}`,
    'src/data.js': `const image = '${'AB/c'.repeat(2000)}';\nconst rows = [${'{"a":[1]},'.repeat(900)}];\n${USE}`,
    'src/nul.js': `const separator = '\0';\n${USE}`,
    'src/movie.ts': Buffer.from(Array.from({ length: 512 }, (_, index) => index % 256)),
  });
  expect(await folder.found('src')).toEqual(['app.js', 'data.js', 'nul.js']);
  expect(await folder.found('src', '--include-vendored')).toContain('minified.js');
  for (const format of FORMATS) {
    const { stdout } = await folder.cli('check', 'src', '--format', format);
    for (const name of ['minified.js', 'packed.js', 'movie.ts']) expect(stdout).toContain(name);
  }
});

test("the seal's settings apply, with exclude anchored where it was measured", async () => {
  const scan = { exclude: ['/legacy', '*.spec.js'], include_vendored: true };
  const files = using('src/legacy/a.js', 'legacy/b.js', 'src/deep/legacy/c.js', 'src/vendor/d.js', 'test/e.spec.js');
  const folder = Widget.with({ ...Widget.config({ scan }), ...files });
  await done(folder.on('run'));
  const expected = ['legacy/b.js', 'src/app.js', 'src/deep/legacy/c.js', 'src/vendor/d.js'];
  expect(await folder.found()).toEqual(expected);
  expect(await folder.found('src/deep')).toEqual(['legacy/c.js']);
  for (const name of Object.keys(folder.snapshot('artifacts')))
    if (![MANIFEST, SEAL].includes(name)) folder.remove(name);
  expect(await folder.found()).toEqual(expected);
});

describe("the user's own artifacts folder", () => {
  test('is not taken over', async () => {
    const folder = Widget.with(using('artifacts/store.js'));
    const before = folder.snapshot();
    expect((await done(folder.begin(), 2)).stderr).toMatch(/OUTPUT_REFUSED.*store\.js.*--artifacts-dir/);
    expect(folder.snapshot()).toEqual(before);
  });

  test('keeps its .gitattributes, and the seal holds in a clone with CRLF', async () => {
    const folder = await Widget.sealed({ 'artifacts/.gitattributes': '*.zip binary' });
    commitAll(folder);
    git(folder, '-c', 'core.autocrlf=true', 'clone', '.', 'clone');
    await done(folder.cli('verify', '--run-config', 'clone/artifacts/00-run-config.json'));
    expect(folder.read('artifacts/.gitattributes')).toMatch(/^\*\.zip binary\n00-/);
  });
});

test('scanning no file is a failure in every format, and leaves the baseline alone', async () => {
  const folder = await Widget.sealed({ 'docs/notes.md': 'No code.' });
  await done(folder.cli('check', '--write-baseline', 'baseline.json'));
  const baseline = folder.read('baseline.json');
  for (const format of FORMATS) await done(folder.cli('check', 'docs', '--fail-on', 'never', '--format', format), 1);
  await done(folder.cli('check', 'docs', '--write-baseline', 'baseline.json'), 1);
  expect(folder.read('baseline.json')).toBe(baseline);
});

test('a withheld rule shows in every format', async () => {
  const folder = await Widget.sealed({
    'src/app.js': "require('widget');",
    'src/open.js': 'module.exports = (widget) => widget.spin();',
  });
  for (const format of FORMATS) expect((await folder.cli('check', '--format', format)).stdout).toContain(SPIN_ID);
});

test("an ignore comment reaches past other tools' comments, and not past a blank line", async () => {
  const mark = `// ruleseal-ignore ${SPIN_ID}: kept for version 1\n`;
  const folder = await Widget.sealed({
    'src/app.js': `${mark}// eslint-disable-next-line\n/* a\n * b */\n${USE}`,
    'src/blank.js': `${mark}\n${USE}`,
    'src/code.js': `${mark}/* a */ other();\n${USE}`,
  });
  expect(await folder.found('src')).toEqual(['blank.js', 'code.js']);
});

test('SARIF warns as soon as GitHub would not show every result', async () => {
  const rules = [{ id: 'A', patterns: [{ pattern: 'old', target_extensions: ['.js'] }] }];
  const warningsAt = async (count) => {
    const folder = new Widget({ 'draft.json': rules, 'a.js': lines(count, () => 'old') });
    return (await folder.cli('check', '--unsealed', '--manifest', 'draft.json', '--format', 'sarif')).stderr;
  };
  expect(await warningsAt(5000)).not.toContain('SARIF_TRUNCATED');
  expect(await warningsAt(5001)).toMatch(/SARIF_TRUNCATED.*5,000/);
});
