import { own } from '../json.js';
import type { ApiSymbol } from './rule.js';

/** The languages in which names can be resolved without a model. */
export type LanguageName = 'javascript' | 'python' | 'java';

const SPELLINGS: Record<string, LanguageName> = {
  javascript: 'javascript',
  typescript: 'javascript',
  js: 'javascript',
  ts: 'javascript',
  python: 'python',
  java: 'java',
};

export function languageOf({ language }: ApiSymbol): LanguageName | undefined {
  return own(SPELLINGS, language.toLowerCase());
}

export function isResolvable(symbols: readonly ApiSymbol[] = []): boolean {
  return symbols.some((symbol) => languageOf(symbol) !== undefined);
}
