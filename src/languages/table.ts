import type { Source } from '../core/evidence/source.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import type { Language } from './language.js';

export interface LanguageRow {
  /** What a symbol's `language` may say, the usual name first. */
  names: readonly [string, ...string[]];
  files: RegExp;
  /** What shows that a guide is about this language. Left out if its reader goes by a document's form alone. */
  signs?: RegExp;
  load(): Promise<Language>;
}

/** Every language in which ruleseal reads guides and resolves names without a model. */
export const LANGUAGES: readonly LanguageRow[] = [
  {
    names: ['javascript', 'typescript', 'js', 'ts'],
    files: /\.[cm]?[jt]sx?$/i,
    signs:
      /\b(?:JavaScript|TypeScript|Node\.js|npm)\b|\brequire\(['"]|^ *```(?:[cm]?[jt]sx?|javascript|typescript)\b/gm,
    load: async () => (await import('./javascript/index.js')).javascript,
  },
  {
    names: ['python'],
    files: /\.py[iw]?$/i,
    signs: /\b(?:Python|NumPy|pip)\b|^ *(?:```|\.\. code-block:: )(?:py|python)\b|^ *>>> |:(?:func|meth|mod|class):`/gm,
    load: async () => (await import('./python/index.js')).python,
  },
  { names: ['java'], files: /\.java$/i, load: async () => (await import('./java/index.js')).java },
];

const SIGNS_OF_OTHERS =
  /\b(?:Java|Kotlin|Ruby|PHP|Rust|Maven)\b|^ *(?:```|\.\. code-block:: )(?:java|go|ruby|php|rust|csharp)\b/gm;

export function languageOf({ language }: ApiSymbol): LanguageRow | undefined {
  return LANGUAGES.find(({ names }) => names.includes(language.toLowerCase()));
}

export function isResolvable(symbols: readonly ApiSymbol[] = []): boolean {
  return symbols.some((symbol) => languageOf(symbol) !== undefined);
}

/** The language that a guide is about: both Node and Python have an `os`. A tie goes to the earlier row. */
export function guideLanguage({ lines, format }: Source): string | undefined {
  if (format === 'declarations') return undefined;
  const text = lines.join('\n');
  const counts = [...LANGUAGES, { names: [], signs: SIGNS_OF_OTHERS }].map(({ names, signs }) => ({
    name: names[0],
    count: (signs && text.match(signs)?.length) ?? 0,
  }));
  return counts.sort((a, b) => b.count - a.count)[0]?.name;
}
