import { checkEvidence, type RuleEvidence, type SourceLookup, type TitleLookup } from '../evidence/check.js';
import type { Citation } from '../evidence/citation.js';
import { isObject, type JsonObject } from '../json.js';
import { collecting, type ErrorCode, type Problem, problem, type Warning } from '../problems.js';
import { checkShape, showValue } from '../shape.js';
import { checkPastedText } from './host-comment.js';
import { findForgedFields } from './input.js';
import { type CompiledPattern, compilePattern } from './pattern.js';
import {
  type DetectorPattern,
  detectorOf,
  normaliseExtensions,
  type Pattern,
  patternSchema,
  type Rule,
  ruleSchema,
  type WrittenPattern,
  withNormalExtensions,
} from './rule.js';

export interface RuleChecks {
  sources: SourceLookup;
  titlesFor(candidate: unknown): TitleLookup;
  minPrecision: number;
  /** Whether the JADE orchestrator will flag the hits. */
  isHosted?: boolean;
  /** The scanner's own matcher, which the core cannot run itself because it needs a clock. */
  tryExamples(trials: readonly ExampleTrial[]): ExampleResult[][];
  onRule?(index: number): void;
  /** The table of `detect/`, which lies above the core. Without it, a rule can have only patterns. */
  otherDetector?(candidate: JsonObject, where: string): OtherDetector | undefined;
  /** Runs a rule's rewrites on its examples, and holds them against the cited lines if those are known. */
  checkRewrites?(rule: Partial<Rule>, citations: readonly Citation[] | undefined, where: string): Problem[];
  /** Adds the patterns that follow from a rule's symbols, if it needs them. */
  complete?(candidate: unknown): unknown;
}

export type ExampleResult = 'hit' | 'miss' | 'timeout';

export interface ExampleTrial {
  detector: DetectorPattern[];
  texts: readonly string[];
}

/** What finds a rule's hits in place of its patterns. */
export interface OtherDetector {
  kind: string;
  /** Those that pick its files. */
  patterns: WrittenPattern[];
  tryExample(example: string): ExampleResult;
}

export interface AcceptedRule {
  rule: Rule;
  evidence: RuleEvidence;
}

export interface RuleOutcome {
  /** Set when there are no problems. */
  accepted?: AcceptedRule;
  problems: Problem[];
}

export function validateRules(candidates: readonly unknown[], checks: RuleChecks) {
  const outcomes = validateEach(candidates, checks);
  const accepted = outcomes.flatMap((outcome) => outcome.accepted ?? []);
  const ids = candidates.flatMap((candidate) => idOf(candidate) ?? []);
  const problems = [...outcomes.flatMap((outcome) => outcome.problems), ...findDuplicateIds(ids)];
  return { accepted, problems, warnings: findPrefixIds(ids) };
}

export function validateRule(given: unknown, index: number, checks: RuleChecks): RuleOutcome {
  return validateEach([given], checks, index)[0] as RuleOutcome;
}

/** The examples of all are tried together, which is several times as quick. `first` is the index of the first rule. */
export function validateEach(candidates: readonly unknown[], checks: RuleChecks, first = 0): RuleOutcome[] {
  const examined = candidates.map((candidate, index) => examine(candidate, first + index, checks));
  const results = checks.tryExamples(
    examined.map(({ detector = [], untried = [] }) => ({ detector, texts: untried.map(({ text }) => text) })),
  );
  return examined.map(({ accepted, problems, untried = [] }, index) => {
    const failed = judgeExamples(untried, results[index] ?? []);
    return accepted && failed.length === 0 ? { accepted, problems } : { problems: [...problems, ...failed] };
  });
}

/** All checks but that of the patterns' examples. */
interface Examined extends RuleOutcome {
  detector?: DetectorPattern[];
  untried?: Example[];
}

/** Each check runs on the fields that it needs, so one wrong field does not hide the faults of the others. */
function examine(given: unknown, index: number, checks: RuleChecks): Examined {
  checks.onRule?.(index);
  const candidate = checks.complete?.(given) ?? given;
  const where = `rule ${idOf(candidate) ?? `number ${index + 1}`}`;
  const { value, issues } = checkShape(ruleSchema, candidate);
  const problems = findForgedFields(candidate, where);
  const refuse = (why: string, code: ErrorCode = 'RULE_INVALID') => problems.push(problem(code, `${where}: ${why}.`));
  for (const { path, text } of issues) refuse(text, path[0] === 'id' ? 'INVALID_RULE_ID' : undefined);
  if (!isObject(candidate)) return { problems };

  const broken = new Set(issues.map(({ path }) => path[0]));
  const sound: Partial<Rule> = Object.fromEntries(Object.entries(candidate).filter(([key]) => !broken.has(key)));
  const before = problems.length;
  const offered = collecting(problems, () => checks.otherDetector?.(candidate, where));
  // The host applies only patterns, so under its config those are what must be measured.
  const other = checks.isHosted ? undefined : offered;
  const isKnown = problems.length === before;
  if (isKnown && !other && !broken.has('patterns') && !sound.patterns?.length)
    refuse(`patterns is missing or empty. Give at least one${offered ? ', as the host applies nothing else' : ''}`);
  const own = compileAll(candidate.patterns, `${where}: patterns`, problems);
  const compiled = other ? compileAll(other.patterns, `${where}: ${other.kind}`, problems) : isKnown ? own : undefined;
  if (sound.match_pattern)
    collecting(problems, () => compilePattern(sound.match_pattern ?? '', false, `${where}: match_pattern`));
  const { id = '', patterns: written = [] } = sound;
  if (checks.isHosted) problems.push(...refuseGlobs(written, where), ...checkPastedText(id, written, where));
  else
    for (const [index, { reason, target_extensions = [] }] of written.entries())
      if (reason.includes('--') && normaliseExtensions(target_extensions).includes('.xml'))
        refuse(`patterns[${index}].reason goes into an XML comment. Remove its "--"`);
  const examples = compiled && (other || sound.patterns) ? listExamples(sound.examples, where) : [];
  const results = other && examples.map(({ text }) => other.tryExample(text));
  if (results) problems.push(...judgeExamples(examples, results));
  const trial = !results && { detector: detectorOf(written), untried: examples };
  if (sound.every_use && !broken.has('symbols') && !sound.symbols?.length)
    refuse('every_use is about its symbols, and it has none. Add symbols, or remove every_use');
  problems.push(...checkThreshold(sound.min_pattern_precision, checks.minPrecision, where));
  const evidence = collecting(problems, () =>
    checkEvidence(sound, compiled, checks.sources, checks.titlesFor(given), where),
  );
  const kind = other && { detector_kind: other.kind };
  if (compiled && (other || sound.patterns) && !broken.has('examples'))
    problems.push(...(checks.checkRewrites?.({ ...sound, ...kind }, evidence?.citations, where) ?? []));
  if (!value || !evidence || problems.length > 0) return { problems, ...trial };

  // Built from the candidate and not from zod's copy, to keep the writer's order of keys.
  const rule = { ...candidate, ...value, patterns: withNormalExtensions(written), ...kind };
  return { accepted: { rule, evidence }, problems, ...trial };
}

function idOf(candidate: unknown): string | undefined {
  return isObject(candidate) && typeof candidate.id === 'string' && candidate.id !== '' ? candidate.id : undefined;
}

function compileAll(patterns: unknown, where: string, problems: Problem[]): CompiledPattern[] | undefined {
  if (!Array.isArray(patterns) || patterns.length === 0) return undefined;
  const compiled = patterns.map((entry: unknown, index) => {
    if (!isObject(entry) || !patternSchema.shape.pattern.safeParse(entry.pattern).success) return undefined;
    const place = `${where}[${index}]`;
    return collecting(problems, () => compilePattern(String(entry.pattern), entry.multiline === true, place));
  });
  return compiled.every((pattern) => pattern !== undefined) ? compiled : undefined;
}

/** The host picks files by their extension alone. */
export function refuseGlobs(patterns: readonly Pattern[], where: string): Problem[] {
  const why = 'has files, and the host takes no globs. Give target_extensions.';
  return detectorOf(patterns).flatMap(({ files }, index) =>
    files ? problem('RULE_INVALID', `${where}: patterns[${index}] ${why}`) : [],
  );
}

interface Example {
  text: string;
  wanted: ExampleResult;
  where: string;
}

function listExamples(examples: Rule['examples'], where: string): Example[] {
  return (['match', 'no_match'] as const).flatMap((list) =>
    (examples?.[list] ?? []).map((text, index): Example => {
      return { text, wanted: list === 'match' ? 'hit' : 'miss', where: `${where}: examples.${list}[${index}]` };
    }),
  );
}

function judgeExamples(examples: readonly Example[], results: readonly ExampleResult[]): Problem[] {
  return examples.flatMap(({ text, wanted, where }, at) => {
    const result = results[at];
    if (result === wanted) return [];
    const place = `${where} ${showValue(text)}`;
    if (result === 'timeout')
      return problem('PATTERN_TIMEOUT', `${place} makes a pattern run out of time. Remove its nested repetition.`);
    const fault = result === 'hit' ? 'is matched' : 'is matched by no pattern';
    return problem('EXAMPLE_FAILED', `${place} ${fault}. Correct the pattern or the example.`);
  });
}

export function checkThreshold(own: number | undefined, run: number, where: string): Problem[] {
  if (own === undefined || own >= run) return [];
  const cause = `${where}: min_pattern_precision ${own} is below the run's min_precision ${run}`;
  return [problem('THRESHOLD_WEAKENED', `${cause}. A rule may only raise the threshold; raise or remove it.`)];
}

/** Ids name files, and some file systems ignore case. */
function findDuplicateIds(ids: readonly string[]): Problem[] {
  const seen = new Map<string, string>();
  return ids.flatMap((id) => {
    const first = seen.get(id.toLowerCase());
    seen.set(id.toLowerCase(), id);
    if (first === undefined) return [];
    const clash = first === id ? 'is used more than once' : `differs from ${first} only in case`;
    return problem('DUPLICATE_RULE_ID', `rule ${id}: the id ${clash}. Give each rule its own id.`);
  });
}

function findPrefixIds(ids: readonly string[]): Warning[] {
  return ids.toSorted().flatMap((id, index, sorted) => {
    const next = sorted[index + 1];
    if (!next?.startsWith(id) || next === id) return [];
    const message = `rule ${id}: its id is the start of ${next}. A search for the one, in comments or in logs, also finds the other; rename one.`;
    return { code: 'RULE_ID_PREFIX', message };
  });
}
