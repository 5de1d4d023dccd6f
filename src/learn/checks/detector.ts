import { extname } from 'node:path';
import * as z from 'zod';
import type { AgentContext } from '../../agents/agent.js';
import { DETECTOR_FIELDS, withoutRewrites } from '../../agents/model/detectors.js';
import { formatEvidenceRef } from '../../core/evidence/citation.js';
import { normaliseQuote } from '../../core/evidence/quote.js';
import type { Source } from '../../core/evidence/source.js';
import { RECOMMENDED_GATE } from '../../core/gate/policy.js';
import { h16, sha256 } from '../../core/hash.js';
import type { JudgedHit } from '../../core/precision/score.js';
import { type Problem, problem } from '../../core/problems.js';
import {
  extensionsOf,
  globsSchema,
  normaliseExtensions,
  type Rule,
  ruleSchema,
  type WrittenPattern,
} from '../../core/rules/rule.js';
import { callsExtensionOf, TOOLS, toolsAmong } from '../../core/rules/tool-calls.js';
import { validateRule } from '../../core/rules/validate.js';
import { showValue } from '../../core/shape.js';
import { oneLine } from '../../core/text.js';
import { checkOtherDetectors } from '../../detect/writing.js';
import { tryExamples } from '../../scan/example.js';
import { titleAt } from '../../sources/outline.js';
import { CALL_FORM } from '../hook/call-lines.js';
import { askedCommandsOf, exampleFaults } from '../hook/hook-faults.js';
import { matchCall } from '../hook/match-call.js';
import { countedEvidence, type Detector, isEnforcing, type Lesson, type Trial } from '../lessons/lesson.js';
import { shortQuote, toStoredText } from './evidence.js';

const SHORTEST_BARE_QUOTE = 8;

/** What else a detector must find, or must let through. */
export type DetectorCheck = (rule: Rule) => string[];

/** A detector as a model gives it. */
export const proposedDetectorSchema = z.object({
  description: z.string().describe('what a true hit is'),
  patterns: z.array(
    z.object({
      pattern: z.string(),
      targets: z
        .array(z.string())
        .describe('for a hook Bash, Write or Edit; for code, extensions such as ".ts", or globs'),
      multiline: z.boolean().nullish(),
    }),
  ),
  shapes: DETECTOR_FIELDS.shapes.nullable(),
  keys: DETECTOR_FIELDS.keys.nullable(),
  exclude: z.array(z.string()).nullish(),
  examples: z.object({
    match: z.array(z.string()),
    no_match: z.array(z.string()).describe('near misses, such as the right way'),
  }),
});

export function toDetector(given: z.infer<typeof proposedDetectorSchema>, worded: Omit<Trial, 'detector'>): Detector {
  const { description, patterns, examples, exclude } = given;
  const { shapes, keys } = withoutRewrites({ shapes: given.shapes ?? [], keys: given.keys ?? [] });
  return {
    description,
    examples,
    patterns: patterns.map(({ multiline, ...rest }) => ({ ...rest, ...(multiline && { multiline }) })),
    ...(!isHook(worded) && {
      ...(shapes.length && { shapes }),
      ...(keys.length && { keys }),
      ...(exclude?.length && { exclude }),
    }),
    wording: wordingOf(worded),
  };
}

/** A pattern has either extensions or globs. If a model gives both, the extensions are turned into globs. */
function toCodeTargets(targets: string[]) {
  const isExtension = (target: string) => /^(?:\*?\.)?[\w+-]+$/.test(target.trim());
  if (targets.every(isExtension)) return { target_extensions: targets };
  return { files: targets.map((one) => (isExtension(one) ? `*${normaliseExtensions([one])}` : one)) };
}

export function wordingOf({ lesson, proposal }: Omit<Trial, 'detector'>): string {
  return h16(proposal.headline, proposal.patch, citedBy(lesson).quote);
}

export function isHook({ proposal }: Pick<Trial, 'proposal'>): boolean {
  return proposal.target === 'settings-hook';
}

/**
 * What a lesson's detector cites: the short quote that says most, and the hash of the whole text that it comes from. A
 * manifest holds its cited lines and may go into git, so the source of its run is that quote alone.
 */
export function citedBy(lesson: Lesson): { quote: string; source_hash: string } {
  const counted = countedEvidence(lesson);
  const [cited] = (counted.length > 0 ? counted : lesson.evidence)
    .map(({ quote, source_hash }) => ({ quote: shortQuote(quote, lesson.rule), source_hash }))
    .sort((a, b) => b.quote.length - a.quote.length);
  if (!cited) throw new Error(`${lesson.id} has no evidence`);
  // The writer refuses a very short quote, which could stand anywhere in a guide. This one has been found in its message.
  return normaliseQuote(cited.quote).length < SHORTEST_BARE_QUOTE
    ? { ...cited, quote: `Quoted: ${cited.quote}` }
    : cited;
}

function sourceOf({ lesson }: Trial): Source {
  const { quote } = citedBy(lesson);
  const hash = sha256(toStoredText(quote));
  return { label: 'quote', url: '', hash, format: 'text', official: false, lines: [quote] };
}

/**
 * The detector as a rule like any other, for the writer, the gate and the seal. A hook's examples stay out: they tend
 * to be past calls.
 */
export function toRule(trial: Trial, source = sourceOf(trial)): Rule {
  const { lesson, proposal, detector } = trial;
  const reason = oneLine(proposal.headline).replace(/-{2,}/g, '-');
  return {
    id: lesson.id,
    name: proposal.headline,
    description: detector.description,
    severity: isHook(trial) ? 'BLOCKER' : 'HIGH',
    confidence: 0.9,
    fix_strategy: `recipe:${lesson.id}`,
    // The patch of a proposal from findings is its whole page.
    verification_hint: isEnforcing(proposal.target) ? proposal.patch : lesson.rule,
    patterns: detector.patterns.map(({ targets, ...rest }) => ({
      ...rest,
      ...(isHook(trial) ? { target_tools: toolsAmong(targets) } : toCodeTargets(targets)),
      reason,
    })),
    ...(detector.shapes && { shapes: detector.shapes }),
    ...(detector.keys && { keys: detector.keys }),
    ...(isHook(trial) ? { call_form: CALL_FORM } : { examples: detector.examples }),
    evidence_ref: formatEvidenceRef(source.label, [[1, 1]]),
    evidence_hash: source.hash,
    evidence_quote: source.lines[0],
    quoted_from: citedBy(lesson).source_hash,
  };
}

/** The rule as it is sealed. Its patterns must be known to compile. */
export function toSealedRule(trial: Trial, source: Source): Rule {
  return { ...toRule(trial, source), ...(isHook(trial) && { asks_for: askedCommandsOf(trial) }) };
}

/** The faults that the manifest's writer finds in the detector, or if it finds none, those of `faultsOf`. */
export function detectorFaults(trial: Trial, faultsOf: DetectorCheck): string[] {
  if (!globsSchema.optional().safeParse(trial.detector.exclude).success) return ['exclude must hold relative globs'];
  const check = checkerOf(trial, [], faultsOf);
  return check({ ...toRule(trial), examples: trial.detector.examples }).map(({ message }) =>
    message.replace(/^rule \S+: /, 'the detector: ').replace(/\.$/, ''),
  );
}

/** Checks a detector, or a rewrite of it after `judged` were judged. `writer` is the check of its run, if it has one. */
export function checkerOf(
  trial: Trial,
  judged: readonly JudgedHit[],
  faultsOf: DetectorCheck,
  writer = writerFor(trial),
): AgentContext['checkRule'] {
  const stored = new Set(toRule(trial).patterns.flatMap(extensionsOf));
  return (given) => {
    const rule = ruleSchema.safeParse(given).data;
    const problems = writer(rule && isHook(trial) ? { ...rule, examples: undefined } : given);
    if (!rule || problems.length > 0) return problems;
    const { patterns, examples } = rule;
    const isWider = stored.size > 0 && patterns.flatMap(extensionsOf).some((extension) => !stored.has(extension));
    return [
      ...(isWider ? ['it must keep to the extensions or tools that it had'] : []),
      ...(isHook(trial) ? [...exampleFaults(patterns, examples), ...falseCallsLeft(patterns, judged)] : []),
      ...faultsOf(rule),
    ].map((fault) => problem('EXAMPLE_FAILED', `${fault}.`));
  };
}

function writerFor(trial: Trial): (rule: unknown) => Problem[] {
  const source = sourceOf(trial);
  const checks = {
    sources: () => source,
    titlesFor: () => titleAt,
    minPrecision: RECOMMENDED_GATE.min_precision,
    tryExamples,
    otherDetector: checkOtherDetectors,
  };
  return (rule) => validateRule(rule, 0, checks).problems;
}

/** A new sample might leave out a call that is known to be right, so a rewrite must let each through. */
function falseCallsLeft(patterns: readonly WrittenPattern[], judged: readonly JudgedHit[]): string[] {
  return judged.flatMap(({ verdict, file, line_text }) => {
    const tool = TOOLS.find((one) => callsExtensionOf(one) === extname(file));
    return verdict === 'FALSE_POSITIVE' && tool && matchCall(patterns, { tool, lines: [line_text] }) !== 'miss'
      ? `it still matches ${showValue(line_text)}, which was judged false`
      : [];
  });
}
