import { readdirSync } from 'node:fs';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { toStrictSchema } from '../../src/agents/anthropic/schema.js';
import { toReadingTask } from '../../src/agents/model/reading-task.js';
import { entryOn, HALF_READ, halfRead, READER, reader, START } from '../support/half-read.js';
import { KEY, verdictOn } from '../support/model.js';
import { done, lines, MANIFEST, Project, REPORT } from '../support/project.js';
import { Upgrade } from '../support/upgrade.js';

beforeEach(() => void vi.stubEnv('ANTHROPIC_API_KEY', KEY));

const OPENING = HALF_READ.slice(0, HALF_READ.indexOf('- `widget.spin'));
/** The line of the first item. */
const FIRST = 9;
const projectWith = (items, code = '') =>
  halfRead({ 'guide.md': `${OPENING}${items}\n`, 'code/app.js': `const widget = require('widget');\n${code}` });
const symbol = (name) => ({ language: 'javascript', module: 'widget', name });
const rulesIn = (project) => project.json(MANIFEST).rules;
const skipping = (entries) => [{ lines: entries.map(({ first_line }) => first_line), reason: 'Not searchable.' }];

async function readWith(project, behaviour, ...args) {
  const model = await reader(behaviour);
  await done(project.cli(...START, ...model.flags, ...args));
  return model;
}

describe('a model writes only what code cannot derive', () => {
  test('symbols alone give a whole rule for each name', async () => {
    const project = projectWith('- Say goodbye to tint and shade, the pair of them.', 'widget.tint();\n');
    const rules = [
      { first_line: FIRST, category: 'API_REMOVAL', symbols: [symbol('tint'), symbol('shade')], id: null },
    ];
    await readWith(project, { extract: () => ({ rules }) });
    expect(rulesIn(project)).toMatchObject([
      { id: 'WIDGET_TINT_REMOVED', severity: 'HIGH', every_use: true, pattern_precision: { value: 1 } },
      { id: 'WIDGET_SHADE_REMOVED', name: 'widget.shade is removed' },
    ]);
    expect((await project.cli('check')).stdout).toContain('WIDGET_TINT_REMOVED');
  });

  test('the advice is the sentence that names the successor, and a deprecation is MEDIUM', async () => {
    const project = projectWith('- We frown on tint now. Reach for hue in its place. Thanks.');
    const replacement = { symbol: symbol('hue') };
    const rule = {
      first_line: FIRST,
      category: 'DEPRECATION',
      severity: 'LOW',
      symbols: [symbol('tint')],
      replacement,
    };
    await readWith(project, { extract: () => ({ rules: [rule] }) });
    expect(rulesIn(project)).toMatchObject([
      { severity: 'MEDIUM', replacement: { advice: 'Reach for hue in its place.' } },
    ]);
  });

  test('a rule for some uses needs patterns, and a repair shows only its entry', async () => {
    const project = projectWith('- Calling `paint` with a name.\n- Calling `stack` too early.');
    const rule = { first_line: FIRST, category: 'API_REMOVAL', symbols: [symbol('paint')], every_use: false };
    const extract = ({ refused, entries }) =>
      refused ? { rules: [], skipped: skipping(entries) } : { rules: [rule], skipped: skipping(entries.slice(1)) };
    const { inputs } = await readWith(project, { extract });
    const [, repair] = inputs('extract');
    expect(repair.refused[0].errors).toEqual([expect.stringContaining('It needs patterns')]);
    expect(repair.text).not.toContain('stack');
  });

  test("the schema keeps to the API's limit on optional fields", () => {
    const source = { label: 'guide', lines: [], format: 'markdown' };
    const { answer_schema } = toReadingTask(source, [], { sources: [], entries: [], rules: [] }).question;
    const countOptional = ({ properties = {}, required = [], items }) =>
      Object.keys(properties).length -
      required.length +
      [...Object.values(properties), ...(items ? [items] : [])].reduce((sum, one) => sum + countOptional(one), 0);
    expect(countOptional(toStrictSchema(answer_schema))).toBeLessThanOrEqual(24);
  });
});

describe("a model sees builtin's rules", () => {
  const ITEMS = '- `widget.spin()`\n- `widget.flash()`\n\n## Notes\n\nWhoever spun a widget will like twirl as well.';
  const extractWith = (answer) => () => ({ rules: [], ...answer });

  test('and may complete one, which lasts when the guide is read again', async () => {
    const project = projectWith(ITEMS);
    const completion = { id: 'WIDGET_SPIN_REMOVED', category: 'API_REMOVAL', first_line: FIRST + 5 };
    const rules = [{ ...completion, replacement: { symbol: symbol('twirl') } }];
    await readWith(project, { extract: extractWith({ rules }) });
    const expectCompleted = () =>
      expect(
        rulesIn(project)
          .map(({ id, replacement }) => [id, replacement?.symbol.name])
          .sort(),
      ).toEqual([
        ['WIDGET_FLASH_REMOVED', undefined],
        ['WIDGET_SPIN_REMOVED', 'twirl'],
      ]);
    expectCompleted();
    project.write('guide.md', `${project.read('guide.md')}\n<!-- a remark -->\n`);
    await done(project.on('run', '--remeasure', ...(await reader({ extract: extractWith({}) })).flags));
    expectCompleted();
  });

  test('and a removal of what builtin found deprecated makes one HIGH rule', async () => {
    const project = projectWith('- And now spin has left us for good.\n\n## Deprecated\n\n- `widget.spin()`');
    const rules = [{ first_line: FIRST, category: 'API_REMOVAL', symbols: [symbol('spin')] }];
    await readWith(project, { extract: extractWith({ rules }) });
    expect(rulesIn(project)).toMatchObject([{ id: 'WIDGET_SPIN_REMOVED', severity: 'HIGH', evidence_text: [{}, {}] }]);
  });

  test('and may contest one, which goes only if the second reading agrees', async () => {
    const project = projectWith(ITEMS);
    const contested = ['SPIN', 'FLASH'].map((name) => ({ id: `WIDGET_${name}_REMOVED`, reason: 'It only moved.' }));
    const support = ({ claims }) => ({
      checks: claims.map(({ number, symbols }) => ({ number, supported: symbols[0].name === 'flash' })),
    });
    await readWith(project, { extract: extractWith({ contested }), support });
    expect(rulesIn(project).map(({ id }) => id)).toEqual(['WIDGET_FLASH_REMOVED']);
    expect(entryOn(project, FIRST)).toMatchObject({
      outcome: 'set_aside',
      reason: expect.stringContaining('only moved'),
    });
    project.write('guide.md', `${project.read('guide.md')}\n<!-- a remark -->\n`);
    await done(project.on('run', '--remeasure', '--agent', 'builtin', '--on-reject', 'withhold'));
    expect(rulesIn(project).map(({ id }) => id)).toEqual(['WIDGET_FLASH_REMOVED']);
    await done(project.on('verify'));
  });
});

const listTasks = (project) =>
  [...project.read('artifacts/AWAITING_AGENT.md').matchAll(/read `(.+?)`, write `(.+?)`/g)].map(([, task, answer]) => {
    return { ...project.json(task), answer };
  });

test('entries that name something of the workspace come first, and an edit of the code does not change the tasks', async () => {
  const items = lines(120, (index) => `- Calling \`step${index}\` before the widget has been mounted.`);
  const project = projectWith(items, 'widget.step117();\n');
  await done(project.cli(...START, '--agent', 'handoff'), 1);
  const tasks = listTasks(project);
  expect(tasks[0].input.entries[0].first_line).toBe(FIRST + 117);
  project.write('code/app.js', 'start();\n');
  await done(project.on('run'), 1);
  expect(listTasks(project)).toEqual(tasks);
});

test('the rules that a task shows count towards its size', async () => {
  const project = projectWith(lines(400, (index) => `- \`widget.step${index}()\``));
  await done(project.cli(...START, '--agent', 'handoff'), 1);
  expect(listTasks(project).map(({ input }) => Object.keys(input.has_rules).length < 400)).toEqual([true, true]);
});

test('with --upgrade, a task shows what the versions found for its names', async () => {
  const types = (rest) => `export function weave(${rest}): void;`;
  const guide = '# Upgrading loom\n\nWe took spin out, and weave needs a yarn now.\n';
  const old = `${types('')} export function spin(): void; export function card(): void;`;
  const project = Upgrade.create(old, types('yarn: string'), '', { 'guide.md': guide });
  const { flags, inputs } = await reader();
  await done(project.run('--source', 'guide.md', ...flags));
  expect(inputs('extract')[0].versions_show).toEqual([
    '`loom.spin` is removed.',
    expect.stringMatching(/weave` takes other arguments.*New: .*yarn/),
  ]);
});

test('with --upgrade, a model sees the rule for a member whose type the guide does not name, and may complete it', async () => {
  const types = (member) => `export interface Job { ${member}: boolean; size: number } export function start(): Job;`;
  const guide = '# Upgrading loom\n\nWhoever asked a job for isBusy now asks for isWeaving.\n';
  const project = Upgrade.create(types('isBusy'), types('isWeaving'), '', { 'guide.md': guide });
  const replacement = { symbol: { language: 'javascript', module: 'loom', name: 'Job.isWeaving' } };
  const extract = ({ has_rules }) => ({
    rules: Object.keys(has_rules).map((id) => ({ id, first_line: 3, category: 'API_REMOVAL', replacement })),
  });
  const { flags, inputs } = await reader({ extract });
  await done(project.run('--source', 'guide.md', ...flags));
  expect(rulesIn(project)).toMatchObject([{ id: 'LOOM_JOB_ISBUSY_REMOVED', replacement }]);
  expect(inputs('support')[0].versions_show).toEqual([expect.stringContaining('isBusy')]);
  await done(project.run('--remeasure', ...flags));
  expect(rulesIn(project)).toMatchObject([{ id: 'LOOM_JOB_ISBUSY_REMOVED', replacement }]);
});

describe("with --upgrade, a rule of the versions'", () => {
  const ID = 'LOOM_SPIN_REMOVED';
  async function answer(given, contested: object[] = []) {
    const turn = 'export function turn(by: number): void;';
    const old = `/** @deprecated Go by way of turn with a number. */\nexport function spin(): void; ${turn}`;
    const guide = '# Upgrading loom\n\nWhoever liked spin() moves by 360 now.\n';
    const project = Upgrade.create(old, turn, '', { 'guide.md': guide });
    const rules = given.map((rest) => ({ id: ID, first_line: 3, category: 'API_REMOVAL', ...rest }));
    const { flags, inputs } = await reader({
      extract: () => ({ rules, contested, skipped: [{ lines: [3], reason: 'Covered.' }] }),
    });
    const { stderr } = await done(project.run('--source', 'guide.md', ...flags));
    return { rules: rulesIn(project), inputs, stderr };
  }

  test('shows its advice, and takes other advice', async () => {
    const { rules, inputs } = await answer([{ replacement: { advice: 'moves by 360 now' } }]);
    expect(inputs('extract')[0].has_rules[ID]).toContain('-> Go by way of turn');
    expect(rules).toMatchObject([{ id: ID, replacement: { advice: 'moves by 360 now' } }]);
  });

  const imports = { NEW: { language: 'javascript', module: 'loom', name: 'turn' } };
  const shapes = [{ language: 'javascript', rule: { pattern: '$API()' }, rewrite: '$NEW(360)', imports }];
  const examples = { rewrites: [{ before: 'spin()', after: 'turn(360)' }] };
  const whole = { name: 'spin', every_use: true, symbols: [{ language: 'javascript', module: 'loom', name: 'spin' }] };

  test.each([[{}], [whole]])('takes a rewrite with a name that only the versions give: %j', async (rest) => {
    const { rules, inputs } = await answer([{ shapes, examples, ...rest }]);
    expect(rules).toMatchObject([{ id: ID, shapes }]);
    expect(inputs('support')[0].versions_show).toContainEqual(expect.stringContaining('by way of turn'));
  });

  test('stays if it is contested, and the run says why', async () => {
    const { stderr } = await answer([], [{ id: ID, reason: 'It is still there.' }]);
    expect(stderr).toMatch(/Kept the contested rule LOOM_SPIN_REMOVED: .*two versions overrule/);
  });
});

test('a package without deprecations says so, and gives no task', async () => {
  const project = new Project({
    'pkg/package.json': { name: 'loom', version: '1.0.0' },
    'pkg/index.d.ts': lines(2000, (index) => `export function weave${index}(): void;`),
    'pkg/README.md': '# loom\n\nCall `weave1()` now.\n',
    'code/a.ts': '',
  });
  const { stderr } = await done(project.cli('run', '--source', 'pkg', '--workspace', 'code', '--agent', 'handoff'));
  expect(stderr).toContain('NO_DEPRECATIONS');
  expect(readdirSync(project.path('artifacts'))).not.toContain('01-tasks');
});

describe('an agent that is chosen for a sealed run', () => {
  const model = { ...READER, judge: ({ hits }) => ({ verdicts: hits.map((hit) => verdictOn(hit)) }) };

  test.each([[[]], [['--remeasure']]])(
    'judges what builtin could not, after resumes without flags %j',
    async (flags) => {
      const project = halfRead({
        'code/open.js': `function turn(widget) {\n${lines(3, (index) => `widget.spin(${index});`)}}`,
      });
      await done(project.cli(...START, '--on-reject', 'withhold'));
      let { exit } = await project.on('run', '--agent', 'handoff', ...flags);
      for (let pauses = 0; exit !== 0 && pauses < 5; pauses++) {
        for (const { kind, input, answer } of listTasks(project)) project.write(answer, model[kind](input));
        ({ exit } = await project.on('run'));
      }
      expect(exit).toBe(0);
      expect(project.json(REPORT).rules).toMatchObject({
        WIDGET_SPIN_REMOVED: { judged_by: { builtin: 1, handoff: 3 } },
        WIDGET_PAINT: { judged_by: { handoff: 1 } },
      });
    },
  );
});
