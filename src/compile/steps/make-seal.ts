import type { KeyObject } from 'node:crypto';
import { relative } from 'node:path';
import { FILES } from '../../core/artifact-names.js';
import { own, toJsonText } from '../../core/json.js';
import type { Report } from '../../core/precision/report.js';
import { failOn, RulesealError } from '../../core/problems.js';
import { foldReport } from '../../core/rules/manifest.js';
import { payloadOf, toEnvelope } from '../../core/seal/dsse.js';
import type { Statement } from '../../core/seal/statement.js';
import { FORMAT_VERSION } from '../../core/shape.js';
import { readDraft, type StoredDraft } from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import { checkCoverage, readReport, reportHashOf, reportProblems, type Scored, scoreStored } from '../../run/report.js';
import { readSeal } from '../../run/stored-seal.js';
import { checkCitations, checkHits, currentStatement, inspectSeal } from '../../seal/index.js';
import { VERSION } from '../../store/environment.js';
import { withoutLinks, withSlashes } from '../../store/paths.js';
import type { Run } from '../run.js';
import { storeReport } from './store-report.js';
import { stageManifest } from './write-rules.js';

/** Stages a seal, and then puts it through the checks of `verify`. If one fails, the command saves nothing. */
export async function makeSeal(run: Run, key: KeyObject | undefined): Promise<Statement> {
  // Early too, since a damaged source explains more than the missing samples that follow from it.
  failOn(checkCitations(run));
  const stored = readDraft(run);
  const scored = run.policy.enabled ? currentScores(run, stored) : undefined;
  if (scored) storeReport(run, scored);
  else run.warn('GATE_OFF', 'precision_gate is absent or not enabled, so the seal says "precision not measured".');
  stageManifest(run, scored ? foldReport(stored.draft, scored.report, scored.inputs) : stored.draft);
  recordSeal(run);
  const entry = run.ledger.head;
  if (entry?.type !== 'seal') throw new Error('the ledger does not end in the seal');
  run.artifacts.write(FILES.ledger, run.ledger.toText());
  writeEnvelope(run, currentStatement(run, stored.draft, scored, entry), key);

  const seal = inspectSeal(run);
  if (seal.state !== 'current') throw new RulesealError(seal.problems);
  if (scored) failOn(await checkHits(run, run.workspace(), 'WORKSPACE_CHANGED'));
  return seal.value;
}

function recordSeal(run: Run): void {
  const { head } = run.ledger;
  const exclude_from = run.config.scan?.exclude?.length
    ? withSlashes(relative(withoutLinks(run.place.dir), withoutLinks(run.workspacePath)))
    : undefined;
  if (head?.type === 'seal' && (head.exclude_from === exclude_from || head.schema_version === FORMAT_VERSION)) return;
  run.record({ type: 'seal', tool_version: VERSION, ...(exclude_from !== undefined && { exclude_from }) });
}

/** The scores as they are now. The stored report is replaced only if it is ruleseal's own, from the same verdicts. */
function currentScores(run: Run, stored: StoredDraft): Scored {
  const claimed = stored.rules.length > 0 ? readReport(run) : undefined;
  if (claimed) checkCoverage(run, stored, claimed, FILES.report);
  const scored = scoreStored(run, stored);
  if (claimed && !isMerelyOutdated(run, claimed, scored.report))
    failOn(reportProblems(run, claimed, scored.report, FILES.report));
  return scored;
}

/** Whether ruleseal wrote this report from the same verdicts, and only a setting, an override or the set of rules has changed. */
function isMerelyOutdated(run: Run, claimed: Report, actual: Report): boolean {
  const hasSameVerdicts = Object.entries(actual.rules).every(([id, { sample_hash, verdicts_hash }]) => {
    const was = own(claimed.rules, id);
    return was?.sample_hash === sample_hash && was.verdicts_hash === verdicts_hash;
  });
  return hasSameVerdicts && run.ledger.last('report')?.report_hash === reportHashOf(claimed);
}

/** Sealing the same statement again keeps the signatures that it has. */
function writeEnvelope(run: Run, statement: Statement, key: KeyObject | undefined): void {
  const envelope = toEnvelope(Buffer.from(JSON.stringify(statement)), key);
  const old = inspect(() => readSeal(run.artifacts)).value?.envelope;
  if (old && payloadOf(old).equals(payloadOf(envelope))) {
    const others = old.signatures.filter(
      ({ keyid }) => !envelope.signatures.some((signature) => signature.keyid === keyid),
    );
    envelope.signatures.unshift(...others);
  } else {
    run.artifacts.archive(FILES.seal);
    if (!key && old?.signatures.length) {
      const cause = 'the earlier seal was signed, and this one is not';
      run.warn('SIGNATURE_DROPPED', `${cause}. Sign it: ${run.command('seal')} --key <file>`);
    }
  }
  run.artifacts.write(FILES.seal, toJsonText(envelope));
  keepLineEnds(run);
}

/** Git would otherwise convert line ends on some checkouts, and so change the hashes. The last line that matches wins. */
function keepLineEnds({ artifacts }: Run): void {
  const present = artifacts.read('.gitattributes')?.toString() ?? '';
  if (!/^00-\* -text\r?\n01\* -text$/m.test(present)) artifacts.append('.gitattributes', '00-* -text\n01* -text\n');
}
