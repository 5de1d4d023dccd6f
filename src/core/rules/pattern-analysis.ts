import type { AST } from '@eslint-community/regexpp';

type Branching = { type: 'Pattern' | 'Group' | 'CapturingGroup'; alternatives: AST.Alternative[] };
type Piece = Branching | AST.Element;

/** The fewest and the most characters that a piece of a pattern consumes. */
export function widthOf(piece: Piece): { min: number; max: number } {
  switch (piece.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup': {
      const widths = piece.alternatives.map(({ elements }) => elements.map(widthOf));
      const totals = (end: 'min' | 'max') => widths.map((parts) => parts.reduce((sum, part) => sum + part[end], 0));
      return { min: Math.min(...totals('min')), max: Math.max(...totals('max')) };
    }
    case 'Quantifier': {
      const { min, max } = widthOf(piece.element);
      return { min: min * piece.min, max: max === 0 || piece.max === 0 ? 0 : max * piece.max };
    }
    case 'Assertion':
      return { min: 0, max: 0 };
    case 'Backreference':
      return { min: 0, max: Infinity };
    default:
      return { min: 1, max: 1 };
  }
}

const MOST_SPELLINGS = 64;

/** Every string that a piece can match, if those are few. Assertions count as matching nothing. */
export function spellingsOf(piece: Piece): string[] | undefined {
  switch (piece.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup':
      return union(piece.alternatives.map(({ elements }) => elements.map(spellingsOf).reduce(concatenate, [''])));
    case 'Quantifier':
      if (piece.max !== 1) return undefined;
      return union([spellingsOf(piece.element), piece.min === 0 ? [''] : []]);
    case 'CharacterClass':
      if (piece.negate || piece.elements.length > 4) return undefined;
      return union(piece.elements.map((element) => (element.type === 'Character' ? spellingsOf(element) : undefined)));
    case 'Character':
      return [String.fromCharCode(piece.value)];
    case 'Assertion':
      return [''];
    default:
      return undefined;
  }
}

function union(sets: (string[] | undefined)[]): string[] | undefined {
  if (!sets.every((set) => set !== undefined)) return undefined;
  const all = [...new Set(sets.flat())];
  return all.length <= MOST_SPELLINGS ? all : undefined;
}

export function concatenate(left: string[] | undefined, right: string[] | undefined): string[] | undefined {
  if (!left || !right || left.length * right.length > MOST_SPELLINGS) return undefined;
  const joined: string[] = [];
  for (const start of left) for (const end of right) joined.push(start + end);
  return joined;
}

/** Splits a sequence into runs whose spellings are few, and the elements between those runs. */
function runsOf(elements: readonly AST.Element[]): { runs: string[][]; others: AST.Element[] } {
  const runs: string[][] = [];
  const others: AST.Element[] = [];
  let run = [''];
  for (const element of elements) {
    const spellings = spellingsOf(element);
    const longer = concatenate(run, spellings);
    if (!longer) runs.push(run);
    if (!spellings || element.type === 'Assertion') others.push(element);
    run = longer ?? spellings ?? [''];
  }
  return { runs: [...runs, run], others };
}

/** The words that a pattern spells out: `create(Cipher|Decipher)\(` gives createCipher and createDecipher. */
export function namesOf(piece: Piece): string[] {
  if (piece.type === 'Quantifier')
    return piece.max === 0 ? [] : [...wordsIn(spellingsOf(piece.element)), ...namesOf(piece.element)];
  if (!('alternatives' in piece) || (piece.type === 'Assertion' && piece.negate)) return [];
  return piece.alternatives.flatMap(({ elements }) => {
    const { runs, others } = runsOf(elements);
    return [...runs.flatMap(wordsIn), ...others.flatMap(namesOf)];
  });
}

function wordsIn(spellings: readonly string[] | undefined): string[] {
  return (spellings ?? []).flatMap((spelling) => spelling.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? []);
}
