import { loadDecoder } from '../store/decode.js';
import { extensionOf } from '../store/paths.js';
import { codeTextOf, readListed } from './code-text.js';
import { finishesInTime, finishesWithin } from './guard.js';
import { type FileHits, type HitExtras, HitReader } from './hits.js';
import { type Candidates, type Match, Matcher, type PlannedRule } from './matcher.js';
import type { NotCode } from './not-code.js';
import { ReadBuffer } from './read-buffer.js';
import type { Tree } from './walk.js';

/** A scan as every thread sees it. The typed arrays are shared between threads. */
export interface Job {
  tree: Tree;
  files: readonly string[];
  rules: readonly PlannedRule[];
  maxLineChars: number;
  extras: HitExtras | undefined;
  /** One number: the next file that no thread has taken. */
  nextFile: Int32Array;
  /** One number: the hits that have been found, and not yet passed on. */
  waitingHits: Int32Array;
  /** By rule: 1 once it has run out of time. */
  stopped: Int32Array;
  /** By rule: the worst draw that can still enter its sample, times `CUTOFF_SCALE`, rounded up. */
  cutoffs: Int32Array;
}

export const CUTOFF_SCALE = 2 ** 30;

export interface Timeout {
  rule: number;
  pattern: number;
  file: string;
  line: number;
}

export interface Unscanned extends NotCode {
  file: string;
}

export interface BatchResult {
  /** The position of its first file in the job. */
  first: number;
  files: number;
  found: FileHits[];
  unscanned: Unscanned[];
  timeouts: Timeout[];
}

export function countHits({ found }: BatchResult): number {
  return found.reduce((sum, { hits }) => sum + hits.length, 0);
}

interface ReadFile {
  file: string;
  content: Buffer;
}

/** Runs one rule's regexes on a file. */
type Confirm = (candidates: Candidates, rule: number, file: string) => Match[];

const FILES_PER_BATCH = 128;
/** Starting the guard costs as much as scanning a few files, so one guard covers many. */
const BYTES_PER_GUARD = 2 ** 21;
const SHARED_GUARD_MS = 500;

/** Scans the files of a job, a batch at a time, on the thread that calls it. */
export class BatchScanner {
  readonly #job: Job;
  readonly #matcher: Matcher;
  readonly #buffer = new ReadBuffer();

  constructor(job: Job) {
    this.#job = job;
    this.#matcher = new Matcher(job.rules, job.tree);
    // The guard may stop its work anywhere, so that work must not be to load a module.
    loadDecoder();
  }

  /** Undefined when no file is left. */
  next(): BatchResult | undefined {
    const first = Atomics.add(this.#job.nextFile, 0, FILES_PER_BATCH);
    const files = this.#job.files.slice(first, first + FILES_PER_BATCH);
    if (files.length === 0) return undefined;
    const result: BatchResult = { first, files: files.length, found: [], unscanned: [], timeouts: [] };
    const waiting: ReadFile[] = [];
    let bytes = 0;
    for (const file of files) {
      const content = readListed(this.#job.tree, file, waiting.length > 0 ? this.#buffer : this.#buffer.clear());
      if ('reason' in content) {
        result.unscanned.push({ file, ...content });
        continue;
      }
      waiting.push({ file, content });
      bytes += content.length;
      if (bytes < BYTES_PER_GUARD) continue;
      this.#scanAll(waiting.splice(0), result);
      bytes = 0;
    }
    this.#scanAll(waiting, result);
    Atomics.add(this.#job.waitingHits, 0, countHits(result));
    return result;
  }

  #scanAll(files: readonly ReadFile[], { found, unscanned, timeouts }: BatchResult): void {
    const done: (FileHits[] | Unscanned)[] = [];
    const scanRest = () => {
      for (const file of files.slice(done.length))
        done.push(this.#scan(file, (candidates, rule) => this.#matcher.confirm(candidates, rule)));
    };
    while (done.length < files.length && !finishesWithin(SHARED_GUARD_MS, scanRest)) {
      // The shared guard may fire through load alone, so the file in which it did is scanned again, rule by rule.
      const stoppedIn = files[done.length];
      if (stoppedIn) done.push(this.#scan(stoppedIn, (...what) => this.#confirmAlone(timeouts, ...what)));
    }
    for (const outcome of done) {
      if (Array.isArray(outcome)) found.push(...outcome);
      else unscanned.push(outcome);
    }
  }

  #scan({ file, content }: ReadFile, confirm: Confirm): FileHits[] | Unscanned {
    const { tree, rules, stopped, cutoffs, maxLineChars, extras } = this.#job;
    const code = codeTextOf(tree, file, content);
    if ('reason' in code) return { file, ...code };
    const candidates = this.#matcher.findCandidates(code, file);
    const found: FileHits[] = [];
    let reader: HitReader | undefined;
    for (const rule of candidates.byRule.keys()) {
      const matches = Atomics.load(stopped, rule) === 0 ? confirm(candidates, rule, file) : [];
      if (matches.length === 0) continue;
      reader ??= new HitReader(file, code, maxLineChars, extras);
      found.push(reader.read(rule, rules[rule] as PlannedRule, matches, Atomics.load(cutoffs, rule) / CUTOFF_SCALE));
    }
    return found;
  }

  /** A rule is stopped only if it is too slow on its own. */
  #confirmAlone(timeouts: Timeout[], ...[candidates, rule, file]: Parameters<Confirm>): Match[] {
    const { code } = candidates;
    let matches: Match[] = [];
    const hasFinished = finishesInTime(() => {
      // An interrupted lexer may be half way through a step, so one is handed on only when the rule is done.
      const { comments } = candidates;
      candidates.comments = this.#matcher.commentsIn(code, extensionOf(file));
      matches = this.#matcher.confirm({ ...candidates, comments }, rule);
      candidates.comments = comments;
    });
    if (hasFinished) return matches;
    Atomics.store(this.#job.stopped, rule, 1);
    const { pattern, offset } = this.#matcher.cursor;
    timeouts.push({ rule, pattern, file, line: code.diskLine(code.positionOf(offset).line) });
    return [];
  }
}
