import { FILES } from '../core/artifact-names.js';
import { checkEvidence, recordedTitles } from '../core/evidence/check.js';
import { buildEvidenceMap, type EvidenceMap, evidenceMapSchema } from '../core/evidence/evidence-map.js';
import { digest, sha256 } from '../core/hash.js';
import { type JsonObject, omit, toJsonText } from '../core/json.js';
import type { EntryOf, RuleRecord } from '../core/ledger/events.js';
import { collecting, fail, failOn, type Problem, problem } from '../core/problems.js';
import { extraKeysOf, parseRulesInput } from '../core/rules/input.js';
import { type Draft, type Manifest, manifestSchema, withoutScore } from '../core/rules/manifest.js';
import { compilePattern } from '../core/rules/pattern.js';
import { withoutRelations } from '../core/rules/relation.js';
import { type DraftRule, detectorHashOf, ruleHashOf, ruleSchema, withNormalExtensions } from '../core/rules/rule.js';
import { checkThreshold, refuseGlobs } from '../core/rules/validate.js';
import { moduleAliasesOf } from '../core/run-config.js';
import { parseShape } from '../core/shape.js';
import { listSome } from '../core/text.js';
import { recheckRewrites } from '../detect/rewrite-checks.js';
import { listParts } from '../detect/table.js';
import { withDerivedPatterns } from '../read/languages/table.js';
import { inspect } from './inspect.js';
import { joinInput } from './joined-rules.js';
import type { RunView } from './run-view.js';
import { sourceEntries, sourceLookup } from './sources.js';

/** A rule of the manifest, with what the ledger knows of it. */
export interface TrackedRule {
  rule: DraftRule;
  record: RuleRecord;
}

export interface StoredDraft {
  draft: Draft;
  rules: TrackedRule[];
}

export function headerHashOf(manifest: JsonObject): string {
  return digest(omit(manifest, ['generated_at', 'rules', 'withheld_rules']));
}

/** The manifest without its scores, provided that it is what the writer last accepted. */
export function readDraft(run: RunView): StoredDraft {
  const written = run.artifacts.readJson(FILES.manifest);
  const fix = `Put the rules in ${run.pathOf(FILES.extractedRules)}, then run write-manifest, or: ${run.command('run')}`;
  if (written === undefined) fail('INPUT_NOT_FOUND', `${run.pathOf(FILES.manifest)} does not exist. ${fix}`);
  const event = run.ledger.last('rules');
  if (!event) fail('MANIFEST_TAMPERED', `${FILES.manifest} was not written by write-manifest. ${fix}`);
  return run.artifacts.parsed(FILES.manifest, event, () => checkAgainstLedger(written, event, fix)) as StoredDraft;
}

function checkAgainstLedger(written: unknown, event: EntryOf<'rules'>, fix: string): StoredDraft {
  parseShape(manifestSchema, written, 'MANIFEST_TAMPERED', FILES.manifest, fix);
  // The file's own objects, not the parsed copies, keep the order of keys, so that it can be written again alike.
  const { withheld_rules = [], ...manifest } = written as Manifest;
  const found = [...manifest.rules, ...withheld_rules].map(withoutScore);
  const byId = new Map(found.map((rule) => [rule.id, rule]));
  const known = new Set(event.rules.map(({ id }) => id));
  const edits = [
    ...(headerHashOf(manifest) === event.header_hash && manifest.generated_at === event.ts
      ? []
      : ['a top-level field was edited']),
    ...found.flatMap((rule) => (known.has(rule.id) && byId.get(rule.id) === rule ? [] : `rule ${rule.id} was added`)),
    ...event.rules.flatMap((record) => editOf(byId.get(record.id), record) ?? []),
  ];
  failOn(edits.map((edit) => problem('MANIFEST_TAMPERED', `${FILES.manifest}: ${edit} by hand. ${fix}`)));
  const rules = event.rules.map((record) => ({ rule: byId.get(record.id) as DraftRule, record }));
  return { draft: { ...manifest, rules: rules.map(({ rule }) => rule) }, rules };
}

function editOf(rule: DraftRule | undefined, record: RuleRecord): string | undefined {
  if (!rule) return `rule ${record.id} was removed`;
  if (detectorHashOf(rule) !== record.detector_hash)
    return `the ${rule.detector_kind ?? 'patterns'} of rule ${rule.id} were edited`;
  if (ruleHashOf(rule) !== record.rule_hash) return `the description or symbols of rule ${rule.id} were edited`;
  return digest(rule) === record.content_hash ? undefined : `rule ${rule.id} was edited`;
}

/** By id. There are none before the first manifest, or if that is damaged. */
export function findWrittenRules(run: RunView): ReadonlyMap<unknown, DraftRule> {
  return new Map(inspect(() => readDraft(run)).value?.draft.rules.map((rule) => [rule.id, rule]));
}

export function pickRules({ rules }: StoredDraft, ids: readonly string[]): TrackedRule[] {
  const known = rules.map(({ rule }) => rule.id);
  const advice = known.length > 0 ? `Name one of: ${listSome(known)}` : 'It has no rules yet';
  const unknown = ids.filter((id) => !known.includes(id));
  failOn(unknown.map((id) => problem('RULE_NOT_IN_MANIFEST', `${FILES.manifest} has no rule ${id}. ${advice}.`)));
  return rules.filter(({ rule }) => ids.includes(rule.id));
}

/** What the writer checked, checked again: the sources, the config or the policy may have changed since. */
export function recheckDraft(run: RunView, { draft }: StoredDraft): Problem[] {
  const problems = identityProblems(run, draft, FILES.manifest);
  const again = `Run write-manifest again, or: ${run.command('run')}`;
  if (run.artifacts.hashOf(FILES.evidenceMap) !== run.ledger.last('rules')?.evidence_map_hash)
    problems.push(problem('MANIFEST_TAMPERED', `${FILES.evidenceMap} was edited or deleted. ${again}`));
  const sources = sourceLookup(run);
  for (const rule of draft.rules) {
    const where = `rule ${rule.id}`;
    problems.push(...checkThreshold(rule.min_pattern_precision, run.policy.min_precision, where));
    if (run.isHosted && rule.detector_kind) {
      const cause = `${where} is measured by its ${rule.detector_kind}, and the host applies only patterns`;
      problems.push(problem('RULE_INVALID', `${cause}. Run write-manifest again.`));
    }
    const evidence = collecting(problems, () => {
      const patterns = listParts(rule).map(({ pattern: { pattern, multiline } }) =>
        compilePattern(pattern, multiline ?? false, where),
      );
      return checkEvidence(rule, patterns, sources, recordedTitles(rule.evidence_text), where);
    });
    problems.push(...recheckRewrites(rule, evidence?.citations, where));
    if (run.isHosted) problems.push(...refuseGlobs(rule.patterns, where));
    if (evidence && digest(evidence.citations) !== digest(rule.evidence_text)) {
      const cause = `${where}: a source that it cites has changed since the manifest was written`;
      problems.push(problem('EVIDENCE_HASH_MISMATCH', `${cause}. ${again}`));
    }
  }
  return problems;
}

export type Identity = Pick<Manifest, 'run_id' | 'source_version' | 'target_version'>;
export const IDENTITY_KEYS = ['run_id', 'source_version', 'target_version'] as const;

export function identityProblems(run: RunView, given: Identity, where: string): Problem[] {
  return IDENTITY_KEYS.flatMap((key) => {
    const expected = run.config[key];
    if (expected === undefined || expected === given[key]) return [];
    const cause = `${where} gives the ${key} "${given[key]}", and the run config "${expected}"`;
    return problem('RUN_MISMATCH', `${cause}. Make them agree.`);
  });
}

/** Undefined when the map is missing or damaged. Not for a check that must fail in that case. */
export function evidenceMapIfReadable({ artifacts }: RunView): EvidenceMap | undefined {
  const parse = () => evidenceMapSchema.safeParse(artifacts.readJson(FILES.evidenceMap)).data;
  return inspect(() => artifacts.parsed(FILES.evidenceMap, evidenceMapSchema, parse)).value;
}

export const ADDED_BY_THE_WRITER = ['pattern_revision', 'evidence_text', 'unanchored', 'extracted_by', 'detector_kind'];

/** Whether the rules input says something other than the manifest. Saving it in another layout is no change. */
export function hasNewRulesInput(run: RunView): boolean {
  const hash = run.artifacts.hashOf(FILES.extractedRules);
  if (hash === undefined || hash === run.acceptedInput) return false;
  return inspect(() => matchesManifest(run)).value !== true;
}

export function warnOfNewRulesInput(run: RunView): void {
  if (!hasNewRulesInput(run)) return;
  const cause = `${FILES.extractedRules} differs from the manifest, which is what counts`;
  run.warn('RULES_CHANGED', `${cause}. Run write-manifest, or: ${run.command('run')}`);
}

function matchesManifest(run: RunView): boolean {
  const { input } = joinInput(run, parseRulesInput(run.artifacts.readJson(FILES.extractedRules), FILES.extractedRules));
  const { draft } = readDraft(run);
  const evidenceMap = buildEvidenceMap(draft.run_id, sourceEntries(run), draft.rules, input, run.ledger);
  return (
    input.rules.length === draft.rules.length &&
    draft.rules.every((rule, index) => isWrittenFrom(run, rule, input.rules[index])) &&
    IDENTITY_KEYS.every((key) => (input[key] ?? draft[key]) === draft[key]) &&
    digest(extraKeysOf(input)) === digest(omit(draft, Object.keys(manifestSchema.shape))) &&
    sha256(toJsonText(evidenceMap)) === run.ledger.last('rules')?.evidence_map_hash
  );
}

/** Whether a rule of the manifest is what the writer makes of that entry of the rules input. */
export function isWrittenFrom(run: RunView, rule: DraftRule, given: unknown): boolean {
  const { data } = ruleSchema.safeParse(withDerivedPatterns(given, moduleAliasesOf(run.config)));
  const written =
    data && omit({ ...withoutRelations(data), patterns: withNormalExtensions(data.patterns) }, ['pattern_revision']);
  return written !== undefined && digest(written) === digest(omit(withoutRelations(rule), ADDED_BY_THE_WRITER));
}
