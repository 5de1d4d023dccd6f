import type { Warning } from '../core/problems.js';

/** It has a file of its own because `status` must give it without loading the seal's schemas. */
export function judgedByNameWarnings(ids: readonly string[], remeasure: string): Warning[] {
  if (ids.length === 0) return [];
  const cause = `an earlier release judged these rules by name alone, which proves nothing without every_use, so their precision may be too high: ${ids.join(', ')}`;
  const fix = `Measure them again, and have a model or a person judge what builtin cannot: ${remeasure}`;
  return [{ code: 'JUDGED_BY_NAME', message: `${cause}. ${fix}` }];
}
