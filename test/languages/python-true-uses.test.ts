import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Folder } from '../support/folder.js';
import { FALSE, judgeLastLine, OPEN, resolversIn, TRUE } from '../support/judging.js';
import { checkedByDraft, draftOf, marked, placesOf } from '../support/marked.js';
import { testWith } from '../support/tools.js';

const FIRE = { module: 'kiln', name: 'fire' };
const OVEN = { module: 'kiln', name: 'Oven' };
const VENT = { module: 'kiln', name: 'Oven.vent' };
const WARM = { module: 'kiln', name: 'Oven', keyword: 'warm' };
const OLD = { module: 'kiln.old' };

async function verdictOn(code, symbol) {
  const resolvers = resolversIn(new Folder({ 'a.py': code }));
  return (await judgeLastLine(resolvers, { language: 'python', ...symbol }, 'a.py', code)).verdict;
}

function withoutTy() {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PATH', new Folder().root);
}

test.each([
  ['k = importlib.import_module("kiln")\nk.fire()', FIRE, TRUE],
  ['k = pytest.importorskip(modname="kiln", minversion="2")\nk.fire()', FIRE, TRUE],
  ['__import__("kiln.parts").fire()', FIRE, TRUE],
  ['__import__("kiln.parts", fromlist=["x"]).fire()', FIRE, OPEN],
  ['import importlib\nimportlib.import_module("pots").fire()', FIRE, FALSE],
  ['import importlib\nimportlib.import_module(name).fire()', FIRE, OPEN],
  ['import lazy\nk = lazy.load("kiln")\nk.fire()', FIRE, OPEN],
  ['from types import ModuleType\ndef f(k: ModuleType):\n  k.fire()', FIRE, OPEN],
  ['kiln.fire()', FIRE, OPEN],
  ['import clay\nclay.fire()', { module: 'kiln.vendor.clay', name: 'fire' }, FALSE],
  ['from pots import clay\nclay.fire()', { module: 'kiln.vendor.clay', name: 'fire' }, OPEN],
  ['import kiln.parts as p\np.fire()', FIRE, OPEN],
  ['import kiln\n[*kiln.fire()]', FIRE, TRUE],
  ['from kiln import fire\nclass A:\n  fire = staticmethod(\n    fire)', FIRE, TRUE],
  ['import kiln\ngetattr(kiln, "fire")()', FIRE, TRUE],
  ['import kiln\ngetattr(kiln, "fire", None)', FIRE, FALSE],
  ['mock.patch("kiln.fire")', FIRE, TRUE],
  ['import kiln\nprint("kiln.fire")', FIRE, FALSE],
  ['import_module("kiln.old.parts")', OLD, TRUE],
  ['import_module(".old", package="kiln")', OLD, TRUE],
  ['import_module("pots.old")', OLD, FALSE],
  ['import kiln\nkiln.old.fire()', OLD, TRUE],
  ['import kiln\ndef f(a: "kiln.Oven"): pass', OVEN, TRUE],
  ['from kiln import Oven as O\ndef f() -> "dict[str, O | None]": pass', OVEN, TRUE],
  ['import kiln\na: typing.Callable[["kiln.Oven"], int]', OVEN, TRUE],
  ['import kiln\nMaybe = Optional["kiln.Oven"]', OVEN, TRUE],
  ['import kiln\ncast("kiln.Oven", a)', OVEN, TRUE],
  ['import kiln\nT = TypeVar("T", bound="kiln.Oven")', OVEN, TRUE],
  ['import kiln\na: Literal["kiln.Oven"]', OVEN, FALSE],
  ['import kiln\na: Annotated[int, "kiln.Oven"]', OVEN, FALSE],
  ['import kiln\na = table["kiln.Oven"]', OVEN, FALSE],
  ['from pots import Oven\na: "Oven"', OVEN, FALSE],
  ['import kiln\nmatch a:\n  case kiln.Oven(): pass', OVEN, TRUE],
  ['import kiln\nclass A(kiln.Oven):\n  def vent(self): pass', VENT, TRUE],
  ['import kiln\nclass A(kiln.Oven):\n  vent = None', VENT, TRUE],
  ['import kiln\nclass A(kiln.Oven):\n  def vent(self): pass\nclass B(A):\n  def vent(self): pass', VENT, TRUE],
  ['import kiln\nclass A(kiln.Oven):\n  def f(self, vent): pass', VENT, FALSE],
  ['import kiln\nclass A(kiln.Oven):\n  def vent(self): pass', { ...VENT, keyword: 'fast' }, FALSE],
  ['class A: pass\nclass B(A):\n  def vent(self): pass', VENT, FALSE],
  ['import pots\nclass A(pots.Base):\n  def vent(self): pass', VENT, OPEN],
  ['import stove\ndef f(stove):\n  stove.vent()', VENT, OPEN],
  ['from kiln.parts import Oven as Base\nBase(warm=True)', WARM, OPEN],
  ['from kiln.parts import Oven as Base\nBase(cold=True)', WARM, FALSE],
  ['import kiln\nkiln.Oven(\n  warm=True)', WARM, TRUE],
  ['import kiln\npartial(kiln.Oven, warm=True)', WARM, TRUE],
  ['import kiln\nclass A(kiln.Oven): pass\nA(warm=True)', WARM, TRUE],
  ['import kiln\nclass A(kiln.Oven):\n  def __init__(self):\n    super().__init__(warm=True)', WARM, TRUE],
])('%j for %j is %s', async (code, symbol, verdict) => {
  withoutTy();
  expect(await verdictOn(code, symbol)).toBe(verdict);
});

const DRAFT = draftOf('python', '.py', { FIRE, VENT, OLD, CALLED: { module: 'kiln', name: 'glaze', kind: 'call' } });

test('check finds the uses in files that spell a name only in a string, or take it from another source root', async () => {
  withoutTy();
  const code = {
    'load.py': 'import importlib\nimportlib.import_module("kiln.old")  # !',
    'get.py': 'import kiln\ngetattr(kiln, "fire")()  # !',
    'decorated.py': 'import kiln\n@kiln.glaze  # !\ndef f(): pass',
    'lib/shop/__init__.py': 'from kiln import fire  # !',
    'tests/use.py': 'from shop import fire  # !\nfire()  # !',
  };
  expect(placesOf((await checkedByDraft(DRAFT, code)).findings)).toEqual(marked(code));
});

test('a subclass with an __init__ of its own does not pass its arguments on', async () => {
  const code = { 'a.py': 'import kiln\nclass A(kiln.Oven):\n  def __init__(self, warm): pass\nA(warm=True)' };
  expect((await checkedByDraft(draftOf('python', '.py', { WARM }), code)).findings).toEqual([]);
});

testWith('ty', spawnSync('ty', ['--version']).status === 0)('ty does not refute what a mixin lacks', async () => {
  const code = 'class Mixin:\n  def f(self):\n    self.assertEquals(1, 1)';
  expect(await verdictOn(code, { module: 'unittest', name: 'TestCase.assertEquals' })).toBe(OPEN);
});

const notebookOf = (...cells) => ({ 'n.ipynb': { cells: cells.map((source) => ({ cell_type: 'code', source })) } });

test.each([
  ['cd ..'],
  ['pip install kiln fire'],
  ['cd ..\nls'],
  ['x = (1,'],
  ['"""never closed'],
  ['!fire --all \\\n  --fire ('],
  ['a, b = !fire'],
  ['%%bash\nfire --all ('],
  ['%%sql\nselect kiln.fire from a'],
])('the cell %j hides no use in the next, and fails nothing', async (cell) => {
  withoutTy();
  const { findings, incomplete } = await checkedByDraft(DRAFT, notebookOf('import kiln as k', cell, 'k.fire()'));
  expect([findings.map((one) => one.cell), incomplete]).toEqual([[3], []]);
});

test.each([
  ['%%bash\npython -c "import kiln; kiln.fire()"'],
  ['%%bash\npython - <<END\nimport kiln\nkiln.fire()\nEND'],
  ['%%writefile job.py\nimport kiln\nkiln.fire()'],
  ['%%memit\nimport kiln\nkiln.fire()'],
  ['import kiln\nt = %timeit -o kiln.fire()'],
])('the Python in the cell %j is read', async (cell) => {
  withoutTy();
  const { findings, incomplete } = await checkedByDraft(DRAFT, notebookOf(cell));
  expect([findings.length, incomplete]).toEqual([1, []]);
});

test('a name in a cell that cannot be parsed makes check incomplete', async () => {
  withoutTy();
  const { ok, incomplete } = await checkedByDraft(DRAFT, notebookOf('import kiln', 'kiln.fire(1,'));
  expect([ok, incomplete]).toEqual([false, ['FIRE']]);
});

test('Python 2 gives its uses, and a fault away from any name fails nothing', async () => {
  withoutTy();
  const code = {
    'two.py': `import kiln
print >>log, "fire", kiln.fire()  # !
try:
    exec "a" in b
except IOError, e:
    raise IOError, \`e\`
a = 0777L <> ur"b"
kiln.fire()  # !`,
    'faulty.py': 'import kiln\nkiln.fire()  # !\ndef f():\n  a = $ 1\nother.fire = 1',
  };
  const { findings, incomplete } = await checkedByDraft(DRAFT, code);
  expect([placesOf(findings), incomplete]).toEqual([marked(code), []]);
});
