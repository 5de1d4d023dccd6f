import * as z from 'zod';
import { isObject, type JsonObject } from '../../core/json.js';
import { LIMITS } from '../../core/limits.js';
import { RESOLVED_LANGUAGES, symbolSchema } from '../../core/rules/rule.js';
import { nonBlank } from '../../core/shape.js';

const isSmall = (value: unknown) => JSON.stringify(value).length <= LIMITS.patternChars;
const astGrepRules = z
  .record(z.string(), z.unknown())
  .refine(isSmall, `must be at most ${LIMITS.patternChars} characters as JSON`);

export const shapeSchema = z.strictObject({
  language: z.enum(Object.values(RESOLVED_LANGUAGES).flat()),
  /** As ast-grep has them. `$API` must end in a use of the rule's symbols. */
  rule: astGrepRules,
  constraints: astGrepRules.optional(),
  /** By capture: its type, or several with `|` between them. */
  types: z.record(z.string(), nonBlank).optional(),
  /** By capture: the way in which its value comes from the API, such as `$API().send`. */
  from: z
    .record(z.string(), z.string().regex(/^\$API(?:\(\)|\.[\w$]+)+$/, 'must be $API and then any of () and .name'))
    .optional(),
  /** What takes the match's place. */
  rewrite: z.string().max(LIMITS.patternChars).optional(),
  /** Further captures for the rewrite. Each spells its symbol as the file can reach it. */
  imports: z.record(z.string(), symbolSchema.pick({ language: true, module: true, name: true })).optional(),
  reason: z.string().optional(),
});
export type Shape = z.infer<typeof shapeSchema>;

/** `$NAME`, or `$$$NAME` for any number of nodes. The name may be missing after three dollars. */
export const CAPTURE = /(?<![\w$])(?:\$\$\$(?:[A-Z_][A-Z\d_]*)?|\$\$?[A-Z_][A-Z\d_]*)(?![\w$])/g;

export const API = 'API';

/** The same text with names in place of its captures, so that any grammar can parse it. */
export function withoutDollars(pattern: string): string {
  return pattern.replace(CAPTURE, (capture) => capture.replaceAll('$', '_'));
}

const RELATIONS = ['has', 'inside', 'follows', 'precedes'];

export function patternTextOf({ pattern }: JsonObject): string | undefined {
  const text = isObject(pattern) ? pattern.context : pattern;
  return typeof text === 'string' ? text : undefined;
}

/** The rules within a rule that hold whenever it does. Those under `any` and `not` are not among them. */
function requiredBy(rule: JsonObject): JsonObject[] {
  return [...[rule.all].flat(), ...RELATIONS.map((key) => rule[key])].filter(isObject);
}

function alternativesIn(rule: JsonObject): JsonObject[] {
  return [rule.any].flat().filter(isObject);
}

/** The captures that every match has, each as it is written. */
export function listCaptures(rule: JsonObject): string[] {
  const [first = [], ...others] = alternativesIn(rule).map(listCaptures);
  return [
    ...(patternTextOf(rule)?.match(CAPTURE) ?? []).filter((capture) => /^\$+[A-Z]/.test(capture)),
    ...requiredBy(rule).flatMap(listCaptures),
    ...first.filter((capture) => others.every((own) => own.includes(capture))),
  ];
}

/** The code that a match spells. */
export function listPatternTexts(rule: JsonObject): string[] {
  const own = patternTextOf(rule);
  return [...(own ? [own] : []), ...[...requiredBy(rule), ...alternativesIn(rule)].flatMap(listPatternTexts)];
}

/** Whether each of its matches has a use of the rule's symbols, or a value that comes from one. */
export function needsApi({ rule, from = {} }: Shape): boolean {
  return Object.keys(from).length > 0 || listCaptures(rule).includes(`$${API}`);
}

export function nameOfCapture(capture: string): string {
  return capture.replace(/^\$+/, '');
}

/** Words of which each file with a match has one. Undefined if the rule spells none. */
export function findLiterals(rule: JsonObject): string[] | undefined {
  // The context of a selector is no part of the match.
  const text = isObject(rule.pattern) && rule.pattern.selector ? '' : (patternTextOf(rule) ?? '');
  const words =
    text
      .replace(CAPTURE, ' ')
      .replace(/\/\*[\s\S]*?\*\/|(?:\/\/|#).*/g, ' ')
      .match(/[A-Za-z_]\w+/g) ?? [];
  const spelled = /^\^?([A-Za-z_]\w+)\$?$/.exec(String(rule.regex ?? ''))?.[1];
  const each = alternativesIn(rule).map(findLiterals);
  const choices = [
    ...[...words, ...(spelled ? [spelled] : [])].map((word) => [word]),
    ...requiredBy(rule).map(findLiterals),
    each.length > 0 && each.every(Boolean) ? each.flatMap((own) => own ?? []) : undefined,
  ].filter((choice) => choice !== undefined);
  const shortest = (choice: string[]) => Math.min(...choice.map(({ length }) => length));
  return choices.sort((a, b) => shortest(b) - shortest(a))[0];
}
