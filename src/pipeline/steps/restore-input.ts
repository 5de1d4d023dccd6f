import { FILES } from '../../core/artifact-names.js';
import { omit, toJsonText } from '../../core/json.js';
import type { Run } from '../run-context.js';
import { IDENTITY_KEYS, readDraft } from '../stored/draft.js';
import { evidenceMapIfReadable } from '../stored/evidence-map.js';

const ADDED_BY_THE_WRITER = ['pattern_revision', 'evidence_text', 'unanchored', 'extracted_by'];

/** The tmp file is where rules are rewritten and dropped. If it has been deleted, the manifest gives it back. */
export function restoreRulesInput(run: Run): void {
  if (run.artifacts.read(FILES.extractedRules)) return;
  const { draft } = readDraft(run);
  const { entries = [] } = evidenceMapIfReadable(run) ?? {};
  const input = {
    ...omit(draft, [...IDENTITY_KEYS, 'generated_at', 'citation']),
    rules: draft.rules.map((rule) => omit(rule, ADDED_BY_THE_WRITER)),
    rejected_candidates: entries.flatMap(({ rejected_candidates }) => rejected_candidates),
    unread: entries.map(({ source_label, unread_lines }) => ({ source_label, lines: unread_lines })),
  };
  run.artifacts.write(FILES.extractedRules, toJsonText(input));
}
