import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/folder.js';
import {
  ACTIONS,
  byOwner,
  CONFIG,
  done,
  lines,
  MANIFEST,
  Project,
  pattern,
  REPORT,
  STATE,
  sampleOf,
  TMP,
  verdictsOf,
} from '../support/project.js';

test('an agent takes five rules through the gate with the four commands and files written by hand', async () => {
  const files = {
    'code/paint.js': lines(200, (index) => `${index % 20 === 0 ? 'canvas' : 'widget'}.paint(${index});`),
    'code/stack.js': lines(6, (index) => `// from the widget library\n${'\n'.repeat(6)}thing.stack(${index});`),
    'code/merge.js': lines(12, (index) => `git.merge(${index});`),
  };
  const project = await Project.fetched({
    gate: { max_revisions: 1 },
    files: { ...files, 'code/spin.js': lines(8, (index) => `widget.spin(${index});`) },
  });
  const rules = Object.fromEntries(
    [
      project.spin(),
      project.flash(),
      ...['PAINT', 'STACK', 'MERGE'].map((id) => project.rule(id, `\\.${id.toLowerCase()}\\(`, '15')),
    ].map((rule) => [rule.id, rule]),
  );
  const byComment = (hit) =>
    hit.context_before.some((line) => line.includes('widget library')) ? 'TRUE_POSITIVE' : 'UNDECIDABLE';
  const actions = () =>
    Object.fromEntries(
      Object.entries(project.json(REPORT).rules).map(([id, score]) => [id, `${score.status} ${score.next_action}`]),
    );

  await done(project.writeRules(Object.values(rules)));
  await done(project.on('sample-pattern-hits', '--all'));
  for (const id of Object.keys(rules)) project.judge(id, id === 'STACK' ? byComment : byOwner);
  await done(project.score(), 1);
  expect(actions()).toEqual({
    SPIN: 'PASS NONE',
    FLASH: 'REJECTED REWRITE_PATTERN',
    PAINT: 'INCONCLUSIVE ENLARGE_SAMPLE',
    STACK: 'INCONCLUSIVE REJUDGE_WITH_MORE_CONTEXT',
    MERGE: 'REJECTED REWRITE_PATTERN',
  });
  expect(project.read(ACTIONS)).toMatch(/## FLASH: REJECTED[\s\S]*camera\.flash/);

  rules.FLASH.patterns = [pattern('widget\\.flash\\(')];
  rules.MERGE.patterns = [pattern('\\w\\.merge\\(')];
  await done(project.writeRules(Object.values(rules)));
  for (const id of ['FLASH', 'MERGE']) {
    await done(project.sample(id));
    project.judge(id);
  }
  await done(project.measure('STACK', byComment, '--context-lines', 10), 1);
  while (project.scoreOf('PAINT').next_action === 'ENLARGE_SAMPLE') {
    const judged = project.json(verdictsOf('PAINT')).verdicts.map(({ hit_id }) => hit_id);
    await done(project.cli(...project.scoreOf('PAINT').suggested_command.split(' ').slice(1)));
    expect(project.json(verdictsOf('PAINT')).verdicts.map(({ hit_id }) => hit_id)).toEqual(judged);
    expect(project.json(sampleOf('PAINT')).hits).toHaveLength(judged.length + 10);
    project.judge('PAINT');
    await done(project.score(), 1);
  }
  expect(actions()).toEqual({
    SPIN: 'PASS NONE',
    FLASH: 'PASS NONE',
    PAINT: 'PASS NONE',
    STACK: 'PASS NONE',
    MERGE: 'ABANDONED HUMAN_DECISION',
  });
  await done(project.fold(), 1);

  const approval = { reason: 'Each hit is reviewed anyway.', approved_by: 'release manager' };
  project.setGate({ overrides: { MERGE: approval } });
  await done(project.score());
  expect(project.has(ACTIONS)).toBe(false);
  await done(project.fold());
  const manifest = Object.fromEntries(project.json(MANIFEST).rules.map((rule) => [rule.id, rule]));
  expect(Object.values(manifest).map((rule) => rule.queue_eligible)).toEqual([true, true, true, true, true]);
  expect(manifest.FLASH).toMatchObject({ pattern_revision: 2, pattern_precision: { value: 1, judged: 4 } });
  expect(manifest.MERGE).toMatchObject({
    precision_override: approval,
    pattern_precision: { status: 'OVERRIDDEN', value: 0 },
  });

  const folded = project.hash(MANIFEST);
  await done(project.on('seal'));
  await done(project.on('verify'));
  expect(project.hash(MANIFEST)).toBe(folded);
  expect(project.json(STATE)).toMatchObject({ phase: 'SEALED', state: 'TOOLING_SCOUT_READY' });
});

test('the four entry points in scripts/ do the same as real processes', async () => {
  const project = Project.create({ gate: { sample_size: 20 } });
  const script = (name, ...args) =>
    done(project.spawn(process.execPath, [join(ROOT, 'scripts', `${name}.js`), ...args]));
  const { stdout } = await script(
    'fetch-source',
    '--run-config',
    CONFIG,
    '--source-url',
    'guide.md',
    '--source-label',
    'guide',
  );
  expect(stdout).toMatch(/^\[OK\] guide/);
  project.write(TMP, [project.spin()]);
  await script(
    'write-manifest',
    '--input',
    TMP,
    '--artifacts-dir',
    'artifacts',
    '--run-id',
    'widget-1-to-2',
    '--source-version',
    '1',
    '--target-version',
    '2',
  );
  await script('sample-pattern-hits', '--run-config', CONFIG, '--rule-id', 'SPIN');
  project.judge('SPIN');
  await script('score-pattern-precision', '--run-config', CONFIG);
  expect(project.scoreOf('SPIN')).toMatchObject({ status: 'PASS', judged: 20, wilson_95: [0.8389, 1] });
});

test('sampling repeats byte for byte, and leaves the workspace alone', async () => {
  const project = await Project.fetched();
  await done(project.writeRules([project.spin()]));
  const code = project.snapshot('code');
  const clone = project.copy();
  await done(project.sample('SPIN'));
  await done(clone.on('sample-pattern-hits', '--all'));
  expect(clone.read(sampleOf('SPIN'))).toBe(project.read(sampleOf('SPIN')));
  expect(project.snapshot('code')).toEqual(code);
  const all = project.snapshot();
  await done(project.sample('SPIN'));
  await done(project.sample('SPIN', '--sample-size', 30, '--dry-run'));
  expect(project.snapshot()).toEqual(all);
});

test("the host's kind of config works as it is: unknown keys, no risk limit, and a config outside the artifacts", async () => {
  const project = Project.create();
  project.remove(CONFIG);
  const precision_gate = {
    enabled: true,
    min_precision: 0.7,
    sample_size: 30,
    max_sample_size: 120,
    on_reject: 'REWRITE_PATTERN',
    seed_scope: 'rule+pattern',
  };
  const paths = { baseline_path: 'old', workspace_path: 'code', artifacts_path: 'artifacts' };
  project.write('run.json', {
    run_id: 'widget-1-to-2',
    source_version: '1',
    target_version: '2',
    baseline_rationale: 'why',
    ...paths,
    precision_gate,
  });
  const on = (command, ...args) => done(project.cli(command, '--run-config', 'run.json', ...args));
  await on('fetch-source', '--source-url', 'guide.md', '--source-label', 'guide');
  await done(project.writeRules([project.spin()]));
  await on('sample-pattern-hits', '--all');
  project.judge('SPIN', (hit) => (hit.rank < 2 ? 'FALSE_POSITIVE' : 'TRUE_POSITIVE'));
  await on('score-pattern-precision');
  await done(project.fold());
  expect(project.json(MANIFEST).rules[0].pattern_precision).toMatchObject({
    status: 'PASS',
    value: 0.9333,
    wilson_95: [0.7868, 0.9815],
  });
  await on('seal');
  await on('verify');
});
