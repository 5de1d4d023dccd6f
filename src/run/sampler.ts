import { sampleFile } from '../core/artifact-names.js';
import { digest } from '../core/hash.js';
import { pick } from '../core/json.js';
import { LIMITS } from '../core/limits.js';
import { maskHit } from '../core/precision/masked-hit.js';
import { hitIdOf } from '../core/precision/rank.js';
import type { SampledHit } from '../core/precision/sample.js';
import type { ScoreInput } from '../core/precision/score.js';
import { type ErrorCode, type Problem, problem } from '../core/problems.js';
import { detectorHashOf, type Rule } from '../core/rules/rule.js';
import { plural } from '../core/text.js';
import { hashRewrites } from '../detect/rewrites.js';
import { findHits, type Search } from '../detect/search.js';
import { chooseKind } from '../detect/table.js';
import { isResolvable } from '../languages/table.js';
import type { RankedHit } from '../scan/hits.js';
import { binaryWarnings, type RuleScan } from '../scan/scan.js';
import type { Tree } from '../scan/walk.js';
import type { EditFinder } from './edit-finder.js';
import type { RunView } from './run-view.js';
import { sampleCommand } from './samples.js';

export interface Draw {
  rule: Rule;
  seed: string;
  size: number;
  contextLines: number;
}

/** What the workspace holds for one draw. */
export interface Drawn extends Pick<RuleScan, 'population' | 'warnings'> {
  hits: SampledHit[];
  /** For a rule with a rewrite. */
  edits?: EditFinder | undefined;
}

const scanKey = ({ rule, seed }: Draw) => detectorHashOf(rule) + seed;

/** Draws samples from the workspace. Samples are nested, so one scan serves every smaller size and context. */
export class Sampler {
  readonly #run: RunView;
  readonly #tree: Tree;
  readonly #lookAhead: boolean;
  readonly #sealedTree: Tree | undefined;
  readonly #scans = new Map<string, RuleScan & Pick<Draw, 'size' | 'contextLines'>>();
  readonly #edits = new Map<string | undefined, EditFinder>();

  /** With `lookAhead`, the first scan keeps enough for every enlargement that may follow. */
  constructor(run: RunView, { tree, lookAhead = false }: { tree?: Tree; lookAhead?: boolean } = {}) {
    this.#run = run;
    this.#tree = tree ?? (lookAhead ? run.measuredTree() : run.workspace());
    this.#sealedTree = tree;
    this.#lookAhead = lookAhead;
  }

  /** The same draws, each with what it found. */
  async draw<Asked extends Draw>(draws: readonly Asked[]): Promise<(Asked & Drawn)[]> {
    const missing = draws.filter((draw) => {
      const known = this.#scans.get(scanKey(draw));
      return !known || known.size < draw.size || known.contextLines < draw.contextLines;
    });
    if (missing.length > 0) await this.#scan(missing);
    await this.#prepareEdits(draws.map(({ rule }) => rule));
    return draws.map((draw) => {
      const found = this.#scans.get(scanKey(draw));
      if (!found) throw new Error(`the scan left out rule ${draw.rule.id}`);
      const edits = this.#edits.get(hashRewrites(draw.rule));
      return { ...draw, ...pick(found, 'population', 'warnings'), edits, hits: sampledHits(found, draw, edits) };
    });
  }

  async #prepareEdits(rules: readonly Rule[]): Promise<void> {
    const fresh = rules.filter((rule) => hashRewrites(rule) && !this.#edits.has(hashRewrites(rule)));
    if (fresh.length === 0) return;
    const { buildEditFinder } = await import('./edit-finder.js');
    for (const search of await toSearches(this.#run, fresh, this.#sealedTree))
      this.#edits.set(hashRewrites(search.rule), buildEditFinder(search, this.#tree));
  }

  async #scan(draws: readonly Draw[]): Promise<void> {
    const { policy, progress } = this.#run;
    // Two rules with one detector share a scan, so it must be large enough for both.
    const size = Math.max(this.#lookAhead ? policy.max_sample_size : 0, ...draws.map((draw) => draw.size));
    const contextLines = Math.max(this.#lookAhead ? LIMITS.contextLines : 0, ...draws.map((draw) => draw.contextLines));
    const asked = draws.map(({ rule }) => rule);
    const rules = (await toSearches(this.#run, asked, this.#sealedTree)).map((one, index) => ({
      ...one,
      sample: { seed: draws[index]?.seed ?? '', size, contextLines },
    }));
    const onProgress = (scanned: number, total: number) =>
      progress(`Scanning: ${scanned} of ${plural(total, 'file')}`, true);
    const result = await findHits(this.#tree, rules, { maxLineChars: policy.max_line_chars, onProgress });
    for (const { code, message } of binaryWarnings(result)) this.#run.warn(code, message);
    if (result.filesScanned === 0)
      this.#run.warn(
        'NO_FILES',
        'the workspace holds no file that a rule applies to, so nothing is measured. Check its path and what is ignored.',
      );
    progress(`Scanned ${plural(result.filesScanned, 'file')} for ${plural(rules.length, 'rule')}`);
    for (const [index, draw] of draws.entries()) {
      const found = result.rules[index];
      if (found) this.#scans.set(scanKey(draw), { ...found, size, contextLines });
    }
  }
}

/** Gives each rule its uses. Only a kind's matcher or a rewrite can use them, so no resolver starts for plain patterns. */
export async function toSearches(run: RunView, rules: readonly Rule[], sealedTree?: Tree): Promise<Search[]> {
  const asking = rules.filter((rule) => isResolvable(rule.symbols) && (chooseKind(rule).matcher || hashRewrites(rule)));
  if (asking.length === 0) return rules.map((rule) => ({ rule }));
  const resolvers = (await import('./resolvers.js')).shareResolvers(run, sealedTree);
  resolvers.expect(asking.map(({ symbols = [] }) => symbols));
  await resolvers.resolve();
  return rules.map((rule) => {
    const { symbols = [] } = rule;
    if (!asking.includes(rule)) return { rule };
    return { rule, usesIn: () => resolvers.allUsesOf(symbols), files: () => resolvers.filesNaming(symbols) };
  });
}

function sampledHits({ ranked }: RuleScan, { rule, size, contextLines }: Draw, edits?: EditFinder): SampledHit[] {
  const detectorHash = detectorHashOf(rule);
  const describeMatch = (hit: RankedHit) => {
    const edit = hit.isPossible ? undefined : edits?.at(hit);
    return {
      ...(chooseKind(rule).matcher && { column: hit.column }),
      ...(hit.onName && { on_name: hit.onName }),
      ...(edit && { edit }),
    };
  };
  const hits = ranked.slice(0, size).map((hit, rank) => ({
    hit_id: hitIdOf(detectorHash, hit),
    rank,
    pattern_index: hit.pattern,
    file: hit.file,
    line: hit.line,
    match_text: hit.matchText,
    match_span: hit.span,
    line_text: hit.text,
    line_truncated: hit.truncated,
    line_hash: hit.lineHash,
    context_before: hit.before.slice(Math.max(0, hit.before.length - contextLines)),
    context_after: hit.after.slice(0, contextLines),
    ...describeMatch(hit),
  }));
  return hits.map(maskHit);
}

type Sampled = Pick<ScoreInput, 'rule' | 'override'> & {
  measured?: Pick<NonNullable<ScoreInput['measured']>, 'sample'> | undefined;
};

/**
 * Draws each sample again. Line numbers may have moved; the content of the hits may not have. A rule that is
 * overridden, or whose scan never finished, rests on no hits and is left out.
 */
export async function redraw(run: RunView, sampler: Sampler, sampled: readonly Sampled[], changed: ErrorCode) {
  const draws = sampled.flatMap(({ rule, measured, override }) => {
    if (override || !measured || measured.sample.status === 'INCOMPLETE') return [];
    const { seed, requested_sample_size: size, context_lines: contextLines } = measured.sample.sampling;
    return { rule, seed, size, contextLines, sample: measured.sample };
  });
  const drawn = await sampler.draw(draws);
  const problems = drawn.flatMap(({ rule, sample, population, hits, warnings }): Problem | [] => {
    const timeout = warnings.find(({ kind }) => kind === 'pattern_timeout');
    if (timeout) {
      const cause = `rule ${rule.id}: ${timeout.message}, so its hits could not be checked`;
      return problem('PATTERN_TIMEOUT', `${cause}. Try again, or simplify the pattern.`);
    }
    const fix =
      changed === 'WORKSPACE_DRIFT'
        ? `That is normal once hits are fixed: pass --skip-workspace, or ${run.command('run', '--remeasure')}`
        : `Draw it again; verdicts on unchanged hits carry over: ${sampleCommand(run, rule.id)}`;
    if (population.population_signature !== sample.population.population_signature) {
      const counts = `${plural(sample.population.total_hits, 'hit')} then, ${population.total_hits} now`;
      return problem(
        changed,
        `rule ${rule.id}: its hits in the workspace have changed since they were sampled (${counts}). ${fix}`,
      );
    }
    const contentOf = (list: readonly SampledHit[]) =>
      digest(list.map(({ hit_id, file, line_hash }) => [hit_id, file, line_hash]));
    if (population.total_hits === sample.population.total_hits && contentOf(hits) === contentOf(sample.hits)) return [];
    return problem(
      'SAMPLE_TAMPERED',
      `${sampleFile(rule.id)} is not the sample that its seed draws. Draw it: ${sampleCommand(run, rule.id)}`,
    );
  });
  return { drawn, problems };
}
