import { FILES } from '../../core/artifact-names.js';
import type { RecordedEntry } from '../../core/evidence/entry.js';
import type { RejectedCandidate } from '../../core/evidence/evidence-map.js';
import { digest } from '../../core/hash.js';
import { objectOf, omit, toJsonText } from '../../core/json.js';
import { droppedLineages, placeRules } from '../../core/ledger/lineage.js';
import { hadSourcesRead, lastFirstReading, lastReading } from '../../core/ledger/reading.js';
import type { RulesInput } from '../../core/rules/input.js';
import { formatOfRules, joinedIds } from '../../core/rules/rule.js';
import { RESOLVER_FORMAT } from '../../core/shape.js';
import { plural } from '../../core/text.js';
import { sourcesHashOf } from '../../run/coverage.js';
import { findWrittenRules, type Identity } from '../../run/draft.js';
import { sourceProblems } from '../../run/sources.js';
import type { Run } from '../run.js';
import { BUILTIN, builtinReader, type FirstReader, type FirstReading, readFirst } from './first-reading.js';
import { followCandidates, followRules } from './follow-sources.js';
import { keepSound, type SoundRule } from './sift.js';
import { authorsOf, identityOf, readRulesInput, restoreRulesInput, ruleChecksOf } from './write-rules.js';

/**
 * Brings the rules input up to date with the sources: citations follow their lines, and the first reader reads the
 * sources if they have changed. Returns the ids of the hand-written rules whose cited lines are gone.
 *
 * A run may have been given its rules, by hand or by a release that recorded no entries. Those stay as they are, and
 * the reading only counts the entries, unless `addsToGiven` is set, two versions are compared, or a changed source
 * calls for new rules.
 */
export async function extractRules(run: Run, reader: FirstReader, addsToGiven: boolean): Promise<string[]> {
  if (run.ledger.last('rules') && run.artifacts.read(FILES.manifest)) restoreRulesInput(run);
  const identity = identityOf(run);
  const input = readRulesInput(run)?.input;
  const { rules, moved, outdated } = followRules(run, input?.rules ?? []);
  if (input && moved.length > 0) writeRulesInput(run, { ...input, rules });

  const mayAdd = addsToGiven || run.config.upgrade !== undefined;
  const keepsGiven = input && !hadSourcesRead(run.ledger) && !mayAdd && !lacksEveryUse(run, input);
  const wasOnlyCounted = lastReading(run.ledger)?.counted;
  if (input && isReadingCurrent(run, identity) && (keepsGiven || !wasOnlyCounted)) return [];

  const { staying, ...split } = splitByAuthor(run, rules, reader.name);
  const entries = input && lastReading(run.ledger)?.entries;
  const reading = await readFirst(run, reader, identity, { ...split, movedIds: moved, entries });

  const last = run.ledger.last('extraction');
  const haveSourcesChanged = last !== undefined && last.sources_hash !== sourcesHashOf(run);
  const hasLostRules = split.retiredIds.some((id) => outdated.includes(id));
  const needsNewRules = hasLostRules || (haveSourcesChanged && (!entries || reading.hasNewEntries));
  if (keepsGiven && !needsNewRules) recordEntriesOnly(run, identity, reading);
  else takeReading(run, identity, input, staying, reading, reader.name);
  return staying.map(idOf).filter((id) => outdated.includes(id));
}

/** For `write-manifest`, which takes the rules as they are given. A run in format 1 stays in it. */
export async function countEntries(run: Run, identity: Identity, rules: unknown[], moved: string[]): Promise<void> {
  const entries = lastReading(run.ledger)?.entries;
  const isDue = entries ? !isReadingCurrent(run, identity) : !run.ledger.last('rules');
  if (!isDue || sourceProblems(run).length > 0) return;
  const earlier = { ...splitByAuthor(run, rules, BUILTIN), movedIds: moved, entries };
  recordEntriesOnly(run, identity, await readFirst(run, builtinReader(run, false), identity, earlier));
}

/** The input that it replaces stays in the history. */
export function writeRulesInput(run: Run, input: unknown): void {
  run.artifacts.archive(FILES.extractedRules);
  run.artifacts.write(FILES.extractedRules, toJsonText(input));
}

/** What a reading depends on. The ledger records it, and the sources are read again when it changes. */
export function describeInputs(run: Run, { source_version, target_version }: Identity) {
  return { sources_hash: sourcesHashOf(run), versions: [source_version, target_version] };
}

function isReadingCurrent(run: Run, identity: Identity): boolean {
  const { sources_hash, versions } = lastReading(run.ledger) ?? {};
  return digest({ sources_hash, versions }) === digest(describeInputs(run, identity));
}

/**
 * Whether the input has rules from a release in which `builtin` did not write `every_use`. It cannot judge a rule
 * without that field, so the sources are read again. Adding the field would also vouch for rules that it misread then.
 */
function lacksEveryUse(run: Run, { rules }: RulesInput): boolean {
  const own = new Set(
    run.ledger
      .all('extraction')
      .flatMap(({ agent, rewrite, rule_hashes }) => (agent === BUILTIN && !rewrite ? rule_hashes : [])),
  );
  return rules.some((rule) => objectOf(rule).every_use !== true && own.has(digest(rule)));
}

const idOf = (rule: unknown) => String(objectOf(rule).id);

/**
 * A new reading replaces the reader's own rules. Other agents' rules and all rewrites stay if the writer still accepts
 * them. A hand-written rule always stays, so that its writer is told what is wrong with it.
 */
function splitByAuthor(run: Run, rules: readonly unknown[], reader: string) {
  const authors = authorsOf(run);
  const rewrites = new Set(
    run.ledger.all('extraction').flatMap(({ rewrite, rule_hashes }) => (rewrite ? rule_hashes : [])),
  );
  const others = rules.filter((rule) => authors.get(digest(rule)) !== reader || rewrites.has(digest(rule)));
  const keptRules = keepSound(others, ruleChecksOf(run));
  const staying = others.filter((rule) => !authors.has(digest(rule)) || keptRules.some(({ given }) => given === rule));
  return { keptRules, staying, retiredIds: rules.filter((rule) => !staying.includes(rule)).map(idOf) };
}

function recordEntriesOnly(run: Run, identity: Identity, reading: FirstReading): void {
  // The reader's rules are not taken, so an entry is read only if the rules input can be seen to cover it.
  const isUncovered = ({ outcome, rules }: RecordedEntry) => outcome === 'rules' && rules.length === 0;
  const entries = reading.entries.map((one): RecordedEntry => (isUncovered(one) ? { ...one, outcome: 'unread' } : one));
  const inputs = describeInputs(run, identity);
  run.record({ type: 'extraction', agent: BUILTIN, ...inputs, rule_hashes: [], retired: [], entries, counted: true });
}

/** Puts the reading's rules and candidates into the rules input, beside what others wrote, and records it. */
function takeReading(
  run: Run,
  identity: Identity,
  input: RulesInput | undefined,
  staying: readonly unknown[],
  { rules, rejected, entries }: FirstReading,
  agent: string,
): void {
  const { fresh, retired } = chooseNewRules(run, input, staying, rules);
  const given = fresh.map((rule) => rule.given);
  writeRulesInput(run, {
    schema_version: input?.schema_version === RESOLVER_FORMAT ? RESOLVER_FORMAT : formatOfRules(fresh),
    ...omit(input ?? {}, ['schema_version', 'unread']),
    rules: [...given, ...staying],
    rejected_candidates: [...rejected, ...candidatesToKeep(run, input, entries)],
  });
  const hashes = { rule_hashes: given.map(digest), candidate_hashes: rejected.map(digest) };
  run.record({ type: 'extraction', agent, ...describeInputs(run, identity), ...hashes, retired, entries });
  run.progress(`The ${agent} agent gave ${plural(given.length, 'rule')}`);
}

/** The rejected candidates that others wrote. A reason for an entry goes when that entry has changed. */
function candidatesToKeep(run: Run, input: RulesInput | undefined, entries: readonly RecordedEntry[]) {
  const reading = lastFirstReading(run.ledger);
  const own = new Set(reading?.candidate_hashes);
  // Format 1 did not record whose a candidate is. Where an agent gave rules, it gave the candidates too.
  const areAllOwn = !reading && authorsOf(run).size > 0;
  const ids = new Set(entries.map(({ id }) => id));
  const others = (input?.rejected_candidates ?? []).flatMap((candidate): RejectedCandidate | [] => {
    if (!candidate.entries) return areAllOwn || own.has(digest(candidate)) ? [] : candidate;
    const standing = candidate.entries.filter((id) => ids.has(id));
    return standing.length > 0 ? { ...candidate, entries: standing } : [];
  });
  return followCandidates(run, others, (reading ?? run.ledger.last('rules'))?.seq ?? Infinity);
}

/**
 * `fresh` holds the rules to add: a reading neither brings back a rule that someone dropped, nor replaces one that
 * stays. Rules are compared by lineage, the number that the ledger keeps for a rule through renames and rewrites.
 * `retired` holds the lineages of the last manifest that the reading no longer gives.
 */
function chooseNewRules(
  run: Run,
  input: RulesInput | undefined,
  staying: readonly unknown[],
  candidates: readonly SoundRule[],
) {
  const idsOf = (rules: readonly unknown[]) => new Set(rules.map((rule) => idOf(rule).toLowerCase()));
  const [stayingIds, inputIds] = [idsOf(staying), idsOf(input?.rules ?? [])];
  const records = run.ledger.last('rules')?.rules ?? [];
  // The join may have given a rule another id than it has in the input.
  const written = [...findWrittenRules(run).values()];
  const givenIds = new Map(written.map((rule) => [rule.id.toLowerCase(), joinedIds(rule)[0]?.toLowerCase()]));
  const staysOrWasRemoved = (writtenId: string) => {
    const id = inputIds.has(writtenId) ? writtenId : (givenIds.get(writtenId) ?? writtenId);
    return stayingIds.has(id) || (input !== undefined && !inputIds.has(id));
  };
  const settled = new Set([
    ...droppedLineages(run.ledger),
    ...records.filter(({ id }) => staysOrWasRemoved(id.toLowerCase())).map(({ lineage }) => lineage),
  ]);
  const arrivals = candidates.map((rule) => ({ rule, citations: rule.evidence_text }));
  const lineages = placeRules(run.ledger, arrivals).map(({ lineage }) => lineage);
  return {
    fresh: candidates.filter(
      ({ id }, index) => !settled.has(lineages[index] ?? 0) && !stayingIds.has(id.toLowerCase()),
    ),
    retired: records
      .map(({ lineage }) => lineage)
      .filter((lineage) => !settled.has(lineage) && !lineages.includes(lineage)),
  };
}
