import { h16 } from '../../core/hash.js';
import { objectOf, objectsOf } from '../../core/json.js';
import { markdownBlocks } from '../../sources/markdown-blocks.js';
import type { FilePlace } from '../lessons/lesson.js';
import type { CodingAgent } from '../transcripts/turn.js';
import { INDEX_LINE, updaterIn } from './managed-section.js';

/** One statement in a file of instructions or settings. */
export interface ExistingRule extends FilePlace {
  line: number;
  /** The headings and the lead-in that it stands under. */
  under: string;
  text: string;
  /** Whether other text could stand in its place. */
  isEditable: boolean;
  /** The globs of its file's front matter, if it holds only for some files. */
  scope?: string | undefined;
  /** The agents that are given its file. */
  readers?: ReadonlySet<CodingAgent>;
  /** The id of the lesson that wrote it, on whichever clone. */
  lesson?: string | undefined;
}

/** A rule in a JSON file. `value` is the string that tells its line, if that is not its text. */
type JsonRule = Pick<ExistingRule, 'under' | 'text' | 'lesson'> & { isEditable?: boolean; value?: string };

const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;
const FRONT_MATTER = /^---\n([\s\S]*?)\n---[ \t]*(?:\n|$)/;

/** The same as long as the rule keeps its words, its file and its headings. */
export function existingRuleKey({ root, path, under, text }: ExistingRule): string {
  return h16(root, path, under, text).slice(0, 8);
}

export function frontMatterValue(text: string, key: string): string | undefined {
  const value = new RegExp(`^${key}:[ \\t]*(.*(?:\\n[ \\t]+.*)*)`, 'm').exec(FRONT_MATTER.exec(text)?.[1] ?? '')?.[1];
  return value?.trim().replace(/^(["'])(.*)\1$/s, '$2');
}

/** Claude Code, Cursor and Copilot each have their own key. */
export function scopeIn(text: string): string | undefined {
  if (frontMatterValue(text, 'alwaysApply') === 'true') return undefined;
  return ['paths', 'globs', 'applyTo'].map((key) => frontMatterValue(text, key)?.replace(/\s+/g, ' ')).find(Boolean);
}

/** Each list item, paragraph, table row and code block of a Markdown file. Comments never reach an agent, so they are none. */
export function rulesInMarkdown(place: FilePlace, text: string): ExistingRule[] {
  const rules: ExistingRule[] = [];
  const description = frontMatterValue(text, 'description');
  if (description) rules.push({ ...place, line: 1, under: 'description', text: description, isEditable: false });
  const headings: string[] = [];
  let leadIn = '';
  const add = (start: number, words: string, isEditable: boolean): ExistingRule => {
    const before = rules.at(-1)?.text ?? '';
    if (/:\**$/.test(before) && before.length < 200) leadIn = before;
    if (isEditable && !LIST_ITEM.test(words)) leadIn = '';
    const under = [...headings, leadIn].filter(Boolean).join(' > ');
    const lesson = updaterIn(lines[start - 1] ?? '');
    const rule = { ...place, line: start + 1, under, text: words, isEditable, lesson };
    rules.push(rule);
    return rule;
  };
  const body = text.replace(FRONT_MATTER, (matter) => matter.replace(/.+/g, ''));
  const lines = body.split('\n');
  for (const { kind, start, end, level, content } of markdownBlocks(body)) {
    // A rule that lies right above a line of dashes is a heading to Markdown, and still a rule to an agent.
    if (kind === 'heading' && end - start === 1) {
      headings.length = level - 1;
      headings.push(content);
      leadIn = '';
    } else if (kind === 'paragraph' || kind === 'heading') {
      let open: ExistingRule | undefined;
      for (const [offset, line] of lines.slice(start, end).entries()) {
        if (!/[\p{L}\d]/u.test(line) || /^\s*@\S+\s*$/.test(line)) open = undefined;
        else if (open && !LIST_ITEM.test(line) && !INDEX_LINE.test(line)) open.text += `\n${line}`;
        else open = add(start + offset, line, true);
      }
    } else if (kind !== 'comment') add(start, lines.slice(start, end).join('\n'), false);
  }
  return rules;
}

/** Permissions and hooks. The rest of a settings file is no rule, and may hold keys. */
export function rulesInSettings(settings: unknown): JsonRule[] {
  const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const { permissions, hooks } = objectOf(settings);
  const granted = Object.entries(objectOf(permissions)).flatMap(([key, list]) =>
    listOf(list).map((entry) => [`permissions.${key}`, entry]),
  );
  const hooked = Object.entries(objectOf(hooks)).flatMap(([event, groups]) =>
    objectsOf(groups).flatMap(({ matcher, hooks: own }) =>
      objectsOf(own).map(({ command, prompt }) => [`hook on ${event} of ${matcher || '*'}`, command ?? prompt]),
    ),
  );
  return [...granted, ...hooked].flatMap(([under, entry]) =>
    typeof entry === 'string' ? { under: String(under), text: entry } : [],
  );
}

export function rulesInHarness(file: unknown): JsonRule[] {
  return objectsOf(objectOf(file).rules).flatMap(({ title, description, active }) => {
    const words = description ?? title;
    if (active === false || typeof words !== 'string') return [];
    return { under: String(title ?? ''), text: words, isEditable: words === description };
  });
}

/** What the hook enforces. */
export function rulesInManifest(manifest: unknown): JsonRule[] {
  return objectsOf(objectOf(manifest).rules).map(({ id, name, description, verification_hint }) => ({
    lesson: String(id),
    value: String(name),
    under: `a hook that blocks: ${description}`,
    text: [name, verification_hint].filter(Boolean).join(' '),
  }));
}

export function placedInJson(place: FilePlace, json: string, rules: readonly JsonRule[]): ExistingRule[] {
  return rules.map(({ value, ...rule }) => {
    const offset = Math.max(0, json.indexOf(JSON.stringify(value ?? rule.text)));
    return { ...place, line: json.slice(0, offset).split('\n').length, isEditable: false, ...rule };
  });
}
