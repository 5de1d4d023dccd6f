import { containsQuote } from '../../core/evidence/quote.js';
import { sha256 } from '../../core/hash.js';
import { pick } from '../../core/json.js';
import { showValue } from '../../core/shape.js';
import { clip } from '../../core/text.js';
import type { LessonEvidence } from '../lessons/lesson.js';
import type { Turn } from '../transcripts/turn.js';

export const LONGEST_RULE = 500;
const CALL_CHARS_SHOWN = 400;

/** A rule that one message or finding teaches, before it is known which lesson that is. */
export interface Teaching {
  rule: string;
  evidence: LessonEvidence;
  /** The text to store under the evidence's hash. */
  source: string;
}

export function toStoredText(text: string): string {
  return `${text}\n`;
}

export function teachingOf(
  turn: Pick<Turn, 'id' | 'text' | 'session' | 'at' | 'cwd' | 'rejected'>,
  rule: string,
  quote: string,
  confidence: number,
): Teaching {
  const source = toStoredText(turn.text);
  const origin = pick(turn, 'id', 'session', 'at', 'cwd', 'rejected');
  return { rule, source, evidence: { ...origin, source_hash: sha256(source), quote, confidence } };
}

/** The evidence check: a rule's quote must occur in its source. */
export function evidenceFault(
  id: string,
  text: string,
  rule: string | null | undefined,
  quote: string | null | undefined,
): string | undefined {
  if (!rule?.trim()) return `${id} has no rule`;
  if (rule.length > LONGEST_RULE) return `the rule for ${id} is longer than ${LONGEST_RULE} characters`;
  if (!containsQuote(text, quote ?? '')) return `the quote ${showValue(quote)} does not stand in ${id}`;
  return undefined;
}

/** A turn as a model sees it. */
export function showTurn({ id, before, text, rejected }: Turn) {
  return { id, agent_had_said: before, person_said: text, ...showRejected(rejected) };
}

export function showRejected(call: Turn['rejected']) {
  return call && { rejected_call: { tool: call.tool, line: clip(call.line, CALL_CHARS_SHOWN) } };
}
