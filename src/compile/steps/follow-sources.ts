import { historyFile } from '../../core/artifact-names.js';
import { parseEvidenceRef } from '../../core/evidence/citation.js';
import type { RejectedCandidate } from '../../core/evidence/evidence-map.js';
import { followRange, followReference, type TextChange } from '../../core/evidence/follow.js';
import { digest } from '../../core/hash.js';
import { isObject, type JsonObject } from '../../core/json.js';
import type { DraftRule } from '../../core/rules/rule.js';
import { sha256Hex } from '../../core/shape.js';
import { findWrittenRules } from '../../run/draft.js';
import { readLines, sourceEntries } from '../../run/sources.js';
import type { Run } from '../run.js';

export interface FollowedRules {
  rules: unknown[];
  /** The ids of the rules that were written from an earlier text, and whose lines still stand. */
  moved: string[];
  /** The ids of those whose lines do not. They are left as they were. */
  outdated: string[];
}

/** Moves each citation of an earlier text to where its lines now stand. A rule that moves keeps its author. */
export function followRules(run: Run, given: readonly unknown[]): FollowedRules {
  const written = findWrittenRules(run);
  const followed: FollowedRules = { rules: [], moved: [], outdated: [] };
  const newHashes = new Map<string, string>();
  for (const rule of given) {
    const now = isObject(rule) ? followRule(run, rule, written.get(rule.id)) : rule;
    followed.rules.push(now ?? rule);
    if (now === rule || !isObject(rule)) continue;
    followed[now ? 'moved' : 'outdated'].push(String(rule.id));
    if (now) newHashes.set(digest(rule), digest(now));
  }
  if (newHashes.size > 0) keepAuthors(run, newHashes);
  return followed;
}

/** The rule itself if it cites no earlier text. Only its first source has its hash in the rule; the manifest has the others'. */
function followRule(run: Run, rule: JsonObject, written: DraftRule | undefined): JsonObject | undefined {
  const reference = String(rule.evidence_ref);
  const labels = (parseEvidenceRef(reference) ?? []).map(({ label }) => label);
  const citations = written?.evidence_ref === reference ? written.evidence_text : [];
  const hashOf = (label: string) =>
    label === labels[0] ? rule.evidence_hash : citations.find((one) => one.source_label === label)?.source_hash;
  const changeOf = (label: string) => changeSince(run, label, hashOf(label));
  if (!labels.some(changeOf)) return rule;
  const evidence_ref = followReference(reference, changeOf);
  const evidence_hash = changeOf(labels[0] ?? '')?.hash ?? rule.evidence_hash;
  return evidence_ref === undefined ? undefined : { ...rule, evidence_ref, evidence_hash };
}

function keepAuthors(run: Run, newHashes: ReadonlyMap<string, string>): void {
  const events = [...run.ledger.all('extraction')];
  const known = new Set(events.flatMap(({ rule_hashes }) => rule_hashes));
  const sources_hash = events.at(-1)?.sources_hash ?? '';
  const lastAuthors = new Map(events.flatMap((event) => event.rule_hashes.map((hash) => [hash, event])));
  for (const event of events) {
    const rule_hashes = event.rule_hashes
      .flatMap((hash) => (lastAuthors.get(hash) === event ? (newHashes.get(hash) ?? []) : []))
      .filter((hash) => !known.has(hash));
    const { agent, rewrite } = event;
    if (rule_hashes.length > 0)
      run.record({ type: 'extraction', agent, sources_hash, rule_hashes, retired: [], ...(rewrite && { rewrite }) });
  }
}

/** Moves the line of each candidate from the text that stood at that entry of the ledger. A line that is gone is left out. */
export function followCandidates(run: Run, given: readonly RejectedCandidate[], seq: number): RejectedCandidate[] {
  return given.map((candidate) => {
    const { source_label: label, line } = candidate;
    const then = run.ledger.last('source', (event) => event.label === label && event.seq < seq);
    const change = changeSince(run, label, then?.content_hash);
    return change && line !== undefined ? { ...candidate, line: followRange([line, line], change)?.[0] } : candidate;
  });
}

/** Undefined unless `hash` is that of an earlier text of the source, which the history holds. */
function changeSince(run: Run, label: string, hash: unknown): (TextChange & { hash: string }) | undefined {
  const { content_file: file, content_hash } = sourceEntries(run).find((one) => one.source_label === label) ?? {};
  const { data: earlier } = sha256Hex.safeParse(hash);
  if (!file || !content_hash || !earlier || earlier === content_hash) return undefined;
  const copy = historyFile(file, earlier);
  const [before, after] = [readLines(run, copy), readLines(run, file)];
  return before && after && run.artifacts.hashOf(copy) === earlier ? { before, after, hash: content_hash } : undefined;
}
