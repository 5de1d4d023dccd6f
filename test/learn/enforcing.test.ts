import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { FILES } from '../../src/core/artifact-names.js';
import { hook, learnList } from '../../src/index.js';
import { toCallLines } from '../../src/learn/hook/call-lines.js';
import { Folder, ROOT } from '../support/folder.js';
import { hookFor, judging, NPM_DETECTOR, pnpmSessions, proposalFor, School } from '../support/teacher.js';
import { Session } from '../support/transcripts.js';

const decide = async (folder, tool_name, tool_input) =>
  (await hook({ cwd: folder.root, rules: '.claude/ruleseal', event: { tool_name, tool_input } })).decision;
const decideOn = (folder, command) => decide(folder, 'Bash', { command });
const add = (folder, ...args) => folder.learn('add', ...args, '--data-dir', 'data');
const checking = (detector) => (input) => ({ proposals: [proposalFor(input, { target: 'check', detector })] });

const NO_ALERT = {
  description: 'A call of alert.',
  exclude: ['tests/'],
  examples: { match: ['alert(1)'], no_match: ['show(1)'] },
};

test.each([
  { patterns: [{ pattern: '\\balert\\(', targets: ['.ts'] }] },
  { patterns: [{ pattern: '\\balert\\(', targets: ['*.{ts,tsx}', '.js'] }] },
  { patterns: [], shapes: [{ language: 'javascript', rule: { pattern: 'alert($$$)' } }] },
])('a sentence becomes a detector with %j, which check enforces outside tests', async (finder) => {
  const folder = new School({ 'app/a.ts': 'alert("a");\nalert("b");\n', 'tests/a.ts': 'alert("t");\n' });
  Object.assign(folder.model, {
    propose: checking({ ...NO_ALERT, ...finder }),
    judge: judging((line) => line.startsWith('alert')),
  });
  const [{ id, proposals }] = (await add(folder, 'Never call alert outside tests.')).lessons;
  expect(proposals).toMatchObject([{ target: 'check', detector: { status: 'PASS', hits: 2 } }]);
  expect((await folder.apply(id, '--yes')).stdout).toContain('Would have found: app/a.ts:2 alert("b");');
  folder.remove('data');
  const { exit, stdout } = await folder.cli('check', '--manifest', '.ruleseal-checks');
  expect([exit, stdout.includes('app/a.ts'), stdout.includes('tests/a.ts')]).toEqual([1, true, false]);
  const read = (name) => folder.read(`.ruleseal-checks/${id}/${name}`);
  const statement = Buffer.from(JSON.parse(read(FILES.seal)).payload, 'base64');
  expect(read(FILES.manifest) + statement).not.toContain(basename(folder.root));
});

test('a detector says what to write instead, and any clone knows of it and can remove it', async () => {
  const folder = new School({ 'app/a.ts': 'alert("a");\n' });
  const detector = { ...NO_ALERT, patterns: [{ pattern: '\\balert\\(', targets: ['.ts'] }] };
  folder.model.judge = judging((line) => line.startsWith('alert'));
  folder.model.propose = (input) => ({
    proposals: [proposalFor(input, { target: 'check', patch: 'Call show.', detector }), proposalFor(input)],
  });
  const [{ id }] = (await add(folder, 'Use pnpm, not npm.')).lessons;
  const { stdout } = await folder.apply(id, '--yes');
  expect([stdout.includes('+  Says: Call show.'), stdout.includes('onfidence')]).toEqual([true, false]);
  expect((await folder.cli('check', '--manifest', '.ruleseal-checks')).stdout).toContain('adds: "Call show."');
  await folder.apply(id, '--target', '2', '--yes');
  folder.remove('data');
  const clone = folder.copy();
  await clone.apply(id, '--undo', '--yes');
  expect([clone.has('.ruleseal-checks'), clone.has('CLAUDE.md')]).toEqual([false, true]);

  folder.model.propose = () => ({ proposals: [] });
  const [adopted] = (await add(folder, 'Use pnpm, not npm.')).lessons;
  expect(adopted).toMatchObject({ id, applied: [{ target: 'check' }, { target: 'project-claude-md' }] });
});

test('a sentence becomes a hook if there are past calls, and adding it again asks for nothing', async () => {
  const folder = new School().teach(...pnpmSessions());
  await add(folder, 'Use pnpm, not npm.');
  await add(folder, 'Use pnpm, not npm.');
  expect(folder.inputsOf('propose').map(({ allowed_targets }) => allowed_targets.includes('settings-hook'))).toEqual([
    false,
  ]);
  folder.model.propose = (input) => ({ proposals: [hookFor(input)] });
  const [{ id }] = (await add(folder, 'Use pnpm, not npm.', 'logs')).lessons;
  const caught = (await folder.apply(id, '--yes')).stdout.match(/Would have blocked: .*/g);
  expect(caught).toEqual([...new Set(caught)]);
  expect(await decideOn(folder, 'npm ci')).toBe('block');
});

test.each(['', '...', 'Hide <!-- this -->.'])('%j is refused as a rule', async (rule) => {
  expect((await add(new School(), rule)).codes).toEqual(['USAGE']);
});

test('a reflection that is written down is promoted to a hook, and keeps its words', async () => {
  const folder = new School().teach(...pnpmSessions());
  const [{ id }] = (await folder.learn('reflect', 'logs/s0.jsonl', '--auto', '--data-dir', 'data')).lessons;
  folder.model.propose = (input) => ({ proposals: [hookFor(input)] });
  await folder.learn('promote', id, 'logs', '--data-dir', 'data');
  await folder.apply(id, '--yes');
  expect([await decideOn(folder, 'npm ci'), folder.read('CLAUDE.md')]).toEqual([
    'block',
    expect.stringContaining('pnpm'),
  ]);
});

test('a person gives a rule other files', async () => {
  const folder = new School().teach(...pnpmSessions());
  folder.model.propose = (input) => ({ proposals: [proposalFor(input, { file_patterns: ['web/**'] })] });
  const [{ id }] = (await folder.corrections()).lessons;
  await folder.apply(id, '--yes', '--files', 'api/**');
  expect(folder.read('CLAUDE.md')).toContain('\n- In `api/**`: Use pnpm');
  await folder.apply(id, '--yes', '--files', '**');
  expect(folder.read('CLAUDE.md')).toContain('\n- Use pnpm');
});

test('undoing a widened hook brings back the earlier one, and undoing that removes it', async () => {
  const folder = new School().teach(...pnpmSessions());
  const widen = async (pattern) => {
    folder.model.propose = (input) => ({
      proposals: [hookFor(input, { ...NPM_DETECTOR, patterns: [{ pattern, targets: ['Bash'] }] })],
    });
    const [{ id }] = (await folder.corrections()).lessons;
    await folder.apply(id, '--yes');
    return id;
  };
  const id = await widen('^npm install');
  folder.teach(new Session('later', { at: Date.now() + 5000 }).bash('npm test').refuse('pnpm for tests too'));
  await widen('^npm ');
  const decisions = async () => [await decideOn(folder, 'npm install'), await decideOn(folder, 'npm test')];
  expect(await decisions()).toEqual(['block', 'block']);
  await folder.apply(id, '--undo', '--yes');
  expect(await decisions()).toEqual(['block', 'none']);
  await folder.apply(id, '--undo', '--yes');
  expect(folder.has('.claude')).toBe(false);
});

async function withWritingHook(pattern) {
  const folder = new School();
  const filler = Array.from({ length: 300 }, (_, number) => `const filler${number} = 0;`).join('\n');
  const content = `${filler}\nalert('deep');\n${filler}`;
  const write = (id) =>
    new Session(id).call('Write', { file_path: folder.path(`${id}.ts`), content }).refuse('no pnpm alerts');
  const detector = {
    description: 'An alert.',
    patterns: [{ pattern, targets: ['Write'] }],
    examples: { match: [], no_match: [] },
  };
  folder.model.propose = (input) => ({ proposals: [hookFor(input, detector)] });
  folder.model.judge = judging((line) => line.includes("alert('deep')"));
  return { folder, result: await folder.teach(...['a', 'b', 'c'].map(write)).corrections() };
}

test.each(['alert\\(', '^\\S+\\.ts ⏎ .*alert\\(', '^(?=.*alert\\()\\S+\\.ts '])(
  'the judge sees the path and the code that %s caught, and little else',
  async (pattern) => {
    const { folder, result } = await withWritingHook(pattern);
    expect(result.lessons[0].proposals[0].detector.status).toBe('PASS');
    const [{ line_text }] = folder.inputsOf('judge')[0].hits;
    expect([/^\S+\.ts ⏎ … ⏎ /.test(line_text), line_text.length < 600]).toEqual([true, true]);
  },
);

test('a Write is blocked only for a match that it adds, and only in the project', async () => {
  const { folder, result } = await withWritingHook('alert\\(');
  await folder.apply(result.lessons[0].id, '--yes');
  folder.write('old.ts', 'alert(1);\r\nlet a;\r\n');
  const write = (file_path, content) => decide(folder, 'Write', { file_path, content });
  expect([
    await write(folder.path('old.ts'), 'let b;\nalert(2);\n'),
    await write(folder.path('old.ts'), 'alert(1);\nalert(1);\n'),
    await write(folder.path('new/new.ts'), 'alert(1);\n'),
    await write(new Folder().path('scratch.ts'), 'alert(1);\n'),
  ]).toEqual(['none', 'block', 'block', 'none']);
});

test("a hook that names a folder of the user's machine is sent back", async () => {
  const folder = new School().teach(...pnpmSessions());
  folder.model.propose = (input) => ({ proposals: [{ ...hookFor(input), patch: `Run pnpm in ${folder.root}.` }] });
  expect((await folder.corrections()).waiting.tasks[0].refused).toEqual([expect.stringContaining('one machine')]);
});

test.each([
  ['npm ci', true],
  ['Set-Location .\\web; npm.cmd ci', true],
  ['$out = npm ci 2>&1 | Select-Object -Last 5', true],
  ['if (Test-Path package.json) { npm ci } else { exit 1 }', true],
  ['foreach ($app in @("a", "b")) { & "npm" ci }', true],
  ['(Get-ChildItem) | ForEach-Object { npm `\n ci }', true],
  ['Write-Host "first; npm ci" # npm ci', false],
  ["git commit -m @'\nIt's gone:\nnpm ci\n'@", false],
  ['<# npm ci\nnpm ci #> pnpm ci', false],
])('in PowerShell, %j runs npm ci: %s', (command, runs) => {
  const { lines, isWhole } = toCallLines('PowerShell', { command });
  expect([isWhole, lines.some((line) => line.startsWith('npm ci'))]).toEqual([true, runs]);
});

test('a rule for Bash holds in each tool that runs a command', async () => {
  const folder = new School().teach(...pnpmSessions());
  folder.model.propose = (input) => ({ proposals: [hookFor(input)] });
  await folder.apply((await folder.corrections()).lessons[0].id, '--yes');
  for (const tool of ['PowerShell', 'Monitor']) expect(await decide(folder, tool, { command: 'npm ci' })).toBe('block');
  expect(await decide(folder, 'Monitor', { description: 'no command' })).toBe('none');
});

test('a detector that was learned in format 3 still opens, is enforced and is undone', async () => {
  const folder = new School();
  cpSync(join(ROOT, 'test/fixtures/learned-3'), folder.root, { recursive: true });
  const { lessons } = await learnList({ cwd: folder.root, dataDir: 'data' });
  expect(lessons).toMatchObject([{ state: 'applied', applied: [{ target: 'check' }] }]);
  const { findings } = JSON.parse((await folder.cli('check', '--manifest', '.ruleseal-checks', '--json')).stdout);
  expect(findings.map(({ file, line }) => `${file}:${line}`)).toEqual(['app/a.ts:1', 'app/a.ts:2']);
  await folder.apply(lessons[0].id, '--undo', '--yes');
  expect(folder.has('.ruleseal-checks')).toBe(false);
});
