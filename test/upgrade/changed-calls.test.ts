import { expect, test } from 'vitest';
import { Folder } from '../support/folder.js';
import { below } from '../support/packages.js';
import { done } from '../support/project.js';
import { marked, Upgrade } from '../support/upgrade.js';

const OLD = `export declare function weave(warp: string, weft?: string): void;
  export declare function dye(tint: string, ...more: string[]): void;
  export declare function cut(): void; export declare function cut(from: number, to: number): void;
  export declare function wind<Yarn, Spool = string>(): void;
  export declare class Shuttle<Load> { constructor(size?: number); send(load?: Load): void }`;
const NEW = `export declare function weave(warp: string, weft: string): void;
  export declare function dye(tint: string, fast?: string): void;
  export declare function cut(): void;
  export declare function wind<Yarn>(): void;
  export declare class Shuttle<Load> { constructor(size: number); send(load: Load): void }`;
const CODE = `import { cut, dye, Shuttle, weave as make, wind } from 'loom';
  declare const both: [string, string];
  make('a' /* , 'b' */,); // gone
  make('a', 'b');
  make(...both);
  dye('a', 'b', 'c', 'd'); // gone
  dye('a', 'b');
  cut(1, 2); // gone
  cut();
  await wind<number, string>(); // gone
  wind<number>();
  new Shuttle(); // gone
  new Shuttle<void>(1).send();
  ({ cut(...all: number[]) {} }).cut(1, 2);`;

test('calls whose form the new version does not take are findings, and seal as unmeasured', async () => {
  const project = Upgrade.create(OLD, NEW, CODE);
  const { stdout, stderr } = await done(project.run());
  expect(stdout + stderr).not.toContain('JUDGE_NEEDED');
  expect(await project.found()).toEqual(marked(CODE));
  expect(project.rules).toHaveLength(5);
  for (const { every_use, pattern_precision } of project.rules)
    expect({ every_use, ...pattern_precision }).toMatchObject({
      every_use: undefined,
      status: 'UNJUDGED',
      value: null,
      true_positive: 0,
    });
  await done(project.cli('verify', '--run-config', 'artifacts/00-run-config.json'));
  expect((await project.cli('check', 'src')).stdout).toMatch(
    /weave no longer takes a call that passes 1 argument \(unmeasured\)/,
  );

  // A judge who is there is asked.
  expect((await project.run('--remeasure', '--agent', 'handoff')).stdout).toContain('AWAITING_AGENT');
});

test.each([
  [
    'an option or a prop that is required now',
    `export interface Setup { yarn: string; comb?: string } export interface Look { tint?: string; children?: string }
     export declare class Loom { constructor(setup: Setup); cut(at: number, how?: { blade?: string }): void }
     export declare const Cloth: (props: Look) => null;
     export declare function wind(setup: Setup): void; export declare function dye(look: Look, ...more: Look[]): void;
     export declare const Hem: { (props: Look): null; defaultProps: { tint: string } };`,
    `export interface Setup { yarn: string; comb: string } export interface Look { tint: string; children: string }
     export declare class Loom { constructor(setup: Setup); cut(at: number, how?: { blade: string; 'bl-2'?: 1 }): void }
     export declare const Cloth: (props: Look) => null;
     export declare function wind(setup: Setup | { yarn: string }): void;
     export declare function dye(look: Partial<Look>, ...more: Look[]): void;
     export declare const Hem: { (props: Look): null; defaultProps: { tint: string } };`,
    `import { Cloth, dye, Hem, Loom as Frame, wind } from 'loom';
     declare const comb: string, rest: { comb: string };
     const loom = new Frame({ yarn: 'comb' }); // gone
     new Frame({ yarn: '', combs: { comb } } /* comb */); // gone
     new Frame({ yarn: '', comb });
     new Frame({ yarn: '', "comb": '' });
     new Frame({ yarn: '', get comb() { return ''; } });
     new Frame({ yarn: '', ['co' + 'mb']: '' });
     new Frame({ yarn: '', ...rest });
     loom.cut(1, {}); // gone
     loom.cut(1);
     <Cloth />; // gone
     <Cloth key="tint">a</Cloth>; // gone
     <Cloth tint="red">a</Cloth>;
     <Cloth {...rest} />;
     <Hem>a</Hem>;
     wind({ yarn: '' });
     dye({});`,
  ],
  [
    'more options that are required now than a rule can have shapes',
    'export declare function wind(setup: { yarn?: string }): null; export declare const Reel: (props: { a?: 1; b?: 1 }) => null;',
    `export declare function wind(setup: { yarn?: string; ${Array.from({ length: 200 }, (_, at) => `key${at}: 1`).join('; ')} }): null;
     export declare const Reel: (props: { a: 1; b: 1 }) => null;`,
    `import { Reel, wind } from 'loom';
     wind({ key0: 1 }); // gone
     <Reel a={1} />; // gone
     <Reel a={1} b={1} />;
     Reel({ b: 1 }); // gone
     Reel({ a: 1, b: 1 });`,
  ],
  [
    'a use that breaks though its name is only deprecated',
    `export interface Row<Yarn> { at: number } export declare function dye(look: { tint?: string }): void;`,
    `/** @deprecated */ export interface Row { at: number }
     /** @deprecated */ export declare function dye(look: { tint: string }): void;`,
    `import { dye, type Row } from 'loom';
     let row: Row<string>; // gone
     let plain: Row;
     dye({}); // gone
     dye({ tint: 'red' });`,
  ],
  [
    'a callback that has given way to options',
    `type Done = (error?: Error) => void; interface Setup { fast?: boolean }
     export declare function weave(setup?: Setup): Promise<void>; export declare function weave(done: Done): void;
     export declare function dye(tint: string): void; export declare function dye(mix: () => string): void; export {};`,
    `export declare function weave(setup?: Record<string, any>): Promise<void>; export declare function dye(tint: unknown): void;`,
    `import { dye, weave } from 'loom';
     const done = () => {};
     weave(() => {}); // gone
     weave(done); // gone
     weave({ fast: true });
     dye(() => 'red');`,
  ],
  [
    'type arguments of a class or a type, wherever it is written',
    `export declare class Frame<Cloth> { size: number } export interface Row<Yarn, Knot = string> { at: number }
     export declare const Spool: <Yarn>() => void; export interface Spool<Yarn> { at: number }`,
    `export declare class Frame { size: number } export interface Row<Yarn> { at: number }
     export declare const Spool: () => void; export interface Spool<Yarn> { at: number }`,
    `import * as loom from 'loom'; import { Frame, type Row, Spool } from 'loom';
     let frame: Frame<string>; // gone
     let other: loom.Frame<string>; // gone
     new Frame<string>(); // gone
     class Wide extends Frame<string> {} // gone
     new Frame();
     let row: Row<string, number>; // gone
     interface Long extends Row<string, number> {} // gone
     let short: Row<string>;
     Spool<string>(); // gone
     let spool: Spool<string>;`,
  ],
  [
    'a type that needs type arguments now',
    `export declare namespace yarn { class Skein { size: number } } export interface Row<Yarn = string> { at: number }
     export interface Bolt { at: number }`,
    `export declare namespace yarn { class Skein<Fibre> { size: number } } export interface Row<Yarn> { at: number }
     export interface Bolt<Cloth = string> { at: number }`,
    `import { type Bolt, type Row, yarn } from 'loom';
     let skein: yarn.Skein; // gone
     let rows: Array<Row>; // gone
     interface Long extends Row {} // gone
     new yarn.Skein();
     let row: Row<string>;
     let bolt: Bolt;`,
  ],
  [
    'methods of one name in the types of a union, and a static one beside them',
    `export declare class Loom { cut(a: 1, b?: 2, c?: 3): void; static cut(a?: 1, b?: 2, c?: 3, d?: 4): void }
     export declare class Frame { cut(a: 1, b?: 2): void } export declare function open(): Loom | Frame;`,
    `export declare class Loom { cut(a: 1, b?: 2): void; static cut(a?: 1): void }
     export declare class Frame { cut(a: 1): void } export declare function open(): Loom | Frame;`,
    `import { Frame, Loom } from 'loom';
     new Loom().cut(1, 2, 3); // gone
     new Loom().cut(1, 2);
     Loom.cut(1, 2, 3, 4); // gone
     new Frame().cut(1, 2); // gone
     new Frame().cut(1);`,
  ],
  [
    'none where only a module that adds to the package has lost a call',
    {
      'index.d.ts': 'export interface Send { (load: 1): void } export declare const send: Send;',
      'more.d.ts': "import './index.js'; declare module './index.js' { interface Send { (later: () => 1): void } }",
    },
    'export interface Send { (load: 1): void } export declare const send: Send;',
    "import { send } from 'loom';\n(send as typeof send & ((later: () => 1) => void))(() => 1);",
  ],
])('finds %s', async (_kind, old, fresh, code) => {
  const project = await Upgrade.sealed(old, fresh, code);
  expect(await project.found()).toEqual(marked(code));
  expect(project.difference.includes('takes other arguments')).toBe(marked(code).length > 0);
});

test('a method keeps its calls if only one way to it now leads to another type', async () => {
  const loom = 'export interface Loom { row(at: number): void } export declare function open(): Loom;';
  const project = await Upgrade.sealed(
    `${loom} export declare function last(): Loom;`,
    `${loom} export declare function last(): { row(): void };`,
    "import { open } from 'loom';\nopen().row(1);",
  );
  expect(project.difference).toContain('takes other arguments');
  expect(await project.found()).toEqual([]);
});

test('a shape that builtin did not make is not sealed unjudged', async () => {
  const project = await Upgrade.sealed(OLD, NEW, CODE);
  const input = 'artifacts/01-extracted-rules.tmp.json';
  project.write(input, project.read(input).replace('"nthChild": 1', '"nthChild": "1"'));
  const { stderr } = await done(project.run('--remeasure'), 1);
  expect(stderr).toContain('JUDGE_NEEDED');
});

test('in Python, an argument may come by position or by name', async () => {
  const code = `import kiln
class Big(kiln.Oven): ...
kiln.fire(1)  # // gone
kiln.fire(1, slow=True)  # // gone
kiln.fire(1, 2)
kiln.fire(1, heat=2)
kiln.fire(1, **rest)
kiln.fire(*rest)
kiln.glaze(1, 2)  # // gone
kiln.glaze(1, wet=2)
Big()  # // gone
Big(size=1)
`;
  const project = new Upgrade({
    ...below('.venv/lib/python3.11/site-packages/kiln', {
      '__init__.py':
        'def fire(pot, heat=1, slow=False): ...\ndef glaze(pot, wet=0): ...\nclass Oven:\n    def __init__(self, size=1): ...\n',
    }),
    ...below('next/kiln', {
      '__init__.py':
        'def fire(pot, heat, slow=False): ...\ndef glaze(pot, *, wet=0): ...\nclass Oven:\n    def __init__(self, *, size): ...\n',
    }),
    'src/a.py': code,
  });
  await done(project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src'));
  expect(await project.found()).toEqual(marked(code));
});

test('advice that is an expression becomes a rewrite, and every use is still found', async () => {
  const project = new Folder({
    'node_modules/loom/package.json': { name: 'loom', version: '1.0.0', types: 'index.d.ts' },
    'node_modules/loom/index.d.ts': `/** @deprecated Use {@link paint} instead: \`paint(() => colour)\` */
export declare function paintAll(tint: unknown, coats?: number): void;
export declare function paint(pick: () => unknown): void;\n`,
    'src/a.ts':
      "import { paintAll } from 'loom';\npaintAll({ red: 1 });\npaintAll('red', 2);\npaintAll(Math.random());\n",
  });
  await done(project.cli('run', '--source', 'node_modules/loom/index.d.ts', '--workspace', 'src'));
  const { findings } = JSON.parse((await project.cli('check', 'src', '--format', 'json')).stdout);
  expect(findings.map(({ line, basis }) => `${line} ${basis}`)).toEqual(
    [1, 2, 3, 4].map((line) => `${line} confirmed`),
  );
  const exported = await done(project.cli('export', '--to', 'semgrep'));
  expect(exported.stdout).toMatch(/pattern-regex.*paintAll/s);
  expect(exported.stderr).toMatch(/flagged.*cannot carry its rewrite/);
  const { stdout } = await project.cli('check', 'src', '--fix', '--unsafe-fixes');
  expect(project.read('src/a.ts')).toContain(
    "paint(() => ({ red: 1 }));\npaintAll('red', 2);\npaintAll(Math.random());",
  );
  expect(stdout).toContain('would put off an expression that has effects');
});

test('a call that reaches one constructor by two bases is one finding', async () => {
  const classes = (star) => ({
    '__init__.py': `class Oven:\n    def __init__(self, ${star}size=1): ...\nclass Big(Oven): ...\n`,
  });
  const project = new Upgrade({
    ...below('.venv/lib/python3.11/site-packages/kiln', classes('')),
    ...below('next/kiln', classes('*, ')),
    'src/a.py': 'import kiln\nclass Mine(kiln.Oven): ...\nclass Both(Mine, kiln.Big): ...\nBoth(1), kiln.Big(2)\n',
  });
  await done(project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src'));
  const { findings } = JSON.parse((await project.cli('check', 'src', '--format', 'json')).stdout);
  expect(findings.map(({ column }) => column)).toEqual([1, 15]);
});
