import { join, resolve } from 'node:path';
import * as z from 'zod';
import { fixAndApply } from '../check/check.js';
import { type Finding, toFinding } from '../check/finding.js';
import { leftOutOf, possibleOf } from '../check/formats/left-out.js';
import { FILES } from '../core/artifact-names.js';
import type { ConfigOptions } from '../run/place.js';
import { placeOfConfig, RunView } from '../run/run-view.js';
import { isInside } from '../store/paths.js';

/** More would crowd a coding agent's context. It gets the next ones when it asks again. */
const MOST_FINDINGS = 50;

export const checkRequestSchema = z.object({
  files: z
    .array(z.string())
    .min(1)
    .optional()
    .describe("Only these files and folders. By default, the run's workspace"),
  manifest: z
    .union([z.string(), z.array(z.string()).min(1)])
    .optional()
    .describe(
      'Sealed manifests, or folders of them, to apply to the working directory in place of the run. With run_config, they are applied beside it',
    ),
  rule: z.array(z.string()).optional().describe('Only the rules with these ids'),
  since: z.string().optional().describe('A git ref: only what was changed or caused since'),
  baseline: z.string().optional().describe('The path of a baseline, whose findings do not count'),
  trial: z
    .boolean()
    .optional()
    .describe(
      'After run --upgrade: also compile against the new version, and list the errors that no finding explains',
    ),
});

type CheckRequest = z.infer<typeof checkRequestSchema>;

/** `check` for a coding agent: the first findings that need an edit, with their advice, and what it needs to know of the rest. */
export async function checkForAgent(request: CheckRequest, options: ConfigOptions, namesRun: boolean) {
  const scope = request.manifest === undefined || namesRun ? await scopeOfRun(request, options) : {};
  const findings: Finding[] = [];
  const { totals, root } = await fixAndApply({ ...options, ...request, ...scope }, () => (found) => {
    const edits = found.filter(({ import_line }) => import_line === undefined);
    findings.push(...edits.slice(0, MOST_FINDINGS - findings.length).map(toFinding));
  });
  const shown = new Set(findings.map(({ rule_id }) => rule_id));
  return {
    ok: totals.ok,
    root,
    findings,
    more_findings: totals.failing - findings.length,
    rules: totals.rules
      .filter(({ id }) => shown.has(id))
      .map(({ id, name, severity, description, evidence }) => ({ id, name, severity, description, evidence })),
    counts: totals.counts,
    work: totals.work,
    ...(totals.trial && { trial: totals.trial, unexplained: totals.unexplained?.slice(0, MOST_FINDINGS) }),
    left_out: [...leftOutOf(totals), ...possibleOf(totals)],
    warnings: totals.warnings,
  };
}

/** The run's workspace and its manifest, beside any others that were asked for. */
async function scopeOfRun({ files, manifest = [] }: CheckRequest, options: ConfigOptions) {
  const run = await RunView.open(placeOfConfig(options), options);
  const { cwd, dir } = run.place;
  const workspace = run.admit('workspace_path', run.workspacePath);
  const isBelow = isInside(cwd, workspace) || files?.every((file) => isInside(cwd, resolve(cwd, file)));
  return {
    dir: isBelow ? cwd : workspace,
    files: files ?? [workspace],
    manifest: [join(dir, FILES.manifest), manifest].flat(),
  };
}
