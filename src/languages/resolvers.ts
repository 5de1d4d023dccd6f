import type { Verdict } from '../core/precision/verdicts.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import { compareText } from '../core/text.js';
import type { HitLine, NameResolver, Site, Workspace } from './language.js';
import { unresolved } from './resolution.js';
import { remember } from './syntax.js';
import { type LanguageRow, languageOf } from './table.js';

/** Name resolution for one workspace, in every language that `builtin` knows. */
export class Resolvers {
  readonly #workspace: Workspace;
  readonly #languages = new Map<LanguageRow, NameResolver>();
  readonly #sites = new Map<string, Site[]>();
  #prepared: Promise<void> = Promise.resolve();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Calls take turns, so that what one has worked out serves the next. */
  prepare(symbols: readonly ApiSymbol[]): Promise<void> {
    this.#prepared = this.#prepared.then(async () => {
      for (const language of new Set(symbols.flatMap((symbol) => languageOf(symbol) ?? []))) {
        const resolver = this.#languages.get(language) ?? (await language.load()).resolver(this.#workspace);
        this.#languages.set(language, resolver);
        await resolver.prepare(symbols.filter((symbol) => languageOf(symbol) === language));
      }
    });
    return this.#prepared;
  }

  async judge(symbols: readonly ApiSymbol[], hits: readonly (HitLine & { hit_id: string })[]): Promise<Verdict[]> {
    await this.prepare(symbols);
    return hits.map((hit) => {
      const [language, resolver] = [...this.#languages].find(([{ files }]) => files.test(hit.file)) ?? [];
      const own = symbols.filter((symbol) => language && languageOf(symbol) === language);
      const resolution =
        resolver && own.length > 0
          ? resolver.judge(hit, own)
          : unresolved(`The rule names no symbol that names in ${hit.file} could be resolved to.`);
      return { hit_id: hit.hit_id, ...resolution };
    });
  }

  /** One for each line, by file and line. */
  async sitesOf(symbols: readonly ApiSymbol[]): Promise<Site[]> {
    await this.prepare(symbols);
    const sites = symbols.flatMap((symbol) =>
      [...this.#languages].flatMap(([language, resolver]) =>
        languageOf(symbol) === language
          ? remember(this.#sites, JSON.stringify(symbol), () => resolver.sitesOf(symbol))
          : [],
      ),
    );
    return [...new Map(sites.map((site) => [`${site.line} ${site.file}`, site])).values()].sort(
      (a, b) => compareText(a.file, b.file) || a.line - b.line,
    );
  }
}
