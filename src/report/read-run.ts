import { type Run, readPhase, summariseRun, syncOverrides, toStatus, UNSPECIFIED } from '../compile/index.js';
import { FILES } from '../core/artifact-names.js';
import { evidenceMapIfReadable, readDraft } from '../run/draft.js';
import { sourceEntries } from '../run/sources.js';
import { warnOfReport } from '../run/summaries.js';
import { readSeal } from '../seal/index.js';
import { VERSION } from '../store/environment.js';
import { readRuleViews } from './read-rules.js';
import type { ReportView, RuleView, SourceView } from './view.js';

/** Reads the run's files, and never the workspace. */
export async function readReportView(run: Run): Promise<ReportView> {
  syncOverrides(run);
  const stored = readDraft(run);
  const derived = await readPhase(run);
  const { errors, ...summary } = summariseRun(run, derived);
  const { rules, report, problems } = readRuleViews(run, stored);
  const { statement } = derived;
  warnOfReport(run, report);
  const version = (text: string) => (text === UNSPECIFIED ? undefined : text);
  return {
    runId: stored.draft.run_id,
    sourceVersion: version(stored.draft.source_version),
    targetVersion: version(stored.draft.target_version),
    toolVersion: VERSION,
    seal: statement && {
      sealedAt: statement.predicate.sealed_at,
      isSigned: (readSeal(run.artifacts)?.envelope.signatures.length ?? 0) > 0,
      manifestHash: run.artifacts.hashOf(FILES.manifest) ?? '',
    },
    policy: run.policy,
    policyChanges: run.ledger
      .all('policy')
      .flatMap(({ approval, weakened = [] }) => (approval ? { ...approval, weakened } : [])),
    rules,
    sources: sourceViewsOf(run),
    ...unscannedOf(rules),
    problems: [...new Map([...errors, ...problems].map((one) => [one.message, one])).values()],
    // An override has a place of its own in the report.
    warnings: run.warnings.filter(({ code }) => code !== 'PRECISION_OVERRIDE'),
    next: toStatus(run.place, summary, errors).next,
  };
}

function sourceViewsOf(run: Run): SourceView[] {
  const map = evidenceMapIfReadable(run);
  return sourceEntries(run).map(({ source_label, source_url, error_type, error_message }) => {
    const entry = map?.entries.find((one) => one.source_label === source_label);
    return {
      source_label,
      source_url,
      rules: entry?.extracted_rules.length ?? 0,
      rejected_candidates: entry?.rejected_candidates ?? [],
      unread_lines: entry?.unread_lines ?? [],
      error: error_type ? `${error_type}: ${error_message}` : undefined,
    };
  });
}

/** Each sample counts the skipped files for its rule. The largest count for each reason is shown for the run. */
function unscannedOf(rules: readonly RuleView[]): Pick<ReportView, 'skipped' | 'unreadFiles'> {
  const samples = rules.flatMap(({ sample }) => sample ?? []);
  const skipped = new Map<string, number>();
  for (const [reason, count] of samples.flatMap(({ population }) => Object.entries(population.skipped)))
    skipped.set(reason, Math.max(count, skipped.get(reason) ?? 0));
  const unread = samples.flatMap(({ warnings }) => warnings.filter(({ kind }) => kind.startsWith('file_')));
  return { skipped: Object.fromEntries(skipped), unreadFiles: [...new Set(unread.map(({ message }) => message))] };
}
