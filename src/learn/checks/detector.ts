import * as z from 'zod';
import { formatEvidenceRef, type LineRange } from '../../core/evidence/citation.js';
import { containsQuote } from '../../core/evidence/quote.js';
import type { Source } from '../../core/evidence/source.js';
import { RECOMMENDED_GATE } from '../../core/gate/policy.js';
import { LIMITS } from '../../core/limits.js';
import type { Rule, WrittenPattern } from '../../core/rules/rule.js';
import { toolsAmong } from '../../core/rules/tool-calls.js';
import { validateRule } from '../../core/rules/validate.js';
import { showValue } from '../../core/shape.js';
import { oneLine } from '../../core/text.js';
import { tryCall, tryExample } from '../../scan/example.js';
import { titleAt } from '../../sources/outline.js';
import type { Detector, Lesson, LessonEvidence, Proposal } from '../lessons/lesson.js';

export interface Trial {
  lesson: Lesson;
  proposal: Proposal;
  detector: Detector;
}

/** A detector as a model gives it. */
export function proposedDetectorSchema(targets: string) {
  return z.object({
    description: z.string().describe('what a true hit is'),
    patterns: z.array(
      z.object({
        pattern: z.string(),
        targets: z.array(z.string()).describe(targets),
        multiline: z.boolean().nullish(),
      }),
    ),
    examples: z.object({
      match: z.array(z.string()),
      no_match: z.array(z.string()).describe('near misses, such as the right way'),
    }),
  });
}

export function toDetector({
  description,
  patterns,
  examples,
}: z.infer<ReturnType<typeof proposedDetectorSchema>>): Detector {
  return {
    description,
    examples,
    patterns: patterns.map(({ pattern, targets, multiline }) => ({
      pattern,
      targets,
      ...(multiline && { multiline }),
    })),
  };
}

/** The evidence that a lesson's detector cites: the one that says most. */
export function citedEvidenceOf({ evidence }: Lesson): LessonEvidence | undefined {
  return evidence.toSorted((a, b) => b.quote.length - a.quote.length)[0];
}

/** The detector as a rule like any other, for the writer, the gate and the seal. */
export function detectorToRule({ lesson, proposal, detector }: Trial, source: Source): Rule {
  const isHook = proposal.target === 'settings-hook';
  const quote = citedEvidenceOf(lesson)?.quote ?? '';
  const range = linesHolding(source.lines, quote);
  const reason = oneLine(proposal.headline).replace(/-{2,}/g, '-');
  return {
    id: lesson.id,
    name: proposal.headline,
    description: detector.description,
    severity: isHook ? 'BLOCKER' : 'HIGH',
    confidence: 0.9,
    fix_strategy: `recipe:${lesson.id}`,
    verification_hint: isHook ? proposal.patch : lesson.rule,
    patterns: detector.patterns.map(({ targets, ...rest }) => ({
      ...rest,
      ...(isHook ? { target_tools: toolsAmong(targets) } : { target_extensions: targets }),
      reason,
    })),
    examples: detector.examples,
    evidence_ref: formatEvidenceRef(source.label, [range]),
    evidence_hash: source.hash,
    evidence_quote: source.lines.slice(range[0] - 1, range[1]).join('\n'),
  };
}

/** What the writer would say of the detector. `text` is the source of the cited evidence. */
export function writerFaults(trial: Trial, text: string): { rule: Rule; faults: string[] } {
  const source: Source = {
    label: 'evidence',
    url: '',
    hash: 'unstored',
    format: 'text',
    official: false,
    lines: text.split('\n'),
  };
  const rule = detectorToRule(trial, source);
  const { problems } = validateRule(rule, 0, {
    sources: () => source,
    titlesFor: () => titleAt,
    minPrecision: RECOMMENDED_GATE.min_precision,
    tryExample,
  });
  return {
    rule,
    faults: problems.map(({ message }) => message.replace(/^rule \S+: /, 'the detector: ').replace(/\.$/, '')),
  };
}

/** A hook that would let through the very call that was refused has missed its point. */
export function unblockedCalls(patterns: readonly WrittenPattern[], { evidence }: Lesson): string[] {
  return evidence.flatMap(({ id, rejected }) =>
    rejected && tryCall(patterns, rejected) !== 'hit'
      ? `the detector does not match the ${rejected.tool} call that was rejected in ${id}, ${showValue(rejected.line)}`
      : [],
  );
}

function linesHolding(lines: readonly string[], quote: string): LineRange {
  const holds = (first: number, last: number) => containsQuote(lines.slice(first - 1, last).join('\n'), quote);
  let [first, last] = [1, 1];
  while (last < lines.length && !holds(1, last)) last++;
  while (first < last && holds(first + 1, last)) first++;
  return [first, Math.min(last, first + LIMITS.citedLines - 1)];
}
