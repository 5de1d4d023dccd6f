import { type AST, RegExpParser, visitRegExpAST } from '@eslint-community/regexpp';
import { remember } from '../maps.js';
import { fail, messageOf } from '../problems.js';
import { clip } from '../text.js';
import { widthOf } from './pattern-analysis.js';

/** A pattern that JavaScript and Python both compile, in JavaScript's spelling. */
export interface CompiledPattern {
  source: string;
  flags: string;
  tree: AST.Pattern;
}

const parser = new RegExpParser({ ecmaVersion: 2023 });

/** The writer, the scanner and the seal's checks each compile every pattern. */
const compiled = new Map<string, CompiledPattern>();

/** `where` names the pattern in errors. */
export function compilePattern(pattern: string, multiline: boolean, where: string): CompiledPattern {
  return remember(compiled, `${multiline} ${pattern}`, () => {
    const parsed = parsePattern(pattern, multiline, where);
    if (widthOf(parsed.tree).min > 0) return parsed;
    const cause = `${namePattern(pattern, where)} can match the empty string`;
    return fail('PATTERN_MATCHES_EMPTY', `${cause}. Make it consume the text that it looks for.`);
  });
}

const namePattern = (pattern: string, where: string) => `${where} \`${clip(pattern, 120)}\``;

/** For a regex that tests a value, and so may match the empty string. */
export function parsePattern(pattern: string, multiline: boolean, where: string): CompiledPattern {
  const named = namePattern(pattern, where);
  const { source, flags, usesJavaScriptNames } = translate(pattern, multiline);
  let tree: AST.Pattern;
  try {
    new RegExp(source, flags);
    tree = parser.parsePattern(source, 0, source.length, { unicode: false });
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1);
    const advice = /\(\?[>#a-zA-Z(-]|[*+?}]\+/.test(source)
      ? 'Atomic and possessive forms, and flags other than a leading (?i), (?s) or (?m), are not supported'
      : 'Correct it, and escape literal brackets and quantifiers with a backslash';
    fail('PATTERN_COMPILE_ERROR', `${named} does not compile: ${cause}. ${advice}.`, error);
  }
  const obstacle = usesJavaScriptNames ? 'Python spells a named group (?P<name>...)' : findUnportable(tree);
  if (obstacle) fail('PATTERN_NOT_PORTABLE', `${named} would not work alike in JavaScript and Python: ${obstacle}.`);
  return { source, flags, tree };
}

const LEADING_FLAGS = /^(?:\(\?[ims]+\))+/;
/** Escapes and classes come first, so that nothing inside them is taken for a group. */
const NAMED_GROUP_SYNTAX = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=(\w+)\)|\(\?<(?![=!])/gs;

function translate(pattern: string, multiline: boolean) {
  const leading = LEADING_FLAGS.exec(pattern)?.[0] ?? '';
  let usesJavaScriptNames = false;
  const source = pattern.slice(leading.length).replace(NAMED_GROUP_SYNTAX, (token, reference?: string) => {
    if (token === '(?<') usesJavaScriptNames = true;
    if (token === '(?P<') return '(?<';
    return reference === undefined ? token : `\\k<${reference}>`;
  });
  // Python's dot passes U+2028 and JavaScript's does not; inside one line, `s` changes only that.
  const flags = `${leading.includes('i') ? 'i' : ''}${multiline && leading.includes('m') ? 'm' : ''}s`;
  return { source, flags, usesJavaScriptNames: usesJavaScriptNames || /(?<!\\)(?:\\\\)*\\k</.test(pattern) };
}

const PORTABLE_LETTER_ESCAPE = /^\\(?:[bfnrtv]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})$/;

function findUnportable(tree: AST.Pattern): string | undefined {
  const found: string[] = [];
  visitRegExpAST(tree, {
    onCharacterEnter({ raw, start, parent }) {
      if (/^\\[AZz]$/.test(raw)) found.push(`write ^ or $ for ${raw}`);
      else if (raw === '\\' || (/^\\(?:[A-Za-z]|[1-9]\d?$|[4-7]\d\d)/.test(raw) && !PORTABLE_LETTER_ESCAPE.test(raw))) {
        found.push(`the escape ${raw} is not known to both`);
      } else if (parent.type === 'Alternative' && /^\{,\d*\}/.test(tree.raw.slice(start))) {
        found.push('write {0,n} for {,n}');
      }
    },
    onCharacterClassEnter({ elements }) {
      if (elements.length === 0) found.push('write [\\s\\S] for [^], and \\] for a bracket inside a class');
      const besideSet = (index: number) => [index - 1, index + 1].some((i) => elements[i]?.type === 'CharacterSet');
      if (
        elements.some(({ raw }, index) => raw === '-' && index > 0 && index < elements.length - 1 && besideSet(index))
      ) {
        found.push('put a hyphen last in its class, or escape it');
      }
    },
    onAssertionEnter(node) {
      if (node.kind !== 'lookbehind') return;
      const { min, max } = widthOf({ type: 'Pattern', alternatives: node.alternatives });
      if (min !== max) found.push('Python needs a lookbehind of fixed width; use one lookbehind for each width');
    },
    onBackreferenceEnter({ resolved, start, raw }) {
      if ([resolved].flat().some((group) => group.end > start))
        found.push(`${raw} must come after the group it repeats`);
    },
  });
  return found[0];
}
