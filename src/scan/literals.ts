import type { AST } from '@eslint-community/regexpp';
import { concatenate, spellingsOf } from '../core/rules/pattern-analysis.js';

const LONGEST_LITERAL = 24;
const MOST_COPIES = 2;

/**
 * ASCII strings of which every match needs at least one, chosen to be rare in code. Undefined when the pattern needs
 * none, and so has to be tried everywhere.
 */
export function requiredLiterals(alternatives: readonly AST.Alternative[]): string[] | undefined {
  const perAlternative = alternatives.map(({ elements }) => requiredIn(elements));
  return perAlternative.every((set) => set !== undefined) ? withoutRedundant(perAlternative.flat()) : undefined;
}

function requiredIn(elements: readonly AST.Element[]): string[] | undefined {
  const steps = elements.flatMap(stepsOf);
  const stretches: string[][] = [];
  for (let first = 0; first < steps.length; first++) {
    // A stretch that begins inside a run of plain characters is only a shorter form of one that has been tried.
    if (steps[first - 1]?.length === 1 && steps[first]?.length === 1) continue;
    let spellings: string[] | undefined = [''];
    for (let next = first; spellings; next++) {
      if (steps[next]?.length !== 1) stretches.push(spellings);
      spellings = concatenate(spellings, steps[next]);
    }
  }
  const inside = elements.filter((element) => element.type === 'Assertion' || !spellingsOf(element));
  return rarest([...stretches.map(toLiterals), ...inside.map(requiredInside)]);
}

/** What an element matches, as steps with few spellings each. Undefined is a gap: `\d+` is a digit, a gap, a digit. */
function stepsOf(element: AST.Element): (string[] | undefined)[] {
  const spellings = spellingsOf(element) ?? digitsOf(element);
  if (spellings || element.type !== 'Quantifier' || element.min === 0) return [spellings];
  const copies = Array.from(
    { length: Math.min(element.min, MOST_COPIES) },
    () => spellingsOf(element.element) ?? digitsOf(element.element),
  );
  return element.max === copies.length ? copies : [...copies, undefined, ...copies];
}

function digitsOf(element: AST.Element): string[] | undefined {
  const digits = [...'0123456789'];
  if (element.raw === '\\d') return digits;
  const [, low = '', high = ''] = /^\[(\d)-(\d)\]$/.exec(element.raw) ?? [];
  return low ? digits.filter((digit) => low <= digit && digit <= high) : undefined;
}

function requiredInside(element: AST.Element): string[] | undefined {
  if (element.type === 'Quantifier') return element.min === 0 ? undefined : requiredIn([element.element]);
  if (!('alternatives' in element) || (element.type === 'Assertion' && element.negate)) return undefined;
  return requiredLiterals(element.alternatives);
}

function toLiterals(spellings: readonly string[]): string[] | undefined {
  const literals = spellings.map((spelling) => {
    const pieces = spelling.split(/[^\t -~]/).map((piece) => piece.slice(-LONGEST_LITERAL));
    return pieces.reduce((best, piece) => (frequencyOf(piece) < frequencyOf(best) ? piece : best));
  });
  return literals.includes('') ? undefined : withoutRedundant(literals);
}

function withoutRedundant(literals: readonly string[]): string[] {
  const distinct = [...new Set(literals)];
  return distinct.filter((literal) => !distinct.some((other) => other !== literal && literal.includes(other)));
}

function rarest(sets: readonly (string[] | undefined)[]): string[] | undefined {
  const frequency = (set: readonly string[]) => set.reduce((sum, literal) => sum + frequencyOf(literal), 0);
  return sets.reduce((best, set) => (set && (!best || frequency(set) < frequency(best)) ? set : best), undefined);
}

/** Words that fill most files, however long they are. */
const KEYWORD =
  /^\W*(?:import|public|private|protected|static|final|return|class|function|const|void|new|this|string|String)?\W*$/;

const COMMON = /[ \ta-z.(),;]/;

/** A rough guess at the share of positions in code at which a literal stands. It affects speed, never hits. */
function frequencyOf(literal: string): number {
  let frequency = 1;
  for (const character of literal) frequency *= COMMON.test(character) ? 0.15 : /\d/.test(character) ? 0.02 : 0.05;
  return KEYWORD.test(literal) ? Math.max(frequency, 5e-3) : frequency;
}
