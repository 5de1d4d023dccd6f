import * as z from 'zod';
import { lastNameOf, partsOf, trimMove } from '../../core/evidence/check.js';
import { citeBoth, formatEvidenceRef } from '../../core/evidence/citation.js';
import { FATES, findFate } from '../../core/evidence/fates.js';
import type { Source } from '../../core/evidence/source.js';
import { isObject, pick } from '../../core/json.js';
import { groupBy } from '../../core/maps.js';
import { type ApiSymbol, CATEGORIES, type Replacement, type Rule } from '../../core/rules/rule.js';
import { hasWord } from '../../core/text.js';
import { CONFIDENCE, describeApi, toRecipe } from '../../read/rules.js';
import { type CitedLine, listOwnRanges, textOfRange } from './citing.js';
import { DETECTOR_FIELDS, hasDetector, lacksExample, proposedExamplesSchema, toDetectors } from './detectors.js';

const namedSchema = z.object({ language: z.string(), module: z.string(), name: z.string().optional() });

/** All that a model may write of a rule. Code derives the rest, and drops other keys. The instructions explain the fields. */
export const proposalSchema = z.object({
  first_line: z.number(),
  last_line: z.number().optional(),
  also_lines: z.array(z.number()).optional(),
  category: z.enum(CATEGORIES),
  symbols: z.array(namedSchema.extend({ keyword: z.string().optional() })).optional(),
  replacement: z.object({ symbol: namedSchema.optional(), advice: z.string().optional() }).optional(),
  version: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  severity: z.enum(['HIGH', 'MEDIUM', 'LOW']).optional(),
  quote: z.string().optional(),
  every_use: z.boolean().optional(),
  ...DETECTOR_FIELDS,
  examples: proposedExamplesSchema.optional(),
});
export type ProposedRule = z.infer<typeof proposalSchema>;

/** Many models write null for what they leave out. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item == null ? [] : [[key, withoutNulls(item)]])),
  );
}

const NO_EXAMPLE = 'It has no example that matches.';

/** The rule to which a proposal only adds a replacement, or shapes for its uses. */
export function findCompleted(proposal: ProposedRule, rules: readonly Rule[]): Rule | undefined {
  const { id, symbols, shapes, keys, patterns } = proposal;
  if (symbols?.length || keys?.length || patterns?.length) return undefined;
  return rules.find((rule) => rule.id === id && (rule.every_use || !shapes?.length));
}

/** What the schema cannot demand, since it depends on the other fields. `completed` is the rule whose id it has. */
export function findGaps(proposal: ProposedRule, completed: Rule | undefined): string[] {
  const { name, symbols = [], every_use = true, replacement } = proposal;
  if (completed && hasDetector(proposal)) return lacksExample(proposal) ? [NO_EXAMPLE] : [];
  if (completed) return replacement ? [] : ['It names a rule that exists, and gives no replacement for it.'];
  if (!hasDetector(proposal))
    return symbols.length > 0 && every_use
      ? []
      : ['It needs patterns, shapes or keys, unless migrated code can no longer use its symbols at all.'];
  return [...(name?.trim() ? [] : ['It has no name.']), ...(lacksExample(proposal) ? [NO_EXAMPLE] : [])];
}

/** Symbols alone give a rule for each API, since each rule is measured and passes or fails alone. */
export function fromProposedRule(
  proposal: ProposedRule,
  source: Source,
  further: readonly CitedLine[],
  completed?: Rule,
): Rule[] {
  const texts = listOwnRanges(proposal).map((range) => textOfRange(source, range));
  const lines = texts[0]?.split('\n') ?? [];
  // The ranges of one reference get sorted, and the lines that state the change are to stay first.
  const evidence_ref = [
    ...listOwnRanges(proposal).map((range) => formatEvidenceRef(source.label, [range])),
    ...further.map(({ label, line }) => formatEvidenceRef(label, [[line, line]])),
  ].join('; ');
  const replacement = toReplacement(
    proposal.replacement,
    texts.join('\n\n'),
    completed?.symbols ?? proposal.symbols ?? [],
  );
  if (completed)
    return [
      {
        ...completed,
        ...(hasDetector(proposal) && pick(toDetectors(proposal, completed.name), 'shapes', 'examples')),
        evidence_ref: citeBoth(completed.evidence_ref, evidence_ref) ?? evidence_ref,
        ...(replacement && { replacement }),
      },
    ];

  const symbols = (proposal.symbols ?? []).map(({ language, module, name, keyword }): ApiSymbol => {
    return { language, module, ...(name && { name }), ...(keyword && { keyword }) };
  });
  const isByName = !hasDetector(proposal);
  const apis = isByName ? [...groupBy(symbols, (one) => [lastNameOf(one), one.keyword].join()).values()] : [symbols];
  const { category } = proposal;
  const rules: Rule[] = [];
  for (const own of apis) {
    const derived = isByName && own[0] ? describeApi(own[0], findFate(category) ?? 'changed') : undefined;
    const written = apis.length === 1 ? proposal : undefined;
    const name = written?.name ?? derived?.name ?? '';
    const id = toId(written?.id ?? derived?.id ?? name);
    const description = written?.description ?? derived?.description;
    // The writer looks for a symbol's name in the heading too, so the lines need not have one.
    const quote = proposal.quote ?? (proposal.patterns?.length ? undefined : pickLine(lines, own));
    rules.push({
      id,
      name,
      ...(description && { description }),
      severity: deriveSeverity(proposal),
      category,
      confidence: CONFIDENCE,
      fix_strategy: toRecipe(id),
      ...toDetectors(isByName ? {} : proposal, name),
      ...(own.length > 0 && { symbols: own, ...((proposal.every_use ?? isByName) && { every_use: true }) }),
      // One name cannot take the place of several.
      ...(replacement && { replacement: written ? replacement : { advice: replacement.advice } }),
      evidence_ref,
      evidence_hash: source.hash,
      ...(quote && { evidence_quote: quote }),
    });
  }
  return rules;
}

function toId(words: string): string {
  const id = words.toUpperCase().replace(/[^A-Z0-9]+/g, '_');
  return id.slice(0, 100).replace(/^_|_$/g, '') || 'RULE';
}

/** A removal and a deprecation have their severities, whoever read them. */
function deriveSeverity({ category, severity }: ProposedRule): Rule['severity'] {
  const fate = findFate(category);
  if (fate === 'removed' || fate === 'deprecated') return FATES[fate].severity;
  return severity ?? (category === 'BEHAVIOR_CHANGE' ? 'MEDIUM' : 'HIGH');
}

function pickLine(lines: readonly string[], symbols: readonly ApiSymbol[]): string | undefined {
  const worded = lines.filter((line) => /[\p{L}\p{N}]{2}/u.test(line));
  return (worded.find((line) => symbols.some((one) => hasWord(line, lastNameOf(one)))) ?? worded[0])?.trim();
}

/** Without advice, that is the sentence which spells most of the symbol and of the old names, and of several such the last. */
function toReplacement(
  proposed: ProposedRule['replacement'],
  cited: string,
  old: readonly ApiSymbol[],
): Replacement | undefined {
  if (!proposed?.symbol) return proposed?.advice ? { advice: proposed.advice } : undefined;
  const { language, module, name } = proposed.symbol;
  const symbol = { language, module, ...(name && { name }) };
  const words = [...new Set([...partsOf(symbol), ...old.map((one) => lastNameOf(trimMove(one, symbol)?.[0] ?? one))])];
  const names = [symbol, ...old.flatMap((one) => trimMove(one, symbol)?.[1] ?? [])].map(lastNameOf);
  const countParts = (sentence: string) =>
    names.some((name) => hasWord(sentence, name)) ? words.filter((part) => hasWord(sentence, part)).length : 0;
  const sentences = cited.split(/(?<=[.!?])\s+(?=[A-Z`[])|\n\s*\n|(?:^|\n)\s*[-*+]\s+/).filter((one) => one.trim());
  const sentence = sentences.toSorted((a, b) => countParts(a) - countParts(b)).at(-1) ?? cited;
  return { advice: proposed.advice ?? sentence.trim(), symbol };
}
