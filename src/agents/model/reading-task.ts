import * as z from 'zod';
import { type RecordedEntry, whatIsLeft } from '../../core/evidence/entry.js';
import type { Source } from '../../core/evidence/source.js';
import type { Rule } from '../../core/rules/rule.js';
import { clip, oneLine } from '../../core/text.js';
import { listRewrites } from '../../detect/rewrites.js';
import type { ReadingInput } from '../agent.js';
import { DETECTOR_INSTRUCTIONS, HOSTED_INSTRUCTIONS } from '../detector-instructions.js';
import {
  DIFFERENCE_INSTRUCTIONS,
  EXTRACT_INSTRUCTIONS,
  PRESENT_RULES_INSTRUCTIONS,
  REPAIR_INSTRUCTIONS,
  VERSIONS_INSTRUCTIONS,
} from '../instructions.js';
import { needsAnswer, showText } from './assignments.js';
import { textOfRange } from './citing.js';
import { proposalSchema, withoutNulls } from './proposal.js';
import { asked } from './question.js';
import { findChanges, findVersionRules } from './versions.js';

const skipSchema = z.object({ lines: z.array(z.number()), reason: z.string() });
const contestedSchema = z.array(z.object({ id: z.string(), reason: z.string() }));
const schemas = {
  shown: z.object({ rules: z.array(proposalSchema), skipped: z.array(skipSchema), contested: contestedSchema }),
  /** Rules are parsed one by one, so that a bad one costs only itself. */
  parsed: z.preprocess(
    withoutNulls,
    z.object({
      rules: z.array(z.unknown()),
      skipped: z
        .array(
          z.union([
            skipSchema,
            z
              .object({ line: z.number(), reason: z.string() })
              .transform(({ line, reason }) => ({ lines: [line], reason })),
          ]),
        )
        .default([]),
      contested: contestedSchema.default([]),
    }),
  ),
};

/** What was wrong with the last answer. */
export interface Repairs {
  refused: { rule: unknown; errors: string[] }[];
  left_out: readonly RecordedEntry[];
  round: number;
}

/** The task to read some entries, or to mend the answer for them. */
export function toReadingTask(
  source: Source,
  entries: readonly RecordedEntry[],
  input: ReadingInput,
  repairs?: Repairs,
) {
  const { source_version, target_version } = input;
  const describe = (entry: RecordedEntry) => {
    return { first_line: entry.lines[0], last_line: entry.lines[1], unread_because: whatIsLeft(entry) };
  };
  const texts = entries.map(({ heading, lines }) => `${heading}\n${textOfRange(source, lines)}`);
  const isDifference = source.format === 'difference';
  const guide = isDifference ? [] : texts;
  const gists = [
    ...findVersionRules(guide, input).map((rule) => [rule.id, tell(rule)]),
    ...[...rulesOn(entries, input)].map(([id, { rule, entry }]) => [id, `${entry.lines[0]}: ${tell(rule)}`]),
  ];
  const changes = findChanges(guide, input.sources);
  const task = {
    source_version,
    target_version,
    source: source.url,
    text: showText(source, entries, input.entries),
    ...(entries.some((entry) => !entry.passage || needsAnswer(entry)) && {
      entries: entries.filter(needsAnswer).map(describe),
    }),
    ...(gists.length > 0 && { has_rules: Object.fromEntries(gists) }),
    ...(changes.length > 0 && { versions_show: changes }),
    ...(repairs && { ...repairs, left_out: repairs.left_out.map(describe) }),
  };
  const instructions = [
    EXTRACT_INSTRUCTIONS,
    input.isHosted ? HOSTED_INSTRUCTIONS : DETECTOR_INSTRUCTIONS,
    isDifference && DIFFERENCE_INSTRUCTIONS,
    gists.length > 0 && PRESENT_RULES_INSTRUCTIONS,
    changes.length > 0 && VERSIONS_INSTRUCTIONS,
    repairs && REPAIR_INSTRUCTIONS,
  ];
  return asked({ kind: 'extract', instructions: instructions.filter(Boolean).join('\n\n'), input: task }, schemas);
}

/** By id, the rules that those entries have so far. */
export function rulesOn(entries: readonly RecordedEntry[], input: ReadingInput) {
  const byId = new Map(input.rules.map((rule) => [rule.id, rule]));
  return new Map(
    entries.flatMap((entry) =>
      entry.rules.flatMap((id) => {
        const rule = byId.get(id);
        return rule ? [[id, { rule, entry }] as const] : [];
      }),
    ),
  );
}

const LONGEST_ADVICE = 100;

function tell(rule: Rule): string {
  const { name, replacement } = rule;
  const successor =
    replacement?.symbol && [replacement.symbol.module, replacement.symbol.name].filter(Boolean).join('.');
  if (listRewrites(rule).some(Boolean)) return `${name} (has a rewrite)`;
  const instead = successor ?? (replacement && clip(oneLine(replacement.advice), LONGEST_ADVICE));
  return instead ? `${name} -> ${instead}` : name;
}
