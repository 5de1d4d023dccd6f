import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import picomatch from 'picomatch';
import { describe, expect, test } from 'vitest';
import { readStatusNote } from '../../src/compile/status-note.js';
import * as ruleseal from '../../src/index.js';
import { ROOT } from '../support/folder.js';
import {
  ACTIONS,
  CONFIG,
  done,
  GUIDE,
  INDEX,
  LEDGER,
  lines,
  MANIFEST,
  Project,
  pattern,
  SEAL,
  STATE,
  sampleOf,
  TMP,
  verdictsOf,
  WAITING,
} from '../support/project.js';
import { page, serveRoutes } from '../support/server.js';

const START = ['run', '--source', 'guide.md', '--workspace', 'code'];
const SPIN = 'WIDGET_SPIN_REMOVED';
const idsIn = (project, list = 'rules') => project.json(MANIFEST)[list].map(({ id }) => id);
const phasesOf = (project) =>
  project
    .read('artifacts/phase-history.log.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).phase);

function unconfigured(files) {
  const project = Project.create({ files });
  project.remove('artifacts');
  return project;
}

describe('with the builtin agent', () => {
  test('one command goes from a guide to a seal, and every file fits its published schema', async () => {
    const project = unconfigured();
    const { stdout, stderr } = await done(project.binary(START));
    expect(stdout).toMatch(/^Breaks: .*\n +40 .*WIDGET_SPIN_REMOVED/);
    expect((await project.on('status', '--gate')).stdout).toMatch(
      /WIDGET_SPIN_REMOVED +40 +20 +1\.00 +0\.84 to 1\.00 +40 of 40 +40 +0 +PASS/,
    );
    expect(stderr).toContain('Judged');
    expect(phasesOf(project)).toEqual(['INIT', 'SOURCES_READY', 'MANIFEST_READY', 'PRECISION_GATE_READY', 'SEALED']);
    expect(project.json(CONFIG).precision_gate).toMatchObject({
      risk_limit: 0.05,
      sample_size: 10,
      max_sample_size: 480,
    });
    expect(project.json(MANIFEST).rules[0]).toMatchObject({
      extracted_by: 'builtin',
      pattern_precision: { judged_by: { builtin: 20 } },
    });
    const names = Object.keys(project.snapshot('artifacts')).map((name) => name.replace('artifacts/', ''));
    const described = readdirSync(join(ROOT, 'schemas')).flatMap((file) => {
      const schema = JSON.parse(readFileSync(join(ROOT, 'schemas', file)));
      const fits = new Ajv2020({ strict: false }).compile(schema);
      return names.filter((name) => picomatch.isMatch(name, schema.title)).map((name) => ({ name, fits }));
    });
    expect(described.map(({ name }) => `artifacts/${name}`)).toEqual(expect.arrayContaining([MANIFEST, SEAL, LEDGER]));
    for (const { name, fits } of described) {
      const text = project.read(`artifacts/${name}`);
      const values = name.endsWith('.jsonl') ? text.trim().split('\n') : [text];
      expect(
        values.filter((value) => !fits(JSON.parse(value))),
        name,
      ).toEqual([]);
    }
    await done(project.on('verify'));
  });

  test('a sealed run stays sealed until --remeasure, which judges only what is new', async () => {
    const project = unconfigured();
    await done(project.cli(...START));
    project.write('code/more.js', "require('widget').flash();\n");
    const before = project.snapshot();
    await done(project.cli(...START));
    expect(project.snapshot()).toEqual(before);
    expect((await done(project.on('run', '--remeasure'))).stderr).toContain('Judged 1 hit of 1 rule');
    await done(project.on('verify'));
  });

  test('a blocked rule halts the run, until it is withheld, dropped or overridden', async () => {
    const project = unconfigured({ 'code/log.js': lines(9, (index) => `(widget) => widget.flash(${index});`) });
    await done(project.cli(...START, '--on-reject', 'halt'), 1);
    expect([project.has(SEAL), project.has(ACTIONS)]).toEqual([false, true]);
    expect((await done(project.on('status'), 1)).stdout).toContain(
      'Settle the rules in artifacts/PRECISION_ACTION_REQUIRED.md',
    );
    const [withholding, dropping] = [project.copy(), project.copy()];

    await done(withholding.on('run', '--on-reject', 'withhold'));
    expect([idsIn(withholding), idsIn(withholding, 'withheld_rules')]).toEqual([[SPIN], ['WIDGET_FLASH_REMOVED']]);

    dropping.edit(TMP, ({ rules }) => rules.pop());
    await done(dropping.on('run'));
    dropping.write('guide.md', `${GUIDE}\n## \`widget.paint()\` is removed\n`);
    await done(dropping.on('run', '--remeasure'));
    expect(idsIn(dropping)).toEqual([SPIN, 'WIDGET_PAINT_REMOVED']);

    await done(
      project.on('override', 'WIDGET_FLASH_REMOVED', '--reason', 'Reviewed.', '--approved-by', 'release manager'),
    );
    await done(project.on('run'));
    expect(project.has(ACTIONS)).toBe(false);
  });

  test('a guide in prose is handed off, not sealed empty', async () => {
    const project = unconfigured({ 'guide.md': '# Upgrading\n\nWe took spin out of the widget.\n' });
    expect((await done(project.cli(...START), 1)).stderr).toContain('NOTHING_READ');
    expect(project.json(STATE)).toMatchObject({ state: 'AWAITING_AGENT', phase: 'SOURCES_READY' });
    project.write(TMP, [
      project.rule('SPIN', '\\.spin\\(', '3', {
        symbols: [{ language: 'javascript', module: 'widget', name: 'spin' }],
        every_use: true,
      }),
    ]);
    await done(project.cli(...START));
    expect(project.json(MANIFEST).rules[0]).toMatchObject({
      extracted_by: 'handoff',
      pattern_precision: { judged_by: { builtin: 20 } },
    });
  });

  test('with no source read it halts; with some it seals and still asks for attention', async () => {
    const routes = {};
    const site = await serveRoutes(routes);
    const project = unconfigured();
    const start = (...sources) => project.cli('run', '--workspace', 'code', '--source', ...sources);
    expect((await done(start(`${site}/more.md`), 1)).stdout).toMatch(/\[FAIL\] more.*\n.*HTTP_ERROR.*404/);
    expect(project.json(STATE).state).toBe('AWAITING_SOURCE_INPUT');
    await done(start(`${site}/more.md`, 'guide.md'), 1);
    expect(project.json(STATE).phase).toBe('SEALED');
    routes['/more.md'] = page('# The `widget` package for JavaScript\n\n## `widget.paint()` is removed\n');
    await done(project.on('run'));
    expect(idsIn(project)).toContain('WIDGET_PAINT_REMOVED');
    expect(project.has('artifacts/01-source-fetch-errors.json')).toBe(false);
  });

  test('a folder gives one source for each document, and follows what is taken out of it', async () => {
    const project = unconfigured({ 'docs/a.md': GUIDE, 'docs/deep/b.txt': 'notes\n', 'docs/logo.png': 'png' });
    const labels = () => project.json(INDEX).sources.map(({ source_label }) => source_label);
    const { stdout } = await done(project.cli('run', '--source', 'docs', '--workspace', 'code'), 1);
    expect(stdout).toContain('0 of 1 under docs/deep/b.txt');
    expect(labels()).toEqual(['docs/a.md', 'docs/deep/b.txt']);
    project.remove('docs/deep');
    await done(project.on('run', '--remeasure'));
    expect(labels()).toEqual(['docs/a.md']);
  });

  test('a second job does not land on top of the first', async () => {
    const project = unconfigured({ 'other.md': GUIDE, 'elsewhere/a.js': '' });
    await project.refuses(
      () => project.cli('run', '--source', 'guide.md', '--workspace', 'nowhere'),
      'INPUT_NOT_FOUND',
      3,
    );
    await project.refuses(() => project.cli('run', '--source', 'guide.md'), 'USAGE');
    expect(project.has('artifacts')).toBe(false);
    await done(project.cli(...START));
    await project.refuses(() => project.cli('run', '--source', 'other.md', '--workspace', 'code'), 'CONFIG_MISMATCH');
    await project.refuses(
      () => project.cli('run', '--source', 'guide.md', '--workspace', 'elsewhere'),
      'CONFIG_MISMATCH',
    );
  });
});

test('builtin never rewrites a rule so that it leaves out its own API', async () => {
  const project = unconfigured({ 'code/spin.js': 'const widget = { spin() {} };\nwidget.spin();\n' });
  await done(project.cli(...START));
  expect(project.scoreOf(SPIN)).toMatchObject({ status: 'REJECTED', pattern_revision: 1 });
});

test('a deleted tmp file is given back, with the same manifest', async () => {
  const project = unconfigured();
  await done(project.cli(...START));
  const [manifest, { rules }] = [project.hash(MANIFEST), project.json(TMP)];
  project.remove(TMP);
  await done(project.on('run', '--remeasure'));
  expect([project.hash(MANIFEST), project.json(TMP).rules]).toEqual([manifest, rules]);
});

test('what could mislead is warned of: hidden hits, a loosened gate, rules that were never written', async () => {
  const project = await Project.rejected();
  const edited = project.copy();
  edited.write(TMP, [edited.spin()]);
  expect((await done(edited.sample('SPIN'))).stderr).toContain('RULES_CHANGED');
  project.write('code/.gitignore', 'flash.js');
  project.setGate({ min_precision: 0.5 });
  await done(project.on('override', '--policy', '--reason', 'Enough.', '--approved-by', 'release manager'));
  expect((await done(project.on('run'), 1)).stderr).toMatch(/POLICY_LOOSENED.*0.7 -> 0.5[\s\S]*HITS_VANISHED.*FLASH/);
});

describe('for an orchestrator, by handoff', () => {
  test('a hit whose context has changed is judged again, and its later verdict is the one that counts', async () => {
    const project = await Project.scored({
      files: { 'code/spin.js': "const widget = require('widget');\nwidget.spin();\n" },
    });
    project.write('code/spin.js', 'const widget = {};\nwidget.spin();\n');
    await done(project.on('run'), 1);
    project.judge('SPIN', () => 'FALSE_POSITIVE');
    await done(project.on('run'), 1);
    project.write(TMP, [project.spin({ patterns: [pattern("'\\)\\.spin")] })]);
    await done(project.on('run'));
    expect(project.scoreOf('SPIN')).not.toHaveProperty('lost_true_hits');
  });

  test("the run pauses for rules, verdicts and rewrites, and keeps the host's own keys", async () => {
    const project = Project.create({
      files: {
        [STATE]: { run_id: 'widget-1-to-2', state: 'MANIFEST_READY', graph: { nodes: 3 } },
        'guide.md': `# Widget 2\n${'\n'.repeat(4)}We took spin out.\n\n\n\nWe took flash out too.\n\nThat is all.\n`,
      },
    });
    const resume = async (exit) => (await done(project.on('run'), exit)) && project.json(STATE).state;
    expect(await resume(1)).toBe('AWAITING_SOURCE_INPUT');
    await done(project.fetch());
    expect(await resume(1)).toBe('AWAITING_AGENT');
    expect(project.read(WAITING)).toContain(project.hash('guide.md'));

    project.write(TMP, [project.spin({ confidence: 2 }), project.flash({ severity: 'BAD' })]);
    expect((await project.refuses(() => project.on('run'), 'RULE_INVALID')).codes).toHaveLength(2);
    project.write(TMP, [project.spin(), project.flash()]);
    expect(await resume(1)).toBe('AWAITING_AGENT');
    expect(project.read(WAITING)).toContain(project.hash(sampleOf('SPIN')));
    const paused = project.snapshot();
    await resume(1);
    expect(project.snapshot()).toEqual(paused);

    for (const id of ['SPIN', 'FLASH']) project.judge(id);
    await resume(1);
    expect(project.read(WAITING)).toMatch(/SPIN: 10 open hits[\s\S]*Too many hits of FLASH/);
    project.judge('SPIN');
    project.write(TMP, [project.spin(), project.flash({ patterns: [pattern('widget\\.flash')] })]);
    await resume(1);
    project.judge('FLASH');
    expect(await resume(0)).toBe('TOOLING_SCOUT_READY');
    expect(project.json(STATE).graph).toEqual({ nodes: 3 });
    expect([project.has(WAITING), project.has(ACTIONS)]).toEqual([false, false]);

    project.edit(STATE, (state) => Object.assign(state, { state: 'RULE_BATCH_LOOP' }));
    expect(await resume(0)).toBe('RULE_BATCH_LOOP');
    project.write(STATE, { run_id: 'widget-1-to-2', state: 'MANIFEST_READY' });
    expect(await resume(0)).toBe('TOOLING_SCOUT_READY');
  });

  test('after an edit of the code, only the changed hits need a verdict', async () => {
    const project = await Project.scored({ gate: { sample_size: 40, context_lines: 0 } });
    project.write('code/spin.js', `// moved\n${project.read('code/spin.js').replace('spin(7)', 'spin(-7)')}`);
    await done(project.on('run'), 1);
    expect(project.read(WAITING)).toContain('SPIN: 1 open hit');
    expect(project.json(verdictsOf('SPIN')).verdicts).toHaveLength(39);
  });

  test('judge writes only the verdicts that are missing', async () => {
    const project = await Project.fetched();
    await done(
      project.writeRules([
        project.flash({ symbols: [{ language: 'javascript', module: 'widget', name: 'flash' }], every_use: true }),
      ]),
    );
    await done(project.sample('FLASH'), 0);
    project.judge('FLASH');
    project.edit(verdictsOf('FLASH'), ({ verdicts }) => verdicts.splice(3));
    await done(project.on('judge', '--agent', 'builtin'));
    await done(project.score(), 1);
    expect(project.scoreOf('FLASH')).toMatchObject({
      status: 'REJECTED',
      undecidable: 0,
      judged_by: { handoff: 3, builtin: 7 },
    });
  });
});

test('status says the same with and without its note, and the note hides no edit', async () => {
  const note = 'artifacts/00-run-status.json';
  for (const project of [await Project.fetched(), await Project.rejected(), await Project.sealed()]) {
    const noted = readStatusNote({ cwd: project.root, runConfig: CONFIG });
    const tampered = project.copy();
    project.remove(note);
    expect(noted).toEqual(await ruleseal.status({ cwd: project.root, runConfig: CONFIG }));
    tampered.write('artifacts/01-source-content-guide.txt', 'other words');
    expect((await done(tampered.on('status'), 1)).codes).toContain('EVIDENCE_SOURCE_TAMPERED');
  }
});

test('the library does the same job, and throws coded errors', async () => {
  const { root: cwd } = unconfigured();
  expect(await ruleseal.run({ cwd, sources: ['guide.md'], workspace: 'code' })).toMatchObject({
    ok: true,
    phase: 'SEALED',
    manifest: MANIFEST,
  });
  expect(await ruleseal.verify({ cwd, runConfig: CONFIG })).toMatchObject({
    ok: true,
    errors: [],
    workspace_checked: true,
  });
  const { findings } = await ruleseal.check({ cwd });
  expect(findings[0]).toEqual({
    rule_id: 'WIDGET_FLASH_REMOVED',
    file: 'code/flash.js',
    line: 3,
    column: 8,
    text: 'widget.flash(0);',
    basis: 'confirmed',
    confirmed_by: 'typescript',
  });
  await expect(ruleseal.status({ cwd, runConfig: 'none.json' })).rejects.toMatchObject({
    exitCode: 3,
    problems: [{ code: 'INPUT_NOT_FOUND' }],
  });
});
