import { own } from '../core/json.js';
import type { SEVERITIES } from '../core/rules/rule.js';

/** Rules may use either of two scales, so two pairs of names rank alike. */
const RANKS: Record<(typeof SEVERITIES)[number], number> = {
  BLOCKER: 5,
  ERROR: 4,
  HIGH: 4,
  MEDIUM: 3,
  WARNING: 3,
  LOW: 2,
  INFO: 1,
};

export const FAIL_ON_CHOICES = [...Object.keys(RANKS), 'NEVER'];

/** A draft may give no severity, or one that we do not know. It then counts as the highest. */
export function rankOf(severity: string | null): number {
  return own<number>(RANKS, severity?.toUpperCase() ?? '') ?? RANKS.BLOCKER;
}

export function isFailing(severity: string | null, failOn: string): boolean {
  return failOn !== 'NEVER' && rankOf(severity) >= rankOf(failOn);
}

export function levelOf(severity: string | null): 'error' | 'warning' | 'note' {
  const rank = rankOf(severity);
  if (rank >= RANKS.ERROR) return 'error';
  return rank >= RANKS.WARNING ? 'warning' : 'note';
}
