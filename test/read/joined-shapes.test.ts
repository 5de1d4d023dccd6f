import { expect, test } from 'vitest';
import { digest } from '../../src/core/hash.js';
import { symbolKey } from '../../src/core/rules/rule.js';
import { joinRules } from '../../src/read/difference/join.js';

const SPIN = { language: 'javascript', module: 'widget', name: 'spin' };
const MENDING = {
  shapes: [{ language: 'javascript', rule: { pattern: '$W.$API($A)' }, rewrite: '$W.angle += $A' }],
  examples: { rewrites: [{ before: 'w.spin(1)', after: 'w.angle += 1' }] },
};

function joinWith(symbols: object[], ofGuide = [SPIN]) {
  const basics = { name: 'spin is removed', severity: 'HIGH', category: 'API_REMOVAL', every_use: true };
  const change = { evidence_ref: 'versions::lines 3', fate: 'removed', symbols_hash: digest(symbols) };
  const rules = [
    { ...basics, id: 'OF_VERSIONS', symbols, evidence_ref: change.evidence_ref },
    { ...basics, id: 'OF_GUIDE', symbols: ofGuide, evidence_ref: 'guide::lines 5', ...MENDING },
  ];
  return joinRules(rules, { [symbolKey(SPIN)]: { standing: 'gone', changes: [change] } }).rules.map(({ rule }) => rule);
}

test("a guide's rewrite goes to the rule that two versions give for the same names", () => {
  expect(joinWith([SPIN])).toMatchObject([{ id: 'OF_VERSIONS', ...MENDING }]);
});

test('it keeps its own rule if that one has other names too, on which it was never tried', () => {
  const [ofVersions, ofGuide] = joinWith([SPIN, { ...SPIN, name: 'whirl' }]);
  expect(ofVersions).not.toHaveProperty('shapes');
  expect(ofGuide).toMatchObject({ id: 'OF_GUIDE', ...MENDING });
});

test('it takes along the same name of a package that was not compared', () => {
  const alias = { ...SPIN, module: 'widget-core' };
  expect(joinWith([SPIN], [SPIN, alias])).toMatchObject([{ id: 'OF_VERSIONS', symbols: [SPIN, alias], ...MENDING }]);
});
