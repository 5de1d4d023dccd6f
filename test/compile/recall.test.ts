import { expect, test } from 'vitest';
import { ACTIONS, done, lines, MANIFEST, Project, pattern, TMP } from '../support/project.js';

const symbols = [{ language: 'javascript', module: 'widget', name: 'spin' }];
const ALIASED = {
  'code/spin.js':
    "const widget = require('widget');\nwidget.spin(1);\nconst w = widget;\nw.spin(2);\nconst { spin } = w;\nspin(3);\ntop.spin(4);\n",
};

async function measured(source, options = {}) {
  const project = await Project.fetched({ files: ALIASED, ...options });
  await done(project.writeRules([project.spin({ symbols, patterns: [pattern(source)] })]));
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
  [
    'the names that files give the owner',
    'wigdet\\.spin',
    {},
    ALIASED['code/spin.js'].replace('top.spin(4);\n', ''),
    3,
  ],
  [
    'the owner, against other receivers',
    '\\.spin\\(',
    {},
    `const w = require('widget'), top = {};\nw.spin();\n${lines(5, () => 'top.spin();')}`,
    1,
  ],
  [
    'the argument count',
    '\\.spin\\(',
    { arity: 2 },
    `const widget = require('widget');\nwidget.spin(f(a, b), "c,d");\n${lines(5, () => 'widget.spin(f(a, b));')}`,
    1,
  ],
  [
    'code, against strings',
    'widget\\.spin',
    {},
    `const widget = require('widget');\nlog('a', widget.spin);\n${lines(5, () => "log('widget.spin');")}`,
    1,
  ],
])('builtin rewrites a rejected rule by %s', async (_name, source, detail, code, found) => {
  const project = await Project.fetched({ files: { 'code/spin.js': code } });
  project.write(TMP, [project.spin({ symbols: [{ ...symbols[0], ...detail }], patterns: [pattern(source)] })]);
  await done(project.on('run', '--agent', 'builtin'));
  expect(project.json(MANIFEST).rules[0]).toMatchObject({
    pattern_revision: 2,
    pattern_precision: { value: 1 },
    pattern_recall: { found, missed: 0 },
  });
});
