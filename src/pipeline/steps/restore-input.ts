import { FILES } from '../../core/artifact-names.js';
import { evidenceMapSchema } from '../../core/evidence/evidence-map.js';
import { omit, toJsonText } from '../../core/json.js';
import { collecting } from '../../core/problems.js';
import type { Run } from '../run-context.js';
import { IDENTITY_KEYS, readDraft } from '../stored/draft.js';

const ADDED_BY_THE_WRITER = ['pattern_revision', 'evidence_text', 'unanchored', 'extracted_by'];

/** The tmp file is where rules are rewritten and dropped. If it has been deleted, the manifest gives it back. */
export function restoreRulesInput(run: Run): void {
  if (run.artifacts.read(FILES.extractedRules)) return;
  const { draft } = readDraft(run);
  const { entries = [] } =
    evidenceMapSchema.safeParse(collecting([], () => run.artifacts.readJson(FILES.evidenceMap))).data ?? {};
  const input = {
    ...omit(draft, [...IDENTITY_KEYS, 'generated_at', 'citation']),
    rules: draft.rules.map((rule) => omit(rule, ADDED_BY_THE_WRITER)),
    rejected_candidates: entries.flatMap(({ rejected_candidates }) => rejected_candidates),
    unread: entries.map(({ source_label, unread_lines }) => ({ source_label, lines: unread_lines })),
  };
  run.artifacts.write(FILES.extractedRules, toJsonText(input));
}
