import * as z from 'zod';
import { type Difference, formatPath, isObject } from './json.js';
import { type ErrorCode, fail, problem, RulesealError } from './problems.js';
import { clip, listSome } from './text.js';

/** The version that a stored file gives, unless it holds what only a later one has. */
export const FORMAT_VERSION = 1;
/** Adds what rests on resolvers: `every_use`, `keyword`, `on_reject: "confirm"`, counts of uses, and their part of the seal. */
export const RESOLVER_FORMAT = 2;
/** In a seal of this version, no true verdict rests on a name alone unless its rule has `every_use`. Adds `judged_true`. */
export const VOUCHING_FORMAT = 3;
/** The version of each new ledger entry, and so of each new seal. */
export const NEWEST_FORMAT = VOUCHING_FORMAT;

export const formatVersion = z.literal(FORMAT_VERSION);
/** For the files that have the first two versions. */
export const eitherVersion = z.literal([FORMAT_VERSION, RESOLVER_FORMAT]);
export const anyVersion = z.literal([FORMAT_VERSION, RESOLVER_FORMAT, VOUCHING_FORMAT]);
export type FormatVersion = z.infer<typeof anyVersion>;

/** A file that needs nothing new keeps the old version, and stays readable for the tools that know only that. */
export function versionFor(restsOnResolvers: boolean): z.infer<typeof eitherVersion> {
  return restsOnResolvers ? RESOLVER_FORMAT : FORMAT_VERSION;
}

export const sha256Hex = z.string().regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 hash: 64 lowercase hex digits');
export const nonBlank = z.string().regex(/\S/, 'must not be blank');
export const count = z.int().min(0);
export const counts = z.record(z.string(), count);
export const share = z.number().min(0).max(1);
export const interval = z.tuple([share, share]);

export function showValue(value: unknown): string {
  return value === undefined ? 'absent' : clip(JSON.stringify(value), 80);
}

export function describeDifferences(found: readonly Difference[], expectedFrom: string): string {
  const parts = found.map((d) => `${d.path} is ${showValue(d.found)} (${expectedFrom}: ${showValue(d.expected)})`);
  return listSome(parts, 3);
}

export interface ShapeIssue {
  path: PropertyKey[];
  /** For instance `patterns[0].reason is missing; add it`. */
  text: string;
}

export function checkShape<T>(schema: z.ZodType<T>, value: unknown): { value?: T; issues: ShapeIssue[] } {
  const result = schema.safeParse(value, { reportInput: true, error: wordIssue });
  if (result.success) return { value: result.data, issues: [] };
  const issues = result.error.issues.map(({ path, message, input, code }) => {
    const subject = path.length > 0 ? formatPath(path) : 'the top level';
    if (input === undefined) return { path, text: `${subject} is missing; add it` };
    const found = code === 'unrecognized_keys' ? '' : `, but is ${showValue(input)}`;
    return { path, text: `${subject} ${message}${found}` };
  });
  return { issues };
}

/** The value as its schema types it, or an error that lists all that is wrong with it. */
export function parseShape<T>(schema: z.ZodType<T>, input: unknown, code: ErrorCode, where: string, fix = ''): T {
  const version: z.ZodType | undefined = schema instanceof z.ZodObject ? schema.shape.schema_version : undefined;
  const newest = [...anyVersion.values].findLast((one) => version?.safeParse(one).success);
  refuseNewerFormat(input, where, newest);
  const { value, issues } = checkShape(schema, input);
  if (value !== undefined) return value;
  throw new RulesealError(issues.map(({ text }) => problem(code, `${where}: ${text}. ${fix}`.trim())));
}

export function refuseNewerFormat(value: unknown, where: string, newest: FormatVersion = FORMAT_VERSION): void {
  if (isObject(value) && typeof value.schema_version === 'number' && value.schema_version > newest) {
    fail(
      'FORMAT_UNSUPPORTED',
      `${where} has schema_version ${value.schema_version}, and this ruleseal reads up to ${newest}. Upgrade ruleseal.`,
    );
  }
}

const TYPE_NAMES: Record<string, string> = {
  int: 'a whole number',
  array: 'an array',
  object: 'an object',
  record: 'an object',
  boolean: 'true or false',
};

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${issue.values.map(String).join(', ')}`;
    case 'too_small':
      return wordBound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'too_big':
      return wordBound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'unrecognized_keys':
      return `has the unknown key ${issue.keys.join(', ')}; correct or remove it`;
    default:
      return 'has the wrong form';
  }
}

function wordBound(origin: string, relation: string, bound: number | bigint): string {
  if (origin === 'array') return `must have ${relation} ${bound} ${bound === 1 ? 'item' : 'items'}`;
  return origin === 'string' ? `must have ${relation} ${bound} characters` : `must be ${relation} ${bound}`;
}
