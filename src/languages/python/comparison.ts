import type { ApiSymbol } from '../../core/rules/rule.js';
import { confirmed, type Resolution, refuted, unresolved } from '../resolution.js';
import { STANDARD_MODULES } from './builtins.js';
import { CALLED, type PythonValue } from './values.js';

const BUILTIN_TYPES = /^(?:bytearray|bytes|dict|float|frozenset|int|list|set|str|tuple|\w*(?:Error|Exception))$/;
/** A value that is annotated with one of their types, such as `Any` or `ModuleType`, may be anything. */
const TYPING_MODULES = new Set(['typing', 'typing_extensions', 'types']);

/** Whether what a name can be is the symbol. It is refuted only if each value is known to be something else. */
export function compare(subject: string, values: readonly PythonValue[], symbol: ApiSymbol): Resolution {
  const api = pathOf(symbol).join('.');
  const paths = pathsIn(values);
  const isWanted = (path: string[]) =>
    path.filter((part, index) => part !== CALLED || index !== path.length - 2).join('.') === api;
  if (paths.some(isWanted)) return confirmed(`${subject} resolves to ${api}.`);
  const open = values.find((value) => leavesOpen(value, symbol));
  const [first] = values;
  if (open || !first)
    return unresolved(`${subject} cannot be resolved: ${open && 'why' in open ? open.why : 'nothing binds it'}.`);
  const show = (path: string[]) => path.join('.').replaceAll(`.${CALLED}`, CALLED);
  const related = symbol.name === undefined ? undefined : paths.find((path) => mayBeTheSame(path, symbol));
  if (related) return unresolved(`${subject} resolves to ${show(related)}, which may or may not be ${api}.`);
  return refuted(
    `${subject} is not ${api}: ${first.kind === 'api' ? `it resolves to ${show(first.path)}` : first.why}.`,
  );
}

/** The path by which the code takes the symbol's name from another module of the symbol's package, if it does. */
export function findSiblingPath(values: readonly PythonValue[], symbol: ApiSymbol): string[] | undefined {
  if (symbol.exact) return undefined;
  const wanted = pathOf(symbol);
  const tail = isMemberSymbol(symbol) ? 2 : 1;
  const endOf = (path: readonly string[]) => path.slice(-tail).join('.');
  return pathsIn(values).find(
    (path) =>
      symbol.name !== undefined && path[0] === wanted[0] && !path.includes(CALLED) && endOf(path) === endOf(wanted),
  );
}

function pathsIn(values: readonly PythonValue[]): string[][] {
  return values.flatMap((value) => (value.kind === 'api' ? [value.path] : []));
}

/** A variable that hides an import is not that import, but it may still hold an instance of any other class. */
function leavesOpen(value: PythonValue, symbol: ApiSymbol): boolean {
  if (value.kind !== 'own') return value.kind === 'unknown';
  return value.hides !== undefined && isMemberSymbol(symbol) && value.hides !== pathOf(symbol).at(-2);
}

/** A package may offer one thing under several paths, another may pass it on, and a class may inherit it. */
function mayBeTheSame(path: readonly string[], symbol: ApiSymbol): boolean {
  const wanted = pathOf(symbol);
  if (path.at(-1) !== wanted.at(-1)) return false;
  // A name that the file does not bind counts as a builtin, though `%run` or `exec` may have bound it.
  if (path[0] === 'builtins')
    return path.length > 2 && !BUILTIN_TYPES.test(path[1] ?? '') && (!path.includes(CALLED) || isMemberSymbol(symbol));
  const isInstance = path.includes(CALLED) && (isMemberSymbol(symbol) || TYPING_MODULES.has(path[0] ?? ''));
  const isOfClass = isMemberSymbol(symbol) && /^[A-Z]/.test(path.at(-2) ?? '');
  // The standard library passes no other package on: `datetime.timezone.utc` is not a library's `timezone.utc`.
  // Nor does a package pass on a copy of itself: `six.PY3` is not `library.packages.six.PY3`.
  const isOriginal = STANDARD_MODULES.includes(path[0] ?? '') || wanted.join('.').endsWith(`.${path.join('.')}`);
  const isPassedOn = path.at(-2) === wanted.at(-2) && !isOriginal;
  return path[0] === wanted[0] || isPassedOn || isInstance || isOfClass;
}

export function pathOf({ module, name }: ApiSymbol): string[] {
  return [module, ...(name === undefined || name === '<init>' ? [] : [name])].flatMap((part) => part.split('.'));
}

export function isMemberSymbol({ module, name }: ApiSymbol): boolean {
  return name !== undefined && name !== '<init>' && (name.includes('.') || /\.[A-Z]\w*$/.test(module));
}
