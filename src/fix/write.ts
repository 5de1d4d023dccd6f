import { groupBy } from '../core/maps.js';
import { fail } from '../core/problems.js';
import type { CommonOptions } from '../store/environment.js';
import { readIfPresent } from '../store/files.js';
import { withLock } from '../store/lock.js';
import type { Unfixed } from './group.js';
import { replaceTogether } from './journal.js';
import { toPatch } from './patch.js';
import type { Fixes } from './prepare.js';

export interface FixResult {
  /** The files that were changed, or with `diff` would be, each with how many of its findings are mended. */
  files: { file: string; findings: number }[];
  /** Uses that have a replacement and were not fixed, and why. */
  left: Unfixed[];
  /** How many more findings `unsafeFixes` would try. */
  unsafe: number;
  /** How many more can be fixed safely once something is installed. Absent if there are none. */
  waiting?: { install: string; findings: number }[];
  /** With `diff`: the changes, as a patch. */
  diff?: string;
}

const countFindings = (all: readonly { finding: unknown }[]) => new Set(all.map(({ finding }) => finding)).size;

/** Writes all the fixes or none. With `diff` it gives them as a patch, in which each path begins with `prefix`. */
export async function writeFixes(
  fixes: Fixes,
  root: string,
  options: CommonOptions & { diff?: boolean | undefined; prefix: string },
): Promise<FixResult> {
  const { files, left } = fixes;
  if (!options.diff && files.length > 0)
    await withLock(root, options, () => {
      // The files were checked together, so the others cannot be trusted without this one.
      const changed = files.find(({ code, original }) => !readIfPresent(`${root}/${code.path}`)?.equals(original));
      if (changed)
        fail(
          'WRITE_FAILED',
          `${changed.code.path} has changed while its fix was checked, so nothing was written. Run the command again.`,
        );
      replaceTogether(
        root,
        files.map(({ code, original, bytes }) => ({ file: code.path, original, bytes })),
      );
    });
  const waiting = Array.from(
    groupBy(fixes.waiting, ({ install }) => install),
    ([install, own]) => ({ install, findings: countFindings(own) }),
  );
  return {
    files: files.map(({ code, fixed }) => ({ file: code.path, findings: countFindings(fixed) })),
    left,
    unsafe: new Set(fixes.unsafe).size,
    ...(waiting.length > 0 && { waiting }),
    ...(options.diff && { diff: files.map((file) => toPatch(options.prefix + file.code.path, file)).join('') }),
  };
}
