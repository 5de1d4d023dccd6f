// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { detectorOf } from '../../src/core/rules/rule.js';
import { scan } from '../../src/scan/scan.js';
import { Folder } from '../support/folder.js';
import { scanFolder } from '../support/scanning.js';

const placesIn = ({ rules: [{ hits }] }) => hits.map(({ file, line }) => `${file}:${line}`).sort();

describe('encodings', () => {
  const code = 'caf\u00e9();\nold();\n// old()\nold() + 1\n';
  test.each([
    ['CRLF', code.replaceAll('\n', '\r\n')],
    ['lone CR', code.replaceAll('\n', '\r')],
    ['UTF-8 with a BOM', `\ufeff${code}`],
    ['UTF-16 with a BOM', Buffer.from(`\ufeff${code}`, 'utf16le')],
    ['UTF-16BE with a BOM', Buffer.from(`\ufeff${code}`, 'utf16le').swap16()],
    ['Latin-1', Buffer.from(code, 'latin1')],
  ])('%s gives the hits of the clean file', async (_name, content) => {
    expect(placesIn(await scanFolder(new Folder({ 'a.js': content }), '^caf\u00e9|old\\(\\);$'))).toEqual([
      'a.js:1',
      'a.js:2',
    ]);
  });
});

test('the hits of a seal in format 1 are drawn with the lexer that it had', async () => {
  const { root } = new Folder({ 'a.jsx': 'a = <p>image/*</p>;\nold();\n' });
  const rules = [{ id: 'OLD', detector: detectorOf([{ pattern: 'old', target_extensions: ['.jsx'] }]) }];
  const hitsWith = async (scanner) =>
    placesIn(
      await scan({ root, scanner, settings: { include_vendored: false, exclude: [] } }, rules, {
        maxLineChars: 80,
      }),
    );
  expect([await hitsWith('first'), await hitsWith(undefined)]).toEqual([[], ['a.jsx:2']]);
});

test.each([
  ['java', '/* no */ yes\nx\n * yes\n"// yes"\n\'"\'; // no\n"""\n// yes\n"""\n/*\nno */'],
  ['ts', "'/* yes'\n`a ${b /* no */} c`\n`\n// yes`\nx = /[/*]/; yes\na / b; // no\nf('\\''); // no"],
  [
    'jsx',
    'a = <p>image/* yes</p>;\nyes\nb = (\n  <a b="it\'s" // no\n    c={/* no */ d}>\n    it\'s // yes\n    {e && <i>/* yes</i>}\n  </a>\n); // no\nyes',
  ],
  [
    'tsx',
    'const f = <T,>(a: T) => a; // no\ntype G = <T>(a: T) => T; // no\nif (a < b) c(); // no\nd = <></>; // no\nyes',
  ],
  ['js', 'if (x) /^a\\/*$/.test(y);\nyes\n{}\n/[/*]/.exec(y);\nyes\n(a) / b; /* no */\nc-- / d; // no'],
  ['py', '# no\n"# yes"\n"""\n# yes\n"""\nx = 1 # no'],
  ['go', '`\n// yes`\n// no'],
  ['cpp', 'R"x(\n// yes )x"\n1\'000; // no\n#include <yes>'],
  ['cs', '@"\\"; // no\n@"a""// yes"'],
  ['kt', '/* /* */ no */\n"${"//"} yes"'],
  ['rs', 'fn f<\'a>() {} // no\nr#"\n" // yes"#\n/* /* */ no */'],
  ['rb', '"#{a} yes" \n=begin\nno\n=end\nx = <<~A\n# yes\nA\n# no'],
  ['php', '<?php # no\n#[yes]\n"// yes";\n// no'],
  ['sh', 'echo $# yes\n# no\necho a#yes\ncat <<EOF\n# yes\nEOF'],
  ['xml', '<!--\nno -->\n<![CDATA[ <!-- yes ]]>'],
  ['yaml', 'a: "# yes"\nb: it\'s # no\nc: x#yes\nd: |\n  # yes\n# no'],
  ['properties', '# no\n! no\na=b # yes\nc=\\\n  #yes'],
  ['unknown', '# yes\n// yes'],
])('in .%s, comments are told from code', async (extension, code) => {
  const folder = new Folder({ [`a.${extension}`]: code });
  const linesWith = (words) => code.split('\n').flatMap((line, index) => (words.test(line) ? index + 1 : []));
  const linesHit = async (scope) =>
    (await scanFolder(folder, '\\b(yes|no)\\b', { scope, target_extensions: [extension] })).rules[0].hits.map(
      ({ line }) => line,
    );
  expect(await linesHit('code')).toEqual(linesWith(/yes/));
  expect(await linesHit('all')).toEqual(linesWith(/yes|no/));
});

describe('the walk', () => {
  test.each(['java', '*.java', '.JAVA'])('the extension %s matches in any case, in any package', async (extension) => {
    const folder = new Folder({ 'build/out/bin/target/A.JAVA': 'old', 'b.java': 'old', 'c.js': 'old' });
    expect(placesIn(await scanFolder(folder, 'old', { target_extensions: [extension] }))).toEqual([
      'b.java:1',
      'build/out/bin/target/A.JAVA:1',
    ]);
  });

  test('what is skipped is counted by reason, and vendored code can be let in', async () => {
    const names = [
      'a.js',
      'ignored/a.js',
      'ignored.js',
      'deep/ignored.js',
      'node_modules/a.js',
      'vendor/a.js',
      'a.min.js',
      '.git/a.js',
      'made/a.js',
    ];
    const folder = new Folder({
      ...Object.fromEntries(names.map((name) => [name, 'old'])),
      '.gitignore': 'ignored*\r\n',
      'deep/.gitignore': '!ignored.js',
      'b.js': 'old\0\0\0',
    });
    const found = await scanFolder(folder, 'old', {}, { exclude: ['made/'] });
    expect(placesIn(found)).toEqual(['a.js:1', 'deep/ignored.js:1']);
    expect(found.skipped).toEqual({
      gitignored: 2,
      vendored: 2,
      minified: 1,
      version_control: 1,
      excluded: 1,
      binary: 1,
    });
    expect(placesIn(await scanFolder(folder, 'old', {}, { include_vendored: true }))).toHaveLength(6);
    expect(placesIn(await scanFolder({ root: folder.path('ignored') }, 'old'))).toEqual(['a.js:1']);
  });

  test.skipIf(process.platform === 'win32')('links and FIFOs never hang the scan or double a hit', async () => {
    const [folder, outside] = [new Folder({ 'a.js': 'old' }), new Folder({ 'b.js': 'old' })];
    for (const [name, target] of Object.entries({
      'again.js': 'a.js',
      'dangling.js': 'none',
      loop: '.',
      out: outside.root,
    }))
      symlinkSync(target, folder.path(name));
    execFileSync('mkfifo', [folder.path('pipe.js')]);
    const found = await scanFolder(folder, 'old');
    expect([placesIn(found), found.skipped]).toEqual([['a.js:1'], { symlink: 4, special_file: 1 }]);
  });

  test.skipIf(process.getuid?.() === 0)('an unreadable file is reported', async () => {
    const folder = new Folder({ 'a.js': 'old' });
    chmodSync(folder.path('a.js'), 0);
    expect((await scanFolder(folder, 'old')).unread).toMatchObject([{ kind: 'file_read_error', file: 'a.js' }]);
  });

  test('a file over the limit is reported, and fails check', async () => {
    const rules = [{ id: 'A', patterns: [{ pattern: 'old', target_extensions: ['.js'] }] }];
    const folder = new Folder({ 'a.js': Buffer.alloc(33 * 2 ** 20, 'x'), 'rules.json': rules });
    const { exit, stderr } = await folder.cli('check', '--unsealed', '--manifest', 'rules.json');
    expect([exit, stderr]).toEqual([1, 'WARNING [FILE_TOO_LARGE] a.js is larger than 32 MiB.\n']);
  });
});

test('a very long line is clipped around its match', async () => {
  const folder = new Folder({ 'a.js': `${'x'.repeat(60_000)} old ${'y'.repeat(40_000)}` });
  const [hit] = (await scanFolder(folder, 'old', { sample: { seed: 's', size: 1, contextLines: 1 } })).rules[0].ranked;
  expect([hit.column, hit.text.length, hit.text.slice(...hit.span), hit.truncated]).toEqual([60_002, 400, 'old', true]);
});

test('a multi-line match belongs to the line where it starts', async () => {
  expect(
    placesIn(
      await scanFolder(new Folder({ 'a.js': 'x\nnew\n  Old()\n// new\nOld' }), 'new\\s+Old', { multiline: true }),
    ),
  ).toEqual(['a.js:2']);
});

test('worker threads give the same samples as one thread', async () => {
  // Workers load compiled code.
  const { scan } = await import('../../dist/scan/scan.js');
  const { root } = new Folder(
    Object.fromEntries(Array.from({ length: 1500 }, (_, index) => [`${index}.js`, `old(${index});\n`.repeat(30)])),
  );
  const rules = [
    {
      id: 'A',
      detector: detectorOf([{ pattern: 'old', target_extensions: ['.js'] }]),
      sample: { seed: 's', size: 25, contextLines: 2 },
    },
  ];
  const scanOn = (threads) =>
    scan({ root, settings: { include_vendored: false, exclude: [] } }, rules, { maxLineChars: 400, threads });
  const alone = await scanOn(1);
  expect(alone.rules[0].population.total_hits).toBe(45_000);
  expect(await scanOn(3)).toEqual(alone);
});

test('workers that pause for a slow reader lose no hit, and the files keep their order', async () => {
  const { scan } = await import('../../dist/scan/scan.js');
  const names = Array.from({ length: 1500 }, (_, index) => `${index}.js`).sort();
  const { root } = new Folder(Object.fromEntries(names.map((name) => [name, 'old();\n'.repeat(100)])));
  const rules = [{ id: 'A', detector: detectorOf([{ pattern: 'old', target_extensions: ['.js'] }]) }];
  const read: string[] = [];
  const onHits = (file, [{ hits }]) => {
    // While this thread stands still, the workers find more hits than may wait.
    if (read.length === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    read.push(`${file} ${hits.length}`);
  };
  const tree = { root, settings: { include_vendored: false, exclude: [] } };
  await scan(tree, rules, { maxLineChars: 400, threads: 3, onHits });
  expect(read).toEqual(names.map((name) => `${name} 100`));
});

test('a rule that runs out of time costs no other rule a hit, before, in or after that file', async () => {
  const code = '/* old() */\nold();\n';
  const { root } = new Folder({ 'a.js': code, 'b.js': `${code}${'x'.repeat(60)}!\n${code}`, 'c.js': code });
  const rules = ['(x+)+$', 'old'].map((pattern) => ({
    id: 'A',
    detector: detectorOf([{ pattern, target_extensions: ['.js'] }]),
  }));
  const [slow, sound] = (await scan({ root, settings: { exclude: [] } }, rules, { maxLineChars: 400 })).rules;
  expect(slow.warnings).toMatchObject([{ kind: 'pattern_timeout', file: 'b.js', line: 3 }]);
  expect(sound.hits.map(({ file, line }) => `${file}:${line}`)).toEqual(['a.js:2', 'b.js:2', 'b.js:5', 'c.js:2']);
});
