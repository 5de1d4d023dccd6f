/** 1: needs attention. 2: invalid input, nothing written. 3: missing input or environment. */
export type FailureExit = 1 | 2 | 3;

/** Every error code, with the exit code that it leads to. */
export const EXIT_CODES = {
  GATE_BLOCKED: 1,
  SEAL_MISSING: 1,
  SEAL_INVALID: 1,
  SEAL_OUTDATED: 1,
  SIGNATURE_MISSING: 1,
  SIGNATURE_INVALID: 1,
  ARTIFACT_TAMPERED: 1,
  WORKSPACE_DRIFT: 1,
  AGENT_ANSWER_INVALID: 1,
  AGENT_FAILED: 1,
  BUDGET_SPENT: 1,
  TOO_MANY_TASKS: 1,
  NOT_MERGED: 1,
  ENTRIES_UNREAD: 1,

  USAGE: 2,
  JSON_PARSE: 2,
  INPUT_MALFORMED: 2,
  FORMAT_UNSUPPORTED: 2,
  LIMIT_EXCEEDED: 2,
  CONFIG_INVALID: 2,
  CONFIG_MISMATCH: 2,
  RUN_MISMATCH: 2,
  STATE_CORRUPT: 2,
  ALLOWLIST_LOAD_FAILED: 2,
  SOURCE_LABEL_INVALID: 2,
  SOURCE_LABEL_TAKEN: 2,
  RULE_INVALID: 2,
  INVALID_RULE_ID: 2,
  DUPLICATE_RULE_ID: 2,
  PATTERN_COMPILE_ERROR: 2,
  PATTERN_NOT_PORTABLE: 2,
  PATTERN_MATCHES_EMPTY: 2,
  PATTERN_TIMEOUT: 2,
  EXAMPLE_FAILED: 2,
  FORGED_PRECISION: 2,
  FORGED_FIELD: 2,
  THRESHOLD_WEAKENED: 2,
  EVIDENCE_REF_INVALID: 2,
  EVIDENCE_SOURCE_UNKNOWN: 2,
  EVIDENCE_SOURCE_FAILED: 2,
  EVIDENCE_SOURCE_NOT_OFFICIAL: 2,
  EVIDENCE_SOURCE_TAMPERED: 2,
  EVIDENCE_HASH_MISMATCH: 2,
  EVIDENCE_RANGE_INVALID: 2,
  EVIDENCE_QUOTE_NOT_FOUND: 2,
  EVIDENCE_SYMBOL_NOT_FOUND: 2,
  EVIDENCE_REPLACEMENT_NOT_FOUND: 2,
  EVIDENCE_REWRITE_NOT_FOUND: 2,
  EVIDENCE_UNRELATED: 2,
  MANIFEST_TAMPERED: 2,
  MANIFEST_OUTDATED: 2,
  RULE_NOT_IN_MANIFEST: 2,
  INVALID_CONTEXT_LINES: 2,
  SAMPLE_SIZE_BELOW_FLOOR: 2,
  SAMPLE_SIZE_ABOVE_MAX: 2,
  SAMPLE_STALE: 2,
  SAMPLE_TAMPERED: 2,
  WORKSPACE_CHANGED: 2,
  VERDICTS_MISSING: 2,
  VERDICTS_INVALID: 2,
  VERDICTS_STALE: 2,
  PRECISION_COVERAGE_MISSING: 2,
  PRECISION_REPORT_MISMATCH: 2,
  POLICY_WEAKENED: 2,
  LEDGER_CORRUPT: 2,
  LEDGER_MISSING: 2,
  OUTPUT_REFUSED: 2,
  PATH_REFUSED: 2,
  PACKAGE_REFUSED: 2,
  PACKAGE_HASH_MISMATCH: 2,
  MERGE_CONFLICT: 2,
  KEY_INVALID: 2,
  BASELINE_INVALID: 2,
  GIT_REF_UNKNOWN: 2,
  REVIEW_OUTDATED: 2,
  LESSON_UNKNOWN: 2,
  LESSON_NOT_PROPOSED: 2,
  PROPOSAL_OUTDATED: 2,

  INPUT_NOT_FOUND: 3,
  CONFIG_NOT_FOUND: 3,
  PRECISION_REPORT_NOT_FOUND: 3,
  NO_SAMPLE_ARTIFACTS: 3,
  SAMPLE_ARTIFACT_MISSING: 3,
  PACKAGE_NOT_FOUND: 3,
  PACKAGE_NOT_INSTALLED: 3,
  DOWNLOAD_FAILED: 3,
  READ_FAILED: 3,
  WRITE_FAILED: 3,
  RUN_LOCKED: 3,
  SCANNER_UNAVAILABLE: 3,
  RESOLVER_UNAVAILABLE: 3,
  AGENT_UNAVAILABLE: 3,
  GIT_FAILED: 3,
  GH_FAILED: 3,
  EMBEDDING_FAILED: 3,
  NO_TERMINAL: 3,
  INTERNAL: 3,
} as const satisfies Record<string, FailureExit>;

export type ErrorCode = keyof typeof EXIT_CODES;

/** One thing that is wrong. The message says what, where, and how to fix it. */
export interface Problem {
  code: ErrorCode;
  message: string;
}

/** Worth knowing, but no reason to stop. */
export interface Warning {
  code: string;
  message: string;
}

/** Every failure that ruleseal foresees. It carries all the problems found, not only the first. */
export class RulesealError extends Error {
  override readonly name = 'RulesealError';
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[], options?: ErrorOptions) {
    super(problems.map(({ code, message }) => `[${code}] ${message}`).join('\n'), options);
    this.problems = problems;
  }

  has(code: ErrorCode): boolean {
    return this.problems.some((one) => one.code === code);
  }

  get exitCode(): FailureExit {
    return ([3, 2] as const).find((exit) => this.problems.some(({ code }) => EXIT_CODES[code] === exit)) ?? 1;
  }
}

export function problem(code: ErrorCode, message: string): Problem {
  return { code, message };
}

export function fail(code: ErrorCode, message: string, cause?: unknown): never {
  throw new RulesealError([{ code, message }], { cause });
}

export function failOn(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new RulesealError(problems);
}

/** Runs one check of many: what it throws joins `problems`, so that the others still run. */
export function collecting<T>(problems: Problem[], check: () => T): T | undefined {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof RulesealError)) throw error;
    for (const found of error.problems) problems.push(found);
    return undefined;
  }
}

/** Like `map`, but it tries every item, and then throws all that went wrong. */
export function mapOrFail<Item, T>(items: readonly Item[], step: (item: Item) => T): T[] {
  const problems: Problem[] = [];
  const results = items.map((item) => collecting(problems, () => step(item)));
  failOn(problems);
  return results as T[];
}

/** Undefined if it throws. Only for a step whose failure is expected, and where the cause makes no difference. */
export function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : undefined;
}

/** What every function of the API returns, and `--json` prints. */
export interface Result {
  /** False when something needs attention: the command then exits with 1. */
  ok: boolean;
  warnings: Warning[];
}
