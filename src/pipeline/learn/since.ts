import { own } from '../../core/json.js';
import { fail } from '../../core/problems.js';
import { nowMs } from '../environment.js';

const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Only ISO dates, since 01/02 is two different days. */
export function parseSince(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([mhd])$/.exec(text.trim()) ?? [];
  const time = /^\d{4}-\d\d-\d\d(?:[T ]|$)/.test(text.trim())
    ? Date.parse(text.trim())
    : nowMs() - Number(amount) * (own(UNIT_MS, unit) ?? 0);
  return Number.isNaN(time)
    ? fail('USAGE', `--since is "${text}". Give a time such as 2026-03-01T09:00Z, or 90m, 2h or 3d.`)
    : time;
}
