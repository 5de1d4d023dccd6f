import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyProposals } from '../../src/detect/edits.js';
import { buildRewriter } from '../../src/detect/rewrites.js';
import { buildMatcher } from '../../src/detect/search.js';

const FILES = { javascript: 'a.tsx', python: 'a.py', java: 'A.java' };

/** Each rule is a name, a pattern and a rewrite. Gives the new text, or why a match is left. */
function prepare(language, ...rules) {
  const rewriters = rules.map(([name, pattern, rewrite]) =>
    buildRewriter({
      id: 'R',
      symbols: [{ language, module: 'dial', name }],
      shapes: [{ language, rule: { pattern }, rewrite }],
      examples: { rewrites: [] },
    }),
  );
  return (text) => {
    const { after, left } = applyProposals(
      text,
      rewriters.flatMap((one) => one?.({ path: FILES[language], text }) ?? []),
    );
    return [...left.values()][0] ?? after;
  };
}

const PLUS = ['plus', '$API($A, $B)', '$A + $B'];
const LESS = ['less', '$API($A, $B)', '$A - $B'];
const TIMES = ['times', '$API($A, $B)', '$A * $B'];
const POWER = ['power', '$API($A, $B)', '$A ** $B'];
const MINUS = ['minus', '$API($A)', '-$A'];
const SAME = ['same', '$API($A)', '$A'];
const ADD = ['turn', '$API($$$ARGS)', '$API($$$ARGS, far)'];
const SWAP = ['turn', '$API($A, $B)', '$API($B, $A)'];
const OPTIONS = ['turn', '$API($A, $B)', '$API({ way: $A, by: $B })'];

describe('a rewrite', () => {
  test.each([
    [
      'javascript',
      [PLUS],
      'f(plus(a, b), plus(a, b) * c, c - plus(a, b), plus(a, b).x)',
      'f(a + b, (a + b) * c, c - (a + b), (a + b).x)',
    ],
    ['javascript', [PLUS], 'x = plus(plus(a, b * c), plus(d, e ? f : g))', 'x = a + b * c + (d + (e ? f : g))'],
    ['javascript', [PLUS, TIMES, SAME], 'x = times(same(plus(a, b)), same(c.d))', 'x = (a + b) * c.d'],
    ['javascript', [MINUS], 'x = 1 -minus(a) + minus(-b)', 'x = 1 - -a + -(-b)'],
    ['javascript', [PLUS], 'f()\nplus(a, b).g()', 'f()\n;(a + b).g()'],
    ['javascript', [['or', '$API($A, $B)', '$A ?? $B']], 'x = or(a || b, c) && d', 'x = ((a || b) ?? c) && d'],
    [
      'javascript',
      [['text', '$API($A)', '$A.toString()']],
      'x = [text(1), text(a.b), text(await c)]',
      'x = [(1).toString(), a.b.toString(), (await c).toString()]',
    ],
    [
      'javascript',
      [['make', '$API($A)', 'new $A()']],
      'x = [make(a.b), make(a().b)]',
      'x = [new a.b(), new (a().b)()]',
    ],
    ['javascript', [['always', '$API($A)', 'map(() => $A)']], 'always({ a })', 'map(() => ({ a }))'],
    ['javascript', [SAME], 'f(() => same({ a }))', 'f(() => ({ a }))'],
    [
      'python',
      [['below', '$API($A, $B)', '$A < $B']],
      'x = not below(a < b, c if d else e)',
      'x = not (a < b) < (c if d else e)',
    ],
    ['python', [PLUS], 'x = plus(a,\n         b)\ny = [plus(a,\n  b)]', 'x = (a +\n         b)\ny = [a +\n  b]'],
    [
      'java',
      [['size', '$API($A)', '$A.length']],
      'int n = size((int[]) a) + size(b);',
      'int n = ((int[]) a).length + b.length;',
    ],
  ])('keeps precedence in %s: %j %j', (language, rules, before, after) => {
    expect(prepare(language, ...rules)(before)).toBe(after);
  });

  test('keeps the value of any nest of operators', () => {
    const rewrite = prepare('javascript', PLUS, LESS, TIMES, POWER, MINUS, SAME);
    const functions = {
      plus: (a, b) => a + b,
      less: (a, b) => a - b,
      times: (a, b) => a * b,
      power: (a, b) => a ** b,
      minus: (a) => -a,
      same: (a) => a,
    };
    const { code } = fc.letrec<{ code: string }>((tie) => ({
      code: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom('1', '2', '3', '0 ? 1 : 2', '2 - 3'),
        fc.tuple(fc.constantFrom('minus', 'same'), tie('code')).map(([name, a]) => `${name}(${a})`),
        fc
          .tuple(fc.constantFrom('plus', 'less', 'times', 'power'), tie('code'), tie('code'))
          .map(([name, a, b]) => `${name}(${a}, ${b})`),
        fc.tuple(tie('code'), fc.constantFrom('*', '-', '<'), tie('code')).map((parts) => parts.join(' ')),
      ),
    }));
    const evaluate = (text, given) => new Function(...Object.keys(given), text)(...Object.values(given));
    const holds = (text) => {
      expect(evaluate(rewrite(`return ${text};`), {})).toBe(evaluate(`return ${text};`, functions));
    };
    fc.assert(fc.property(code, holds), { seed: 7, numRuns: 200 });
  });

  test.each([
    [
      'javascript',
      ADD,
      "turn(); turn(a,); turn( /* é😀 */ 'a' ); turn<T>(a)",
      "turn(far); turn(a, far,); turn( /* é😀 */ 'a', far ); turn<T>(a, far)",
    ],
    ['python', ADD, 'turn(\n    a,  # first\n)', 'turn(\n    a,  # first\n    far,\n)'],
    ['java', ADD, 'turn(\n  a // first\n);', 'turn(\n  a, // first\n  far\n);'],
    ['javascript', OPTIONS, 'turn(\n  a, // first\n  b,\n)', 'turn({\n  way: a, // first\n  by: b,\n})'],
    [
      'javascript',
      ['turn', '$O.$API($A)', '$O.spin($A)'],
      'd\n  // why\n  ?.turn(1)\n  .turn(2)',
      'd\n  // why\n  ?.spin(1)\n  .spin(2)',
    ],
    ['javascript', ['turn', '$API($A, $B)', '$API($A)'], 'turn(\n  a,\n  b,\n)', 'turn(\n  a,\n)'],
    ['python', ['turn', '$API($A)', '($A).b'], 'turn(\n  a,\n)', '(\n  a\n).b'],
    ['python', ['turn', '$API($A)', 'begin()\nend($A)'], 'if a:\n    turn(b)', 'if a:\n    begin()\n    end(b)'],
    ['javascript', SWAP, "turn('a', f()); turn(() => g(), f())", "turn(f(), 'a'); turn(f(), () => g())"],
    ['javascript', ['Turn', '<$API wide $$$REST />', '<$API $$$REST />'], '<Turn wide a="b" />', '<Turn a="b" />'],
  ])('keeps layout and comments in %s: %j %j', (language, rule, before, after) => {
    expect(prepare(language, rule)(before)).toBe(after);
  });

  test.each([
    ['javascript', SWAP, 'turn(a /* first */, b)', 'would drop a comment'],
    ['javascript', SWAP, 'turn(a, b ###)', 'holds code that could not be parsed'],
    ['javascript', PLUS, 'plus<T>(a, b)', 'would drop type arguments'],
    ['javascript', ['turn', '$O.$API()', 'spin($O)'], 'd?.turn()', 'would drop an optional chain'],
    ['javascript', SWAP, 'turn(i++, i)', 'would reorder an expression that has effects'],
    ['java', SWAP, 'turn(next(), next());', 'would reorder an expression that has effects'],
    ['python', ['turn', '$API($A)', '$A * $A'], 'turn(f())', 'would repeat an expression that has effects'],
    ['javascript', ['turn', '$API($A)', 'map(() => $A)'], 'turn(f())', 'would put off an expression that has effects'],
    ['javascript', ['turn', '$API($A, $B)', '$API($A)'], 'turn(a, f())', 'would drop an expression that has effects'],
    ['javascript', SWAP, 'turn(...a, b)', 'has a spread, which may stand for any number of arguments'],
    ['python', PLUS, 'plus(a, b=1)', 'has a keyword argument where the rewrite needs a value'],
  ])('is left in %s: %j %j', (language, rule, before, why) => {
    expect(prepare(language, rule)(before)).toBe(why);
  });
});

describe('entries of one rule', () => {
  const rewriteBy = (entries, text, path = 'a.tsx') => {
    const symbols = [{ language: 'javascript', module: 'dial', name: 'Turn' }];
    const rewriter = buildRewriter({ id: 'R', symbols, patterns: [], ...entries, examples: { rewrites: [] } });
    return applyProposals(text, rewriter?.({ path, text }) ?? []).after;
  };
  const shape = (pattern, rewrite?) => ({ language: 'javascript', rule: { pattern }, rewrite });

  test('an earlier one without a rewrite keeps its matches from later ones, but not those within them', () => {
    const shapes = [shape('$API($A, 0)'), shape('$API($A, $B)', 'spin($A, $B)')];
    expect(rewriteBy({ shapes }, 'Turn(Turn(a, 1), 0); Turn(b, 2)')).toBe('Turn(spin(a, 1), 0); spin(b, 2)');
    const patterns = [{ pattern: 'keep old' }, { pattern: 'old', rewrite: 'new' }].map((one) => ({
      ...one,
      files: ['*.txt'],
    }));
    expect(rewriteBy({ patterns }, 'keep old, old', 'a.txt')).toBe('keep old, new');
  });

  test("a capture stands for a prop's value", () => {
    const shapes = [shape('<$API $$$A to=$T $$$B />', '<Go $$$A at=$T $$$B />')];
    expect(rewriteBy({ shapes }, `[<Turn a={<B to="b" />} to='/x' c />, <Turn to={x ? 1 : 2} />, <Turn to />]`)).toBe(
      `[<Go a={<B to="b" />} at='/x' c />, <Go at={x ? 1 : 2} />, <Turn to />]`,
    );
    expect(rewriteBy({ shapes: [shape('<$API to=$T far />', '<Go to=$T />')] }, '<Turn to="" far />')).toBe(
      '<Go to="" />',
    );
    expect(() => rewriteBy({ shapes: [shape('<$API to=$T />', 'go($T)')] }, '')).toThrow('outside a prop');
  });

  test('the hit on an element is at its opening tag', () => {
    const symbols = [{ language: 'javascript', module: 'dial', name: 'Turn' }];
    const match = buildMatcher({ id: 'R', symbols, shapes: [shape('<$API>$C</$API>')] });
    expect(match?.({ path: 'a.tsx', text: '<Turn><b /></Turn>' })?.map(({ start }) => start)).toEqual([1]);
  });
});

describe('a rewrite of a part of a list', () => {
  const rewriteWith = (language, context, selector, rewrite, text) => {
    const shapes = [{ language, rule: { pattern: { context, selector } }, rewrite }];
    const rewriter = buildRewriter({ id: 'R', shapes, examples: { rewrites: [] } });
    return applyProposals(text, rewriter?.({ path: FILES[language], text }) ?? []).after;
  };

  test('leaves no trailing comma in the braces of a prop', () => {
    const text = '<A go={{\n  way: w,\n  by: {\n    n: 1,\n  },\n}} />';
    const after = rewriteWith('javascript', '<a go={{ way: $W, by: $B }} />', 'jsx_attribute', 'go={$W} by={$B}', text);
    expect(after.replace(/\s/g, '')).toBe('<Ago={w}by={{n:1,}}/>');
  });

  test.each([
    ['f({ old: 1, b })', 'f({ b })'],
    ['f({ b, old: 1 })', 'f({ b })'],
    ['f({\n  a,\n  old: 1,\n  b,\n})', 'f({\n  a,\n  b,\n})'],
    ['f({\n  a, // why\n  old: 1\n})', 'f({\n  a // why\n  \n})'],
    ['f({ old: 1 /* why */, b })', 'f({  /* why */ b })'],
  ])('that is empty takes one comma along: %j', (text, after) => {
    expect(rewriteWith('javascript', '({ old: $V })', 'pair', '', text)).toBe(after);
  });

  test('that is empty deletes a keyword or a prop', () => {
    expect(rewriteWith('python', 'f(old=$V)', 'keyword_argument', '', 'f(a, old=1)')).toBe('f(a)');
    expect(rewriteWith('javascript', '<a old />', 'jsx_attribute', '', '<A old b />')).toBe('<A b />');
  });
});
