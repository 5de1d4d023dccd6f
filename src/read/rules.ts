import { isBacked } from '../core/evidence/check.js';
import { formatEvidenceRef, mergeRanges } from '../core/evidence/citation.js';
import { FATES, type Fate } from '../core/evidence/fates.js';
import type { Source } from '../core/evidence/source.js';
import { digest } from '../core/hash.js';
import { omit } from '../core/json.js';
import { LIMITS } from '../core/limits.js';
import { groupBy, remember } from '../core/maps.js';
import { fail } from '../core/problems.js';
import type { Advice, ApiSymbol, Replacement, Rule } from '../core/rules/rule.js';
import type { ModuleAliases } from '../core/run-config.js';
import { recheckRewrites } from '../detect/rewrite-checks.js';
import { type ApiWords, type Language, moduleWords } from './languages/language.js';
import { findLanguage } from './languages/table.js';
import type { AdvisedRewrite, ChangedCalls, NamedApi, Notice, ReadEntry } from './reader.js';

/** One API of a notice. */
interface RetiredApi {
  language: Language;
  source: Source;
  notice: Notice;
  api: NamedApi;
}

/**
 * Makes one rule for each API, so that each is measured and passes or fails on its own. It cites the first notice that
 * says that the API is removed, or else the first that names it. `cited` are the notices that gave a rule.
 */
export function makeRules(entries: readonly ReadEntry[], aliases: ModuleAliases) {
  const all: RetiredApi[] = [];
  for (const { source, notices } of entries)
    for (const [notice, api] of notices.flatMap((one) => one.apis.map((own) => [one, own] as const))) {
      const language = findLanguage(api.symbol);
      if (language) all.push({ language, source, notice, api });
    }
  // The versions tell overloads apart, and may give each its own fate. The writer joins their rules with a guide's.
  const isShown = ({ source }: RetiredApi) => source.format === 'difference';
  const byApi = groupBy(
    all.filter((one) => !isShown(one)),
    ({ language, api }) => `${api.symbol.language} ${language.words(api).key}`,
  );
  const chosen = [
    ...all.filter(isShown),
    ...[...byApi.values()].map((same) => same.find(({ notice }) => notice.fate === 'removed') ?? same[0]),
  ];
  const changed = entries.flatMap(({ source, changedCalls }) => (changedCalls ? { source, ...changedCalls } : []));
  const count = chosen.length + changed.length;
  if (count > LIMITS.rules) {
    const cause = `The sources would give ${count} rules, and the limit is ${LIMITS.rules}`;
    const fix = 'Split the run: give fewer sources, one folder of a package, or --source-version and --target-version';
    fail('LIMIT_EXCEEDED', `${cause}. ${fix}.`);
  }
  const ids = new Set<string>();
  const rules = chosen.map((one) => withRewrite(toRule(one, aliases, ids), one.notice.rewrite));
  for (const one of changed) {
    const language = findLanguage(one.symbols[0]);
    const { shapes, example } = one;
    if (language) rules.push(withRewrite(toCallsRule(one, language, ids), example && { shapes, example }));
  }
  return { rules, cited: new Set(chosen.map(({ notice }) => notice)) };
}

/** The source's own structure states the change; what is left to doubt is which module a name means. */
export const CONFIDENCE = 0.9;

function toRule({ language, source, notice, api }: RetiredApi, aliases: ModuleAliases, taken: Set<string>): Rule {
  const { symbol, others = [] } = api;
  const { fate } = notice;
  const { patterns, ...examples } = language.patterns(api, aliases);
  const { id, name, description } = toWords(language.words(api), symbol, fate, taken);
  return {
    id,
    name,
    description,
    ...FATES[fate],
    confidence: CONFIDENCE,
    fix_strategy: toRecipe(id),
    patterns,
    symbols: [symbol, ...others],
    every_use: true,
    examples,
    evidence_ref: referenceTo(source, notice),
    evidence_hash: source.hash,
    evidence_quote: notice.quote,
    ...withReplacement(source, notice, [symbol, ...others]),
  };
}

/** The id, the name and the description of a rule for every use of an API, whoever read of it. */
export function describeApi(symbol: ApiSymbol, fate: Fate | 'changed') {
  const words = findLanguage(symbol)?.words({ symbol }) ?? moduleWords(symbol);
  return toWords(words, symbol, fate, new Set());
}

function toWords({ id, title, description }: ApiWords, symbol: ApiSymbol, fate: Fate | 'changed', taken: Set<string>) {
  const name = `${title} is ${fate === 'renamed' ? 'renamed or moved' : fate}`;
  return { id: uniqueId(id, symbol, fate, taken), name, description };
}

export function toRecipe(id: string): string {
  return `recipe:${id.toLowerCase().replaceAll('_', '-')}`;
}

/** It is about some calls only, so it has no `every_use`, and no resolver can call a hit true. */
function toCallsRule(changed: ChangedCalls & { source: Source }, language: Language, taken: Set<string>): Rule {
  const { source, symbols, shapes, ranges, quote, advice } = changed;
  const { language: written, module, name } = symbols[0];
  const words = language.words({ symbol: { language: written, module, name } });
  const id = uniqueId(words.id, symbols[0], name === undefined ? 'kind_changed' : 'arguments_changed', taken);
  const use = symbols[0].kind === 'call' ? 'call' : name === undefined ? 'class' : 'use';
  const calls = [...new Set(shapes.map(({ reason }) => reason))].join(', or ');
  return {
    id,
    name: `${words.title} no longer takes a ${use} that ${calls}`,
    description: `A ${use} of ${name === undefined ? module : `${name} of the module "${module}"`} that ${calls}. The new version does not take that.`,
    severity: 'HIGH',
    category: 'BEHAVIOR_CHANGE',
    confidence: CONFIDENCE,
    fix_strategy: toRecipe(id),
    patterns: [],
    shapes: shapes.map((shape) => omit(shape, ['rewrite', 'imports'])),
    symbols,
    ...(advice && { replacement: { advice } }),
    evidence_ref: formatEvidenceRef(source.label, ranges),
    evidence_hash: source.hash,
    evidence_quote: quote,
  };
}

/** The writer would refuse the whole rule for a rewrite that fails on its own example. */
function withRewrite(rule: Rule, advised: AdvisedRewrite | undefined): Rule {
  if (!advised) return rule;
  // The other examples are those of its patterns, and the writer tries a rule's shapes in their place.
  const shaped = { ...rule, shapes: advised.shapes, examples: { rewrites: [advised.example] } };
  return recheckRewrites(shaped, undefined, rule.id).length === 0 ? shaped : rule;
}

/** The rule also cites the lines of its advice. */
function withReplacement(source: Source, notice: Notice, symbols: ApiSymbol[]): Partial<Rule> | undefined {
  const { advised, ranges, alsoCited = [] } = notice;
  if (!advised) return undefined;
  const evidence_ref = referenceTo(source, { ...notice, ranges: mergeRanges([...ranges, ...advised.ranges]) });
  const sources = [source, ...alsoCited.map((one) => one.source)];
  const replacement = backedPartOf(advised.replacement, { evidence_ref, symbols }, sources);
  return replacement && { evidence_ref, replacement };
}

function referenceTo(main: Source, { ranges, alsoCited: further = [] }: Notice): string {
  const bySource = new Map([[main, [...ranges]]]);
  for (const { source, line } of further) remember(bySource, source, () => []).push([line, line]);
  return [...bySource]
    .map(([{ label }, own]) => formatEvidenceRef(label, further.length > 0 ? mergeRanges(own) : own))
    .join('; ');
}

/** An id ends in the fate, so that none is the start of another. The host's flags could not tell such ids apart. */
function uniqueId(words: readonly string[], symbol: ApiSymbol, fate: string, taken: Set<string>): string {
  const stem = words
    .join('_')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .replace(/^_|_$/g, '')
    .slice(-90);
  let id = `${stem}_${fate}`.toUpperCase();
  for (let hash = digest(symbol); taken.has(id); hash = digest(hash))
    id = `${stem}_${hash.slice(0, 6)}_${fate}`.toUpperCase();
  taken.add(id);
  return id;
}

/** The part of a replacement that the cited lines bear out. The writer would refuse the whole rule for any more. */
function backedPartOf(
  replacement: Replacement,
  rule: Pick<Rule, 'evidence_ref' | 'symbols'>,
  sources: readonly Source[],
): Replacement | undefined {
  const holds = (part: Replacement) => isBacked({ ...rule, replacement: part }, sources);
  if (holds(replacement)) return replacement;
  const backed = ({ advice, symbol }: Advice) => [{ advice, ...(symbol && { symbol }) }, { advice }].find(holds);
  const general = backed(replacement);
  if (!general || !replacement.overloads) return general;
  const overloads = replacement.overloads.flatMap((one) => {
    const advised = backed(one);
    return advised ? { parameters: one.parameters, ...advised } : [];
  });
  return overloads.length > 0 ? { ...general, overloads } : undefined;
}
