import type { HitToJudge } from '../agents/tasks.js';
import type { Verdict } from '../core/precision/verdicts.js';
import { type LanguageName, languageOf } from '../core/rules/languages.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import { compareText } from '../core/text.js';
import type { Language, Site, Workspace } from './language.js';
import { open } from './resolution.js';
import { remember } from './syntax.js';

const LANGUAGES: Record<LanguageName, (workspace: Workspace) => Promise<Language>> = {
  javascript: async (workspace) => new (await import('./javascript/judge.js')).JavaScriptJudge(workspace),
  python: async (workspace) => new (await import('./python/judge.js')).PythonJudge(workspace),
  java: async (workspace) => new (await import('./java/judge.js')).JavaJudge(workspace),
};

const EXTENSIONS: Record<LanguageName, RegExp> = {
  javascript: /\.[cm]?[jt]sx?$/i,
  python: /\.py[iw]?$/i,
  java: /\.java$/i,
};

/** Name resolution for one workspace, in every language that `builtin` knows. */
export class Resolvers {
  readonly #workspace: Workspace;
  readonly #languages = new Map<LanguageName, Language>();
  readonly #sites = new Map<string, Site[]>();
  #prepared: Promise<void> = Promise.resolve();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Calls take turns, so that what one has worked out serves the next. */
  prepare(symbols: readonly ApiSymbol[]): Promise<void> {
    this.#prepared = this.#prepared.then(async () => {
      for (const name of new Set(symbols.flatMap((symbol) => languageOf(symbol) ?? []))) {
        const language = this.#languages.get(name) ?? (await LANGUAGES[name](this.#workspace));
        this.#languages.set(name, language);
        await language.prepare(symbols.filter((symbol) => languageOf(symbol) === name));
      }
    });
    return this.#prepared;
  }

  async judge(symbols: readonly ApiSymbol[], hits: readonly HitToJudge[]): Promise<Verdict[]> {
    await this.prepare(symbols);
    return hits.map((hit) => {
      const [name, language] = [...this.#languages].find(([one]) => EXTENSIONS[one].test(hit.file)) ?? [];
      const own = symbols.filter((symbol) => name && languageOf(symbol) === name);
      const finding =
        language && own.length > 0
          ? language.judge(hit, own)
          : open(`The rule names no symbol that names in ${hit.file} could be resolved to.`);
      return { hit_id: hit.hit_id, ...finding };
    });
  }

  /** One for each line, by file and line. */
  async sitesOf(symbols: readonly ApiSymbol[]): Promise<Site[]> {
    await this.prepare(symbols);
    const sites = symbols.flatMap((symbol) =>
      [...this.#languages].flatMap(([name, language]) =>
        languageOf(symbol) === name
          ? remember(this.#sites, JSON.stringify(symbol), () => language.sitesOf(symbol))
          : [],
      ),
    );
    return [...new Map(sites.map((site) => [`${site.line} ${site.file}`, site])).values()].sort(
      (a, b) => compareText(a.file, b.file) || a.line - b.line,
    );
  }
}
