import type { KeyObject } from 'node:crypto';
import { FILES } from '../core/artifact-names.js';
import { isObject } from '../core/json.js';
import { parseJson } from '../core/parse-json.js';
import { fail, type Problem, problem, RulesealError } from '../core/problems.js';
import { type Envelope, envelopeSchema, isSignedBy, payloadOf } from '../core/seal/dsse.js';
import { type Statement, statementSchema } from '../core/seal/statement.js';
import { parseShape, refuseNewerFormat } from '../core/shape.js';
import type { ReadonlyArtifacts } from '../store/artifacts.js';

const RESTORE_SEAL = 'Restore it from version control, or seal the run again.';

export interface StoredSeal {
  envelope: Envelope;
  statement: Statement;
}

/** The seal as it is written. Nothing that it says has been checked yet. */
export function readSeal(artifacts: ReadonlyArtifacts): StoredSeal | undefined {
  return artifacts.parsed(FILES.seal, readSeal, () => {
    try {
      const envelope = parseShape(
        envelopeSchema,
        artifacts.readJson(FILES.seal),
        'SEAL_INVALID',
        FILES.seal,
        RESTORE_SEAL,
      );
      const where = `the payload of ${FILES.seal}`;
      const payload = parseJson(payloadOf(envelope).toString(), where);
      if (isObject(payload)) refuseNewerFormat(payload.predicate, where);
      return { envelope, statement: parseShape(statementSchema, payload, 'SEAL_INVALID', where, RESTORE_SEAL) };
    } catch (error) {
      const [first] = error instanceof RulesealError ? error.problems : [];
      if (first?.code === 'JSON_PARSE') fail('SEAL_INVALID', `${first.message} ${RESTORE_SEAL}`, error);
      throw error;
    }
  });
}

/** Without a key there is nothing to check. */
export function checkSignature(envelope: Envelope, key: KeyObject | undefined): Problem[] {
  if (!key || isSignedBy(envelope, key)) return [];
  return [
    envelope.signatures.length === 0
      ? problem(
          'SIGNATURE_MISSING',
          `${FILES.seal} is not signed. Have the key's holder run: ruleseal seal --key <file>`,
        )
      : problem(
          'SIGNATURE_INVALID',
          `${FILES.seal} was not signed with this key, or was changed since. Check the key, or restore the seal.`,
        ),
  ];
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
