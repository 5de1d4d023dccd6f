import { describe, expect, test } from 'vitest';
import { WorkCount } from '../../src/check/work-count.js';
import { fix, withChanges } from '../support/fixing.js';
import { halfRead, START } from '../support/half-read.js';
import { done, Project, TMP } from '../support/project.js';
import { SPIN_GUIDE, SPIN_ID, USE, Widget } from '../support/widget.js';

const checked = async (folder, ...args) => JSON.parse((await folder.cli('check', 'src', '--json', ...args)).stdout);
const printed = async (folder, ...args) => (await folder.cli('check', 'src', ...args)).stdout;
const listFolded = ({ findings }) =>
  findings.flatMap(({ file, line, import_line }) => (import_line ? `${file}:${line} under ${import_line}` : []));

describe('a use that its import mends', () => {
  const PYTHON = {
    'alias.py': 'from widget import spin as _\n_(1)\n_(2)\n',
    'moved.py': 'import widget\nfrom widget import Dial\nDial()\nwidget.Dial()\nDial(widget.Dial)\n',
    'renamed.py': 'from widget import spin\nspin()\n',
    'member.py': 'from widget import utc as zone\nprint(zone)\n',
  };
  const CHANGES = [
    ['widget:spin', 'widget:rotate'],
    ['widget:Dial', 'widget.parts:Dial'],
    ['widget:utc', 'datetime:timezone.utc'],
  ];

  test('is folded under it in the text, and stays in the JSON', async () => {
    const folder = await withChanges('python', CHANGES, PYTHON);
    const result = await checked(folder);
    expect(listFolded(result)).toEqual(['alias.py:2 under 1', 'alias.py:3 under 1', 'moved.py:3 under 2']);
    expect([result.findings.length, result.work.lines.total]).toEqual([11, 8]);
    const text = await printed(folder);
    expect(text).toContain('Mending this import also mends 2 uses, on lines 2, 3.');
    expect(text).not.toContain('alias.py:2:');
    expect(text).toContain('They need edits on 8 lines.');

    await fix(folder);
    expect(folder.read('src/alias.py')).toBe('from widget import rotate as _\n_(1)\n_(2)\n');
  });

  test('is counted alike by run and check', async () => {
    const folder = await Widget.sealed({
      'guide.md': SPIN_GUIDE.replace('Call `rotate` instead', 'Renamed to `rotate`'),
      'src/alias.js': "import { spin as turn } from 'widget';\nturn(1);\nturn(2);\n",
    });
    const { work } = await checked(folder);
    expect(work.lines).toMatchObject({ total: 2, fix: 2 });
    expect(JSON.parse((await folder.cli('status', '--json')).stdout).work).toEqual(work);
    expect((await folder.cli('status')).stdout).toContain('Next: ruleseal check src --fix\n');
  });

  test('and a line that two rules find is one line for both', async () => {
    const folder = await Widget.sealed({
      'guide.md': '# Upgrading widget for JavaScript\n## Removed\n- `widget.spin()`\n- `widget.flash()`\n',
      'src/app.js': "import * as widget from 'widget';\nwidget.spin(widget.flash());\nwidget.flash();\n",
    });
    const { work } = await checked(folder);
    expect(work.lines.total).toBe(2);
    expect(JSON.parse((await folder.cli('status', '--json')).stdout).work).toEqual(work);
  });

  test('stands for itself if the import is not reported', async () => {
    const folder = await withChanges('python', CHANGES, { 'a.py': 'from widget import spin as _\n_(1)\n' });
    await done(folder.cli('check', 'src', '--write-baseline', 'base.json'));
    folder.write('src/a.py', 'from widget import spin as _\n_(1)\n_(2)\n');
    const text = await printed(folder, '--baseline', 'base.json');
    expect(text).toMatch(/^a\.py:3:1: .*Breaks: 1 line\n/s);
  });

  test.each([
    ['javascript', ['widget:spin', 'widget:rotate'], 'a.js', "import { spin as turn } from 'widget';\nturn();\n"],
    ['javascript', ['widget:spin', 'widget/motion:spin'], 'a.js', "const { spin } = require('widget');\nspin();\n"],
    ['java', ['old.parts.Dial', 'fresh.parts.Dial'], 'A.java', 'import old.parts.Dial;\nclass A { Dial dial; }\n'],
  ])('is known in %s, for %j', async (language, change, name, code) => {
    const folder = await withChanges(language, [change], { [name]: code });
    expect(listFolded(await checked(folder))).toEqual([`${name}:2 under 1`]);
  });
});

test('a line with two retired names is one line, and goes with the harder of them', async () => {
  const changes = [
    ['widget:spin', 'widget:rotate'],
    ['widget:flash', 'widget:blink', 'Use `blink` instead.'],
  ];
  const code = "import * as widget from 'widget';\nwidget.spin(widget.flash());\nwidget.spin();\n";
  const folder = await withChanges('javascript', changes, { 'a.js': code });
  expect((await checked(folder)).work.lines).toMatchObject({ total: 2, fix: 1, unsafe_fix: 1, by_hand: 0 });
});

test('a line that one rule confirms is no possible use of another rule about that name', async () => {
  const guide = '# Upgrading for JavaScript\n## Removed\n- `widget.spin()`\n- `widget.flash()`\n';
  const project = await Project.fetched({
    files: { 'guide.md': guide, 'code/spin.js': "require('widget').spin(); other.flash();\nother.spin();\n" },
  });
  const rule = (id, name, line, pattern) =>
    project.rule(id, pattern, line, { symbols: [{ language: 'javascript', module: 'widget', name }], every_use: true });
  project.write(TMP, [
    rule('SPIN', 'spin', '3', '\\.spin\\('),
    rule('DIAL', 'Dial.spin', '3', 'other\\.spin\\(|\\)\\.spin\\(|flash'),
    rule('FLASH', 'flash', '4', 'other\\.flash\\('),
  ]);
  await done(project.on('run', '--agent', 'builtin', '--on-reject', 'withhold'));
  project.write('code/spin.js', "require('widget').spin(other.spin()); other.flash();\nother.spin();\n");
  const { possible } = JSON.parse((await project.cli('check', 'code/spin.js', '--json')).stdout);
  const listed = possible.map(({ rule_id, line }) => `${rule_id}:${line}`);
  expect(listed).toEqual(expect.arrayContaining(['FLASH:1', 'DIAL:2']));
  expect(listed).not.toContain('DIAL:1');
});

test('each command names the next, until nothing is left', async () => {
  const changes = [
    ['widget:spin', 'widget:rotate'],
    ['widget:flash', 'widget:blink', 'Use `blink` instead.'],
  ];
  const folder = await withChanges('javascript', changes, {
    'a.js': "import * as widget from 'widget';\nwidget.spin();\nwidget.flash();\n",
    'maybe.js': 'never_spelled.spin();\n',
  });
  const steps = ['ruleseal status'];
  while (steps.length < 6) {
    const { stdout } = await folder.cli(...steps.at(-1).split(' ').slice(1));
    const next = /^Next: (.*)$/m.exec(stdout)?.[1];
    if (!next) break;
    steps.push(next);
  }
  expect(steps.slice(1)).toEqual([
    'ruleseal check src',
    'ruleseal check src --fix',
    'ruleseal check src --fix --unsafe-fixes',
    'ruleseal check src --possible',
  ]);
});

test('run tells what breaks from what is deprecated, and has no figures for a rule that rests on none', async () => {
  const folder = Widget.with({
    'guide.md': '# Upgrading widget for JavaScript\n## Removed\n- `widget.spin()`\n## Deprecated\n- `widget.flash()`\n',
    'src/app.js': `${USE}${USE}require('widget').flash();\n`,
    'src/own.js': `const widget = { spin() {} };\n${'widget.spin();\n'.repeat(12)}`,
  });
  const { stdout } = await done(folder.begin());
  expect(stdout).toMatch(/^Breaks: about 2 lines\n +2 +widget\.spin is removed.*\nOnly deprecated: about 1 line\n/);
  expect(stdout).toMatch(/For 1 rule, only confirmed uses count.*\nNext: ruleseal check src\n$/s);
  expect(stdout).not.toMatch(/REJECTED|Precision/);
  expect((await done(folder.cli('status', '--gate'))).stdout).toMatch(new RegExp(`${SPIN_ID} .*REJECTED`));
  expect(await printed(folder)).toMatch(/\nBreaks: 2 lines\n.*\nOnly deprecated: 1 line\n.*To mend: 3 by hand\./s);
});

test('run gives the figures that findings rest on, and says what was wrong with a withheld rule', async () => {
  const project = await Project.rejected();
  const { stdout } = await done(project.on('run', '--on-reject', 'withhold'));
  expect(stdout).toMatch(/SPIN +40 +20 +1\.00 +0\.84 to 1\.00 .*PASS/);
  expect(stdout).toMatch(/Withheld: FLASH, as its search was right on (?:none|only \d+) of the \d+ lines/);
  expect(stdout).toContain('check has no findings for a withheld rule');
});

test('check says that a paused run is waiting, and for what', async () => {
  const reading = halfRead();
  await done(reading.cli(...START), 1);
  const refused = await reading.cli('check', 'code');
  expect(refused.codes).toEqual(['SEAL_MISSING']);
  expect(refused.stderr).toMatch(/is waiting for entries to be read.*ruleseal status --run-config artifacts/);

  const noRules = halfRead({ 'guide.md': '# Upgrading\n## Breaking changes\nWidgets now start later.\n' });
  await done(noRules.cli(...START), 1);
  expect((await noRules.cli('check', 'code')).stderr).toMatch(/INPUT_NOT_FOUND.*is waiting/);
  expect((await (await Project.rejected()).cli('check', 'code')).stderr).toContain('is waiting for its rules');
});

test('the import of a moved module is as easy to mend as that of the name which it takes', () => {
  const ruleOf = (id) => {
    const symbol = { language: 'python', module: 'kiln.fresh', name: id === 'NAME' ? 'fire' : undefined };
    return {
      id,
      name: id,
      impact: 'breaks',
      replacement: { advice: '', symbol, relation: symbol.name ? 'same' : 'successor' },
    };
  };
  const found = (rule_id, line) => ({ rule_id, file: 'a.py', line, column: 1, uses: [{}] });
  const count = new WorkCount(ruleOf);
  count.add([found('MODULE', 1), found('NAME', 1), found('MODULE', 2)]);
  expect(count.total.lines).toMatchObject({ total: 2, fix: 1, unsafe_fix: 1 });
});
