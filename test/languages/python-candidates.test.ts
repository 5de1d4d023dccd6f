import { expect, test } from 'vitest';
import { mayBeImported } from '../../src/languages/python/candidates.js';

const origins = { isLibrary: (head) => head === 'kiln', isUnrelated: (head) => head === 'itertools' };
const mayBe = (text) => mayBeImported(text, ['fire', 'glaze'], origins);

test.each([
  'k.fire()',
  '(k\n  # why\n  .fire())',
  '(k.  # why\n  fire())',
  'k. \\\n  fire()',
  'from other import fire',
  'from .own import (\n  a,  # as f() does\n  glaze as g,\n)',
  'from other import a, \\\n  fire',
  'from .own import *\nfire()',
  'import os, fire',
  'from kiln.fire import heat',
  'from kiln.old.fire import heat',
  'if a: from kiln.fire import heat',
  'getattr(k, "fire")',
  'from itertools import glaze; from kiln import fire',
  'from itertools import glaze\nfrom kiln import fire',
  'import itertools\nk.itertools.fire()',
  'import kiln as itertools\nitertools.fire()',
  'import itertools\nitertools = kiln\nitertools.fire()',
  'from .own import itertools\nitertools.fire()',
])('%j must be parsed', (text) => expect(mayBe(text)).toBe(true));

test.each([
  'import kiln\ndef f(fire):\n  return fire(glaze=1)',
  'from other.fire import heat',
  'from ..fire import heat',
  'from other import heat as fire\nfire()',
  'from itertools import (\n  fire,\n)\nfire()',
  'import itertools\nitertools.fire()',
  'from other import fired\nk.fired(fire)',
])('%j has no use', (text) => expect(mayBe(text)).toBe(false));
