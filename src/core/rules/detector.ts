import { digest } from '../hash.js';
import type { Rule } from './rule.js';
import { callsExtensionOf, type Tool } from './tool-calls.js';

/** The part of a pattern that decides what it hits. */
export interface DetectorPattern {
  pattern: string;
  target_extensions: string[];
  multiline: boolean;
  scope: 'code' | 'all';
}

export interface WrittenPattern {
  pattern: string;
  target_extensions?: readonly string[] | undefined;
  target_tools?: readonly Tool[] | undefined;
  multiline?: boolean | undefined;
  scope?: 'code' | 'all' | undefined;
}

/** `java`, `*.java` and `.JAVA` all mean `.java`. */
export function normaliseExtensions(extensions: readonly string[]): string[] {
  return [
    ...new Set(
      extensions.map(
        (extension) =>
          `.${extension
            .trim()
            .toLowerCase()
            .replace(/^\*?\./, '')}`,
      ),
    ),
  ];
}

/** Past calls lie in files with an extension for each tool, so one scanner measures both kinds of pattern. */
export function extensionsOf({ target_extensions = [], target_tools = [] }: WrittenPattern): string[] {
  return normaliseExtensions([...target_extensions, ...target_tools.map(callsExtensionOf)]);
}

export function detectorOf(patterns: readonly WrittenPattern[]): DetectorPattern[] {
  return patterns.map((written) => {
    const { pattern, multiline = false, scope = 'code' } = written;
    return { pattern, target_extensions: extensionsOf(written).sort(), multiline, scope };
  });
}

export function withNormalExtensions<Written extends WrittenPattern>(patterns: readonly Written[]): Written[] {
  return patterns.map((one) => ({
    ...one,
    ...(one.target_extensions && { target_extensions: normaliseExtensions(one.target_extensions) }),
  }));
}

/** Changes with the patterns, extensions or scope: a new revision and a new sample. */
export function detectorHashOf(rule: Pick<Rule, 'patterns'>): string {
  return digest(detectorOf(rule.patterns));
}

/** What a hit is judged against. A rule without a description has only its name to say that. */
export function meaningOf(rule: Rule): string {
  return rule.description?.trim() || rule.name;
}

/** Changes with the detector, the description or the symbols: the verdicts no longer hold. */
export function ruleHashOf(rule: Rule): string {
  return digest({ detector: detectorHashOf(rule), meaning: meaningOf(rule), symbols: rule.symbols ?? [] });
}
