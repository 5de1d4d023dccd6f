import { basename, posix } from 'node:path';
import { FILES } from '../../core/artifact-names.js';
import { normaliseNewlines } from '../../core/decode.js';
import { HOOK_RULES_FOLDER } from '../../core/learning/hook.js';
import { type Application, type FilePlace, type Lesson, type Proposal, showPlace } from '../../core/learning/lesson.js';
import { fail } from '../../core/problems.js';
import { maskText } from '../../core/secrets.js';
import { oneLine } from '../../core/text.js';
import { frontMatterValue, rulesInMarkdown } from '../../learn/existing.js';
import { nextRuleId, rulesIn, toHarnessPage, toHarnessRule, withRules } from '../../outputs/learned/harness.js';
import { hookCommandIn, withHook, withoutHook } from '../../outputs/learned/hook-settings.js';
import { withLine, withoutLine } from '../../outputs/learned/index-lines.js';
import {
  blockIn,
  hasOnlyFrontMatter,
  newInstructionFile,
  type Replaced,
  withBlock,
  withoutBlock,
} from '../../outputs/learned/managed-section.js';
import { INDEX_LINE } from '../../outputs/learned/rule-proposal.js';
import { now } from '../environment.js';
import { HARNESS } from './harness-config.js';
import type { FileChange, Files } from './roots.js';

export type Edit = Pick<Proposal, 'target' | 'root' | 'path' | 'headline' | 'patch' | 'replaces'> & {
  /** For a hook: how to start ruleseal, and the sealed files by name. */
  hook?: { command: string; files: Record<string, string> };
};
export type Applied = Application & FilePlace;

export interface Planned extends Pick<Application, 'previous'> {
  changes: FileChange[];
  /** Where the rule then stands, if not at the edit's path. */
  path?: string;
}

/** One way in which a rule is written down. Nothing here touches a file. */
interface Editor {
  apply(lesson: Lesson, edit: Edit, files: Files): Planned;
  undo(lesson: Lesson, applied: Applied, files: Files): FileChange[];
  /** False once a person has edited the rule out. */
  stands(lesson: Lesson, applied: Applied, files: Files): boolean;
}

export function editorFor({ target, path }: Pick<Edit, 'target' | 'path'>, isUpdate: boolean): Editor {
  if (target === 'settings-hook') return hook;
  if (target === 'rule-proposal') return indexLine;
  if (target !== 'harness-rule') return section;
  if (path === HARNESS.rules) return harnessList;
  return isUpdate ? section : harnessPage;
}

export function changeOf(
  files: Files,
  { root, path }: FilePlace,
  edit: (before: string | undefined) => string | undefined,
): FileChange {
  const before = files.read({ root, path });
  return { root, path, before, after: edit(before) };
}

function outdated(edit: FilePlace): never {
  return fail(
    'PROPOSAL_OUTDATED',
    `the rule that this updates no longer stands in ${showPlace(edit)} as it did. Run learn on the same input again.`,
  );
}

/** Words that stand without their markers still stand. Words in a comment do not, since no agent sees them. */
function holds(text: string | undefined, lesson: Lesson, patch: string): boolean {
  const visible = (some = '') => oneLine(some.replace(/<!--[\s\S]*?-->/g, ''));
  const words = oneLine(patch).replace(/^[-*+] /, '');
  return visible(blockIn(text ?? '', lesson.id)) !== '' || (words !== '' && visible(text).includes(words));
}

/** The same words can stand twice in a file, so the rule is found as it was shown to the agent: under its headings. */
function replacedIn(text: string, { id, related }: Lesson, edit: Edit): Replaced | undefined {
  if (edit.replaces === undefined) return undefined;
  if (related?.text !== edit.replaces || related.under === undefined || blockIn(text, id) !== undefined)
    return { text: edit.replaces };
  const rules = rulesInMarkdown(edit, normaliseNewlines(text.replace(/^\uFEFF/, '')));
  return rules.find((rule) => rule.text === related.text && maskText(rule.under) === related.under) ?? outdated(edit);
}

const section: Editor = {
  apply(lesson, edit, files) {
    const { root, path, target, headline: description } = edit;
    const before = files.read(edit);
    const isPasted =
      blockIn(before ?? '', lesson.id) === undefined &&
      edit.replaces === undefined &&
      holds(before, lesson, edit.patch);
    if (isPasted) return { changes: [] };
    const name = target === 'skill' ? basename(posix.dirname(path)) : basename(path, '.md');
    const isNamed = target === 'skill' || target === 'agent';
    const frontMatter = (isNamed || target === 'command') && { ...(isNamed && { name }), description };
    const start = before ?? (frontMatter ? newInstructionFile(frontMatter, lesson.id) : '');
    const { text, previous } =
      withBlock(start, lesson.id, edit.patch, replacedIn(start, lesson, edit)) ?? outdated(edit);
    return { changes: [{ root, path, before, after: text }], previous: before === undefined ? undefined : previous };
  },
  undo: (lesson, applied, files) => [
    changeOf(files, applied, (before = '') => {
      if (blockIn(before, lesson.id) === undefined)
        fail(
          'PROPOSAL_OUTDATED',
          `the markers of ${lesson.id} are gone from ${showPlace(applied)}. Take the rule out by hand, which retires it.`,
        );
      const after = withoutBlock(before, lesson.id, applied.previous);
      return applied.created && hasOnlyFrontMatter(after) ? undefined : after;
    }),
  ],
  stands: (lesson, applied, files) => holds(files.read(applied), lesson, applied.patch),
};

const hookFolder = (lesson: Lesson): FilePlace => ({ root: 'project', path: `${HOOK_RULES_FOLDER}/${lesson.id}` });
const inFolder = ({ root, path }: FilePlace, name: string): FilePlace => ({ root, path: `${path}/${name}` });

/** The hook enforces each of these, whoever put it there. */
export function hookFoldersIn(files: Files): string[] {
  const all: FilePlace = { root: 'project', path: HOOK_RULES_FOLDER };
  return files.list(all).filter((name) => files.list(inFolder(all, name)).length > 0);
}

const hook: Editor = {
  apply(lesson, edit, files) {
    if (!edit.hook) throw new Error('a hook needs its sealed files');
    const { command, files: sealed } = edit.hook;
    const copies = Object.entries(sealed).map(([name, text]) =>
      changeOf(files, inFolder(hookFolder(lesson), name), () => text),
    );
    return { changes: [...copies, changeOf(files, edit, (before) => withHook(before, edit.path, command))] };
  },
  undo(lesson, applied, files) {
    const folder = hookFolder(lesson);
    const copies = files.list(folder).map((name) => changeOf(files, inFolder(folder, name), () => undefined));
    if (hookFoldersIn(files).some((name) => name !== lesson.id)) return copies;
    const settings = changeOf(files, applied, (before) => {
      if (!before?.trim()) return before;
      const after = withoutHook(before, applied.path);
      return applied.created && /^\{\s*\}$/.test(after.trim()) ? undefined : after;
    });
    return [settings, ...copies];
  },
  stands: (lesson, applied, files) =>
    files.list(hookFolder(lesson)).includes(FILES.manifest) &&
    hookCommandIn(files.read(applied), applied.path) !== undefined,
};

const keyOf = (line: string) => INDEX_LINE.exec(line)?.[0];

const indexLine: Editor = {
  apply: (_lesson, edit, files) => ({ changes: [withIndexLine(edit, edit.patch, files)] }),
  undo: (_lesson, applied, files) => [
    changeOf(
      files,
      applied,
      (before = '') =>
        withoutLine(before, (line) => keyOf(line) === keyOf(applied.patch)) || (applied.created ? undefined : ''),
    ),
  ],
  stands: (_lesson, applied, files) => hasIndexLine(files.read(applied), applied.patch),
};

export function withIndexLine(place: FilePlace, line: string, files: Files): FileChange {
  return changeOf(files, place, (before) =>
    hasIndexLine(before, line) ? before : withLine(before ?? '', line, INDEX_LINE),
  );
}

function hasIndexLine(text: string | undefined, line: string): boolean {
  return (text ?? '').split('\n').some((one) => keyOf(one) === keyOf(line));
}

function reflected(lesson: Lesson) {
  if (!lesson.reflection) throw new Error(`${lesson.id} did not come from reflect`);
  return { ...lesson, reflection: lesson.reflection };
}

/** `rules.json` with one description in place of another, or undefined if that is gone. The rule lists who has updated it. */
function reworded(
  text: string | undefined,
  from: string,
  to: string,
  relist: (ids: string[]) => string[],
): string | undefined {
  const rules = rulesIn(text, HARNESS.rules);
  const position = rules.findIndex(({ description, active }) => description === from && active !== false);
  const ids = relist(rules[position]?.ruleseal_updates ?? []);
  return position < 0
    ? undefined
    : withRules(
        text,
        HARNESS.rules,
        rules.with(position, {
          ...rules[position],
          description: to,
          updatedAt: now(),
          ruleseal_updates: ids.length > 0 ? ids : undefined,
        }),
        now(),
      );
}

const harnessList: Editor = {
  apply(lesson, edit, files) {
    const change = changeOf(files, edit, (before) => {
      if (edit.replaces !== undefined)
        return reworded(before, edit.replaces, edit.patch, (ids) => [...ids, lesson.id]) ?? outdated(edit);
      const rules = rulesIn(before, edit.path).filter(({ ruleseal }) => ruleseal?.lesson !== lesson.id);
      const rule = toHarnessRule(nextRuleId(rules.map(({ id }) => id)), reflected(lesson), edit.patch, now());
      return withRules(before, edit.path, [...rules, rule], now());
    });
    return { changes: [change], previous: edit.replaces };
  },
  undo: (lesson, applied, files) => [
    changeOf(files, applied, (before) => {
      if (applied.previous !== undefined)
        return (
          reworded(before, applied.patch, applied.previous, (ids) => ids.filter((id) => id !== lesson.id)) ??
          fail(
            'PROPOSAL_OUTDATED',
            `the words of ${lesson.id} in ${applied.path} have been changed since. Undo that first, or edit the rule by hand.`,
          )
        );
      const rules = rulesIn(before, applied.path).filter(({ ruleseal }) => ruleseal?.lesson !== lesson.id);
      return applied.created && rules.length === 0 ? undefined : withRules(before, applied.path, rules, now());
    }),
  ],
  stands: (lesson, applied, files) =>
    rulesIn(files.read(applied), applied.path).some(
      ({ active, description, ruleseal, ruleseal_updates }) =>
        active !== false &&
        (ruleseal?.lesson === lesson.id || ruleseal_updates?.includes(lesson.id) || description === applied.patch),
    ),
};

const PAGES: FilePlace = { root: 'project', path: HARNESS.pages };
const PAGE_INDEX = inFolder(PAGES, 'index.md');

const harnessPage: Editor = {
  apply(lesson, edit, files) {
    const names = files.list(PAGES).filter((name) => name.endsWith('.md'));
    const own = names.find((name) => blockIn(files.read(inFolder(PAGES, name)) ?? '', lesson.id) !== undefined);
    if (own) return { changes: [], path: inFolder(PAGES, own).path };
    const { name, text, link } = toHarnessPage(nextRuleId(names), reflected(lesson), now());
    const page = changeOf(files, inFolder(PAGES, name), () => withBlock(text, lesson.id, edit.patch)?.text);
    const index = changeOf(files, PAGE_INDEX, (before = '# Rules\n') => withLine(before, link, /^[-*] \[/));
    return { changes: [page, index], path: page.path };
  },
  undo: (_lesson, applied, files) => [
    changeOf(
      files,
      PAGE_INDEX,
      (before) => before && withoutLine(before, (line) => line.includes(`${basename(applied.path)})`)),
    ),
    changeOf(files, applied, () => undefined),
  ],
  stands(lesson, applied, files) {
    const text = files.read(applied);
    return (
      holds(text, lesson, applied.patch) && frontMatterValue(text?.replaceAll('\r', '') ?? '', 'active') !== 'false'
    );
  },
};
