/**
 * The e-value against "this rule's precision is under the threshold", for a sample drawn without replacement.
 *
 * With N hits of which K are true, k true among n judged has the likelihood L(K) = K!/(K-k)! x (N-K)!/(N-K-n+k)!.
 * K0 is the best that a bad rule can be. The e-value is the mean of L(K)/L(K0) over four good values of K. For a bad
 * rule it is a supermartingale, so by Ville's inequality it ever reaches 1/a with a probability of at most a.
 */
export function eValue(population: number, judged: number, truths: number, threshold: number): number {
  const bestBad = largestCountBelow(threshold, population);
  const logLikelihood = (trueHits: number) =>
    logFalling(trueHits, truths) + logFalling(population - trueHits, judged - truths);
  const good = [1, 2, 3, 4].map((step) => logLikelihood(bestBad + Math.ceil(((population - bestBad) * step) / 4)));
  const bad = logLikelihood(bestBad);
  if (bad === -Infinity) return good.some(Number.isFinite) ? Infinity : 0;
  return good.reduce((sum, value) => sum + Math.exp(value - bad), 0) / good.length;
}

/** Found with the division that the gate itself uses, since `threshold * population` rounds differently. */
export function largestCountBelow(threshold: number, population: number): number {
  let trueHits = Math.ceil(threshold * population);
  while (trueHits / population >= threshold) trueHits--;
  return trueHits;
}

/** log(from! / (from - steps)!) */
function logFalling(from: number, steps: number): number {
  if (steps > from) return -Infinity;
  let sum = 0;
  for (let step = 0; step < steps; step++) sum += Math.log(from - step);
  return sum;
}
