import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeRegex } from '../../src/core/text.js';
import { Prefilter } from '../../src/scan/prefilter.js';

const prefilterOf = (texts) => new Prefilter(texts.map((text, owner) => ({ text, ignoreCase: false, owner })));

/** The offsets of each literal's last bytes. */
function endsIn(text, prefilter, wantedFrom = (offset) => offset) {
  const ends = [];
  prefilter.search(Buffer.from(text, 'latin1'), (owner, offset) => {
    ends[owner] ??= [];
    ends[owner].push(offset);
    return wantedFrom(offset);
  });
  return ends;
}

test('a literal is found wherever it lies in a long file', () => {
  for (const period of [7, 11, 13]) {
    const text = 'needle'.padEnd(period, 'n').repeat(20_001);
    const expected = [...text.matchAll(/needle/g)].map(({ index }) => index + 5);
    expect(endsIn(text, prefilterOf(['needle'])).join()).toBe(expected.join());
  }
});

test('white space is bridged across lanes and chunks', () => {
  const text = [1, 2, 9000, 40_000, 200_000, 3].map((length) => `a${' \n'.repeat(length)}b ab`).join('');
  expect(endsIn(text, prefilterOf(['a b']))).toEqual([[...text.matchAll(/\sb/g)].map(({ index }) => index + 1)]);
});

test('a literal at every byte is found at every byte, and nothing that a longer text has left behind', () => {
  const prefilter = prefilterOf(['a']);
  for (const length of [2 ** 16 + 1, 2 ** 16, 2 ** 16 - 1, 5, 3, 1, 0])
    expect(endsIn('a'.repeat(length), prefilter).join()).toBe(Array.from({ length }, (_, at) => at).join());
});

test('an owner is not told of a stretch that it does not want', () => {
  expect(endsIn('a'.repeat(10), prefilterOf(['a']), (offset) => offset + 4)).toEqual([[0, 4, 8]]);
});

test('prefilters take turns, also when one needs more memory than the other had', () => {
  const many = Array.from({ length: 3000 }, (_, index) => `${index}_is_a_long_literal`);
  const [small, large] = [prefilterOf(['long']), prefilterOf(many)];
  const text = ' 7_is_a_long_literal';
  expect([small, large, small].map((one) => endsIn(text, one).flat())).toEqual([[11], [19], [11]]);
});

test('any literals are found as a regex finds them, also with more signs than the table has columns', () => {
  const signs = Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index));
  const few = ['a', 'A', 'b', '{', '|', '~', '`'];
  const word = fc.array(fc.constantFrom(...few), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
  const literal = fc.array(word, { minLength: 1, maxLength: 2 }).map((words) => words.join(' '));
  const anyText = fc.array(fc.constantFrom(...few, ' ', '\n', '\u00e9'), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(fc.array(literal, { minLength: 1 }), anyText, (literals, parts) => {
      const text = parts.join('');
      const found = endsIn(text, prefilterOf([signs.join(''), ...literals]));
      for (const [index, one] of literals.entries()) {
        const ends = new RegExp(`(?<=${one.split(' ').map(escapeRegex).join('\\s+')})`, 'g');
        expect(found[index + 1] ?? []).toEqual([...text.matchAll(ends)].map((end) => end.index - 1));
      }
    }),
    { numRuns: 300 },
  );
});
