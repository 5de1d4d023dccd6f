import type { AST } from '@eslint-community/regexpp';
import { runsOf } from '../core/rules/pattern-analysis.js';

const LONGEST_LITERAL = 24;

/**
 * ASCII strings of which every match needs at least one, chosen to be rare in code. Undefined when the pattern needs
 * none, and so has to be tried everywhere.
 */
export function requiredLiterals(alternatives: readonly AST.Alternative[]): string[] | undefined {
  const perAlternative = alternatives.map(({ elements }) => {
    const { runs, others } = runsOf(elements);
    return rarest([...runs.map(toLiterals), ...others.map(requiredInside)]);
  });
  return perAlternative.every((set) => set !== undefined) ? withoutRedundant(perAlternative.flat()) : undefined;
}

function requiredInside(element: AST.Element): string[] | undefined {
  if (element.type === 'Quantifier') {
    if (element.min === 0) return undefined;
    const { runs, others } = runsOf([element.element]);
    return rarest([...runs.map(toLiterals), ...others.map(requiredInside)]);
  }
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

/** A rough guess at the share of positions in code at which a literal stands. It affects speed, never hits. */
function frequencyOf(literal: string): number {
  let frequency = 1;
  for (const character of literal) frequency *= /[ \ta-z.(),;]/.test(character) ? 0.15 : 0.05;
  return KEYWORD.test(literal) ? Math.max(frequency, 1e-3) : frequency;
}
