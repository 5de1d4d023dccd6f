import { checkForPlan, type Plan } from '../check/index.js';
import { FILES } from '../core/artifact-names.js';
import { collecting, messageOf, problem, RulesealError, type Warning } from '../core/problems.js';
import { listRuleTargets } from '../detect/table.js';
import type { RunView } from '../run/run-view.js';
import { walk } from '../scan/walk.js';
import { isFolder, shown } from '../store/paths.js';
import { isAboutCalls, type NoPlan, type RuleView, type Skipped } from './view.js';

export interface PlanRequest {
  isWanted: boolean;
  /** The seal stands, and no file of the run was edited. */
  isSealed: boolean;
}

/** Runs `check` on the run's workspace, or says why it could not. */
export async function readPlan(
  run: RunView,
  rules: readonly RuleView[],
  { isWanted, isSealed }: PlanRequest,
): Promise<Plan | NoPlan> {
  const samplesOnly = (because: string, problems: Warning[] = []): NoPlan => ({ because, problems });
  if (isAboutCalls(rules)) return samplesOnly('its rules are about calls of tools, so there is no code to change');
  if (!isSealed) return samplesOnly('the run has no valid seal, and check applies only sealed rules');
  if (!isWanted) return samplesOnly('the code was not checked. For every affected file, use report with --plan');
  try {
    const dir = run.admit('workspace_path', run.workspacePath);
    if (!isFolder(dir)) {
      const message = `${shown(run.place, dir)} is not a folder. For every affected file, make the report where the code is.`;
      return samplesOnly('the workspace is not here', [{ code: 'WORKSPACE_MISSING', message }]);
    }
    const { cwd } = run.place;
    return await checkForPlan({ cwd, dir, manifest: run.pathOf(FILES.manifest), onProgress: run.progress });
  } catch (error) {
    // The evidence is worth showing whatever has gone wrong with the code.
    const problems = error instanceof RulesealError ? [...error.problems] : [problem('INTERNAL', messageOf(error))];
    return samplesOnly('check failed', problems);
  }
}

export function skippedOfPlan({ skipped, skips }: Plan): Skipped[] {
  return withPaths(Object.entries(skipped), skips);
}

/**
 * Each sample counts the skipped files for its rule, and the largest count for each reason stands for the run. Their
 * paths are stored nowhere, so they are known only if the workspace can be walked.
 */
export function skippedOfSamples(run: RunView, rules: readonly RuleView[], mayWalk: boolean): Skipped[] {
  const counts = new Map<string, number>();
  for (const [reason, count] of rules.flatMap(({ sample }) => Object.entries(sample?.population.skipped ?? {})))
    counts.set(reason, Math.max(count, counts.get(reason) ?? 0));
  const extensions = new Set(rules.flatMap(({ rule }) => listRuleTargets(rule)));
  const skips = mayWalk ? collecting([], () => walk(run.workspace(), extensions).skips) : undefined;
  return withPaths([...counts], skips ?? []);
}

function withPaths(counts: [string, number][], skips: Plan['skips']): Skipped[] {
  return counts.map(([reason, count]) => {
    const paths = skips.flatMap((skip) => (skip.reason === reason ? skip.file : []));
    return { reason, count: Math.max(count, paths.length), paths };
  });
}
