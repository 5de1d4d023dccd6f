import type { KeyObject } from 'node:crypto';
import { FILES } from '../../core/artifact-names.js';
import { fail, failOn, type Result } from '../../core/problems.js';
import type { Statement } from '../../core/seal/statement.js';
import { unreadProblems, warnOfUnread } from '../../run/coverage.js';
import { hasNewRulesInput } from '../../run/draft.js';
import type { ConfigOptions } from '../../run/place.js';
import { placeOfConfig } from '../../run/run-view.js';
import { type SealSummary, summariseSeal, warnOfReport } from '../../run/summaries.js';
import { readKey } from '../../store/keys.js';
import { isEmptyForHost } from '../host.js';
import { changeRun, type Run, syncPolicy } from '../run.js';
import { save } from '../save.js';
import { makeSeal } from '../steps/make-seal.js';

export interface SealOptions extends ConfigOptions {
  /** The path of an Ed25519 private key in PEM form, to sign with. */
  key?: string | undefined;
}

export interface SealResult extends Result, SealSummary {}

/**
 * Recomputes everything, and seals the manifest if the gate passes. A blocked rule is thrown as `GATE_BLOCKED`, and a
 * half-read guide as `ENTRIES_UNREAD`.
 */
export async function seal(options: SealOptions): Promise<SealResult> {
  const key = readKey(options.key, 'private', options.cwd);
  return changeRun(placeOfConfig(options), options, async (run) => {
    syncPolicy(run);
    const statement = await sealRun(run, key);
    return { ok: !isEmptyForHost(run), ...summariseSeal(run, statement), warnings: run.warnings };
  });
}

export async function sealRun(run: Run, key: KeyObject | undefined): Promise<Statement> {
  const inputChanged = hasNewRulesInput(run);
  if (!inputChanged) failOn(unreadProblems(run));
  const statement = await makeSeal(run, key);
  if (inputChanged) {
    const cause = `${FILES.extractedRules} has changed since the manifest was written from it`;
    fail('MANIFEST_OUTDATED', `${cause}. Run write-manifest again, or: ${run.command('run')}`);
  }
  warnOfUnread(run);
  warnOfReport(run, statement.predicate);
  save(run, { message: key ? 'sealed and signed' : 'sealed', seal: statement });
  return statement;
}
