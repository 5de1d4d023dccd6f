import { parseEvidenceRef } from '../../core/evidence/citation.js';
import type { RejectedCandidate } from '../../core/evidence/evidence-map.js';
import { type DetectorPattern, detectorOf } from '../../core/rules/detector.js';
import { detectorHashOf } from '../../core/rules/identity.js';
import { compilePattern } from '../../core/rules/pattern.js';
import { namesOf } from '../../core/rules/pattern-analysis.js';
import type { Rule } from '../../core/rules/rule.js';
import { tryExample } from '../../scan/example.js';

interface Profile {
  rule: Rule;
  hash: string;
  detector: DetectorPattern[];
  names: string[];
}

/** Two rules are one if they find the same things, whatever they are called. Two that only share an id both stay. */
export function mergeDuplicates(all: readonly Rule[]): { rules: Rule[]; repeats: RejectedCandidate[] } {
  const kept: Profile[] = [];
  const repeats: RejectedCandidate[] = [];
  for (const profile of all.map(profileOf)) {
    const { rule } = profile;
    const duplicate = kept.find((other) => isSameRule(profile, other));
    if (duplicate) {
      const [{ label = '', ranges = [] } = {}] = parseEvidenceRef(rule.evidence_ref) ?? [];
      repeats.push({
        suspected_change: rule.name,
        reason: `It finds the same as ${duplicate.rule.id}.`,
        source_label: label,
        line: ranges[0]?.[0],
      });
      continue;
    }
    const isTaken = kept.some((other) => other.rule.id === rule.id);
    kept.push(
      isTaken ? { ...profile, rule: { ...rule, id: `${profile.hash.slice(0, 6).toUpperCase()}_${rule.id}` } } : profile,
    );
  }
  // A host that finds its flags by substring confuses an id with a longer one that begins alike.
  const startsAnother = ({ id }: Rule) => kept.some(({ rule }) => rule.id !== id && rule.id.startsWith(id));
  return { rules: kept.map(({ rule }) => (startsAnother(rule) ? { ...rule, id: `${rule.id}.RULE` } : rule)), repeats };
}

function profileOf(rule: Rule): Profile {
  const names = rule.patterns.flatMap(({ pattern, multiline = false }) =>
    namesOf(compilePattern(pattern, multiline, rule.id).tree),
  );
  return { rule, hash: detectorHashOf(rule), detector: detectorOf(rule.patterns), names };
}

function isSameRule(a: Profile, b: Profile): boolean {
  if (a.hash === b.hash) return true;
  const extensionsOf = ({ detector }: Profile) =>
    [...new Set(detector.flatMap(({ target_extensions }) => target_extensions))].sort().join();
  const agrees = ({ detector }: Profile, { rule: { examples } }: Profile) =>
    (examples?.match ?? []).every((line) => tryExample(detector, line) === 'hit') &&
    (examples?.no_match ?? []).every((line) => tryExample(detector, line) === 'miss');
  return (
    a.names.some((name) => b.names.includes(name)) &&
    extensionsOf(a) === extensionsOf(b) &&
    agrees(a, b) &&
    agrees(b, a)
  );
}
