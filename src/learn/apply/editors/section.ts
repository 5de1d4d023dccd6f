import { basename, posix } from 'node:path';
import { paragraphs } from '../../../core/markdown-output.js';
import { fail } from '../../../core/problems.js';
import { maskText } from '../../../core/secrets.js';
import { normaliseNewlines, oneLine, withoutComments } from '../../../core/text.js';
import { activeApplications, type Lesson, showPlace } from '../../lessons/lesson.js';
import { cursorFrontMatter } from '../../rule-files/homes.js';
import {
  blockIn,
  frameOf,
  markersOf,
  type Replaced,
  toFrontMatter,
  updaterIn,
  withBlock,
  withoutBlock,
} from '../../rule-files/managed-section.js';
import { rulesInMarkdown } from '../../rule-files/parse-rules.js';
import { type Applied, changeOf, type Edit, type Editor, outdated } from './editor.js';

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

/** A skill, a subagent, a command or a rule for Cursor needs front matter to be found. Undefined for any other file. */
function frontMatterFor({ target, path, headline: description, globs = [] }: Edit): string[] | undefined {
  if (path.endsWith('.mdc')) return cursorFrontMatter(description, globs);
  const name = target === 'skill' ? basename(posix.dirname(path)) : basename(path, '.md');
  const isNamed = target === 'skill' || target === 'agent';
  if (!isNamed && target !== 'command') return undefined;
  return Object.entries({ ...(isNamed && { name }), description }).map(
    ([key, value]) => `${key}: ${JSON.stringify(value)}`,
  );
}

/** Front matter as ruleseal writes it. An undo uses this to tell an unused file, if the lesson has no `frame` on record. */
const OUR_FRONT_MATTER = /^(?:--- (?:name: "[\w-]*" )?description: "(?:[^"\\]|\\.)*" ---)?$/;

/** The file without the lesson's rule. */
export function undone(text: string, lesson: Lesson, applied: Applied, onKept: (lines: string[]) => void): string {
  const block = blockIn(text, lesson.id);
  if (block === undefined) {
    const cause = `the markers of ${lesson.id} are gone from ${showPlace(applied)}`;
    fail('PROPOSAL_OUTDATED', `${cause}. Take the rule out by hand, which retires it.`);
  }
  const updater = updaterIn(block);
  if (updater) {
    const cause = `${updater} has updated this rule in ${showPlace(applied)}, and would be lost`;
    fail('PROPOSAL_OUTDATED', `${cause}. Edit the rule there, or first undo ${updater}.`);
  }
  const { text: after, kept } = withoutBlock(text, lesson.id, applied);
  if (kept.length > 0) onKept(kept);
  return after;
}

export const section: Editor = {
  apply(lesson, edit, files) {
    const { root, path } = edit;
    const before = files.read(edit);
    const isPasted =
      blockIn(before ?? '', lesson.id) === undefined &&
      edit.replaces === undefined &&
      holds(before, lesson, edit.patch);
    if (isPasted) return { changes: [] };
    const frontMatter = frontMatterFor(edit);
    const start =
      before ?? (frontMatter ? paragraphs(toFrontMatter(frontMatter), markersOf(lesson.id).join('\n')) : '');
    const earlier = activeApplications(lesson).findLast((one) => one.root === root && one.path === path)?.patch;
    const { text, previous } =
      withBlock(start, lesson.id, edit.patch, { replaces: replacedIn(start, lesson, edit), earlier }) ?? outdated(edit);
    const changes = [{ root, path, before, after: text }];
    return before === undefined ? { changes, frame: frameOf(start, lesson.id) || undefined } : { changes, previous };
  },
  undo: (lesson, applied, files, onKept) => [
    changeOf(files, applied, (before = '') => {
      const after = undone(before, lesson, applied, onKept);
      const isOnlyOurs = applied.frame ? oneLine(after) === applied.frame : OUR_FRONT_MATTER.test(oneLine(after));
      return applied.created && isOnlyOurs ? undefined : after;
    }),
  ],
  stands: (lesson, applied, files) => holds(files.read(applied), lesson, applied.patch),
};
