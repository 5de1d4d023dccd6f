import { type Run, readPhase, summariseRun, syncOverrides, toStatus, UNSPECIFIED } from '../compile/index.js';
import { FILES, historyFile, sampleFile } from '../core/artifact-names.js';
import type { LineRange } from '../core/evidence/citation.js';
import { isWithheld } from '../core/gate/decide.js';
import { own } from '../core/json.js';
import type { RuleRecord } from '../core/ledger/events.js';
import { overridesOf } from '../core/ledger/overrides.js';
import { remember } from '../core/maps.js';
import type { Report } from '../core/precision/report.js';
import { sampleSchema } from '../core/precision/sample.js';
import { buildReport, judgedHitsOf } from '../core/precision/score.js';
import type { Problem } from '../core/problems.js';
import { clip } from '../core/text.js';
import { listParts } from '../detect/table.js';
import { readEvidenceMap } from '../run/coverage.js';
import { readDraft, type StoredDraft, type TrackedRule } from '../run/draft.js';
import { inspect, tamperingIn } from '../run/inspect.js';
import { judgedByNameWarnings } from '../run/judged-by-name-warning.js';
import { readSample, readScoreInput, readVerdicts } from '../run/samples.js';
import { sourceEntries, sourceLookup } from '../run/sources.js';
import { readSeal } from '../run/stored-seal.js';
import { warnOfReport } from '../run/summaries.js';
import { VERSION } from '../store/environment.js';
import { shown } from '../store/paths.js';
import { countPlan } from './counted-plan.js';
import { maskAll, maskPlan, maskRemarks, maskRule, maskWords } from './masking.js';
import { projectNameOf, sourceNameOf } from './names.js';
import { readPlan, skippedOfPlan, skippedOfSamples } from './read-plan.js';
import type { ReportView, Revision, RuleView, SourceView } from './view.js';

/** Reads the run's files and, for a plan, its workspace. Likely secrets are masked in all of it. */
export async function readReportView(run: Run, wantsPlan: boolean): Promise<ReportView> {
  syncOverrides(run);
  const stored = readDraft(run);
  const derived = readPhase(run);
  const { errors, ...summary } = summariseRun(run, derived);
  const status = toStatus(run.place, run.workspacePath, summary, errors);
  const textOf = sourceTextsOf(run);
  const { rules, report, problems: tampering } = readRuleViews(run, stored, textOf);
  const problems = [...new Map([...errors, ...tampering].map((one) => [one.message, one])).values()];
  const { statement } = derived;
  warnOfReport(run, report);
  for (const { code, message } of judgedByNameWarnings(summary.judged_by_name, run.command('run', '--remeasure')))
    run.warn(code, message);
  const version = (text: string) => (text === UNSPECIFIED ? undefined : text);
  const checked = await readPlan(run, rules, { isWanted: wantsPlan, isSealed: !!statement && problems.length === 0 });
  const [plan, noPlan] = 'because' in checked ? [undefined, checked] : [checked, undefined];
  for (const { code, message } of plan?.warnings ?? noPlan?.problems ?? [])
    if (code !== 'JUDGED_BY_NAME') run.warn(code, message);
  return {
    ...maskAll({
      runId: stored.draft.run_id,
      project: projectNameOf(run),
      source: sourceNameOf(sourceEntries(run)),
      sourceVersion: version(stored.draft.source_version),
      targetVersion: version(stored.draft.target_version),
      sources: sourceViewsOf(run, textOf),
      coverage: summary.coverage ?? undefined,
    }),
    toolVersion: VERSION,
    seal: statement && {
      sealedAt: statement.predicate.sealed_at,
      isSigned: (readSeal(run.artifacts)?.envelope.signatures.length ?? 0) > 0,
      manifestHash: run.artifacts.hashOf(FILES.manifest) ?? '',
    },
    policy: run.policy,
    ...maskRemarks({
      policyChanges: run.ledger
        .all('policy')
        .flatMap(({ approval, weakened = [] }) => (approval ? { ...approval, weakened } : [])),
      noPlan,
      problems,
      // An override has a place of its own in the report.
      warnings: run.warnings.filter(({ code }) => code !== 'PRECISION_OVERRIDE'),
    }),
    rules,
    plan: plan && countPlan(maskPlan(plan)),
    measured: maskAll(summary.work ?? undefined),
    isUpgrade: sourceEntries(run).some(({ versions }) => versions),
    workspace: shown(run.place, run.workspacePath),
    commands: {
      ...status.commands,
      override: run.command('override'),
      verify: run.command('verify', '--skip-workspace'),
    },
    skipped: plan ? skippedOfPlan(plan) : skippedOfSamples(run, rules, wantsPlan),
    unreadFiles: plan
      ? plan.gaps.flatMap(({ code, message }) => (code.startsWith('FILE_') ? message : []))
      : unreadFilesOf(rules),
    next: status.next,
  };
}

/** Undefined for a source whose text is not stored, or cannot be trusted. */
type SourceTexts = (label: string) => { hash: string; lines: string[]; isDifference: boolean } | undefined;

/** A text is masked whole, as a key may span its lines, and a piece of one would not be known for what it is. */
function sourceTextsOf(run: Run): SourceTexts {
  const sources = sourceLookup(run);
  const texts = new Map<string, ReturnType<SourceTexts>>();
  return (label) =>
    remember(texts, label, () => {
      const source = sources(label);
      return 'lines' in source && source.lines.length > 0
        ? {
            hash: source.hash,
            lines: maskWords(source.lines.join('\n')).split('\n'),
            isDifference: source.format === 'difference',
          }
        : undefined;
    });
}

const LONGEST_WORDS = { unread: 1200, set_aside: 200 };

function sourceViewsOf(run: Run, textOf: SourceTexts): SourceView[] {
  const mapped = new Map(readEvidenceMap(run)?.entries.map((one) => [one.source_label, one]));
  return sourceEntries(run).map(({ source_label, source_url, error_type, error_message }) => {
    const entry = mapped.get(source_label);
    const wordsAt = ([first, last]: LineRange, longest: number) => {
      const text = textOf(source_label);
      // An entry of a difference ends in a line of data, which is not for people.
      const lines = text?.lines.slice(first - 1, text.isDifference ? last - 1 : last);
      return (
        lines &&
        clip(
          lines
            .join('\n')
            .replace(/\n\s*\n/g, '\n')
            .trim(),
          longest,
        )
      );
    };
    const unread_lines = entry?.unread_lines ?? [];
    return {
      source_label,
      source_url,
      rules: entry?.extracted_rules.length ?? 0,
      entries: (entry?.source_entries ?? []).flatMap((one) =>
        one.outcome === 'rules' ? [] : { ...one, words: wordsAt(one.lines, LONGEST_WORDS[one.outcome]) },
      ),
      rejected_candidates: entry?.rejected_candidates ?? [],
      unread_lines,
      unreadWords: entry?.source_entries ? [] : unread_lines.map((range) => wordsAt(range, LONGEST_WORDS.unread)),
      error: error_type ? `${error_type}: ${error_message}` : undefined,
    };
  });
}

function unreadFilesOf(rules: readonly RuleView[]): string[] {
  const unread = rules.flatMap(({ sample }) => sample?.warnings.filter(({ kind }) => kind.startsWith('file_')) ?? []);
  return [...new Set(unread.map(({ message }) => message))];
}

const CONTEXT_LINES = 3;
const LONGEST_CONTEXT_LINE = 400;

interface RuleViews {
  rules: RuleView[];
  /** Of the rules that could be scored. */
  report: Report;
  problems: Problem[];
}

/** Each rule with its evidence. The scores are computed from the samples and verdicts, not read from the report. */
function readRuleViews(run: Run, { draft, rules }: StoredDraft, textOf: SourceTexts): RuleViews {
  const inspected = run.policy.enabled ? rules.map((one) => inspect(() => readScoreInput(run, one))) : [];
  const inputs = inspected.map(({ value }) => value);
  const unscored = rules.filter((_, index) => !inputs[index]).map(({ rule }) => rule.id);
  const scored = inputs.flatMap((input) => input ?? []);
  const report = buildReport(draft.run_id, run.policy, scored, unscored);
  const history = historyOf(run);
  const views = rules.map((tracked, index): RuleView => {
    const { rule, record } = tracked;
    const measured = inputs[index]?.measured ?? partlyMeasured(run, tracked);
    const citations = rule.evidence_text.map((citation) => {
      const source = textOf(citation.source_label);
      // What stands around an entry of a difference is about other names.
      const lines = source?.hash === citation.source_hash && !source.isDifference ? source.lines : [];
      const between = (from: number, to: number) =>
        lines.slice(Math.max(0, from), to).map((line) => clip(line, LONGEST_CONTEXT_LINE));
      const [first, last] = [citation.first_line - 1, citation.last_line];
      return { ...citation, before: between(first - CONTEXT_LINES, first), after: between(last, last + CONTEXT_LINES) };
    });
    const score = own(report.rules, rule.id);
    return {
      rule,
      citations,
      score,
      isWithheld: score !== undefined && isWithheld(score, run.policy),
      sample: measured?.sample,
      hits: judgedHitsOf(measured),
      revisions: revisionsOf(run, tracked, history.get(record.lineage) ?? new Map()),
      lapsedOverride: overridesOf(run.ledger, record).lapsedOverride,
    };
  });
  return { rules: views.map(maskRule), report, problems: inspected.flatMap(tamperingIn) };
}

function partlyMeasured(run: Run, tracked: TrackedRule) {
  const stored = inspect(() => readSample(run, tracked)).value;
  return stored && { ...stored, verdicts: inspect(() => readVerdicts(run, stored)).value ?? [] };
}

type Records = Map<number, { at: string; record: RuleRecord }>;

/** By lineage and revision: when it was first written, and how it last stood. */
function historyOf(run: Run): Map<number, Records> {
  const history = new Map<number, Records>();
  for (const { ts, rules } of run.ledger.all('rules')) {
    for (const record of rules) {
      const records: Records = history.get(record.lineage) ?? new Map();
      records.set(record.revision, { at: records.get(record.revision)?.at ?? ts, record });
      history.set(record.lineage, records);
    }
  }
  return history;
}

function revisionsOf(run: Run, current: TrackedRule, records: Records): Revision[] {
  return [...records].map(([revision, { at, record }]) => {
    const patterns =
      revision === current.record.revision
        ? listParts(current.rule).map(({ text }) => text)
        : sampledPatterns(run, record);
    const status = run.ledger.having('score', 'rule_hash', record.rule_hash).at(-1)?.status;
    return { revision, at, patterns, status };
  });
}

/** The ledger holds only hashes. An earlier revision's patterns survive in its sample. */
function sampledPatterns(run: Run, { lineage, revision }: RuleRecord): string[] {
  const drawn = run.ledger.last('sample', (event) => event.lineage === lineage && event.revision === revision);
  if (!drawn) return [];
  const file = sampleFile(drawn.rule_id);
  const name = [file, historyFile(file, drawn.sample_hash)].find(
    (one) => run.artifacts.hashOf(one) === drawn.sample_hash,
  );
  return (
    sampleSchema.safeParse(name && run.artifacts.readJson(name)).data?.patterns.map(({ pattern }) => pattern) ?? []
  );
}
