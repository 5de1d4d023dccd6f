import { remember } from '../../core/maps.js';
import { escapeRegex, lineStartAt } from '../../core/text.js';

const IMPORTED = /\bimport\b(?:[ \t]*\((?:#.*\n|[^)#])*|(?:\\\n|.)*)/g;
const IMPORT_SOURCE = /[ \t]*from[ \t]+(\w*)[\w.]*[ \t]+(?=import\b)/y;
// These two look back from a name.
const BY_STRING =
  /(?<=\b(?:import_module|__import__|importorskip|getattr|setattr|patch(?:\.object)?)\s*\([^)]{0,300})/y;
const TAKEN = /(?<=(?:(?:(?<!\w|\.[\s\\]*)(\w+))?\.|\bfrom)(?:[\s\\]|#.*\n)*)/y;

/** What is known of the first name of an import's path. */
export interface Origins {
  isLibrary(head: string): boolean;
  /** It is a standard module that no rule is about, and such a module passes no library's names on. */
  isUnrelated(head: string): boolean;
}

/**
 * Whether one of the names may be a library's in this text, which saves parsing most files that only happen to spell one.
 * It must be imported, or be taken from something, also by a call that is given it as a string.
 */
export function mayBeImported(text: string, names: readonly string[], { isLibrary, isUnrelated }: Origins): boolean {
  const name = String.raw`(?<!\w)(?:${names.map(escapeRegex).join('|')})(?!\w)`;
  const matchAt = (regex: RegExp, offset: number) => {
    regex.lastIndex = offset;
    return regex.exec(text);
  };
  /** The head of `from a.b import`, if the offset lies in those words or right after them. */
  const findSource = (offset: number) => {
    const source = matchAt(IMPORT_SOURCE, lineStartAt(text, offset));
    return source && offset <= IMPORT_SOURCE.lastIndex ? source[1] : undefined;
  };
  const owners = new Map<string, boolean>();
  const isUnrelatedModule = (owner: string) =>
    remember(owners, owner, () => isUnrelated(owner) && isImportedOnly(text, owner));
  const isNamed = new RegExp(String.raw`\*|${name}(?<!\bas[ \t]+\w+)`);
  for (const { 0: items, index } of text.matchAll(IMPORTED))
    if (isNamed.test(items) && (items.includes(';') || !isUnrelated(findSource(index) ?? ''))) return true;
  for (const { index } of text.matchAll(new RegExp(name, 'g'))) {
    if (matchAt(BY_STRING, index)) return true;
    const [taken, owner] = matchAt(TAKEN, index) ?? [];
    if (taken === undefined) continue;
    const source = findSource(index);
    if (source === undefined ? !(owner && isUnrelatedModule(owner)) : isLibrary(source)) return true;
  }
  return false;
}

/** Whether the text has `import module`, and gives that name no other value by an assignment or with `as`. */
function isImportedOnly(text: string, module: string): boolean {
  const isRebound = new RegExp(String.raw`\bas[ \t]+${module}\b|\b${module}[ \t]*:?=`);
  return new RegExp(String.raw`^[ \t]*import[ \t]+${module}[ \t]*$`, 'm').test(text) && !isRebound.test(text);
}
