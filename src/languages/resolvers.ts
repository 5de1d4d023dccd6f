import type { LineRange } from '../core/evidence/citation.js';
import { groupBy, remember } from '../core/maps.js';
import type { Warning } from '../core/problems.js';
import type { ResolverRecord } from '../core/resolver-record.js';
import { keepFolders } from '../scan/walk.js';
import { PackedByFile } from '../store/packed.js';
import { CodeFiles, isOutsideRoot } from './code-files.js';
import { GivenNames } from './given-names.js';
import { findNamesInMarkup } from './markup-names.js';
import { type Occurrence, toOccurrence } from './occurrence.js';
import { findOverlooked, type Overlooked } from './overlooked.js';
import type { Api, Report, Workspace } from './resolver.js';
import { type LanguageRow, languageOf } from './table.js';
import { Uses } from './uses.js';

/** What is known of one API, apart from its occurrences. */
interface Asked {
  id: number;
  symbols: Api;
  /** By language, once that has been resolved. */
  names: Map<LanguageRow, GivenNames>;
  /** The files that have a name which is the API, or may be. */
  files: Set<string>;
  uses?: Uses;
}

interface UsesInFile {
  file: string;
  ids: number[];
  usesOf(symbols: Api): Uses;
}

/** Name resolution for one workspace, shared by `check`, the judge and recall. */
export class Resolvers {
  /** The resolvers that have been at work. */
  readonly records: ResolverRecord[] = [];
  readonly warnings: Warning[] = [];
  /** By language: the files that were searched. */
  readonly files = new Map<LanguageRow, CodeFiles>();
  readonly #workspace: Workspace;
  readonly #byKey = new Map<string, Asked>();
  readonly #byIdentity = new Map<Api, Asked>();
  readonly #waiting: Asked[] = [];
  /** Each with the id of its API. */
  readonly #found = new PackedByFile<[number, Occurrence]>();
  readonly #unparsed = new Map<string, LineRange[]>();
  /** All rules ask about one file before the next. */
  #unpacked: UsesInFile | undefined;
  #turn: Promise<void> = Promise.resolve();

  /** The `expected` APIs are all resolved at the first question, so that each resolver starts once. */
  constructor(workspace: Workspace, expected: readonly Api[]) {
    this.#workspace = workspace;
    this.expect(expected);
  }

  /** Resolves the APIs that are not resolved yet. Calls take turns, so that none does what another has done. */
  resolve(): Promise<void> {
    this.#turn = this.#turn.then(async () => {
      const apis = this.#waiting.splice(0);
      const rows = apis.flatMap(({ symbols }) => symbols.flatMap((symbol) => languageOf(symbol) ?? []));
      for (const row of new Set(rows)) await this.#resolveIn(row, apis);
    });
    return this.#turn;
  }

  /** Asks about these too at the next question. */
  expect(apis: readonly Api[]): void {
    for (const symbols of apis) this.#ask(symbols);
  }

  async usesOf(symbols: Api): Promise<Uses> {
    this.#ask(symbols);
    await this.resolve();
    return this.allUsesOf(symbols);
  }

  /** The uses of a resolved API in all files. This unpacks those of every API, and so takes memory for each use. */
  allUsesOf(symbols: Api): Uses {
    const asked = this.#ask(symbols);
    if (!asked.uses) {
      const usesOf = this.#open(this.#found, new Map(this.#unparsed));
      for (const one of this.#byKey.values()) if (!this.#waiting.includes(one)) one.uses ??= usesOf(one.symbols);
    }
    return asked.uses as Uses;
  }

  /** Those in which a name of some API stands. */
  get filesWithNames(): string[] {
    return this.#found.files;
  }

  filesNaming(symbols: Api): string[] {
    return [...this.#ask(symbols).files];
  }

  /** APIs with equal symbols share an id. */
  idOf(symbols: Api): number {
    return this.#ask(symbols).id;
  }

  /** The uses in one file, and the ids of the APIs that have some. Call `resolve` first. */
  usesIn(file: string): UsesInFile {
    if (this.#unpacked?.file !== file) {
      const found = this.#found.in(file);
      this.#unpacked = { file, ids: found.map(([id]) => id), usesOf: this.#open(found) };
    }
    return this.#unpacked;
  }

  /** Where a use of these APIs may hide in code that could not be parsed. `index` is that of the API. */
  overlooked(apis: readonly Api[]): (Overlooked & { index: number })[] {
    return [...this.files].flatMap(([row, files]) =>
      files.chosen.flatMap((path) => {
        const faults = files.unread.has(path) ? [] : (this.#unparsed.get(path) ?? []);
        const code = faults.length > 0 ? files.open(path) : undefined;
        if (!code) return [];
        const usesOf = this.#open(this.#found.in(path));
        return apis.flatMap((symbols, index) => {
          const names = this.#ask(symbols).names.get(row)?.in([path]) ?? [];
          const place = findOverlooked(code, faults, names, usesOf(symbols).occurrences);
          return place ? { ...place, index } : [];
        });
      }),
    );
  }

  #ask(symbols: Api): Asked {
    return remember(this.#byIdentity, symbols, () =>
      remember(this.#byKey, JSON.stringify(symbols), () => {
        const asked: Asked = { id: this.#byKey.size, symbols, names: new Map(), files: new Set() };
        this.#waiting.push(asked);
        return asked;
      }),
    );
  }

  #open(found: Iterable<[number, Occurrence]>, unparsed = this.#unparsed): (symbols: Api) => Uses {
    const byId = groupBy(found, ([id]) => id);
    return (symbols) => {
      const own = byId.get(this.idOf(symbols))?.map(([, one]) => one) ?? [];
      return new Uses(symbols, own, unparsed, this.#workspace.tree.root);
    };
  }

  async #resolveIn(row: LanguageRow, apis: readonly Asked[]): Promise<void> {
    keepFolders(this.#workspace.tree);
    const files = remember(this.files, row, () => new CodeFiles(this.#workspace.tree, row.extensions));
    const names = apis.map(({ symbols, names }) =>
      remember(names, row, () => new GivenNames(symbols.filter((symbol) => languageOf(symbol) === row))),
    );
    const report: Report = (code, byApi) => {
      const found: [number, Occurrence][] = [];
      for (const [index, sightings] of byApi) {
        const { id, files: naming } = apis[index] as Asked;
        for (const sighting of sightings) {
          names[index]?.note(code.path, sighting);
          if (isOutsideRoot(code.path)) continue;
          found.push([id, toOccurrence(code, sighting)]);
          if (sighting.resolution.verdict !== 'FALSE_POSITIVE') naming.add(code.path);
        }
      }
      this.#found.add(code.path, found);
      this.#unpacked = undefined;
    };
    const resolver = await row.loadResolver();
    const { unparsed, records, warnings } = await resolver(
      names.map(({ api }) => api),
      files,
      this.#workspace,
      report,
    );
    findNamesInMarkup(names, files, report);
    for (const [file, ranges] of unparsed) this.#unparsed.set(file, ranges);
    for (const file of files.unread) this.#unparsed.set(file, [[1, Infinity]]);
    this.records.push(...records.filter(({ name }) => !this.records.some((known) => known.name === name)));
    this.warnings.push(...warnings);
  }
}
