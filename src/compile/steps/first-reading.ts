import { basename } from 'node:path';
import type { Extraction } from '../../agents/agent.js';
import { citersOf, namesOfRule, TAKEN_OUT } from '../../core/evidence/accounting.js';
import { lastNameOf } from '../../core/evidence/check.js';
import { closeToModel, type Entry, inStoredOrder, type RecordedEntry, withIds } from '../../core/evidence/entry.js';
import { entriesOf, type RejectedCandidate } from '../../core/evidence/evidence-map.js';
import type { Source } from '../../core/evidence/source.js';
import { groupBy } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { moduleAliasesOf } from '../../core/run-config.js';
import type { ReaderInput } from '../../read/reader.js';
import { readEvidenceMap } from '../../run/coverage.js';
import type { Identity } from '../../run/draft.js';
import { readSources, sourceEntries } from '../../run/sources.js';
import { headingAt, titleAt } from '../../sources/outline.js';
import { cutIntoPassages } from '../../sources/passages.js';
import type { Run } from '../run.js';
import { type SoundRule, sift } from './sift.js';
import { ruleChecksOf } from './write-rules.js';

export const BUILTIN = 'builtin';

/** Reads all sources before any agent is asked, and finds their entries. */
export interface FirstReader {
  name: string;
  read(input: ReaderInput): Promise<Extraction & { entries: RecordedEntry[] }>;
}

export type RulesFor = (sources: readonly Source[]) => unknown[];

/** `builtin` looks at the code to tell which library a guide is about. Without `withCode`, it is shown none. */
export function builtinReader(run: Run, withCode: boolean): FirstReader {
  const noCode = { root: run.place.dir, settings: { include_vendored: false, exclude: ['*'] } };
  const context = {
    aliases: moduleAliasesOf(run.config),
    workspace: () => (withCode ? run.workspace() : noCode),
    locate: (path: string) => run.admit('sources', run.locate(path)),
    progress: run.progress,
    isHosted: run.isHosted,
  };
  return {
    name: BUILTIN,
    async read(input) {
      const extraction = await (await import('../../read/read.js')).readStructure(input, context);
      warnOfIdlePackages(run, input.sources);
      return { ...extraction, entries: findEntries(run, input, extraction) };
    },
  };
}

function warnOfIdlePackages(run: Run, sources: readonly Source[]): void {
  const origins = new Map(sourceEntries(run).map(({ source_label, origin }) => [source_label, origin ?? source_label]));
  const declarations = sources.filter(({ format }) => format === 'declarations');
  for (const [origin, own] of groupBy(declarations, ({ label }) => origins.get(label)))
    if (!own.some(({ lines }) => lines.some((line) => line.includes('@deprecated'))))
      run.warn(
        'NO_DEPRECATIONS',
        `the declarations of "${origin}" mark nothing as @deprecated, so they give no rules. To find what a new version breaks, use --upgrade, or give its migration guide as a source.`,
      );
}

/** It finds no entries, so nothing is left for an agent to read. */
export function readerOfGivenRules(name: string, rulesFor: RulesFor): FirstReader {
  return { name, read: async ({ sources }) => ({ rules: rulesFor(sources), rejected_candidates: [], entries: [] }) };
}

/** What a run has from before its sources are read again. */
export interface EarlierWork {
  /** Undefined if it has recorded none. */
  entries: readonly RecordedEntry[] | undefined;
  /** The sound rules that stay, because someone other than the first reader wrote or rewrote them. */
  keptRules: readonly SoundRule[];
  /** Rules that were written from an earlier text of their source, and whose lines are still in it. */
  movedIds: readonly string[];
  /** Rules that do not stay: the first reader's own, and those of agents that are no longer sound. */
  retiredIds: readonly string[];
}

export interface FirstReading {
  /** Without those whose API has a kept rule already. */
  rules: SoundRule[];
  rejected: RejectedCandidate[];
  entries: RecordedEntry[];
  /** Whether an entry is new since the earlier reading, and nobody has written a rule for it. */
  hasNewEntries: boolean;
}

/** Reads the sources, and joins the result with the earlier work. It changes nothing. */
export async function readFirst(
  run: Run,
  reader: FirstReader,
  identity: Identity,
  earlier: EarlierWork,
): Promise<FirstReading> {
  const sources = readSources(run);
  const extraction = await reader.read({ ...identity, sources });
  const found: RecordedEntry[] = extraction.entries;
  const { sound, rejected, refusalOf } = sift(extraction, sources, found, ruleChecksOf(run));
  const [newRulesOn, keptRulesOn] = [citersOf(found, sound), citersOf(found, earlier.keptRules)];
  const isMoved = ({ id }: SoundRule) => earlier.movedIds.includes(id);
  // An entry's id changes with its text, so an entry that is found here is unchanged.
  const unchanged = new Map(earlier.entries?.map((entry) => [entry.id, entry]));
  const map = readEvidenceMap(run);
  const takenOut = new Set((map ? entriesOf(map) : []).flatMap(({ id, reason }) => (reason === TAKEN_OUT ? id : [])));

  const entries = found.map((entry): RecordedEntry => {
    const before = unchanged.get(entry.id);
    const newIds = entry.outcome === 'set_aside' ? [] : newRulesOn(entry).map(({ id }) => id);
    // A rule that cites an entry and is not listed in it counts as a new answer, and marks the entry as read. A rule
    // from before the entry changed is no such answer, so it is listed.
    const oldIds = before?.rules ?? (earlier.entries ? keptRulesOn(entry).filter(isMoved) : []).map(({ id }) => id);
    const rules = [...new Set([...newIds, ...oldIds.filter((id) => !earlier.retiredIds.includes(id))])];
    const refusal = refusalOf(entry);

    // 1. The first reader settled it, and no model has had it since.
    const wasReadAgain = entry.open_to_model && before && before.read_by !== BUILTIN;
    if (entry.outcome !== 'unread' && !refusal && !wasReadAgain) return { ...entry, rules };
    // 2. Someone took its rule out on purpose, so no agent is asked for another.
    if (takenOut.has(entry.id)) return { ...entry, outcome: 'set_aside', reason: TAKEN_OUT, rules: newIds };
    // 3. An agent has had it, and all its rules are still there.
    if (before && before.read_by !== BUILTIN && before.rules.every((id) => rules.includes(id)))
      return { ...before, lines: entry.lines, rules };
    // 4. It is left for an agent.
    return { ...entry, outcome: 'unread', reason: refusal ?? entry.reason, rules };
  });
  const repeats = new Set(
    found.flatMap((entry) => newRulesOn(entry).filter((rule) => sharesApi(rule, keptRulesOn(entry)))),
  );
  const hasNewEntries = found.some(
    (entry) => !unchanged.has(entry.id) && entry.outcome !== 'set_aside' && keptRulesOn(entry).every(isMoved),
  );
  const rules = sound.filter((rule) => !repeats.has(rule));
  return { rules, rejected, entries: entries.map(inStoredOrder), hasNewEntries };
}

/** Whether one of the other rules on its entry is about the same API: by its symbols, or without them by its patterns. */
function sharesApi({ symbols: [own] = [] }: SoundRule, others: readonly SoundRule[]): boolean {
  if (!own) return false;
  const isSame = ({ module, name, keyword }: ApiSymbol) =>
    module === own.module && name === own.name && keyword === own.keyword;
  return others.some((other) =>
    other.symbols?.length ? other.symbols.some(isSame) : namesOfRule(other).includes(own.keyword ?? lastNameOf(own)),
  );
}

/** A document of a package that has such a name is read like any guide. */
const GUIDE_NAME = /(?:migrat|upgrad|breaking)(?!.*\.d\.[cm]?ts$)/i;

/**
 * Gives `builtin`'s entries their ids. A source in which it saw none may still be a guide in prose, so each of its
 * passages becomes an unread entry. That is not so for the documents of a package, whose declarations say what it
 * retires, or for the difference of two versions.
 */
function findEntries(run: Run, input: ReaderInput, { rules, entries }: Extraction): RecordedEntry[] {
  const origins = new Map(sourceEntries(run).map(({ source_label, origin }) => [source_label, origin ?? source_label]));
  const packages = new Set(
    input.sources.flatMap(({ label, format }) => (format === 'declarations' ? origins.get(label) : [])),
  );
  const isIdle = ({ outcome, passage }: Entry) => passage || outcome === 'set_aside';
  const sawNothing = rules.length === 0 && entries.every(isIdle);
  return input.sources.flatMap((source) => {
    const own = entries.filter(({ source_label }) => source_label === source.label);
    const isOfPackage = packages.has(origins.get(source.label)) && !GUIDE_NAME.test(basename(source.url));
    const mayBeProse =
      source.format !== 'difference' && !isOfPackage && (sawNothing || own.every(({ passage }) => passage));
    let found = own.map((entry) => withGroupHeading(entry, source));
    if (mayBeProse) found = own.some(({ passage }) => passage) ? found.map(asProse) : passageEntries(source);
    else if (isOfPackage && own.every(isIdle))
      found = found.flatMap((entry) => (entry.passage ? [] : closeToModel(entry)));
    return withIds(found, source, [input.source_version, input.target_version]).map((entry) => {
      return { ...entry, rules: [], read_by: BUILTIN };
    });
  });
}

/** An entry that is a section is counted with its siblings, under the heading above them. */
function withGroupHeading(entry: Entry, source: Source): Entry {
  const section = headingAt(source, entry.lines[0]);
  if (entry.passage || section?.line !== entry.lines[0]) return entry;
  return { ...entry, heading: section.ancestors.at(-1) ?? source.label };
}

const PROSE = 'Nothing in the structure of this text shows what changes, so all of it needs a reader.';

/** Where `builtin` understood nothing, it may not pass over a passage either. */
function asProse(entry: Entry): Entry {
  if (!entry.passage || !entry.open_to_model) return entry;
  return { ...closeToModel(entry), outcome: 'unread', reason: PROSE };
}

function passageEntries(source: Source): (Entry & { passage: true })[] {
  return cutIntoPassages(source).map(({ first, last }) => ({
    source_label: source.label,
    heading: titleAt(source, first) ?? source.label,
    lines: [first, last],
    outcome: 'unread',
    reason: PROSE,
    passage: true,
  }));
}
