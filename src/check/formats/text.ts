import { groupBy } from '../../core/maps.js';
import { listSome, plural, withCommas } from '../../core/text.js';
import { describeImpacts, describeWays } from '../../core/work.js';
import { type CheckedRule, type Finding, type SpannedFinding, toFinding } from '../finding.js';
import type { CheckStart, CheckTotals, TrialCounts } from '../result.js';
import { basisLabel, citedSentences, describeFolded } from '../rule-wording.js';
import type { Format, PrintOptions } from './format.js';
import { leftOutOf } from './left-out.js';
import { chooseNextStep } from './next-step.js';

/** Every project has these, and nobody looks for findings there. */
const NEVER_CODE = ['version_control', 'artifacts'];

const DONE = 'Done: nothing is left that a compiler can show. Run your own build and tests, for changes of behaviour.';

export const asText: Format = ({ ruleOf }, options, output) => ({
  findings: (findings) => output.lines(options.diff ? [] : findingLines(findings, ruleOf)),
  end(outcome) {
    const { totals } = outcome;
    const { possible: showsPossible = false, diff, onProgress } = options;
    // The patch stands alone, so that it can be saved and applied.
    if (diff) {
      output.write(totals.fixed?.diff ?? '');
      for (const line of fixLines(totals)) onProgress?.(line);
      return;
    }
    const files = showsPossible ? totals.possible.files : [];
    for (const file of files)
      output.lines(totals.possible.in(file).flatMap((one) => linesOf(one, ruleOf(one.rule_id), true)));
    const { unexplained = [] } = totals;
    const next = chooseNextStep(outcome, options);
    output.lines(unexplained.map((one) => `${formatPlace(one)}: unexplained: ${one.message}`));
    output.lines([
      ...(countFindings(totals) + files.length + unexplained.length > 0 ? [''] : []),
      ...workLines(totals, options),
      ...leftOutOf(totals).map(({ message }) => message),
      ...fixLines(totals),
      ...totalsOf(totals, showsPossible),
      ...(totals.trial && totals.ok && totals.work.lines.total === 0 ? [DONE] : []),
      ...(next ? [`Next: ${next}`] : []),
    ]);
  },
});

/** The findings of one file. A use that needs no edit of its own is only named under its import. */
function findingLines(findings: readonly SpannedFinding[], ruleOf: CheckStart['ruleOf']): string[] {
  const folded = groupBy(
    findings.filter(({ import_line }) => import_line),
    ({ import_line, rule_id }) => `${import_line} ${rule_id}`,
  );
  return findings.flatMap((one) => {
    if (one.import_line) return [];
    const uses = folded.get(`${one.line} ${one.rule_id}`);
    return [...linesOf(toFinding(one), ruleOf(one.rule_id), false), ...(uses ? [`  = ${describeFolded(uses)}`] : [])];
  });
}

function workLines({ work, fixed }: CheckTotals, { unsealed, patternsOnly }: PrintOptions): string[] {
  if (work.lines.total === 0) return [];
  const offersFixes = !fixed && !unsealed && !patternsOnly;
  return [...describeImpacts(work), ...(offersFixes ? [`To mend: ${describeWays(work.lines, 'up to ')}.`] : []), ''];
}

export function fixLines({ fixed }: CheckTotals): string[] {
  if (!fixed) return [];
  const { files, left, unsafe, waiting = [], diff } = fixed;
  const mended = plural(
    files.reduce((sum, { findings }) => sum + findings, 0),
    'finding',
  );
  const later = waiting.map(({ findings, install }) => ` ${withCommas(findings)} more after you install ${install}.`);
  const more = unsafe > 0 ? ` ${withCommas(unsafe)} more can be tried with --unsafe-fixes.` : '';
  return [
    // A reason is given once for all lines of a file, or for all files of a group.
    ...Array.from(groupBy(left, (one) => (one.line ? `${one.file} ${one.reason}` : one.reason)).values(), (same) => {
      const places = same.map(({ file, line }) => `${file}${line ? `:${line}` : ''}`);
      return `Not fixed: ${listSome(places)}: ${same[0].reason.replace(/\.$/, '')}.`;
    }),
    `${diff === undefined ? 'Fixed' : 'Would fix'} ${mended} in ${plural(files.length, 'file')}.${later.join('')}${more}`,
  ];
}

function linesOf(finding: Finding, rule: CheckedRule, isPossible: boolean): string[] {
  const { cell, text } = finding;
  const title = `${rule.severity ? `${rule.severity} ` : ''}${rule.id}: ${rule.name}`;
  const place = formatPlace(finding);
  return [
    isPossible ? `${place}: possible ${title}` : `${place}: ${title} (${basisLabel(rule, finding)})`,
    `  | ${text.trim()}${cell ? `  (cell ${cell})` : ''}`,
    ...citedSentences(rule, finding).map((sentence) => `  = ${sentence}`),
  ];
}

/** A line that begins with "::" is a command to a GitHub runner. */
function formatPlace({ file, line, column }: Pick<Finding, 'file' | 'line' | 'column'>): string {
  return `${file.trimStart().startsWith('::') ? './' : ''}${file}:${line}:${column}`;
}

function describeTrial({ findings, following, unexplained }: TrialCounts): string {
  const total = findings + following + unexplained;
  if (total === 0) return 'Trial: no new compile error under the new version.';
  return `Trial: ${plural(total, 'new compile error')} under the new version: ${withCommas(findings)} on the line of a finding, ${withCommas(following)} caused by a finding elsewhere, ${withCommas(unexplained)} unexplained.`;
}

function countFindings({ counts }: CheckTotals): number {
  return Object.values(counts).reduce((sum, { confirmed, pattern }) => sum + confirmed + pattern, 0);
}

export function totalsOf(checked: CheckTotals, showsPossible = false): string[] {
  const findings = countFindings(checked);
  const { possible, skipped, incomplete, files_scanned, failing, ignored, unchanged = 0, baseline } = checked;
  const counted = (title: string, counts: [number, string][]) => {
    const parts = counts.filter(([count]) => count > 0).map(([count, what]) => `${withCommas(count)} ${what}`);
    return parts.length > 0 ? ` ${title}: ${parts.join(', ')}.` : '';
  };
  let byCompiler = 0;
  for (const { by_compiler } of ignored) if (by_compiler) byCompiler++;
  const notCounted = counted('Not counted', [
    [unchanged, 'on unchanged lines'],
    [baseline?.known ?? 0, 'in the baseline'],
    [ignored.length - byCompiler, 'ignored by a comment'],
    [byCompiler, 'in deprecated declarations or under @SuppressWarnings'],
  ]);
  const left = counted(
    'Files and folders skipped',
    Object.entries(skipped).flatMap(([reason, count]) =>
      NEVER_CODE.includes(reason) ? [] : [[count, reason.replace('_', ' ')]],
    ),
  );
  const maybe =
    possible.length > 0
      ? `, and ${plural(possible.length, 'possible use')}${showsPossible ? '' : ' (--possible lists them)'}`
      : '';
  const { total } = checked.work.lines;
  const toEdit = total < findings ? ` They need edits on ${plural(total, 'line')}.` : '';
  return [
    ...(failing < findings ? [`At or above --fail-on: ${withCommas(failing)}.`] : []),
    ...(baseline?.written ? [`Wrote ${baseline.written}, with ${plural(baseline.known, 'finding')}.`] : []),
    ...(baseline?.gone
      ? [`Gone from the code: ${plural(baseline.gone, 'finding')} of the baseline. Shorten it with --write-baseline.`]
      : []),
    ...(incomplete.length > 0 ? [`Incomplete: ${listSome(incomplete)}.`] : []),
    `${plural(findings, 'finding')} in ${plural(files_scanned, 'scanned file')}${maybe}.${toEdit}${notCounted}${left}`,
    ...(checked.trial ? [describeTrial(checked.trial)] : []),
  ];
}
