import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { expectFixed, fix, withChanges } from '../support/fixing.js';
import { testWith } from '../support/tools.js';

/** The files stay as they are, for that reason. */
async function expectLeft(language, changes, files, reason, library = {}) {
  const cases = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, [text]]));
  const { fixed } = await expectFixed(language, changes, cases, library);
  expect(fixed.left.map((one) => one.reason).join('\n')).toContain(reason);
}

describe('Python', () => {
  const SITE = '../.venv/lib/python3.12/site-packages';
  const LIBRARY = {
    [`${SITE}/pot/__init__.py`]: `from functools import partial
def _heat(dish, minutes=1, flame=None): pass
boil = partial(_heat, flame=2)
def stew(food, minutes=1):
    return boil(food, minutes)
class Spill(Exception): pass
class Mess(Spill): pass
Puddle = Spill
class Lid:
    def close(self): pass
    shut = close
`,
    [`${SITE}/pot/drawer.py`]: 'from pot.shelf import spoon\nFORKS = 2\n',
    [`${SITE}/pot/shelf.py`]: 'def spoon(): pass\n',
  };
  const CHANGES = [
    ['pot:stew', 'pot:boil'],
    ['pot:Mess', 'pot:Spill'],
    ['pot:Puddle', 'pot:Spill'],
    ['pot:Lid.shut', 'pot:Lid.close'],
    ['pot.drawer:spoon', 'pot.shelf:spoon'],
  ];

  test('a call keeps the old name if it may pass a keyword that only that has, and the other calls do not', async () => {
    const text = "from pot import stew\nstew(1, minutes=2)\nstew(food=1)\nstew(**{'food': 1})\n";
    const after = text.replace('import stew\nstew', 'import stew, boil\nboil');
    const folder = await withChanges('python', CHANGES, { 'a.py': text, ...LIBRARY });
    expect((await fix(folder)).fixed.left).toEqual(
      expect.arrayContaining([
        { file: 'a.py', line: 3, reason: 'stew is passed food=, which pot.boil does not take' },
        { file: 'a.py', line: 4, reason: expect.stringContaining('may be passed food=') },
      ]),
    );
    expect(folder.read('src/a.py')).toBe(after);
    await fix(folder, '--unsafe-fixes');
    expect(folder.read('src/a.py')).toBe(after.replace('stew(**', 'boil(**'));
  });

  test('a handler follows an alias, and a double with a computed path keeps the name that it patches', () =>
    expectFixed(
      'python',
      CHANGES,
      {
        'a.py': ['Puddle', 'Spill'].map((name) => `import pot\ntry: pass\nexcept pot.${name}: pass\n`),
        'cook.py': ['from pot import stew\nstew(1)\n', 'from pot import boil as stew\nstew(1)\n'],
        'b.py': ["import cook\npatch(f'{cook.__name__}.stew')\n"],
      },
      LIBRARY,
    ));

  test("a test's double of the new name holds back only the packages that the test can run", () => {
    const user = 'import pot\npot.stew(1)\n';
    const packages = Object.fromEntries(['own', 'used', 'apart'].map((name) => [`${name}/__init__.py`, '']));
    const others = { ...LIBRARY, ...packages, 'own/b.py': 'import used\n', 'own/test_a.py': "patch('pot.boil')\n" };
    const cases = { 'own/a.py': [user], 'used/a.py': [user], 'apart/a.py': [user, user.replace('stew', 'boil')] };
    return expectFixed('python', CHANGES, cases, others);
  });

  test.each([
    ['data.ini', 'make = app.cook:Puddle\n'],
    ['setup.py', "entry_points = ['serve = app.cook:Puddle']\n"],
    ['table.py', "LATER = {'Puddle': '.cook'}\n"],
    ['double.py', "patch.multiple('app.cook', Puddle=None)\n"],
    ['listing.py', 'from app import cook as kitchen\nregister_all(kitchen)\n'],
  ])('a module keeps the old name if %s may look it up there', (file, text) => {
    const user = 'from pot import Puddle\nPuddle()\n';
    const cases = {
      'app/cook.py': [user, user.replace('import ', 'import Spill as ')],
      'app/waiter.py': [user, user.replaceAll('Puddle', 'Spill')],
    };
    const prose = { 'README.md': 'app.waiter.Puddle\n', 'notes.ini': '# app.waiter:Puddle\n' };
    return expectFixed('python', CHANGES, cases, { ...LIBRARY, ...prose, [file]: text });
  });

  test('a wrapper that is handed on stays in its file, and an override may call the one that it overrides', () => {
    const override = 'import pot\nclass A(pot.Lid):\n    def shut(self): return super().shut()\n';
    const cases = {
      'table.py': ['import pot\nregister(pot.stew)\n'],
      'caller.py': ['stew', 'boil'].map((name) => `import pot\npot.${name}(1)\n`),
      'override.py': [override, override.replaceAll('shut', 'close')],
    };
    const library = `def boil(dish): pass\ndef stew(dish): return boil(dish)\nclass Lid:\n    def close(self): pass\n    shut = close\n`;
    return expectFixed('python', CHANGES, cases, { [`${SITE}/pot.py`]: library });
  });

  test('a stub on a module that is loaded by its name keeps all the uses', () => {
    const stub = "import importlib\nown = importlib.import_module('a')\nown.stew = print\n";
    const files = { 'a.py': 'from pot import stew\nstew()\n', 'b.py': stub };
    const library = { [`${SITE}/pot.py`]: 'def boil(): pass\nstew = boil\n' };
    return expectLeft('python', CHANGES, files, 'something else than pot', library);
  });

  test('without the library, a test for the class holds the rename', () =>
    expectLeft('python', CHANGES, { 'a.py': 'import pot\nisinstance(1, pot.Mess)\n' }, 'may be another object'));

  const MOVED = 'import pot.drawer\npot.drawer.spoon()\n';
  test.each([
    ['another object', { 'a.py': 'import pot\ntry: raise pot.Mess()\nexcept pot.Mess: pass\n' }],
    ['passed food=', { 'relay.py': 'from pot import stew\n', 'a.py': 'from relay import stew\nstew(food=1)\n' }],
    ['another object', { 'a.py': 'import pot\nERRORS = (pot.Mess,)\n' }],
    ['another object', { 'a.py': 'import pot\npot.Mess.__name__\n' }],
    ['another object', { 'a.py': 'import pot\nclass A(pot.Mess, Other): pass\n' }],
    ['another object', { 'a.py': 'import pot\n@show.register\ndef f(error: pot.Mess): pass\n' }],
    ['names Mess too', { 'a.py': 'import pot\nraise pot.Mess()\n', 'retry.cfg': 'on = pot.Mess\n' }],
    [
      'b.py:2 uses shut',
      { 'a.py': 'import pot\nclass A(pot.Lid):\n    def shut(self): pass\n', 'b.py': 'from a import A\nA().shut()\n' },
    ],
    ['something else than pot', { 'a.py': 'import pot\ndef f(given):\n    lib = given or pot\n    lib.stew(1)\n' }],
    [
      'with all its uses',
      { 'a.py': 'from pot import stew\nstew(1)\nstew(food=1)\n', 'b.py': "patch(f'{HOME}.a.stew')\n" },
    ],
    [
      'does not spell',
      {
        'a.py':
          'import pot\nclass A(pot.Lid):\n    def shut(self): pass\n    def do(self, name): getattr(self, name)()\n',
      },
    ],
    ['test of its warning', { 'a.py': 'import pot\nwith pytest.warns(Warning):\n    pot.stew(1)\n' }],
    ['has a proxy', { 'a.py': 'import pot\nclass A:\n    def __getattr__(self, name): pass\npot.Lid().shut()\n' }],
    ['double for shut', { 'a.py': 'import pot\npot.Lid().shut()\n', 'b.py': 'expected = [call.shut()]\n' }],
    ['is printed', { 'a.py': "import pot\nf'{pot.stew(1)=}'\n" }],
    ['has the string', { 'a.py': "import pot\npatch(f'{pot.__name__}.stew')\npot.stew(1)\n" }],
    ['star import', { 'a.py': 'from pot import stew\nfrom own import *\nstew(1)\n', 'own.py': 'def boil(): pass\n' }],
    [
      'assigns to close',
      { 'a.py': 'import pot\nclass A(pot.Lid):\n    def f(self):\n        self.close = self.shut()\n' },
    ],
    ['count on another file', { 'a.py': MOVED, 'b.py': 'import pot\npot.drawer.FORKS\n' }],
    ['double for pot.drawer', { 'a.py': MOVED, 'b.py': "import sys\nsys.modules['pot.drawer'] = None\n" }],
  ])('a rename is left, and says "%s"', (reason, files) => expectLeft('python', CHANGES, files, reason, LIBRARY));
});

describe('JavaScript', () => {
  const LIBRARY = {
    'node_modules/pot/index.d.ts': `export interface Heat { degrees?: number; celsius?: number }
      export function cook(heat: Heat): void; export const usual: Heat;
      export function stew(): void; export function boil(): void;
      export class Lid { shut(): void; close(): void }\n`,
  };
  const CHANGES = [
    ['pot:stew', 'pot:boil'],
    ['pot:Lid.shut', 'pot:Lid.close'],
    ['pot:Heat.degrees', 'pot:Heat.celsius'],
  ];

  test.each([
    ['assigns to close', 'class A extends pot.Lid { f() { this.close = this.shut(); } }'],
    ['has the key boil', '({ ...pot, boil() {} }).stew();'],
    ['something else than pot', 'const run = (lib = pot) => lib.stew();\nrun({ stew() {} });'],
    ['something else than pot', 'export const run = (given) => (given ?? pot).stew();\nhand(run);'],
    ['arguments of a call', 'pot.cook({ degrees: 1 });\nexpect(spy).toHaveBeenCalledWith({ degrees: 1 });'],
    ['beside a rest', 'const { stew, ...others } = pot;'],
    ['has a proxy', 'new Proxy(new pot.Lid(), handler).shut();'],
    ['not shown to have celsius', 'pot.usual.degrees;'],
    [
      'has the key celsius',
      '/** @param {pot.Heat} heat */\nconst show = (heat) => heat.degrees;\nshow({ celsius: 1 });',
    ],
  ])('a rename is left, and says "%s"', (reason, body) => {
    const files = { 'a.js': `import * as pot from 'pot';\n${body}\n` };
    return expectLeft('javascript', CHANGES, files, reason, LIBRARY);
  });

  test('a key changes only in the files whose objects can be followed', () => {
    const toCases = (bodies, kind, isFixed) =>
      bodies.map((body, at) => {
        const text = `import * as pot from 'pot';\n${body}\n`;
        return [`${kind}${at}.tsx`, [text, isFixed ? text.replaceAll('degrees', 'celsius') : text]];
      });
    const followed = [
      'const heat: pot.Heat = { degrees: 1 };\npot.cook(heat);',
      'const pass = (heat: pot.Heat) => pot.cook(heat);\npass({ degrees: 1 });',
      'const make = (): pot.Heat => ({ degrees: 1 });\npot.cook(make());',
      'const dish = <pot.cook degrees={1} />;',
    ];
    const lost = [
      "const heat: pot.Heat = { degrees: 1 };\npot.cook(heat);\nlog('a', heat);",
      'const show = (heat: pot.Heat) => Object.keys(heat);\nshow({ degrees: 1 });',
      'const all: pot.Heat[] = [];\nall.push({ degrees: 1 });',
    ];
    const cases = Object.fromEntries([...toCases(followed, 'followed', true), ...toCases(lost, 'lost', false)]);
    return expectFixed('javascript', CHANGES, cases, LIBRARY);
  });

  test('a moved name follows a require in a function, and a file is the same module with its extension', async () => {
    const [before, after] = ['pot/drawer', 'pot/shelf'].map(
      (module) => `function f() {\n  const { spoon } = require('${module}');\n  return spoon();\n}\n`,
    );
    const cases = {
      'a.js': [before, after],
      'b.js': ['drawer', 'shelf'].map((module) => `const f = () => require('pot/${module}').spoon();\n`),
      'c.js': ["import { spoon } from 'pot/drawer.js';\nspoon();\n"],
    };
    const { findings } = await expectFixed('javascript', [['pot/drawer:spoon', 'pot/shelf:spoon']], cases);
    expect(findings.map(({ file }) => file)).toContain('c.js');
  });

  test('a file that takes a name from a mended one is not reported as left', async () => {
    const cases = {
      'all.js': ["export { stew } from 'pot';\n", "export { boil as stew } from 'pot';\n"],
      'user.js': ["import { stew } from './all.js';\nstew();\n"],
    };
    expect((await expectFixed('javascript', CHANGES, cases, LIBRARY)).fixed.left).toEqual([]);
  });

  test('a fix waits if only the types have the new name', async () => {
    const library = { ...LIBRARY, 'node_modules/pot/index.js': 'exports.stew = () => {};\n' };
    const { fixed } = await expectFixed('javascript', CHANGES, { 'a.js': ["require('pot').stew();\n"] }, library);
    expect(fixed.waiting).toHaveLength(1);
  });
});

testWith('a JDK', spawnSync('javac', ['-version']).status === 0)(
  'Java: an inherited namesake, a constant that is turned into text, and an overload that differs or is unknown',
  async () => {
    const changes = [
      ['java.lang.Character:isSpace', 'java.lang.Character:isWhitespace'],
      ['java.util.Vector', 'java.util.ArrayList'],
      ['java.lang.Thread.State:NEW', 'java.lang.Thread.State:RUNNABLE'],
      ['org.pot.Lid:shut', 'org.pot.Lid:close'],
      ['java.util.List:contains', 'java.util.List:remove'],
    ];
    const { fixed } = await expectFixed('java', changes, {
      'A.java': ["import static java.lang.Character.isSpace;\nclass A extends Base { boolean b = isSpace(' '); }\n"],
      'B.java': ['import java.util.Vector;\nclass B extends A { Object o = new Vector(); }\n'],
      'Base.java': ['class Base { boolean isWhitespace(char c) { return false; } static class ArrayList {} }\n'],
      'C.java': ['class C { String s = Thread.State.NEW.name(); }\n'],
      'D.java': ['class D { Object f(java.util.List<Integer> all) { return all.contains(1); } }\n'],
      'E.java': ['class E { void f(org.pot.Lid lid) { lid.shut(1); } }\n'],
      'F.java': ['shut', 'close'].map((name) => `class F { void f(org.pot.Lid lid) { lid.${name}(); } }\n`),
    });
    expect(fixed.left).toEqual([
      { file: 'A.java', reason: expect.stringContaining('isWhitespace would mean something else') },
      { file: 'B.java', reason: expect.stringContaining('ArrayList would mean something else') },
      { file: 'C.java', line: 1, reason: expect.stringContaining('may tell NEW from') },
      { file: 'D.java', reason: expect.stringContaining('remove(int)') },
      { file: 'E.java', reason: expect.stringContaining('which overload of close') },
    ]);
  },
);

testWith('a JDK', spawnSync('javac', ['-version']).status === 0)(
  'Java: a type stays where it may be told from the new one, or the new name is taken, and a proxy stands for no class',
  async () => {
    const types = ['Cup', 'Jug', 'Pan', 'Wok', 'Tin'];
    const changes = [
      ...types.map((name) => [`org.pot.${name}`, `org.pot.New${name}`]),
      ['org.pot.Lid:shut', 'org.pot.Lid:close'],
      ['java.lang.Integer:MIN_VALUE', 'java.lang.Integer:MAX_VALUE'],
    ];
    const inClass = (name, body) => `import org.pot.*;\nclass ${name} { ${body} }\n`;
    const proxy = 'Object o = java.lang.reflect.Proxy.newProxyInstance(null, null, null);';
    const cases = {
      'A.java': [inClass('A', 'void f(Cup a) {} void f(Object a) {}')],
      'B.java': [inClass('B', 'Jug a; String name = "org.pot.Jug";')],
      'C.java': [inClass('C', 'Pan a;')],
      'D.java': [inClass('D', 'Wok a;')],
      'E.java': [inClass('E', 'boolean f(Object a) { return a instanceof Tin; }')],
      'F.java': ['shut', 'close'].map((name) => inClass('F', `${proxy} void f() { new Lid().${name}(); }`)),
      'G.java': ['MIN', 'MAX'].map((name) => `class G { int a = Integer.${name}_VALUE; }\n`),
    };
    const others = { 'META-INF/services/org.pot.Pan': 'C\n', 'NewWok.java': 'class NewWok {}\n' };
    const { fixed } = await expectFixed('java', changes, cases, others);
    expect(fixed.left.map(({ reason }) => reason)).toEqual(
      ['may tell Cup', 'B.java names Jug', 'names Pan', 'NewWok would mean', 'may tell Tin'].map((part) =>
        expect.stringContaining(part),
      ),
    );
  },
);
