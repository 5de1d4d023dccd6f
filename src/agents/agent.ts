import type { AnyKind } from '../core/agent-names.js';
import type { Entry, RecordedEntry } from '../core/evidence/entry.js';
import type { RejectedCandidate } from '../core/evidence/evidence-map.js';
import type { Source } from '../core/evidence/source.js';
import type { JsonObject } from '../core/json.js';
import type { RewritePrecision } from '../core/precision/edits.js';
import type { SampledHit } from '../core/precision/sample.js';
import type { JudgedHit } from '../core/precision/score.js';
import type { Control, Verdict } from '../core/precision/verdicts.js';
import type { Problem } from '../core/problems.js';
import type { Rule } from '../core/rules/rule.js';
import type { AgentOptions } from '../core/run-config.js';
import type { Tree } from '../scan/walk.js';

/** A model that does the work which `builtin` leaves. Undefined means that an answer will come later. */
export interface Agent {
  /** The name that its rules and verdicts record. */
  nameFor(kind: AnyKind): string;
  read(input: ReadingInput): Promise<Extraction>;
  judge(input: JudgeInput): Promise<Judgement | undefined>;
  rewrite(input: RewriteInput): Promise<Rewrite | undefined>;
}

export interface Usage {
  requests: number;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
}

export interface AnswerStore {
  get(key: string): unknown;
  put(key: string, value: JsonObject): void;
}

export interface AgentContext {
  workspace(): Tree;
  answers: AnswerStore;
  /** What the writer would say of a rule. */
  checkRule(rule: unknown): Problem[];
}

/** What a way of reaching a model needs. */
export interface TransportContext {
  cwd: string;
  settings: AgentOptions & { batch?: boolean | undefined; tokenBudget?: number | undefined };
  answers: AnswerStore;
  progress(message: string, transient?: boolean): void;
  /** Whether the tasks that wait are still sent after one of this kind has failed. By default they are not. */
  outlastsFailures?: (kind: AnyKind) => boolean;
}

/** Like `Promise.all`, but a failure waits for the tasks that are under way, so that their answers are stored. */
export async function settleAll<T>(tasks: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}

export interface ReadingInput {
  source_version: string;
  target_version: string;
  sources: readonly Source[];
  /** All entries, with their outcomes so far. */
  entries: readonly RecordedEntry[];
  /** The entries to read, the most pressing first. */
  unread: readonly RecordedEntry[];
  /** The rules that the run has. */
  rules: readonly Rule[];
  /** Those that `builtin` wrote from a guide, which a model may complete or contest. */
  builtinIds: readonly string[];
  /** The host applies only patterns. */
  isHosted?: boolean;
}

export interface Extraction {
  /** Untrusted: the writer checks each one, and says what is wrong with it. */
  rules: unknown[];
  rejected_candidates: RejectedCandidate[];
  /** By its id, what is to take the place of a rule of `builtin`'s. */
  amended?: ReadonlyMap<string, unknown>;
  /** Why some rules of `builtin`'s are wrong. */
  overruled?: RejectedCandidate[];
  /** By its id, why a rule that was contested stays. */
  upheld?: ReadonlyMap<string, string>;
  /** What became of each entry. One whose answer will come later is missing. */
  entries: Entry[];
  /** Those of the rejected candidates for which the model gave a rule. */
  dropped?: RejectedCandidate[];
  /** For each part of the reading, how far it has got. */
  underway?: Underway[];
}

/** The rules that a model has given for one part of a source. */
export interface Underway {
  accepted: number;
  /** Those that wait for their second reading. */
  unchecked: number;
  refusals: RejectedCandidate[];
}

export type HitToJudge = Pick<
  SampledHit,
  'hit_id' | 'file' | 'line' | 'match_text' | 'line_text' | 'context_before' | 'context_after'
> &
  Partial<Pick<SampledHit, 'match_span' | 'edit'>>;

export interface KnownHit {
  hit: HitToJudge;
  isTrue: boolean;
  /** It is its edit that is known to be wrong. */
  isSpoiled?: boolean;
}

export interface JudgeInput {
  rule: Rule;
  hits: readonly HitToJudge[];
  /** Hits that a resolver has decided. Some are mixed in, to check the judge. */
  known: readonly KnownHit[];
}

export interface Judgement {
  /** Exactly one for each hit. */
  verdicts: Verdict[];
  controls: Control[];
}

export interface RewriteInput {
  rule: Rule;
  why: string;
  hits: readonly JudgedHit[];
  /** Some uses that it does not find. */
  missed: readonly string[];
  /** The detector hashes of its revisions so far. */
  triedDetectors: readonly string[];
  /** The lines that it cites. */
  cited?: readonly string[] | undefined;
  /** Set if the rule finds the right code, and its rewrite is what must be mended. */
  wrongEdits?: RewritePrecision['counterexamples'] | undefined;
  /** The hashes of its rewrites so far. */
  triedRewrites?: readonly string[] | undefined;
}

/** Without a rule, the writer of the patterns has given up. */
export interface Rewrite {
  rule?: Rule | undefined;
  reason: string;
}
