import { decide } from '../dist/core/gate/decide.js';
import { largestCountBelow } from '../dist/core/gate/sequential.js';

/**
 * How the gate treats a rule with `trueHits` of `population` hits true, given correct verdicts. Exact: it carries the
 * hypergeometric distribution of true verdicts through every look, and asks `decide` itself at each one.
 * `pass` is the chance that one revision passes, over all its looks.
 */
export function operatingFigures(policy, population, trueHits) {
  const figures = { pass: 0, meanVerdicts: 0, mostVerdicts: 0 };
  let open = [1];
  let nextLook = Math.min(policy.sample_size, population);
  for (let judged = 1; open.some((chance) => chance > 0); judged++) {
    open = drawOne(open, population, trueHits);
    if (judged < nextLook) continue;
    open = open.map((chance, truths) => {
      if (chance === 0) return 0;
      const tally = { truths, falses: judged - truths, undecidable: 0 };
      const rule = { population, threshold: policy.min_precision, revision: 1, contextLines: 0 };
      const decision = decide({ ...tally, ...rule, perPattern: [tally] }, policy);
      if (decision.next_sample_size !== undefined) {
        nextLook = Math.min(decision.next_sample_size, population);
        return chance;
      }
      if (decision.status === 'PASS') figures.pass += chance;
      figures.meanVerdicts += chance * judged;
      figures.mostVerdicts = judged;
      return 0;
    });
  }
  return figures;
}

/** The chance that a rule just under the threshold passes in any of its revisions, each one drawn anew. */
export function worstFalsePass(policy, population) {
  const { pass } = operatingFigures(policy, population, largestCountBelow(policy.min_precision, population));
  return 1 - (1 - pass) ** (policy.max_revisions + 1);
}

/** `chances[k]` is the chance of k true verdicts so far, with the rule still unsettled. */
function drawOne(chances, population, trueHits) {
  const left = population - (chances.length - 1);
  const nextIsTrue = (truths) => (trueHits - truths) / left;
  return [...chances, 0].map(
    (chance, truths) => chance * (1 - nextIsTrue(truths)) + (chances[truths - 1] ?? 0) * nextIsTrue(truths - 1),
  );
}
