import type { KeyObject } from 'node:crypto';
import * as z from 'zod';
import { FILES, sampleFile } from '../core/artifact-names.js';
import { differences, own } from '../core/json.js';
import { policyChange } from '../core/ledger/ledger.js';
import { overridesChange } from '../core/ledger/overrides.js';
import { once } from '../core/maps.js';
import { type ErrorCode, type Problem, problem } from '../core/problems.js';
import { foldReport } from '../core/rules/manifest.js';
import { configHashOf } from '../core/run-config.js';
import { algorithmsOf, type Statement, scannerOf } from '../core/seal/statement.js';
import { checkShape, describeDifferences, showValue } from '../core/shape.js';
import { listSome } from '../core/text.js';
import { detectorFields, listAlgorithms } from '../detect/table.js';
import { unreadProblems } from '../run/coverage.js';
import { evidenceMapIfReadable, readDraft, recheckDraft, type StoredDraft } from '../run/draft.js';
import { faultsIn, type Inspected, inspect } from '../run/inspect.js';
import {
  blockers,
  blockersWithGateOff,
  checkCoverage,
  readReport,
  reportProblems,
  type Scored,
  scoreStored,
} from '../run/report.js';
import type { RunView } from '../run/run-view.js';
import { redraw, Sampler } from '../run/sampler.js';
import { deriveSeeds, readScoreInputs } from '../run/samples.js';
import { sourceProblems } from '../run/sources.js';
import { changedSubjects, checkSignature, readSeal, type StoredSeal } from '../run/stored-seal.js';
import type { Tree } from '../scan/walk.js';
import { currentStatement } from './statement.js';

/** A run and its seal, which nothing has vouched for yet. */
interface Claim extends StoredSeal {
  run: RunView;
  publicKey: KeyObject | undefined;
  /** The manifest without its scores, and the scores computed again. Undefined with the gate off. */
  recomputed(): { stored: StoredDraft; scored: Scored | undefined };
}

type Check = (claim: Claim) => Problem[];

/** What "this seal holds" means, for `seal`, `verify` and `status`. The first check that fails says what the seal is. */
const CHECKS: [Check, otherwise: 'stale' | 'tampered'][] = [
  // Nothing has changed since sealing.
  [({ envelope, publicKey }) => checkSignature(envelope, publicKey), 'tampered'],
  [checkNoLaterWork, 'stale'],
  [({ run, statement }) => changedSubjects(run.artifacts, statement.subject, sealAnew(run)), 'tampered'],
  [checkConfig, 'stale'],
  // What was sealed follows from the sources and the verdicts.
  [checkSchemas, 'tampered'],
  [checkAlgorithms, 'tampered'],
  [({ run }) => checkCitations(run), 'tampered'],
  [checkSeeds, 'tampered'],
  [checkReport, 'tampered'],
  [checkGate, 'tampered'],
  [({ run }) => unreadProblems(run), 'tampered'],
  [checkManifest, 'tampered'],
  [checkStatement, 'tampered'],
];

/** The statement, if the seal holds. It reads the artifacts only; `checkHits` adds the workspace. */
export function inspectSeal(run: RunView, publicKey?: KeyObject): Inspected<Statement> {
  try {
    const seal = readSeal(run.artifacts);
    if (!seal) {
      const advice = `${run.pathOf(FILES.seal)} does not exist. Seal the run: ${run.command('run')}`;
      return { state: 'absent', problems: [problem('SEAL_MISSING', advice)] };
    }
    const claim: Claim = { ...seal, run, publicKey, recomputed: once(() => recompute(run)) };
    for (const [check, otherwise] of CHECKS) {
      const problems = check(claim);
      if (problems.length > 0) return { state: otherwise, problems };
    }
    return { state: 'current', value: seal.statement };
  } catch (error) {
    // A reader has refused a file that the seal covers.
    return { state: 'tampered', problems: faultsIn(error) };
  }
}

/** Draws each sample again from the code. `changed` is the code for hits that are no longer the same. */
export async function checkHits(run: RunView, tree: Tree, changed: ErrorCode): Promise<Problem[]> {
  const sealed = readSeal(run.artifacts)?.statement.predicate;
  const sampler = new Sampler(run, { tree: { ...tree, scanner: sealed && scannerOf(sealed) } });
  return (await redraw(run, sampler, readScoreInputs(run, readDraft(run).rules), changed)).problems;
}

function recompute(run: RunView): ReturnType<Claim['recomputed']> {
  const stored = readDraft(run);
  return { stored, scored: run.policy.enabled ? scoreStored(run, stored) : undefined };
}

/**
 * Tells later work by ruleseal from an edit by hand. Such work has added to the ledger, has saved an earlier phase in
 * the state file, or belongs to the running command, whose unsaved writes the view shows too.
 */
function checkNoLaterWork({ run, statement }: Claim): Problem[] {
  const { head } = statement.predicate.ledger;
  const changed = statement.subject.flatMap(({ name, digest }) =>
    run.artifacts.hashOf(name) === digest.sha256 ? [] : name,
  );
  const hasLongerLedger = run.ledger.has(head) && run.ledger.head?.hash !== head;
  const wasUnsealed = (run.state.phase ?? 'SEALED') !== 'SEALED';
  if (!hasLongerLedger && !changed.some((name) => wasUnsealed || run.artifacts.changed.includes(name))) return [];
  const cause = `work on the run went on after it was sealed, and changed ${listSome(changed)}`;
  return [problem('SEAL_OUTDATED', `${cause}. Finish it: ${run.command('run')}`)];
}

function checkConfig({ run, statement: { predicate } }: Claim): Problem[] {
  const hasOtherScanner = scannerOf(predicate) !== 'first' && run.isHosted !== (scannerOf(predicate) === 'host');
  if (run.configText === undefined || (predicate.config_hash === configHashOf(run.config) && !hasOtherScanner))
    return [];
  const weakened = inspect(() => policyChange(run.ledger, run.policy)).problems;
  if (weakened) return [...weakened];
  const settings = differences(run.policy, predicate.policy, ['precision_gate']);
  const rest = hasOtherOverrides(run)
    ? 'precision_gate.overrides differs'
    : 'its id, versions, sources, baseline_path, scan or source settings differ';
  const what = settings.length > 0 ? describeDifferences(settings, 'sealed') : rest;
  return [
    problem('SEAL_OUTDATED', `the run config has changed since sealing: ${what}. Restore it, or ${sealAnew(run)}`),
  ];
}

/** The reader of each sealed file checks its schema. These are the two parts that a reader lets pass. */
function checkSchemas({ run }: Claim): Problem[] {
  const entries = z.array(z.object(detectorFields()));
  const faults = checkShape(entries, readDraft(run).draft.rules).issues.map(({ text }) => `rules${text}`);
  if (faults.length > 0) return invalid(run, `in ${FILES.manifest}, ${listSome(faults, 3)}`);
  return evidenceMapIfReadable(run) ? [] : invalid(run, `${FILES.evidenceMap} is not an evidence map`);
}

function checkAlgorithms({ run, statement: { predicate } }: Claim): Problem[] {
  const ofDetectors = listAlgorithms(readDraft(run).draft.rules);
  const known = algorithmsOf(predicate.schema_version, predicate.policy, ofDetectors, scannerOf(predicate) === 'host');
  return [...new Set([...Object.keys(known), ...Object.keys(predicate.algorithms)])].flatMap((role) => {
    const name = own(predicate.algorithms, role);
    if (own(known, role) === name) return [];
    const cause = `${FILES.seal} names ${showValue(name)} as its algorithm for ${role}, and this ruleseal cannot verify the run by that`;
    return problem('SEAL_INVALID', `${cause}. Upgrade ruleseal, or restore the seal from version control.`);
  });
}

/** Each source still has its hash, and each rule's evidence stands in its source. */
export function checkCitations(run: RunView): Problem[] {
  const stored = readDraft(run);
  const damage = sourceProblems(run);
  return damage.length > 0 ? damage : recheckDraft(run, stored);
}

/** Whoever could choose a seed could try seeds until the sample looks good. */
function checkSeeds({ run, statement, recomputed }: Claim): Problem[] {
  const { stored, scored } = recomputed();
  return stored.rules.flatMap((tracked, index) => {
    const sampling = scored?.inputs[index]?.measured?.sample.sampling;
    const isKnown = sampling?.algorithm === statement.predicate.algorithms.sampling;
    if (!sampling || (isKnown && deriveSeeds(run, tracked).includes(sampling.seed))) return [];
    const what = `${sampleFile(tracked.rule.id)} was not drawn with the seed that its rule gives`;
    return invalid(run, `${what}, by the algorithm in the seal`);
  });
}

function checkReport({ run, recomputed }: Claim): Problem[] {
  const { stored, scored } = recomputed();
  if (!scored) return [];
  checkCoverage(run, stored, readReport(run), FILES.report);
  return reportProblems(run, readReport(run), scored.report, FILES.report);
}

function checkGate({ run, recomputed }: Claim): Problem[] {
  const { stored, scored } = recomputed();
  return scored ? blockers(run, scored.report) : blockersWithGateOff(run, stored);
}

function checkManifest({ run, recomputed }: Claim): Problem[] {
  const { stored, scored } = recomputed();
  const manifest = scored ? foldReport(stored.draft, scored.report, scored.inputs) : stored.draft;
  return compare(run, FILES.manifest, run.artifacts.readJson(FILES.manifest), manifest);
}

function checkStatement({ run, statement, recomputed }: Claim): Problem[] {
  const { stored, scored } = recomputed();
  const entry = run.ledger.head;
  if (entry?.type !== 'seal' || policyChange(run.ledger, run.policy) || hasOtherOverrides(run))
    return invalid(run, `${FILES.ledger} does not end in a seal under this policy and these overrides`);
  return compare(run, FILES.seal, statement, currentStatement(run, stored.draft, scored, entry, statement.predicate));
}

function hasOtherOverrides({ ledger, config, configText }: RunView): boolean {
  return configText !== undefined && overridesChange(ledger, config.precision_gate?.overrides) !== undefined;
}

function compare(run: RunView, name: string, found: unknown, expected: unknown): Problem[] {
  const unlike = differences(found, expected);
  return unlike.length > 0 ? invalid(run, `in ${name}, ${describeDifferences(unlike, 'recomputed')}`) : [];
}

function invalid(run: RunView, what: string): Problem[] {
  return [problem('SEAL_INVALID', `${what}. Restore the run from version control, or ${sealAnew(run)}`)];
}

function sealAnew(run: RunView): string {
  return `seal anew: ${run.command('run', '--remeasure')}`;
}
