import type { Typing } from '../../languages/package-api.js';
import type { Change, Pairing } from './change.js';

const ANYTHING = ['any', 'unknown'];
/** Code makes no use of such a result. */
const NOTHING = ['void', 'unknown'];

/** Of the declarations that stay, those which take less than they did, or give something else. Each list has the names of one. */
export function findRetyped(staying: Iterable<[Pairing, ...Pairing[]]>): Change[] {
  return [...staying].flatMap((pairings): Change | [] => {
    const [{ old, fresh }] = pairings;
    const earlier = old.typings?.() ?? [];
    const now = (earlier.length > 0 && fresh?.typings?.()) || [];
    const isKept = (one: Typing) => now.some(({ text }) => text === one.text) || now.some((to) => serves(to, one));
    if (now.length === 0 || earlier.every(isKept)) return [];
    const named = pairings.map((one) => ({ ...one, symbols: one.old.symbols }));
    const [first, ...others] = named.filter(({ symbols }) => symbols.length > 0);
    return first ? { fate: 'retyped', names: [first, ...others] } : [];
  });
}

function serves(now: Typing, earlier: Typing): boolean {
  const [places, result] = [now.takes(), earlier.gives()];
  const isWithin = (some: readonly string[], all: readonly string[], open: readonly string[]) =>
    all.some((one) => open.includes(one)) || some.every((one) => all.includes(one));
  return (
    earlier.takes().every((values, at) => isWithin(values, places[at] ?? places.at(-1) ?? [], ANYTHING)) &&
    (now.gives().includes('any') || isWithin(now.gives(), result, NOTHING))
  );
}
