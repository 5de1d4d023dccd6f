import * as z from 'zod';

/** Artifacts store the key, so that the wording can change without breaking a seal. */
export const REWRITE_REASONS = {
  ALL_RIGHT: 'each of its sampled edits was judged right',
  NOT_JUDGED: 'it has no sampled edit, or one that nobody has judged',
  OVERRIDE: 'a person overrode the gate',
  WRONG_EDITS: 'it makes an edit that was judged wrong',
  ONCE_WRONG: 'it was judged wrong before, and has not changed since',
  NOT_JUDGED_AGAIN: 'an earlier rewrite of its rule was wrong, and this one has not been judged right',
} as const;
type RewriteReason = keyof typeof REWRITE_REASONS;

export const rewriteDecisionSchema = z.object({
  status: z.enum(['PASS', 'NOT_MEASURED', 'WITHHELD', 'OVERRIDDEN']),
  reason: z.enum(Object.keys(REWRITE_REASONS) as [RewriteReason, ...RewriteReason[]]),
});
export type RewriteDecision = z.infer<typeof rewriteDecisionSchema>;

/** All that the gate knows about one rule's rewrite. */
export interface RewriteMeasurement {
  right: number;
  /** Also those outside the sample, which were judged when an earlier rewrite made them. */
  wrong: number;
  unjudged: number;
  /** Which rewrite of the rule the ledger has as wrong. */
  onceWrong: 'this' | 'earlier' | undefined;
  isOverridden: boolean;
}

/** A false hit costs a reader a glance, but a wrong edit breaks code, so one is enough. The first check that applies decides. */
export function decideRewrite(measured: RewriteMeasurement): RewriteDecision {
  const { right, wrong, unjudged, onceWrong, isOverridden } = measured;
  if (isOverridden) return { status: 'OVERRIDDEN', reason: 'OVERRIDE' };
  if (wrong > 0) return { status: 'WITHHELD', reason: 'WRONG_EDITS' };
  if (onceWrong === 'this') return { status: 'WITHHELD', reason: 'ONCE_WRONG' };
  if (right > 0 && unjudged === 0) return { status: 'PASS', reason: 'ALL_RIGHT' };
  if (onceWrong === 'earlier') return { status: 'WITHHELD', reason: 'NOT_JUDGED_AGAIN' };
  return { status: 'NOT_MEASURED', reason: 'NOT_JUDGED' };
}
