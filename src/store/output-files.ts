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
  const objection = (path: string) => {
    const name = basename(writeTarget(resolve(cwd, path)));
    if (/^0(?:0|1|1\.[59])-.*\.(?:jsonl?|txt)$/.test(name) || Object.values<string>(FILES).includes(name))
      return "is named like one of a run's own files";
    const present = readIfPresent(resolve(cwd, path))?.toString();
    return present && !isOurs(present) ? 'exists, and this command did not write it' : undefined;
  };
  failOn(
    files.flatMap(({ path }) => {
      const why = objection(path);
      return why ? problem('OUTPUT_REFUSED', `${path} ${why}. Choose another path.`) : [];
    }),
  );
  for (const { path, text } of files) {
    makeFolder(dirname(resolve(cwd, path)), path);
    writeAtomically(resolve(cwd, path), text);
  }
}
