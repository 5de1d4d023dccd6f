import { Run } from '../compile/index.js';
import { fail, type Problem, type Result } from '../core/problems.js';
import type { ConfigOptions } from '../run/place.js';
import { placeOfConfig } from '../run/run-view.js';
import { writeOutputs } from '../store/output-files.js';
import { PAGE_START, reportPage } from './page/page.js';
import { readReportView } from './read-view.js';
import { reportSummary, SUMMARY_START } from './summary.js';
import { countGroups, type Group } from './view.js';

export interface ReportOptions extends ConfigOptions {
  /** `html` by default. */
  format?: 'html' | 'markdown' | undefined;
  /** By default the page goes to `report.html` in the artifacts directory, and the summary to no file. */
  output?: string | undefined;
}

export interface ReportResult extends Result {
  file: string | null;
  /** Set for the Markdown format. */
  markdown: string | null;
  sealed: boolean;
  counts: Record<Group, number>;
  /** Files of the run that were edited or damaged. The report shows them too. */
  errors: Problem[];
}

/** Shows a run's evidence, at any phase from its first manifest on. It changes none of the run's files. */
export async function report(options: ReportOptions): Promise<ReportResult> {
  const { format = 'html' } = options;
  if (format !== 'html' && format !== 'markdown') fail('USAGE', `the format is "${format}". Choose html or markdown.`);
  const run = await Run.open(placeOfConfig(options), { cwd: options.cwd });
  const view = await readReportView(run);
  const text = format === 'html' ? reportPage(view) : reportSummary(view);
  const file = options.output ?? (format === 'html' ? run.pathOf('report.html') : null);
  const isReport = (present: string) => present.startsWith(PAGE_START) || present.startsWith(SUMMARY_START);
  if (file !== null) writeOutputs([{ path: file, text }], isReport, options.cwd);
  const ok = view.problems.length === 0;
  return {
    ok,
    file,
    markdown: format === 'markdown' ? text : null,
    sealed: ok && view.seal !== undefined,
    counts: countGroups(view.rules),
    errors: view.problems,
    warnings: view.warnings,
  };
}
