import type { Extraction } from '../../agents/agent.js';
import { type Citation, parseEvidenceRef } from '../../core/evidence/citation.js';
import { type Entry, entryAt, REFUSED } from '../../core/evidence/entry.js';
import type { RejectedCandidate } from '../../core/evidence/evidence-map.js';
import type { Source } from '../../core/evidence/source.js';
import { objectOf, omit } from '../../core/json.js';
import type { Rule } from '../../core/rules/rule.js';
import { type AcceptedRule, type RuleChecks, validateEach } from '../../core/rules/validate.js';

/** A rule that the writer accepts. */
export interface SoundRule extends Rule {
  evidence_text: Citation[];
  /** As it stands in the rules input. */
  given: unknown;
}

export function keepSound(rules: readonly unknown[], checks: RuleChecks): SoundRule[] {
  return validateEach(rules, checks).flatMap(({ accepted }, index) =>
    accepted ? toSoundRule(accepted, rules[index]) : [],
  );
}

function toSoundRule({ rule, evidence }: AcceptedRule, given: unknown): SoundRule {
  return { ...rule, evidence_text: evidence.citations, given };
}

/**
 * One bad rule of an agent's costs only that rule. It goes to the evidence map, with the writer's reasons, and
 * `refusalOf` then says why its entry stays unread.
 */
export function sift(
  extraction: Omit<Extraction, 'entries'>,
  sources: readonly Source[],
  entries: readonly Entry[],
  checks: RuleChecks,
) {
  // A reason in the rules input would settle an entry. An agent gives its reasons with the entries that it was asked about.
  const rejected: RejectedCandidate[] = extraction.rejected_candidates.map(
    (one) => omit(one, ['entries', 'overruled_rule']) as RejectedCandidate,
  );
  const refusals = new Map<string, string>();
  const sound = validateEach(extraction.rules, checks).flatMap(({ accepted, problems }, index) => {
    const given = extraction.rules[index];
    if (accepted) return toSoundRule(accepted, given);
    const { name, evidence_ref } = objectOf(given);
    const references = parseEvidenceRef(String(evidence_ref)) ?? [];
    const source = sources.find(({ label }) => label === references[0]?.label) ?? sources[0];
    const reason = problems.map(({ code, message }) => `[${code}] ${message}`).join(' ');
    for (const { label, ranges } of references)
      for (const line of ranges.flat()) refusals.set(placeOf(entryAt(entries, label, line)), `${REFUSED} ${reason}`);
    rejected.push({
      suspected_change: String(name ?? '').trim() || `rule number ${index + 1}`,
      reason,
      source_label: source?.label ?? '',
    });
    return [];
  });
  return { sound, rejected, refusalOf: (entry: Entry) => refusals.get(placeOf(entry)) };
}

function placeOf(entry: Entry | undefined): string {
  return `${entry?.lines[0]} ${entry?.source_label}`;
}
