import type { Extraction } from '../../agents/agent.js';
import { needsAnswer } from '../../agents/model/assignments.js';
import { citersOf } from '../../core/evidence/accounting.js';
import { pluralEntries } from '../../core/evidence/coverage-text.js';
import { closeToModel, type Entry, inStoredOrder, isForModel, type RecordedEntry } from '../../core/evidence/entry.js';
import { type EvidenceMap, entriesOf, isUnread, type RejectedCandidate } from '../../core/evidence/evidence-map.js';
import { digest } from '../../core/hash.js';
import { objectOf, omit } from '../../core/json.js';
import { droppedLineages, lineagesOf } from '../../core/ledger/lineage.js';
import { hadSourcesRead, lastReading } from '../../core/ledger/reading.js';
import { detectorHashOf, type Rule, ruleSchema } from '../../core/rules/rule.js';
import { clip, oneLine, plural } from '../../core/text.js';
import { mustReadOn } from '../../run/coverage.js';
import { ADDED_BY_THE_WRITER } from '../../run/draft.js';
import { differenceEntries, readSources } from '../../run/sources.js';
import type { Run } from '../run.js';
import type { RunAgent } from '../run-agent.js';
import { askVersions } from './ask-versions.js';
import { describeInputs, writeRulesInput } from './extract.js';
import { BUILTIN } from './first-reading.js';
import { findUnused, rankEntries } from './rank-entries.js';
import { keepSound, type SoundRule, sift } from './sift.js';
import { authorsOf, identityOf, planRules, type RulesPlan, type RulesToWrite, ruleChecksOf } from './write-rules.js';

const UNUSED = 'The workspace does not use it.';
const UNANSWERED = 'The agent gave neither a rule nor a reason for it.';

/** The entries that the agent should get even if the run could do without them, and has not had yet. */
export function newEntriesFor(run: Run, agent: RunAgent, map: EvidenceMap): RecordedEntry[] {
  if (agent.optionalWork === 'none' || !hadSourcesRead(run.ledger)) return [];
  // A config that names no agent gets a handoff by default. Nobody chose a model then, so only unread entries pause it.
  const isDue = agent.optionalWork === 'offered' && !run.config.agent ? isUnread : isForModel;
  return entriesOf(map).filter((entry) => isDue(entry) && entry.read_by !== agent.nameFor('extract'));
}

/**
 * The second reading: the agent gets the entries that `builtin` left, and its rules are added to the rules input.
 * Returns the plan for that input, whether to pause for answers that are still to come, and whether any were taken.
 */
export async function readUnread(
  run: Run,
  agent: RunAgent,
  given: RulesToWrite,
): Promise<{ plan: RulesPlan; isWaiting?: boolean; hasRead?: boolean }> {
  await askVersions(run, given.input.rules);
  const plan = planRules(run, given);
  const unread = entriesToRead(run, agent, plan.evidenceMap);
  if (unread.length === 0) return { plan };

  const [author, entries] = [agent.nameFor('extract'), entriesOf(plan.evidenceMap)];
  const unused = await findUnused(run, unread);
  const extraction = await agent.read({
    ...given.identity,
    sources: readSources(run),
    entries,
    unread: rankEntries(run, unread).filter((entry) => !unused.includes(entry)),
    ...rulesToShow(run, given, plan),
    isHosted: run.isHosted,
  });
  extraction.entries.push(...unused.map((entry): Entry => ({ ...entry, outcome: 'set_aside', reason: UNUSED })));
  const isComplete = unread.every((entry) => findAnswer(extraction, entry));
  // Work that is only offered is waited for once, and after that only for as long as answers keep coming.
  const offered = new Set(
    agent.optionalWork === 'offered' ? newEntriesFor(run, agent, plan.evidenceMap).map(({ id }) => id) : [],
  );
  const isExpected = agent.optionalWork === 'awaited' || offered.size > 0 || agent.handoff.isAttended;
  if (!isComplete && (isExpected || mustReadOn(run, plan.evidenceMap))) {
    tellProgress(run, unread, extraction);
    if (offered.size === 0) return { plan, isWaiting: true };
    recordEntries(run, author, lastReading(run.ledger)?.entries.filter(({ id }) => offered.has(id)) ?? [], []);
    return { plan: planRules(run, given), isWaiting: true };
  }
  agent.handoff.withdraw();
  for (const [id, why] of extraction.upheld ?? [])
    run.progress(`Kept the contested rule ${clip(oneLine(id), LONGEST_REFUSAL)}: ${why}`);
  const input = addExtraction(run, author, given, entries, unread, extraction);
  await askVersions(run, input.rules);
  return { plan: planRules(run, { ...given, input }), hasRead: input !== given.input };
}

const MOST_REFUSALS_SHOWN = 10;
const LONGEST_REFUSAL = 300;

/** No entry is recorded as read before all tasks are answered, so a pause says what the answers have come to so far. */
function tellProgress(run: Run, given: readonly RecordedEntry[], { underway = [], entries }: Extraction): void {
  const sum = (field: 'accepted' | 'unchecked') => underway.reduce((total, part) => total + part[field], 0);
  const refusals = underway.flatMap((part) => part.refusals);
  if (sum('accepted') + sum('unchecked') + refusals.length === 0) {
    const unread = given.filter(isUnread);
    const prose = unread.filter((entry) => !needsAnswer(entry)).length;
    if (prose > 0)
      run.progress(
        `The tasks hold ${pluralEntries(unread.length)} to read. ${prose} of them, being prose, stand only in a task's "text"`,
      );
    return;
  }
  const counts = `${sum('accepted')} accepted, ${sum('unchecked')} to be checked against the text, ${refusals.length} refused`;
  const settled = `${entries.length} of ${pluralEntries(given.length)} settled; they count as unread until all are`;
  run.progress(`The agent's rules so far: ${counts}. ${settled}`);
  tellLeftOut(run, 'Refused', refusals);
}

function tellLeftOut(run: Run, verb: string, candidates: readonly RejectedCandidate[]): void {
  for (const { source_label, line, reason } of candidates.slice(0, MOST_REFUSALS_SHOWN))
    run.progress(`${verb} the rule for ${source_label}, line ${line}: ${clip(oneLine(reason), LONGEST_REFUSAL)}`);
  if (candidates.length > MOST_REFUSALS_SHOWN)
    run.progress(`${verb} ${plural(candidates.length - MOST_REFUSALS_SHOWN, 'more rule')}`);
}

/**
 * A model is not asked twice about an entry that it left unread. A handoff gets all unread entries each time, because
 * that is how its answer files are found.
 */
function entriesToRead(run: Run, agent: RunAgent, map: EvidenceMap): RecordedEntry[] {
  if (agent.optionalWork === 'awaited') return newEntriesFor(run, agent, map);
  const isWanted = agent.optionalWork === 'offered' ? hadSourcesRead(run.ledger) : mustReadOn(run, map);
  return isWanted ? entriesOf(map).filter(isForModel) : [];
}

/** Each rule as it was given, and those that the join has given another id. */
function rulesToShow(run: Run, { input }: RulesToWrite, { rules, unjoined }: RulesPlan) {
  const ids = new Set(unjoined.map(({ id }) => id));
  const authors = authorsOf(run);
  const differences = new Set(differenceEntries(run).map(({ content_hash }) => content_hash));
  const isOwn = (rule: Rule, index: number) =>
    authors.get(digest(input.rules[index])) === BUILTIN && !differences.has(rule.evidence_hash);
  const renamed = rules.flatMap(({ rule }) =>
    ids.has(rule.id) ? [] : ruleSchema.parse(omit(rule, ADDED_BY_THE_WRITER)),
  );
  return { rules: [...unjoined, ...renamed], builtinIds: unjoined.filter(isOwn).map(({ id }) => id) };
}

function findAnswer({ entries }: Extraction, { source_label, lines }: Entry): Entry | undefined {
  return entries.find((answer) => answer.source_label === source_label && answer.lines[0] === lines[0]);
}

/** An entry counts as read only if it got a rule that the writer accepts, or a reason. The agent's word is not enough. */
function addExtraction(
  run: Run,
  author: string,
  { input }: RulesToWrite,
  entries: readonly RecordedEntry[],
  unread: readonly RecordedEntry[],
  extraction: Extraction,
): RulesToWrite['input'] {
  const checks = ruleChecksOf(run);
  const { sound, rejected, refusalOf } = sift(extraction, readSources(run), entries, checks);
  const amended = new Map(
    [...(extraction.amended ?? [])].flatMap(([id, rule]) => keepSound([rule], checks).map((one) => [id, one] as const)),
  );
  const rulesCiting = citersOf(entries, [...sound, ...amended.values()]);
  // The ledger lists the rules of the input, where the evidence map lists those that they were joined into.
  const ids = new Set(input.rules.map((rule) => objectOf(rule).id));
  const listed = new Map(
    lastReading(run.ledger)?.entries.map(({ id, rules }) => [id, rules.filter((one) => ids.has(one))]),
  );
  const answered = unread
    .filter((entry) => findAnswer(extraction, entry))
    .map((entry) => ({ ...entry, rules: listed.get(entry.id) ?? entry.rules }));
  const read = answered.map((entry): RecordedEntry => {
    const answer = findAnswer(extraction, entry);
    const added = rulesCiting(entry).map(({ id }) => id);
    const rules = [...new Set([...entry.rules, ...added])];
    const base: RecordedEntry = { ...closeToModel(entry), outcome: 'unread', rules, read_by: author };
    const fault = refusalOf(entry) ?? (answer?.outcome === 'unread' ? (answer.reason ?? UNANSWERED) : undefined);
    if (fault) return { ...base, reason: fault };
    if (added.length > 0) return { ...base, outcome: 'rules', reason: undefined };
    if (entry.outcome === 'rules') return { ...base, outcome: 'rules' };
    const reason = answer?.outcome === 'set_aside' ? answer.reason?.trim() : undefined;
    return reason ? { ...base, outcome: 'set_aside', reason } : { ...base, reason: UNANSWERED };
  });
  // A stored answer may come up again for entries that it left unread. It is recorded only once.
  if (sound.length + amended.size === 0 && digest(read) === digest(answered)) return input;

  const rules = withoutDropped(run, sound).map(({ given }) => given);
  const rejected_candidates = [...(input.rejected_candidates ?? []), ...rejected, ...(extraction.overruled ?? [])];
  const earlier = input.rules.map((rule) => amended.get(String(objectOf(rule).id))?.given ?? rule);
  const extended = { ...input, rules: [...earlier, ...rules], rejected_candidates };
  writeRulesInput(run, extended);
  recordEntries(run, author, read, [...rules, ...Array.from(amended.values(), ({ given }) => given)].map(digest));
  run.progress(`The agent gave ${plural(rules.length, 'rule')}`);
  tellLeftOut(run, 'Left out', extraction.dropped ?? []);
  return extended;
}

/** Each reading in the ledger lists all entries, so the others are copied from the last one. */
function recordEntries(run: Run, agent: string, changed: readonly RecordedEntry[], rule_hashes: string[]): void {
  const byId = new Map(changed.map((entry) => [entry.id, inStoredOrder({ ...entry, read_by: agent })]));
  const entries = lastReading(run.ledger)?.entries.map((entry) => byId.get(entry.id) ?? entry);
  run.record({ type: 'extraction', agent, ...describeInputs(run, identityOf(run)), rule_hashes, retired: [], entries });
}

/** A rule that was measured and then taken out does not come back, under its id or with its patterns. */
function withoutDropped(run: Run, rules: readonly SoundRule[]): SoundRule[] {
  const lineages = lineagesOf(run.ledger);
  const measured = new Set(run.ledger.all('sample').map(({ lineage }) => lineage));
  const dropped = [...droppedLineages(run.ledger)].flatMap(
    (number) => (measured.has(number) && lineages.get(number)) || [],
  );
  return rules.filter(
    (rule) => !dropped.some(({ ids, detectors }) => ids.has(rule.id) || detectors.has(detectorHashOf(rule))),
  );
}
