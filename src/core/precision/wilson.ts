const Z = 1.959963984540054;

/** The Wilson 95% score interval. The ends are exactly 0 and 1 where they should be, whatever floats would give. */
export function wilson(successes: number, trials: number): [low: number, high: number] {
  if (trials === 0) return [0, 1];
  const share = successes / trials;
  const scale = 1 + (Z * Z) / trials;
  const centre = (share + (Z * Z) / (2 * trials)) / scale;
  const margin = (Z * Math.sqrt((share * (1 - share)) / trials + (Z * Z) / (4 * trials * trials))) / scale;
  return [successes === 0 ? 0 : centre - margin, successes === trials ? 1 : centre + margin];
}

/** Four places, with exact ties to the even digit as Python rounds: 21/32 gives 0.6562. */
export function round4(value: number): number {
  // Only an odd multiple of 1/32 is both a tie at the fifth place and exact in binary.
  if ((value * 32) % 2 !== 1) return Number(value.toFixed(4));
  return (2 * Math.round(value * 5000)) / 10_000;
}

/** A share as artifacts store it. Null if there is nothing to divide by. */
export function roundedShare(part: number, whole: number): number | null {
  return whole > 0 ? round4(part / whole) : null;
}

export function roundedInterval(successes: number, trials: number): [low: number, high: number] {
  const [low, high] = wilson(successes, trials);
  return [round4(low), round4(high)];
}

export function showShare(share: number | null): string {
  return share === null ? '-' : share.toFixed(2);
}

export function showInterval(interval: readonly [number, number] | null): string {
  return interval ? interval.map(showShare).join(' to ') : '-';
}
