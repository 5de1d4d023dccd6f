import * as z from 'zod';
import { digest } from '../../core/hash.js';
import { oncePer } from '../../core/maps.js';
import { count } from '../../core/shape.js';
import type { ApiItem, CallForm } from '../../languages/package-api.js';

/** From so many up to so many, or to any number. */
const rangeSchema = z.tuple([count, count.nullable()]);
export type CountRange = z.infer<typeof rangeSchema>;

const KEY = /^[\p{L}_][\p{L}\p{N}_-]*$/u;

/** The calls that the old version took and the new one does not, as far as their form tells. */
export const brokenCallsSchema = z.strictObject({
  /** By the number of their arguments that go by position. */
  arguments: z.array(rangeSchema).optional(),
  type_arguments: z.array(rangeSchema).optional(),
  /** The same for a class or a type, which gets them outside calls too. */
  type_uses: z.array(rangeSchema).optional(),
  /** The positions, from 1, that took a function and now take something else. */
  functions: z.array(count).optional(),
  /** Where arguments have names: those that are required now. A position counts from 1. */
  missing: z
    .array(z.strictObject({ name: z.string().regex(/^[\p{L}\p{N}_]+$/u), position: count.optional() }))
    .optional(),
  /** A class can no longer inherit from it with that keyword. */
  heirs: z.enum(['extends', 'implements']).optional(),
  /** The methods that a class which inherits from it must now write itself. */
  methods: z.array(z.string().regex(KEY)).optional(),
  /** The options or props that are required now, each in the object at that position. */
  keys: z.array(z.strictObject({ name: z.string().regex(KEY), position: count })).optional(),
});
export type BrokenCalls = z.infer<typeof brokenCallsSchema>;

/**
 * Undefined if no form of call is lost. A rule finds a declaration under all its names, so each of its `heirs` in the new
 * version must have lost the same forms.
 */
export function findBrokenCalls(old: ApiItem, heirs: readonly ApiItem[]): BrokenCalls | undefined {
  const { inheritedBy } = old;
  if (inheritedBy && heirs.every((heir) => heir.inheritedBy !== inheritedBy)) return { heirs: inheritedBy };
  const methods = listNewMethods(old, heirs);
  if (methods.length > 0) return { methods };
  const earlier = old.calls?.() ?? [];
  const callable = new Map(
    heirs.map((heir) => [heir.identity, heir.calls?.() ?? []] as const).filter(([, now]) => now.length > 0),
  );
  const [first, ...others] = Array.from(callable.values(), (now) => compareForms(earlier, now));
  return first && Object.keys(first).length > 0 && others.every((one) => digest(one) === digest(first))
    ? first
    : undefined;
}

/** As for the form of a call, each of the `heirs` must require them. */
export function listNewKeys(old: ApiItem, heirs: readonly ApiItem[]): NonNullable<BrokenCalls['keys']> {
  const listKeys = oncePer((heir: ApiItem) => heir.requiredKeys?.() ?? []);
  const now = heirs[0] ? listKeys(heirs[0]) : [];
  const earlier = (now.some((names) => names?.length) && old.requiredKeys?.()) || [];
  return now
    .flatMap((names = [], at) => names.map((name) => ({ name, position: at + 1 })))
    .filter(({ name, position }) => KEY.test(name) && earlier[position - 1]?.includes(name) === false)
    .filter(({ name, position }) => heirs.every((heir) => listKeys(heir)[position - 1]?.includes(name)));
}

/** Those that are abstract in each of the `heirs`, and were not before. */
export function listNewMethods(old: ApiItem, heirs: readonly ApiItem[]): string[] {
  const [now = [], ...others] = old.inheritedBy ? heirs.map((heir) => heir.abstractMethods?.()) : [];
  const earlier = now.length > 0 ? old.abstractMethods?.() : undefined;
  const isNew = (name: string) => earlier?.includes(name) === false && others.every((names) => names?.includes(name));
  return [...new Set(now)].filter((name) => KEY.test(name) && isNew(name));
}

export const listPlaced = ({ parameters }: CallForm) => parameters.filter(({ by }) => by !== 'name');

/** A call that writes no type arguments has them inferred, and a type has not. */
export function countTypeArguments(
  { typeArguments: [fewest, most] = [0, 0] }: CallForm,
  isType = false,
): [number, number] {
  return [isType ? fewest : Math.max(1, fewest), most];
}

function compareForms(earlier: readonly CallForm[], now: readonly CallForm[]): BrokenCalls {
  const hasNames = [...earlier, ...now].some(({ parameters }) => parameters.some(({ by }) => by !== 'position'));
  // An argument that may go by its name need not be among those that go by position.
  const counts = (form: CallForm): CountRange => [
    hasNames ? 0 : listPlaced(form).findLastIndex((one) => one.isRequired && !one.mayBeVoid) + 1,
    form.isVariadic ? null : listPlaced(form).length,
  ];
  const isType = [...earlier, ...now].every((form) => form.isType);
  const typeCounts = (form: CallForm) => countTypeArguments(form, isType);
  const lists = {
    arguments: subtract(earlier.map(counts), now.map(counts)),
    [isType ? 'type_uses' : 'type_arguments']: subtract(earlier.map(typeCounts), now.map(typeCounts)),
    functions: listLostFunctions(earlier, now),
    missing: hasNames && earlier[0] && now[0] && now.length === 1 ? listNewlyRequired(earlier[0], now[0]) : [],
  };
  return Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
}

/** As where a callback has given way to a promise, and options stand in its place. */
export function listLostFunctions(earlier: readonly CallForm[], now: readonly CallForm[]): number[] {
  const answersAt = (forms: readonly CallForm[], at: number) =>
    forms.flatMap(({ parameters: { [at]: one }, isVariadic }) => (one || isVariadic ? [one?.takesFunction?.()] : []));
  const most = Math.max(0, ...now.map(({ parameters }) => parameters.length));
  return Array.from({ length: most }, (_, at) => at + 1).filter(
    (position) =>
      answersAt(earlier, position - 1).includes(true) && answersAt(now, position - 1).every((one) => one === false),
  );
}

function listNewlyRequired(earlier: CallForm, now: CallForm): NonNullable<BrokenCalls['missing']> {
  return now.parameters.flatMap((one) => {
    const at = listPlaced(now).indexOf(one);
    const namesake = earlier.parameters.find(({ name }) => name === one.name);
    // A parameter that only has another name is a keyword that is gone, and has a rule for that.
    const wasRequired = namesake
      ? namesake.isRequired
      : listPlaced(earlier)[at]?.isRequired && isOnlyRenamed(earlier, now, at);
    return one.isRequired && !wasRequired ? { name: one.name, ...(at >= 0 && { position: at + 1 }) } : [];
  });
}

function isOnlyRenamed(earlier: CallForm, now: CallForm, at: number): boolean {
  return now.parameters.every(({ name }) => name !== listPlaced(earlier)[at]?.name);
}

/** The counts that lie in one of `ranges` and in none of `others`. */
function subtract(ranges: readonly CountRange[], others: readonly CountRange[]): CountRange[] {
  const holds = (all: readonly CountRange[], at: number) => all.some(([low, high]) => low <= at && at <= (high ?? at));
  const beyond = 1 + Math.max(0, ...[...ranges, ...others].flat().map((bound) => bound ?? 0));
  const lost: CountRange[] = [];
  for (let at = 0; at <= beyond; at++) {
    if (!holds(ranges, at) || holds(others, at)) continue;
    const [last, high] = [lost.at(-1), at === beyond ? null : at];
    if (last?.[1] === at - 1) last[1] = high;
    else lost.push([at, high]);
  }
  return lost;
}
