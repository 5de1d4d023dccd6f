import type { Coverage } from '../core/evidence/coverage.js';
import { describeCoverage } from '../core/evidence/coverage-text.js';
import { showInterval, showShare } from '../core/precision/wilson.js';
import { compareText, plural, withCommas } from '../core/text.js';
import type { RuleSummary, SourceSummary } from '../run/summaries.js';

const HEADER = ['Rule', 'Hits', 'Judged', 'Precision', '95% interval', 'Found', 'Confirmed', 'Possible', 'Result'];
const IS_NUMERIC = [false, true, true, true, false, true, true, true, false];

/** A long list has dozens of withheld rules that the code does not use. They would bury the others. */
const MOST_IDLE_ROWS = 5;

/** The gate's figures, and then a count of all rules. */
export function ruleTable(rules: readonly RuleSummary[]): string[] {
  return [...gateRows(rules), totals(rules)];
}

/** The rules that have something to show, most uses first. */
export function gateRows(rules: readonly RuleSummary[]): string[] {
  const isUnmeasured = ({ status }: RuleSummary) => status === 'NO_POPULATION' || status === 'NOT_MEASURED';
  const isIdle = ({ withheld, confirmable, uses }: RuleSummary) =>
    withheld && confirmable && !uses?.confirmed && !uses?.possible;
  const showsIdle = rules.filter(isIdle).length <= MOST_IDLE_ROWS;
  const shown = rules
    .filter((rule) => !isUnmeasured(rule) && (showsIdle || !isIdle(rule)))
    .sort(
      (a, b) =>
        (b.uses?.confirmed ?? 0) - (a.uses?.confirmed ?? 0) || (b.hits ?? 0) - (a.hits ?? 0) || compareText(a.id, b.id),
    );
  const rows = shown.map((rule) => [
    rule.id,
    rule.hits === null ? '-' : withCommas(rule.hits),
    String(rule.judged),
    showShare(rule.precision),
    showInterval(rule.wilson_95),
    showRecall(rule),
    ...[rule.uses?.confirmed, rule.uses?.possible].map((count) => (count === undefined ? '-' : withCommas(count))),
    resultOf(rule),
  ]);
  return rows.length > 0 ? [...aligned([HEADER, ...rows]), ''] : [];
}

function showRecall({ recall }: RuleSummary): string {
  const found = recall && recall.found + recall.missed > 0 ? `${recall.found} of ${recall.found + recall.missed}` : '-';
  return recall?.unresolved ? `${found} (${recall.unresolved} unresolved)` : found;
}

function resultOf({ status, next_action, reason, withheld, confirmable }: RuleSummary): string {
  if (withheld && confirmable) return `${status} (only confirmed uses count)`;
  if (status === 'PASS') return reason === 'CENSUS' ? 'PASS (all hits judged)' : 'PASS';
  return next_action === 'NONE' ? status : `${status}: ${next_action}${withheld ? ' (withheld)' : ''}`;
}

function totals(rules: readonly RuleSummary[]): string {
  const groups: [string, (rule: RuleSummary) => boolean][] = [
    ['passed', ({ status }) => status === 'PASS'],
    ['overridden', ({ status }) => status === 'OVERRIDDEN'],
    ['withheld', ({ withheld, confirmable }) => withheld && !confirmable],
    ['for confirmed uses only', ({ withheld, confirmable }) => withheld && confirmable],
    ['blocked', ({ next_action, withheld }) => next_action !== 'NONE' && !withheld],
    ['unmeasured (NO_POPULATION: no hits in this code)', ({ status }) => status === 'NO_POPULATION'],
    ['unmeasured (UNJUDGED: only a model or a person can judge a shape)', ({ status }) => status === 'UNJUDGED'],
    ['with precision not measured', ({ status }) => status === 'NOT_MEASURED'],
  ];
  const parts = groups.flatMap(([words, belongs]) =>
    rules.some(belongs) ? `${rules.filter(belongs).length} ${words}` : [],
  );
  return `${plural(rules.length, 'rule')}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}.`;
}

function aligned(rows: readonly string[][]): string[] {
  const widths = HEADER.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number) =>
    IS_NUMERIC[column] ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

export function sourceLines(source: SourceSummary): string[] {
  const { fetch_status, source_label, source_url, error_type, error_message } = source;
  return fetch_status === 'success'
    ? [`[OK] ${source_label}: ${source_url}`]
    : [`[FAIL] ${source_label}: ${source_url}`, `  ${error_type}: ${error_message}`];
}

const MOST_HEADINGS = 10;

/** How many entries were read, and the headings that have unread ones. */
export function coverageLines(coverage: Coverage | null): string[] {
  if (!coverage?.length) return [];
  const { summary, headings } = describeCoverage(coverage);
  const rest = headings.length - MOST_HEADINGS;
  const more = rest > 0 ? [`and ${plural(rest, 'more heading')} with unread entries`] : [];
  return [summary, ...[...headings.slice(0, MOST_HEADINGS), ...more].map((line) => `  ${line}`)];
}
