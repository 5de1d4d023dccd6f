import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { operatingFigures, worstFalsePass } from '../../scripts/operating-figures.js';
import { canPassBySampling, decide } from '../../src/core/gate/decide.js';
import { policyOf, RECOMMENDED_GATE, weakenings } from '../../src/core/gate/policy.js';
import { eValue } from '../../src/core/gate/sequential.js';
import { ROOT } from '../support/folder.js';

const recommended = policyOf(RECOMMENDED_GATE);

function decided(policy, truths, falses, rest = {}) {
  const rule = { population: 5000, threshold: policy.min_precision, revision: 1, contextLines: 3, perPattern: [] };
  return decide({ truths, falses, undecidable: 0, ...rule, ...rest }, policy);
}

describe("without a risk limit, the contract's table", () => {
  test.each([
    [0.7, 30, 26, 16],
    [0.7, 60, 49, 35],
    [0.7, 120, 94, 74],
    [0.9, 30, undefined, 23],
    [0.9, 60, 59, 49],
    [0.9, 120, 115, 101],
  ])(
    'threshold %d with %d verdicts passes from %s and rejects up to %d',
    (min_precision, judged, passFrom, rejectUpTo) => {
      const statuses = Array.from(
        { length: judged + 1 },
        (_, truths) => decided(policyOf({ min_precision, risk_limit: null }), truths, judged - truths).status,
      );
      expect([statuses.indexOf('PASS'), statuses.lastIndexOf('REJECTED')]).toEqual([passFrom ?? -1, rejectUpTo]);
    },
  );

  test('a sample doubles, a census needs no interval, and the fourth revision is the last', () => {
    const policy = policyOf({ risk_limit: null });
    expect(decided(policy, 21, 9)).toMatchObject({ next_action: 'ENLARGE_SAMPLE', next_sample_size: 60 });
    expect(decided(policy, 7, 3, { population: 10 }).status).toBe('PASS');
    expect(decided(policy, 23, 0, { undecidable: 7 }).next_action).toBe('REJUDGE_WITH_MORE_CONTEXT');
    expect([3, 4].map((revision) => decided(policy, 0, 30, { revision }).status)).toEqual(['REJECTED', 'ABANDONED']);
  });
});

describe('with the risk limit', () => {
  const populations = [40, 41, 57, 100, 333, 481, 2000, 100_000];

  test.each([0.7, 0.9])(
    'a rule just under %d passes at most 5% of the time, over all looks and revisions',
    (min_precision) => {
      const chances = populations.map((hits) => worstFalsePass({ ...recommended, min_precision }, hits));
      expect(Math.max(...chances)).toBeLessThanOrEqual(0.05);
      expect(Math.max(...chances)).toBeGreaterThan(0);
    },
  );

  test('the plain table does not keep that limit', () => {
    expect(worstFalsePass(policyOf({ risk_limit: null, max_sample_size: 480 }), 2000)).toBeGreaterThan(0.15);
  });

  test.each(populations)(
    'of %d hits, a perfect rule passes within 20 verdicts and an all-false one falls within 10',
    (hits) => {
      const [perfect, useless] = [hits, 0].map((trueHits) => operatingFigures(recommended, hits, trueHits));
      expect([perfect.pass, useless.pass, useless.mostVerdicts]).toEqual([1, 0, 10]);
      expect(perfect.mostVerdicts).toBeLessThanOrEqual(20);
    },
  );

  test('the e-value is the mean of four likelihood ratios', () => {
    // N = 10 and K0 = 6, so K is 7, 8, 9 and 10. Two true verdicts give L(K) = K (K - 1).
    expect(eValue(10, 2, 2, 0.7)).toBeCloseTo((42 + 56 + 72 + 90) / 4 / 30, 12);
    expect(eValue(10, 7, 7, 0.7)).toBe(Infinity);
  });

  test('a revision beyond those that the limit covers cannot pass by sampling', () => {
    expect([4, 5].map((revision) => decided(recommended, 40, 0, { revision }).status)).toEqual(['PASS', 'ABANDONED']);
  });

  test('a config under which no sample can pass is recognised', () => {
    expect(
      [480, 30].map((max_sample_size) => canPassBySampling({ ...recommended, min_precision: 0.9, max_sample_size })),
    ).toEqual([true, false]);
  });
});

test.each([
  [{ min_precision: 0.6 }, true],
  [{ sample_size: 5 }, true],
  [{ risk_limit: 0.1 }, true],
  [{ risk_limit: null }, true],
  [{ undecidable_max_ratio: 0.5 }, true],
  [{ max_revisions: 9 }, true],
  [{ enabled: false }, true],
  [{ min_precision: 0.9, risk_limit: 0.01, on_reject: 'withhold', max_sample_size: 20 }, false],
])('%j weakens the policy: %s', (change, weakens) => {
  expect(weakenings(recommended, { ...recommended, ...change })).toHaveLength(Number(weakens));
});

describe('the table in docs/gate.md', () => {
  const textOf = (name) => readFileSync(join(ROOT, name), 'utf8');
  const rows = [...textOf('docs/gate.md').matchAll(/^\| (\d+) \| (.*?) \| (.*?) \| (.*?) \|$/gm)];
  const policy = { ...recommended, min_recall: 0.5 };
  const weak = [{ truths: 0, falses: 10, undecidable: 0 }];
  // Each example also meets later rows, so it shows the order too.
  const examples = [
    ['OVERRIDE', 0, 0, { isOverridden: true, timedOut: true }],
    ['PATTERN_TIMEOUT', 0, 0, { timedOut: true, judgeFailed: true }],
    ['JUDGE_FAILED', 0, 0, { judgeFailed: true, population: 0, missesUses: true }],
    ['HITS_HIDDEN', 0, 0, { hidesFalseHits: true, population: 0, missesUses: true }],
    ['BROKEN_PATTERN', 0, 0, { population: 0, missesUses: true, recall: 0 }],
    ['LOW_RECALL', 30, 0, { recall: 0.4, undecidable: 30 }],
    ['NO_HITS', 0, 0, { population: 0 }],
    ['NO_JUDGE', 0, 0, { goesUnjudged: true }],
    ['UNDECIDABLE_HITS', 90, 10, { undecidable: 30, perPattern: weak }],
    ['WEAK_PATTERN', 90, 10, { population: 100, perPattern: weak }],
    ['CENSUS', 7, 3, { population: 10, revision: 5 }],
    ['BELOW_THRESHOLD', 55, 25, {}],
    ['REVISIONS_SPENT', 30, 0, { revision: 5 }],
    ['SAMPLE', 30, 0, {}],
    ['TOO_FEW_VERDICTS', 8, 2, {}],
  ];

  test('has the numbered checks of decide as its rows', () => {
    const plain = (text) => text.replace(/\]\(.*?\)|[[`]/g, '');
    const checks = [...textOf('src/core/gate/decide.ts').matchAll(/^ {2}\/\/ (\d+\. .*)/gm)].map(([, text]) => text);
    expect(rows.map(([, number, condition]) => `${number}. ${plain(condition)}`)).toEqual(checks);
    expect(rows).toHaveLength(examples.length);
  });

  test.each(examples.map((example, index) => [index + 1, ...example]))(
    'row %d decides for %s',
    (number, reason, truths, falses, rest) => {
      const decision = decided(policy, truths, falses, rest);
      const [, , , status, action] = rows[number - 1];
      expect(decision.reason).toBe(reason);
      expect(status).toContain(decision.status);
      if (decision.next_action !== 'NONE') expect(action).toContain(decision.next_action);
    },
  );
});
