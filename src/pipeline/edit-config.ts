import { applyEdits, modify } from 'jsonc-parser';
import { FILES } from '../core/artifact-names.js';
import { digest } from '../core/hash.js';
import { isObject, own, toJsonText } from '../core/json.js';
import { parseJson } from '../core/parse-json.js';
import type { Run } from './run-context.js';

/** Sets one value in the run config. The rest of the file keeps its order and layout. */
export function editConfig(run: Run, path: readonly string[], value: unknown): void {
  const before = run.configText ?? '{}\n';
  const parsed = parseJson(before, FILES.config);
  const valueAt = (keys: readonly string[]) =>
    keys.reduce((outer, key) => (isObject(outer) ? own(outer, key) : undefined), parsed);
  if (value === undefined || digest([valueAt(path)]) === digest([value])) return;
  const [outer = '', ...inner] = path;
  if (inner.length > 0 && valueAt([outer]) === null) {
    editConfig(run, [outer], {});
    editConfig(run, path, value);
    return;
  }
  const text = before.trimStart().startsWith('{') ? before : toJsonText(parsed);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  run.useConfig(applyEdits(text, modify(text, [...path], value, { formattingOptions })));
  run.configWasEdited = true;
}
