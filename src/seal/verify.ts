import type { KeyObject } from 'node:crypto';
import { resolve } from 'node:path';
import type { Problem, Result } from '../core/problems.js';
import { isSignedBy } from '../core/seal/dsse.js';
import { warnOfNewRulesInput } from '../run/draft.js';
import { faultsIn, inspect } from '../run/inspect.js';
import type { ConfigOptions } from '../run/place.js';
import { placeOfConfig, RunView } from '../run/run-view.js';
import { readSeal } from '../run/stored-seal.js';
import { type SealSummary, summariseSeal, warnOfReport } from '../run/summaries.js';
import { readKey } from '../store/keys.js';
import { checkHits, inspectSeal } from './checks.js';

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
  const key = readKey(options.publicKey, 'public', options.cwd);
  const place = placeOfConfig(options);
  const run = await RunView.open(place, options).catch(faultsIn);
  const failed = { ok: false, signature: null, workspace_checked: false, sealed: null, warnings: [] };
  if (!(run instanceof RunView)) return { ...failed, errors: [...run] };

  const seal = inspectSeal(run, key);
  const signature = signatureOf(run, key);
  if (seal.state !== 'current') return { ...failed, errors: [...seal.problems], signature };

  warnOfReport(run, seal.value.predicate);
  warnOfNewRulesInput(run);
  const workspace_checked = run.policy.enabled && !options.skipWorkspace;
  const workspace = options.workspace && resolve(place.cwd, options.workspace);
  const errors = workspace_checked ? await checkHits(run, run.workspace(workspace), 'WORKSPACE_DRIFT') : [];
  const sealed = summariseSeal(run, seal.value);
  return { ok: errors.length === 0, errors, signature, workspace_checked, sealed, warnings: run.warnings };
}

function signatureOf(run: RunView, key: KeyObject | undefined): VerifyResult['signature'] {
  const envelope = inspect(() => readSeal(run.artifacts)).value?.envelope;
  if (!envelope) return null;
  if (key) return isSignedBy(envelope, key) ? 'verified' : null;
  return envelope.signatures.length > 0 ? 'not checked' : 'none';
}
