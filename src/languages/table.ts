import { type ApiSymbol, RESOLVED_LANGUAGES } from '../core/rules/rule.js';
import type { PackageSet } from '../sources/packages/package-set.js';
import { extensionOf } from '../store/paths.js';
import type { CodeFiles } from './code-files.js';
import type { Fixer } from './fixer.js';
import { JAVASCRIPT_EXTENSIONS } from './javascript/extensions.js';
import type { ApiReader } from './package-api.js';
import type { Resolver } from './resolver.js';
import type { Surroundings } from './surroundings.js';
import type { Trial } from './trial.js';

export interface LanguageRow {
  /** What a symbol's `language` may say, the usual name first. */
  names: readonly [string, ...string[]];
  /** Those of the files that its resolver reads. */
  extensions: readonly string[];
  /** Files that can use the language's APIs, and that its resolver cannot read. */
  unreadable: readonly string[];
  loadResolver(): Promise<Resolver>;
  loadFixer(): Promise<Fixer>;
  loadSurroundings(): Promise<Surroundings>;
  loadApiReader?(): Promise<ApiReader>;
  /** All that its API reader takes from a workspace. Only where that is known can a difference be kept for later. */
  loadApiInputs?(): Promise<(set: PackageSet, files: CodeFiles) => unknown>;
  loadTrial(): Promise<Trial>;
}

/** Every language in which ruleseal resolves names without a model. */
export const LANGUAGES: readonly LanguageRow[] = [
  {
    names: RESOLVED_LANGUAGES.javascript,
    extensions: [...JAVASCRIPT_EXTENSIONS, '.vue', '.svelte'],
    unreadable: ['.astro', '.mdx', '.coffee', '.gjs', '.gts', '.marko'],
    loadResolver: async () => (await import('./javascript/resolver.js')).resolveJavaScript,
    loadFixer: async () => (await import('./javascript/fixer.js')).javascriptFixer,
    loadSurroundings: async () => (await import('./javascript/surroundings.js')).javascriptSurroundings,
    loadApiReader: async () => (await import('./javascript/api/read.js')).readJavaScriptApi,
    loadApiInputs: async () => (await import('./javascript/api/workspace-imports.js')).readWorkspaceImports,
    loadTrial: async () => (await import('./javascript/trial.js')).tryJavaScript,
  },
  {
    names: RESOLVED_LANGUAGES.python,
    extensions: ['.py', '.pyi', '.pyw', '.ipynb'],
    unreadable: ['.pyx', '.pxd', '.pxi'],
    loadResolver: async () => (await import('./python/resolver.js')).resolvePython,
    loadFixer: async () => (await import('./python/fixer.js')).pythonFixer,
    loadSurroundings: async () => (await import('./python/surroundings.js')).pythonSurroundings,
    loadApiReader: async () => (await import('./python/api/reader.js')).readPythonApi,
    loadTrial: async () => (await import('./python/trial.js')).tryPython,
  },
  {
    names: RESOLVED_LANGUAGES.java,
    extensions: ['.java'],
    unreadable: ['.kt', '.scala', '.groovy', '.jsp'],
    loadResolver: async () => (await import('./java/resolver.js')).resolveJava,
    loadFixer: async () => (await import('./java/fixer.js')).javaFixer,
    loadSurroundings: async () => (await import('./java/surroundings.js')).javaSurroundings,
    loadApiReader: async () => (await import('./java/api.js')).readJavaApi,
    loadTrial: async () => (await import('./java/trial.js')).tryJava,
  },
];

export function languageOf({ language }: ApiSymbol): LanguageRow | undefined {
  return LANGUAGES.find(({ names }) => names.includes(language.toLowerCase()));
}

export function languageOfFile(file: string): LanguageRow | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.includes(extensionOf(file)));
}

export function isResolvable(symbols: readonly ApiSymbol[] = []): boolean {
  return symbols.some((symbol) => languageOf(symbol) !== undefined);
}
