import { formatPath, isObject } from '../json.js';
import { type Problem, problem } from '../problems.js';

const PRECISION_FIELDS = ['pattern_precision', 'queue_eligible'];

/** What a report adds to a rule. */
export const SCORED_FIELDS = [...PRECISION_FIELDS, 'pattern_recall', 'precision_override', 'withheld_reason'];

const COMPUTED_FIELDS = [
  ...SCORED_FIELDS,
  'evidence_text',
  'unanchored',
  'extracted_by',
  'withheld_rules',
  'wilson_95',
];

/** Fields that only ruleseal may write, at any depth: a reader of the manifest could take a nested one for ours. */
export function findForgedFields(value: unknown, where: string, path: PropertyKey[] = []): Problem[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => findForgedFields(item, where, [...path, index]));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    COMPUTED_FIELDS.includes(key) ? forged(where, [...path, key]) : findForgedFields(item, where, [...path, key]),
  );
}

export function forged(where: string, path: PropertyKey[]): Problem {
  const code = PRECISION_FIELDS.includes(String(path.at(-1))) ? 'FORGED_PRECISION' : 'FORGED_FIELD';
  return problem(code, `${where}: ${formatPath(path)} is computed by ruleseal and cannot be given. Remove it.`);
}
