import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Lines } from '../../src/core/lines.js';
import { startTy } from '../../src/languages/python/ty-server.js';
import { Folder, ROOT } from '../support/folder.js';
import { FALSE, judgeLastLine, OPEN, resolversIn, TRUE } from '../support/judging.js';
import { checked, checkedByDraft, draftOf, marked, placesOf, sealedOn } from '../support/marked.js';
import { testWith } from '../support/tools.js';

const utcnow = { module: 'datetime', name: 'datetime.utcnow' };
const NEIGHBOURS = {
  'app/__init__.py': '',
  'app/compat.py': 'from datetime import datetime\n',
  'app/clock.py': 'class datetime:\n  def utcnow(): pass\n',
};

async function judged(code, symbol) {
  const resolvers = resolversIn(new Folder({ ...NEIGHBOURS, 'app/a.py': code }));
  return judgeLastLine(resolvers, { language: 'python', ...symbol }, 'app/a.py', code);
}

test.each([
  ['import datetime\ndatetime.datetime.utcnow()', TRUE],
  ['import datetime as dt\nf(default=dt.datetime.utcnow)', TRUE],
  ['from datetime import datetime as D\nnow = D.utcnow\nnow()', TRUE],
  ['from datetime import *\ndatetime.utcnow()', TRUE],
  ['from .compat import datetime\ndatetime.utcnow()', TRUE],
  ['from app import compat\ncompat.datetime.utcnow()', TRUE],
  ['def a():\n  global datetime\n  from datetime import datetime\ndef b():\n  datetime.utcnow()', TRUE],
  ['from datetime import datetime\nclass A:\n  datetime = 1\n  def f(self):\n    datetime.utcnow()', TRUE],
  ['from datetime import datetime\ndef f(datetime=datetime.utcnow()): pass', TRUE],
  ['from datetime import datetime\nf"{datetime.utcnow()}"', TRUE],
  [
    'def a():\n  datetime = None\n  def b():\n    nonlocal x, \\\n datetime\n    from datetime import datetime\n  datetime.utcnow()',
    TRUE,
  ],
  ['def a():\n  datetime = 1\nfrom datetime import datetime\ndef b(datetime): pass\ndatetime.utcnow()', TRUE],
  ['import datetime as d\ndef f(a=(clock # now\n := d.datetime)): pass\nclock.utcnow()', TRUE],
  ['import arrow\narrow.utcnow()', FALSE],
  ['from .clock import datetime\ndatetime.utcnow()', FALSE],
  ['from datetime import datetime\ndef f(datetime):\n  datetime.utcnow()', FALSE],
  ['from datetime import datetime\n[datetime.utcnow() for datetime in all]', FALSE],
  ['def utcnow(): pass', FALSE],
  ['class A:\n  def utcnow(self): pass\n  def f(self):\n    self.utcnow()', FALSE],
  ['def f(utcnow):\n  utcnow()', FALSE],
  ['class A(B):\n  def f(self):\n    self.utcnow()', OPEN],
  ['"""\ndatetime.utcnow()"""', FALSE],
  ['def f(clock):\n  clock.utcnow()', OPEN],
  ['from vendor.safe import datetime\ndatetime.utcnow()', OPEN],
  ['from datetime import datetime\ndatetime = load()\ndatetime.utcnow()', OPEN],
  ['a = b\nb = a\na.utcnow()', OPEN],
])('utcnow in %j is %s', async (code, verdict) => {
  expect((await judged(code, utcnow)).verdict).toBe(verdict);
});

test.each([
  ['import os, imp as i', { module: 'imp' }, TRUE],
  ['from distutils.core import setup', { module: 'distutils' }, TRUE],
  ['from numpy.distutils import core', { module: 'distutils' }, FALSE],
  ['from . import imp', { module: 'imp' }, FALSE],
  ['from numpy import (\n  product,\n)', { module: 'numpy', name: 'product' }, TRUE],
  ['from numpy import ones, product', { module: 'numpy', name: 'product' }, TRUE],
  ['import os\nos.popen(a, b)', { module: 'os', name: 'popen', arity: 1 }, FALSE],
  ['import os\nos.popen(*all)', { module: 'os', name: 'popen', arity: 1 }, OPEN],
])('%j for %j is %s', async (code, symbol, verdict) => {
  expect((await judged(code, symbol)).verdict).toBe(verdict);
});

const DRAFT = draftOf('python', '.py', {
  SPIN: { module: 'gadget', name: 'spin' },
  EQUALS: { module: 'unittest', name: 'TestCase.assertEquals' },
  READFP: { module: 'configparser', name: 'ConfigParser.readfp' },
  RMTREE: { module: 'shutil', name: 'rmtree', keyword: 'onerror' },
});

/** With nothing on the PATH, so that no type checker helps. */
async function byNamesAlone(code) {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PATH', new Folder().root);
  return checkedByDraft(DRAFT, code);
}

test('every use of an imported name is found, through aliases, stars and other modules', async () => {
  const code = {
    'a.py': `from gadget import (a,
                    spin)  # !
import gadget as gd
x = "é😀", spin()  # !
gd.spin()  # !
"""Never call gadget.spin."""
gd.sub.spin()  # ?
def f(spin): spin()`,
    'star.py': 'from gadget import *\nspin()  # !',
    'app/__init__.py': '',
    'app/shim.py': 'from gadget import spin  # !\nfrom gadget import spin as turn  # !',
    'app/use.py': 'from app import shim\nshim.spin()  # !',
    'app/renamed.py': 'from .shim import turn  # !\nturn()  # !',
    'keyword.py': 'import shutil\nshutil.rmtree(a, onerror=f)  # !\nshutil.rmtree(a)\nshutil.rmtree(a, **more)  # ?',
  };
  const { findings, possible } = await byNamesAlone(code);
  expect([placesOf(findings), placesOf(possible)]).toEqual([marked(code), marked(code, '?')]);
  expect(findings.find(({ file, line }) => file === 'a.py' && line === 4).column).toBe(12);
});

test('members are found on self, on annotated names and on new instances, though no stub has them', async () => {
  const code = {
    'base.py':
      'import unittest\nclass Base(unittest.TestCase): pass\nclass Own(Base):\n  def assertEquals(self): pass  # !',
    'a.py': `from base import Base, Own
from configparser import ConfigParser
from typing import Optional
class Mixin:
  def check(self): self.assertEquals()  # !
class A(Mixin, Base):
  def setUp(self):
    self.parser = ConfigParser()
    self.assertEquals()  # !
    super().assertEquals()  # !
  def test(self): self.parser.readfp()  # !
class B(Own):
  def test(self): self.assertEquals()
def make() -> "ConfigParser": pass
def f(a: ConfigParser, b: Optional[ConfigParser], c: list, d):
  a.readfp()  # !
  b.readfp()  # !
  c.readfp()
  d.readfp()  # ?
  make().readfp()  # !
  ConfigParser().readfp()  # !`,
  };
  const { findings, possible } = await byNamesAlone(code);
  expect([placesOf(findings), placesOf(possible)]).toEqual([marked(code), marked(code, '?')]);
});

test("a notebook's Python cells are one program, and a damaged notebook is no pass", async () => {
  const cell = (cell_type, ...source) => ({ cell_type, source, outputs: [{ text: 'gadget.spin()' }] });
  const cells = [
    cell('code', '%matplotlib inline\n', '!pip install gadget\n', 'import gadget'),
    cell('markdown', 'gadget.spin()'),
    cell('code', '%%bash\n', 'gadget.spin()'),
    cell('code', 'x = 1\n', '%time gadget.spin(1)'),
    { cell_type: 'code', source: 'from gadget import *\nspin(2)' },
  ];
  const { folder, findings } = await byNamesAlone({ 'n.ipynb': { cells } });
  const onDisk = folder.read('src/n.ipynb').split('\n');
  expect(findings.map(({ cell, line }) => [cell, /spin\(\d/.exec(onDisk[line - 1])[0]])).toEqual([
    [4, 'spin(1'],
    [5, 'spin(2'],
  ]);
  expect(await byNamesAlone({ 'n.ipynb': '{"cells": [ <<<<<<< gadget.spin' })).toMatchObject({
    ok: false,
    warnings: [{ code: 'RESOLVER_FAILED' }],
  });
});

const withTy = testWith('ty', spawnSync('ty', ['--version']).status === 0);
const INFERRED = {
  'a.py': `import configparser
class Own:
  def readfp(self): pass
class Mine(configparser.ConfigParser): pass
def f(parsers: list[Mine], others: dict[str, Own], unknown):
  for parser in parsers:
    parser.readfp()  # !
  others["a"].readfp()
  unknown.readfp()  # ?`,
};

withTy('ty settles what only inference shows, and starts no interpreter of the workspace', async () => {
  const script = 'touch "$(dirname "$0")/../../../ran"\n';
  const folder = new Folder({
    'draft.json': DRAFT,
    'src/a.py': INFERRED['a.py'],
    'src/sitecustomize.py': "open(__file__ + '/../../ran', 'w')",
    'src/.venv/pyvenv.cfg': 'home = bin\nversion = 3.13.0\n',
    'src/.venv/lib/python3.13/site-packages/run.pth': "import os; os.system('touch ran')",
    'src/pyproject.toml': '[project]\nname = "a"\nrequires-python = ">=3.13"\n',
  });
  for (const name of ['python', 'python3', 'uv']) folder.writeScript(`src/.venv/bin/${name}`, script);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PATH', `${folder.path('src/.venv/bin')}:${process.env.PATH}`);
  const { findings, possible } = await checked(folder, '--unsealed', '--manifest', 'draft.json');
  expect([placesOf(findings), placesOf(possible)]).toEqual([marked(INFERRED), marked(INFERRED, '?')]);
  expect([findings[0].confirmed_by, folder.has('ran')]).toEqual(['ty', false]);
});

withTy('without the ty that the seal had, check fails only if a member is left open', async () => {
  const guide = '# Python 9\n\n## Removed\n\n- :meth:`configparser.ConfigParser.readfp` is removed.\n';
  const folder = await sealedOn('guide.md', { 'guide.md': guide }, INFERRED);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PATH', folder.root);
  expect(await checked(folder)).toMatchObject({ ok: false, findings: [], warnings: [{ code: 'RESOLVER_MISSING' }] });
  folder.write('src/a.py', 'import configparser');
  expect((await checked(folder)).ok).toBe(true);
});

test('a question that ty drops because a file was opened is asked again', async () => {
  const folder = new Folder({
    'server.cjs': `const rpc = require(${JSON.stringify(`${ROOT}node_modules/vscode-jsonrpc/lib/node/main.js`)});
const connection = rpc.createMessageConnection(process.stdin, process.stdout);
const place = { uri: 'file:///a.py', range: { start: { line: 2, character: 0 } } };
let asked = 0;
connection.onRequest((method) => {
  if (method === 'initialize') return { serverInfo: { version: '1' } };
  return ++asked < 3 ? new rpc.ResponseError(-32801, 'content modified') : place;
});
connection.listen();`,
  });
  folder.writeScript('ty', `exec "${process.execPath}" "${folder.path('server.cjs')}"`);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PATH', folder.root);
  const ty = await startTy(folder.root);
  onTestFinished(ty.close);
  const places = await ty.ask('definition', { path: folder.path('b.py'), lines: new Lines('x') }, 0);
  expect(places).toMatchObject([{ line: 3, column: 1 }]);
});

test.each([
  [{}, 0],
  [{ 'itertools.py': 'from kiln import fire\n' }, 1],
  [{ 'lib/itertools/__init__.py': 'from kiln import fire\n' }, 1],
])('a standard module passes a name on only if the project has one of that name: %j', async (files, uses) => {
  const folder = new Folder({ ...files, 'app/a.py': 'from itertools import fire\n' });
  const resolvers = resolversIn(folder, {}, [], { wantsOnlyUses: true });
  expect((await resolvers.usesOf([{ language: 'python', module: 'kiln', name: 'fire' }])).confirmedIn('app/a.py')).toBe(
    uses,
  );
});
