import { expect, test } from 'vitest';
import { Folder } from '../support/folder.js';
import { FALSE, lastLineOf, OPEN, resolversIn, TRUE } from '../support/judging.js';

const utcnow = { module: 'datetime', name: 'datetime.utcnow' };
const NEIGHBOURS = {
  'app/__init__.py': '',
  'app/compat.py': 'from datetime import datetime\n',
  'app/clock.py': 'class datetime:\n  def utcnow(): pass\n',
};

async function judged(code, symbol) {
  const resolvers = resolversIn(new Folder({ ...NEIGHBOURS, 'app/a.py': code }));
  return (await resolvers.judge([{ language: 'python', ...symbol }], [lastLineOf('app/a.py', code)]))[0];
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
  ['from numpy import (\n  product,\n)', { module: 'numpy', name: 'product' }, FALSE],
  ['from numpy import ones, product', { module: 'numpy', name: 'product' }, TRUE],
  ['import os\nos.popen(a, b)', { module: 'os', name: 'popen', arity: 1 }, FALSE],
  ['import os\nos.popen(*all)', { module: 'os', name: 'popen', arity: 1 }, OPEN],
])('%j for %j is %s', async (code, symbol, verdict) => {
  expect((await judged(code, symbol)).verdict).toBe(verdict);
});
