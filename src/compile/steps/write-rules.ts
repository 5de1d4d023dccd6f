import { FILES } from '../../core/artifact-names.js';
import { type AgentNotes, findAgentNotes, identifyCandidate } from '../../core/evidence/agent-notes.js';
import { recordedTitles } from '../../core/evidence/check.js';
import { buildEvidenceMap, type EvidenceMap, entriesOf, notesOf } from '../../core/evidence/evidence-map.js';
import { digest, sha256 } from '../../core/hash.js';
import { objectOf, omit, toJsonText } from '../../core/json.js';
import type { LedgerEvent, RuleRecord } from '../../core/ledger/events.js';
import { type Placement, placeRules } from '../../core/ledger/lineage.js';
import { remember } from '../../core/maps.js';
import { UNNAMED_AUTHOR } from '../../core/precision/verdicts.js';
import { failOn, type Problem, problem } from '../../core/problems.js';
import { extraKeysOf, findForgedKeys, parseRulesInput, type RulesInput } from '../../core/rules/input.js';
import type { Draft, Manifest } from '../../core/rules/manifest.js';
import { withoutRelations, withRelations } from '../../core/rules/relation.js';
import { type DraftRule, detectorHashOf, formatOfRules, type Rule, ruleHashOf } from '../../core/rules/rule.js';
import {
  type AcceptedRule,
  type ExampleResult,
  type RuleChecks,
  validateRule,
  validateRules,
} from '../../core/rules/validate.js';
import { moduleAliasesOf } from '../../core/run-config.js';
import { listSome, plural } from '../../core/text.js';
import { checkRewrites } from '../../detect/rewrite-checks.js';
import { hashRewrites } from '../../detect/rewrites.js';
import { checkOtherDetectors } from '../../detect/writing.js';
import { withDerivedPatterns } from '../../read/languages/table.js';
import { readEvidenceMap } from '../../run/coverage.js';
import {
  ADDED_BY_THE_WRITER,
  findWrittenRules,
  headerHashOf,
  IDENTITY_KEYS,
  type Identity,
  identityProblems,
  isWrittenFrom,
  readDraft,
  type StoredDraft,
  type TrackedRule,
} from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import { joinInput } from '../../run/joined-rules.js';
import { readIndex, sourceLookup, wasRead } from '../../run/sources.js';
import { tryExamples } from '../../scan/example.js';
import { titleAt } from '../../sources/outline.js';
import { type Run, syncOverrides } from '../run.js';

export interface RulesToWrite {
  input: RulesInput;
  /** Names the input in errors. */
  where: string;
  identity: Identity;
  production?: boolean | undefined;
}

/** What the writer would write. */
export interface RulesPlan {
  header: Identity & Pick<Manifest, 'schema_version' | 'citation'>;
  rules: TrackedRule[];
  /** The rules of the input, before they were joined with those of two versions. */
  unjoined: Rule[];
  evidenceMap: EvidenceMap;
  event: Extract<LedgerEvent, { type: 'rules' }>;
  /** Whether the ledger's last rules are just these. */
  isRecorded: boolean;
}

export const UNSPECIFIED = 'unspecified';

/** A run checks each rule when it is read, and again when it is written. */
const triedExamples = new WeakMap<Run, Map<string, ExampleResult[]>>();

export function ruleChecksOf(run: Run, production = false): RuleChecks {
  const tried = remember(triedExamples, run, () => new Map());
  const written = findWrittenRules(run);
  return {
    sources: sourceLookup(run, production || run.isProduction),
    titlesFor(candidate) {
      const rule = written.get(objectOf(candidate).id);
      return rule && isWrittenFrom(run, rule, candidate) ? recordedTitles(rule.evidence_text, titleAt) : titleAt;
    },
    minPrecision: run.policy.min_precision,
    isHosted: run.isHosted,
    tryExamples(trials) {
      const keyed = trials.map((trial) => ({ ...trial, key: JSON.stringify(trial) }));
      const open = keyed.filter(({ key }) => !tried.has(key));
      for (const [index, results] of tryExamples(open).entries()) tried.set(open[index]?.key, results);
      return keyed.map(({ key }) => tried.get(key));
    },
    onRule: (index) => run.progress(`Checking rule ${index + 1}`, true),
    otherDetector: checkOtherDetectors,
    checkRewrites,
    complete: (candidate) => withDerivedPatterns(candidate, moduleAliasesOf(run.config)),
  };
}

/** What the config does not say stays as the writer was last told. */
export function identityOf(run: Run): Identity {
  const version = (key: 'source_version' | 'target_version') =>
    run.config[key] ?? inspect(() => readDraft(run)).value?.draft[key] ?? UNSPECIFIED;
  return { run_id: run.id, source_version: version('source_version'), target_version: version('target_version') };
}

/** The rules input, if there is one. */
export function readRulesInput(run: Run): RulesToWrite | undefined {
  const where = FILES.extractedRules;
  const value = run.artifacts.readJson(where);
  return value === undefined ? undefined : { input: parseRulesInput(value, where), where, identity: identityOf(run) };
}

/** Checks everything, and throws all that is wrong. It changes nothing. */
export function planRules(run: Run, { input: given, where, identity, production }: RulesToWrite): RulesPlan {
  const checks = ruleChecksOf(run, production);
  const unjoined = validateRules(given.rules, checks);
  failOn([...runProblems(run, given, where, identity), ...findForgedKeys(given, where), ...unjoined.problems]);
  for (const { code, message } of unjoined.warnings) run.warn(code, message);
  const { input, made } = joinInput(run, given);
  const checked = new Map(given.rules.map((rule, index) => [rule, unjoined.accepted[index]]));
  const accepted = input.rules.flatMap((rule, index) => {
    if (checked.has(rule)) return checked.get(rule) ?? [];
    const { accepted, problems } = validateRule(rule, index, checks);
    failOn(problems);
    return accepted ?? [];
  });

  const placements = placeRules(
    run.ledger,
    accepted.map(({ rule, evidence }) => ({ rule, citations: evidence.citations })),
  );
  const authors = authorsOf(run);
  const rules = accepted.map((one, index) =>
    track(run, one, placements[index] as Placement, authors.get(digest(made[index]?.given)) ?? UNNAMED_AUTHOR),
  );
  const sources = readIndex(run)?.sources ?? [];
  const labels = sources.filter(wasRead).map(({ source_label }) => source_label);
  const citation = `Extracted from ${plural(labels.length, 'source')}${labels.length > 0 ? `: ${labels.join(', ')}` : ''}`;
  const schema_version = formatOfRules(rules.map(({ rule }) => rule));
  const header = { schema_version, ...identity, citation, ...extraKeysOf(input) } as const;
  const written = rules.map(({ rule }) => rule);
  const agent_notes = readAgentNotes(run, input);
  const evidenceMap = buildEvidenceMap(identity.run_id, sources, written, input, run.ledger, agent_notes ?? null);
  warnOfUnknownEntries(run, input, evidenceMap);
  const content = {
    header_hash: headerHashOf(header),
    evidence_map_hash: sha256(toJsonText(evidenceMap)),
    rules: rules.map(({ record }) => record),
    ...(agent_notes && { agent_notes }),
  };
  const last = run.ledger.last('rules');
  const isRecorded = last !== undefined && digest({ ...last, ...content }) === digest(last);
  const event = { type: 'rules', ...content } as const;
  return { header, rules, unjoined: unjoined.accepted.map(({ rule }) => rule), evidenceMap, event, isRecorded };
}

/** Those of a map that somebody else has written since the writer did, or else those that the writer took over last. */
function readAgentNotes(run: Run, { rejected_candidates = [] }: RulesInput): AgentNotes | undefined {
  const map = isMapEdited(run) ? inspect(() => run.artifacts.readJson(FILES.evidenceMap)).value : undefined;
  if (map === undefined) return run.ledger.last('rules')?.agent_notes;
  const given = new Set(rejected_candidates.map(identifyCandidate));
  const extracted = new Set(run.ledger.all('extraction').flatMap(({ candidate_hashes = [] }) => candidate_hashes));
  const kept = new Set(
    run.ledger.last('rules')?.agent_notes?.sources.flatMap((one) => one.rejected_candidates.map(identifyCandidate)),
  );
  return findAgentNotes(map, (one) => {
    const identity = identifyCandidate(one);
    return !kept.has(identity) && (given.has(identity) || extracted.has(digest(one)));
  });
}

function isMapEdited(run: Run): boolean {
  const hash = run.artifacts.hashOf(FILES.evidenceMap);
  return hash !== undefined && hash !== run.ledger.last('rules')?.evidence_map_hash;
}

/** A map that is no JSON gives no notes, so its text is kept in the history. */
function archiveUnreadableMap(run: Run): void {
  if (inspect(() => run.artifacts.readJson(FILES.evidenceMap)).state !== 'tampered') return;
  const copy = run.artifacts.archive(FILES.evidenceMap);
  run.warn(
    'EVIDENCE_MAP_REPLACED',
    `${FILES.evidenceMap} was not valid JSON. It is written anew; the old one is ${copy}.`,
  );
}

function warnOfUnknownEntries(run: Run, { rejected_candidates = [] }: RulesInput, map: EvidenceMap): void {
  const known = new Set(entriesOf(map).map(({ id }) => id));
  const unknown = rejected_candidates.flatMap(({ entries = [] }) => entries.filter((id) => !known.has(id)));
  if (unknown.length === 0) return;
  const cause = `rejected_candidates names entries that the sources do not have: ${listSome(unknown)}`;
  run.warn(
    'ENTRY_UNKNOWN',
    `${cause}. An entry gets a new id when its text changes; ${FILES.evidenceMap} has the ids.`,
  );
}

/** Records the plan, and returns the draft. The caller writes the manifest, with scores or without. */
export function applyPlan(run: Run, plan: RulesPlan): StoredDraft & { wasCurrent: boolean } {
  const { state } = inspect(() => readDraft(run));
  const copy = !plan.isRecorded || state === 'tampered' ? run.artifacts.archive(FILES.manifest) : undefined;
  if (state === 'tampered') {
    const cause = `${FILES.manifest} held changes that write-manifest did not make`;
    run.warn('MANIFEST_REPLACED', `${cause}. It is written anew; the old one is ${copy}.`);
  }
  if (!plan.isRecorded) {
    retireJoined(run, plan);
    run.record(plan.event);
  }
  syncOverrides(run);
  run.acceptedInput = run.artifacts.hashOf(FILES.extractedRules);
  archiveUnreadableMap(run);
  run.artifacts.write(FILES.evidenceMap, toJsonText(plan.evidenceMap));
  if (plan.rules.length === 0)
    run.warn(
      'NO_RULES',
      `the manifest has no rules. That is a valid result${run.isHosted ? ', but the orchestrator refuses an empty manifest' : ''}.`,
    );
  const { schema_version, run_id, ...rest } = plan.header;
  const generated_at = run.ledger.last('rules')?.ts ?? '';
  const draft: Draft = { schema_version, run_id, generated_at, ...rest, rules: plan.rules.map(({ rule }) => rule) };
  return { draft, rules: plan.rules, wasCurrent: plan.isRecorded && state === 'current' };
}

/** Nobody dropped a rule that the join takes out of the manifest, so a later reading may give it again. */
function retireJoined(run: Run, { rules, unjoined }: RulesPlan): void {
  const [given, written] = [new Set(unjoined.map(({ id }) => id)), new Set(rules.map(({ record }) => record.lineage))];
  const records = run.ledger.last('rules')?.rules ?? [];
  const retired = records.flatMap(({ id, lineage }) => (given.has(id) && !written.has(lineage) ? lineage : []));
  const { agent, sources_hash } = run.ledger.last('extraction') ?? {};
  if (agent && sources_hash && retired.length > 0)
    run.record({ type: 'extraction', agent, sources_hash, rule_hashes: [], retired });
}

/** A manifest that differs only in the order of its keys stays as it is, and so does its seal. */
export function stageManifest(run: Run, manifest: Manifest): void {
  const [present, fresh] = [run.artifacts.read(FILES.manifest), Buffer.from(toJsonText(manifest))];
  const mayBeReordered = present?.length === fresh.length && !present.equals(fresh);
  const stored = mayBeReordered ? inspect(() => run.artifacts.readJson(FILES.manifest)).value : undefined;
  const isSame = stored !== undefined && digest(stored) === digest(manifest) && String(present) === toJsonText(stored);
  if (!isSame) run.artifacts.write(FILES.manifest, fresh);
}

/** Which agent gave a rule, by the hash of the rule as given. A rule that was edited since is no longer that agent's. */
export function authorsOf(run: Run): Map<string, string> {
  return new Map(
    run.ledger.all('extraction').flatMap(({ agent, rule_hashes }) => rule_hashes.map((hash) => [hash, agent])),
  );
}

function track(run: Run, { rule: given, evidence }: AcceptedRule, placement: Placement, author: string): TrackedRule {
  const { lineage, revision } = placement;
  if (given.pattern_revision !== undefined && given.pattern_revision !== revision) {
    const cause = `rule ${given.id} says pattern_revision ${given.pattern_revision}, and the ledger counts ${revision}`;
    run.warn('REVISION_IGNORED', `${cause}. The ledger's count stands; you can leave the field out.`);
  }
  const written: DraftRule = {
    ...given,
    pattern_revision: revision,
    evidence_text: evidence.citations,
    ...(!evidence.anchored && { unanchored: true }),
    extracted_by: author,
  };
  const rule = withDecidedRelations(run, written);
  const rewrite_hash = hashRewrites(rule);
  const record: RuleRecord = {
    id: rule.id,
    lineage,
    revision,
    detector_hash: detectorHashOf(rule),
    rule_hash: ruleHashOf(rule),
    ...(rewrite_hash && { rewrite_hash }),
    content_hash: digest(rule),
    evidence: evidence.citations.map(({ source_label, source_hash, first_line, last_line }) => {
      return { label: source_label, source_hash, first: first_line, last: last_line };
    }),
  };
  return { rule, record };
}

/** A rule that an earlier release wrote without them stays as it is, so that its seal does. */
function withDecidedRelations(run: Run, rule: DraftRule): DraftRule {
  const { replacement, symbols = [], evidence_text } = rule;
  if (!replacement) return rule;
  const stored = run.ledger.last('rules')?.rules.find(({ id }) => id === rule.id);
  if (stored && stored.content_hash === digest(withoutRelations(rule))) return withoutRelations(rule);
  return { ...rule, replacement: withRelations(replacement, symbols, evidence_text) };
}

function runProblems(run: Run, input: RulesInput, where: string, identity: Identity): Problem[] {
  const differs = (key: string, given: string, place: string, found: string) =>
    problem('RUN_MISMATCH', `the ${key} is given as "${given}", and ${place} says "${found}". Make them agree.`);
  const indexId = readIndex(run)?.run_id ?? identity.run_id;
  return [
    ...identityProblems(run, identity, 'the command'),
    ...(indexId === identity.run_id || indexId === run.config.run_id
      ? []
      : [differs('run_id', identity.run_id, FILES.sourceIndex, indexId)]),
    ...IDENTITY_KEYS.flatMap((key) =>
      input[key] === undefined || input[key] === identity[key] ? [] : differs(key, identity[key], where, input[key]),
    ),
  ];
}

/** The rules input is where rules are rewritten and dropped. If it has been deleted, the manifest gives it back. */
export function restoreRulesInput(run: Run): void {
  if (run.artifacts.read(FILES.extractedRules)) return;
  const { draft } = readDraft(run);
  const map = readEvidenceMap(run);
  const input = {
    ...omit(draft, [...IDENTITY_KEYS, 'generated_at', 'citation']),
    rules: draft.rules.map((rule) => omit(rule, ADDED_BY_THE_WRITER)),
    ...(map && notesOf(map)),
  };
  run.artifacts.write(FILES.extractedRules, toJsonText(input));
}
