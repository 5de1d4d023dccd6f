import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byRank, rankHit } from '../../src/core/precision/rank.js';
import { compilePattern } from '../../src/core/rules/pattern.js';
import { detectorOf } from '../../src/core/rules/rule.js';
import { scan } from '../../src/scan/scan.js';
import { Folder } from '../support/folder.js';
import { lines } from '../support/project.js';
import { scanFolder } from '../support/scanning.js';

const WORDS = [
  'ab',
  'abc',
  'Ab',
  'bca',
  'k',
  'K',
  's',
  '\u212a',
  '\u017f',
  '\u00e9',
  '\u00c9',
  '\u0161',
  '\u4e2d',
  '\u{1f600}',
  ' ',
  '_',
  '1',
];
const ATOMS = [
  ...WORDS,
  '.',
  '\\w',
  '\\s',
  '\\d',
  '\\W',
  '[ab]',
  '[^a]',
  '[a-c]',
  '[0-7]',
  '[k\u00e9]',
  '\\.',
  '\\n',
  '\\x61',
  '\\u00e9',
  '\\b',
  '^',
  '$',
];

const repeated = (element, more) =>
  fc.tuple(element, fc.constantFrom('', '', '', '?', '{2}', '{0,2}', ...more)).map((parts) => parts.join(''));

const { pattern: anyPattern } = fc.letrec((tie) => ({
  pattern: fc.array(tie('sequence'), { minLength: 1, maxLength: 2 }).map((parts) => parts.join('|')),
  sequence: fc.array(tie('piece'), { minLength: 1, maxLength: 4 }).map((parts) => parts.join('')),
  // Only atoms repeat without bound: a catastrophic pattern would hang the naive scan.
  piece: fc.oneof(
    { maxDepth: 2 },
    repeated(fc.constantFrom(...ATOMS, '(?:ab|k)', '(\\d_)'), ['*', '+', '{2,}', '{3}']),
    repeated(fc.constantFrom(...WORDS), ['+']),
    repeated(tie('group'), []),
    fc.constantFrom('\\s*', '\\s+', '[ \\t]+', '[ \\t]*', '[\\s]?'),
  ),
  group: fc
    .tuple(fc.constantFrom('(', '(?:', '(?=', '(?!', '(?<=', '(?<!'), tie('pattern'))
    .map(([open, inner]) => `${open}${inner})`),
}));
const anyText = fc
  .array(fc.constantFrom(...WORDS, '.', '\n', '\n', ' ', '\t', '\f', '\u00a0', '\u2003'), {
    maxLength: 40,
    size: 'max',
  })
  .map((parts) => parts.join(''));

function compiled({ pattern, multiline }) {
  try {
    const { source, flags } = compilePattern(pattern, multiline, 'rule');
    return new RegExp(source, `${flags}g`);
  } catch {
    return undefined;
  }
}

function naiveLines(text, written) {
  const regex = compiled(written);
  if (!written.multiline) return text.split('\n').flatMap((line, index) => (line.search(regex) >= 0 ? index + 1 : []));
  return [...new Set([...text.matchAll(regex)].map(({ index }) => text.slice(0, index).split('\n').length))];
}

test('the fast path finds just what a naive scan finds', async () => {
  const folder = new Folder();
  const anyWritten = fc
    .record({
      pattern: fc.tuple(fc.constantFrom('', '(?i)'), anyPattern).map((parts) => parts.join('')),
      multiline: fc.boolean(),
    })
    .filter(compiled);
  let hits = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(anyWritten, { minLength: 8, maxLength: 8 }), anyText, async (patterns, text) => {
      folder.write('a.js', text);
      const rules = patterns.map((written) => ({
        id: 'A',
        detector: detectorOf([{ ...written, target_extensions: ['.js'], scope: 'all' }]),
      }));
      const found = await scan({ root: folder.root, settings: { include_vendored: false, exclude: [] } }, rules, {
        maxLineChars: 400,
      });
      const expected = patterns.map((written) => naiveLines(text, written));
      expect(found.rules.map((rule) => rule.hits.map(({ line }) => line))).toEqual(expected);
      hits += expected.flat().length;
    }),
    { numRuns: 500, endOnFailure: true },
  );
  expect(hits).toBeGreaterThan(1000);
});

test('white space of any kind and length is bridged', async () => {
  const spaces = ['', ' ', '\t', '\f', '\u00a0', '\u3000'];
  const gaps = spaces.flatMap((one) => spaces.flatMap((two) => [one + two, `${one}${two} `]));
  for (const some of [gaps, gaps.filter((gap) => /^[\t- ]*$/.test(gap))]) {
    const folder = new Folder({ 'a.js': some.map((gap) => `x=${gap}(\n`).join('') });
    for (const pattern of ['=\\s*\\(', '=\\s+\\(', '=\\t\\(']) {
      expect((await scanFolder(folder, pattern)).rules[0].hits).toHaveLength(
        some.filter((gap) => new RegExp(pattern).test(`=${gap}(`)).length,
      );
    }
  }
});

test('a larger sample extends a smaller one, and edits elsewhere move neither', async () => {
  const folder = new Folder();
  const keysOf = async (seed, size) =>
    (await scanFolder(folder, 'old', { sample: { seed, size, contextLines: 0 } })).rules[0].ranked.map(
      ({ key }) => key,
    );
  const counts = fc.array(fc.integer({ min: 0, max: 30 }), { minLength: 4, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(
      fc.string(),
      counts,
      fc.integer({ min: 1, max: 40 }),
      fc.nat(40),
      async (seed, hitsPerFile, size, more) => {
        const write = (between) =>
          hitsPerFile.map((hits, file) =>
            folder.write(
              `${file}.js`,
              lines(hits, (index) => `${between}old(${index % 7});`),
            ),
          );
        write('');
        const larger = await keysOf(seed, size + more);
        expect(new Set(larger).size).toBe(
          Math.min(
            size + more,
            hitsPerFile.reduce((sum, hits) => sum + hits),
          ),
        );
        write('other();\n');
        expect(await keysOf(seed, size)).toEqual(larger.slice(0, size));
      },
    ),
    { numRuns: 50 },
  );
});

test('every hit is as likely to be drawn as any other, also among identical lines', () => {
  const [HITS, SIZE, SEEDS] = [40, 10, 400];
  fc.assert(
    fc.property(fc.string(), fc.integer({ min: 1, max: HITS }), (prefix, distinctLines) => {
      const drawn = Array(HITS).fill(0);
      for (let seed = 0; seed < SEEDS; seed++) {
        const ranked = drawn.map((_, hit) => ({
          hit,
          ...rankHit(`${prefix}${seed}`, 'a.js', `old(${hit % distinctLines})`, Math.floor(hit / distinctLines)),
        }));
        for (const { hit } of ranked.sort(byRank).slice(0, SIZE)) drawn[hit]++;
      }
      const share = SIZE / HITS;
      const chiSquare = drawn.reduce(
        (sum, count) => sum + (count - SEEDS * share) ** 2 / (SEEDS * share * (1 - share)),
        0,
      );
      // A fair draw exceeds this about once in 10,000 times, at 39 degrees of freedom.
      expect(chiSquare).toBeLessThan(83);
    }),
    { numRuns: 10 },
  );
});
