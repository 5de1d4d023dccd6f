/*
 * The reader of guides and changelogs. A name goes through these stages, and any of them may leave its entry unread.
 *
 * 1. Mask (masking.ts). Markup goes, and each piece of code becomes a `Name`, written as «3» in the text.
 * 2. Find the entries (sections.ts, lists.ts, rows.ts). Each change gets an `OpenEntry`. Its `Preamble` is what the
 *    headings (titles.ts, releases.ts) and lead-ins (leads.ts) above it say: "Removed", "these methods of «3»".
 * 3. Read its sentences (statements.ts; for a heading, subjects.ts). One that is understood from its first word to its
 *    last gives `RetiredGroup`s: names as they are written, with their fate.
 * 4. Place the names (placing.ts). Each becomes a `PlacedName`, an API of the library that library.ts finds.
 * 5. Find the advice (advice.ts), and the API that it names (successors.ts).
 * 6. Vet and cite (notices.ts). A name that the entry and the installed library bear out gives a `Notice`.
 * 7. Close the entry (here). It becomes a `ReadEntry`, as from any reader: its notices, or why it is unread.
 * 8. Account for the rest (passages.ts). Each stretch between the entries is a passage.
 *
 * ../rules.ts then makes rules of the notices. Wording is kept in tables (phrases.ts), with an example on each row.
 * All that differs by language is behind the `Dialect`.
 */

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Source } from '../../core/evidence/source.js';
import { clip } from '../../core/text.js';
import { type Section, sectionsOf } from '../../sources/blocks.js';
import { outlineOf } from '../../sources/outline.js';
import { isUrl } from '../../sources/source-policy.js';
import { isInside } from '../../store/paths.js';
import type { Dialect } from '../languages/language.js';
import { guessDialects } from '../languages/table.js';
import type { CitedReplacement, NamedApi, ReadEntry, ReaderContext, ReaderInput } from '../reader.js';
import { Library, packagesUsed } from './library.js';
import { Masks } from './masking.js';
import { isSaidBy, type Knowledge, toNotice, vet } from './notices.js';
import { type OpenEntry, REASONS } from './open-entry.js';
import { findPassages } from './passages.js';
import { type PlacedName, Placer, unplaced } from './placing.js';
import { applyRange, nestUnderReleases, type VersionRange } from './releases.js';
import { findEntries } from './sections.js';
import { Successors } from './successors.js';

/** The names of one entry are compared with each other, so their number is limited. */
const MOST_NAMES = 500;
const MOST_REASONS = 3;

/** If the words of a guide do not show its language, it is read in each that it may be about. */
export async function readGuides(sources: readonly Source[], context: ReaderContext, input: ReaderInput) {
  const all: ReadEntry[][] = [];
  for (const source of sources) {
    const dialects = guessDialects(source);
    const range = { ...input, isOfPackage: isOfPackage(source, input.sources, context) };
    const tried: { entries: ReadEntry[]; count: number; isImported: boolean }[] = [];
    for (const dialect of dialects.length > 0 ? dialects : [undefined]) {
      const entries = await readGuide(source, dialect, range, context);
      const apis = entries.flatMap(({ notices }) => notices.flatMap((notice) => notice.apis));
      const isImported = !!dialect && dialects.length > 1 && (await importsAny(apis, dialect, context));
      tried.push({ entries, count: apis.length, isImported });
    }
    // The language in which the workspace imports the library wins, and then the one in which the guide says most.
    tried.sort((a, b) => Number(b.isImported) - Number(a.isImported) || b.count - a.count);
    all.push(tried[0]?.entries ?? []);
  }
  return all.flat();
}

async function importsAny(apis: readonly NamedApi[], dialect: Dialect, context: ReaderContext): Promise<boolean> {
  const packages = apis.map(({ symbol: { module } }) => dialect.packageOf(dialect.partsOf(module)) || module);
  return (await packagesUsed([...new Set(packages)], dialect, context)).length > 0;
}

/** Whether it lies at the top of a package whose declarations are among the sources. */
function isOfPackage({ url }: Source, sources: readonly Source[], { locate }: ReaderContext): boolean {
  const hasDeclarations = sources.some((one) => one.format === 'declarations' && isInside(dirname(url), one.url));
  return hasDeclarations && !isUrl(url) && existsSync(join(dirname(locate(url)), 'package.json'));
}

/** Reads the entries of a guide or a changelog. Without the dialect of its language, they are found and give no rule. */
async function readGuide(source: Source, dialect: Dialect | undefined, range: VersionRange, context: ReaderContext) {
  const root = sectionsOf(source);
  const masks = new Masks();
  const title = frontMatterTitle(source);
  nestUnderReleases(root);
  const releases = applyRange(source, root, range);
  const { entries, restored } = findEntries(root, title, masks, releases);
  for (const entry of entries) {
    const doubt = releases.whyUnplaced(entry.lines[0]);
    if (doubt) entry.withdraw(doubt);
  }
  maskNamesInCode(source, masks);
  const library = dialect && (await Library.of(source, headOf(root, title), masks.names, dialect, context));
  const placer = library && new Placer(library, masks.names);
  const placed = new Map(entries.map((entry) => [entry, placeNames(entry, placer)]));

  const apis = [...placed.values()].flat().flatMap((one) => one.apis);
  const successors = library && placer && new Successors(source, library, placer);
  const advice = new Map(
    [...placed].flatMap(([entry, own]) =>
      own.flatMap((one) => one.apis.map((api) => [api, successors?.adviceFor(one, api, entry)] as const)),
    ),
  );
  const assumed = [...advice.values()].flatMap((one) => (one?.isAssumed && one.symbol) || []);
  const symbols = [...apis.map(({ symbol }) => symbol), ...assumed];
  const answers = symbols.length > 0 ? await dialect?.lookUp?.(symbols, context.workspace().root) : [];
  const presence = new Map(symbols.map((symbol, index) => [symbol, answers?.[index]]));
  const known: Knowledge = { restored, presenceOf: ({ symbol }) => presence.get(symbol) ?? 'unknown' };
  const advisedFor = (api: NamedApi): CitedReplacement | undefined => {
    const found = advice.get(api);
    if (!found) return undefined;
    const { symbol, lines } = found;
    const stands = symbol && !/^(?:missing|ownerless|member)$/.test(known.presenceOf({ symbol }));
    return { replacement: { advice: found.advice, ...(stands && { symbol }) }, ranges: [lines] };
  };
  const read = [...placed]
    .flatMap(([entry, own]) => toReadEntry(source, entry, own, known, advisedFor) ?? [])
    .map((entry) => ({ ...entry, isOpenToModel: !releases.whyOutside(entry.lines[0]) }));
  return [...read, ...findPassages(source, read, entries, releases.whyOutside)];
}

function frontMatterTitle({ lines }: Source): string {
  const matter = lines[0] === '---' ? lines.slice(1, Math.max(lines.indexOf('---', 1), 1)) : [];
  const title = matter.find((line) => line.startsWith('title:')) ?? '';
  return title.replace(/^title:\s*["']?|["']$/g, '');
}

/** The first two headings both count as titles, since a page may have the site's name above its own. */
function headOf({ subsections, blocks }: Section, title: string): { titles: string[]; firstWord: string } {
  const top = subsections.slice(0, 2);
  const opening = [...blocks, ...top.flatMap((section) => section.blocks)].find((block) => block.kind === 'paragraph');
  return {
    titles: [title, ...top.map(({ heading }) => heading?.title ?? '')],
    firstWord: opening?.text.split(' ', 1)[0] ?? '',
  };
}

/** Takes in the dotted names of the examples, since they show which module a class or a function is in. */
function maskNamesInCode(source: Source, masks: Masks): void {
  const { kinds } = outlineOf(source);
  for (const [index, line] of source.lines.entries()) {
    const dotted = kinds[index] === 'code' && line.match(/(?<![\w.$/])[A-Za-z_]\w{0,60}(?:\.[A-Za-z_]\w{0,60}){1,9}/g);
    for (const name of dotted || []) masks.mask(`\`${name}\``, [index + 1, index + 1]);
  }
}

function placeNames(entry: OpenEntry, placer: Placer | undefined): PlacedName[] {
  const pairs = entry.groups.reduce((sum, { names, owners }) => sum + names.length * Math.max(owners.length, 1), 0);
  if (Math.max(pairs, entry.names.length) > MOST_NAMES) entry.withdraw(`It has over ${MOST_NAMES} names.`);
  const groups = entry.setAside ? [] : entry.groups;
  return groups.flatMap((group) => placer?.place(group) ?? group.names.map((name) => unplaced(name, group)));
}

/** An entry is read only if every name that it retires has a rule, and nothing else in it may retire one. */
function toReadEntry(
  source: Source,
  entry: OpenEntry,
  all: PlacedName[],
  known: Knowledge,
  advisedFor: (api: NamedApi) => CitedReplacement | undefined,
): ReadEntry | undefined {
  const { preamble, lines, setAside } = entry;
  const outcomes = all.map((placed) => ({ placed, api: vet(placed, all, entry, known) }));
  const ruled = outcomes.flatMap(({ placed, api }) => (typeof api === 'string' ? [] : { placed, api }));
  const saysMore = entry.mayRetireMore(new Set(ruled.flatMap(({ placed: { name } }) => [name.word, ...name.path])));
  const onlyHoldsEntries = entry.isSection && entry.hasEntriesInside && all.length === 0 && !entry.unread && !saysMore;
  if (onlyHoldsEntries || (entry.isTentative && ruled.length === 0)) return undefined;

  const doubts = outcomes.flatMap(({ placed, api }) =>
    typeof api === 'string' && !ruled.some((other) => isSaidBy(placed, other.placed)) ? api : [],
  );
  const why =
    [...new Set(doubts)].slice(0, MOST_REASONS).join(' ') ||
    entry.unread ||
    (ruled.length === 0 ? REASONS.unknownWording : saysMore && REASONS.saysMore);
  const isNamed = entry.isSection && entry.names[0]?.lines[0] === lines[0];
  return {
    source,
    heading: preamble.heading || source.label,
    lines,
    notices: ruled.map(({ placed, api }) => ({ ...toNotice(source, placed, api), advised: advisedFor(api) })),
    subject: isNamed ? preamble.heading : undefined,
    ...(setAside ? { setAside } : why && { unread: why + leadInsOf(source, entry) }),
  };
}

/** An item or a row may make sense only with the words above it. */
function leadInsOf({ lines }: Source, { preamble }: OpenEntry): string {
  const starts = preamble.cited.slice(-2).map(([first]) => first);
  const above = starts.map((first) => `line ${first}, "${clip(lines[first - 1]?.trim() ?? '', 120)}"`);
  return above.length > 0 ? ` It stands under ${above.join(' and ')}.` : '';
}
