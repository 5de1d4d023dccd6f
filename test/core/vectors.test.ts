import { expect, test } from 'vitest';
import { parseEvidenceRef } from '../../src/core/evidence/citation.js';
import { containsQuote } from '../../src/core/evidence/quote.js';
import { deriveSeed } from '../../src/core/precision/rank.js';
import { round4, wilson } from '../../src/core/precision/wilson.js';
import { compilePattern } from '../../src/core/rules/pattern.js';
import { preAuthEncoding } from '../../src/core/seal/dsse.js';

test("the seed is the contract's", () => {
  expect(deriveSeed('rule+pattern', 'THREADDEATH_DEPRECATED_FOR_REMOVAL', 1, ['\\bThreadDeath\\b'])).toBe(
    '893d766e8063af5d',
  );
});

test('Wilson intervals and their rounding', () => {
  expect(wilson(28, 30).map(round4)).toEqual([0.7868, 0.9815]);
  expect([wilson(30, 30)[1], wilson(0, 30)[0], wilson(0, 0)]).toEqual([1, 0, [0, 1]]);
  expect([21 / 32, 23 / 32].map(round4)).toEqual([0.6562, 0.7188]);
});

test("DSSE's own vector", () => {
  expect(preAuthEncoding('http://example.com/HelloWorld', Buffer.from('hello world')).toString()).toBe(
    'DSSEv1 29 http://example.com/HelloWorld 11 hello world',
  );
});

test.each([
  ['g::lines 27-31', [{ label: 'g', ranges: [[27, 31]] }]],
  [
    'g::lines 20-25, 32',
    [
      {
        ranges: [
          [20, 25],
          [32, 32],
        ],
      },
    ],
  ],
  ['g::lines 1-2; other::lines 2-3', [{ label: 'g' }, { label: 'other' }]],
  ['g::lines 3 ("a; b")', [{ quote: 'a; b' }]],
])('the reference %s', (text, references) => {
  expect(parseEvidenceRef(text)).toMatchObject(references);
});

test.each([
  ['The [`old()`](a.html) call\nis **gone**.', 'The old() call is gone.', true],
  ['It’s “gone”', 'It\'s "gone"', true],
  ['この関数は\n削除されました。', '関数は削除されました', true],
  ['It is unsafe to use.', 'safe to use', false],
  ['The call is not removed.', 'The call is removed', false],
  ['The call is removed.', 'the call is removed', false],
  ['Anything', '**', false],
])('in %j, the quote %j stands: %s', (text, quote, stands) => {
  expect(containsQuote(text, quote)).toBe(stands);
});

test.each([
  ['(?i)OLD', 'old'],
  ['(?P<q>["\'])a(?P=q)', '"a"'],
  ['say\\(\\"', 'say("'],
  ['[(?P<]x', 'Px'],
])("Python's %s is translated", (pattern, text) => {
  const { source, flags } = compilePattern(pattern, false, 'rule');
  expect(text).toMatch(new RegExp(source, flags));
});

test.each(['(?<name>a)', '\\p{L}', '(?<=a|bc)d', '\\Aa', 'a{,3}b', '[^]', 'a++', '(?>a)', '\\b', '(?=a)', 'a|'])(
  '%s is refused',
  (pattern) => {
    expect(() => compilePattern(pattern, false, 'rule')).toThrow(/PATTERN_/);
  },
);
