import * as z from 'zod';
import { toCheckedRule } from '../../check/index.js';
import type { WrittenPattern } from '../../core/rules/rule.js';
import { showValue } from '../../core/shape.js';
import type { ApplicableRule, OpenedManifest } from '../../run/stored-seal.js';
import { matchCall } from './match-call.js';
import { shellLines } from './shell-lines.js';

const tallySchema = z.object({ false_positive: z.number(), judged: z.number() });

export function adviceOf({ verification_hint, name, id }: ApplicableRule): string {
  return typeof verification_hint === 'string' ? verification_hint : (name ?? id);
}

/**
 * Undefined for a rule that blocks. The gate allows a share of false hits, which suits a report that a person reads. A
 * false hit of a hook stops an agent that is right, so a hook must have shown none.
 */
export function whyOnlyWarns(rule: ApplicableRule, manifest: OpenedManifest): string | undefined {
  const { status } = toCheckedRule(rule, manifest);
  const isMeasured = status === 'PASS' || status === 'OVERRIDDEN';
  const unmeasured = isMeasured ? undefined : 'its precision is not measured';
  // A rule without a call form is from before the two tests below, and blocks if it passed the gate.
  if (rule.call_form === undefined) return unmeasured;
  const tally = tallyOf(rule);
  if (tally && tally.false_positive > 0)
    return `${tally.false_positive} of ${tally.judged} sampled calls were judged false`;
  const [blocked] = matchedCommands(rule.patterns, z.array(z.string()).safeParse(rule.asks_for).data ?? []);
  return blocked === undefined ? unmeasured : `it also matches ${showValue(blocked)}, which it asks for`;
}

export function tallyOf(rule: ApplicableRule): z.infer<typeof tallySchema> | undefined {
  return tallySchema.safeParse(rule.past_calls ?? rule.pattern_precision).data;
}

/** The commands that the patterns would not let through. */
export function matchedCommands(patterns: readonly WrittenPattern[], commands: readonly string[]): string[] {
  return commands.filter((command) => matchCall(patterns, { tool: 'Bash', ...shellLines(command, String) }) !== 'miss');
}
