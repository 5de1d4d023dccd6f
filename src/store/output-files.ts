import { basename, dirname, resolve } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { failOn, problem } from '../core/problems.js';
import { makeFolder, readIfPresent, writeAtomically, writeTarget } from './files.js';

export interface OutputFile {
  /** As the user gave it. */
  path: string;
  text: string;
}

/** Writes files for people or other tools: all of them, or none if one would replace a file that `isOurs` disowns. */
export function writeOutputs(files: readonly OutputFile[], isOurs: (present: string) => boolean, cwd = '.'): void {
  const refusals = files.flatMap(({ path }) => {
    const refuse = (why: string) => problem('OUTPUT_REFUSED', `${path} ${why}. Choose another path.`);
    const name = basename(writeTarget(resolve(cwd, path)));
    if (/^0(?:0|1|1\.[59])-.*\.(?:jsonl?|txt)$/.test(name) || Object.values<string>(FILES).includes(name))
      return refuse("is named like one of a run's own files");
    const present = readIfPresent(resolve(cwd, path))?.toString();
    return present && !isOurs(present) ? refuse('exists, and this command did not write it') : [];
  });
  failOn(refusals);
  for (const { path, text } of files) {
    makeFolder(dirname(resolve(cwd, path)), path);
    writeAtomically(resolve(cwd, path), text);
  }
}
