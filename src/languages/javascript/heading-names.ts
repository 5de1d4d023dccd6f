/** An API as a heading spells it. */
export type Spelling =
  | { kind: 'module'; specifier: string }
  | { kind: 'member'; path: string[]; parameters: string | undefined; constructed: boolean };

const LABEL = /^(?:\d+(?:\.\d+)*[.)]?|\[?[A-Za-z]+[-_ ]?\d+(?:\]:?|:))\s+/;
const STATUS_BEFORE = /^(?:\[?(?:removed?|deprecated?|dropped|obsolete)\]?:?|(?:removal|deprecation) of)\s+/i;
const STATUS_AFTER =
  /(?:\s+\((?:deprecated|removed|revoked)[^()]*\)|(?::|\s[-–—])?\s+(?:(?:is|are|was|were|has been|have been)\s+(?:now\s+)?)?(?:deprecated|removed)(?:\s+and replaced|\s+(?:in|since)\s+v?[\d.]+)?)\.?$/i;
const NOUN = /\s+(constructor|module|package|function|method|class|property|constant|helper|API)(?:e?s)?$/i;

const NAME = String.raw`[A-Za-z_$][\w$]*`;
const MEMBER = new RegExp(String.raw`^(new\s+)?(${NAME}(?:[.#]${NAME})*)(?:\((.*)\))?$`);
const REQUIRE = /^require\(['"]([^'".][^'"]*)['"]\)$/;
const SPECIFIER = /^(?:node:|@[\w.-]+\/)?\w[\w.-]*(?:\/[\w.-]+)*$/;

/**
 * The APIs that a heading names, if it does nothing else. Any further word ("`fs.read` legacy String interface") may
 * limit the change to some uses, and only a reader can tell which.
 */
export function spellingsIn(title: string): Spelling[] | undefined {
  const stripped = title.replace(/\[(`[^`]*`)\](?:\([^()]*\)|\[[^\]]*\])?/g, '$1').replace(/\*\*|\\(?=_)/g, '');
  const subject = stripped
    .replace(LABEL, '')
    .replace(STATUS_BEFORE, '')
    .replace(STATUS_AFTER, '')
    .replace(/^the\s+/i, '');
  const noun = NOUN.exec(subject)?.[1]?.toLowerCase();
  const isCode = subject.includes('`');
  const items = subject
    .replace(NOUN, '')
    .replace(/`\s*\/\s*`|(?<=\))\s*\/\s*/g, ', ')
    .replace(/(?::[\w:]+:)?`+~?/g, '')
    .split(/(?:,\s*(?:and\s+)?|\s+(?:and|or|&)\s+)(?![^()]*\))/);
  const spellings = items.map((item) => spellingOf(item.trim(), noun, isCode));
  return spellings.every((spelling) => spelling !== undefined) ? spellings : undefined;
}

function spellingOf(item: string, noun: string | undefined, isCode: boolean): Spelling | undefined {
  const required = REQUIRE.exec(item)?.[1];
  if (required) return { kind: 'module', specifier: required };
  const looksLikeModule = noun === 'module' || noun === 'package' || /^(?:node:|@|[a-z][a-z0-9]*[-/][^.]*$)/.test(item);
  if (isCode && looksLikeModule && SPECIFIER.test(item)) return { kind: 'module', specifier: item };
  const [, keyword, path, parameters] = MEMBER.exec(item) ?? [];
  // Outside code font, a plain word is just a word.
  if (!path || !(isCode || path.includes('.') || parameters !== undefined)) return undefined;
  const constructed = keyword !== undefined || noun === 'constructor';
  return { kind: 'member', path: path.replaceAll('#', '.prototype.').split('.'), parameters, constructed };
}

/** `(path, callback)` names parameters. `(path, { recursive: true })` shows one way of calling. */
export function isPlainSignature(parameters: string): boolean {
  return /^[\w$\s,[\].…?]*$/.test(parameters) && !/\b(?:true|false|null|undefined|\d+)\b/.test(parameters);
}
