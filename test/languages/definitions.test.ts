import { expect, test } from 'vitest';
import { compareDefinitions, findDefinitions } from '../../src/languages/definitions.js';
import { pythonLibraries } from '../../src/languages/python/libraries.js';
import { parseAs } from '../../src/languages/syntax.js';
import { Folder } from '../support/folder.js';

function compare(grammar, text, owner) {
  const kinds = grammar === 'python' ? ['identifier'] : ['identifier', 'type_identifier', 'property_identifier'];
  const root = parseAs(grammar, text);
  const [olds, nexts] = ['stew', 'boil'].map((name) => findDefinitions('pot', root, kinds, name, owner));
  return compareDefinitions(olds, nexts);
}

const BOIL = 'def boil(dish, minutes=2):\n    return dish * minutes\n';
const LID = 'class Lid:\n    def boil(self): return 1\n';
const TYPE = 'class boil:\n    def cool(self): pass\nclass stew(boil):\n';

test.each([
  ['same', `${BOIL}stew = boil`],
  ['same', 'stew = 1\nboil = 1'],
  ['twin', `${BOIL}def stew(dish, minutes=2):\n    "Old."\n    warn("old")\n    return boil(dish, minutes=minutes)`],
  ['twin', `${BOIL}@wraps(boil)\ndef stew(*given, **named): return boil(*given, **named)`],
  ['twin', `${BOIL}stew = _deprecate(boil)`],
  ['twin', BOIL + BOIL.replace('boil', 'stew')],
  ['same', `${LID}    @property\n    def stew(self): return self.boil`, 'Lid'],
  ['near twin', `${TYPE}    def __init__(self, *given):\n        warn("old")\n        super().__init__(*given)`],
  ['unlike', `${TYPE}    def cool(self): return 2`],
  ['unlike', `${BOIL}def stew(dish, minutes=3): return boil(dish, minutes)`],
  ['unlike', `${BOIL}def stew(minutes, dish): return boil(minutes=minutes, dish=dish)`],
  ['unlike', `${BOIL}def stew(dish): boil(dish)`],
  ['unlike', `${BOIL}async def stew(dish): return boil(dish)`],
  ['unlike', `${BOIL}@retry\ndef stew(dish): return boil(dish)`],
  ['unlike', `${LID}    @property\n    def stew(self): return self.boil()`, 'Lid'],
  ['unlike', `${LID}    stew = boil\nclass Tin(Lid):\n    def stew(self): return 2`, 'Lid'],
  ['unlike', 'LONG = 1\ndef boil(n=LONG): return n\nLONG = 2\ndef stew(n=LONG): return boil(n)'],
  ['twin', 'LONG = 1\nLONG = 2\ndef boil(n=LONG): return n\ndef stew(n=LONG): return boil(n)'],
  ['unlike', 'stew = Signal()\nboil = Signal()'],
  [undefined, BOIL],
])('Python: %s in %j', (likeness, text, owner?: string) => expect(compare('python', text, owner)).toBe(likeness));

test.each([
  ['same', `${BOIL}simmer = boil\nstew = simmer\n`],
  ['unlike', `${BOIL}stew = boil\n${BOIL.replace('*', '+')}`],
])('an alias in an installed Python module is %s in %j', (likeness, text) => {
  const define = pythonLibraries.openDefinitions(new Folder({ 'pot.py': text }).root);
  const [olds, nexts] = ['stew', 'boil'].map((name) => define({ language: 'python', module: 'pot', name }));
  expect(compareDefinitions(olds, nexts)).toBe(likeness);
});

const FUNCTION = 'function boil(dish, minutes = 2) { return dish * minutes; }\n';

test.each([
  ['same', `exports.stew = exports.boil = void 0;\n${FUNCTION}exports.boil = boil;\nexports.stew = boil;`],
  [
    'twin',
    `${FUNCTION}function stew() { if (!told) { told = true; console.warn('old'); } return boil.apply(this, arguments); }`,
  ],
  ['same', 'class Lid { boil = 1; get stew() { return this.boil; } }', 'Lid'],
  ['near twin', `${FUNCTION}const stew = (dish) => boil(dish);`],
  ['near twin', 'declare class boil<T> { cool(): T }\ndeclare class stew<T> extends boil<T> {}'],
  ['unlike', `${FUNCTION}exports.stew = (dish, minutes = 3) => boil(dish, minutes);`],
  ['unlike', `${FUNCTION}function stew(dish) { if (dish < 0) { warn(); dish = 0; } return boil(dish); }`],
  ['unlike', 'declare enum Way { stew, boil }', 'Way'],
  ['unlike', 'class Lid { constructor() { this.stew = 1; this.boil = 1000; } }', 'Lid'],
])('JavaScript: %s in %j', (likeness, text, owner?: string) =>
  expect(compare('TypeScript', text, owner)).toBe(likeness),
);
