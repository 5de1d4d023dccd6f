import { resolve } from 'node:path';
import { baselineSchema, matchBaseline, toBaseline, toBaselineText } from '../../core/findings/baseline.js';
import type { Finding } from '../../core/findings/finding.js';
import { fail } from '../../core/problems.js';
import { parseShape } from '../../core/shape.js';
import { jsonOf, readIfPresent } from '../../store/files.js';
import type { CommonOptions } from '../environment.js';
import { writeOutputs } from '../output-file.js';

export type BaselineMatcher = (findings: readonly Finding[]) => ReturnType<typeof matchBaseline>;

export function readBaseline(path: string, { cwd = '.' }: CommonOptions): BaselineMatcher {
  const content =
    readIfPresent(resolve(cwd, path)) ??
    fail('INPUT_NOT_FOUND', `the baseline ${path} does not exist. Check the path, or make it with --write-baseline.`);
  const fix = 'Restore it, or delete it and make it anew with --write-baseline.';
  const baseline = parseShape(baselineSchema, jsonOf(content, path), 'BASELINE_INVALID', path, fix);
  return (findings) => matchBaseline(baseline, findings);
}

export function writeBaseline(path: string, findings: readonly Finding[], options: CommonOptions): void {
  const isBaseline = (present: string) => /^\s*\{\s*"schema_version":\s*1,\s*"baseline":/.test(present);
  writeOutputs([{ path, text: toBaselineText(toBaseline(findings)) }], isBaseline, options);
}
