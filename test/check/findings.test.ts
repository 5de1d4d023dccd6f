import { expect, test } from 'vitest';
import { h16 } from '../../src/core/hash.js';
import { commitAll } from '../support/git.js';
import { checked, placesOf, sealedOn } from '../support/marked.js';
import { ACTIONS, done, GUIDE, lines, MANIFEST, Project, pattern, TMP, WAITING } from '../support/project.js';

const USES = `const widget = require('widget'), w = widget;
widget.spin(); widget.flash();
w.spin(); w.flash();
(widget) => 'widget.spin() widget.flash()';
`;
const OPEN = '(widget) => widget.spin(widget.flash());\n';
const basesOf = (list) => list.map(({ rule_id, file, line, basis }) => `${rule_id} ${file}:${line} ${basis}`);
const symbolOf = (name) => [{ language: 'javascript', module: 'widget', name }];

/** SPIN passes and FLASH is withheld. Then the code is replaced. */
async function measured(rest, gate = { on_reject: 'withhold' }, judgeByHand = false) {
  const project = await Project.fetched({ gate: { max_revisions: 0, ...gate } });
  project.write(TMP, [
    project.spin({ symbols: symbolOf('spin'), ...rest, patterns: [pattern('widget\\.spin')] }),
    project.flash({ symbols: symbolOf('flash'), ...rest }),
  ]);
  let run = await project.on('run', '--agent', judgeByHand ? 'handoff' : 'builtin');
  while (judgeByHand && project.has(WAITING)) {
    for (const id of ['SPIN', 'FLASH']) project.judge(id);
    run = await project.on('run');
  }
  project.write('src/a.js', USES);
  project.write('src/b.js', OPEN);
  return { project, run };
}

test('with every_use, each confirmed use is a finding; what is open goes by the standing of the patterns', async () => {
  const { project } = await measured({ every_use: true });
  const { findings, possible, withheld, counts } = await checked(project);
  expect(basesOf(findings)).toEqual([
    'SPIN a.js:2 confirmed',
    'FLASH a.js:2 confirmed',
    'SPIN a.js:3 confirmed',
    'FLASH a.js:3 confirmed',
    'SPIN b.js:1 pattern',
  ]);
  expect(basesOf(possible)).toEqual(['FLASH b.js:1 pattern']);
  expect(withheld).toEqual([{ id: 'FLASH', applied_by_symbols: true }]);
  expect(counts).toEqual({
    SPIN: { confirmed: 2, pattern: 1, possible: 0 },
    FLASH: { confirmed: 2, pattern: 0, possible: 1 },
  });
});

test('without it, symbols only refute hits, and a withheld rule gives no finding', async () => {
  const { findings, possible } = await checked((await measured({}, undefined, true)).project);
  expect(basesOf(findings)).toEqual(['SPIN a.js:2 pattern', 'SPIN b.js:1 pattern']);
  expect(basesOf(possible)).toEqual(['FLASH a.js:2 pattern', 'FLASH a.js:3 pattern', 'FLASH b.js:1 pattern']);
});

test('on_reject confirm withholds a blocked rule only if the resolvers can apply it', async () => {
  const { project, run } = await measured({ every_use: true }, { on_reject: 'confirm' });
  expect([run.exit, project.has(ACTIONS), project.json(MANIFEST).withheld_rules.map(({ id }) => id)]).toEqual([
    0,
    false,
    ['FLASH'],
  ]);
  expect(project.statement().predicate.resolvers).toEqual([
    { language: 'javascript', name: 'typescript', version: expect.stringMatching(/^7\./), packages: [] },
  ]);
  expect((await measured({}, { on_reject: 'confirm' })).run.exit).toBe(1);
  expect((await measured({ every_use: true }, { on_reject: 'halt' })).run.exit).toBe(1);
});

test('every format says what vouches for a finding, and what was left out', async () => {
  const { project } = await measured({ every_use: true });
  project.write('src/page.astro', '---\nwidget.spin();\n---\n');
  const printed = async (...args) => (await done(project.cli('check', 'src', ...args), 1)).stdout;
  const text = await printed();
  expect(text).toContain('a.js:3:3: HIGH SPIN: SPIN is removed (confirmed by typescript)');
  expect(text).toContain('b.js:1:13: HIGH SPIN: SPIN is removed (precision 1.00 on 10 judged, interval 0.72 to 1.00)');
  expect(text).toMatch(
    / 3 +SPIN is removed \(SPIN, 1 by pattern\)\n.*5 findings in 2 scanned files, and 1 possible use \(--possible lists them\)\./s,
  );
  expect([text, await printed('--possible')].map((one) => one.includes('b.js:1:31: possible HIGH FLASH'))).toEqual([
    false,
    true,
  ]);
  for (const format of ['text', 'github', 'sarif'])
    expect(await printed('--format', format)).toMatch(
      /only confirmed uses.* withheld \(1\): FLASH.*cannot be read \(1\): page\.astro.*1 possible use/s,
    );
  const { results } = JSON.parse(await printed('--format', 'sarif')).runs[0];
  expect(results.map(({ properties, message }) => [properties.basis, message.text.includes('Precision')])).toEqual([
    ...Array(4).fill(['confirmed', false]),
    ['pattern', true],
  ]);
});

test('--rule applies some rules, and --patterns-only asks no resolver', async () => {
  const { project } = await measured({ every_use: true });
  expect(Object.keys((await checked(project, '--rule', 'FLASH')).counts)).toEqual(['FLASH']);
  await project.refuses(() => project.cli('check', 'src', '--rule', 'FLESH'), 'USAGE');
  await project.refuses(() => project.cli('check', 'src', '--rule', 'SPIN', '--write-baseline', 'b.json'), 'USAGE');
  const result = await checked(project, '--patterns-only');
  expect(basesOf(result.findings)).toEqual(['SPIN a.js:2 pattern', 'SPIN a.js:4 pattern', 'SPIN b.js:1 pattern']);
  expect(result).toMatchObject({
    patterns_only: true,
    resolvers: [],
    withheld: [{ id: 'FLASH', applied_by_symbols: false }],
  });
});

test('an unmeasured rule fails only on what is confirmed', async () => {
  const folder = await sealedOn(
    'guide.md',
    { 'guide.md': GUIDE },
    { 'a.js': 'const widget = { flash() {} };\nwidget.flash();', 'b.js': OPEN },
  );
  expect(await checked(folder)).toMatchObject({
    ok: true,
    findings: [],
    possible: [{ file: 'b.js' }, { file: 'b.js' }],
  });
});

test('a hit that was judged false is not reported while its line and context stand', async () => {
  const code = `${lines(9, (index) => `widget.spin(${index});`)}a();\ntop.spin();\nb();\nc();\nd();\n`;
  const project = await Project.sealed({ files: { 'code/spin.js': code } });
  const isReported = async (text) => {
    project.write('code/spin.js', text);
    return (await project.cli('check')).stdout.includes('top.spin');
  };
  expect([
    await isReported(`// moved\n${code}more();\n`),
    await isReported(code.replace('a();', 'top = widget;')),
  ]).toEqual([false, true]);
});

const PYTHON = {
  'guide.md': '# Widget 2 for Python\n## Removed\n- `widget.Inf` is removed.\n- `widget.NaN` is removed.\n',
};

test('editing an import does not make its other names new to a baseline', async () => {
  const folder = await sealedOn('guide.md', PYTHON, { 'a.py': 'from widget import Inf, NaN\nInf\n' });
  await done(folder.cli('check', 'src', '--write-baseline', 'base.json'));
  folder.write('src/a.py', 'from widget import (\n  nan,\n  Inf,\n)\nInf\n-Inf\n');
  expect(await checked(folder, '--baseline', 'base.json')).toMatchObject({
    findings: [{ line: 6 }],
    baseline: { known: 2, gone: 1 },
  });
  expect((await checked(folder, '--baseline', 'base.json', '--rule', 'WIDGET_INF_REMOVED')).baseline.gone).toBe(0);
});

test("a baseline or a comment that names the first line of an import still covers the name's own line", async () => {
  const code = {
    'a.py': 'from widget import (a,\n  Inf)\n',
    'b.py':
      '# ruleseal-ignore WIDGET_INF_REMOVED: later\nfrom widget import (a,\n  Inf)\nInf  # ruleseal-ignore WIDGET_INF_REMOVED: later\n',
  };
  const folder = await sealedOn('guide.md', PYTHON, code);
  const entry = { file: 'a.py', rule_id: 'WIDGET_INF_REMOVED', line_hash: h16('from widget import (a,'), count: 1 };
  folder.write('base.json', { schema_version: 1, baseline: [entry] });
  expect(await checked(folder, '--baseline', 'base.json')).toMatchObject({
    ok: true,
    baseline: { known: 1 },
    ignored: [{ line: 3 }, { line: 4 }],
  });
});

test('--since sees changes in files that only a resolver reads', async () => {
  const component = (...calls) => `<script>\nimport widget from 'widget';\n${calls.join('\n')}\n</script>\n`;
  const folder = await sealedOn('guide.md', { 'guide.md': GUIDE }, { 'C.vue': component('widget.spin(1);') });

  commitAll(folder);
  folder.write('src/C.vue', component('widget.spin(1);', 'widget.spin(2);'));
  expect(placesOf((await checked(folder, '--since', 'HEAD')).findings)).toEqual(['C.vue:4']);
});

test("the run's module aliases travel with the seal", async () => {
  const project = await Project.fetched({ config: { module_aliases: { widget: ['fast-widget'] } } });
  project.write(TMP, [project.spin({ symbols: symbolOf('spin'), every_use: true })]);
  await done(project.on('run', '--agent', 'builtin'));
  project.remove('artifacts/00-run-config.json');
  project.write('src/a.js', "require('fast-widget').spin();");
  expect(placesOf((await checked(project)).findings)).toEqual(['a.js:1']);
});

test('every_use needs symbols, and a keyword must stand in the cited lines', async () => {
  const project = await Project.fetched();
  expect((await project.writeRules([project.spin({ every_use: true })])).codes).toEqual(['RULE_INVALID']);
  const symbols = [{ ...symbolOf('spin')[0], keyword: 'speed' }];
  expect((await project.writeRules([project.spin({ symbols })])).codes).toEqual(['EVIDENCE_SYMBOL_NOT_FOUND']);
});
