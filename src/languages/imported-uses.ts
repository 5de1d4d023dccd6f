import { lastNameOf } from '../core/evidence/check.js';
import { type ApiSymbol, replacementOf } from '../core/rules/rule.js';
import { isConfirmed, type Occurrence } from './occurrence.js';
import type { Uses } from './uses.js';

/** Gives the import that is all that has to change for a confirmed line, if there is one. */
export type ImportFinder = (place: Pick<Occurrence, 'file' | 'line'>) => Occurrence | undefined;

/**
 * A use needs no edit of its own if an import of its file can give it the replacement under the name that it has now:
 * the import gave it an alias, or the API only moves and keeps its name.
 */
export function trackImports(
  rule: { symbols?: readonly ApiSymbol[] | undefined; replacement?: unknown; shapes?: unknown },
  uses: Uses,
): ImportFinder {
  const { symbol: successor, overloads } = replacementOf(rule) ?? {};
  // A member cannot be imported, and a shape may have a rewrite that changes more than the name.
  if (!successor || successor.name?.includes('.') || overloads?.length || rule.shapes) return () => undefined;
  const retired = new Set((rule.symbols ?? []).map(lastNameOf));
  const staysAsItIs = (name: string) => !retired.has(name) || name === lastNameOf(successor);
  const imports = new Map<string, Occurrence>();
  for (const one of uses.occurrences)
    if (one.role === 'import' && isConfirmed(one) && one.localName && staysAsItIs(one.localName))
      imports.set(`${one.localName} ${one.file}`, one);
  return ({ file, line }) => {
    if (imports.size === 0) return undefined;
    const onLine = uses.at({ file, line, last: line }).filter(isConfirmed);
    const own = onLine.map((one) => (one.role === 'use' ? imports.get(`${one.localName} ${file}`) : undefined));
    return own.every(Boolean) ? own[0] : undefined;
  };
}
