import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkForAgent } from '../../src/cli/mcp-check.js';
import { check } from '../../src/index.js';
import { ROOT } from '../support/folder.js';
import { commitAll } from '../support/git.js';
import { below } from '../support/packages.js';
import { CONFIG, done } from '../support/project.js';
import { testWith } from '../support/tools.js';
import { release, Upgrade } from '../support/upgrade.js';

const withTy = testWith('ty', spawnSync('ty', ['--version']).status === 0);
const withJdk = testWith('a JDK', spawnSync('javac', ['-version']).status === 0);

const tryOut = (project, options = {}) => check({ cwd: project.root, dir: 'src', trial: true, ...options });
const listPlaces = ({ unexplained }) => unexplained.map(({ file, line }) => `${file}:${line}`);
const listMarked = (file, code) =>
  code.split('\n').flatMap((line, at) => (/ breaks$/.test(line) ? `${file}:${at + 1}` : []));

function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const OLD = `export function tension(): number;
export function spin(act: (turns: number) => void): { size: number; turn(act: (step: number) => void): void };
export type Hook = (turns: number) => void;
export class Spool { wind(): void }
export function weave(rows: number, columns: number): void;
export function load<T = unknown>(options: { key: string; read: () => T; done?: (value: T) => void }): { data: T; state: 'busy' };
export function measure(options: { unit?: string; quick?: boolean }): number;
export function fray(): number;
export interface Props { width: number }`;
const NEW = `export function tension(): Promise<number>;
export function weave(rows: number, columns: string): void;
export function load<T = unknown>(options: { key: string; read: () => T }): { data: T; state: 'waiting' };
export function measure(options: { unit?: string }): unknown;
/** @deprecated */
export function fray(): string;`;
const BREAK = "import { tension } from 'loom';\nexport const n: number = tension();\n";

describe('TypeScript', () => {
  test('a finding explains the error at each of its uses on one line', async () => {
    const code = "import * as loom from 'loom';\nexport let pair: [loom.Hook, loom.Hook];\n";
    const { trial, unexplained } = await tryOut(await Upgrade.sealed(OLD, NEW, code));
    expect([trial.findings, unexplained]).toEqual([2, []]);
  });

  test('an error that an uncommitted edit brings counts under both versions, and a clean trial says that it is done', async () => {
    const faulty = 'export const before: string = 1;\n';
    const project = await Upgrade.sealed(
      OLD,
      NEW,
      `import { spin } from 'loom';\n${faulty}export const wheel = spin(() => {});\nwheel.size;\n`,
    );
    expect((await project.cli('status')).stdout).toMatch(/\nNext: install the new version.*: ruleseal check src\n$/);
    commitAll(project);
    project.write('src/a.tsx', `${faulty}export const wheel = {};\nwheel.size;\n`);
    expect(listPlaces(await tryOut(project))).toEqual(['a.tsx:3']);
    project.write('src/a.tsx', `\n\n${faulty}export const wheel = { size: 1 };\nwheel.size;\n`);
    expect((await done(project.cli('check', 'src', '--trial'))).stdout).toMatch(/\nDone: .*\n$/);
  });

  test('a name that many types have lost is one possible use', async () => {
    const types = (member) =>
      ['Reed', 'Warp'].map((name) => `export interface ${name} { ${member} id: number }`).join('\n');
    const code = "import 'loom';\nexport const read = (value: any) => value.gauge;\n";
    const project = await Upgrade.sealed(types('gauge: number;'), types(''), code);
    expect([project.rules.length, (await tryOut(project)).possible.length]).toEqual([2, 1]);
  });

  test('lists the breaks that no finding explains, whichever version is installed', async () => {
    const code = `import { fray, load, type Hook, measure, type Props, Spool, spin, tension, weave } from 'loom';
export const before: string = 1;
export const now: number = tension(); // breaks
const wheel = spin((turns) => {
  const inside: number = tension(); // breaks
});
spin(() => {}); weave(1, 2); // breaks
weave(wheel.size, 2); // breaks
export const frayed: number = fray(); // breaks
const loaded = load({ key: 'a', read: () => 1,
  done: (value) => value });
export const busy = loaded.state === 'busy'; // breaks
const size = measure({ quick: true });
size.toFixed(); // breaks
const both = { wheel, size };
both.size.toFixed(); // breaks
const { size: again, wheel: { turn } } = both;
again.toFixed(); // breaks
turn((step) => step);
export const hook: Hook =
  (turns) => turns;
class Small extends Spool {
  override wind() {}
}
interface Mine extends Props { height: number }
export const area = (mine: Mine) =>
  mine.width * mine.height;
`;
    const project = await Upgrade.sealed(OLD, NEW, code.replaceAll('\n', '\r\n'));
    const result = await tryOut(project);
    expect(listPlaces(result)).toEqual(listMarked('a.tsx', code));
    expect(result.unexplained[0].message).toContain("'Promise<number>' is not assignable to type 'number'");
    expect(result.trial.findings).toBeGreaterThan(3);
    cpSync(project.path('next'), project.path('node_modules/loom'), { recursive: true });
    expect(await tryOut(project)).toEqual(result);
  });

  test('a finding explains from outside the checked part, and when it is ignored or in a baseline', async () => {
    const project = await Upgrade.sealed(OLD, NEW, {
      'lib/wheel.ts': `import * as loom from 'loom';
// ruleseal-ignore LOOM_SPIN_REMOVED: it goes next week
export const start = loom.spin;
export const other = loom.spin;`,
      'app/use.ts':
        "import { other, start } from '../lib/wheel';\nstart((turns) => turns);\nother((turns) => turns);\n",
    });
    await done(project.cli('check', 'src', '--write-baseline', 'known.json'));
    const following = { ok: true, trial: { findings: 0, following: 2, unexplained: 0 } };
    expect(await tryOut(project, { baseline: 'known.json' })).toMatchObject({ ok: true, trial: { findings: 2 } });
    expect(await tryOut(project, { dir: 'src/app' })).toMatchObject(following);
    expect(await tryOut(project, { dir: '.', files: ['src/app/use.ts'] })).toMatchObject(following);
  });

  test('every format shows an unexplained error, which alone fails the check', async () => {
    const project = await Upgrade.sealed(OLD, NEW, BREAK);
    const print = (format) => project.cli('check', 'src', '--trial', '--format', format);
    const text = await print('text');
    expect(text.exit).toBe(1);
    expect(text.stdout).toMatch(
      /^a\.tsx:2:14: unexplained: Type .*0 on the line of a finding, 0 caused by a finding elsewhere, 1 unexplained/s,
    );
    expect(JSON.parse((await print('json')).stdout)).toMatchObject({ ok: false, unexplained: [{ line: 2 }] });
    expect((await print('github')).stdout).toContain('::error file=src/a.tsx,line=2,col=14,title=UNEXPLAINED_ERROR::');
    const [{ results, tool }] = JSON.parse((await print('sarif')).stdout).runs;
    expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(['UNEXPLAINED_ERROR']);
    const forAgent = await checkForAgent({ trial: true }, { cwd: project.root, runConfig: CONFIG }, false);
    expect(forAgent).toMatchObject({ ok: false, unexplained: [{ file: 'src/a.tsx' }], trial: { unexplained: 1 } });
    const inputs = { RULESEAL_PATH: 'src', RULESEAL_SARIF_FILE: 'out.sarif', RULESEAL_TRIAL: 'true' };
    const action = await project.spawn(process.execPath, [`${ROOT}scripts/action.js`], inputs);
    expect(action).toMatchObject({ exit: 1, stdout: expect.stringContaining('title=UNEXPLAINED_ERROR') });
  });

  test('--since lists what a change has touched or caused', async () => {
    const tail = 'export const m: number = read();\n';
    const project = await Upgrade.sealed(OLD, NEW, { 'a.ts': `${BREAK}const read = () => 1;\n${tail}`, 'b.ts': BREAK });
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t', ...args], { cwd: project.root });
    git('init', '-q');
    git('add', 'src');
    git('commit', '-qm', 'Start');
    project.write('src/a.ts', `\n${BREAK}const read = tension;\n${tail}export const k: number = tension();\n`);
    expect(listPlaces(await tryOut(project, { since: 'HEAD' }))).toEqual(['a.ts:5', 'a.ts:6']);
  });

  test('the code is tried as --fix leaves it', async () => {
    const old =
      '/** @deprecated Use `pull` instead. */\nexport function tug(): number; export function pull(): number; export const size: number;';
    const code = "import { tug, size } from 'loom';\nexport const n: number = size;\ntug();\n";
    const project = await Upgrade.sealed(old, 'export function pull(): number; export const size: string;', code);
    const result = await tryOut(project, { fix: true, unsafeFixes: true });
    expect(project.read('src/a.tsx')).toContain('pull()');
    expect([listPlaces(result), result.trial.findings]).toEqual([['a.tsx:2'], 0]);
  });

  test("goes by the project's strictness, and fails if its config cannot be read", async () => {
    const fresh = 'export function tension(): number | undefined;';
    const project = await Upgrade.sealed(OLD, fresh, BREAK, { 'tsconfig.json': {} });
    expect(listPlaces(await tryOut(project))).toEqual([]);
    project.write('tsconfig.json', { compilerOptions: { strict: true } });
    expect(listPlaces(await tryOut(project))).toEqual(['a.tsx:2']);
    project.write('tsconfig.json', { extends: './absent.json' });
    expect(await project.cli('check', 'src', '--trial')).toMatchObject({ stdout: '', codes: ['INPUT_MALFORMED'] });
  });

  test("dependencies move with the package, peers stay, and the old version's @types do not leak", async () => {
    const types = "import { Yarn } from 'yarn'; export * from 'reed'; export function wind(yarn: Yarn): void;";
    const manifest = { dependencies: { reed: '*' }, peerDependencies: { yarn: '*' } };
    const code = `import { beat, wind } from 'loom';
import { Yarn } from 'yarn';
import 'loom';
wind(new Yarn());
export const n: number = beat(); // breaks
export const m: number = shuttles;
`;
    const project = await Upgrade.sealed(
      { 'index.js': '' },
      {
        'index.d.ts': types,
        'package.json': manifest,
        ...below('node_modules/reed', release('2.0.0', 'export function beat(): string;', 'reed')),
        ...below('node_modules/yarn', release('2.0.0', 'export class Yarn { private ply: 1 }', 'yarn')),
      },
      code,
      {
        ...below(
          'node_modules/@types/loom',
          release('1.0.0', `${types} declare global { const shuttles: number }`, '@types/loom'),
        ),
        ...below('node_modules/reed', release('1.0.0', 'export function beat(): number;', 'reed')),
        ...below('node_modules/yarn', release('1.0.0', 'export class Yarn { private ply: 1 }', 'yarn')),
      },
    );
    const result = await tryOut(project);
    expect(listPlaces(result)).toEqual(listMarked('a.tsx', code));
    expect(result.trial).toEqual({ findings: 1, following: 0, unexplained: 1 });
  });

  test('restores a side that the cache has lost, runs nothing, and changes no file', async () => {
    const script = "require('fs').writeFileSync(process.env.SIGN, '');";
    const files = (types) => ({
      'index.d.ts': types,
      'index.js': script,
      'package.json': { scripts: { prepare: 'node .' } },
    });
    const config = { compilerOptions: { plugins: [{ name: 'loom' }] } };
    const project = await Upgrade.sealed(files(OLD), files(NEW), BREAK, { 'tsconfig.json': config });
    const before = project.snapshot();
    stubEnv('SIGN', project.path('ran'));
    stubEnv('RULESEAL_CACHE_DIR', new Upgrade().root);
    expect(listPlaces(await tryOut(project))).toEqual(['a.tsx:2']);
    expect(project.snapshot()).toEqual(before);
    project.remove('next');
    stubEnv('RULESEAL_CACHE_DIR', new Upgrade().root);
    expect(await project.cli('check', 'src', '--trial')).toMatchObject({ stdout: '', codes: ['INPUT_NOT_FOUND'] });
  });

  test('refuses what cannot be tried', async () => {
    const project = await Upgrade.sealed(OLD, NEW, BREAK, { 'empty/notes.txt': '' });
    const refused = { exit: 2, stdout: '', codes: ['USAGE'] };
    expect(await project.cli('check', 'src', '--trial', '--patterns-only')).toMatchObject(refused);
    expect((await project.cli('check', 'empty', '--trial')).codes).toEqual(['INPUT_NOT_FOUND']);
    cpSync(`${ROOT}test/fixtures/format-2`, project.path('guided'), { recursive: true });
    const guided = await project.cli('check', 'src', '--trial', '--manifest', 'guided/artifacts');
    expect(guided).toMatchObject({ ...refused, stderr: expect.stringContaining('run --upgrade') });
  });
});

withTy('Python is tried with ty, and not without it', async () => {
  const code = `import kiln
from kiln import fire, glaze, heat
before: str = 1
now: int = heat()  # breaks
pot = fire("é🔥"); glaze(pot, 1)  # breaks
kiln.cool(
    slow=True)
kiln.fire(heat() + 1)  # breaks
`;
  const sign = 'open(__import__("os").environ["SIGN"], "w")\n';
  const project = new Upgrade({
    '.venv/lib/python3.11/site-packages/kiln/__init__.py': `${sign}def heat() -> int: ...\ndef fire(x): ...\ndef glaze(pot, color: int): ...\ndef cool(*, slow): ...\n`,
    'next/kiln/__init__.py': `${sign}def heat() -> str: ...\ndef glaze(pot, color: str): ...\ndef cool(*, hours): ...\n`,
    'src/a.py': code,
  });
  stubEnv('SIGN', project.path('ran'));
  await done(project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src'));
  const result = await tryOut(project);
  expect(listPlaces(result)).toEqual(listMarked('a.py', code));
  expect(result.trial).toEqual({ findings: 3, following: 1, unexplained: 3 });
  expect(project.has('ran')).toBe(false);
  stubEnv('PATH', project.path('no-tools'));
  expect(await project.cli('check', 'src', '--trial')).toMatchObject({
    exit: 3,
    stdout: '',
    codes: ['RESOLVER_UNAVAILABLE'],
  });
});

withTy('Python is tried in a folder inside a package, also where the settings of ty leave it out', async () => {
  const site = '.venv/lib/python3.11/site-packages';
  const project = new Upgrade({
    [`${site}/kiln/__init__.py`]: 'def heat() -> int: ...\n',
    [`${site}/dial/__init__.py`]: 'def show(degrees: int): ...\n',
    'next/kiln/__init__.py': 'def heat() -> str: ...\n',
    ...below('app', { '__init__.py': 'from kiln import heat\n', 'ui/__init__.py': '' }),
    'app/ui/a.py': 'import app, dial\ndial.show(app.heat())\n',
  });
  await done(project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'app'));
  expect(listPlaces(await tryOut(project, { dir: 'app/ui' }))).toEqual(['a.py:2']);
  project.write('ty.toml', '[src]\ninclude = ["tools"]\nexclude = ["app/ui"]\n');
  expect(listPlaces(await tryOut(project, { dir: 'app' }))).toEqual(['ui/a.py:2']);
});

withJdk('Java is tried with javac, and not without it', async () => {
  const code = `import org.loom.Frame;
import org.loom.Loom;
class A extends Frame {
  String before = 1;
  @Override
  public void tighten() {}
  void work(Loom loom) {
    int now = loom.tension(); // breaks
    loom.spin(); int also = loom.tension(); // breaks
    loom
      .spin();
    loosen();
    try { loom.save(); }
    catch (java.io.IOException failure) {}
  }
}
`;
  const project = new Upgrade({ 'src/A.java': code });
  const versions = {
    1: {
      Loom: 'public int tension() { return 1; } public void spin() {} public void save() throws java.io.IOException {}',
      Frame: 'public void tighten() {} public void loosen() {}',
    },
    2: { Loom: 'public String tension() { return ""; }' },
  };
  for (const [version, types] of Object.entries(versions)) {
    for (const [name, body] of Object.entries(types))
      project.write(`${version}/${name}.java`, `package org.loom; public class ${name} { ${body} }`);
    const sources = Object.keys(types).map((name) => `${version}/${name}.java`);
    execFileSync('javac', ['-d', `${version}/classes`, ...sources], { cwd: project.root });
    execFileSync('jar', ['cf', `loom-${version}.0.jar`, '-C', `${version}/classes`, '.'], { cwd: project.root });
  }
  await done(project.cli('run', '--upgrade', 'loom-2.0.jar', '--upgrade-from', 'loom-1.0.jar', '--workspace', 'src'));
  const result = await tryOut(project);
  expect(listPlaces(result)).toEqual(listMarked('A.java', code));
  expect(result.trial.following).toBeGreaterThan(0);
  stubEnv('PATH', project.path('no-tools'));
  expect(await project.cli('check', 'src', '--trial')).toMatchObject({
    exit: 3,
    stdout: '',
    codes: ['RESOLVER_UNAVAILABLE'],
  });
});
