import { resolve } from 'node:path';
import type { Result } from '../core/api.js';
import { FILES } from '../core/artifact-names.js';
import { differences } from '../core/json.js';
import { overridesChange, policyChange } from '../core/ledger/policy-record.js';
import { EXIT_CODES, fail, failOn, type Problem, problem, RulesealError } from '../core/problems.js';
import { foldReport } from '../core/rules/manifest.js';
import { configHashOf } from '../core/run-config.js';
import type { Statement } from '../core/seal/statement.js';
import { describeDifferences } from '../core/shape.js';
import { listSome } from '../core/text.js';
import { readDraft, recheckDraft } from '../run/draft.js';
import { placeOfConfig, readRun } from '../run/open.js';
import { warnOfNewRulesInput } from '../run/phase.js';
import type { ConfigOptions } from '../run/place.js';
import { blockers, confirmReport, readReport, type Scored } from '../run/report.js';
import type { Run } from '../run/run-view.js';
import { redraw, Sampler } from '../run/sampler.js';
import { sourceProblems } from '../run/sources.js';
import { type SealSummary, summariseSeal, warnOfReport } from '../run/summaries.js';
import { readKey } from '../store/keys.js';
import { checkAgainstSchemas } from './published-schemas.js';
import {
  changedSubjects,
  checkSignature,
  currentStatement,
  hasMovedOn,
  parseStatement,
  readEnvelope,
} from './stored-seal.js';

export interface VerifyOptions extends ConfigOptions {
  /** The path of an Ed25519 public key in PEM form. The seal must carry its signature. */
  publicKey?: string | undefined;
  /** Checks all but the hits. */
  skipWorkspace?: boolean | undefined;
  /** Where the code is, if not where the config says. */
  workspace?: string | undefined;
}

export interface VerifyResult extends Result {
  /** Why the seal does not verify. Empty when it does. */
  errors: Problem[];
  signature: 'verified' | 'not checked' | 'none' | null;
  workspace_checked: boolean;
  /** Set when the stored files verify, whatever the workspace holds by now. */
  sealed: SealSummary | null;
}

/** Recomputes all that a seal claims. It needs no network, no model and no write access. */
export async function verify(options: VerifyOptions): Promise<VerifyResult> {
  const key = readKey(options.publicKey, 'public', options);
  const place = placeOfConfig(options);
  const result: VerifyResult = {
    ok: false,
    errors: [],
    signature: null,
    workspace_checked: false,
    sealed: null,
    warnings: [],
  };
  try {
    const run = await readRun(place, options);
    result.warnings = run.warnings;
    const envelope =
      readEnvelope(run.artifacts) ??
      fail('SEAL_MISSING', `${run.pathOf(FILES.seal)} does not exist. Seal the run: ${run.command('run')}`);
    result.signature = checkSignature(envelope, key);
    const statement = parseStatement(envelope);
    checkUnchanged(run, statement);
    await checkAgainstSchemas(run.artifacts, [...statement.subject.map(({ name }) => name), FILES.seal]);
    const scored = checkRecomputed(run, statement);
    result.sealed = summariseSeal(run, statement);
    warnOfReport(run, statement.predicate);
    await warnOfNewRulesInput(run);
    if (scored && !options.skipWorkspace) {
      const tree = run.workspace(options.workspace && resolve(place.cwd, options.workspace));
      result.errors = (await redraw(run, new Sampler(run, { tree }), scored.inputs, 'WORKSPACE_DRIFT')).problems;
      result.workspace_checked = true;
    }
  } catch (error) {
    if (!(error instanceof RulesealError) || isEnvironment(error, result)) throw error;
    result.errors = [...error.problems];
  }
  return { ...result, ok: result.errors.length === 0 };
}

/** A file that cannot be read, or a workspace that is not there, says nothing about the seal. */
function isEnvironment({ problems }: RulesealError, { sealed }: VerifyResult): boolean {
  return problems.some(
    ({ code }) => code === 'READ_FAILED' || code === 'FORMAT_UNSUPPORTED' || (sealed && EXIT_CODES[code] === 3),
  );
}

function checkUnchanged(run: Run, statement: Statement): void {
  const sealAgain = `seal anew: ${run.command('run', '--remeasure')}`;
  const changed = changedSubjects(run.artifacts, statement.subject, sealAgain);
  if (hasMovedOn(run, statement)) {
    const names = statement.subject
      .filter(({ name, digest }) => run.artifacts.hashOf(name) !== digest.sha256)
      .map(({ name }) => name);
    fail(
      'SEAL_OUTDATED',
      `work on the run went on after it was sealed, and changed ${listSome(names)}. Finish it: ${run.command('run')}`,
    );
  }
  failOn(changed);
  if (statement.predicate.config_hash === configHashOf(run.config)) return;
  policyChange(run.ledger, run.policy);
  const settings = differences(run.policy, statement.predicate.policy, ['precision_gate']);
  const overrides = overridesChange(run.ledger, run.config.precision_gate?.overrides)
    ? 'precision_gate.overrides differs'
    : undefined;
  const what =
    settings.length > 0
      ? describeDifferences(settings, 'sealed')
      : (overrides ?? 'its id, versions, sources, scan or source settings differ');
  fail('SEAL_OUTDATED', `the run config has changed since sealing: ${what}. Restore it, or ${sealAgain}`);
}

/** Hashes show only that nothing changed since. This shows that what was sealed follows from the evidence. */
function checkRecomputed(run: Run, statement: Statement): Scored | undefined {
  const invalid = (what: string) =>
    problem(
      'SEAL_INVALID',
      `${what}. Restore the run from version control, or seal anew: ${run.command('run', '--remeasure')}`,
    );
  const entry = run.ledger.head;
  if (
    entry?.type !== 'seal' ||
    policyChange(run.ledger, run.policy) ||
    overridesChange(run.ledger, run.config.precision_gate?.overrides)
  ) {
    throw new RulesealError([invalid(`${FILES.ledger} does not end in a seal under this policy and these overrides`)]);
  }
  const stored = readDraft(run);
  failOn([...sourceProblems(run), ...recheckDraft(run, stored)]);
  const scored = run.policy.enabled ? confirmReport(run, stored, readReport(run), FILES.report) : undefined;
  const manifest = scored ? foldReport(stored.draft, scored.report, scored.inputs) : stored.draft;
  const compare = (name: string, found: unknown, expected: unknown) => {
    const unlike = differences(found, expected);
    return unlike.length > 0 ? [invalid(`in ${name}, ${describeDifferences(unlike, 'recomputed')}`)] : [];
  };
  failOn([
    ...(scored ? blockers(run, scored.report) : []),
    ...compare(FILES.manifest, run.artifacts.readJson(FILES.manifest), manifest),
    ...compare(FILES.seal, statement, currentStatement(run, stored.draft, scored, entry)),
  ]);
  return scored;
}
