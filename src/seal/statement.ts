import { FILES, sampleFile, verdictsFile } from '../core/artifact-names.js';
import { own, pick } from '../core/json.js';
import type { EntryOf } from '../core/ledger/events.js';
import { linesJudged } from '../core/precision/judged-lines.js';
import { RESOLVER_JUDGE } from '../core/precision/vouching.js';
import { fail } from '../core/problems.js';
import type { Draft } from '../core/rules/manifest.js';
import { configHashOf, scanSettingsOf } from '../core/run-config.js';
import {
  algorithmsOf,
  PREDICATE_TYPE,
  SEALED_OF_REWRITE,
  STATEMENT_TYPE,
  type Statement,
  scannerOf,
} from '../core/seal/statement.js';
import { RESOLVER_FORMAT, VOUCHING_FORMAT } from '../core/shape.js';
import { listAlgorithms } from '../detect/table.js';
import { readCoverage } from '../run/coverage.js';
import type { Scored } from '../run/report.js';
import type { RunView } from '../run/run-view.js';
import { sourceEntries } from '../run/sources.js';

/**
 * The statement that the run's files give as they stand. Every field follows from those, so `verify` builds it again and
 * compares. `sealed` is the seal that is being checked, if any.
 */
export function currentStatement(
  run: RunView,
  draft: Draft,
  scored: Scored | undefined,
  sealEntry: EntryOf<'seal'>,
  sealed?: Statement['predicate'],
): Statement {
  const { schema_version, exclude_from } = sealEntry;
  const { config, policy, ledger } = run;
  // Without a config, as when write-manifest is not told where it is, the sealed settings cannot be compared.
  const kept = run.configText === undefined ? sealed : undefined;
  const isHosted = sealed ? scannerOf(sealed) === 'host' : run.isHosted;
  const coverage = readCoverage(run);
  return {
    _type: STATEMENT_TYPE,
    subject: listSubjects(run, scored),
    predicateType: PREDICATE_TYPE,
    predicate: {
      schema_version,
      ...pick(draft, 'run_id', 'source_version', 'target_version'),
      sealed_at: sealEntry.ts,
      tool: { name: 'ruleseal', version: sealEntry.tool_version },
      algorithms: algorithmsOf(schema_version, policy, listAlgorithms(draft.rules), isHosted),
      claim: scored ? 'precision measured' : 'precision not measured',
      config_hash: kept?.config_hash ?? configHashOf(config),
      policy,
      policy_changes: ledger
        .all('policy')
        .flatMap(({ approval, weakened = [], ts }) => (approval ? { ...approval, weakened, at: ts } : [])),
      source_policy_mode: kept?.source_policy_mode ?? (run.isProduction ? 'production' : 'development'),
      scan: kept?.scan ?? scanSettingsOf(config),
      ...(exclude_from !== undefined && { exclude_from }),
      ...(schema_version >= RESOLVER_FORMAT && {
        module_aliases: (kept ?? config).module_aliases ?? {},
        resolvers: ledger.last('resolvers')?.resolvers ?? [],
      }),
      sources: sourceEntries(run).map(({ source_label, source_url, content_hash, error_type, versions }) => {
        return { label: source_label, url: source_url, content_hash, error_type, ...(versions && { versions }) };
      }),
      ...(coverage && { coverage }),
      rules: listSealedRules(draft, scored, schema_version),
      judges: scored?.report.judges ?? {},
      summary: scored?.report.summary ?? null,
      warnings: scored?.report.warnings ?? [],
      ledger: { length: sealEntry.seq, head: sealEntry.hash },
    },
  };
}

function listSubjects(run: RunView, scored: Scored | undefined): Statement['subject'] {
  const measurements = (scored?.inputs ?? []).flatMap(({ rule, measured }) => [
    ...(measured ? [measured.sampleArtifact ?? sampleFile(rule.id)] : []),
    ...(measured?.verdictsHash ? [measured.verdictsArtifact ?? verdictsFile(rule.id)] : []),
  ]);
  const names = [
    FILES.manifest,
    FILES.sourceIndex,
    ...sourceEntries(run).flatMap(({ content_file, stored }) => (stored === false ? [] : (content_file ?? []))),
    FILES.evidenceMap,
    ...(scored ? [FILES.report] : []),
    ...measurements,
    FILES.ledger,
  ];
  const hashOf = (name: string) =>
    run.artifacts.hashOf(name) ??
    fail('INPUT_NOT_FOUND', `${run.pathOf(name)} does not exist. Restore it, or: ${run.command('run')}`);
  return Array.from(new Set(names), (name) => ({ name, digest: { sha256: hashOf(name) } }));
}

function listSealedRules(draft: Draft, scored: Scored | undefined, version: number): Statement['predicate']['rules'] {
  const draws = new Map(scored?.inputs.map(({ rule, measured }) => [rule.id, measured]));
  return draft.rules.map(({ id, pattern_revision, symbols = [] }) => {
    const score = scored && own(scored.report.rules, id);
    const population = draws.get(id)?.sample.population;
    const judged_false = version >= RESOLVER_FORMAT ? linesJudged('FALSE_POSITIVE', draws.get(id)) : [];
    // A resolver that changes its own verdict has seen a change in the code, such as a mended import.
    const judged_true =
      version >= VOUCHING_FORMAT && symbols.length > 0
        ? linesJudged('TRUE_POSITIVE', draws.get(id)).filter(({ judged_by }) => judged_by !== RESOLVER_JUDGE)
        : [];
    return {
      id,
      revision: pattern_revision,
      status: score?.status ?? 'NOT_MEASURED',
      withheld: score?.queue_eligible === false,
      precision: score?.pattern_precision ?? null,
      wilson_95: score?.wilson_95 ?? null,
      judged_by: score?.judged_by ?? {},
      total_hits: population?.total_hits ?? null,
      population_signature: population?.population_signature ?? null,
      ...(score?.override && { override: score.override }),
      ...(score?.rewrite_precision && { rewrite: pick(score.rewrite_precision, ...SEALED_OF_REWRITE) }),
      ...(judged_false.length > 0 && { judged_false }),
      ...(judged_true.length > 0 && { judged_true }),
    };
  });
}
