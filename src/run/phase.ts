import { FILES } from '../core/artifact-names.js';
import type { Report } from '../core/precision/report.js';
import { collecting, failOn, type Problem } from '../core/problems.js';
import { configHashOf } from '../core/run-config.js';
import type { Phase } from '../core/run-state.js';
import type { Statement } from '../core/seal/statement.js';
import { changedSubjects, hasMovedOn, parseStatement, readEnvelope } from '../seal/stored-seal.js';
import { readDraft, type StoredDraft } from './draft.js';
import { confirmReport, readReport } from './report.js';
import type { Run } from './run-view.js';
import { checkStoredSource, sourceEntries, wasRead } from './sources.js';

/** How far the stored files take a run. The workspace plays no part. */
export interface DerivedPhase {
  phase: Phase;
  /** What keeps it from a later phase that it had reached, or that its files claim. */
  problems: Problem[];
  report?: Report | undefined;
  statement?: Statement | undefined;
}

/** The phase is worked out from the files each time, so no file can claim one that the others do not bear out. */
export async function derivePhase(run: Run): Promise<DerivedPhase> {
  const problems: Problem[] = [];
  const inputChanged = await hasNewRulesInput(run, problems);
  const statement = inputChanged ? undefined : collecting(problems, () => standingSeal(run));
  if (statement) return { phase: 'SEALED', problems, statement };

  const sources = collecting(problems, () => sourceEntries(run).filter(wasRead)) ?? [];
  const damage = sources.flatMap((entry) => checkStoredSource(run, entry) ?? []);
  if (sources.length === damage.length) return { phase: 'INIT', problems: [...problems, ...damage] };

  const stored = run.artifacts.read(FILES.manifest) && collecting(problems, () => readDraft(run));
  if (
    !stored ||
    inputChanged ||
    damage.length > 0 ||
    !citesPresentText(stored, new Set(sources.map(({ content_hash }) => content_hash)))
  ) {
    return { phase: 'SOURCES_READY', problems: [...problems, ...damage] };
  }
  const scored =
    run.artifacts.read(FILES.report) && collecting([], () => confirmReport(run, stored, readReport(run), FILES.report));
  return scored
    ? { phase: 'PRECISION_GATE_READY', problems, report: scored.report }
    : { phase: 'MANIFEST_READY', problems };
}

/** The seal, if it still speaks for the run. One that later work has outdated is no fault; one whose files were edited is. */
export function standingSeal(run: Run): Statement | undefined {
  const envelope = readEnvelope(run.artifacts);
  const statement = envelope && parseStatement(envelope);
  if (!statement || hasMovedOn(run, statement)) return undefined;
  if (run.configText !== undefined && statement.predicate.config_hash !== configHashOf(run.config)) return undefined;
  const changed = changedSubjects(run.artifacts, statement.subject, `seal anew: ${run.command('run', '--remeasure')}`);
  const isOurWork =
    run.state.phase !== 'SEALED' || statement.subject.some(({ name }) => run.artifacts.changed.includes(name));
  if (changed.length > 0 && isOurWork) return undefined;
  failOn(changed);
  return statement;
}

/** Whether the rules input says something other than the manifest. */
export async function hasNewRulesInput(run: Run, problems: Problem[]): Promise<boolean> {
  const hash = run.artifacts.hashOf(FILES.extractedRules);
  if (hash === undefined || hash === run.acceptedInput) return false;
  const { planRules, readRulesInput } = await import('../compile/steps/write-rules.js');
  const isRecorded = collecting(problems, () => {
    const rules = readRulesInput(run);
    return rules && planRules(run, rules).isRecorded;
  });
  return !isRecorded;
}

export async function warnOfNewRulesInput(run: Run): Promise<void> {
  if (!(await hasNewRulesInput(run, []))) return;
  run.warn(
    'RULES_CHANGED',
    `${FILES.extractedRules} differs from the manifest, which is what counts. Run write-manifest, or: ${run.command('run')}`,
  );
}

function citesPresentText({ rules }: StoredDraft, present: ReadonlySet<string | null>): boolean {
  return rules.every(({ record }) => record.evidence.every(({ source_hash }) => present.has(source_hash)));
}
