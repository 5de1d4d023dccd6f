// Prints the gate's table in docs/figures.md, computed exactly over the gate's own code.

import { policyOf, RECOMMENDED_GATE } from '../dist/core/gate/policy.js';
import { operatingFigures, worstFalsePass } from './operating-figures.js';

const HITS = 2000;
const PRECISIONS = [0.1, 0.69, 0.8, 0.9, 1];
const POPULATIONS = [40, 50, 75, 100, 200, 500, 1000, 2000, 10_000, 100_000];
const GATES = {
  'Wilson table, doubling from 30 to 480': { risk_limit: null, sample_size: 30, max_sample_size: 480 },
  'With the risk limit': RECOMMENDED_GATE,
};

const percent = (share) => `${(share * 100).toFixed(1)}%`;
console.log(
  `| Gate | Worst false pass at 0.7 | Worst false pass at 0.9 | Mean verdicts at precision ${PRECISIONS.join(' / ')} |\n|---|---|---|---|`,
);
for (const [name, gate] of Object.entries(GATES)) {
  const worst = [0.7, 0.9].map((min_precision) =>
    Math.max(...POPULATIONS.map((hits) => worstFalsePass(policyOf({ ...gate, min_precision }), hits))),
  );
  const verdicts = PRECISIONS.map((precision) =>
    Math.round(operatingFigures(policyOf(gate), HITS, Math.round(precision * HITS)).meanVerdicts),
  );
  console.log(`| ${name} | ${worst.map(percent).join(' | ')} | ${verdicts.join(' / ')} |`);
}
