import { expect, test } from 'vitest';
import { detectorOf } from '../../src/core/rules/rule.js';
import { findLanguage } from '../../src/read/languages/table.js';
import { tryExamples } from '../../src/scan/example.js';

// The writer refuses a rule that fails on its own examples, and the run then waits for a model.
const NAMES = [
  'plain',
  'other',
  'Other',
  '_other',
  'x',
  'a',
  'y',
  'self',
  'size',
  'größe',
  'Äste',
  'é',
  'require',
  'as',
];

function* listApis(language, names) {
  for (const first of names)
    for (const second of names) {
      const module = language === 'javascript' ? first : `${first}.${second}`;
      yield { symbol: { language, module } };
      yield { symbol: { language, module: language === 'java' ? `pack.${first}` : first, name: second } };
      yield { symbol: { language, module: 'pack.Type', name: `${first}.${second}` }, member: 'accessed' };
      if (language === 'javascript') yield { symbol: { language, module: 'globalThis', name: second } };
      if (language === 'javascript') yield { symbol: { language, module: 'pack', name: `${first}.${second}` } };
      if (language !== 'java') yield { symbol: { language, module: 'pack', name: first, keyword: second } };
    }
}

test.each([
  ['python', NAMES.slice(0, -1)],
  ['javascript', [...NAMES, '$', 'a$', '$a']],
  ['java', [...NAMES, 'a$']],
])('the examples of a %s rule hold whatever its API is called', (language, names) => {
  const failed = [...listApis(language, names)].flatMap((api) => {
    const { patterns, match, no_match } = findLanguage(api.symbol).patterns(api, new Map());
    const [results] = tryExamples([{ detector: detectorOf(patterns), texts: [...match, ...no_match] }]);
    return [...match, ...no_match]
      .filter((_, at) => results[at] !== (at < match.length ? 'hit' : 'miss'))
      .map((text) => `${text} for ${JSON.stringify(api.symbol)}`);
  });
  expect([...new Set(failed)]).toEqual([]);
});
