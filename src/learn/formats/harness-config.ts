import * as z from 'zod';
import { parseJson } from '../../core/parse-json.js';
import { parseShape } from '../../core/shape.js';
import type { Files } from '../rule-files/roots.js';

/** claude-harness's files, in a project. */
export const HARNESS = {
  folder: '.claude-harness',
  config: '.claude-harness/config.json',
  rules: '.claude-harness/memory/learned/rules.json',
  pages: '.claude-harness/memory/rules',
  migrated: '.claude-harness/memory/.okf-migrated',
} as const;

const configSchema = z.looseObject({
  reflection: z
    .looseObject({
      enabled: z.boolean().default(true),
      autoApproveHighConfidence: z.boolean().default(true),
      minConfidenceForAuto: z.enum(['high', 'medium', 'low']).default('high'),
    })
    .prefault({}),
});
export type ReflectionConfig = z.infer<typeof configSchema>['reflection'];

export function readReflectionConfig(files: Files): ReflectionConfig {
  const text = files.read({ root: 'project', path: HARNESS.config }) ?? '{}';
  return parseShape(configSchema, parseJson(text, HARNESS.config), 'CONFIG_INVALID', HARNESS.config).reflection;
}

/** `rules.json`, or in a migrated project the folder of pages. */
export function harnessRulesPath(files: Files): string {
  return files.read({ root: 'project', path: HARNESS.migrated }) === undefined ? HARNESS.rules : HARNESS.pages;
}
