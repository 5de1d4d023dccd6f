import * as z from 'zod';
import { lastNameOf } from '../../core/evidence/check.js';
import { SHOWN_TO_BE_THE_SAME } from '../../core/rules/relation.js';
import { type ApiSymbol, symbolSchema } from '../../core/rules/rule.js';
import { clip, oneLine, plural, printable } from '../../core/text.js';
import type { ApiItem } from '../../languages/package-api.js';
import { type BrokenCalls, brokenCallsSchema } from './broken-calls.js';
import type { Change } from './change.js';
import type { Successor } from './successors.js';

// The difference between two versions is stored as Markdown, with one change in each list item. People read its words, and
// rules cite them. The last line of an item says the same as data, so that the reader parses no English.

export const ENTRY_START = '- ';
export const ADVICE_START = '  Advice: ';
export const DATA_START = '  Data: ';
const DOUBTS_START =
  'The new version no longer declares these names, which the workspace spells, but may still make them: ';
const GAPS_START = 'The comparison is partial. ';

const namedSchema = symbolSchema.pick({ language: true, module: true, name: true });

export const changeDataSchema = z.strictObject({
  fate: z.enum(['removed', 'deprecated', 'changed', 'retyped']),
  symbols: z.tuple([symbolSchema], symbolSchema),
  breaks: brokenCallsSchema.optional(),
  usage: z.enum(['type', 'accessed', 'given']).optional(),
  successor: namedSchema.optional(),
  /** By parameter, the value that the old version took where a call left it out. */
  defaults: z.record(z.string(), namedSchema).optional(),
  /** Its signature has changed, and the workspace spells its name. */
  spelled: z.literal(true).optional(),
  /** The old version deprecates it, and the new one does not show whether it has it. */
  unknown: z.literal(true).optional(),
});
export type ChangeData = z.infer<typeof changeDataSchema>;

export interface DescribedChange extends Change {
  /** Those of its deprecation. */
  words?: string | undefined;
  successor?: Successor | undefined;
  breaks?: BrokenCalls | undefined;
  /** The old version's warnings about the arguments that are required now. */
  omissions?: { parameter: string; words: string; value: ApiSymbol | undefined }[] | undefined;
  isSpelled?: boolean;
}

const SECTIONS = {
  removed: { title: 'Removed', verb: 'is removed' },
  deprecated: { title: 'Deprecated', verb: 'is deprecated' },
  changed: { title: 'Changed', verb: 'takes other arguments' },
  retyped: { title: 'Other types', verb: 'has another type' },
} satisfies Record<Change['fate'], unknown>;

const ADVICE = {
  wraps: SHOWN_TO_BE_THE_SAME,
  same: SHOWN_TO_BE_THE_SAME,
  moved: 'The new version has it as',
  named: 'Use',
} satisfies Record<Successor['evidence'], string>;

const LONGEST_DECLARATION = 400;
const LONGEST_WORDS = 500;

export function writeDifference(title: string, notes: readonly string[], changes: readonly DescribedChange[]): string {
  const sections = Object.entries(SECTIONS).flatMap(([fate, section]) => {
    const own = changes.filter((change) => change.fate === fate);
    return own.length > 0 ? [`## ${section.title}`, own.map(writeEntry).join('\n')] : [];
  });
  return `${[`# ${title}`, ...notes].map(asLine).concat(sections).join('\n\n')}\n`;
}

/** A note of the names that the workspace spells, and that the new version may or may not have. */
export function writeDoubts(symbols: readonly ApiSymbol[]): string[] {
  return symbols.length > 0 ? [DOUBTS_START + [...new Set(symbols.map(spell))].join(', ')] : [];
}

export function writeGaps(sentences: readonly string[]): string[] {
  return sentences.length > 0 ? [GAPS_START + [...new Set(sentences)].join(' ')] : [];
}

/** What `writeDoubts` and `writeGaps` have noted. */
export function readNotes(text: string): { doubts: string[]; gaps: string | undefined } {
  const lines = text.split('\n');
  const after = (start: string) => lines.find((one) => one.startsWith(start))?.slice(start.length);
  return { doubts: after(DOUBTS_START)?.split(', ') ?? [], gaps: after(GAPS_START) };
}

function writeEntry(change: DescribedChange): string {
  const { fate, names, breaks, words, successor, omissions = [], isSpelled } = change;
  const [{ old, fresh }] = names;
  const distinct = new Map(names.flatMap((one) => one.symbols).map((symbol) => [JSON.stringify(symbol), symbol]));
  const [first, ...others] = distinct.values();
  if (!first) throw new Error('a change has no name');
  const otherNames = new Set(others.map(lastNameOf).filter((name) => name !== lastNameOf(first)));
  const now = fresh ?? (successor?.evidence === 'moved' || successor?.evidence === 'same' ? successor.item : undefined);
  const next = toNamed(successor && nameOfSuccessor(successor));
  const defaults = omissions.flatMap(({ parameter, value }) => (value ? [[parameter, toNamed(value)]] : []));
  const declare = (item: ApiItem) =>
    asCode(fate === 'changed' || fate === 'retyped' ? declareSignatures(item) : item.declaration());
  const isUnknown = fate === 'deprecated' && names.every((one) => !one.fresh);
  const required = breaks?.methods ?? breaks?.keys?.map(({ name }) => name);
  const advice = [
    successor && next && `${ADVICE[successor.evidence]} ${spell(next)}.`,
    words && clip(words, LONGEST_WORDS),
    isUnknown && 'The new version no longer declares it, so it may be gone.',
    required && `It now requires ${required.map((name) => `\`${name}\``).join(', ')}.`,
    ...omissions.flatMap(({ parameter, words, value }) => [
      value && `Pass ${spell(value)} as \`${parameter}\`.`,
      `Without \`${parameter}\`, the old version warns: ${clip(words, LONGEST_WORDS)}`,
    ]),
  ];
  // A key that has no type is then most likely some other object's.
  const usage = change.goesWithType ? 'accessed' : old.usage;
  const data: ChangeData = {
    fate,
    symbols: [first, ...others],
    ...(breaks && { breaks }),
    ...(usage && first.keyword === undefined && { usage }),
    ...(next && { successor: next }),
    ...(defaults.length > 0 && { defaults: Object.fromEntries(defaults) }),
    ...(isSpelled && { spelled: true }),
    ...(isUnknown && { unknown: true }),
  };
  const takers = first.keyword === undefined ? 0 : new Set(others.map(lastNameOf)).add(lastNameOf(first)).size - 1;
  const verb = breaks?.heirs
    ? 'is another kind of type'
    : breaks?.methods
      ? 'has more abstract methods'
      : SECTIONS[fate].verb;
  const alsoOf = takers > 0 ? `, and of ${plural(takers, 'other function')},` : '';
  return [
    ENTRY_START + asLine(`${spell(first)}${alsoOf} ${verb}.`),
    `  Old: ${declare(old)}`,
    `  New: ${now ? declare(now) : 'none'}`,
    ...(otherNames.size > 0 ? [`  Also named: ${asLine([...otherNames].join(', '))}`] : []),
    ...(advice.some(Boolean) ? [ADVICE_START + asLine(advice.filter(Boolean).join(' '))] : []),
    DATA_START + JSON.stringify(data),
  ].join('\n');
}

function toNamed(symbol: ApiSymbol | undefined) {
  return symbol && namedSchema.strip().parse(symbol);
}

function declareSignatures(item: ApiItem): string {
  const overloads = item.typings?.().map(({ text }) => text);
  return item.declareCalls?.() ?? (overloads?.join('; ') || item.declaration());
}

/** A member goes by the owner that it was looked up in, and not by a base type that declares it. */
function nameOfSuccessor({ item }: Successor): ApiSymbol | undefined {
  return (item.kind === 'member' && item.narrowSymbols?.('deprecated')[0]) || item.symbols[0];
}

function spell({ language, module, name, keyword, parameters, kind }: ApiSymbol): string {
  const path = name === undefined || name === '<init>' ? module : `${module}.${name}`;
  const api = `\`${name === '<init>' ? 'new ' : ''}${path}${parameters ? `(${parameters.join(', ')})` : ''}\``;
  if (kind === 'value') return `The value of ${api}`;
  if (kind === 'type') return `The type ${api}`;
  if (kind === 'override') return `The right to override ${api}`;
  if (keyword === undefined) return api;
  // JavaScript has no keyword arguments, and a parameter of the same name may well stay.
  return language === 'javascript'
    ? `The key \`${keyword}\` in the options of ${api}`
    : `The argument \`${keyword}\` of ${api}`;
}

/** A package's text must not begin a line of its own, where it could pose as a change. */
function asLine(text: string): string {
  return printable(oneLine(text));
}

function asCode(declaration: string): string {
  return `\`${clip(asLine(declaration), LONGEST_DECLARATION).replaceAll('`', "'")}\``;
}
