import { expect, test } from 'vitest';
import { ACTIONS, done, lines, MANIFEST, Project, pattern, TMP } from '../support/project.js';

const symbols = [{ language: 'javascript', module: 'widget', name: 'spin' }];
const ALIASED = {
  'code/spin.js':
    "const widget = require('widget');\nwidget.spin(1);\nconst w = widget;\nw.spin(2);\nconst { spin } = w;\nspin(3);\ntop.spin(4);\n",
};

async function measured(source, options = {}) {
  const project = await Project.fetched({ files: ALIASED, ...options });
  await done(project.writeRules([project.spin({ symbols, every_use: true, patterns: [pattern(source)] })]));
  await done(project.on('judge', '--agent', 'builtin'));
  await project.score();
  return project;
}

test('the references that a precise rule misses stand in the report and the manifest', async () => {
  const project = await measured('widget\\.spin');
  const recall = {
    value: 0.3333,
    found: 1,
    missed: 2,
    unresolved: 1,
    examples: [{ file: 'spin.js', line: 4, line_text: 'w.spin(2);' }, expect.objectContaining({ line: 5 })],
  };
  expect(project.scoreOf('SPIN')).toMatchObject({ status: 'PASS', recall });
  await done(project.on('seal'));
  expect(project.json(MANIFEST).rules[0].pattern_recall).toEqual(recall);
  project.write('code/more.js', "require('widget')['spin'];");
  await done(project.on('run', '--remeasure'));
  expect(project.scoreOf('SPIN').recall.missed).toBe(3);
  project.remove('code');
  await done(project.on('verify', '--skip-workspace'));
});

test('min_recall gates on them, and lowering it is a weakened policy', async () => {
  const project = await measured('widget\\.spin', { gate: { min_recall: 0.9 } });
  expect(project.scoreOf('SPIN')).toMatchObject({ status: 'REJECTED', reason: 'LOW_RECALL' });
  expect(project.read(ACTIONS)).toContain('`spin.js:4` `w.spin(2);`');
  project.setGate({ min_recall: null });
  await project.refuses(() => project.score(), 'POLICY_WEAKENED');
});

test('no hits is a broken pattern if there are references, and unmeasured if there are none', async () => {
  expect((await measured('wigdet\\.spin')).scoreOf('SPIN')).toMatchObject({
    status: 'REJECTED',
    reason: 'BROKEN_PATTERN',
  });
  expect((await measured('widget\\.spin', { files: { 'code/spin.js': '' } })).scoreOf('SPIN')).toMatchObject({
    status: 'NO_POPULATION',
    recall: { value: null },
  });
});

test('a rewrite reports the true hits that it loses, and cannot pass by losing all', async () => {
  const project = await Project.rejected({ gate: { sample_size: 20 } });
  await done(project.writeRules([project.spin(), project.flash({ patterns: [pattern('widget\\.flash\\(1')] })]));
  expect((await done(project.measure('FLASH'))).stderr).toContain('TRUE_HITS_LOST');
  expect(project.scoreOf('FLASH').lost_true_hits.examples.map(({ line_text }) => line_text)).toEqual([
    'widget.flash(0);',
    'widget.flash(5);',
  ]);
  await done(project.writeRules([project.spin(), project.flash({ patterns: [pattern('never\\.flash')] })]));
  await done(project.measure('FLASH'), 1);
  expect(project.scoreOf('FLASH')).toMatchObject({ reason: 'BROKEN_PATTERN', lost_true_hits: { count: 4 } });
});

test.each([
  ['the usual forms of its symbol', 'wigdet\\.spin', {}, "const widget = require('widget');\nwidget.spin();\n"],
  [
    'its owner, against other receivers',
    '\\.spin\\(',
    {},
    `const widget = require('widget'), top = { spin() {} };\nwidget.spin();\n${lines(5, () => 'top.spin();')}`,
  ],
  [
    'the argument count',
    '\\.spin\\(',
    { arity: 2 },
    `const widget = require('widget');\nwidget.spin(f(a, b), "c,d");\n${lines(5, () => 'widget.spin(f(a, b));')}`,
  ],
])('builtin rewrites a rejected rule by %s', async (_name, source, detail, code) => {
  const project = await Project.fetched({ files: { 'code/spin.js': code } });
  project.write(TMP, [
    project.spin({ symbols: [{ ...symbols[0], ...detail }], every_use: true, patterns: [pattern(source)] }),
  ]);
  await done(project.on('run', '--agent', 'builtin'));
  expect(project.json(MANIFEST).rules[0]).toMatchObject({
    pattern_revision: 2,
    pattern_precision: { value: 1 },
    pattern_recall: { found: 1, missed: 0 },
  });
});

const RENAMED = `const widget = require('widget'), w = widget, top = { spin() {} };\nwidget.spin();\nw.spin();\n${lines(9, () => 'top.spin();')}`;

test("builtin neither fits a pattern to the workspace's names nor loses a confirmed use", async () => {
  const project = await Project.fetched({ files: { 'code/spin.js': RENAMED } });
  project.write(TMP, [project.spin({ symbols, every_use: true })]);
  expect((await done(project.on('run', '--agent', 'builtin'), 1)).stderr).toContain('NOT_REWRITTEN');
  expect(project.scoreOf('SPIN')).toMatchObject({ status: 'REJECTED', pattern_revision: 1 });
});

test("a model's rewrite that loses a confirmed use of an every_use rule is refused", async () => {
  const project = await Project.fetched({ files: { 'code/spin.js': RENAMED } });
  project.write(TMP, [project.spin({ symbols, every_use: true })]);
  const answer = {
    reason: 'the owner',
    patterns: [{ pattern: 'widget\\.spin', extensions: ['.js'] }],
    examples: { match: [], no_match: [] },
  };
  project.write('answer.json', answer);
  const { stderr } = await done(project.on('run', '--agent-command', 'cat answer.json'), 1);
  expect(stderr).toContain('would lose the confirmed use at spin.js:3');
  expect(project.scoreOf('SPIN').pattern_revision).toBe(1);
});

test('recall counts uses and not imports, and the table gives the unresolved beside them', async () => {
  const files = {
    'code/spin.js':
      "import { spin } from 'widget';\nimport * as widget from 'widget';\nspin();\nwidget.spin();\n(other) => other.spin();\n",
  };
  const project = await Project.fetched({ files });
  project.write(TMP, [project.spin({ symbols, every_use: true, patterns: [pattern('widget\\.spin|\\{ spin')] })]);
  await done(project.on('run', '--agent', 'builtin'));
  expect((await done(project.on('status', '--gate'))).stdout).toMatch(/SPIN .* 1 of 2 \(1 unresolved\) +2 +0 +PASS/);
});
