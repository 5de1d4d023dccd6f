import { lastNameOf, partsOf } from '../../core/evidence/check.js';
import { parseEvidenceRef } from '../../core/evidence/citation.js';
import type { Source } from '../../core/evidence/source.js';
import { groupBy } from '../../core/maps.js';
import type { ApiSymbol, Rule } from '../../core/rules/rule.js';
import { tellChanges } from '../../read/difference/read.js';
import { ADVICE_START } from '../../read/difference/text.js';
import type { ReadingInput } from '../agent.js';

const MOST_SHOWN = 100;
/** Of more APIs with one name, a text means only those whose owner or module it names too. */
const MOST_NAMESAKES = 3;
const CODE = /`[^`\n]+`|"[\w$.]+"|\.[\w$]+|[\w$]+(?=[(=])|\b[A-Za-z][a-z\d]*[A-Z_][\w$]*/g;

/** The changes between the two versions that the texts speak of. */
export function findChanges(texts: readonly string[], sources: readonly Source[]): string[] {
  const changes = sources.flatMap((one) => (one.format === 'difference' ? tellChanges(one) : []));
  return [...new Set(findNamed(texts, changes).map(({ text }) => text))];
}

/** The two versions' advice that those rules cite by itself, beside the lines of their own source. */
export function listCitedAdvice(rules: readonly Rule[], own: Source, sources: readonly Source[]): string[] {
  const cited = rules.flatMap(({ evidence_ref }) => parseEvidenceRef(evidence_ref) ?? []);
  const texts = cited.flatMap(({ label, ranges }) => {
    const source = sources.find((one) => one !== own && one.label === label && one.format === 'difference');
    return ranges.flatMap(([first]) => source?.lines[first - 1] ?? []);
  });
  return [...new Set(texts)].filter((text) => text.startsWith(ADVICE_START)).map((text) => text.trim());
}

export function listVersionRules({ sources, rules }: ReadingInput): Rule[] {
  const differences = sources.flatMap(({ format, hash }) => (format === 'difference' ? hash : []));
  return rules.filter(({ evidence_hash }) => differences.includes(evidence_hash));
}

export function findVersionRules(texts: readonly string[], input: ReadingInput): Rule[] {
  return findNamed(texts, listVersionRules(input));
}

/**
 * Those whose name a text spells as code, or in any way if the package itself exports it. A guide seldom says which type
 * declares a member, or whose an option is. If they are too many, rare names that are no plain words come first.
 */
function findNamed<Item extends { symbols?: readonly ApiSymbol[] | undefined }>(
  texts: readonly string[],
  items: readonly Item[],
): Item[] {
  const named = items.flatMap((item) => (item.symbols ?? []).map((symbol) => ({ item, symbol })));
  const byName = groupBy(named, ({ symbol }) => symbol.keyword ?? lastNameOf(symbol));
  const scores = new Map<Item, number>();
  for (const text of named.length > 0 ? texts : []) {
    const words = new Set(text.match(/[\w$]+/g));
    const code = new Set(
      text
        .match(CODE)
        ?.join(' ')
        .match(/[\w$]+/g),
    );
    for (const name of words) {
      const namesakes = byName.get(name) ?? [];
      const rivals = new Set(namesakes.map(({ item }) => item)).size;
      for (const { item, symbol } of namesakes) {
        const path = [...partsOf(symbol), ...(symbol.keyword ? [symbol.keyword] : [])];
        const isTopExport = symbol.name === name && !/[./]/.test(symbol.module.replace(/^@[^/]*\//, ''));
        if (!(code.has(name) || isTopExport) || (rivals > MOST_NAMESAKES && !words.has(path.at(-2) ?? name))) continue;
        const score =
          Number(/[A-Z_]/.test(name)) + 1 / rivals + path.filter((part) => words.has(part)).length / path.length;
        scores.set(item, Math.max(scores.get(item) ?? 0, score));
      }
    }
  }
  return [...scores]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_SHOWN)
    .map(([item]) => item);
}
