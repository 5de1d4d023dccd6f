import { fail } from '../../../core/problems.js';
import type { HookStart } from '../../hook/settings.js';
import { type Application, type FilePlace, type Lesson, type Proposal, showPlace } from '../../lessons/lesson.js';
import type { FileChange, Files } from '../../rule-files/roots.js';

export type Edit = Pick<Proposal, 'target' | 'root' | 'path' | 'headline' | 'patch' | 'replaces' | 'globs'> & {
  /** The files of a sealed detector, by name. */
  sealed?: Record<string, string> | undefined;
  /** For a hook: how to start ruleseal. */
  start?: HookStart;
};
export type Applied = Application & FilePlace;

export interface Planned extends Pick<Application, 'previous' | 'frame'> {
  changes: FileChange[];
  /** Where the rule then stands, if not at the edit's path. */
  path?: string;
}

/** One way in which a rule is written down. Nothing here touches a file. */
export interface Editor {
  apply(lesson: Lesson, edit: Edit, files: Files): Planned;
  /** It leaves each line that a person wrote. `onKept` is told of those that stand where the rule stood. */
  undo(lesson: Lesson, applied: Applied, files: Files, onKept: (lines: string[]) => void): FileChange[];
  /** False once a person has edited the rule out. */
  stands(lesson: Lesson, applied: Applied, files: Files): boolean;
}

export function changeOf(
  files: Files,
  { root, path }: FilePlace,
  edit: (before?: string) => string | undefined,
): FileChange {
  const before = files.read({ root, path });
  return { root, path, before, after: edit(before) };
}

export const withoutUnchanged = (all: FileChange[]): FileChange[] =>
  all.filter(({ before, after }) => before !== after);

export function outdated(edit: FilePlace): never {
  const cause = `the rule that this updates no longer stands in ${showPlace(edit)} as it did`;
  return fail('PROPOSAL_OUTDATED', `${cause}. Run learn on the same input again.`);
}

export function editedSince(lesson: Lesson, place: FilePlace): never {
  const cause = `the words of ${lesson.id} in ${showPlace(place)} have been changed since, and an undo would take the change`;
  return fail(
    'PROPOSAL_OUTDATED',
    `${cause}. If a lesson changed them, undo that first; else take the rule out by hand.`,
  );
}

export const inFolder = ({ root, path }: FilePlace, name: string): FilePlace => ({ root, path: `${path}/${name}` });
