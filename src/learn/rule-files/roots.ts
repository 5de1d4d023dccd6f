import { isUtf8 } from 'node:buffer';
import { readdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fail } from '../../core/problems.js';
import type { CommonOptions } from '../../store/environment.js';
import { failToWrite, makeFolder, readIfPresent, writeAtomically } from '../../store/files.js';
import { isFolder, isInside, withoutLinks } from '../../store/paths.js';
import { type FilePlace, showPlace } from '../lessons/lesson.js';

export interface RootOptions extends CommonOptions {
  /** Whose rules are compared and written. The working directory by default. */
  project?: string | undefined;
  /** The user's global configuration, such as `~/.claude`. It is read only if it is named. */
  configRoot?: string | undefined;
}

/** One file before and after. Undefined is no file. */
export interface FileChange extends FilePlace {
  before: string | undefined;
  after: string | undefined;
}

/** Files as an edit sees them: on disk, or in a commit. */
export interface Files {
  read(place: FilePlace): string | undefined;
  list(folder: FilePlace): string[];
}

/** The files as they would be after some changes. */
export function filesAfter(files: Files, changes: readonly FileChange[]): Files {
  const changeAt = ({ root, path }: FilePlace) => changes.find((one) => one.root === root && one.path === path);
  return {
    read: (place) => (changeAt(place) ?? { after: files.read(place) }).after,
    list: (folder) =>
      files.list(folder).filter((name) => {
        const change = changeAt({ root: folder.root, path: `${folder.path}/${name}` });
        return !change || change.after !== undefined;
      }),
  };
}

/** The two folders that the user named. No link and no stored path leads out of them. */
export class Roots implements Files {
  readonly project: string;
  readonly config: string | undefined;

  constructor({ cwd = '.', project = '.', configRoot }: RootOptions) {
    const open = (path: string, flag: string) =>
      isFolder(resolve(cwd, path))
        ? realpathSync(resolve(cwd, path))
        : fail('INPUT_NOT_FOUND', `${flag} ${path} is not a folder. Check the path.`);
    this.project = open(project, '--project');
    this.config = configRoot === undefined ? undefined : open(configRoot, '--config-root');
  }

  /** With links resolved. Undefined if that is outside, or below a root that was not named. */
  find({ root, path }: FilePlace): string | undefined {
    const folder = this[root];
    const real = folder && withoutLinks(join(folder, path));
    return real && [this.project, this.config].some((named) => named && isInside(named, real)) ? real : undefined;
  }

  pathOf(place: FilePlace): string {
    if (!this[place.root]) {
      const cause = `${place.path} belongs to your global configuration`;
      fail('USAGE', `${cause}. Name its folder, as in --config-root ~/.claude.`);
    }
    const fix = 'Name the folder that it leads to as --project or --config-root, or make the change by hand.';
    return (
      this.find(place) ?? fail('OUTPUT_REFUSED', `${showPlace(place)} leads out of the folders that were named. ${fix}`)
    );
  }

  /** As it is, with any BOM, since it will be written back. */
  read(place: FilePlace): string | undefined {
    const content = readIfPresent(this.pathOf(place));
    if (content && (!isUtf8(content) || content.includes(0)))
      fail('OUTPUT_REFUSED', `${showPlace(place)} is not UTF-8, and an edit would damage it. Save it as UTF-8.`);
    return content?.toString();
  }

  list(folder: FilePlace): string[] {
    const path = this.find(folder);
    return path && isFolder(path) ? readdirSync(path).sort() : [];
  }

  /** All of the changes, or none: what was written before a failure is put back. */
  write(changes: readonly FileChange[]): void {
    const outdated = changes.find((change) => this.read(change) !== change.before);
    if (outdated)
      fail('PROPOSAL_OUTDATED', `${showPlace(outdated)} has changed since the diff was shown. Run the command again.`);
    for (const [index, change] of changes.entries()) {
      try {
        this.#put(change, change.after);
      } catch (error) {
        for (const done of changes.slice(0, index)) this.#put(done, done.before);
        failToWrite(showPlace(change), error);
      }
    }
  }

  #put(place: FilePlace, text: string | undefined): void {
    const path = this.pathOf(place);
    if (text === undefined) {
      rmSync(path, { force: true });
      const isRoot = (folder: string) => folder === this.project || folder === this.config;
      for (let folder = dirname(path); !isRoot(folder) && readdirSync(folder).length === 0; folder = dirname(folder))
        rmdirSync(folder);
      return;
    }

    makeFolder(dirname(path));
    writeAtomically(path, text);
  }
}
