import { lastNameOf } from '../evidence/check.js';
import type { Citation } from '../evidence/citation.js';
import { containsQuote, normaliseQuote } from '../evidence/quote.js';
import { escapeRegex } from '../text.js';
import { type Advice, type ApiSymbol, type Replacement, replacementOf } from './rule.js';

type Cited = Pick<Citation, 'heading' | 'text'>;

/** How the difference of two versions begins its advice where the library's own code shows that both names are one thing. */
export const SHOWN_TO_BE_THE_SAME = 'It is an alias of';

/** The replacement with each relation as the cited words bear it out, whatever it claimed. */
export function withRelations(
  replacement: Replacement,
  symbols: readonly ApiSymbol[],
  citations: readonly Cited[],
): Replacement {
  const decide = <One extends Advice>({ relation: _claimed, ...one }: One) => ({
    ...one,
    ...(one.symbol && {
      relation: areOneThing(one.advice, symbols, one.symbol, citations) ? ('same' as const) : ('successor' as const),
    }),
  });
  return { ...decide(replacement), ...(replacement.overloads && { overloads: replacement.overloads.map(decide) }) };
}

/** The rule as it is given, without what the writer decides of its replacement. */
export function withoutRelations<Given extends { replacement?: Replacement | undefined }>(rule: Given): Given {
  const replacement = replacementOf(rule);
  if (!replacement) return rule;
  const bare = <One extends Advice>({ relation: _decided, ...one }: One) => one;
  const overloads = replacement.overloads?.map(bare);
  return { ...rule, replacement: { ...bare(replacement), ...(overloads && { overloads }) } };
}

/** The whole paragraph or item counts, so that advice which is quoted without its reservation gains nothing. */
function areOneThing(advice: string, olds: readonly ApiSymbol[], next: ApiSymbol, citations: readonly Cited[]) {
  const cited = citations.find(({ text }) => containsQuote(text, advice));
  if (!cited || olds.length === 0) return false;
  const shown = `\n  Advice: ${SHOWN_TO_BE_THE_SAME} \`${[next.module, next.name ?? []].flat().join('.')}\`.`;
  if (cited.text.includes('\n  Old: `') && cited.text.includes(shown)) return true;

  const blocks = citations.flatMap(({ text }) => text.split(BLOCK_END));
  const holding = blocks.filter((block) => containsQuote(block, advice));
  const own = holding.length > 0 ? holding : [cited.text];
  if (own.some((block) => block.length > LONGEST_BLOCK || hasReservation(block))) return false;
  const old = `(?:[\\w$@./#:-]*[./#:])?(?:${olds.map((one) => escapeRegex(lastNameOf(one))).join('|')})${BRACKETS}`;
  const sentences = own.flatMap((block) => toPlainWords(block).split(/(?<=[.!]) (?=\S)/));
  if (sentences.some((sentence) => statesIt(sentence, old, next))) return true;

  // A row of names says nothing itself, so there its heading, its lead-in or its table's header must.
  const row = new RegExp(`^${old}[ :|]*(?:→|->|=>|is now|to)? ?(?<next>${NAME})(?:[ |]+v?\\d[\\w.]*)?[ |.]*$`);
  const isRow = sentences.some((sentence) => namesIt(row.exec(sentence)?.groups?.next, next));
  const leads = [cited.heading ?? '', ...blocks.filter((block) => !own.includes(block))];
  return isRow && leads.some((lead) => LISTS_RENAMES.test(lead) && !/\bor\b/.test(lead)) && !leads.some(hasReservation);
}

const LONGEST_BLOCK = 2000;
/** A blank line, the end of a comment, or the start of a list item, a table row or a field of a difference. */
const BLOCK_END = /\n\s*\n|\*\/|\n(?= ?[-+] |\* |\s*\||\s*\d+\. | {2}(?:Old|New|Also named|Advice): )/;
const LISTS_RENAMES = /\b(?:re-?nam(?:ed|es|ings?)|moved|alias(?:es)?|new name)\b/i;

/** The alternatives are set apart by white space, so `_` stands for a space within one. */
const either = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;
const BRACKETS = String.raw`(?:\([^()]*\))?`;
const NAME = String.raw`[@.]?[\w$]+(?:[.#/:-][\w$]+)*${BRACKETS}`;
const AND = '(?:,? and |, )';
const SORT = `${either(`function method class constant module package namespace property attribute field operator component
  interface type prop option decorator annotation hook enum exception API alias`)}(?:e?s)?`;
/** What may stand between a name and the words that link it to another. */
const FILLER =
  either(String.raw`is are was were has have been will be now still just simply only an? and which deprecated
  removed legacy since in as_of version v?\d[\w.]* [:|-]`);
const LINK = new RegExp(
  `\\b${either(`(?:re-?named|moved|relocated)(?:_from_${NAME})?_(?:to|as|into) (?:alias|synonym)_(?:of|for) now_(?:called|named)
    (?:still|now)_(?:available|exported|lives?)_(?:as|in|from|at|under) identical_to`)}:? `,
  'gi',
);
const TARGETS = new RegExp(
  `^(?:the )?(?:${SORT} (?=\\w))?(?<names>${NAME}(?:${AND}(?!in |and |will |is )${NAME})*)(?: ${SORT})?`,
);
const PLAIN_END = new RegExp(
  `^(?:[).;!|]| [(|]|$|,? ${either('in since as_of for to because instead respectively and_(?:will_be|is|was)_(?:removed|deprecated)')}\\b)`,
);
const RESERVATION = new RegExp(
  `\\b${either(String.raw`not no_longer never but however except unlike unless although whereas rather_than if when depend\w*
    differ\w* chang\w+ behav\w+ semantics accepts? takes? returns? requires? expects? throws? raises? arguments? parameters?
    signatures? defaults? must note similar\w* most(?:ly)? part(?:s|ly|ially)? async\w*
    now(?!_(?:been|called|named|available|exported|lives?|deprecated|removed|renamed|moved|an?_alias|CODE))`)}\\b|n't\\b`,
  'i',
);
const ONLY_GONE = /\b(?:no longer|not) (?:exists?|available|exported|supported|be used)\b|\bbreaking changes?\b/gi;
const LINKED_NAME = /\{@(?:link\w*|code) ([^\s{}(|]+(?:\([^(){}]*\))?)[^{}]*\}/g;

function hasReservation(block: string): boolean {
  const prose = block.replace(LINKED_NAME, 'CODE').replace(/(`+)[^`]+\1|\bhttps?:\S+|\w+(?:\.\w+)+/g, 'CODE');
  return RESERVATION.test(normaliseQuote(prose).replace(ONLY_GONE, ''));
}

function toPlainWords(block: string): string {
  return normaliseQuote(block.replace(LINKED_NAME, '$1'))
    .replace(/^[\s\S]*?(?:@deprecated|Advice:) /, '')
    .replace(/^(?:[-+|/#]+|\d+\.) /, '');
}

/** Whether the sentence has the old name as its subject, or a word that stands for it, and the new name as its object. */
function statesIt(sentence: string, old: string, next: ApiSymbol): boolean {
  // The regexes below take long to compile.
  if (sentence.search(LINK) < 0 && !/^(?:re-?name|move)/i.test(sentence)) return false;
  const names = `(?:the )?(?:deprecated )?(?:${SORT} )?(?<earlier>(?:${NAME}${AND})*)${old}(?:${AND}${NAME})*(?: ${SORT})?`;
  const named = new RegExp(`(?:^|[(:;,|-] ?)${names}(?: (?:of|on|in) ${NAME})?(?:,? ?${FILLER})* $`, 'i');
  const implied = new RegExp(`^(?:(?:.*[;,(] ?)?(?:it|they|this|these)(?: ${SORT})? )?(?:${FILLER},? )*$`, 'i');
  const order = new RegExp(`^(?:re-?named?|moved?) ${names} to `, 'i').exec(sentence);
  const links = [...sentence.matchAll(LINK)].map(({ index, 0: link }) => {
    const before = sentence.slice(0, index);
    return { subject: named.exec(before) ?? implied.exec(before), end: index + link.length };
  });
  return [...links, { subject: order, end: order?.[0].length ?? 0 }].some(({ subject, end }) => {
    const object = subject && TARGETS.exec(sentence.slice(end));
    if (!object || !PLAIN_END.test(sentence.slice(end + object[0].length))) return false;
    const split = (list = '') => list.replace(/\([^()]*\)/g, '').split(new RegExp(AND));
    const targets = split(object.groups?.names);
    return (
      namesIt(targets[targets.length > 1 ? split(subject.groups?.earlier).length - 1 : 0], next) || isHome(targets)
    );
  });

  function isHome([home, other]: string[]): boolean {
    const parts = (path: string) => `.${path.split(/[./:]/).join('.')}`;
    const keepsName = new RegExp(`^${old}$`).test(lastNameOf(next));
    const path = parts([next.module, next.name ?? []].flat().join('.'));
    return keepsName && !other && path.endsWith(parts(`${home}.${lastNameOf(next)}`));
  }
}

function namesIt(written: string | undefined, symbol: ApiSymbol): boolean {
  const parts = written?.replace(/\(.*/, '').split(/[@./#:]/);
  return parts?.at(-1) === lastNameOf(symbol);
}
