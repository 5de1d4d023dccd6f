export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function sortKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isObject(value)) return value;
  // Assigning to `__proto__` makes a key only where there is no prototype.
  const sorted: JsonObject = Object.hasOwn(value, '__proto__') ? Object.create(null) : {};
  for (const key of Object.keys(value).sort()) sorted[key] = sortKeys(value[key]);
  return sorted;
}

export function toJsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function toSortedJsonText(value: unknown): string {
  return toJsonText(sortKeys(value));
}

export function omit(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** A lookup by a key that came from outside, which may be `constructor`. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index === 0 ? '' : '.'}${String(key)}`))
    .join('');
}

export interface Difference {
  path: string;
  found: unknown;
  expected: unknown;
}

/** The places at which two JSON values differ. Key order is no difference. */
export function differences(found: unknown, expected: unknown, path: PropertyKey[] = []): Difference[] {
  if (found === expected) return [];
  if (isObject(found) && isObject(expected)) {
    const keys = new Set([...Object.keys(expected), ...Object.keys(found)]);
    return [...keys].flatMap((key) => differences(own(found, key), own(expected, key), [...path, key]));
  }
  if (Array.isArray(found) && Array.isArray(expected) && found.length === expected.length) {
    return found.flatMap((item, index) => differences(item, expected[index], [...path, index]));
  }
  return [{ path: formatPath(path), found, expected }];
}

/** Those keys of an object, in that order. */
export function pick<Whole, Key extends keyof Whole>(whole: Whole, ...keys: Key[]): Pick<Whole, Key> {
  const picked = {} as Pick<Whole, Key>;
  for (const key of keys) if (whole[key] !== undefined) picked[key] = whole[key];
  return picked;
}

/** Every string that a value holds, at any depth. */
export function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}
