import { writeOutputs } from '../../store/output-files.js';
import { fixAndApply } from '../check.js';
import { type Finding, toFinding } from '../finding.js';
import type { CheckOptions } from '../options.js';
import { type CheckResult, type CheckTotals, toResult } from '../result.js';
import type { Format, Output, PrintOptions } from './format.js';

export type CheckFormat = 'sarif' | 'github';

const FORMATS = {
  text: async () => (await import('./text.js')).asText,
  json: async () => (await import('./json.js')).asJson,
  sarif: async () => (await import('./sarif.js')).asSarif,
  github: async () => (await import('./annotations.js')).asAnnotations,
} satisfies Record<string, () => Promise<Format>>;

/** `check`, printed as it goes. */
export async function printCheck(
  format: keyof typeof FORMATS,
  options: PrintOptions,
  output: Output,
  onFinding?: (finding: Finding) => void,
): Promise<CheckTotals> {
  const asked: Printing = [await FORMATS[format](), output];
  const { sarifFile, since, cwd } = options;
  if (sarifFile === undefined) return printAll([asked], options, onFinding);
  const isLog = (present: string) => present.includes('"driver":{"name":"ruleseal"');
  const write = (text: string) => writeOutputs([{ path: sarifFile, text }], isLog, cwd);
  const log: Printing = [await FORMATS.sarif(), { write, lines: (lines) => write(`${lines.join('\n')}\n`) }];
  if (since === undefined) return printAll([asked, log], options, onFinding);
  // GitHub closes every alert that an upload lacks, so the log is of all files. The changed ones are searched again.
  const totals = await printAll([asked], options, onFinding);
  await printAll([log], { ...options, since: undefined, fix: false, diff: false });
  return totals;
}

type Printing = [Format, Output];

async function printAll(
  printings: readonly Printing[],
  options: PrintOptions,
  onFinding?: (finding: Finding) => void,
): Promise<CheckTotals> {
  let printers: ReturnType<Format>[] = [];
  const outcome = await fixAndApply(options, (start) => {
    printers = printings.map(([open, output]) => open(start, options, output));
    return (findings) => {
      if (onFinding) for (const finding of findings) onFinding(toFinding(finding));
      for (const printer of printers) printer.findings(findings);
    };
  });
  for (const printer of printers) await printer.end(outcome);
  return outcome.totals;
}

/** `check`, with the findings also as a SARIF log or as GitHub workflow commands, in `output`. */
export async function checkAs(
  format: CheckFormat,
  options: CheckOptions = {},
): Promise<CheckResult & { output: string }> {
  const findings: Finding[] = [];
  let text = '';
  const write = (more: string) => {
    text += more;
  };
  const output = { write, lines: (lines: readonly string[]) => write(lines.map((line) => `${line}\n`).join('')) };
  const totals = await printCheck(format, options, output, (finding) => findings.push(finding));
  return { ...toResult(totals, findings), output: text.trimEnd() };
}
