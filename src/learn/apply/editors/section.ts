import { basename, posix } from 'node:path';
import { fail } from '../../../core/problems.js';
import { maskText } from '../../../core/secrets.js';
import { normaliseNewlines, oneLine, withoutComments } from '../../../core/text.js';
import { type Lesson, showPlace } from '../../lessons/lesson.js';
import {
  blockIn,
  hasOnlyFrontMatter,
  newInstructionFile,
  type Replaced,
  withBlock,
  withoutBlock,
} from '../../rule-files/managed-section.js';
import { rulesInMarkdown } from '../../rule-files/parse-rules.js';
import { changeOf, type Edit, type Editor, outdated } from './editor.js';

/** Whether the rule is still in the text, with or without its markers. Text in an HTML comment does not count. */
export function holds(text: string | undefined, lesson: Lesson, patch: string): boolean {
  const visible = (some = '') => oneLine(withoutComments(some));
  const words = visible(patch).replace(/^[-*+] /, '');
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

export const section: Editor = {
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
      if (blockIn(before, lesson.id) === undefined) {
        const cause = `the markers of ${lesson.id} are gone from ${showPlace(applied)}`;
        fail('PROPOSAL_OUTDATED', `${cause}. Take the rule out by hand, which retires it.`);
      }
      const after = withoutBlock(before, lesson.id, applied.previous);
      return applied.created && hasOnlyFrontMatter(after) ? undefined : after;
    }),
  ],
  stands: (lesson, applied, files) => holds(files.read(applied), lesson, applied.patch),
};
