import { type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { LIMITS, mebibytes } from './limits.js';
import { type ErrorCode, fail, RulesealError } from './problems.js';
import { clip } from './text.js';

const FENCED = /^(\s*(`{3,}|~{3,})[\w-]*[ \t]*\r?\n)([\s\S]*)\n\s*\2\s*$/;

/** Reads JSON as agents and editors write it: a BOM or a code fence is fine, other damage gets line and column. */
export function parseJson(raw: string, where: string): unknown {
  if (raw.length > LIMITS.jsonBytes) {
    fail('LIMIT_EXCEEDED', `${where} is larger than ${mebibytes(LIMITS.jsonBytes)}. Split the run into smaller ones.`);
  }
  const text = unfence(raw.replace(/^\uFEFF/, ''));
  if (nestsTooDeep(text)) {
    fail('LIMIT_EXCEEDED', `${where} nests deeper than ${LIMITS.jsonDepth} levels. Flatten it.`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    if (hasConflictMarks(text))
      fail('MERGE_CONFLICT', `${where} has a merge conflict. Keep what you want of it, and delete the marks.`, error);
    return fail('JSON_PARSE', `${where} is not valid JSON: ${describeDamage(text)}.`, error);
  }
}

/** For JSON that nobody writes by hand: if it does not parse, the file is damaged, and the error says so by its `code`. */
export function blameBadJson<T>(code: ErrorCode, fix: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const [first] = error instanceof RulesealError ? error.problems : [];
    if (first?.code === 'JSON_PARSE') fail(code, `${first.message} ${fix}`, error);
    throw error;
  }
}

export function hasConflictMarks(text: string): boolean {
  return /^<{7} /m.test(text) && /^>{7} /m.test(text);
}

/** The fence gives way to blank lines, so that positions stay those of the file. */
function unfence(text: string): string {
  const [, opening, , body] = FENCED.exec(text) ?? [];
  return opening === undefined ? text : opening.replace(/[^\n]/g, '') + body;
}

function nestsTooDeep(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (inString) {
      if (character === '\\') index++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > LIMITS.jsonDepth) return true;
  }
  return false;
}

const ADVICE: Record<string, string> = {
  InvalidCommentToken: 'remove the comment',
  InvalidEscapeCharacter: 'write each backslash twice',
  InvalidUnicode: 'write each backslash twice',
  InvalidCharacter: 'escape the control character',
  InvalidSymbol: 'put text in straight double quotes',
  PropertyNameExpected: 'add a key in double quotes, or remove the comma before it',
  ValueExpected: 'add a value, or remove the comma before it',
  CommaExpected: 'add the missing comma',
  ColonExpected: 'add the missing colon',
  UnexpectedEndOfString: 'close the string',
  EndOfFileExpected: 'remove what follows the value, or put several values in one array',
};

function describeDamage(text: string): string {
  if (text.trim() === '') return 'it is empty';
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  const offset = errors[0]?.offset ?? text.length;
  const before = text.slice(0, offset).split(/\r\n?|\n/);
  const place = `line ${before.length}, column ${(before.at(-1)?.length ?? 0) + 1}`;
  const found = text.slice(offset, offset + 100).split(/[\r\n]/)[0];
  if (!found) return `it ends too early, at ${place}; restore the rest`;
  const advice = errors[0] && ADVICE[printParseErrorCode(errors[0].error)];
  return `at ${place}, near \`${clip(found, 40)}\`${advice ? `; ${advice}` : ''}`;
}
