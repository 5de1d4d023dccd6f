import { beforeEach, expect, test, vi } from 'vitest';
import { reader } from '../support/half-read.js';
import { KEY, verdictOn } from '../support/model.js';
import { below } from '../support/packages.js';
import { done } from '../support/project.js';
import { marked, Upgrade } from '../support/upgrade.js';

beforeEach(() => void vi.stubEnv('ANTHROPIC_API_KEY', KEY));

const OLD = `export interface Yarn { ply: number | string } export interface Spool { size: number | string }
  export declare function measure(of: Yarn): number;
  export declare function weigh(): number;
  export declare function tint(hue: string | number): void;
  export declare function spin(yarn: Yarn, way: 'in' | 'out'): Yarn[];
  export declare function widen(to: number): string | undefined;
  export declare function open(): { row(at: number): void };`;
const NEW = `export interface Thread { ply: number | string } export type Yarn = Thread; export interface Spool { size: number }
  export declare function measure(of: Yarn): Promise<number>;
  export declare function weigh(): string;
  export declare function tint(hue: string): void;
  export declare function spin(thread: Thread,
    way: "out" | "in"): Array<Thread>;
  export declare function widen(to: number | string, more?: boolean): string;`;
const CODE = `import { measure, spin, tint, widen } from 'loom';
  const size = measure({ ply: 1 }); // gone
  tint('red'); spin({ ply: 1 }, 'in'); widen(size);`;

const retypedIn = (text: string) => [...text.matchAll(/`loom\.(\S+)` has another type/g)].map(([, name]) => name);
const symbol = (name: string) => ({ language: 'javascript', module: 'loom', name });
const lineOf = (text: string, words: string) =>
  Number.parseInt(text.split('\n').find((line) => line.includes(words)) ?? '', 10);
const judge = ({ hits }) => ({ verdicts: hits.map((hit) => verdictOn(hit, /^\s*[\w]/.test(hit.line_text))) });
const findingsIn = async (project: Upgrade) =>
  JSON.parse((await project.cli('check', 'src', '--format', 'json')).stdout).findings;

test('a type that has changed gives no rule, and a model reads it if the code uses the name', async () => {
  const project = await Upgrade.sealed(OLD, NEW, CODE);
  expect(retypedIn(project.difference).sort()).toEqual(['Spool.size', 'measure', 'tint']);
  expect(await project.found()).toEqual([]);

  const rule = {
    category: 'BEHAVIOR_CHANGE',
    severity: 'HIGH',
    name: 'measure gives a promise',
    symbols: [symbol('measure')],
    shapes: [{ language: 'javascript', rule: { pattern: '$API($$$)' } }],
    examples: { match: ['measure(a)'] },
  };
  const model = await reader({
    judge,
    extract: ({ text }) => ({ rules: [{ ...rule, first_line: lineOf(text, 'loom.measure') }] }),
  });
  await done(project.run(...model.flags));
  expect(model.inputs('extract').map(({ text }) => retypedIn(text))).toEqual([['measure', 'tint']]);
  expect(await project.found()).toEqual(marked(CODE));
  await done(project.cli('verify', '--run-config', 'artifacts/00-run-config.json'));
});

test.each([[{ rule: { pattern: '$F($A)' }, from: { F: '$API().row' } }], [{ rule: { pattern: 'row($A)' } }]])(
  "a guide's shape for what a removed function gave joins that function's rule: %j",
  async (shape) => {
    const code = `import { open } from 'loom';\nconst { row } = open(); // gone\n${'row(1); // gone\n'.repeat(9)}`;
    const project = Upgrade.create(OLD, NEW, code, {
      'guide.md': '# Loom 2\n\nYou can no longer open a loom and row.\n',
    });
    const rule = {
      first_line: 3,
      category: 'API_REMOVAL',
      name: 'open is gone',
      every_use: true,
      symbols: [symbol('open')],
      shapes: [shape, { rule: { pattern: '$API()' } }].map((one) => ({ language: 'javascript', ...one })),
      examples: { match: ['const { row } = open(); row(1)'] },
    };
    const model = await reader({ judge, extract: () => ({ rules: [rule] }) });
    await done(project.run('--source', 'guide.md', ...model.flags));
    expect((await findingsIn(project)).map(({ rule_id }) => rule_id)).toEqual(Array(11).fill('LOOM_OPEN_REMOVED'));
  },
);

test("the old version's warning about an argument that is required now is advice, and may give a rewrite", async () => {
  const oven = (parameters: string, body: string) =>
    `import warnings\ndef LOW(): ...\nclass Oven:\n    def __init__(self, ${parameters}):\n${body}`;
  const warning = (name: string, words: string) =>
    `        if ${name} is None:\n            warnings.warn("${words}", FutureWarning)\n            ${name} = LOW\n`;
  const fire = (parameters: string, body: string) => `def fire(${parameters}):\n${body}`;
  const project = new Upgrade({
    ...below('.venv/lib/python3.11/site-packages/kiln', {
      '__init__.py':
        oven('pot, heat=None', warning('heat', 'Give heat, such as kiln.LOW.')) +
        fire('fan=None', warning('fan', 'Choose a fan.')),
    }),
    ...below('next/kiln', { '__init__.py': oven('pot, heat', '        pass\n') + fire('fan', '    pass\n') }),
    'src/a.py': 'from kiln import Oven, fire\nOven(1)\nOven(1, 2)\nfire()\n',
  });
  await done(project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src'));
  expect(project.difference).toContain('New: `def __init__(self, pot, heat)`');
  expect((await findingsIn(project)).map(({ advice }) => advice)).toEqual([
    'Pass `kiln.LOW` as `heat`. Without `heat`, the old version warns: Give heat, such as kiln.LOW.',
    'Without `fan`, the old version warns: Choose a fan.',
  ]);
  await project.cli('check', 'src', '--fix', '--unsafe-fixes');
  expect(project.read('src/a.py')).toMatch(/import .*LOW.*\nOven\(1, heat=LOW\)\nOven\(1, 2\)\nfire\(\)\n$/s);
});

test.each([
  ['LOOM_CUT_ARGUMENTS_CHANGED', {}, { match: ['cut(1)'] }],
  ['CUT_WHOLE', { rewrite: '$API()' }, { rewrites: [{ before: 'cut(1)', after: 'cut()' }] }],
])("a call that a guide's shape and the versions both find is one finding, of %s", async (id, mend, examples) => {
  const declare = (parameters: string) => `export declare function cut(${parameters}): void;`;
  const code = `import { cut } from 'loom';\n${'cut(1);\n'.repeat(9)}`;
  const project = Upgrade.create(declare('at?: number'), declare(''), code, {
    'guide.md': '# Loom 2\n\nYou can no longer say where to cut.\n',
  });
  const shapes = [{ language: 'javascript', rule: { pattern: '$API($A)' }, ...mend }];
  const rule = {
    first_line: 3,
    category: 'API_REMOVAL',
    name: 'cut whole',
    symbols: [symbol('cut')],
    shapes,
    examples,
  };
  const model = await reader({
    judge: ({ hits }) => ({
      verdicts: judge({ hits }).verdicts.map((one, at) => ({
        ...one,
        rewrite: hits[at].edit && (hits[at].edit.diff.at(-1).endsWith(';') ? 'RIGHT' : 'WRONG'),
      })),
    }),
    extract: ({ source }) => ({ rules: source === 'guide.md' ? [rule] : [] }),
  });
  await done(project.run('--source', 'guide.md', ...model.flags));
  expect(project.rules).toHaveLength(2);
  expect((await findingsIn(project)).map(({ rule_id }) => rule_id)).toEqual(Array(9).fill(id));
});
