import { FILES } from '../core/artifact-names.js';
import { buildEvidenceMap } from '../core/evidence/evidence-map.js';
import { digest, sha256 } from '../core/hash.js';
import { omit, toJsonText } from '../core/json.js';
import { withNormalExtensions } from '../core/rules/detector.js';
import { extraKeysOf, parseRulesInput } from '../core/rules/input.js';
import { manifestSchema } from '../core/rules/manifest.js';
import { type DraftRule, ruleSchema } from '../core/rules/rule.js';
import { IDENTITY_KEYS, readDraft } from './draft.js';
import { inspect } from './inspect.js';
import type { RunView } from './run-view.js';
import { sourceEntries } from './sources.js';

export const ADDED_BY_THE_WRITER = ['pattern_revision', 'evidence_text', 'unanchored', 'extracted_by'];

/** Whether the rules input says something other than the manifest. Saving it in another layout is no change. */
export function hasNewRulesInput(run: RunView): boolean {
  const hash = run.artifacts.hashOf(FILES.extractedRules);
  if (hash === undefined || hash === run.acceptedInput) return false;
  return inspect(() => matchesManifest(run)).value !== true;
}

export function warnOfNewRulesInput(run: RunView): void {
  if (!hasNewRulesInput(run)) return;
  run.warn(
    'RULES_CHANGED',
    `${FILES.extractedRules} differs from the manifest, which is what counts. Run write-manifest, or: ${run.command('run')}`,
  );
}

function matchesManifest(run: RunView): boolean {
  const input = parseRulesInput(run.artifacts.readJson(FILES.extractedRules), FILES.extractedRules);
  const { draft } = readDraft(run);
  const evidenceMap = buildEvidenceMap(draft.run_id, sourceEntries(run), draft.rules, input);
  return (
    input.rules.length === draft.rules.length &&
    draft.rules.every((rule, index) => isWrittenFrom(rule, input.rules[index])) &&
    IDENTITY_KEYS.every((key) => (input[key] ?? draft[key]) === draft[key]) &&
    digest(extraKeysOf(input)) === digest(omit(draft, Object.keys(manifestSchema.shape))) &&
    sha256(toJsonText(evidenceMap)) === run.ledger.last('rules')?.evidence_map_hash
  );
}

/** Whether a rule of the manifest is what the writer makes of that entry of the rules input. */
export function isWrittenFrom(rule: DraftRule, given: unknown): boolean {
  const { data } = ruleSchema.safeParse(given);
  const written = data && omit({ ...data, patterns: withNormalExtensions(data.patterns) }, ['pattern_revision']);
  return written !== undefined && digest(written) === digest(omit(rule, ADDED_BY_THE_WRITER));
}
