import type { Typing } from '../../languages/package-api.js';
import { type Change, type Staying, toChange } from './change.js';

const ANYTHING = ['any', 'unknown'];
/** Code makes no use of such a result. */
const NOTHING = ['void', 'unknown'];

/** Of the declarations that stay, those which take less than they did, or give something else. */
export function findRetyped(staying: Iterable<Staying>): Change[] {
  return [...staying].flatMap((pairings): Change | [] => {
    const [{ old, fresh }] = pairings;
    const earlier = old.typings?.() ?? [];
    const now = (earlier.length > 0 && fresh?.typings?.()) || [];
    const isKept = (one: Typing) => now.some(({ text }) => text === one.text) || now.some((to) => serves(to, one));
    return now.length === 0 || earlier.every(isKept) ? [] : toChange('retyped', pairings);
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
