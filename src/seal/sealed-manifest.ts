import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { FILES } from '../core/artifact-names.js';
import { sha256 } from '../core/hash.js';
import { LIMITS } from '../core/limits.js';
import { fail, failOn } from '../core/problems.js';
import { checkTarget, patternFieldsSchema } from '../core/rules/rule.js';
import { nonBlank, parseShape } from '../core/shape.js';
import { Artifacts } from '../store/artifacts.js';
import { parseJsonBytes, readRequired } from '../store/files.js';
import { changedSubjects, readSeal, type StoredSeal } from './stored-seal.js';

/** As little as applying a rule needs, so that a draft, or a manifest of the JADE collector, can be tried. */
const applicableRuleSchema = z.looseObject({
  id: nonBlank,
  name: z.string().optional(),
  severity: z.string().optional(),
  patterns: z.array(patternFieldsSchema.partial({ reason: true }).superRefine(checkTarget)).min(1),
  queue_eligible: z.boolean().optional(),
  pattern_precision: z.looseObject({ value: z.number().nullish(), status: z.string().optional() }).optional(),
});
export type ApplicableRule = z.infer<typeof applicableRuleSchema>;

export interface OpenedManifest {
  rules: ApplicableRule[];
  /** The whole file, unchecked but for its rules. */
  value: unknown;
  /** Absent for a manifest that was opened unsealed. */
  seal?: StoredSeal;
}

/**
 * A manifest travels with its seal. The run's other files need not, but those that are there must be the sealed ones.
 * `mend` is the advice for a seal that fails, from a command that has no `--unsealed`.
 */
export function openManifest(path: string, where: string, unsealed: boolean, mend?: string): OpenedManifest {
  const content = readRequired(path, 'manifest');
  const seal = unsealed ? undefined : readSealBeside(path, where, sha256(content), mend);
  const value = parseJsonBytes(content, where);
  const schema = z.looseObject({ rules: z.array(applicableRuleSchema).max(LIMITS.rules) });
  const { rules } = parseShape(schema, Array.isArray(value) ? { rules: value } : value, 'INPUT_MALFORMED', where);
  return { rules, value, ...(seal && { seal }) };
}

function readSealBeside(path: string, where: string, hash: string, mend: string | undefined): StoredSeal {
  const artifacts = new Artifacts(dirname(path));
  const seal = readSeal(artifacts);
  if (!seal)
    fail(
      'SEAL_MISSING',
      `${where} has no ${FILES.seal} beside it. ${mend ?? 'Seal it first, or try it as a draft with --unsealed.'}`,
    );
  const { statement } = seal;
  if (!statement.subject.some(({ name, digest }) => name === FILES.manifest && digest.sha256 === hash)) {
    fail(
      'ARTIFACT_TAMPERED',
      `${where} is not the manifest that was sealed. ${mend ?? 'Restore it, seal it again, or try it as a draft with --unsealed.'}`,
    );
  }
  const beside = statement.subject.filter(
    ({ name }) => name !== FILES.manifest && name !== basename(path) && artifacts.read(name),
  );
  failOn(changedSubjects(artifacts, beside, 'seal the run again.'));
  return seal;
}
