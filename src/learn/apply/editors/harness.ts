import { basename } from 'node:path';
import { oneLine } from '../../../core/text.js';
import { now } from '../../../store/environment.js';
import { HARNESS, rulesIn, toHarnessPage, toHarnessRule, withRules } from '../../formats/harness.js';
import type { FilePlace } from '../../lessons/lesson.js';
import { nextNumber } from '../../lessons/targets.js';
import { withLine, withoutLine } from '../../rule-files/edit-lines.js';
import { blockIn, frameOf, withBlock } from '../../rule-files/managed-section.js';
import { frontMatterValue } from '../../rule-files/parse-rules.js';
import { changeOf, type Editor, editedSince, inFolder, outdated } from './editor.js';
import { holds, undone } from './section.js';

/** `rules.json` with one description in place of another, or undefined if that is gone. The rule lists who has updated it. */
function reworded(text: string | undefined, from: string, to: string, relist: (ids: string[]) => string[]) {
  const rules = rulesIn(text);
  const rule = rules.find(({ description, active }) => description === from && active !== false);
  if (!rule) return undefined;
  const ids = relist(rule.ruleseal_updates ?? []);
  Object.assign(rule, { description: to, updatedAt: now(), ruleseal_updates: ids.length > 0 ? ids : undefined });
  return withRules(text, rules);
}

export const harnessList: Editor = {
  apply(lesson, edit, files) {
    const change = changeOf(files, edit, (before) => {
      if (edit.replaces !== undefined)
        return reworded(before, edit.replaces, edit.patch, (ids) => [...ids, lesson.id]) ?? outdated(edit);
      const rules = rulesIn(before).filter(({ ruleseal }) => ruleseal?.lesson !== lesson.id);
      const id = `rule-${nextNumber(rules.map((rule) => rule.id))}`;
      return withRules(before, [...rules, toHarnessRule(id, lesson, edit.patch)]);
    });
    return { changes: [change], previous: edit.replaces };
  },
  undo: (lesson, applied, files) => [
    changeOf(files, applied, (before) => {
      const unlist = (ids: string[]) => ids.filter((id) => id !== lesson.id);
      if (applied.previous !== undefined)
        return reworded(before, applied.patch, applied.previous, unlist) ?? editedSince(lesson, applied);
      const own = rulesIn(before).find(({ ruleseal }) => ruleseal?.lesson === lesson.id);
      if (own && own.description !== applied.patch) editedSince(lesson, applied);
      const rules = rulesIn(before).filter(({ ruleseal }) => ruleseal?.lesson !== lesson.id);
      return applied.created && rules.length === 0 ? undefined : withRules(before, rules);
    }),
  ],
  stands: (lesson, applied, files) =>
    rulesIn(files.read(applied)).some(
      ({ active, description, ruleseal, ruleseal_updates }) =>
        active !== false &&
        (ruleseal?.lesson === lesson.id || ruleseal_updates?.includes(lesson.id) || description === applied.patch),
    ),
};

const PAGES: FilePlace = { root: 'project', path: HARNESS.pages };
const PAGE_INDEX = inFolder(PAGES, 'index.md');

export const harnessPage: Editor = {
  apply(lesson, edit, files) {
    const names = files.list(PAGES).filter((name) => name.endsWith('.md'));
    const own = names.find((name) => blockIn(files.read(inFolder(PAGES, name)) ?? '', lesson.id) !== undefined);
    if (own) return { changes: [], path: inFolder(PAGES, own).path };
    const { name, text, link } = toHarnessPage(`rule-${nextNumber(names)}`, lesson);
    const page = changeOf(files, inFolder(PAGES, name), () => withBlock(text, lesson.id, edit.patch)?.text);
    const index = changeOf(files, PAGE_INDEX, (before = '# Rules\n') => withLine(before, link, /^[-*] \[/));
    return { changes: [page, index], path: page.path, frame: frameOf(text, lesson.id) };
  },
  undo(lesson, applied, files, onKept) {
    let hasKept = false;
    const page = changeOf(files, applied, (before = '') => {
      const after = undone(before, lesson, applied, (lines) => {
        hasKept = true;
        onKept(lines);
      });
      return hasKept || (applied.frame && oneLine(after) !== applied.frame) ? after : undefined;
    });
    const isLink = (line: string) => line.trimEnd().endsWith(`](${basename(applied.path)})`);
    const index = changeOf(files, PAGE_INDEX, (before) => before && withoutLine(before, isLink));
    return page.after === undefined ? [index, page] : [page];
  },
  stands(lesson, applied, files) {
    const text = files.read(applied);
    return (
      holds(text, lesson, applied.patch) && frontMatterValue(text?.replaceAll('\r', '') ?? '', 'active') !== 'false'
    );
  },
};
