import * as z from 'zod';
import { toJsonText } from '../../core/json.js';
import { codeBlock, codeSpan, inlineText, paragraphs } from '../../core/markdown-output.js';
import { parseJson } from '../../core/parse-json.js';
import { parseShape } from '../../core/shape.js';
import { clip, oneLine, slugOf } from '../../core/text.js';
import { now } from '../../store/environment.js';
import { shortQuote } from '../checks/evidence.js';
import { countedEvidence, type Lesson, type Reflection } from '../lessons/lesson.js';
import { keepingForm } from '../rule-files/edit-lines.js';
import { markersOf, toFrontMatter } from '../rule-files/managed-section.js';
import type { Files } from '../rule-files/roots.js';

/** claude-harness's files, in a project. */
export const HARNESS = {
  folder: '.claude-harness',
  config: '.claude-harness/config.json',
  rules: '.claude-harness/memory/learned/rules.json',
  pages: '.claude-harness/memory/rules',
  migrated: '.claude-harness/memory/.okf-migrated',
} as const;

const configSchema = z.looseObject({
  reflection: z
    .looseObject({
      enabled: z.boolean().default(true),
      autoApproveHighConfidence: z.boolean().default(true),
      minConfidenceForAuto: z.enum(['high', 'medium', 'low']).default('high'),
    })
    .prefault({}),
});
export type ReflectionConfig = z.infer<typeof configSchema>['reflection'];

export function readReflectionConfig(files: Files): ReflectionConfig {
  const text = files.read({ root: 'project', path: HARNESS.config }) ?? '{}';
  return parseShape(configSchema, parseJson(text, HARNESS.config), 'CONFIG_INVALID', HARNESS.config).reflection;
}

/** Whether the project has more of the harness than a `rules.json` that a lesson made. Only the harness reads that. */
export function usesHarness({ roots, lessons }: { roots: Files; lessons: readonly Lesson[] }): boolean {
  const holds = (path: string) => roots.list({ root: 'project', path }).join();
  const isOnlyRules = holds(HARNESS.folder) === 'memory' && holds(`${HARNESS.folder}/memory`) === 'learned';
  const wasMadeByUs = lessons.some(({ applications }) =>
    applications.some(({ path, created }) => created && path === HARNESS.rules),
  );
  return holds(HARNESS.folder) !== '' && !(isOnlyRules && wasMadeByUs);
}

/** `rules.json`, or in a migrated project the folder of pages. */
export function harnessRulesPath(files: Files): string {
  return files.read({ root: 'project', path: HARNESS.migrated }) === undefined ? HARNESS.rules : HARNESS.pages;
}

const TITLE_CHARS = 80;

const fileSchema = z.looseObject({
  metadata: z.looseObject({}).optional(),
  rules: z
    .array(
      z.looseObject({
        ruleseal: z.looseObject({ lesson: z.string() }).optional(),
        ruleseal_updates: z.array(z.string()).optional(),
      }),
    )
    .optional(),
});
type HarnessFile = z.infer<typeof fileSchema>;
export type HarnessRule = NonNullable<HarnessFile['rules']>[number];

function reflectionIn({ id, reflection }: Lesson): Reflection {
  if (!reflection) throw new Error(`${id} did not come from reflect`);
  return reflection;
}

export function rulesIn(text: string | undefined): HarnessRule[] {
  return fileOf(text).rules ?? [];
}

/** `rules.json` with other rules, and with every key that we do not know. */
export function withRules(text: string | undefined, rules: readonly HarnessRule[]): string {
  const file = fileOf(text);
  const having = (category: string) => rules.filter((rule) => rule.category === category).length;
  const counts = { totalRules: rules.length, projectSpecific: having('project-specific'), general: having('general') };
  const metadata = { ...file.metadata, ...counts, lastReflection: now() };
  return keepingForm(text ?? '', () => toJsonText({ version: 3, ...file, lastUpdated: now(), metadata, rules }));
}

export function toHarnessRule(id: string, lesson: Lesson, description: string): HarnessRule {
  const { title, category, scope, confidence, tags, file_patterns, correct, incorrect } = reflectionIn(lesson);
  const [first] = countedEvidence(lesson);
  return {
    id,
    title,
    description,
    category,
    scope,
    confidence,
    source: {
      type: 'user-correction',
      timestamp: first?.at ? new Date(first.at).toISOString() : now(),
      context: `Session ${first?.session}`,
      conversationExcerpt: first && shortQuote(first.quote, lesson.rule),
    },
    applicability: { filePatterns: file_patterns, features: [], always: file_patterns.length === 0 },
    examples: { correct, incorrect },
    tags,
    active: true,
    usageCount: 0,
    lastApplied: null,
    createdAt: now(),
    updatedAt: now(),
    ruleseal: { lesson: lesson.id, source_hashes: lesson.evidence.map(({ source_hash }) => source_hash) },
  };
}

/** The form of a migrated project. The rule's words go between its markers. */
export function toHarnessPage(id: string, lesson: Lesson): Record<'name' | 'text' | 'link', string> {
  const { confidence, correct, incorrect, file_patterns } = reflectionIn(lesson);
  const title = clip(oneLine(reflectionIn(lesson).title), TITLE_CHARS);
  const name = `${id}-${slugOf(title) || 'learned'}.md`;
  const frontMatter = [
    'type: Rule',
    `id: ${id}`,
    `title: ${JSON.stringify(title)}`,
    `timestamp: ${now()}`,
    'active: true',
  ];
  const text = paragraphs(
    toFrontMatter(frontMatter),
    `# ${inlineText(title)}`,
    markersOf(lesson.id).join('\n'),
    file_patterns.length > 0 && `Applies to ${file_patterns.map(codeSpan).join(', ')}.`,
    correct ? `Correct:\n\n${codeBlock(correct)}` : undefined,
    incorrect ? `Incorrect:\n\n${codeBlock(incorrect)}` : undefined,
    ...countedEvidence(lesson).map(
      ({ quote, source_hash }) =>
        `Said (confidence ${confidence}, SHA-256 ${source_hash.slice(0, 12)}):\n\n${codeBlock(shortQuote(quote, lesson.rule))}`,
    ),
  );
  return { name, text, link: `* [${inlineText(title)}](${name})` };
}

/** The file as it was written, and not zod's copy, so that its keys keep their order. */
function fileOf(text: string | undefined): HarnessFile {
  const value = text?.trim() ? parseJson(text, HARNESS.rules) : {};
  parseShape(fileSchema, value, 'INPUT_MALFORMED', HARNESS.rules);
  return value as HarnessFile;
}
