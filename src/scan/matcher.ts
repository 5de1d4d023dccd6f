import { remember } from '../core/maps.js';
import type { DetectorPattern } from '../core/rules/rule.js';
import { joinTargets } from '../core/rules/targets.js';
import type { Scanner } from '../core/seal/statement.js';
import { lineEndAt, lineStartAt } from '../core/text.js';
import { extensionOf } from '../store/paths.js';
import type { CodeText } from './code-text.js';
import { Prefilter } from './prefilter.js';
import { type CommentFinder, type RunnablePattern, type ScanProfile, scanProfile } from './scanners.js';
import { type FileFilter, filterByTargets } from './targets.js';
import type { Tree } from './walk.js';

/** A rule as the scanner needs it. */
export interface ScanRule {
  id: string;
  detector: readonly DetectorPattern[];
  /** With this, only the `size` best-ranked hits are kept, so memory does not grow with the hits. */
  sample?: { seed: string; size: number; contextLines: number } | undefined;
}

/** Plain data, so that a worker thread needs no regex parser. */
type PlannedPattern = Omit<DetectorPattern, 'pattern'> & RunnablePattern;

export interface PlannedRule extends Pick<ScanRule, 'sample'> {
  patterns: PlannedPattern[];
}

export function planRule({ id, detector, sample }: ScanRule, scanner?: Scanner): PlannedRule {
  const patterns = detector.map((one, index) => ({
    ...one,
    ...scanProfile(scanner).compile(one, `rule ${id}: patterns[${index}]`),
  }));
  return { patterns, sample };
}

/** The first match of a rule on one line. All offsets are into the file's text. */
export interface Match {
  pattern: number;
  lineStart: number;
  lineEnd: number;
  start: number;
  end: number;
}

interface Probe {
  rule: number;
  index: number;
  planned: PlannedPattern;
  regex: RegExp;
  isTarget: FileFilter;
}

/** One file, with the places where each pattern could match. */
export interface Candidates {
  code: CodeText;
  comments: CommentFinder;
  /** By rule, then in the order of its patterns. */
  byRule: Map<number, Candidate[]>;
}

/** `lines` has the start and the end of each line with one of the pattern's literals. Without it, any line may match. */
type Candidate = { probe: Probe; lines: number[] | undefined };

/** The one matcher, for sampling, `verify`, `check` and a rule's examples. */
export class Matcher {
  readonly #probes: Probe[];
  readonly #withoutLiterals: number[];
  readonly #prefilter: Prefilter;
  readonly #profile: ScanProfile;
  /** Where the matcher is at work, for the time guard to report. */
  readonly cursor = { pattern: 0, offset: 0 };

  constructor(rules: readonly PlannedRule[], tree: Pick<Tree, 'scanner' | 'globPrefix'> = {}) {
    this.#profile = scanProfile(tree.scanner);
    this.#probes = rules.flatMap(({ patterns }, rule) =>
      patterns.map((planned, index) => ({
        rule,
        index,
        planned,
        regex: new RegExp(planned.source, `${planned.flags}g`),
        isTarget: filterByTargets(joinTargets(planned), tree),
      })),
    );
    this.#withoutLiterals = this.#probes.flatMap(({ planned }, owner) => (planned.literals ? [] : owner));
    this.#prefilter = new Prefilter(
      this.#probes.flatMap(({ planned: { literals = [], flags } }, owner) =>
        literals.map((text) => ({ text, ignoreCase: flags.includes('i'), owner })),
      ),
    );
  }

  /** Takes time in proportion to the file, whatever the patterns. */
  findCandidates(code: CodeText, file: string): Candidates {
    const extension = extensionOf(file);
    const found = new Map<number, number[] | undefined>();
    for (const owner of this.#withoutLiterals) found.set(owner, undefined);
    this.#prefilter.search(code.bytes, (owner, offset) => {
      const lineEnd = lineEndAt(code.text, offset);
      const lineStart = lineStartAt(code.text, offset);
      const lines = found.get(owner);
      if (lines) lines.push(lineStart, lineEnd);
      else found.set(owner, [lineStart, lineEnd]);
      return this.#probes[owner]?.planned.multiline ? code.text.length : lineEnd;
    });
    const byRule: Candidates['byRule'] = new Map();
    for (const owner of Int32Array.from(found.keys()).sort()) {
      const probe = this.#probes[owner] as Probe;
      if (!probe.isTarget(file, extension)) continue;
      remember(byRule, probe.rule, () => []).push({ probe, lines: found.get(owner) });
    }
    return { code, comments: this.commentsIn(code, extension), byRule };
  }

  commentsIn({ text }: CodeText, extension: string): CommentFinder {
    return this.#profile.comments(text, extension);
  }

  /** Runs the rule's regexes, so call it under the time guard. The matches come in order of their lines. */
  confirm({ code, comments, byRule }: Candidates, rule: number): Match[] {
    const candidates = byRule.get(rule) ?? [];
    const matches: Match[] = [];
    for (const candidate of candidates) {
      const { probe } = candidate;
      this.cursor.pattern = probe.index;
      const skipped = probe.planned.scope === 'code' ? comments : undefined;
      if (probe.planned.multiline) this.#matchFile(code.text, candidate, skipped, matches);
      else this.#matchLines(code.text, candidate, skipped, matches);
    }
    if (candidates.length === 1) return matches;
    matches.sort((a, b) => a.lineStart - b.lineStart);
    return matches.filter((match, index) => match.lineStart !== matches[index - 1]?.lineStart);
  }

  #matchLines(text: string, { probe, lines }: Candidate, comments: CommentFinder | undefined, into: Match[]): void {
    const matchLine = (lineStart: number, lineEnd: number): number => {
      this.cursor.offset = lineStart;
      const line = text.slice(lineStart, this.#profile.keepsLineEnd ? lineEnd + 1 : lineEnd);
      const found = firstInCode(probe.regex, line, 0, lineStart, comments);
      if (found) {
        const start = lineStart + found.index;
        into.push({ pattern: probe.index, lineStart, lineEnd, start, end: start + found[0].length });
      }
      return lineEnd + 1;
    };
    if (lines) for (let at = 0; at < lines.length; at += 2) matchLine(lines[at] as number, lines[at + 1] as number);
    else for (let start = 0; start < text.length; ) start = matchLine(start, lineEndAt(text, start));
  }

  #matchFile(text: string, { probe, lines }: Candidate, comments: CommentFinder | undefined, into: Match[]): void {
    let [lineStart, lineEnd] = [0, -1];
    this.cursor.offset = lines?.[0] ?? 0;
    const [passed, dropped] = this.#profile.matchesInComments ? [undefined, comments] : [comments, undefined];
    for (let found = firstInCode(probe.regex, text, 0, 0, passed); found; ) {
      const [start, end] = [found.index, found.index + found[0].length];
      if (start > lineEnd && (dropped?.endOfCommentAt(start) ?? -1) < 0) {
        [lineStart, lineEnd] = [lineStartAt(text, start), lineEndAt(text, start)];
        into.push({ pattern: probe.index, lineStart, lineEnd, start, end });
      }
      this.cursor.offset = end;
      found = firstInCode(probe.regex, text, end, 0, passed);
    }
  }
}

/** The first match from `from` on that does not start in a comment. `subject` begins at `base` in the file. */
export function firstInCode(regex: RegExp, subject: string, from: number, base: number, comments?: CommentFinder) {
  regex.lastIndex = from;
  for (let found = regex.exec(subject); found; found = regex.exec(subject)) {
    const commentEnd = comments?.endOfCommentAt(base + found.index) ?? -1;
    if (commentEnd < 0) return found;
    regex.lastIndex = commentEnd - base;
  }
  return undefined;
}
