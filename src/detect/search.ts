import type { ScanWarning } from '../core/precision/sample.js';
import { fail } from '../core/problems.js';
import { detectorOf, listTargets } from '../core/rules/rule.js';
import { compareText, lineEndAt, lineStartAt } from '../core/text.js';
import type { Uses } from '../languages/uses.js';
import { openCodeText } from '../scan/code-text.js';
import { finishesInTime, RULE_TIME_LIMIT_MS } from '../scan/guard.js';
import { type FileHits, HitReader, type HitStanding } from '../scan/hits.js';
import type { Match, ScanRule } from '../scan/matcher.js';
import { filterOf } from '../scan/part.js';
import { Findings, type RuleScan, type Scan, type ScanOptions, scan } from '../scan/scan.js';
import { filterByTargets } from '../scan/targets.js';
import type { Tree } from '../scan/walk.js';
import type { SearchedFile } from './detector.js';
import { chooseKind, type DetectingRule, listEntries, listParts } from './table.js';

/** Without `sample`, a rule's hits go only to `onHits`. */
export interface Search extends Pick<ScanRule, 'sample'> {
  rule: DetectingRule;
  usesIn?: (file: string) => Uses | undefined;
  /** Those in which the resolvers found a name. A file may have the API under another name, and so lack the literals. */
  files?: () => readonly string[];
}

/** Finds the hits of rules of every kind. One scan runs all their patterns, and a kind's matcher sees only the files that those pick. */
export async function findHits(tree: Tree, searches: readonly Search[], options: ScanOptions): Promise<Scan> {
  const matched = searches.map((search) => {
    const match = buildMatcher(search.rule, chooseKind(search.rule), tree);
    return match && new MatchedFiles(tree, search, match, options);
  });
  const rules = searches.map(({ rule, sample }, index) => ({
    id: rule.id ?? '',
    detector: detectorOf(listParts(rule).map(({ pattern }) => pattern)),
    sample: matched[index] ? undefined : sample,
  }));
  if (!matched.some(Boolean)) return scan(tree, rules, options);
  const named = matched.map((one, index) => new Set(one && searches[index]?.files?.()));
  const search = (file: string, picked: readonly FileHits[]) => {
    const byRule = new Map(picked.map((one) => [one.rule, one]));
    const found = matched.flatMap((own, index) => {
      if (!own) return byRule.get(index) ?? [];
      return byRule.has(index) || named[index]?.has(file) ? own.add(index, file) : [];
    });
    options.onHits?.(file, found);
  };
  const files = named.flatMap((own) => [...own]);
  const scanned = await takeTurns(tree, files, search, (onHits) => scan(tree, rules, { ...options, onHits }));
  return { ...scanned, rules: scanned.rules.map((picked, index) => matched[index]?.summarise(picked) ?? picked) };
}

type OnHits = NonNullable<ScanOptions['onHits']>;

/** Gives `take` each file with hits, and each `named` file of the tree's part, in the order of the paths. */
export async function takeTurns(
  tree: Tree,
  named: readonly string[],
  take: OnHits,
  run: (onHits: OnHits) => Promise<Scan>,
): Promise<Scan> {
  const isInPart = filterOf(tree.part);
  const waiting = [...new Set(named.filter((file) => isInPart(file)))].sort(compareText).reverse();
  const catchUp = (file?: string) => {
    for (let next = waiting.at(-1); next !== undefined && (file === undefined || next <= file); next = waiting.at(-1)) {
      if (next !== file) take(next, []);
      waiting.pop();
    }
  };
  const scanned = await run((file, found) => {
    catchUp(file);
    take(file, found);
  });
  catchUp();
  return scanned;
}

/** Gives a file's matches in order, or undefined if the time runs out. */
type RuleMatcher = (file: SearchedFile) => (Match & HitStanding)[] | undefined;

/** Undefined for a kind whose hits are the scanner's own. */
export function buildMatcher(rule: DetectingRule, kind = chooseKind(rule), tree?: Tree): RuleMatcher | undefined {
  if (!kind.matcher) return undefined;
  const filters = listParts(rule, kind).map(({ pattern }) => filterByTargets(listTargets(pattern), tree));
  const matchers = listEntries(rule, kind).map((entry, index) =>
    kind.matcher?.(entry, rule.symbols ?? [], `rule ${rule.id}: ${kind.field}[${index}]`),
  );
  return (file) => {
    const matches = new Map<number, Match>();
    const finished = finishesInTime(() => {
      for (const [pattern, match] of matchers.entries()) {
        if (!match || !filters[pattern]?.(file.path)) continue;
        // Of two entries that match at one place, the first has the hit.
        for (const { start, ...rest } of match(file)) {
          if (matches.has(start)) continue;
          const lineStart = lineStartAt(file.text, start);
          matches.set(start, { ...rest, pattern, start, lineStart, lineEnd: lineEndAt(file.text, start) });
        }
      }
    });
    return finished ? [...matches.values()].sort((a, b) => a.start - b.start) : undefined;
  };
}

/** What one rule's matcher finds in the files that were picked for it. */
class MatchedFiles {
  readonly #findings = new Findings();
  readonly #unparsed: ScanWarning[] = [];
  #timeout: ScanWarning | undefined;
  readonly #tree: Tree;
  readonly #search: Search;
  readonly #match: RuleMatcher;
  readonly #options: ScanOptions;

  constructor(tree: Tree, search: Search, match: RuleMatcher, options: ScanOptions) {
    this.#tree = tree;
    this.#search = search;
    this.#match = match;
    this.#options = options;
  }

  add(index: number, file: string): FileHits | [] {
    if (this.#timeout) return [];
    const { rule, sample, usesIn } = this.#search;
    const opened = openCodeText(this.#tree, file);
    if ('reason' in opened) fail('INPUT_NOT_FOUND', `${file} changed while it was searched. Try again.`);
    const code = opened.withFlagLinesBlank();
    const onUnparsed = (offset: number, why?: string) => {
      const { line } = code.positionOf(offset);
      const message = `${why ? `${file} ${why}` : `${file}:${line} could not be parsed`}, so a hit may be missed`;
      if (this.#unparsed.at(-1)?.file !== file) this.#unparsed.push({ kind: 'code_unparsed', file, line, message });
    };
    const matches = this.#match({ path: file, text: code.text, uses: usesIn?.(file), onUnparsed });
    if (!matches) {
      const message = `its ${chooseKind(rule).field} ran for more than ${RULE_TIME_LIMIT_MS / 1000} s in ${file}`;
      this.#timeout = { kind: 'pattern_timeout', file, message };
    }
    if (!matches?.length) return [];
    const reader = new HitReader(file, code, this.#options.maxLineChars, this.#options.extras);
    const found = reader.read(index, { patterns: listEntries(rule), sample }, matches, 1);
    this.#findings.add(found);
    this.#findings.keepBest(sample?.size ?? 0);
    return found;
  }

  /** The files that were read and skipped are those of the scan. A rule that ran out of time has no hits, not some of them. */
  summarise({ population, warnings }: RuleScan): RuleScan {
    const truncated = population.truncated || this.#timeout !== undefined;
    const findings = truncated ? new Findings() : this.#findings;
    return {
      population: { ...population, ...findings.count(listEntries(this.#search.rule).length), truncated },
      hits: [],
      ranked: findings.ranked,
      warnings: [...warnings, ...this.#unparsed, ...(this.#timeout ? [this.#timeout] : [])],
    };
  }
}
