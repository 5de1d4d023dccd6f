import { lastNameOf } from '../../core/evidence/check.js';
import { extensionsOf, type Pattern, type Rule } from '../../core/rules/rule.js';
import { anyOf, escapeRegex } from '../../core/text.js';
import { argumentsFor } from '../../languages/language.js';
import { languageOf } from '../../languages/table.js';

const MOST_RECEIVERS = 40;

/**
 * Other ways to spell a rule, the most general first: the usual forms of its symbols; the name with its argument count,
 * without the receivers of false hits; and the name on its owner, under each name that the files give that owner.
 */
export async function otherForms(rule: Rule, trueLines: string[], falseLines: string[]): Promise<Pattern[][]> {
  const [model] = rule.patterns;
  const { symbols = [] } = rule;
  if (!model) return [];
  const target_extensions = [...new Set(rule.patterns.flatMap(extensionsOf))];
  const make = (pattern: string): Pattern => ({ type: 'regex', pattern, target_extensions, reason: model.reason });
  const languages = await Promise.all(symbols.map((symbol) => languageOf(symbol)?.load()));
  const usual = symbols
    .flatMap((symbol, index) => languages[index]?.patterns({ symbol }, new Map()).patterns ?? [])
    .map((pattern) => ({ ...pattern, target_extensions }));
  const forms = [[...new Map(usual.map((pattern) => [pattern.pattern, pattern])).values()]];
  const owners = symbols.flatMap(
    ({ module, name }) =>
      [...module.split(/[./]/), ...(name?.split('.') ?? [])].at(name === undefined || name === '<init>' ? -1 : -2) ??
      [],
  );
  const name = anyDistinct(symbols.map((symbol) => escapeRegex(lastNameOf(symbol))));
  const counted = exactArguments(symbols.map(({ arity }) => arity));
  if (symbols.some(({ name, kind }) => name === undefined || name === '<init>' || kind === 'override')) {
    // A type whose simple name is common is sure only where its package is spelled out.
    const qualified = symbols
      .filter(({ name }) => name === undefined)
      .map(({ module }) => make(String.raw`\b${escapeRegex(module)}\b`));
    const created = symbols.every(({ name }) => name === '<init>')
      ? counted.map((list) => make(String.raw`\bnew\s+(?:[\w.]+\.)?${name}${list}`))
      : [];
    return [...forms, qualified, created].filter((patterns) => patterns.length > 0);
  }

  const isCall = symbols.every(({ kind, arity }) => kind === 'call' || arity !== undefined);
  const tails = [isCall ? argumentsFor(symbols.map(({ arity }) => arity)) : String.raw`(?![\w$])`, ...counted].map(
    (list) => name + list,
  );
  const receiver = new RegExp(
    String.raw`(?:([\w$]+(?:\((?:[^()]|\([^()]*\))*\))?|[)\]])?\s*(\??\.|::)\s*|(?<![\w$]))${name}(?![\w$])`,
    'g',
  );
  const receiversIn = (lines: readonly string[]) => [
    ...new Set(
      lines.flatMap((line) =>
        [...line.slice(0, 2000).matchAll(receiver)].map(([, before = '', dot]) => (dot ? `${before}.` : '')),
      ),
    ),
  ];
  const truths = receiversIn(trueLines);
  // The owner's own name is never left out, whatever it means in this workspace.
  const isOwner = (one: string) => owners.some((owner) => one.toLowerCase() === `${owner.toLowerCase()}.`);
  const onFalseLines = receiversIn(falseLines);
  const falses = onFalseLines
    .filter((one) => one.length > 1 && !truths.includes(one) && !isOwner(one))
    .slice(0, MOST_RECEIVERS);
  const likeOwner = owners.map(
    (owner) => String.raw`(?:\b${escapeRegex(owner.toLowerCase())}|${escapeRegex(owner)})(?:\(\))?`,
  );
  const on = (owner: readonly string[], named = truths) =>
    String.raw`${anyDistinct([...owner, ...named.filter(Boolean).slice(0, MOST_RECEIVERS).map(toReceiverPattern)])}\s*(?:\??\.|::)\s*`;
  const heads = [
    on(likeOwner),
    on(
      likeOwner,
      truths.filter((one) => !onFalseLines.includes(one)),
    ),
    String.raw`\.${falses.map((one) => `(?<!\\b${escapeRegex(one)})`).join('')}\s*`,
    on(owners.map((owner) => `\\b${escapeRegex(owner)}`)),
  ];
  const members = heads.flatMap((head) =>
    tails.flatMap((tail) => [
      [make(head + tail)],
      ...(truths.includes('') ? [[make(head + tail), make(String.raw`(?<![\w$.])${tail}`)]] : []),
    ]),
  );
  return [...forms, ...members];
}

/** From the start of a line that is no doctest, past whole strings only, and not into a comment or quoted name. */
const OUTSIDE_TEXT = String.raw`^(?!\s*(?:>>>|\.\.\.) )(?:(?!//|/\*)[^#"'\x60]|"[^"]*"|'[^']*')*?`;

export function outsideText(patterns: readonly Pattern[]): Pattern[] {
  return patterns.map((one) =>
    one.multiline || one.pattern.startsWith(OUTSIDE_TEXT)
      ? one
      : { ...one, pattern: `${OUTSIDE_TEXT}(?:${one.pattern})` },
  );
}

/** An argument list of just those lengths. A call that goes on in the next line may have any. */
function exactArguments(arities: readonly (number | undefined)[]): string[] {
  if (arities.some((arity) => !arity)) return [];
  const one = String.raw`(?:[^,()"]|"[^"]*"|\((?:[^()]|\([^()]*\))*\))+`;
  return [String.raw`\s*\((?:${anyDistinct(arities.map((arity = 1) => `(?:${one},){${arity - 1}}`))}${one}\)|[^)]*$)`];
}

/** `load(a, b).` stands for any call of `load`, and a lone dot for a line that goes on from the one before. */
function toReceiverPattern(receiver: string): string {
  const [, word, call] = /^([\w$]*)(\()?/.exec(receiver) ?? [];
  if (!word) return receiver === '.' ? '^' : escapeRegex(receiver.slice(0, -1));
  return String.raw`(?<![\w$])${escapeRegex(word)}${call ? String.raw`\((?:[^()]|\([^()]*\))*\)` : ''}`;
}

function anyDistinct(alternatives: readonly string[]): string {
  return anyOf([...new Set(alternatives)]);
}
