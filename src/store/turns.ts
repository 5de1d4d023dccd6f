import { setImmediate as nextTurn } from 'node:timers/promises';

/** Gathers all that is added in one turn of the event loop for one call of `work`, whose result each caller gets. */
export function gatherByTurn<Item, Result>(work: (items: Item[]) => Result | Promise<Result>) {
  let open: { items: Item[]; result: Promise<Result> } | undefined;
  return (item: Item): Promise<Result> => {
    if (!open) {
      const items: Item[] = [];
      const closed = nextTurn().then(() => (open = undefined));
      open = { items, result: closed.then(() => work(items)) };
    }
    open.items.push(item);
    return open.result;
  };
}
