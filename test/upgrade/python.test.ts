import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { below } from '../support/packages.js';
import { done } from '../support/project.js';
import { testWith } from '../support/tools.js';
import { Upgrade } from '../support/upgrade.js';

const SITE = '.venv/lib/python3.11/site-packages';
const asFiles = (given) => (typeof given === 'string' ? { '__init__.py': given } : given);

/** The package `kiln` is installed, and its next version lies in `next`. */
async function upgrade(old, fresh, code = '') {
  const project = new Upgrade({
    ...below(`${SITE}/kiln`, asFiles(old)),
    ...below('next/kiln', asFiles(fresh)),
    'src/a.py': code,
  });
  await done(project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src'));
  return project;
}

const spell = ({ module, name, keyword }) => [module, name].filter(Boolean).join('.') + (keyword ? `(${keyword})` : '');
const listNames = ({ rules }, wanted) =>
  rules.flatMap(({ severity, symbols }) => (severity === wanted ? symbols.map(spell) : [])).sort();
const listSuccessors = ({ rules }) =>
  Object.fromEntries(
    rules.flatMap(({ symbols, replacement }) =>
      replacement?.symbol ? [[spell(symbols[0]), spell(replacement.symbol)]] : [],
    ),
  );
const listUses = async (project) => (await project.found()).filter((line) => !line.startsWith('from '));

test('finds the uses of what is gone, and none of what is inherited or imported now', async () => {
  const project = await upgrade(
    `def fire(): ...
def cool(): ...
def glaze(pot, thick=False): ...
class Oven:
    def __init__(self, size, fuel=None):
        self.door, self.size = 1, size
    @property
    def heat(self): ...
    def load(self): ...
`,
    {
      '__init__.py': `from ._rest import *
def glaze(pot): ...
class _Base:
    def __init__(self, size):
        self.size: int = size
    def load(self): ...
class Oven(_Base): ...
`,
      '_rest.py': 'def cool(): ...\n',
    },
    `import kiln
kiln.fire()
kiln.cool()
kiln.glaze(1, thick=True)
kiln.glaze(pot=1)
oven = kiln.Oven(2, fuel=3)
print(oven.door)
print(oven.heat)
print(oven.size, oven.load())
`,
  );
  expect(await listUses(project)).toEqual([
    'kiln.fire()',
    'kiln.glaze(1, thick=True)',
    'oven = kiln.Oven(2, fuel=3)',
    'print(oven.door)',
    'print(oven.heat)',
  ]);
});

test('a name is there if importing the module leaves it there', async () => {
  const names = [
    'listed',
    'added',
    'unlisted',
    'tried',
    'chosen',
    'typed',
    'deleted',
    'scripted',
    'looped',
    'lazy',
    'late',
  ];
  const project = await upgrade(
    { '__init__.py': names.map((name) => `def ${name}(): ...\n`).join(''), 'clay.py': 'def knead(): ...\n' },
    {
      '__init__.py': `import sys, typing
from .parts import *
try:
    from speedy import tried
except ImportError:
    pass
if sys.platform == 'win32':
    chosen = deleted = 1
    del deleted
if typing.TYPE_CHECKING:
    from .parts import typed
if __name__ == '__main__':
    scripted = 1
for each in ['looped']:
    globals()[each] = 1
def start():
    global late
    late = 1
def __getattr__(name):
    if name in ('lazy',):
        return 1
    if name.islower():
        return globals()[name]
    raise AttributeError(name)
`,
      'parts.py': "__all__ = ['listed']\n__all__ += ['added']\nlisted = added = unlisted = typed = 1\n",
    },
  );
  const gone = ['clay', 'clay.knead', 'deleted', 'scripted', 'typed', 'unlisted'];
  expect(listNames(project, 'HIGH')).toEqual(gone.map((name) => `kiln.${name}`));
});

test('what cannot be read is unknown, and the difference says so', async () => {
  const modules = {
    'compiled.cpython-311-x86_64-linux-gnu.so': '',
    'lazy.py': 'def __getattr__(name):\n    return load(name)\n',
    'classy.py': '@serve\nclass __getattr__:\n    fire = property(load)\n',
    'wrapped.py': '@serve\ndef __getattr__(name):\n    raise AttributeError(name)\n',
    'written.py': 'globals().update(load())\n',
    'starred.py': 'from elsewhere import *\n',
    'broken.py': 'def ((:\n',
  };
  const classes = {
    Lazy: 'class Lazy:\n    def __getattr__(self, name): ...',
    Made: 'class Made(metaclass=Maker): ...',
    Foreign: 'class Foreign(elsewhere.Base): ...',
    Set: 'class Set:\n    def fill(self, name):\n        setattr(self, name, 1)',
    Patched: 'class Patched: ...\nPatched.vent = 1',
    Plain: 'class Plain(Exception): ...',
  };
  const oldClass = (name) => `class ${name}:\n    def ${name === 'Patched' ? 'vent' : 'shut'}(self): ...\n`;
  const project = await upgrade(
    {
      ...Object.fromEntries(Object.keys(modules).map((file) => [file.replace(/\..*/, '.py'), 'def fire(): ...\n'])),
      '__init__.py': `${Object.keys(classes).map(oldClass).join('')}def a(hot=1): ...\ndef b(hot=1): ...\n`,
    },
    {
      ...modules,
      '__init__.py': `import elsewhere\n${Object.values(classes).join('\n')}\ndef a(**options): ...\n@elsewhere.wrap\ndef b(): ...\n`,
    },
  );
  // `a` may still take its keyword, but no longer by position.
  expect(listNames(project, 'HIGH')).toEqual(['kiln.Plain.shut', 'kiln.a']);
  for (const file of Object.keys(modules))
    expect(project.difference).toMatch(new RegExp(`unknown.*kiln\\.${file.replace(/\..*/, '')}\\b`));
});

test('an enum of numbers or strings loses its members, but none that its base has', async () => {
  const enums = (members) =>
    `import enum\nclass Cone(enum.IntEnum):\n    LOW = 1\n${members}class Clay(str, enum.Enum):\n    RED = 'r'\n${members}`;
  const project = await upgrade(enums('    HIGH = 2\n    real = 3\n'), enums(''));
  expect(listNames(project, 'HIGH')).toEqual(['kiln.Clay.HIGH', 'kiln.Clay.real', 'kiln.Cone.HIGH']);
});

test('an unknown member that the old version deprecated is reported as deprecated', async () => {
  const table = 'class Table:\n    def __getattr__(self, column): ...\n';
  const project = await upgrade(
    `import warnings
${table}    def shut(self): ...
    def append(self, row):
        warnings.warn("append is deprecated.", FutureWarning)
`,
    table,
    'import kiln\nkiln.Table().append(1)\nkiln.Table().shut()\n',
  );
  expect([listNames(project, 'HIGH'), listNames(project, 'MEDIUM')]).toEqual([[], ['kiln.Table.append']]);
  expect(project.rules[0].replacement.advice).toContain('so it may be gone');
  expect(project.read('artifacts/01-ledger.jsonl')).not.toContain('"lookup"');
  expect(await project.found('MEDIUM')).toEqual(['kiln.Table().append(1)']);
});

test('a member goes by the class that declares it, though a subclass is nearer to the top', async () => {
  const top = { '__init__.py': 'from kiln.deep import Oven as _Oven\nclass BigOven(_Oven): ...\n' };
  const project = await upgrade(
    { ...top, 'deep.py': 'class Oven:\n    def load(self): ...\n' },
    { ...top, 'deep.py': 'class Oven: ...\n' },
  );
  expect(project.rules.map(({ name }) => name)).toEqual(['kiln.deep.Oven.load is removed']);
});

test('a backslash that continues a line is no name, base or argument', async () => {
  const project = await upgrade(
    'def start():\n    global hot, \\\n        cold\nclass Oven(\\\n    object):\n    def load(self): ...\n',
    'def start(): ...\nclass Oven(\\\n    object): ...\n',
    'import kiln\ngetattr(\\\n    kiln, \\\n    "hot")\n',
  );
  expect(listNames(project, 'HIGH')).toEqual(['kiln.Oven.load', 'kiln.cold', 'kiln.hot']);
  expect(await listUses(project)).toEqual(['"hot")']);
});

test('a stub tells what a module made as it ran, and a private name counts only if the code spells it', async () => {
  const project = await upgrade(
    {
      '__init__.py': 'from ._native import *\n',
      '__init__.pyi': 'def fire() -> None: ...\n',
      '_native.so': '',
      'tools.py': 'from os.path import basename, dirname, split\n',
      '_compat.py': 'text = str\nraw = bytes\n',
    },
    { '__init__.py': '', 'tools.py': '' },
    'from os.path import basename\nfrom kiln.tools import dirname\nfrom kiln._compat import text\nimport kiln.tools as kt\nkt.split\n',
  );
  expect(listNames(project, 'HIGH')).toEqual([
    'kiln._compat',
    'kiln._compat.text',
    'kiln.fire',
    'kiln.tools.dirname',
    'kiln.tools.split',
  ]);
});

test('a computed __all__ passes on what its own stars bring', async () => {
  const project = await upgrade(
    {
      '__init__.py': 'from ._all import *\n',
      '_all.py': 'from ._one import *\n__all__ = gather()\n',
      '_one.py': 'fire = 1\n',
    },
    '',
  );
  expect(listNames(project, 'HIGH')).toEqual(['kiln.fire']);
});

test('a name is deprecated if each use of it warns', async () => {
  const project = await upgrade(
    'def fire(): ...\ndef cool(): ...\ndef glaze(x): ...\ndef stack(x): ...\ndef sweep(): ...\nclass Oven: ...\nHOT = 1\n',
    `import warnings
from typing_extensions import deprecated
class GoneIn3(DeprecationWarning): ...
def bake(): ...
def fire():
    warnings.warn("Use 'bake' instead.", GoneIn3)
@deprecated('It cools by itself.')
def cool(): ...
def glaze(x):
    if x:
        warnings.warn('x is deprecated', DeprecationWarning)
def stack(x):
    if x:
        return 1
    warnings.warn('An empty x is deprecated', DeprecationWarning)
def sweep():
    warnings.warn('This is slow.', RuntimeWarning)
class Oven:
    def __init__(self):
        warnings.warn('Oven will go.', category=PendingDeprecationWarning)
MAX_HEAT = 1
_RENAMED = {'HOT': 'MAX_HEAT'}
def __getattr__(name):
    if name in _RENAMED:
        warnings.warn(f'{name} is deprecated. Use {_RENAMED[name]} instead.', GoneIn3)
        return globals()[_RENAMED[name]]
    raise AttributeError(name)
`,
  );
  expect(listNames(project, 'MEDIUM')).toEqual(['kiln.HOT', 'kiln.Oven', 'kiln.cool', 'kiln.fire']);
  expect(listNames(project, 'HIGH')).toEqual([]);
  expect(listSuccessors(project)).toEqual({ 'kiln.fire': 'kiln.bake', 'kiln.HOT': 'kiln.MAX_HEAT' });
});

test('only a wrapper or an alias that means the same is fixed safely', async () => {
  const kept = 'def bake(pot, hot=True): ...\n';
  const wrapper = (name, parameters, passed) =>
    `def ${name}(${parameters}):\n    warn('${name}() is deprecated in favor of ' 'bake().', DeprecationWarning)\n    return bake(${passed})\n`;
  const wrappers = [
    wrapper('fire', 'pot, hot=True', 'pot, hot'),
    wrapper('dry', 'pot, hot=False', 'pot, hot'),
    wrapper('burn', 'pot', 'pot * 2'),
    wrapper('smoke', 'pot, wood', 'pot'),
  ];
  const code = 'import kiln\nkiln.fire(1)\nkiln.dry(1)\nkiln.burn(1)\nkiln.smoke(1, 2)\nkiln.roast(1)\n';
  const project = await upgrade(`from warnings import warn\n${kept}roast = bake\n${wrappers.join('')}`, kept, code);
  expect(Object.keys(listSuccessors(project)).sort()).toEqual(['kiln.burn', 'kiln.dry', 'kiln.fire', 'kiln.roast']);
  await project.cli('check', 'src', '--fix');
  expect(project.read('src/a.py')).toBe(code.replace(/fire|roast/g, 'bake'));
});

test('code that is migrated has no finding, and a common name has no new home', async () => {
  const [moved, command] = ['def knead(): ...\n', 'class Command:\n    def run(self): ...\n'];
  const common = { '__init__.py': '', 'fire.py': command, 'timezone.py': '' };
  const project = await upgrade(
    { ...common, 'timezone.py': 'utc = 0\n', 'old/tools.py': moved, 'ping.py': command },
    { ...common, 'clay/tools.py': moved, 'sweep.py': command },
    'from kiln import timezone\nfrom kiln.old import tools\ntools.knead(timezone.utc)\n',
  );
  expect(await listUses(project)).toEqual(['tools.knead(timezone.utc)']);
  project.write('src/a.py', 'from datetime import timezone\nfrom kiln.clay import tools\ntools.knead(timezone.utc)\n');
  expect(listSuccessors(project)).toEqual({
    'kiln.old.tools': 'kiln.clay.tools',
    'kiln.old.tools.knead': 'kiln.clay.tools.knead',
  });
  expect(await project.found()).toEqual([]);
});

test('nothing of either version is imported', async () => {
  const sign = "import pathlib\n(pathlib.Path(__file__).parent / 'ran').touch()\n";
  const project = await upgrade(
    `${sign}class Oven:\n    heat = 1\n`,
    `${sign}class Oven: ...\n`,
    'import kiln\nkiln.Oven().heat\n',
  );
  expect(await listUses(project)).toEqual(['kiln.Oven().heat']);
  for (const folder of [`${SITE}/kiln`, 'next/kiln']) expect(Object.keys(project.snapshot(folder))).toHaveLength(1);
});

test('a name that stays is no possible use of a namesake that another module has lost', async () => {
  const kept = { '__init__.py': 'def fire(): ...' };
  const project = await upgrade({ ...kept, 'trial.py': 'def fire(): ...' }, kept, 'import kiln\nkiln.fire()\n');
  expect(JSON.parse((await done(project.cli('check', '--json'))).stdout).possible).toEqual([]);
});

testWith('ty', spawnSync('ty', ['--version']).status === 0)('ty reads the environment beside the code', async () => {
  const oven = (member) => `class Oven:\n    ${member}\ndef build() -> Oven: ...\n`;
  const project = await upgrade(oven('def vent(self): ...'), oven('pass'), 'from kiln import build\nbuild().vent()\n');
  const { findings } = JSON.parse((await project.cli('check', 'src', '--json')).stdout);
  expect(findings).toMatchObject([{ line: 2, confirmed_by: 'ty' }]);
});

testWith('ty', spawnSync('ty', ['--version']).status === 0)(
  'a member that a base has lost is not gone from a subclass that keeps it',
  async () => {
    const library = (inBase, inTin) => `class Pot:
    ${inBase}
class Jug(Pot):
    def fill(self): ...
class Tin(Pot):
    ${inTin}
class Urn(Pot): pass
def jug() -> Jug: ...
def tin() -> Tin: ...
def urn() -> Urn: ...
`;
    const code = 'import kiln\na, b, c = kiln.jug(), kiln.tin(), kiln.urn()\na.fill()\nb.fill()\nc.fill()\n';
    const fill = 'def fill(self): ...';
    expect(await listUses(await upgrade(library(fill, 'pass'), library('pass', fill), code))).toEqual(['c.fill()']);
  },
);

test('names that only a computed __getattr__ may give get no rule, and run names those that the code spells', async () => {
  const project = new Upgrade({
    [`${SITE}/kiln/__init__.py`]: 'def fire(): ...\ndef cool(): ...\ndef glaze(): ...\n',
    'next/kiln/__init__.py': 'def glaze(): ...\ndef __getattr__(name):\n    return load(name)\n',
    'src/a.py': 'from kiln import fire, glaze\nfrom oven import cool\n',
  });
  const { stderr } = await done(project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src'));
  expect(stderr).toContain('[NAMES_UNKNOWN] your code spells `kiln.fire`, which the new version no longer declares');
  expect(project.rules).toEqual([]);
});

test("what a class's attribute has taken over is found where it is taken, and not at each use of the attribute", async () => {
  const code = 'import kiln\nclass Shop:\n    tool = kiln.fire\n    def work(self):\n        self.tool()\n';
  expect(await listUses(await upgrade('def fire(): ...\ndef cool(): ...\n', 'def cool(): ...\n', code))).toEqual([
    'tool = kiln.fire',
  ]);
});

test('a name that a module binds with := is not gone', async () => {
  const fresh = 'if (heat := read()) > 1: ...\ndef cool():\n    return (fuel := 1)\n';
  expect(listNames(await upgrade('heat = 1\nfuel = 2\ndef cool(): ...\n', fresh), 'HIGH')).toEqual(['kiln.fuel']);
});

test('two folders of one distribution are one package, and the folder of an environment is none', async () => {
  const release = (site, version, code) => ({
    [`${site}/kiln/__init__.py`]: code,
    [`${site}/clay/__init__.py`]: code,
    [`${site}/kiln-${version}.dist-info/RECORD`]: 'kiln/__init__.py,,\nclay/__init__.py,,\n',
  });
  const project = new Upgrade({
    ...release('env/lib/python3.11/site-packages', '1.0', 'def fire(): ...\n'),
    ...release(SITE, '1.0', 'def fire(): ...\n'),
    ...release('next', '2.0', ''),
    'src/a.py': '',
  });
  const run = (...flags) => project.cli('run', '--upgrade', 'next/kiln', '--workspace', 'src', ...flags);
  expect((await run('--upgrade-from', './env', '--artifacts-dir', 'wrong')).stderr).toMatch(/USAGE.*env is no package/);
  await done(run('--upgrade', 'next/clay'));
  expect(listNames(project, 'HIGH')).toEqual(['clay.fire', 'kiln.fire']);
});

test('a public name for a private wrapper is one rule in all modules, and is fixed as the wrapper would be', async () => {
  const bake = 'def bake(pot): ...\n';
  const wrapper = 'def _fire_warning(pot):\n    warn("old")\n    return bake(pot)\nfire = _fire_warning\n';
  const top = 'from . import ash\nfrom .ash import *\n';
  const project = await upgrade(
    { '__init__.py': top, 'ash.py': `from warnings import warn\n${bake}${wrapper}` },
    { '__init__.py': top, 'ash.py': bake },
    'import kiln\nkiln.fire(1)\n',
  );
  expect(listSuccessors(project)).toEqual({ 'kiln.fire': 'kiln.bake' });
  await done(project.cli('check', 'src', '--fix'));
  expect(project.read('src/a.py')).toBe('import kiln\nkiln.bake(1)\n');
});
