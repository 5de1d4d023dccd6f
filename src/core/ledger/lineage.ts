import type { Citation } from '../evidence/citation.js';
import { isBlocked } from '../gate/decision.js';
import { detectorHashOf, type Rule } from '../rules/rule.js';
import type { RuleRecord } from './events.js';
import type { ReadonlyLedger } from './ledger.js';

/** One rule through all its rewrites and renames. */
export interface Lineage {
  number: number;
  /** In order of use; the first one goes into the seed. */
  ids: Set<string>;
  detectors: Set<string>;
  latest: RuleRecord;
}

export function lineagesOf(ledger: ReadonlyLedger): Map<number, Lineage> {
  const lineages = new Map<number, Lineage>();
  for (const record of ledger.all('rules').flatMap((entry) => entry.rules)) {
    const known = lineages.get(record.lineage);
    lineages.set(record.lineage, {
      number: record.lineage,
      ids: (known?.ids ?? new Set<string>()).add(record.id),
      detectors: (known?.detectors ?? new Set<string>()).add(record.detector_hash),
      latest: record,
    });
  }
  return lineages;
}

export interface Arrival {
  rule: Rule;
  citations: readonly Citation[];
}

export interface Placement {
  lineage: number;
  revision: number;
}

interface Traits {
  id: string;
  detector: string;
  citations: readonly Citation[];
}

type Likeness = (traits: Traits, lineage: Lineage) => boolean;
const sameId: Likeness = ({ id }, { latest }) => latest.id === id;
const formerId: Likeness = ({ id }, { ids }) => ids.has(id);
const sameDetector: Likeness = ({ detector }, { detectors }) => detectors.has(detector);
const sameEvidence: Likeness = ({ citations }, { latest }) =>
  latest.evidence.some(({ source_hash, first, last }) =>
    citations.some((c) => c.source_hash === source_hash && c.first_line <= last && first <= c.last_line),
  );

/** Surest first. Evidence alone comes last: it recognises a rule that was renamed and rewritten in one step. */
const LIKENESSES: Likeness[][] = [
  [sameId, sameDetector],
  [sameDetector, sameEvidence],
  [sameId],
  [sameDetector],
  [formerId],
  [sameEvidence],
];

/** Gives each rule its lineage and its revision. Only a rule that the ledger has never seen may name its own. */
export function placeRules(ledger: ReadonlyLedger, arrivals: readonly Arrival[]): Placement[] {
  const lineages = [...lineagesOf(ledger).values()];
  const traits = arrivals.map(({ rule, citations }) => ({ id: rule.id, detector: detectorHashOf(rule), citations }));
  const matched = matchLineages(traits, lineages);
  let lastNumber = lineages.reduce((most, { number }) => Math.max(most, number), 0);
  return traits.map((own, index) => {
    const lineage = matched.get(own);
    if (lineage) return { lineage: lineage.number, revision: revisionAfter(lineage, own) };
    // A copy of a rule, or a new rule on the lines of a blocked one, continues that rule's count of revisions.
    const inherited = lineages
      .filter((other) => sameDetector(own, other) || (sameEvidence(own, other) && wasBlocked(ledger, other)))
      .map((other) => revisionAfter(other, own));
    return { lineage: ++lastNumber, revision: Math.max(arrivals[index]?.rule.pattern_revision ?? 1, ...inherited) };
  });
}

function matchLineages(traits: readonly Traits[], lineages: readonly Lineage[]): Map<Traits, Lineage> {
  const matched = new Map<Traits, Lineage>();
  const free = new Set(lineages);
  for (const likenesses of LIKENESSES) {
    for (const own of traits.filter((candidate) => !matched.has(candidate))) {
      for (const lineage of free) {
        if (!likenesses.every((alike) => alike(own, lineage))) continue;
        matched.set(own, lineage);
        free.delete(lineage);
        break;
      }
    }
  }
  return matched;
}

function wasBlocked(ledger: ReadonlyLedger, { latest }: Lineage): boolean {
  const score = ledger.having('score', 'rule_hash', latest.rule_hash).at(-1);
  return score !== undefined && isBlocked(score.status);
}

function revisionAfter({ latest }: Lineage, { detector }: Traits): number {
  return latest.detector_hash === detector ? latest.revision : latest.revision + 1;
}

/** Lineages that a person or an agent took out of the manifest. */
export function droppedLineages(ledger: ReadonlyLedger): Set<number> {
  const dropped = new Set<number>();
  for (const { number, latest } of lineagesOf(ledger).values()) {
    const lastSeen = ledger.last('rules', (entry) => entry.rules.includes(latest));
    const retired = ledger.last('extraction', (entry) => entry.retired.includes(number));
    if (lastSeen !== ledger.last('rules') && (retired?.seq ?? 0) < (lastSeen?.seq ?? 0)) dropped.add(number);
  }
  return dropped;
}
