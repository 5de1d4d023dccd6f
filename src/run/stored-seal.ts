import type { KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { FILES } from '../core/artifact-names.js';
import { sha256 } from '../core/hash.js';
import { isObject } from '../core/json.js';
import { LIMITS } from '../core/limits.js';
import { blameBadJson, parseJson } from '../core/parse-json.js';
import { isProvedByName, RESOLVER_JUDGE } from '../core/precision/vouching.js';
import { fail, failOn, type Problem, problem, type Warning } from '../core/problems.js';
import type { Rule } from '../core/rules/rule.js';
import { ruleSchema } from '../core/rules/rule.js';
import { type Envelope, envelopeSchema, isSignedBy, payloadOf } from '../core/seal/dsse.js';
import { type Statement, statementSchema } from '../core/seal/statement.js';
import { NEWEST_FORMAT, nonBlank, parseShape, refuseNewerFormat, VOUCHING_FORMAT } from '../core/shape.js';
import { shellWord } from '../core/text.js';
import { patterns } from '../detect/patterns.js';
import { chooseKind } from '../detect/table.js';
import { Artifacts, type ReadonlyArtifacts } from '../store/artifacts.js';
import { parseJsonBytes, readRequired } from '../store/files.js';
import { refuseMergeConflict } from './conflicts.js';
import { judgedByNameWarnings } from './judged-by-name-warning.js';

const RESTORE_SEAL = 'Restore it from version control, or seal the run again.';

export interface StoredSeal {
  envelope: Envelope;
  statement: Statement;
}

/** The seal as it is written. Nothing that it says has been checked yet. */
export function readSeal(artifacts: ReadonlyArtifacts): StoredSeal | undefined {
  const parse = <T>(schema: z.ZodType<T>, value: unknown, where: string) =>
    parseShape(schema, value, 'SEAL_INVALID', where, RESTORE_SEAL);
  const read = () => {
    const envelope = parse(envelopeSchema, artifacts.readJson(FILES.seal), FILES.seal);
    const where = `the payload of ${FILES.seal}`;
    const payload = parseJson(payloadOf(envelope).toString(), where);
    if (isObject(payload)) refuseNewerFormat(payload.predicate, where, NEWEST_FORMAT);
    return { envelope, statement: parse(statementSchema, payload, where) };
  };
  return artifacts.parsed(FILES.seal, readSeal, () => blameBadJson('SEAL_INVALID', RESTORE_SEAL, read));
}

/** Without a key there is nothing to check. */
export function checkSignature(envelope: Envelope, key: KeyObject | undefined): Problem[] {
  if (!key || isSignedBy(envelope, key)) return [];
  if (envelope.signatures.length === 0)
    return [
      problem(
        'SIGNATURE_MISSING',
        `${FILES.seal} is not signed. Have the key's holder run: ruleseal seal --key <file>`,
      ),
    ];
  const cause = `${FILES.seal} was not signed with this key, or was changed since`;
  return [problem('SIGNATURE_INVALID', `${cause}. Check the key, or restore the seal.`)];
}

/** The sealed files that no longer have their hash. `fix` says how to make a new seal. */
export function changedSubjects(artifacts: ReadonlyArtifacts, subjects: Statement['subject'], fix: string): Problem[] {
  return subjects.flatMap(({ name, digest }) => {
    const hash = artifacts.hashOf(name);
    if (hash === digest.sha256) return [];
    const cause = artifacts.read(name)?.includes('\r\n')
      ? ' (it has CRLF line ends; a checkout may have converted it)'
      : '';
    return problem(
      'ARTIFACT_TAMPERED',
      `${name} was ${hash ? 'changed' : 'deleted'} after sealing${cause}. Restore it from version control, or ${fix}`,
    );
  });
}

/** As little as applying a rule needs, so that a draft, or a manifest of the JADE collector, can be tried. */
const applicableRuleSchema = z
  .looseObject({
    id: nonBlank,
    name: z.string().optional(),
    severity: z.string().optional(),
    patterns: z.array(patterns.entry).default([]),
    queue_eligible: z.boolean().optional(),
    symbols: ruleSchema.shape.symbols,
    every_use: ruleSchema.shape.every_use,
    replacement: z.unknown().optional(),
    pattern_precision: z.looseObject({ value: z.number().nullish(), status: z.string().optional() }).optional(),
    rewrite_precision: z.looseObject({ status: z.string() }).optional().catch(undefined),
  })
  .superRefine((rule, context) => {
    const { field, entry } = chooseKind(rule);
    const { error } = z.array(entry).min(1).safeParse(rule[field], { reportInput: true });
    for (const issue of error?.issues ?? []) context.addIssue({ ...issue, path: [field, ...issue.path] });
  });
export type ApplicableRule = z.infer<typeof applicableRuleSchema>;

const applicableRules = z.array(applicableRuleSchema).max(LIMITS.rules);
const applicableSchema = z.looseObject({
  schema_version: z.unknown().optional(),
  rules: applicableRules,
  withheld_rules: applicableRules.optional(),
});

export interface OpenedManifest {
  rules: ApplicableRule[];
  withheld: ApplicableRule[];
  /** The whole file, unchecked but for its rules. */
  value: unknown;
  /** Absent for a manifest that was opened unsealed. */
  seal?: StoredSeal;
  warnings: Warning[];
}

/**
 * A manifest travels with its seal. The run's other files need not, but those that are there must be the sealed ones.
 * `mend` is the advice for a seal that fails, from a command that has no `--unsealed`.
 */
export function openManifest(path: string, where: string, unsealed: boolean, mend?: string): OpenedManifest {
  const present = readRequired(path, 'manifest');
  const { seal, standIn } = unsealed ? {} : readSealBeside(path, where, present, mend);
  const content = standIn ?? present;
  const value = parseJsonBytes(content, where);
  const written = Array.isArray(value) ? { rules: value } : value;
  const { rules, withheld_rules: withheld = [] } = parseShape(applicableSchema, written, 'INPUT_MALFORMED', where);
  const message = `the run beside ${where} was measured again, and is not sealed yet, so its last sealed rules apply. See what it needs: ruleseal status`;
  const byName = seal ? rulesJudgedByName(seal.statement.predicate, [...rules, ...withheld]) : [];
  return {
    rules,
    withheld,
    value,
    ...(seal && { seal }),
    warnings: [
      ...(standIn ? [{ code: 'SEAL_OUTDATED', message }] : []),
      ...judgedByNameWarnings(byName, remeasureCommand(path, where)),
    ],
  };
}

function remeasureCommand(path: string, where: string): string {
  const isBeside = existsSync(join(dirname(path), FILES.config));
  const config = isBeside ? shellWord(join(dirname(where), FILES.config)) : '<the config of the run that sealed it>';
  return `ruleseal run --run-config ${config} --remeasure`;
}

/** `standIn` is the last sealed manifest, if the present one has been measured again and not yet sealed. */
function readSealBeside(path: string, where: string, content: Buffer, mend: string | undefined) {
  const artifacts = new Artifacts(dirname(path));
  refuseMergeConflict(artifacts, dirname(where));
  const seal = readSeal(artifacts);
  if (!seal) {
    const cause = `${where} has no ${FILES.seal} beside it`;
    fail('SEAL_MISSING', `${cause}. ${mend ?? 'Seal it first, or try it as a draft with --unsealed.'}`);
  }
  const { statement } = seal;
  const sealedHash = statement.subject.find(({ name }) => name === FILES.manifest)?.digest.sha256;
  const standIn = basename(path) === FILES.manifest ? artifacts.read(FILES.lastSealed) : undefined;
  if (standIn && sha256(standIn) === sealedHash) return { seal, standIn };
  if (sha256(content) !== sealedHash) {
    fail(
      'ARTIFACT_TAMPERED',
      `${where} is not the manifest that was sealed. ${mend ?? 'Restore it, seal it again, or try it as a draft with --unsealed.'}`,
    );
  }
  const beside = statement.subject.filter(
    ({ name }) => name !== FILES.manifest && name !== basename(path) && artifacts.read(name),
  );
  failOn(changedSubjects(artifacts, beside, 'seal the run again.'));
  return { seal };
}

/** The rules without `every_use` whose hits an earlier release called true because a name resolved. */
export function rulesJudgedByName(
  { schema_version, rules: sealed }: Statement['predicate'],
  rules: readonly Pick<Rule, 'id' | 'every_use'>[],
): string[] {
  if (schema_version >= VOUCHING_FORMAT) return [];
  const unproved = new Set(rules.flatMap((rule) => (isProvedByName(rule) ? [] : rule.id)));
  return sealed.flatMap(({ id, precision, judged_by, judged_false = [] }) => {
    const refuted = judged_false.filter((hit) => hit.judged_by === RESOLVER_JUDGE).length;
    return unproved.has(id) && precision && (judged_by[RESOLVER_JUDGE] ?? 0) > refuted ? id : [];
  });
}
