import type { AST } from '@eslint-community/regexpp';
import { concatenate, spellingsOf } from '../core/rules/pattern-analysis.js';

const LONGEST_LITERAL = 24;
const MOST_COPIES = 2;
/** More than these only make the table larger, once they are rare. */
const FEW_SPELLINGS = 3;
/** About as rare as one word gets. Words that follow each other in a pattern tend to do so in code, too. */
const RARE = 2e-6;

/**
 * ASCII strings of which every match needs at least one, chosen to be rare in code. Undefined when the pattern needs
 * none, and so has to be tried everywhere.
 */
export function requiredLiterals(alternatives: readonly AST.Alternative[]): string[] | undefined {
  const perAlternative = alternatives.map(({ elements }) => requiredIn(elements));
  return perAlternative.every((set) => set !== undefined) ? withoutRedundant(perAlternative.flat()) : undefined;
}

function requiredIn(elements: readonly AST.Element[]): string[] | undefined {
  const steps: Step[] = [];
  const inside: Step[] = [];
  for (const element of elements) {
    const spellings = spellingsOf(element);
    if (!spellings || element.type === 'Assertion') inside.push(requiredInside(element));
    for (const step of spellings ? [spellings] : stepsOf(element))
      steps.push(isPlain(step) && isPlain(steps.at(-1)) ? concatenate(steps.pop(), step) : step);
  }
  const stretches = steps.flatMap((_, first) => stretchesFrom(steps.slice(first)));
  return rarest([...stretches.map(toLiterals), ...inside]);
}

/** The few spellings of one part of a pattern. Undefined is a gap. */
type Step = string[] | undefined;

function isPlain(step: Step): boolean {
  return step?.length === 1;
}

/** Every match of the steps begins with one of the strings of each set. */
function stretchesFrom(steps: readonly Step[]): string[][] {
  const stretches: string[][] = [];
  for (let [open, next] = [steps[0], 1]; open; open = concatenate(open, steps[next++])) {
    if (isPlain(steps[next])) continue;
    stretches.push(open);
    if (open.length > FEW_SPELLINGS && open.every((spelling) => frequencyOf(spelling) < RARE)) break;
  }
  return stretches;
}

/** `\d+` is a digit, a gap, a digit. In a literal, one space stands for a whole run of white space. */
function stepsOf(element: AST.Element): Step[] {
  const stepOf = (one: AST.Element) => spellingsOf(one) ?? digitsOf(one);
  if (/^(?:\\s|\[(?: |\\[stnr])+\])[*+?]?$/.test(element.raw)) return [/[*?]$/.test(element.raw) ? ['', ' '] : [' ']];
  const whole = stepOf(element);
  if (whole || element.type !== 'Quantifier' || element.min === 0) return [whole];
  const copies = Array.from({ length: Math.min(element.min, MOST_COPIES) }, () => stepOf(element.element));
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
  const literals = spellings.map(toLiteral);
  return literals.includes('') ? undefined : [...new Set(literals)];
}

function toLiteral(spelling: string): string {
  const pieces = /[^ -~]| {2}/.test(spelling) ? spelling.replace(/\s+/g, ' ').split(/[^ -~]/) : [spelling];
  return pieces
    .map((piece) => piece.slice(-LONGEST_LITERAL).trim())
    .reduce((best, piece) => (frequencyOf(piece) < frequencyOf(best) ? piece : best));
}

function withoutRedundant(literals: readonly string[]): string[] {
  const distinct = [...new Set(literals)];
  return distinct.filter((literal) => !distinct.some((other) => other !== literal && literal.includes(other)));
}

function rarest(sets: readonly Step[]): string[] | undefined {
  const frequencies = sets.map((set) => set?.reduce((sum, literal) => sum + frequencyOf(literal), 0) ?? Infinity);
  return sets[frequencies.indexOf(Math.min(...frequencies))];
}

/** Words that fill most files, however long they are. */
const KEYWORD =
  /^(?:import|extends|implements|public|private|protected|static|final|return|class|function|const|void|new|this|string|String)\W?$|^\W$/;

/** By character code: how much rarer it makes a literal. */
const FACTORS = Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return /[ a-z.(),;]/.test(character) ? 0.15 : /\d/.test(character) ? 0.02 : 0.05;
});

/** A rough guess at the share of positions in code at which a literal stands. It affects speed, never hits. */
function frequencyOf(literal: string): number {
  let frequency = 1;
  for (let at = 0; at < literal.length; at++)
    frequency *= frequency > RARE ? (FACTORS[literal.charCodeAt(at)] as number) : 0.8;
  return KEYWORD.test(literal) ? Math.max(frequency, 5e-3) : frequency;
}
