import * as z from 'zod';
import type { LineRange } from '../../core/evidence/citation.js';
import type { Source } from '../../core/evidence/source.js';
import type { Rule } from '../../core/rules/rule.js';
import { SUPPORT_INSTRUCTIONS } from '../instructions.js';
import { headingLines, leadInLines, linesIn, numberLines } from './passages.js';
import { withoutNulls } from './proposal.js';
import { type Asker, asked, coverageFaults } from './question.js';
import { findChanges, listCitedAdvice } from './versions.js';

const shown = z.object({
  checks: z.array(z.object({ number: z.number(), supported: z.boolean(), reason: z.string().optional() })),
});

/** Some rules that cite the same lines and differ only in their API. */
export interface Claim {
  rules: readonly Rule[];
  ranges: readonly LineRange[];
  /** It only adds to a rule that exists, so its symbols are not in question. */
  isCompletion?: boolean;
}

const MOST_SETTLED_SYMBOLS = 3;

/** A second reading, which sees only the claims and their cited lines. Gives the claims that it doubts, with its reasons. */
export async function findDoubts(
  source: Source,
  given: readonly Claim[],
  sources: readonly Source[],
  asker: Asker,
): Promise<Map<Claim | undefined, string> | undefined> {
  if (given.length === 0) return new Map();
  const claims = given.map((claim, index) => ({ number: index + 1, ...describeClaim(claim) }));
  const lines = given
    .flatMap(({ ranges }) => ranges)
    .flatMap((range) => [...headingLines(source, range[0]), ...leadInLines(source, range[0]), ...linesIn(range)]);
  // The keys of a claim look like code, and are no names of the library.
  const texts = claims.map((claim) => JSON.stringify(claim).replace(/"\w+":/g, ''));
  const changes = [
    ...findChanges(texts, sources),
    ...listCitedAdvice(
      given.flatMap(({ rules }) => rules),
      source,
      sources,
    ),
  ];
  const input = { text: numberLines(source, lines), claims, ...(changes.length > 0 && { versions_show: changes }) };
  const listNumbers = (list: readonly { number: number }[]) => list.map(({ number }) => number);
  const answer = await asker.ask(
    asked(
      { kind: 'support', instructions: SUPPORT_INSTRUCTIONS, input },
      { shown, parsed: z.preprocess(withoutNulls, shown) },
      ({ checks }) => coverageFaults(listNumbers(checks), listNumbers(claims), 'claim'),
    ),
  );
  const doubted = answer?.checks.filter(({ supported }) => !supported);
  return doubted && new Map(doubted.map(({ number, reason }) => [given[number - 1], reason ?? 'It gave no reason.']));
}

/** Where every use counts, the symbols say all that the name, the description and the examples would. */
function describeClaim({ rules, ranges, isCompletion }: Claim) {
  const [{ name, description, category, examples, every_use, replacement, keys } = {} as Partial<Rule>] = rules;
  const symbols = rules.flatMap((rule) => rule.symbols ?? []).slice(0, isCompletion ? MOST_SETTLED_SYMBOLS : undefined);
  return {
    lines: ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(),
    ...(every_use ? { claim: category } : { claim: name, category, finds: description, such_as: examples?.match }),
    ...(symbols.length > 0 && { symbols, every_use }),
    keys,
    rewrites: examples?.rewrites,
    replacement: replacement?.symbol ? { symbol: replacement.symbol } : replacement,
  };
}
