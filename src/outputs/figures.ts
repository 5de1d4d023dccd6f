import type { Measured } from '../core/learning/lesson.js';
import { plural } from '../core/text.js';

export function showShare(share: number | null): string {
  return share === null ? '-' : share.toFixed(2);
}

export function showInterval(interval: readonly [number, number] | null): string {
  return interval ? interval.map(showShare).join(' to ') : '-';
}

export function showMeasured({ status, hits, judged, precision, wilson_95 }: Measured): string {
  if (status === 'NO_POPULATION') return 'no hits, so its precision is not measured';
  const score =
    precision === null ? '' : `, precision ${showShare(precision)} (95% interval ${showInterval(wilson_95)})`;
  return `${status}, ${plural(hits ?? 0, 'hit')}, ${judged} judged${score}`;
}
