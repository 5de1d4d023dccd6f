import type { Rewrite, RewriteInput } from '../../agents/agent.js';
import { lastNameOf } from '../../core/evidence/check.js';
import { detectorHashOf, detectorOf, extensionsOf, type Pattern, type Rule } from '../../core/rules/rule.js';
import { validateRule } from '../../core/rules/validate.js';
import { anyOf, escapeRegex, plural } from '../../core/text.js';
import { argumentsFor } from '../../read/languages/language.js';
import { findLanguage } from '../../read/languages/table.js';
import type { Hit } from '../../scan/hits.js';
import type { TryPatterns } from '../../scan/trials.js';
import type { Run } from '../run.js';
import { usesIn } from './resolve.js';
import { ruleChecksOf } from './write-rules.js';

/**
 * Tries other forms of the patterns against the uses that the resolvers confirm, and takes the most precise one that
 * loses none of them. The gate then measures it like any other revision.
 */
export async function rewriteFromUses(
  run: Run,
  { rule, triedDetectors }: RewriteInput,
  tryPatterns: TryPatterns,
): Promise<Rewrite> {
  const uses = await usesIn(run, rule.symbols);
  const checks = ruleChecksOf(run);
  const candidates = otherForms(rule)
    .map((patterns) => withPatterns(rule, patterns))
    .filter(
      (candidate) =>
        !triedDetectors.includes(detectorHashOf(candidate)) && validateRule(candidate, 0, checks).problems.length === 0,
    );
  if (candidates.length === 0) return { reason: 'No other form of its patterns is known.' };

  const [present = [], ...tried] = await tryPatterns([rule, ...candidates].map(({ patterns }) => detectorOf(patterns)));
  const scoreOf = (hits: readonly Hit[]) => {
    const truths = hits.filter((hit) => uses.judgeHit(hit).verdict === 'TRUE_POSITIVE').length;
    return { hits, truths, precision: hits.length > 0 ? truths / hits.length : 1 };
  };
  const before = scoreOf(present);
  const [best] = candidates
    .flatMap((candidate, index) => (tried[index] ? { candidate, ...scoreOf(tried[index]) } : []))
    .filter(
      ({ hits, truths, precision }) =>
        uses.lostBetween(present, hits).length === 0 &&
        truths > 0 &&
        (precision > before.precision || truths > before.truths),
    )
    .sort((a, b) => b.precision * b.truths - a.precision * a.truths);
  if (!best) return { reason: 'No other form keeps the confirmed uses and has fewer false hits.' };
  return {
    rule: best.candidate,
    reason: `It has ${plural(best.hits.length, 'hit')}, of which ${best.truths} are confirmed.`,
  };
}

/** The examples were written for the old patterns, and may name just what the new ones leave out. */
function withPatterns({ examples: _examples, ...rule }: Rule, patterns: Pattern[]): Rule {
  return { ...rule, patterns };
}

/**
 * Other ways to spell a rule: the usual forms of its symbols, and their names with their owner or their argument count.
 * They follow from the symbols alone, so they mean the same in any code.
 */
function otherForms({ patterns, symbols = [] }: Rule): Pattern[][] {
  const [model] = patterns;
  // Other forms would hold in other files than the globs name, and would lose a rewrite with its groups.
  if (!model || patterns.some(({ files, rewrite }) => (files ?? rewrite) !== undefined)) return [];
  const target_extensions = [...new Set(patterns.flatMap(extensionsOf))];
  const make = (pattern: string): Pattern => ({ type: 'regex', pattern, target_extensions, reason: model.reason });

  const usual = symbols
    .flatMap((symbol) => findLanguage(symbol)?.patterns({ symbol }, new Map()).patterns ?? [])
    .map((pattern) => ({ ...pattern, target_extensions }));
  const forms = [[...new Map(usual.map((pattern) => [pattern.pattern, pattern])).values()]];
  const name = anyDistinct(symbols.map((symbol) => escapeRegex(lastNameOf(symbol))));
  const counted = exactArguments(symbols.map(({ arity }) => arity));
  // A type whose simple name is common is sure only where its package is spelled out.
  if (symbols.every((symbol) => symbol.name === undefined))
    return [...forms, symbols.map(({ module }) => make(String.raw`\b${escapeRegex(module)}\b`))];
  if (symbols.every((symbol) => symbol.name === '<init>'))
    return [...forms, ...counted.map((list) => [make(String.raw`\bnew\s+(?:[\w.]+\.)?${name}${list}`)])];

  const owners = symbols.flatMap(
    ({ module, name }) => [...module.split(/[./]/), ...(name?.split('.') ?? [])].at(-2) ?? [],
  );
  const isCall = symbols.every(({ kind, arity }) => kind === 'call' || arity !== undefined);
  const tails = [isCall ? argumentsFor(symbols.map(({ arity }) => arity)) : String.raw`(?![\w$])`, ...counted];
  const heads = [String.raw`\b${anyDistinct(owners.map(escapeRegex))}\s*(?:\??\.|::)\s*`, String.raw`\.\s*`];
  return [...forms, ...heads.flatMap((head) => tails.map((tail) => [make(head + name + tail)]))];
}

/** An argument list of just those lengths. A call that goes on in the next line may have any. */
function exactArguments(arities: readonly (number | undefined)[]): string[] {
  if (arities.some((arity) => !arity)) return [];
  const one = String.raw`(?:[^,()"]|"[^"]*"|\((?:[^()]|\([^()]*\))*\))+`;
  return [String.raw`\s*\((?:${anyDistinct(arities.map((arity = 1) => `(?:${one},){${arity - 1}}`))}${one}\)|[^)]*$)`];
}
function anyDistinct(alternatives: readonly string[]): string {
  return anyOf([...new Set(alternatives)]);
}
