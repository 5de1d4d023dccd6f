import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { Review } from '../../src/compile/commands/review.js';
import { KEY, proposal, standIn } from '../support/model.js';
import { below } from '../support/packages.js';
import { CONFIG, done } from '../support/project.js';
import { Upgrade } from '../support/upgrade.js';

beforeEach(() => void vi.stubEnv('ANTHROPIC_API_KEY', KEY));

const INPUT = 'artifacts/01-extracted-rules.tmp.json';
const WARN = 'warnings.warn("It will go.", DeprecationWarning)';
const OLD = {
  '__init__.py': `from kiln.heat import fire, bake
def rest(): ...
def glaze(pot, thick=False, wet=False): ...
def soak(): ...
def vent(): ...
class Oven:
    def load(self): ...
class BigOven(Oven): ...
`,
  'heat.py': 'def fire(): ...\ndef bake(): ...\n',
  'magic.py': `import warnings\ndef spell():\n    ${WARN}\ndef charm(): ...\n`,
};
const NEW = {
  '__init__.py': `import warnings
from kiln.heat import bake
def rest(): ...
def glaze(pot, wet=False): ...
def soak():
    ${WARN}
class Oven: ...
class BigOven(Oven): ...
`,
  'heat.py': 'def bake(): ...\n',
  'magic.py': 'import importlib\ndef __getattr__(name):\n    return importlib.import_module(name)\n',
};
const CODE = 'import kiln\nkiln.fire()\nkiln.rest()\nkiln.soak()\nkiln.vent()\n';

const guideWith = (...lines) => ['# Upgrading kiln for Python', '', ...lines, ''].join('\n');
const removed = (...items) => guideWith('## Removed', '', ...items.map((item) => `- ${item}`));

function projectWith(guide) {
  const installed = below('.venv/lib/python3.11/site-packages/kiln', OLD);
  return new Upgrade({ ...installed, ...below('next/kiln', NEW), 'src/a.py': CODE, 'guide.md': guide });
}
const run = (project, ...args) => project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src', ...args);
async function sealed(guide, ...args) {
  const project = projectWith(guide);
  await done(run(project, '--source', 'guide.md', ...args));
  return project;
}

const rulesAbout = ({ rules }, name) =>
  rules.filter(({ symbols = [] }) => symbols.some((one) => (one.keyword ?? one.name)?.split('.').at(-1) === name));
const sourcesOf = ({ evidence_text }) => [...new Set(evidence_text.map(({ source_label }) => source_label))];
const mapOfGuide = (project) =>
  project.json('artifacts/01-evidence-map.json').entries.find(({ source_label }) => source_label === 'guide');
const reasonsIn = (project) => mapOfGuide(project).rejected_candidates.map(({ reason }) => reason);
const outcomesIn = (project) =>
  mapOfGuide(project).source_entries.flatMap(({ outcome, passage }) =>
    passage && outcome === 'set_aside' ? [] : outcome,
  );

const FIRE_AND_REST = removed(
  '`kiln.heat.fire()` was removed. Use `kiln.heat.bake()` instead.',
  '`kiln.rest()` was removed.',
);

function expectJoined(project) {
  const [rule, ...others] = rulesAbout(project, 'fire');
  expect(others).toEqual([]);
  expect(sourcesOf(rule)).toHaveLength(2);
  expect(rule).toMatchObject({ severity: 'HIGH', replacement: { symbol: { name: 'bake' } } });
  expect(rulesAbout(project, 'rest')).toEqual([]);
  expect(reasonsIn(project)).toContain('The new version still has kiln.rest.');
  expect(outcomesIn(project)).not.toContain('unread');
}

test('a change has one rule with both citations, and a name that stays has none', async () => {
  const project = await sealed(FIRE_AND_REST);
  expectJoined(project);
  expect(outcomesIn(project)).toEqual(['rules', 'set_aside']);
  expect(await project.found()).toEqual(['kiln.fire()', 'kiln.vent()']);

  project.remove('next');
  vi.stubEnv('RULESEAL_CACHE_DIR', project.path('no-cache'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const before = project.snapshot('artifacts');
  expect((await done(project.cli('verify'))).stderr).not.toContain('RULES_CHANGED');
  expect(JSON.parse((await project.cli('status', '--json')).stdout).phase).toBe('SEALED');
  expect(project.snapshot('artifacts')).toEqual(before);
});

test.each([
  ['the guide', ['--upgrade', 'next/kiln']],
  ['the versions', ['--source', 'guide.md']],
])('%s can be added later, and the join lasts when the guide changes', async (_, first) => {
  const project = projectWith(FIRE_AND_REST);
  await done(project.cli('run', '--workspace', 'src', '--on-reject', 'withhold', ...first));
  await done(run(project, '--source', 'guide.md'));
  expectJoined(project);
  project.write('guide.md', FIRE_AND_REST.replace('## Removed', 'Welcome.\n\n## Removed'));
  await done(project.cli('run', '--remeasure'));
  expectJoined(project);
  await done(project.cli('verify'));
});

test('the versions decide between removed and deprecated', async () => {
  const guide = `${removed('`kiln.soak()` was removed.')}\n## Deprecated\n\n- \`kiln.vent()\` is deprecated.\n- \`kiln.rest()\` is deprecated.\n`;
  const project = await sealed(guide);
  const describe = (name) => rulesAbout(project, name).map((rule) => [rule.category, sourcesOf(rule).length]);
  expect(describe('soak')).toEqual([['DEPRECATION', 2]]);
  expect(describe('vent')).toEqual([['API_REMOVAL', 2]]);
  expect(describe('rest')).toEqual([['DEPRECATION', 1]]);
});

test('a name that the new version may have, without showing it, is not overruled', async () => {
  const project = await sealed(removed('`kiln.magic.spell()` was removed. Use `kiln.magic.charm()` instead.'));
  expect(project.difference).not.toContain('spell` is removed');
  const removals = rulesAbout(project, 'spell').filter(({ severity }) => severity === 'HIGH');
  expect(removals).toMatchObject([{ replacement: { symbol: { name: 'charm' } } }]);
  project.write('src/a.py', 'import kiln.magic\nkiln.magic.spell()\n');
  const { findings } = JSON.parse((await project.cli('check', 'src', '--json')).stdout);
  expect(findings).toMatchObject([{ line: 2, rule_id: removals[0].id }]);
});

test('no replacement names what the new version lacks', async () => {
  const project = await sealed(removed('`kiln.vent()` was removed. Use `kiln.fire()` instead.'));
  expect(rulesAbout(project, 'vent').map(({ replacement }) => replacement)).toEqual([undefined]);
  expect(reasonsIn(project).join()).toContain('The new version lacks kiln.fire');
});

const symbol = (name, rest = {}) => ({ language: 'python', module: 'kiln', name, ...rest });
const PROSE = guideWith(
  'We took fire out, so call bake in its place.',
  'Nor will you find rest any longer.',
  'A BigOven can no longer load.',
  'You cannot glaze with thick or with wet now.',
);
const [FIRE, REST] = [
  proposal('fire', 3, 'We took fire out', {
    symbols: [symbol('fire', { module: 'kiln.heat' })],
    every_use: true,
    replacement: { advice: 'call bake in its place', symbol: symbol('bake', { module: 'kiln.heat' }) },
  }),
  proposal('rest', 4, 'Nor will you find rest', { symbols: [symbol('rest')], every_use: true }),
];

test("a model's rules are joined and overruled too", async () => {
  const api = await standIn({ extract: () => ({ rules: [FIRE, REST], skipped: [] }) });
  const project = await sealed(PROSE, '--agent', 'anthropic', '--base-url', api.url);
  expectJoined(project);
  expect(rulesAbout(project, 'fire')[0].replacement.advice).toBe('call bake in its place');
});

async function withRulesByHand(rules) {
  const project = projectWith(PROSE);
  await run(project, '--source', 'guide.md');
  const { content_hash } = project.json('artifacts/01-source-index.json').sources.find((one) => !one.versions);
  const basics = {
    severity: 'HIGH',
    category: 'API_REMOVAL',
    confidence: 1,
    fix_strategy: 'recipe:x',
    every_use: true,
  };
  const complete = ([line, symbols, rest], index) => {
    const evidence = { evidence_ref: `guide::lines ${line}`, evidence_hash: content_hash };
    return { id: `OWN_${index}_REMOVED`, name: 'It is gone', ...basics, ...evidence, symbols, ...rest };
  };
  project.edit(INPUT, (input) => input.rules.push(...rules.map(complete)));
  await done(project.cli('run'));
  return project;
}

test('a rule of the rules input is joined under an inherited name, and loses only the symbols that stay', async () => {
  const project = await withRulesByHand([
    [5, [symbol('BigOven.load')]],
    [6, [symbol('glaze', { keyword: 'thick' }), symbol('glaze', { keyword: 'wet' })]],
  ]);
  expect(rulesAbout(project, 'load').map(({ joins }) => joins)).toEqual([['OWN_0_REMOVED']]);
  expect(rulesAbout(project, 'thick').map(({ joins }) => joins)).toEqual([['OWN_1_REMOVED']]);
  expect(rulesAbout(project, 'wet')).toEqual([]);
  await done(project.cli('verify'));
});

test('an entry whose only rule is overruled counts as read', async () => {
  const project = await withRulesByHand([[4, [symbol('rest')]]]);
  expect(mapOfGuide(project).source_entries).toContainEqual(
    expect.objectContaining({ outcome: 'set_aside', reason: 'The new version still has kiln.rest.' }),
  );
});

test("dropping a joined rule drops the guide's too", async () => {
  const project = projectWith(FIRE_AND_REST);
  project.write('src/b.py', 'import kiln\ndef turn(wheel):\n    wheel.kiln.fire()\n');
  await done(run(project, '--source', 'guide.md'));
  const [{ id }] = rulesAbout(project, 'fire');
  const review = new Review({ cwd: project.root, runConfig: CONFIG, ruleIds: [id] });
  const [shown] = (await review.list()).cases;
  await review.drop(shown, { approved_by: 'reviewer', reason: 'Our own copy of the package keeps it.' });
  await done(project.cli('run'));
  expect(rulesAbout(project, 'fire')).toEqual([]);
});

test('in TypeScript, a member is matched through a type that inherits it, and an option through its function', async () => {
  const types = (member, option) => `export interface Frame { ${member} oil(): void }
export interface Loom extends Frame { size: number }
export function weave(options: { ${option} tight?: boolean }): Loom;`;
  const guide = '# Upgrading loom\n\nA Loom can no longer tilt or oil, and weave takes neither loose nor tight.\n';
  const project = Upgrade.create(types('tilt(): void;', 'loose?: boolean;'), types('', ''), '', { 'guide.md': guide });
  const about = (name, keyword?) =>
    proposal(keyword ?? name.split('.')[1], 3, 'can no longer tilt', {
      symbols: [{ language: 'typescript', module: 'loom', name, keyword }],
      every_use: true,
    });
  const rules = [about('Loom.tilt'), about('Loom.oil'), about('weave', 'loose'), about('weave', 'tight')];
  const api = await standIn({ extract: () => ({ rules, skipped: [] }) });
  await done(project.run('--source', 'guide.md', '--agent', 'anthropic', '--base-url', api.url));
  expect(project.rules.map((rule) => sourcesOf(rule).length)).toEqual([2, 2]);
  expect(reasonsIn(project)).toEqual([
    'The new version still has loom.Loom.oil.',
    'The new version still has loom.weave(tight).',
  ]);
});
