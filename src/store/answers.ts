import { join } from 'node:path';
import { ANSWERS_FOLDER } from '../core/artifact-names.js';
import { type JsonObject, toJsonText } from '../core/json.js';
import { collecting } from '../core/problems.js';
import { FORMAT_VERSION, refuseNewerFormat } from '../core/shape.js';
import { makeFolder, parseJsonBytes, readIfPresent, writeAtomically } from './files.js';

/** A model's answers, one file each. They are written at once and outside any transaction, since each was paid for. */
export function answerStore(artifactsDir: string) {
  const folder = join(artifactsDir, ANSWERS_FOLDER);
  const pathOf = (key: string) => join(folder, `${key}.json`);
  return {
    /** A damaged file counts as no answer, and the question is asked again. */
    get(key: string): unknown {
      const content = readIfPresent(pathOf(key));
      const value = content && collecting([], () => parseJsonBytes(content, key));
      refuseNewerFormat(value, pathOf(key));
      return value;
    },
    put(key: string, value: JsonObject): void {
      makeFolder(folder);
      writeAtomically(pathOf(key), toJsonText({ schema_version: FORMAT_VERSION, ...value }));
    },
  };
}
