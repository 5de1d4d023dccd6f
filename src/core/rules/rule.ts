import * as z from 'zod';
import { citationSchema } from '../evidence/citation.js';
import { digest } from '../hash.js';
import { objectOf, omit } from '../json.js';
import { LIMITS } from '../limits.js';
import { oncePer } from '../maps.js';
import { count, nonBlank, versionFor } from '../shape.js';
import { isModest, MODEST, normaliseGlobs } from './targets.js';
import { callsExtensionOf, TOOLS, type Tool } from './tool-calls.js';

export const SEVERITIES = ['BLOCKER', 'ERROR', 'HIGH', 'MEDIUM', 'LOW', 'WARNING', 'INFO'] as const;

export const CATEGORIES = [
  'API_REMOVAL',
  'DEPRECATION',
  'BEHAVIOR_CHANGE',
  'NAMESPACE',
  'BYTECODE',
  'BUILD',
  'LANGUAGE_CHANGE',
] as const;

/** The id becomes part of file names, and a key of the report. */
export const ruleIdSchema = z
  .string()
  .regex(/^(?!__proto__$)[A-Za-z0-9_.-]{1,120}$/, 'must be 1 to 120 letters, digits, "_", "." or "-"');

/** The host pastes a pattern's reason and confidence into a comment in the user's code, unescaped. */
const commentText = z.string().regex(/^[^\r\n\u2028\u2029\u0085]*$/, 'must be one line');

const extensionSchema = z
  .string()
  .regex(/^\s*(?:\*?\.)?[A-Za-z0-9_+-]+\s*$/, 'must be the last extension of a file name, such as ".java"');

const globSchema = z
  .string()
  .max(300)
  .regex(
    /^(?![!/])(?!(?:.*\/)?\.\.(?:\/|$))(?:[^\\{}\p{Cc}]|\{[^\\{}\p{Cc}]+\})+$/u,
    'must be a relative glob with "/", such as "pom.xml" or "config/*.{yml,yaml}"',
  )
  .refine(isModest, `must have ${MODEST}`);

export const globsSchema = z.array(globSchema).min(1).max(50);

export const patternFieldsSchema = z.looseObject({
  type: z.literal('regex').optional(),
  pattern: nonBlank.max(LIMITS.patternChars),
  target_extensions: z.array(extensionSchema).min(1).optional(),
  /** In place of extensions: globs. */
  files: globsSchema.optional(),
  /** In place of extensions: the pattern is tried on a coding agent's calls of these tools. */
  target_tools: z.array(z.enum(TOOLS)).min(1).optional(),
  reason: commentText,
  confidence: z.union([z.number(), commentText]).optional(),
  multiline: z.boolean().optional(),
  scope: z.enum(['code', 'all']).optional(),
  /** What takes a match's place, with `$1` for a group. */
  rewrite: z.string().max(LIMITS.patternChars).optional(),
});

/** Earlier releases let unknown keys through, so a stored pattern may have these two with any value. */
export const storedPatternFieldsSchema = patternFieldsSchema.extend({
  files: (z.unknown() as z.ZodType<string[]>).optional(),
  rewrite: (z.unknown() as z.ZodType<string>).optional(),
});

/** A pattern is about files or about tool calls. A call is one line, so a match cannot span two. */
export function checkTarget(pattern: WrittenPattern, context: z.RefinementCtx): void {
  const refuse = (key: keyof WrittenPattern, message: string) =>
    context.addIssue({ code: 'custom', path: [key], input: pattern[key], message });
  if (!pattern.target_tools === !pattern.target_extensions && listGlobs(pattern).length === 0)
    refuse('target_extensions', 'must be left out beside target_tools');
  if (pattern.target_tools && pattern.multiline) refuse('multiline', 'must be left out beside target_tools');
}

export const patternSchema = patternFieldsSchema.superRefine(checkTarget).superRefine((pattern, context) => {
  const refuse = (key: 'files' | 'rewrite', message: string) =>
    context.addIssue({ code: 'custom', path: [key], input: pattern[key], message });
  if (pattern.files && (pattern.target_extensions ?? pattern.target_tools))
    refuse('files', 'must be left out beside target_extensions or target_tools');
  if (pattern.rewrite !== undefined && pattern.target_tools) refuse('rewrite', 'must be left out beside target_tools');
});
export type Pattern = z.infer<typeof patternSchema>;

export const symbolSchema = z.strictObject({
  language: nonBlank,
  module: nonBlank,
  name: nonBlank.optional(),
  arity: count.optional(),
  /** The parameter types, which tell overloads apart: simple names in Java, and as declared in TypeScript. */
  parameters: z.array(nonBlank).optional(),
  kind: z.enum(['reference', 'call', 'override', 'value', 'type']).optional(),
  /** Only calls that pass this argument or option. */
  keyword: nonBlank.optional(),
  /** Only uses that come by this module and name, where the same declaration has other names that stay. */
  exact: z.literal(true).optional(),
});
export type ApiSymbol = z.infer<typeof symbolSchema>;

/** Java writes a package's names in small letters, and a type's with a capital. */
export function isJavaPackage({ language, module, name }: ApiSymbol): boolean {
  return language.toLowerCase() === 'java' && name === undefined && /^[a-z_][\w$]*(?:\.[a-z_][\w$]*)*$/.test(module);
}

const adviceSchema = z.strictObject({
  /** The words of the cited lines that say what to do instead. */
  advice: nonBlank,
  /** Only if it takes the place of the old name as it is, with the same arguments. */
  symbol: symbolSchema.pick({ language: true, module: true, name: true }).optional(),
  /** `same` if the cited words say that both names are one thing. The writer decides it, whatever is given. */
  relation: z.enum(['same', 'successor']).optional(),
});
export type Advice = z.infer<typeof adviceSchema>;

export const replacementSchema = adviceSchema.extend({
  /** Where the source advises each overload apart. These then hold in place of the above. */
  overloads: z.array(adviceSchema.extend({ parameters: z.array(nonBlank) })).optional(),
});
export type Replacement = z.infer<typeof replacementSchema>;

/** Format 1 let unknown keys through, so a stored `replacement` may hold anything. */
export function replacementOf(rule: { replacement?: unknown }): Replacement | undefined {
  return rule.replacement === undefined ? undefined : replacementSchema.safeParse(rule.replacement).data;
}

/** The languages that have a resolver, with what a symbol's `language` may say for each. */
export const RESOLVED_LANGUAGES = {
  javascript: ['javascript', 'typescript', 'js', 'ts'],
  python: ['python'],
  java: ['java'],
} as const;

export type ResolvedLanguage = keyof typeof RESOLVED_LANGUAGES;

/** The usual name of the language that a symbol gives, if that has a resolver. */
export function findResolvedLanguage(given: string): ResolvedLanguage | undefined {
  const known = Object.keys(RESOLVED_LANGUAGES) as ResolvedLanguage[];
  return known.find((usual) => RESOLVED_LANGUAGES[usual].some((name) => name === given.toLowerCase()));
}

/** The same for two symbols that name the same thing in the same way. */
export function symbolKey({ language, module, name, keyword, kind, arity, parameters }: ApiSymbol): string {
  return JSON.stringify({
    language: findResolvedLanguage(language) ?? language.toLowerCase(),
    module,
    name,
    keyword,
    kind,
    arity,
    parameters,
  });
}

/** The ids of the rules of the rules input for which this one stands too. A stored `joins` may hold anything. */
export function joinedIds({ joins }: { id: string; joins?: unknown }): string[] {
  return Array.isArray(joins) ? joins.filter((id) => typeof id === 'string') : [];
}

/** A rule as an agent or a person writes it. Other keys pass through, and so do the fields of the kinds in `detect/`. */
export const ruleSchema = z.looseObject({
  id: ruleIdSchema,
  name: nonBlank,
  description: z.string().optional(),
  severity: z.enum(SEVERITIES),
  category: z.enum(CATEGORIES).optional(),
  confidence: z.number().min(0.7).max(1),
  fix_strategy: z.string().regex(/^recipe:\s*\S/, 'must be "recipe:" followed by a name'),
  /** The writer demands them only of a rule that has no other detector, and no symbols to derive them from. */
  patterns: z.array(patternSchema).max(LIMITS.patternsPerRule).default([]),
  match_pattern: z.string().optional(),
  pattern_revision: z.int().min(1).optional(),
  min_pattern_precision: z.number().gt(0).max(1).optional(),
  verification_hint: z.string().optional(),
  evidence_ref: nonBlank,
  evidence_hash: nonBlank,
  evidence_quote: nonBlank.optional(),
  examples: z
    .strictObject({
      match: z.array(z.string()).optional(),
      no_match: z.array(z.string()).optional(),
      rewrites: z.array(z.strictObject({ before: nonBlank, after: z.string() })).optional(),
    })
    .optional(),
  symbols: z.array(symbolSchema).optional(),
  /** Every use of the symbols is what the rule describes, so a use is a finding also where no pattern matches. */
  every_use: z.boolean().optional(),
  replacement: replacementSchema.optional(),
});
export type Rule = z.infer<typeof ruleSchema>;

/** Whether the resolvers can find all that the rule is about, without its patterns. */
export function isConfirmable({ every_use, symbols = [] }: Pick<Rule, 'every_use' | 'symbols'>): boolean {
  return every_use === true && symbols.length > 0 && symbols.every(({ language }) => findResolvedLanguage(language));
}

export function formatOfRules(rules: readonly Rule[]) {
  return versionFor(
    rules.some(
      ({ every_use, replacement, symbols, detector_kind, examples, patterns }) =>
        detector_kind ||
        examples?.rewrites ||
        patterns.some((one) => listGlobs(one).length > 0) ||
        every_use ||
        replacement ||
        symbols?.some(({ keyword }) => keyword !== undefined),
    ),
  );
}

/** A rule that the writer accepted, before any score is folded in. */
export const draftRuleSchema = ruleSchema.extend({
  patterns: z.array(storedPatternFieldsSchema.superRefine(checkTarget)).max(LIMITS.patternsPerRule),
  pattern_revision: z.int().min(1),
  evidence_text: z.array(citationSchema).min(1),
  unanchored: z.literal(true).optional(),
  extracted_by: z.string(),
  /** The field whose entries find the rule's hits. Absent for `patterns`. */
  detector_kind: z.string().optional(),
  /** Read it with `replacementOf`. */
  replacement: (z.unknown() as z.ZodType<Replacement>).optional(),
});
export type DraftRule = z.infer<typeof draftRuleSchema>;

/** The part of a pattern that decides what it hits. */
export interface DetectorPattern {
  pattern: string;
  target_extensions: string[];
  /** Normalised. Absent, not empty, in a pattern without globs, whose hash must stay as it is. */
  files?: string[];
  multiline: boolean;
  scope: 'code' | 'all';
}

export interface WrittenPattern {
  pattern: string;
  target_extensions?: readonly string[] | undefined;
  target_tools?: readonly Tool[] | undefined;
  files?: readonly string[] | undefined;
  multiline?: boolean | undefined;
  scope?: 'code' | 'all' | undefined;
}

/** `java`, `*.java` and `.JAVA` all mean `.java`. */
export function normaliseExtensions(extensions: readonly string[]): string[] {
  const lowercase = extensions.map((extension) => extension.trim().toLowerCase());
  return [...new Set(lowercase.map((extension) => extension.replace(/^(?:\*?\.)?/, '.')))];
}

/** Past calls lie in files with an extension for each tool, so one scanner measures both kinds of pattern. */
export function extensionsOf({ target_extensions = [], target_tools = [] }: WrittenPattern): string[] {
  return normaliseExtensions([...target_extensions, ...target_tools.map(callsExtensionOf)]);
}

/** A stored pattern may have `files` beside its extensions or tools. It is then an unknown key, and selects nothing. */
function listGlobs({ files, target_extensions, target_tools }: WrittenPattern): string[] {
  if (files === undefined || target_extensions?.length || target_tools) return [];
  return normaliseGlobs(globsSchema.safeParse(files).data ?? []);
}

/** The extensions or the globs of the files that a pattern is tried on. */
export function listTargets(pattern: WrittenPattern): string[] {
  return [...extensionsOf(pattern), ...listGlobs(pattern)];
}

export function detectorOf(patterns: readonly WrittenPattern[]): DetectorPattern[] {
  return patterns.map((written) => {
    const { pattern, multiline = false, scope = 'code' } = written;
    const files = listGlobs(written);
    return {
      pattern,
      target_extensions: extensionsOf(written).sort(),
      ...(files.length > 0 && { files }),
      multiline,
      scope,
    };
  });
}

export function withNormalExtensions<Written extends WrittenPattern>(patterns: readonly Written[]): Written[] {
  return patterns.map((one) => ({
    ...one,
    ...(one.target_extensions && { target_extensions: normaliseExtensions(one.target_extensions) }),
  }));
}

/** The entries that find a written rule's hits. The writer has noted their field, so the core needs no table of kinds. */
export function measuredEntries(rule: Rule): unknown[] {
  const entries = rule[String(rule.detector_kind ?? 'patterns')];
  return Array.isArray(entries) ? entries : [];
}

/**
 * Of all that decides a rule's hits. When it changes, the rule gets a new revision and a new sample. A rewrite decides no
 * hit and is left out. The symbols count for other kinds than patterns, since those may match by them.
 */
export const detectorHashOf = oncePer((rule: Rule): string => {
  const { detector_kind: kind, symbols = [] } = rule;
  if (kind === undefined) return digest(detectorOf(rule.patterns));
  return digest({
    kind,
    symbols,
    entries: measuredEntries(rule).map((entry) => omit(objectOf(entry), ['reason', 'rewrite', 'imports', 'rename'])),
  });
});

/** What a hit is judged against. A rule without a description has only its name to say that. */
export function meaningOf(rule: Rule): string {
  return rule.description?.trim() || rule.name;
}

/** Changes with the detector, the description or the symbols: the verdicts no longer hold. */
export const ruleHashOf = oncePer((rule: Rule): string =>
  digest({ detector: detectorHashOf(rule), meaning: meaningOf(rule), symbols: rule.symbols ?? [] }),
);
