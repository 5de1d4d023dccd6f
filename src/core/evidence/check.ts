import { LIMITS } from '../limits.js';
import { oncePer } from '../maps.js';
import { collecting, fail, failOn, type Problem, problem, RulesealError } from '../problems.js';
import type { CompiledPattern } from '../rules/pattern.js';
import { namesOf, spellingsOf } from '../rules/pattern-analysis.js';
import { type ApiSymbol, type Rule, replacementOf } from '../rules/rule.js';
import { showValue } from '../shape.js';
import { hasWord, listSome } from '../text.js';
import { type Citation, type EvidenceReference, formatRange, mergeRanges, parseEvidenceRef } from './citation.js';
import { containsQuote, normaliseQuote } from './quote.js';
import type { Source } from './source.js';

/** Gives the source with that label, or the reason why it cannot be cited. */
export type SourceLookup = (label: string) => Source | Problem;

/** The title of the heading that a line of a source stands under. */
export type TitleLookup = (source: Source, line: number) => string | null;

export interface RuleEvidence {
  citations: Citation[];
  /** Whether a name from the rule's patterns stands in the cited lines. */
  anchored: boolean;
}

/** A shorter quote stands in too many places to tie a rule to one of them. */
const SHORTEST_TYING_QUOTE = 8;

/** Words that a pattern needs for its syntax and that any prose contains too. */
export const SYNTAX_WORDS = new Set(
  `and are class const def else extends for from function has import let new node not public require return static the
   this use var void was with`.split(/\s+/),
);

/** Checks as much of a rule's evidence as its sound fields allow, and throws all that is wrong. */
export function checkEvidence(
  rule: Partial<Rule>,
  patterns: readonly CompiledPattern[] | undefined,
  sources: SourceLookup,
  titles: TitleLookup,
  where: string,
): RuleEvidence | undefined {
  if (rule.evidence_ref === undefined) return undefined;
  const references = parseEvidenceRef(rule.evidence_ref);
  if (!references) {
    const cause = `${where}: evidence_ref ${showValue(rule.evidence_ref)} names no lines of a source`;
    fail('EVIDENCE_REF_INVALID', `${cause}. Write it as "<label>::lines 12-15".`);
  }
  const citations = references.flatMap((reference) => cite(reference, sources, titles, where));
  const quotes = [rule.evidence_quote, ...references.map(({ quote }) => quote)].filter((quote) => quote !== undefined);
  const names = patterns && distinctiveNames(patterns);
  const cited = citations.map(({ text }) => unescapeMarkdown(text)).join('\n');
  const anchored = names?.some(({ name, ignoreCase }) => hasWord(cited, name, ignoreCase)) ?? false;
  const tied =
    anchored ||
    isSpelledNearly(patterns ?? [], joinCited(citations)) ||
    quotes.some((quote) => normaliseQuote(quote).length >= SHORTEST_TYING_QUOTE);
  failOn([
    ...checkHash(rule.evidence_hash, citations, where),
    ...checkExtent(citations, where),
    ...quotes.flatMap((quote) => checkQuote(quote, citations, where)),
    ...(rule.symbols ?? []).flatMap((symbol) =>
      checkSymbol(trimMove(symbol, replacementOf(rule)?.symbol)?.[0] ?? symbol, rule, citations, where),
    ),
    ...checkReplacement(rule, citations, where),
    ...(names && !tied ? [unrelated(names, where)] : []),
  ]);
  return { citations, anchored };
}

/** Whether a rule's replacement would pass, with the lines that the rule cites for it. */
export function isBacked(rule: Partial<Rule>, sources: readonly Source[]): boolean {
  const lookUp = (label: string) =>
    sources.find((one) => one.label === label) ??
    problem('EVIDENCE_REF_INVALID', `no source has the label "${label}".`);
  const problems: Problem[] = [];
  collecting(problems, () => checkEvidence(rule, undefined, lookUp, () => null, 'the rule'));
  return problems.length === 0;
}

function cite(reference: EvidenceReference, sources: SourceLookup, titles: TitleLookup, where: string): Citation[] {
  const { label, ranges } = reference;
  const source = sources(label);
  if ('code' in source) throw new RulesealError([{ ...source, message: `${where}: ${source.message}` }]);
  const missing = ranges.find(([first, last]) => first < 1 || last < first || last > source.lines.length);
  if (missing) {
    const cause = `${where}: "${label}" has lines 1-${source.lines.length}, and the rule cites ${formatRange(missing)}`;
    fail('EVIDENCE_RANGE_INVALID', `${cause}. Cite lines of the stored text, lowest first.`);
  }
  return mergeRanges(ranges).map(([first, last]) => ({
    source_label: label,
    source_url: source.url,
    source_hash: source.hash,
    first_line: first,
    last_line: last,
    heading: titles(source, first),
    text: source.lines.slice(first - 1, last).join('\n'),
  }));
}

function checkHash(given: string | undefined, [first]: readonly Citation[], where: string): Problem[] {
  if (given === undefined || !first || given === first.source_hash) return [];
  const cause = `${where}: evidence_hash is not the hash of "${first.source_label}", which is ${first.source_hash}`;
  return [problem('EVIDENCE_HASH_MISMATCH', `${cause}. Read the cited lines again, then copy that content_hash.`)];
}

function checkExtent(citations: readonly Citation[], where: string): Problem[] {
  const lines = citations.reduce((sum, { first_line, last_line }) => sum + last_line - first_line + 1, 0);
  if (lines <= LIMITS.citedLines) return [];
  const cause = `${where}: it cites ${lines} lines, and the limit is ${LIMITS.citedLines}`;
  return [problem('EVIDENCE_RANGE_INVALID', `${cause}. Cite only the lines that state the change.`)];
}

function checkQuote(quote: string, citations: readonly Citation[], where: string): Problem[] {
  if (citations.some(({ text }) => containsQuote(text, quote))) return [];
  const cause = `${where}: the quote ${showValue(quote)} does not stand in ${placeOf(citations)}`;
  return [problem('EVIDENCE_QUOTE_NOT_FOUND', `${cause}. Copy the words exactly, from within one cited range.`)];
}

function checkSymbol(symbol: ApiSymbol, rule: Partial<Rule>, citations: readonly Citation[], where: string): Problem[] {
  const cited = joinCited(citations);
  // Where symbols only narrow a shape, the lines may name a type that is called after one, as `DialProps` is after `Dial`.
  const isNarrowing = rule.shapes !== undefined && !rule.every_use;
  const stems = isNarrowing ? cited.replace(/(?<=[a-z\d])[A-Z][a-z]+\b/g, '') : '';
  const name = [lastNameOf(symbol), symbol.keyword].find(
    (word) => word !== undefined && !hasWord(cited, word) && !hasWord(stems, word),
  );
  if (name === undefined) return [];
  const cause = `${where}: the symbol name "${name}" stands neither in ${placeOf(citations)} nor in their heading`;
  const fix =
    'Also cite a line that names it, or correct the symbol. A rule with shapes or patterns may leave its symbols out';
  return [problem('EVIDENCE_SYMBOL_NOT_FOUND', `${cause}. ${fix}.`)];
}

/** What a fix would write comes from the source too: the name from the advice, and its module from there or from the rule's own symbols. */
function checkReplacement(rule: Partial<Rule>, citations: readonly Citation[], where: string): Problem[] {
  const replacement = replacementOf(rule);
  const notFound = (cause: string, fix: string) =>
    problem('EVIDENCE_REPLACEMENT_NOT_FOUND', `${where}: ${cause}. ${fix}.`);
  const cited = joinCited(citations);
  const known = new Set((rule.symbols ?? []).flatMap(partsOf));
  return (replacement ? [replacement, ...(replacement.overloads ?? [])] : []).flatMap(({ advice, symbol }) => {
    if (!citations.some(({ text }) => containsQuote(text, advice))) {
      const cause = `the advice ${showValue(advice)} does not stand in ${placeOf(citations)}`;
      return notFound(cause, 'Copy the words exactly, from within one cited range');
    }
    const fix = 'Quote the words that name it, or leave replacement.symbol out';
    if (!symbol) return [];
    // A name that stays as it is needs only its new home in the advice: "It is now available from `kit.tools`".
    const isKept = rule.symbols?.some((own) => lastNameOf(own) === lastNameOf(symbol));
    const moved = (rule.symbols ?? []).flatMap((own) => trimMove(own, symbol)?.[1] ?? []);
    const spellings = [symbol, ...moved, ...(isKept ? [{ ...symbol, name: undefined }] : [])].map(lastNameOf);
    if (!spellings.some((word) => hasWord(normaliseQuote(advice), word)))
      return notFound(`the replacement "${lastNameOf(symbol)}" does not stand in its advice`, fix);
    if (!(symbol.name === undefined || NAME.test(symbol.name)) || !MODULE.test(symbol.module))
      return problem(
        'RULE_INVALID',
        `${where}: replacement.symbol must be a plain name in a plain module. Correct it.`,
      );
    const invented = partsOf(symbol).find((part) => !known.has(part) && !HOMES.has(part) && !hasWord(cited, part));
    if (invented === undefined) return [];
    const cause = `"${invented}" of the replacement does not stand in ${placeOf(citations)}`;
    return notFound(cause, 'Also cite a line that names it, or leave replacement.symbol out');
  });
}

const NAME = /^[\p{L}_$][\p{L}\p{N}_$]*(?:\.[\p{L}_$][\p{L}\p{N}_$]*)*$/u;
const MODULE = /^[\p{L}\p{N}_@$][\p{L}\p{N}_@$./:-]*$/u;
/** Modules that code does not spell, so a guide need not either. */
export const HOMES = new Set(['globalThis', 'builtins', 'node', 'java', 'lang']);

export function partsOf({ module, name = '' }: ApiSymbol): string[] {
  return `${module}.${name}`.split(/[./:@]/).filter(Boolean);
}

/**
 * A Java package and its new place, without the parts at their ends that stay. A guide that moves `old` to `fresh` need
 * not list `old.mail`. Undefined if the two are no such pair.
 */
export function trimMove(from: ApiSymbol, to: ApiSymbol | undefined): [ApiSymbol, ApiSymbol] | undefined {
  const isPackage = ({ language, module, name }: ApiSymbol) => language === 'java' && !name && !/[A-Z]/.test(module);
  if (!to || !isPackage(from) || !isPackage(to) || from.module === to.module) return undefined;
  const [before, after] = [from.module.split('.'), to.module.split('.')];
  while (before.length > 1 && after.length > 1 && before.at(-1) === after.at(-1))
    for (const parts of [before, after]) parts.pop();
  return [
    { ...from, module: before.join('.') },
    { ...to, module: after.join('.') },
  ];
}

/** A constructor or a whole module goes by the last part of the module's name. */
export function lastNameOf({ module, name }: ApiSymbol): string {
  const path = name === undefined || name === '<init>' ? module : name;
  return path.split(/[./:#]/).at(-1) || path;
}

const namesIn = oncePer(({ tree, flags }: CompiledPattern) =>
  [...new Set(namesOf(tree))].map((name) => ({ name, ignoreCase: flags.includes('i') })),
);

function distinctiveNames(patterns: readonly CompiledPattern[]) {
  const names = patterns.flatMap(namesIn);
  const telling = names.filter(({ name }) => name.length > 1 && !SYNTAX_WORDS.has(name));
  const long = telling.filter(({ name }) => name.length > 2);
  return long.length > 0 ? long : telling;
}

/** Whether the text has a name of the patterns without the underscores at its ends, or all that one matches, such as `&#160;`. */
function isSpelledNearly(patterns: readonly CompiledPattern[], text: string): boolean {
  const names = distinctiveNames(patterns).map((one) => ({ ...one, name: one.name.replace(/^_+|_+$/g, '') }));
  const signs = patterns.flatMap(({ tree }) => spellingsOf(tree) ?? []).filter((one) => !/[\p{L}\s]/u.test(one));
  return (
    names.some(
      ({ name, ignoreCase }) => name.length > 2 && !SYNTAX_WORDS.has(name) && hasWord(text, name, ignoreCase),
    ) || signs.some((one) => one.length > 2 && hasWord(text, one))
  );
}

function unrelated(names: readonly { name: string }[], where: string): Problem {
  const shown = names.length > 0 ? ` (${listSome([...new Set(names.map(({ name }) => name))])})` : '';
  const cause = `${where}: no name from its patterns${shown} stands in the cited lines`;
  const fix = `Cite the lines that name it, or give an evidence_quote of ${SHORTEST_TYING_QUOTE} characters or more`;
  return problem('EVIDENCE_UNRELATED', `${cause}. ${fix}.`);
}

export function placeOf(citations: readonly Citation[]): string {
  return listSome(citations.map((c) => `"${c.source_label}" lines ${formatRange([c.first_line, c.last_line])}`));
}

/** The cited lines with their headings, in which a rule's names may stand. */
export function joinCited(citations: readonly Citation[]): string {
  return unescapeMarkdown(citations.map(({ heading, text }) => `${heading ?? ''}\n${text}`).join('\n'));
}

function unescapeMarkdown(text: string): string {
  return text.replaceAll('\\_', '_');
}

/**
 * The headings that a rule's citations have recorded, provided that they stand at or above the cited line. A manifest
 * and its seal then do not depend on the Markdown parser of the release that reads them.
 */
export function recordedTitles(citations: readonly Citation[], otherwise: TitleLookup = () => null): TitleLookup {
  return (source, line) => {
    const heading = citations.find((one) => one.source_hash === source.hash && one.first_line === line)?.heading;
    const stands =
      heading === null ||
      (heading !== undefined && source.lines.some((text, at) => at < line && text.includes(heading)));
    return stands ? heading : otherwise(source, line);
  };
}
