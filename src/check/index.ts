// What other features may use.
import type { CheckOptions } from './options.js';

export { type AppliedManifest, openApplied, toCheckedRule } from './applied-manifest.js';
export type { Plan, PlannedFinding } from './remaining-work.js';
export { describeFolded } from './rule-wording.js';
export { groupEditsByLine } from './work-count.js';

/** The hook imports this file too, and must not load the resolvers and the fixers with it. */
export async function checkForPlan(options: CheckOptions) {
  return (await import('./remaining-work.js')).planOf(options);
}
