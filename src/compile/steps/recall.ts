import { h16 } from '../../core/hash.js';
import { pick } from '../../core/json.js';
import type { RuleRecord } from '../../core/ledger/events.js';
import { once } from '../../core/maps.js';
import type { Recall, Sample } from '../../core/precision/sample.js';
import { judgedHitsOf } from '../../core/precision/score.js';
import type { JudgedSample, Verdict } from '../../core/precision/verdicts.js';
import { followsFromVersions, verdictByName } from '../../core/precision/vouching.js';
import { roundedShare } from '../../core/precision/wilson.js';
import { fail } from '../../core/problems.js';
import type { DraftRule } from '../../core/rules/rule.js';
import { maskSecrets } from '../../core/secrets.js';
import { clip } from '../../core/text.js';
import { WAYS } from '../../core/work.js';
import { findHits } from '../../detect/search.js';
import { trackImports } from '../../languages/imported-uses.js';
import type { Occurrence } from '../../languages/occurrence.js';
import { isResolvable } from '../../languages/table.js';
import type { Uses } from '../../languages/uses.js';
import { expectRenaming } from '../../run/measured-work.js';
import { type Drawn, toSearches } from '../../run/sampler.js';
import { hasRecall } from '../../run/samples.js';
import { linesOnDisk } from '../../scan/code-text.js';
import type { Hit } from '../../scan/hits.js';
import { filterOf } from '../../scan/part.js';
import { skippedByPathIn, walk } from '../../scan/walk.js';
import type { Run } from '../run.js';
import type { EarlierVerdicts } from './earlier-verdicts.js';
import { usesIn } from './resolve.js';

const MISSES = ['recall', 'uses', 'lines_to_edit', 'shared_lines', 'named_hits', 'lost_true_hits'] as const;
export type Misses = Pick<Sample, (typeof MISSES)[number]>;

const MOST_EXAMPLES = 10;

type Line = Pick<Hit, 'file' | 'line'>;

/** Adds to each draw the uses that its rule does not find: confirmed uses, and true hits of earlier revisions. */
export async function withMisses<
  One extends Drawn & { rule: DraftRule; earlier: readonly JudgedSample[]; present: Sample | undefined },
>(run: Run, drawn: readonly One[]): Promise<(One & { misses: Misses })[]> {
  const tree = run.workspace();
  const linesOf = (file: string) => linesOnDisk(`${tree.root}/${file}`) ?? [];
  const known = new Map<One, { uses: Uses | undefined; onceTrue: Line[] }>();
  const toScan: DraftRule[] = [];
  for (const one of drawn.filter((each) => !each.population.truncated && !keptMisses(run, each))) {
    const uses = isResolvable(one.rule.symbols) ? await usesIn(run, one.rule.symbols) : undefined;
    const onceTrue = onceTrueHits(one.rule, one.earlier, linesOf);
    known.set(one, { uses, onceTrue });
    if (one.population.total_hits > 0 && (uses || onceTrue.length > 0)) toScan.push(one.rule);
  }
  const scanned = await listHits(run, toScan);
  const examplesOf = (places: readonly Line[]) =>
    places.slice(0, MOST_EXAMPLES).map(({ file, line }) => ({
      file,
      line,
      line_text: maskSecrets(clip(linesOf(file)[line - 1] ?? '', run.policy.max_line_chars)),
    }));
  const edited = new Set<string>();
  // A line that several rules find counts for the easiest, as mending `a.b.c` does away with `a.b` too.
  const effort = ({ rule }: One) => WAYS.indexOf(expectRenaming(rule) ?? 'by_hand');
  const counted = drawn
    .toSorted((a, b) => effort(a) - effort(b))
    .map((one) => {
      const kept = keptMisses(run, one);
      if (kept) return { ...one, misses: kept };
      const hits = toScan.includes(one.rule) ? scanned[toScan.indexOf(one.rule)] : [];
      if (!hits) {
        const cause = `rule ${one.rule.id} ran out of time while its misses were counted`;
        fail('PATTERN_TIMEOUT', `${cause}. Try again, or simplify the pattern.`);
      }
      const { uses, onceTrue = [] } = known.get(one) ?? {};
      const hitLines = new Set(hits.map(({ file, line }) => `${line} ${file}`));
      const lost = onceTrue.filter(({ file, line }) => !hitLines.has(`${line} ${file}`));
      return {
        ...one,
        misses: {
          ...(uses && countUses(one, uses, hits, examplesOf, edited)),
          ...(lost.length > 0 && { lost_true_hits: { count: lost.length, examples: examplesOf(lost) } }),
        },
      };
    });
  const places = new Map(drawn.map(({ rule }, index) => [rule, index]));
  return counted.sort((a, b) => Number(places.get(a.rule)) - Number(places.get(b.rule)));
}

/** Each rule's hits, or undefined for one that ran out of time. */
async function listHits(run: Run, rules: readonly DraftRule[]): Promise<(Hit[] | undefined)[]> {
  if (rules.length === 0) return [];
  const hits = rules.map((): Hit[] => []);
  const scanned = await findHits(run.measuredTree(), await toSearches(run, rules), {
    maxLineChars: 20,
    extras: { ends: true },
    onHits(_file, found) {
      for (const { rule, hits: own } of found) for (const hit of own) hits[rule]?.push(hit);
    },
  });
  return scanned.rules.map(({ population }, index) => (population.truncated ? undefined : hits[index]));
}

/** `edited` are the lines that earlier rules need edited, and gains those of this one. */
function countUses(
  { rule, present, population }: Drawn & { rule: DraftRule; present: Sample | undefined },
  uses: Uses,
  hits: readonly Hit[],
  examplesOf: (places: readonly Line[]) => Recall['examples'],
  edited: Set<string>,
): Misses {
  const onNames = hits.map((hit) => uses.judgeHit(hit));
  const possible = onNames.filter((one) => verdictByName(rule, one).verdict === 'UNDECIDABLE').length;
  if (followsFromVersions(rule) && possible > 0) {
    const named_hits = onNames.filter(({ verdict }) => verdict === 'TRUE_POSITIVE').length;
    return { uses: { confirmed: 0, possible }, named_hits };
  }
  if (!hasRecall(rule)) return { uses: { confirmed: 0, possible } };
  const [confirmed, open] = [uses.linesThatAre('TRUE_POSITIVE'), uses.linesThatAre('UNDECIDABLE')];
  const found = new Set(uses.foundBy(hits, confirmed));
  const missed = confirmed.filter((one) => !found.has(one));
  const findImport = trackImports(rule, uses);
  const isExcused = ({ excuse }: Occurrence) => excuse && rule.category === 'DEPRECATION';
  const edits = uses.confirmed.filter((one) => !isExcused(one) && !findImport(one));
  const before = edited.size;
  for (const { file, line } of edits) edited.add(`${line} ${file}`);
  // A later draw may be of other rules, which must not change a sample that still holds.
  const isSame = present?.population.population_signature === population.population_signature;
  const shared = isSame ? present.shared_lines : edits.length - (edited.size - before);
  return {
    recall: {
      value: roundedShare(found.size, confirmed.length),
      found: found.size,
      missed: missed.length,
      unresolved: open.length,
      examples: examplesOf(missed),
    },
    uses: { confirmed: confirmed.length, possible },
    ...(edits.length !== confirmed.length && { lines_to_edit: edits.length }),
    ...(shared && { shared_lines: shared }),
  };
}

/** Resolving a large tree takes long, and a run that is handed off resumes many times. */
function keptMisses(run: Run, { present, population }: Drawn & { present: Sample | undefined }): Misses | undefined {
  if (present?.population.population_signature !== population.population_signature) return undefined;
  const missesSome = present.recall?.missed || present.lost_true_hits;
  const isDecisive = run.policy.min_recall !== null || (population.total_hits === 0 && missesSome);
  return isDecisive ? undefined : pick(present, ...MISSES);
}

/** Where the lines stand now that an earlier revision, with the same description, found and a judge called true. */
function onceTrueHits(rule: DraftRule, earlier: readonly JudgedSample[], linesOf: (file: string) => string[]): Line[] {
  const revisions = earlier.filter(
    ({ sample }) =>
      sample.pattern_revision < rule.pattern_revision && sample.rule_description === (rule.description ?? ''),
  );
  return standingHits(revisions, 'TRUE_POSITIVE', linesOf);
}

/** Where the hits with that verdict stand now. Of two verdicts on one line, the later one holds. */
function standingHits(
  judged: readonly JudgedSample[],
  wanted: Verdict['verdict'],
  linesOf: (file: string) => string[],
): Line[] {
  const latest = new Map(judged.flatMap(judgedHitsOf).map((hit) => [hit.hit_id, hit]));
  const places = [...latest.values()].flatMap(({ verdict, file, line: was, line_hash }) => {
    const lines = verdict === wanted ? linesOf(file) : [];
    const line = h16(lines[was - 1] ?? '') === line_hash ? was : lines.findIndex((text) => h16(text) === line_hash) + 1;
    return line > 0 ? { file, line } : [];
  });
  return [...new Map(places.map((place) => [`${place.line} ${place.file}`, place])).values()];
}

/**
 * Counts the false hits for which a rule was rejected, and which are gone only because git has come to ignore their
 * files. `scan.exclude` is the way to leave code out: the seal shows that.
 */
export function hiddenHitsIn(
  run: Run,
  extensions: readonly string[],
): (record: RuleRecord, earlier: readonly EarlierVerdicts[]) => number {
  const ignored = once(() => {
    const { skips } = walk(run.measuredTree(), new Set(extensions));
    return filterOf({ paths: skips.flatMap(({ file, reason }) => (reason === 'gitignored' ? file : [])) });
  });
  return ({ rule_hash }, earlier) => {
    const rejections = run.ledger
      .all('score')
      .filter(
        (score) => score.rule_hash === rule_hash && (score.status === 'REJECTED' || score.status === 'ABANDONED'),
      );
    if (rejections.length === 0) return 0;
    const tree = run.workspace();
    const isLeftOut = skippedByPathIn(tree);
    const judged = earlier.filter(({ sampleHash }) => rejections.some((score) => score.sample_hash === sampleHash));
    return standingHits(judged, 'FALSE_POSITIVE', (file) =>
      ignored()(file) && !isLeftOut(file) ? (linesOnDisk(`${tree.root}/${file}`) ?? []) : [],
    ).length;
  };
}
