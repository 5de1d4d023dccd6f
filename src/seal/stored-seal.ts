import type { KeyObject } from 'node:crypto';
import { FILES, sampleFile, verdictsFile } from '../core/artifact-names.js';
import { isObject } from '../core/json.js';
import type { EntryOf } from '../core/ledger/events.js';
import { parseJson } from '../core/parse-json.js';
import { fail, type Problem, problem, RulesealError } from '../core/problems.js';
import type { Draft } from '../core/rules/manifest.js';
import { configHashOf, scanSettingsOf } from '../core/run-config.js';
import { type Envelope, envelopeSchema, isSignedBy, payloadOf } from '../core/seal/dsse.js';
import { buildStatement, type Statement, statementSchema } from '../core/seal/statement.js';
import { parseShape, refuseNewerFormat } from '../core/shape.js';
import type { Scored } from '../run/report.js';
import type { Run } from '../run/run-view.js';
import { sourceEntries } from '../run/sources.js';
import type { Artifacts } from '../store/artifacts.js';

const RESTORE_SEAL = 'Restore it from version control, or seal the run again.';

export function readEnvelope(artifacts: Artifacts): Envelope | undefined {
  return asSeal(() => artifacts.readShape(FILES.seal, envelopeSchema, 'SEAL_INVALID', RESTORE_SEAL));
}

export function parseStatement(envelope: Envelope): Statement {
  const where = `the payload of ${FILES.seal}`;
  const payload = asSeal(() => parseJson(payloadOf(envelope).toString(), where));
  if (isObject(payload)) refuseNewerFormat(payload.predicate, where);
  return parseShape(statementSchema, payload, 'SEAL_INVALID', where, RESTORE_SEAL);
}

export function checkSignature(envelope: Envelope, key: KeyObject | undefined): 'verified' | 'not checked' | 'none' {
  const isSigned = envelope.signatures.length > 0;
  if (!key) return isSigned ? 'not checked' : 'none';
  if (!isSigned)
    fail('SIGNATURE_MISSING', `${FILES.seal} is not signed. Have the key's holder run: ruleseal seal --key <file>`);
  if (isSignedBy(envelope, key)) return 'verified';
  return fail(
    'SIGNATURE_INVALID',
    `${FILES.seal} was not signed with this key, or was changed since. Check the key, or restore the seal.`,
  );
}

function asSeal<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    const [first] = error instanceof RulesealError ? error.problems : [];
    if (first?.code === 'JSON_PARSE') fail('SEAL_INVALID', `${first.message} ${RESTORE_SEAL}`, error);
    throw error;
  }
}

/** The statement that the run's files give as they stand. */
export function currentStatement(
  run: Run,
  draft: Draft,
  scored: Scored | undefined,
  sealEntry: EntryOf<'seal'>,
): Statement {
  const sources = sourceEntries(run);
  const measurements = (scored?.inputs ?? []).flatMap(({ rule, measured }) => [
    ...(measured ? [sampleFile(rule.id)] : []),
    ...(measured?.verdictsHash ? [verdictsFile(rule.id)] : []),
  ]);
  const names = [
    FILES.manifest,
    FILES.sourceIndex,
    ...sources.flatMap(({ content_file }) => content_file ?? []),
    FILES.evidenceMap,
    ...(scored ? [FILES.report] : []),
    ...measurements,
    FILES.ledger,
  ];
  const hashOf = (name: string) =>
    run.artifacts.hashOf(name) ??
    fail('INPUT_NOT_FOUND', `${run.pathOf(name)} does not exist. Restore it, or: ${run.command('run')}`);
  return buildStatement({
    subjects: new Map(names.map((name) => [name, hashOf(name)])),
    configHash: configHashOf(run.config),
    production: run.isProduction,
    scan: scanSettingsOf(run.config),
    policy: run.policy,
    ledger: run.ledger,
    draft,
    sources,
    sealEntry,
    scored,
  });
}

/** The sealed files that no longer have their hash. `fix` says how to make a new seal. */
export function changedSubjects(artifacts: Artifacts, subjects: Statement['subject'], fix: string): Problem[] {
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

/** Whether ruleseal's own commands have moved the run on since this seal. */
export function hasMovedOn(run: Run, { predicate }: Statement): boolean {
  return run.ledger.has(predicate.ledger.head) && run.ledger.head?.hash !== predicate.ledger.head;
}
