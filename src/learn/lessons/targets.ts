import { FILES } from '../../core/artifact-names.js';
import { MASK } from '../../core/secrets.js';
import { oneLine, printable } from '../../core/text.js';
import { markdownBlocks } from '../../sources/markdown-blocks.js';
import { COPILOT_INSTRUCTIONS, statesScope } from '../rule-files/homes.js';
import type { FilePlace, Lesson, Proposal, TARGETS, Target } from './lesson.js';

/** In a project: a folder for each detector that was approved for `check`. */
export const CHECKS_FOLDER = '.ruleseal-checks';
const HEADLINE_WORDS = 15;
const LONGEST_PATCH = 4000;

/** A model chooses the target and a name. It never writes a path. */
export function placeOfTarget(target: Exclude<(typeof TARGETS)[number], 'project-claude-md'>, slug: string): FilePlace {
  const path = {
    'global-claude-md': 'CLAUDE.md',
    'settings-hook': '.claude/settings.json',
    check: `${CHECKS_FOLDER}/${slug}/${FILES.manifest}`,
    skill: `.claude/skills/${slug}/SKILL.md`,
    agent: `.claude/agents/${slug}.md`,
    command: `.claude/commands/${slug}.md`,
    'prompt-snippet': `.claude/prompt-snippets/${slug}.md`,
  }[target];
  return { root: target === 'global-claude-md' ? 'config' : 'project', path };
}

export function targetOfPlace({ root, path }: FilePlace): Target {
  if (path.startsWith('.claude-harness/')) return 'harness-rule';
  if (root === 'config') return 'global-claude-md';
  if (/(?:^|\/)AGENTS(?:\.override)?\.md$/.test(path)) return 'agents-md';
  if (/(?:^|\/)\.cursor(?:rules$|\/)/.test(path)) return 'cursor-rule';
  return path === COPILOT_INSTRUCTIONS || path.endsWith('.instructions.md')
    ? 'copilot-instructions'
    : 'project-claude-md';
}

/** The change to an existing rule that covers a part of the lesson, if its text can be changed and the lesson keeps its scope. */
export function updateFor({ related, rule, evidence, reflection }: Lesson, headline = rule): Proposal | undefined {
  if (related?.relation !== 'partial' || !related.is_editable || !related.merged) return undefined;
  if (!statesScope(related.merged, reflection?.file_patterns ?? [])) return undefined;
  const { root, path, text, merged, reason } = related;
  return {
    target: targetOfPlace(related),
    root,
    path,
    headline: toHeadline(headline),
    patch: merged,
    rationale: oneLine(reason),
    cites: evidence.map(({ id }) => id),
    replaces: text,
  };
}

/** A headline that is too long is cut, since the proposal under it may be sound. */
export function toHeadline(text: string): string {
  const words = oneLine(text).split(' ');
  const start = words.slice(0, HEADLINE_WORDS).join(' ');
  return words.length > HEADLINE_WORDS ? `${start.replace(/[,;:.]$/, '')}…` : start;
}

/** For names such as `004-slug.md` and `rule-004`. It is one above the highest, since after a deletion a count would repeat a number. */
export function nextNumber(names: readonly unknown[]): string {
  const numbers = names.map((name) => Number(/(?<=^rule-)\d+|^\d+(?=-)/.exec(String(name))?.[0] ?? 0));
  return String(Math.max(0, ...numbers) + 1).padStart(3, '0');
}

/** What keeps a text from going into a file that an agent obeys. */
export function patchFaults(patch: string, longest = LONGEST_PATCH): string[] {
  const leavesFenceOpen = markdownBlocks(patch).some(({ kind, isClosed }) => kind === 'fence' && !isClosed);
  const checks: [boolean, string][] = [
    [patch.trim() === '', 'the text is empty'],
    [patch.length > longest, `the text is longer than ${longest} characters`],
    [/<!--|-->/.test(patch), 'the text holds an HTML comment, which would hide words or end the managed section'],
    [/(?:^|\s)!`|^\s*```!/m.test(patch), 'the text holds !`, which runs a shell command in a skill or a command'],
    [patch.includes(MASK), `the text holds ${MASK}, which only stands for something else`],
    [printable(patch) !== patch, 'the text holds control characters'],
    [leavesFenceOpen, 'the text leaves a code block open'],
  ];
  return checks.flatMap(([applies, fault]) => (applies ? fault : []));
}
