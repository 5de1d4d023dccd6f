import { plural, withCommas } from '../../core/text.js';
import type { CheckedRule, Finding } from '../finding.js';
import { citedSentence, precisionLabel } from '../rule-wording.js';

export interface Checked {
  findings: readonly Finding[];
  rules: readonly CheckedRule[];
  skipped: Record<string, number>;
  incomplete: readonly string[];
  files_scanned: number;
  failing: number;
  ignored: readonly Finding[];
  unchanged?: number;
  baseline?: { known: number; gone: number; written?: string };
}

export function findingLines(checked: Checked): string[] {
  const { findings, rules } = checked;
  const words = new Map(
    rules.map((rule) => {
      const title = `${rule.severity ? `${rule.severity} ` : ''}${rule.id}: ${rule.name} (${precisionLabel(rule)})`;
      return [rule.id, { title, cited: rule.evidence ? [`  = ${citedSentence(rule.evidence)}`] : [] }];
    }),
  );
  return [
    ...findings.flatMap(({ rule_id, file, line, column, text }) => [
      // A line that begins with "::" is a command to a GitHub runner.
      `${file.trimStart().startsWith('::') ? './' : ''}${file}:${line}:${column}: ${words.get(rule_id)?.title}`,
      `  | ${text.trim()}`,
      ...(words.get(rule_id)?.cited ?? []),
    ]),
    ...(findings.length > 0 ? [''] : []),
    ...totalsOf(checked),
  ];
}

export function totalsOf(checked: Checked): string[] {
  const { findings, skipped, incomplete, files_scanned, failing, ignored, unchanged = 0, baseline } = checked;
  const counted = (title: string, counts: [number, string][]) => {
    const parts = counts.filter(([count]) => count > 0).map(([count, what]) => `${withCommas(count)} ${what}`);
    return parts.length > 0 ? ` ${title}: ${parts.join(', ')}.` : '';
  };
  const notCounted = counted('Not counted', [
    [unchanged, 'on unchanged lines'],
    [baseline?.known ?? 0, 'in the baseline'],
    [ignored.length, 'ignored by a comment'],
  ]);
  const left = counted(
    'Skipped',
    Object.entries(skipped).map(([reason, count]) => [count, reason]),
  );
  return [
    `${plural(findings.length, 'finding')} in ${plural(files_scanned, 'scanned file')}.${notCounted}${left}`,
    ...(failing < findings.length ? [`At or above --fail-on: ${withCommas(failing)}.`] : []),
    ...(baseline?.written ? [`Wrote ${baseline.written}, with ${plural(baseline.known, 'finding')}.`] : []),
    ...(baseline?.gone
      ? [`Gone from the code: ${plural(baseline.gone, 'finding')} of the baseline. Shorten it with --write-baseline.`]
      : []),
    ...(incomplete.length > 0 ? [`Incomplete: ${incomplete.join(', ')}.`] : []),
  ];
}
