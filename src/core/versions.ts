/** Whether a change in `version` plainly lies outside a migration. In doubt, as between 5 and 5.1, it does not. */
export function isOutsideRange(version: string, from: string, to: string): boolean {
  const [made, source, target] = [version, from, to].map((text) =>
    /^v?(\d+(?:\.\d+)*)$/.exec(text.trim())?.[1]?.split('.').map(Number),
  );
  if (!made) return false;
  const order = (other: readonly number[]) =>
    made.map((part, index) => part - (other[index] ?? part)).find((step) => step !== 0) ?? 0;
  const isAlreadyMade = source && (order(source) < 0 || made.join() === source.join());
  return Boolean(isAlreadyMade || (target && order(target) > 0));
}
