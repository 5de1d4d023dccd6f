import { h16 } from '../../core/hash.js';
import type { Sample } from '../../core/precision/sample.js';
import { judgedHitsOf } from '../../core/precision/score.js';
import type { JudgedSample } from '../../core/precision/verdicts.js';
import { round4 } from '../../core/precision/wilson.js';
import { fail } from '../../core/problems.js';
import { type DraftRule, detectorOf } from '../../core/rules/rule.js';
import { moduleAliasesOf } from '../../core/run-config.js';
import { clip } from '../../core/text.js';
import type { Site } from '../../languages/language.js';
import { Resolvers } from '../../languages/resolvers.js';
import { isResolvable } from '../../languages/table.js';
import type { Drawn } from '../../run/sampler.js';
import { linesOnDisk } from '../../scan/code-text.js';
import { scan } from '../../scan/scan.js';
import type { Run } from '../run.js';

export type Misses = Pick<Sample, 'recall' | 'lost_true_hits'>;

const MOST_EXAMPLES = 10;
const resolvers = new WeakMap<Run, Resolvers>();

/** One for each command, so that the sampler and the judge share what has been parsed and compiled. */
export function resolversFor(run: Run): Resolvers {
  const javaClasspath = (run.config.java_classpath ?? []).map((path) => run.locate(path));
  const own =
    resolvers.get(run) ??
    new Resolvers({
      tree: run.workspace(),
      aliases: moduleAliasesOf(run.config),
      javaClasspath,
      progress: run.progress,
    });
  resolvers.set(run, own);
  return own;
}

/** Adds to each draw the uses that its rule does not find: resolved references, and true hits of earlier revisions. */
export async function withMisses<
  One extends Drawn & { rule: DraftRule; earlier: readonly JudgedSample[]; present: Sample | undefined },
>(run: Run, drawn: readonly One[]): Promise<(One & { misses: Misses })[]> {
  const tree = run.workspace();
  const linesOf = (file: string) => linesOnDisk(`${tree.root}/${file}`) ?? [];
  const finished = drawn.filter((one) => !one.population.truncated && !keptMisses(run, one));
  await resolversFor(run).prepare(finished.flatMap(({ rule }) => rule.symbols ?? []));
  const uses = new Map<One, { sites: Site[] | undefined; onceTrue: Site[] }>();
  for (const one of finished) {
    const sites = isResolvable(one.rule.symbols) ? await resolversFor(run).sitesOf(one.rule.symbols ?? []) : undefined;
    uses.set(one, { sites, onceTrue: onceTrueHits(one.rule, one.earlier, linesOf) });
  }

  const toScan = [...uses]
    .filter(([{ population }, { sites, onceTrue }]) => population.total_hits > 0 && (sites?.length || onceTrue.length))
    .map(([one]) => one);
  const detectors = toScan.map(({ rule }) => ({ id: rule.id, detector: detectorOf(rule.patterns) }));
  const scanned = toScan.length > 0 ? await scan(tree, detectors, { maxLineChars: 20 }) : undefined;
  return drawn.map((one) => {
    const kept = keptMisses(run, one);
    if (kept) return { ...one, misses: kept };
    const found = scanned?.rules[toScan.indexOf(one)];
    if (found?.population.truncated) {
      const cause = `rule ${one.rule.id} ran out of time while its misses were counted`;
      fail('PATTERN_TIMEOUT', `${cause}. Try again, or simplify the pattern.`);
    }
    const hits = new Set(found?.hits.map(({ file, line }) => `${line} ${file}`));
    const isMissed = ({ file, first, last }: Site) =>
      !Array.from({ length: last - first + 1 }, (_, step) => first + step).some((line) => hits.has(`${line} ${file}`));
    const examplesOf = (places: readonly Site[]) =>
      places.slice(0, MOST_EXAMPLES).map(({ file, line }) => ({
        file,
        line,
        line_text: clip(linesOf(file)[line - 1] ?? '', run.policy.max_line_chars),
      }));
    const { sites, onceTrue = [] } = uses.get(one) ?? {};
    const [missed, lost] = [sites?.filter(isMissed) ?? [], onceTrue.filter(isMissed)];
    const total = sites?.length ?? 0;
    const recall = {
      value: total > 0 ? round4(1 - missed.length / total) : null,
      found: total - missed.length,
      missed: missed.length,
      examples: examplesOf(missed),
    };
    return {
      ...one,
      misses: {
        ...(sites && { recall }),
        ...(lost.length > 0 && { lost_true_hits: { count: lost.length, examples: examplesOf(lost) } }),
      },
    };
  });
}

/** Resolving a large tree takes long, and a run that is handed off resumes many times. */
function keptMisses(run: Run, { present, population }: Drawn & { present: Sample | undefined }): Misses | undefined {
  if (present?.population.population_signature !== population.population_signature) return undefined;
  const { recall, lost_true_hits } = present;
  const isDecisive =
    run.policy.min_recall !== null || (population.total_hits === 0 && (recall?.missed || lost_true_hits));
  return isDecisive ? undefined : { ...(recall && { recall }), ...(lost_true_hits && { lost_true_hits }) };
}

/** Where the lines stand now that an earlier revision, with the same description, found and a judge called true. */
function onceTrueHits(rule: DraftRule, earlier: readonly JudgedSample[], linesOf: (file: string) => string[]): Site[] {
  const revisions = earlier.filter(
    ({ sample }) =>
      sample.pattern_revision < rule.pattern_revision && sample.rule_description === (rule.description ?? ''),
  );
  // Of two verdicts on one line, the later one holds.
  const latest = new Map(revisions.flatMap(judgedHitsOf).map((hit) => [hit.hit_id, hit]));
  const places = [...latest.values()].flatMap(({ verdict, file, line: was, line_hash }) => {
    const lines = verdict === 'TRUE_POSITIVE' ? linesOf(file) : [];
    const line = h16(lines[was - 1] ?? '') === line_hash ? was : lines.findIndex((text) => h16(text) === line_hash) + 1;
    return line > 0 ? { file, line, first: line, last: line } : [];
  });
  return [...new Map(places.map((place) => [`${place.line} ${place.file}`, place])).values()];
}
