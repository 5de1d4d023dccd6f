import { readFileSync } from 'node:fs';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { detectorOf } from '../../src/core/rules/rule.js';
import { applyProposals } from '../../src/detect/edits.js';
import { recheckRewrites } from '../../src/detect/rewrite-checks.js';
import { fix } from '../support/fixing.js';
import { Folder } from '../support/folder.js';
import { commitAll, git } from '../support/git.js';
import { done, MANIFEST, Project, sampleOf } from '../support/project.js';

const GUIDE =
  'Write `[[ shout a ]]` as `[[ a | loud ]]`. `oven.fan` and `oven.lamp` are now below `oven.air`. Set it to "slow". Call `knead` for `mix`.\n';
const CONFIG = ['--run-config', 'artifacts/00-run-config.json'];
const TAG = {
  pattern: String.raw`\[\[ shout (\w+) \]\]`,
  files: ['views/**'],
  reason: 'old',
  rewrite: '[[ $1 | loud ]]',
};
const SHOUT = { patterns: [TAG], examples: { rewrites: [{ before: '[[ shout x ]]', after: '[[x | loud]]' }] } };
const moved = (name) => ({
  keys: [{ files: ['app*.{yml,properties}'], path: `oven.${name}.*`, rename: `oven.air.${name}.*` }],
});

/** The rules are sealed while `src` is empty, so no hit has to be judged. */
async function write(rules, config = {}) {
  const folder = new Folder({
    'guide.txt': GUIDE,
    'src/.keep': '',
    'artifacts/00-run-config.json': {
      ...{ run_id: 'r', source_version: '1', target_version: '2', artifacts_path: 'artifacts', workspace_path: 'src' },
      ...config,
    },
  });
  await done(folder.cli('fetch-source', ...CONFIG, '--source-url', 'guide.txt', '--source-label', 'guide'));
  const common = { name: 'old', severity: 'HIGH', confidence: 1, fix_strategy: 'recipe:mend' };
  const evidence = { evidence_ref: 'guide::lines 1', evidence_hash: folder.hash('guide.txt') };
  const all = rules.map((rule, index) => ({ id: `R${index}X`, ...common, ...evidence, ...rule }));
  folder.write('artifacts/01-extracted-rules.tmp.json', all);
  return { folder, result: await folder.cli('run', ...CONFIG) };
}

async function sealed(rules, files) {
  const { folder, result } = await write(rules);
  expect(result.codes, result.stderr).toEqual([]);
  for (const [name, content] of Object.entries(files)) folder.write(`src/${name}`, content);
  return folder;
}

const filesFound = async (folder, ...args) =>
  JSON.parse((await folder.cli('check', ...args, '--json')).stdout).findings.map(({ file }) => file);

test('an edit inside a kept span is made there, and one that overlaps otherwise waits', () => {
  const swap = {
    start: 0,
    end: 7,
    edits: [{ start: 0, end: 7, pieces: [{ start: 5, end: 6 }, '+', { start: 2, end: 3 }] }],
  };
  const replace = (start, end) => ({ start, end, edits: [{ start, end, pieces: ['Z'] }] });
  const astride = replace(2, 6);
  const { after, left } = applyProposals('f(a, b);', [replace(2, 3), astride, replace(2, 3), swap]);
  expect(after).toBe('b+Z;');
  expect([...left.keys()]).toEqual([astride]);
});

describe('the writer', () => {
  const withRewrite = (rewrite, after) => ({
    patterns: [{ ...TAG, rewrite }],
    examples: { rewrites: [{ before: '[[ shout x ]]', after }] },
  });
  test.each([
    [{ patterns: [TAG] }, 'RULE_INVALID', 'examples.rewrites is missing'],
    [{ ...SHOUT, patterns: [{ ...TAG, rewrite: undefined }] }, 'RULE_INVALID', 'none of its patterns has a rewrite'],
    [withRewrite('[[ $2 ]]', 'x'), 'RULE_INVALID', 'patterns[0].rewrite uses $2, and the pattern has 1 group'],
    [withRewrite('[[ $1 ]]', '[[ x | loud ]]'), 'EXAMPLE_FAILED', 'it matched "[[ shout x ]]" and gave "[[ x ]]"'],
    [withRewrite('$0 loud', '[[ shout x ]] loud'), 'EXAMPLE_FAILED', 'still matches after'],
    [
      { ...SHOUT, examples: { rewrites: [{ before: 'x', after: 'y' }] } },
      'EXAMPLE_FAILED',
      'nothing with a rewrite matches',
    ],
    [withRewrite('[[ $1 | upper ]]', '[[ x | upper ]]'), 'EVIDENCE_REWRITE_NOT_FOUND', '"upper"'],
    [withRewrite('$1 "slow 2"', 'x "slow 2"'), 'EVIDENCE_REWRITE_NOT_FOUND', '"slow 2"'],
    [{ keys: [{ files: ['*.yml'], path: 'oven.fan', set: 9 }] }, 'EVIDENCE_REWRITE_NOT_FOUND', '"9"'],
    [{ keys: [{ files: ['*.yml'], path: 'oven.fan', rename: 'oven.wind' }] }, 'EVIDENCE_REWRITE_NOT_FOUND', '"wind"'],
    [{ keys: [{ files: ['*.yml'], path: 'oven.fan', value: '(' }] }, 'PATTERN_COMPILE_ERROR', 'keys[0].value `(`'],
    [{ ...SHOUT, patterns: [{ ...TAG, target_extensions: ['.txt'] }] }, 'RULE_INVALID', 'patterns[0].files'],
  ])('refuses %j', async (rule, code, words) => {
    const { result } = await write([rule]);
    expect(result.codes).toEqual([code]);
    expect(result.stderr).toContain(words);
  });

  test('takes a part of a matched name, and no other new name', async () => {
    const closing = (name) => ({
      evidence_quote: 'Write `[[ shout a ]]` as',
      patterns: [{ ...TAG, pattern: String.raw`\[\[ end(?:shout|shoutall) \]\]`, rewrite: `[[ ${name} ]]` }],
      examples: { rewrites: [{ before: '[[ endshout ]]', after: `[[ ${name} ]]` }] },
    });
    expect((await write([closing('endsh')])).result.codes).toEqual([]);
    expect((await write([closing('endall')])).result.stderr).toContain('Also cite a line that spells it');
  });

  test('refuses globs for the host', async () => {
    expect((await write([SHOUT], { baseline_path: 'original' })).result.stderr).toContain('the host takes no globs');
  });
});

describe('a rewrite', () => {
  test('is an unsafe fix of every match, which keeps all other bytes', async () => {
    const encode = (text) => iconv.encode(text, 'utf16le', { addBOM: true });
    const line = 'é[[ shout a ]] [[ shout b ]]\r\n';
    const kept = '<!-- [[ shout c ]] -->\n[[ shout d ]] <!-- ruleseal-ignore R0X: a sample -->';
    const folder = await sealed([SHOUT], { 'app/views/a.html': encode(line + kept), 'b.html': line });
    expect((await fix(folder)).fixed).toMatchObject({ files: [], unsafe: 1 });
    expect((await folder.cli('check', 'src', '--diff', '--unsafe-fixes')).stdout).toContain(
      '+é[[ a | loud ]] [[ b | loud ]]',
    );
    const sarif = JSON.parse((await folder.cli('check', 'src', '--format', 'sarif', '--unsafe-fixes')).stdout);
    expect(sarif.runs[0].results[0].fixes[0].artifactChanges[0].replacements).toMatchObject([
      { deletedRegion: { startColumn: 2, endColumn: 15 }, insertedContent: { text: '[[ a | loud ]]' } },
      { insertedContent: { text: '[[ b | loud ]]' } },
    ]);
    expect(await fix(folder, '--unsafe-fixes')).toMatchObject({ ok: true });
    expect(readFileSync(folder.path('src/app/views/a.html'))).toEqual(
      encode(`é[[ a | loud ]] [[ b | loud ]]\r\n${kept}`),
    );
    expect(folder.read('src/b.html')).toBe(line);
  });

  test('of code is checked like any fix, and spares a namesake on its line', async () => {
    const rule = {
      symbols: [{ language: 'javascript', module: 'dough', name: 'mix' }],
      patterns: [
        { pattern: String.raw`\.mix\((\d?)`, target_extensions: ['.js'], reason: 'old', rewrite: '.knead($1' },
      ],
      examples: { rewrites: [{ before: 'd.mix(1)', after: 'd.knead(1)' }] },
    };
    const breaking = {
      ...SHOUT,
      patterns: [{ ...TAG, files: ['b.js'], rewrite: '[[ $1 | loud' }],
      examples: { rewrites: [{ before: '[[ shout x ]]', after: '[[ x | loud' }] },
    };
    const head = "import * as d from 'dough';\nimport * as o from 'other';\n";
    const folder = await sealed(
      [rule, { ...breaking, patterns: [{ ...breaking.patterns[0], pattern: String.raw`\[\[ (?:shout )?(\w+) \]\]` }] }],
      { 'a.js': `${head}d.mix(1); o.mix(2);\n`, 'b.js': 'f([[ a ]]);\n' },
    );
    const { fixed } = await fix(folder, '--unsafe-fixes');
    expect(folder.read('src/a.js')).toBe(`${head}d.knead(1); o.mix(2);\n`);
    expect(fixed.left).toMatchObject([{ file: 'b.js', reason: expect.stringContaining('the edit would cause') }]);
  });

  test('keeps a rename that lies inside one of its groups', async () => {
    const [old, next] = ['mix', 'knead'].map((name) => ({ language: 'python', module: 'dough', name }));
    const renamed = {
      symbols: [old],
      every_use: true,
      replacement: { advice: 'Call `knead` for `mix`.', symbol: next },
    };
    const swapped = {
      patterns: [
        { pattern: String.raw`shout\((\w+), (\w+)\)`, files: ['*.py'], reason: 'old', rewrite: 'loud($2, $1)' },
      ],
      examples: { rewrites: [{ before: 'shout(a, b)', after: 'loud(b, a)' }] },
    };
    const guarded = 'if sys.version_info < (3, 9):\n    shout(1, 2)\n';
    const head = 'import sys\nfrom voice import loud, shout\n';
    const folder = await sealed([renamed, swapped], {
      'a.py': `${head}from dough import mix\nshout(mix, 1)\n${guarded}`,
    });
    const { fixed } = await fix(folder, '--unsafe-fixes');
    expect(folder.read('src/a.py')).toBe(`${head}from dough import knead\nloud(1, knead)\n${guarded}`);
    expect(fixed.left).toEqual([{ file: 'a.py', line: 6, reason: expect.stringContaining('another version') }]);
  });

  test("is tried again on a stored rule, unless the key is its author's own", () => {
    const stored = { id: 'R', evidence_text: [], patterns: [{ ...TAG, rewrite: '$1' }] };
    expect(recheckRewrites({ ...stored, examples: SHOUT.examples }, [], 'R').map(({ code }) => code)).toEqual([
      'EXAMPLE_FAILED',
    ]);
    expect(recheckRewrites(stored, [], 'R')).toEqual([]);
    const plain = { pattern: 'a', target_extensions: ['.js'] };
    expect(detectorOf([{ ...plain, files: ['notes'] }])).toEqual([{ ...plain, multiline: false, scope: 'code' }]);
  });

  test('of keys never leaves a key twice, and a file that does not parse fails the check', async () => {
    const folder = await sealed([moved('fan'), moved('lamp')], {
      'app.yml': 'oven:\r\n  fan:\r\n    x: 1\r\n  lamp:\r\n    y: 2\r\n',
      'app.properties': 'oven.fan.x=1\noven.lamp.y=2\n',
    });
    await fix(folder, '--unsafe-fixes');
    expect(folder.read('src/app.properties')).toBe('oven.air.fan.x=1\noven.air.lamp.y=2\n');
    expect(folder.read('src/app.yml').match(/air/g)).toHaveLength(1);
    expect(await fix(folder, '--unsafe-fixes')).toMatchObject({ ok: true });
    expect(folder.read('src/app.yml')).toBe('oven:\r\n  air:\r\n    fan:\r\n      x: 1\r\n    lamp:\r\n      y: 2\r\n');
    folder.write('src/app-dev.yml', 'oven: {fan: ');
    expect(await folder.cli('check', 'src')).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining('app-dev.yml is not valid YAML'),
    });
  });
});

test('keys are sampled, judged, sealed and verified', async () => {
  const files = { 'code/a.yml': 'widget.spin: 1\n', 'code/b.properties': 'widget.spin=1\nwidget.spins=2\n' };
  const project = await Project.fetched({ files });
  const keys = [{ files: ['*.{yml,properties}'], path: 'widget.spin' }];
  await done(project.writeRules([project.spin({ patterns: undefined, keys })]));
  await done(project.measure('SPIN', () => 'TRUE_POSITIVE'));
  expect(project.json(sampleOf('SPIN')).population).toMatchObject({ total_hits: 2, files_scanned: 2 });
  await done(project.on('run'));
  await done(project.on('verify'));
  project.write('code/c.yml', 'widget.spin: 2\n');
  expect((await project.on('verify')).codes).toContain('WORKSPACE_DRIFT');
});

describe('globs', () => {
  const HIT = '[[ shout a ]]\n';
  const rule = {
    patterns: [{ pattern: 'shout', reason: 'old', files: ['.env', 'Makefile', 'views/*.{a,b}', '(x)/[id].c'] }],
  };

  test('pick files of any name in any folder, in shards and from a folder below too', async () => {
    const wanted = ['(x)/[id].c', '.env', 'deep/Makefile', 'deep/views/1.b', 'views/1.a'];
    const others = ['x/i.c', 'a.env', 'views/1.c', 'views/more/1.a', 'reviews/1.a', 'node_modules/.env'];
    const folder = await sealed([rule], Object.fromEntries([...wanted, ...others].map((name) => [name, HIT])));
    expect(await filesFound(folder, 'src')).toEqual(wanted);
    const shards = [
      await filesFound(folder, 'src', '--shard', '1/2'),
      await filesFound(folder, 'src', '--shard', '2/2'),
    ];
    expect(shards.flat().sort()).toEqual(wanted);
    expect(await filesFound(folder, 'src/views', '--manifest', MANIFEST)).toEqual(['1.a']);
    expect((await folder.cli('export', '--manifest', MANIFEST, '--to', 'semgrep')).stderr).toContain(
      'cannot carry the globs',
    );
  });

  test('let --since count a changed line, and a file that has moved into them', async () => {
    const folder = await sealed([rule], { '.env': HIT, Makefile: 'x\n', 'old/1.a': `${HIT}moved\n`, 'views/2.a': HIT });
    commitAll(folder);
    folder.write('src/Makefile', `x\n${HIT}`);
    git(folder, 'mv', 'src/old/1.a', 'src/views/1.a');
    expect(await filesFound(folder, 'src', '--since', 'HEAD')).toEqual(['Makefile', 'views/1.a']);
  });
});

test.each([
  ['a digit after a group', '[[ $12 | loud ]]', '[[ x2 | loud ]]'],
  ['a keyword that the source lacks', '[[ $1 as loud ]]', '[[ x as loud ]]'],
])('a rewrite may have %s', async (_, rewrite, after) => {
  const examples = { rewrites: [{ before: '[[ shout x ]]', after }] };
  expect((await write([{ patterns: [{ ...TAG, rewrite }], examples }])).result.codes).toEqual([]);
});
