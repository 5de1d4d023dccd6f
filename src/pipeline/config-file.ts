import { resolve } from 'node:path';
import type { ErrorCode } from '../core/problems.js';
import { type RunConfig, runConfigSchema } from '../core/run-config.js';
import { parseShape } from '../core/shape.js';
import { jsonOf, readRequired } from '../store/files.js';
import { type ConfigOptions, type Place, placeAround } from './place.js';

export function parseConfig(value: unknown, where: string): RunConfig {
  return parseShape(runConfigSchema, value, 'CONFIG_INVALID', where);
}

export function placeOfConfig(options: ConfigOptions, missing: ErrorCode = 'INPUT_NOT_FOUND'): Place {
  const { cwd = '.', runConfig } = options;
  const content = readRequired(resolve(cwd, runConfig), 'run config', missing);
  return placeAround(options, parseConfig(jsonOf(content, runConfig), runConfig).artifacts_path);
}
