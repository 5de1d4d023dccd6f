import type { AST } from '@eslint-community/regexpp';
import { type CompiledPattern, compilePattern } from '../core/rules/pattern.js';
import type { DetectorPattern } from '../core/rules/rule.js';
import { lineEndAt, lineStartAt } from '../core/text.js';
import { requiredLiterals } from './literals.js';

/** A pattern as the JADE orchestrator's scanner runs it: by Python's rules, on a line that still has its line end. */
export function hostPatternOf({ pattern, multiline }: Pick<DetectorPattern, 'pattern' | 'multiline'>, where: string) {
  const compiled = compilePattern(pattern, multiline, where);
  // Digits and white space beyond ASCII have no literal that stands for them.
  const vaguer = pattern.replace(/\\./gs, (sign) => (sign === '\\d' || sign === '\\s' ? '\\W' : sign));
  return {
    source: withPythonMeanings(compiled, multiline || /^(?:\(\?[im]*\))*\(\?[im]*s/.test(pattern)),
    flags: compiled.flags.includes('i') ? 'iv' : 'v',
    literals: requiredLiterals(compilePattern(vaguer, multiline, where).tree.alternatives),
  };
}

const SETS = { word: String.raw`\p{L}\p{N}_`, digit: String.raw`\p{Nd}`, space: String.raw`\p{White_Space}\x1c-\x1f` };
const WORD = `[${SETS.word}]`;

function withPythonMeanings({ tree, flags }: CompiledPattern, dotTakesLineEnd: boolean): string {
  const atLines = flags.includes('m');
  const either = (alternatives: readonly AST.Alternative[]): string =>
    alternatives.map(({ elements }) => elements.map(write).join('')).join('|');
  const assertion = (node: AST.Assertion): string => {
    if ('alternatives' in node)
      return `(?${node.kind === 'lookbehind' ? '<' : ''}${node.negate ? '!' : '='}${either(node.alternatives)})`;
    if (node.kind === 'word') {
      const [after, before] = node.negate ? ['=', '!'] : ['!', '='];
      return `(?:(?<=${WORD})(?${after}${WORD})|(?<!${WORD})(?${before}${WORD}))`;
    }
    if (node.kind === 'start') return atLines ? '(?<=^|\\n)' : '^';
    return atLines ? '(?=\\n|$)' : '(?=\\n?$)';
  };
  const write = (node: AST.Element | AST.CharacterClassElement): string => {
    switch (node.type) {
      case 'Character':
        return node.value < 128 ? `\\u{${node.value.toString(16)}}` : String.fromCharCode(node.value);
      case 'CharacterClassRange':
        return `${write(node.min)}-${write(node.max)}`;
      case 'CharacterSet':
        if (node.kind === 'any') return dotTakesLineEnd ? '[\\s\\S]' : '(?:(?!\\n)[\\s\\S])';
        return node.kind === 'property' ? node.raw : `[${node.negate ? '^' : ''}${SETS[node.kind]}]`;
      case 'CharacterClass':
        return `[${node.negate ? '^' : ''}${node.elements.map(write).join('')}]`;
      case 'Quantifier':
        return `(?:${write(node.element)})${node.raw.slice(node.element.raw.length)}`;
      case 'Assertion':
        return assertion(node);
      case 'CapturingGroup':
        return `(${node.name ? `?<${node.name}>` : ''}${either(node.alternatives)})`;
      case 'Group':
        return `(?:${either(node.alternatives)})`;
      default:
        return node.raw;
    }
  };
  return either(tree.alternatives);
}

/** Python's white space, which a byte order mark is not. */
const startingWith = (openers: string) => new RegExp(String.raw`[\p{White_Space}\x1c-\x1f]*(?:${openers})`, 'uy');
const HASH = startingWith('#');
const OPENERS = new Map([
  ['.java', startingWith(String.raw`//|/\*|\*`)],
  ['.xml', startingWith('<!--')],
  ...['.properties', '.py', '.yaml', '.yml'].map((extension) => [extension, HASH] as const),
]);
const OTHER_OPENERS = startingWith('#|//');

/** The JADE orchestrator's scanner knows a comment only as a whole line, by how it begins. */
export function hostCommentsIn(text: string, extension: string) {
  const opener = OPENERS.get(extension) ?? OTHER_OPENERS;
  return {
    endOfCommentAt(offset: number): number {
      const end = lineEndAt(text, offset);
      opener.lastIndex = 0;
      return opener.test(text.slice(lineStartAt(text, offset), end)) ? end + 1 : -1;
    },
  };
}
