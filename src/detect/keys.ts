import * as z from 'zod';
import { LIMITS } from '../core/limits.js';
import { parsePattern } from '../core/rules/pattern.js';
import { globsSchema } from '../core/rules/rule.js';
import { normaliseGlobs, toExamplePath } from '../core/rules/targets.js';
import { nonBlank } from '../core/shape.js';
import { escapeRegex } from '../core/text.js';
import type { Detector, SearchedFile } from './detector.js';
import type { Edit, Proposal } from './edits.js';
import { findKeys, type KeyHit, type KeyQuery } from './keys/find.js';
import { loadReaders, readKeys } from './keys/formats.js';
import { buildRenamer } from './keys/rename.js';

const regexSchema = nonBlank.max(LIMITS.patternChars);
const pathSchema = z
  .string()
  .max(LIMITS.patternChars)
  .regex(
    /^(?:\*|[^.*[\]\p{Cc}]+)(?:\.(?:\*|[^.*[\]\p{Cc}]+))*$/u,
    'must be names with dots between them, as in "a.b" or "a.*"',
  )
  .regex(/[^.*]/, 'must have a name');

const fields = z.strictObject({
  files: globsSchema,
  path: pathSchema,
  value: regexSchema.optional(),
  /** Keys that must stand beside it, each with a regex for its value. */
  beside: z.record(pathSchema, regexSchema).optional(),
  rename: pathSchema.optional(),
  set: z.union([z.string().max(LIMITS.patternChars), z.number(), z.boolean()]).optional(),
  reason: z.string().optional(),
});
type Entry = z.infer<typeof fields>;

function splitPath(path: string) {
  const isBelow = path.endsWith('.*');
  return { names: (isBelow ? path.slice(0, -2) : path).split('.'), isBelow };
}

function findFaultOfRename({ path, rename = '', set, value }: Entry): string | undefined {
  const [from, to] = [splitPath(path), splitPath(rename)];
  const starsOf = (names: string[]) => names.flatMap((name, index) => (name === '*' ? index : [])).join();
  if (set !== undefined) return 'must be left out beside set';
  if (from.isBelow !== to.isBelow || starsOf(from.names) !== starsOf(to.names))
    return 'must have a * just where path has one';
  if (from.isBelow && value !== undefined) return 'must be left out beside a value and a path that ends in .*';
  const matchesItself = from.isBelow ? rename.startsWith(path.slice(0, -1)) : rename === path;
  return matchesItself ? 'must not be matched by path' : undefined;
}

const entry = fields.superRefine((given, context) => {
  const message = given.rename === undefined ? undefined : findFaultOfRename(given);
  if (message) context.addIssue({ code: 'custom', path: ['rename'], input: given.rename, message });
});

function toRegex(pattern: string, where: string): RegExp {
  const { source, flags } = parsePattern(pattern, false, where);
  return new RegExp(source, flags);
}

function buildFinder({ files, path, value, beside = {}, set }: Entry, where: string) {
  const wanted = value === undefined ? undefined : toRegex(value, `${where}.value`);
  const isToChange = (text: string) => (wanted?.test(text) ?? true) && (set === undefined || text !== String(set));
  const query: KeyQuery = {
    ...splitPath(path),
    accepts: wanted || set !== undefined ? isToChange : undefined,
    beside: Object.entries(beside).map(([name, regex]) => ({
      names: name.split('.'),
      value: toRegex(regex, `${where}.beside`),
    })),
  };
  loadReaders(normaliseGlobs(files).map(toExamplePath));
  return (file: SearchedFile) => {
    const all = readKeys(file.path, file.text);
    if (typeof all !== 'string') return { all, hits: findKeys(all, query) };
    file.onUnparsed?.(0, all);
    return { all: [], hits: [] };
  };
}

function setValue({ key, value }: KeyHit, to: string): Edit[] | string {
  if (!value?.spell) return key.fixed ?? 'has a value that is not written as one plain value';
  return [{ start: value.start, end: value.end, pieces: [value.spell(to)] }];
}

/** Settings by their dotted path, in whichever way a file nests them. */
export const keys: Detector<Entry> = {
  field: 'keys',
  entry,
  algorithms: () => ({ keys: 'dotted-path-v1' }),
  describe({ files, path, value, beside = {}, rename, set, reason = '' }) {
    const conditions = Object.entries(beside).map(([name, regex]) => `, beside ${name} = ${regex}`);
    const text = rename ?? (set === undefined ? undefined : String(set));
    const writes = rename ? splitPath(rename).names.filter((name) => name !== '*') : [String(set)];
    const last = splitPath(path).names.findLast((name) => name !== '*') ?? '';
    return {
      text: `${path}${value === undefined ? '' : ` = ${value}`}${conditions.join('')}`,
      reason,
      pattern: { pattern: escapeRegex(last), files, scope: 'all' },
      rewrite:
        text === undefined
          ? undefined
          : { text, writes: [], values: writes, matched: rename ? path : '', isCode: false },
    };
  },
  matcher(given, _symbols, where) {
    const find = buildFinder(given, where);
    return (file) => find(file).hits.map(({ start, end }) => ({ start, end }));
  },
  rewriter(given, _symbols, where) {
    const find = buildFinder(given, where);
    const { path, rename, set } = given;
    return (file) => {
      const { all, hits } = find(file);
      const renameKey = rename && buildRenamer(file.text, all, splitPath(path).names.length, splitPath(rename).names);
      return hits.map((hit): Proposal => {
        const edits = renameKey ? renameKey(hit.key) : setValue(hit, String(set));
        const { start, end } = hit;
        return typeof edits === 'string' ? { start, end, edits: [], left: edits } : { start, end, edits };
      });
    };
  },
};
