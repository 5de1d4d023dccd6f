import type { KeyObject } from 'node:crypto';
import { FILES } from '../../core/artifact-names.js';
import { isBlocked, REASONS } from '../../core/gate/decision.js';
import { own, toJsonText } from '../../core/json.js';
import { overridesOf } from '../../core/ledger/policy-record.js';
import { blockedRules, type Report } from '../../core/precision/report.js';
import { collecting, failOn, type Problem, problem } from '../../core/problems.js';
import { foldReport } from '../../core/rules/manifest.js';
import { payloadOf, toEnvelope } from '../../core/seal/dsse.js';
import type { Statement } from '../../core/seal/statement.js';
import { VERSION } from '../environment.js';
import type { Run } from '../run-context.js';
import { readDraft, recheckDraft, type StoredDraft } from '../stored/draft.js';
import { checkCoverage, readReport, reportHashOf, reportProblems, type Scored, scoreStored } from '../stored/report.js';
import { currentStatement, readEnvelope } from '../stored/seal.js';
import { damageOf, sourceEntries, wasRead } from '../stored/sources.js';
import { nextCommandFor, storeReport } from './store-report.js';
import { redraw, Survey } from './survey.js';
import { stageManifest } from './write-rules.js';

/** Checks everything again, from the sources to the workspace, and only then seals. */
export async function makeSeal(run: Run, key: KeyObject | undefined): Promise<Statement> {
  const stored = readDraft(run);
  failOn(sourceProblems(run));
  failOn(recheckDraft(run, stored));
  const scored = run.policy.enabled ? await checkedScores(run, stored) : undefined;
  failOn(scored ? blockers(run, scored.report) : knownBlockers(run, stored));
  if (scored) storeReport(run, scored);
  else run.warn('GATE_OFF', 'precision_gate is absent or not enabled, so the seal says "precision not measured".');
  stageManifest(run, scored ? foldReport(stored.draft, scored.report, scored.dossiers) : stored.draft);

  if (run.ledger.head?.type !== 'seal') run.record({ type: 'seal', tool_version: VERSION });
  const entry = run.ledger.head;
  if (entry?.type !== 'seal') throw new Error('the ledger does not end in the seal');
  run.artifacts.write(FILES.ledger, run.ledger.toText());
  const statement = currentStatement(run, stored.draft, scored, entry);
  writeEnvelope(run, statement, key);
  return statement;
}

export function sourceProblems(run: Run): Problem[] {
  const entries = sourceEntries(run).filter(wasRead);
  if (entries.length === 0)
    return [
      problem('INPUT_NOT_FOUND', 'no source has been read, so there is nothing to seal. Fetch one with fetch-source.'),
    ];
  return entries.flatMap((entry) => damageOf(run, entry) ?? []);
}

async function checkedScores(run: Run, stored: StoredDraft): Promise<Scored> {
  const claimed = stored.rules.length > 0 ? readReport(run) : undefined;
  if (claimed) checkCoverage(run, stored, claimed, FILES.report);
  const scored = scoreStored(run, stored);
  if (claimed && !isMerelyOutdated(run, claimed, scored.report))
    failOn(reportProblems(run, claimed, scored.report, FILES.report));
  failOn((await redraw(run, new Survey(run), scored.dossiers, 'WORKSPACE_CHANGED')).problems);
  return scored;
}

/** The scorer's own report on these very verdicts, from before a setting or an override changed or a rule was dropped. */
function isMerelyOutdated(run: Run, claimed: Report, actual: Report): boolean {
  const hasSameVerdicts = Object.entries(actual.rules).every(([id, { sample_hash, verdicts_hash }]) => {
    const was = own(claimed.rules, id);
    return was?.sample_hash === sample_hash && was.verdicts_hash === verdicts_hash;
  });
  return hasSameVerdicts && run.ledger.last('report')?.report_hash === reportHashOf(claimed);
}

export function blockers(run: Run, report: Report): Problem[] {
  if (report.policy.on_reject === 'withhold') return [];
  return blockedRules(report).map(([id, score]) => {
    const next =
      score.next_action === 'REWRITE_PATTERN' ? `Rewrite it in ${run.pathOf(FILES.extractedRules)}, then` : 'Next';
    return problem(
      'GATE_BLOCKED',
      `rule ${id} is ${score.status} (${score.next_action}): ${REASONS[score.reason]}. ${next}: ${nextCommandFor(run, id, score)}`,
    );
  });
}

/** With the gate off nothing is measured, but a rule that has been measured and blocked does not slip through. */
function knownBlockers(run: Run, { rules }: StoredDraft): Problem[] {
  if (run.ledger.last('policy', ({ approval, policy }) => approval !== undefined && !policy.enabled)) return [];
  return rules.flatMap(({ record }) => {
    const score = run.ledger.last('score', ({ rule_hash }) => rule_hash === record.rule_hash);
    if (!score || !isBlocked(score.status) || overridesOf(run.ledger, record).override) return [];
    return problem(
      'GATE_BLOCKED',
      `rule ${record.id} was scored ${score.status}. Rewrite, drop or override it, or set precision_gate.enabled to true.`,
    );
  });
}

/** Sealing the same statement again keeps the signatures that it has. */
function writeEnvelope(run: Run, statement: Statement, key: KeyObject | undefined): void {
  const envelope = toEnvelope(Buffer.from(JSON.stringify(statement)), key);
  const old = collecting([], () => readEnvelope(run.artifacts));
  if (old && payloadOf(old).equals(payloadOf(envelope))) {
    const others = old.signatures.filter(
      ({ keyid }) => !envelope.signatures.some((signature) => signature.keyid === keyid),
    );
    envelope.signatures.unshift(...others);
  } else {
    run.artifacts.archive(FILES.seal);
    if (!key && old?.signatures.length)
      run.warn(
        'SIGNATURE_DROPPED',
        `the earlier seal was signed, and this one is not. Sign it: ${run.command('seal')} --key <file>`,
      );
  }
  run.artifacts.write(FILES.seal, toJsonText(envelope));
  // Git would otherwise convert line ends on some checkouts, and so change the hashes.
  if (!run.artifacts.read('.gitattributes')) run.artifacts.write('.gitattributes', '00-* -text\n01* -text\n');
}
