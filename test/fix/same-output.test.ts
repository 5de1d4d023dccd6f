import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect } from 'vitest';
import { fix, withChanges } from '../support/fixing.js';
import { testWith } from '../support/tools.js';

// Each program has its own old and new names in one library, so that one command fixes them all and none holds another
// back. `N` in a text stands for the program's number. A form is what it adds to a second file, and what it then prints.

const PROGRAMS = 24;

const PYTHON = {
  tool: ['python3', '--version'],
  changes: [
    ['pot:stewN', 'pot:boilN'],
    ['pot:LidN.shutN', 'pot:LidN.closeN'],
    ['pot:LOWN', 'pot:LEASTN'],
  ],
  library: [
    "def stewN(): return 'hot'\nLOWN = 1\nclass LidN:\n    def shutN(self): return 'lid'\n",
    "def boilN(): return 'hot'\nstewN = boilN\nLOWN = LEASTN = 1\nclass LidN:\n    def closeN(self): return 'lid'\n    shutN = closeN\n",
    "def boilN(): return 'hot'\ndef stewN(): return boilN()\nLOWN = LEASTN = 1\nclass LidN:\n    def closeN(self): return 'lid'\n    def shutN(self): return self.closeN()\n    def finish(self): return self.closeN()\ndef cookN(): return boilN(), LEASTN\n",
    "def boilN(heat='hot'): return heat\ndef stewN(heat='warm'): return boilN(heat)\nLOWN = 1\nLEASTN = 2\nclass LidN:\n    def closeN(self): return 'lid'\n    def shutN(self): return self.closeN().upper()\n",
  ],
  forms: [
    ['', 'print(pot.stewN(), pot.LOWN, use(pot.LidN()))'],
    ['from pot import stewN\ndef go(): return stewN()', 'print(other.go())'],
    [
      "class Own(pot.LidN):\n    def shutN(self): return 'own'",
      "print(use(other.Own()), getattr(other.Own(), 'finish', str)())",
    ],
    ["class Shop(pot.LidN):\n    def closeN(self): return 'shop'", 'print(use(other.Shop()))'],
    ["class Fake:\n    def shutN(self): return 'fake'", 'print(use(other.Fake()))'],
    ["class Noted(pot.LidN):\n    def __init__(self): self.closeN = lambda: 'own'", 'print(use(other.Noted()))'],
    ['', "with mock.patch(f'{pot.__name__}.stewN', return_value='stub'):\n    print(pot.stewN())"],
    ['', "print(f'{pot.stewN()=}')"],
    ['', 'print(pot.stewN.__name__)'],
    ['', 'print([one.__name__ for one in (pot.stewN, abs)])'],
    ['from pot import stewN\nWARM = stewN()', 'print(sorted(name for name in dir(other) if "stew" in name))'],
    [
      'from pot import stewN\ndef go(): return stewN()',
      "with mock.patch.multiple('otherN', stewN=lambda: 'stub'):\n    print(other.go())",
    ],
    ['def run(lib=pot): return lib.stewN()', "print(other.run(type('A', (), dict(stewN=lambda: 'own'))))"],
    ['class Spy:\n    def __getattr__(self, name): return lambda: name', 'print(use(other.Spy()))'],
    ['pot.LOWN = 7', "print(pot.LOWN, getattr(pot, 'cookN', str)())"],
    ['', "with mock.patch('pot.stewN', return_value='stub'):\n    print(pot.stewN(), getattr(pot, 'cookN', str)())"],
    ['', "with mock.patch.object(pot.LidN, 'shutN', return_value='stub'):\n    print(use(pot.LidN()))"],
    ['', "with mock.patch('pot.boilN', return_value='new', create=True):\n    print(pot.stewN())"],
    ['', "print(pot.boilN() if hasattr(pot, 'boilN') else 'old ' + pot.stewN())"],
    [
      '',
      'try:\n    from pot import boilN as heat\nexcept ImportError:\n    from pot import stewN as heat\nprint(heat())',
    ],
  ],
  files: (others, mains) => ({
    'otherN.py': `import pot\n${others.join('\n')}\n`,
    'mainN.py': `from unittest import mock\nimport pot\nimport otherN as other\ndef use(lid: pot.LidN): return lid.shutN()\n${mains.join('\n')}\n`,
  }),
  whole: (libraries, numbers) => ({
    '../.venv/lib/python3.12/site-packages/pot.py': libraries.join(''),
    'all.py': numbers.map((number) => `import main${number}\n`).join(''),
  }),
  commands: [
    ['python3', '-B', '-c', "import sys; sys.path += ['src', '.venv/lib/python3.12/site-packages']; import all"],
  ],
};

const JAVASCRIPT = {
  tool: [process.execPath, '--version'],
  changes: [
    ['pot:stewN', 'pot:boilN'],
    ['pot:LidN.shutN', 'pot:LidN.closeN'],
    ['pot:HeatN.degreesN', 'pot:HeatN.celsiusN'],
  ],
  library: [
    [
      "exports.stewN = () => 'hot';\nexports.LidN = class { shutN() { return 'lid'; } };\nexports.cookN = (heat) => heat.degreesN;\n",
      'export function stewN(): string;\nexport class LidN { shutN(): string }\nexport interface HeatN { degreesN?: number }\n',
    ],
    [
      "exports.boilN = () => 'hot';\nexports.stewN = exports.boilN;\nexports.LidN = class { closeN() { return 'lid'; } shutN() { return this.closeN(); } };\nexports.cookN = (heat) => heat.celsiusN ?? heat.degreesN;\n",
      'export function stewN(): string;\nexport function boilN(): string;\nexport class LidN { shutN(): string; closeN(): string }\nexport interface HeatN { degreesN?: number; celsiusN?: number }\n',
    ],
  ].map(([code, types]) => ({ code, types: `${types}export function cookN(heat: HeatN): number;\n` })),
  forms: [
    ['', 'console.log(pot.stewN(), use(new pot.LidN()), pot.cookN({ degreesN: 1 }));'],
    [
      "exports.Own = class extends pot.LidN { shutN() { return 'own ' + super.shutN(); } };",
      'console.log(use(new other.Own()));',
    ],
    ["exports.Shop = class extends pot.LidN { closeN() { return 'shop'; } };", 'console.log(use(new other.Shop()));'],
    [
      "exports.Noted = class extends pot.LidN { constructor() { super(); this.closeN = () => 'own'; } };",
      'console.log(use(new other.Noted()));',
    ],
    ['', "console.log({ ...pot, boilN: () => 'own' }.stewN());"],
    ['', '{ const { stewN, ...rest } = pot; console.log(stewN(), typeof rest.boilN); }'],
    ["exports.fake = { shutN: () => 'fake' };", 'console.log(use(other.fake));'],
    ["pot.stewN = () => 'stub';", 'console.log(pot.stewN());'],
    [
      'exports.spy = (object, name) => { object[name] = () => name.length > 0; };',
      "other.spy(pot, 'stewN'); console.log(pot.stewN());",
    ],
    [
      'exports.show = (heat) => heat.degreesN;',
      "/** @type {import('pot').HeatN} */\nconst heat = { degreesN: 2 };\nconsole.log(other.show(heat));",
    ],
    [
      "/** @param {import('pot').HeatN} heat */\nexports.read = (heat) => heat.degreesN;",
      'const loose = { degreesN: 3 };\nconsole.log(other.read(loose));',
    ],
    ['', "/** @type {import('pot').HeatN} */\nconst shown = { degreesN: 4 };\nconsole.log(JSON.stringify(shown));"],
    ['exports.base = { degreesN: 5 };', 'console.log(pot.cookN({ degreesN: 6, ...other.base }));'],
    ['', "console.log(pot.cookN({ ...JSON.parse('{\"cel' + 'siusN\": 1}'), degreesN: 7 }));"],
    [
      "/** @param {import('pot').HeatN} heat */\nexports.list = (heat) => Object.keys(heat);",
      'console.log(other.list({ degreesN: 8 }));',
    ],
    [
      '',
      "/** @type {import('pot').HeatN} */\nconst stored = JSON.parse('{\"deg' + 'reesN\": 9}');\nconsole.log(stored.degreesN);",
    ],
    [
      'exports.watch = (lid) => new Proxy(lid, { get: (_, name) => () => name });',
      'console.log(use(other.watch(new pot.LidN())));',
    ],
    ['exports.run = (lib = pot) => lib.stewN();', "console.log(other.run({ stewN: () => 'own' }));"],
    ['exports.take = ({ stewN } = pot) => stewN();', "console.log(other.take({ stewN: () => 'own' }));"],
    ['', 'console.log((pot.boilN || pot.stewN)());'],
  ],
  files: (others, mains) => ({
    'otherN.js': `const pot = require('pot');\n${others.join('\n')}\n`,
    'mainN.js': `const pot = require('pot');\nconst other = require('./otherN');\n/** @param {import('pot').LidN} lid */\nconst use = (lid) => lid.shutN();\n${mains.join('\n')}\n`,
  }),
  whole: (libraries, numbers) => ({
    'node_modules/pot/index.js': libraries.map(({ code }) => code).join(''),
    'node_modules/pot/index.d.ts': libraries.map(({ types }) => types).join(''),
    'all.js': numbers.map((number) => `require('./main${number}');\n`).join(''),
  }),
  commands: [[process.execPath, 'src/all.js']],
};

const JAVA = {
  tool: ['javac', '-version'],
  changes: [
    ['pot.Lid:shutN', 'pot.Lid:closeN'],
    ['pot.Lid:lowN', 'pot.Lid:leastN'],
  ],
  library: [
    'public String shutN() { return "lid"; }\npublic int lowN = 1;\n',
    'public String shutN() { return "lid"; }\npublic String closeN() { return "lid"; }\npublic int lowN = 1, leastN = 1;\n',
    'public String shutN() { return closeN(); }\npublic String closeN() { return "lid"; }\npublic int lowN = 1, leastN = 1;\n',
  ],
  forms: [
    ['', 'System.out.println(use(new Lid()) + new Lid().lowN);'],
    [
      'static class Own extends Lid { public String shutN() { return "own"; } }',
      'System.out.println(use(new OtherN.Own()));',
    ],
    [
      'static class Shop extends Lid { public String closeN() { return "shop"; } }',
      'System.out.println(use(new OtherN.Shop()));',
    ],
    ['static class Apart { String shutN() { return "apart"; } }', 'System.out.println(new OtherN.Apart().shutN());'],
    ['static Lid set(Lid lid) { lid.lowN = 7; return lid; }', 'System.out.println(OtherN.set(new Lid()).lowN);'],
    ['', 'System.out.println(use(new Lid() { public String shutN() { return "inner"; } }));'],
  ],
  files: (others, mains) => ({
    'OtherN.java': `import pot.Lid;\nclass OtherN {\n${others.join('\n')}\n}\n`,
    'MainN.java': `import pot.Lid;\nclass MainN {\nstatic String use(Lid lid) { return lid.shutN(); }\nstatic void run() {\n${mains.join('\n')}\n}\n}\n`,
  }),
  whole: (libraries, numbers) => ({
    'pot/Lid.java': `package pot;\npublic class Lid {\n${libraries.join('')}}\n`,
    'All.java': `class All { public static void main(String[] a) { ${numbers.map((one) => `Main${one}.run();`).join(' ')} } }\n`,
  }),
  commands: [
    ['javac', '-d', 'out', '-sourcepath', 'src', 'src/All.java'],
    ['java', '-cp', 'out', 'All'],
  ],
};

for (const [language, { tool, changes, library, forms, files, whole, commands }] of Object.entries({
  python: PYTHON,
  javascript: JAVASCRIPT,
  java: JAVA,
}))
  testWith(tool[0], spawnSync(tool[0], tool.slice(1)).status === 0)(
    `programs in ${language} print the same after a plain --fix`,
    async () => {
      const anyProgram = fc.tuple(
        fc.constantFrom(...library, library.at(-1)),
        fc.shuffledSubarray(forms, { minLength: 1, maxLength: 3 }),
      );
      const programs = fc.sample(anyProgram, { numRuns: PROGRAMS, seed: 1 }).map(([own, chosen], number) => {
        const written = files(...[0, 1].map((side) => chosen.map((form) => form[side])));
        const text = JSON.stringify({ own, changes, written });
        return JSON.parse(text.replace(/(?<=[a-zWT])N\b/g, String(number)));
      });
      const folder = await withChanges(
        language,
        programs.flatMap((one) => one.changes),
        Object.assign(
          whole(
            programs.map(({ own }) => own),
            [...programs.keys()],
          ),
          ...programs.map(({ written }) => written),
        ),
      );
      const run = () =>
        commands.map(([command, ...args]) => {
          const { status, stdout, stderr } = spawnSync(command, args, { cwd: folder.root, encoding: 'utf8' });
          expect(status, stderr).toBe(0);
          return stdout;
        });
      const before = run();
      const { fixed } = await fix(folder);
      expect(run()).toEqual(before);
      expect(fixed.files.length).toBeGreaterThanOrEqual(PROGRAMS / 4);
    },
  );
