import { FILES } from '../core/artifact-names.js';
import { toJsonText } from '../core/json.js';
import type { Manifest } from '../core/rules/manifest.js';
import { readDraft } from '../run/draft.js';
import { inspect } from '../run/inspect.js';
import type { Run } from './run.js';

/**
 * The orchestrator looks neither at our exit code nor at a rule's score: it takes any manifest that has `rules`. So
 * until the seal, they all wait under `withheld_rules`.
 */
export function holdRulesBack(run: Run): void {
  if (!inspect(() => readDraft(run)).value) return;
  const manifest = run.artifacts.readJson(FILES.manifest) as Manifest;
  if (manifest.rules.length === 0) return;
  const withheld_rules = [...manifest.rules, ...(manifest.withheld_rules ?? [])];
  run.artifacts.write(FILES.manifest, toJsonText({ ...manifest, rules: [], withheld_rules }));
}

export const HELD_BACK =
  'the orchestrator flags every entry of "rules", so they all wait under "withheld_rules" until the seal.';

/** Whether a sealed manifest is one that the orchestrator will refuse. If so, it warns. */
export function isEmptyForHost(run: Run): boolean {
  if (!run.isHosted || (run.artifacts.readJson(FILES.manifest) as Manifest).rules.length > 0) return false;
  const cause = 'the sealed manifest has no rule in force, and the orchestrator refuses such a manifest';
  run.warn('NO_RULES_FOR_HOST', `${cause}. Add a source, or settle a withheld rule.`);
  return true;
}
