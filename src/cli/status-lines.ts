import type { StatusResult } from '../compile/status-note.js';
import { explainFailure } from '../core/gate/plain-words.js';
import { plural, withCommas } from '../core/text.js';
import { chooseFixFlags, describeImpacts, describeWays, type WorkLeft } from '../core/work.js';
import type { RuleSummary } from '../run/summaries.js';
import { coverageLines, gateRows, ruleTable, sourceLines } from './rule-table.js';

const MOST_WITHHELD = 10;
const UNCOUNTED = 'Not counted: lines that break only because a type has changed. They may be many. To list them:';

interface Extras {
  /** Gives the gate's figures for every rule. */
  gate?: boolean | undefined;
  /** The path of the manifest, if it is to be named. */
  manifest?: string | null | undefined;
}

/** What `run` and `status` print: the work that was found, what it rests on, where the run stands, and what to do next. */
export function statusLines(result: StatusResult, { gate, manifest }: Extras): string[] {
  const { run_id, phase, state, sources, rules, work, coverage, next, commands } = result;
  const isSealed = phase === 'SEALED';
  const isAboutCode = work !== null || rules.some(({ status }) => status === 'NOT_MEASURED');
  const isUpgrade = sources.some(({ source_url }) => source_url.startsWith('--upgrade'));
  const install = isUpgrade ? 'install the new version if you have not, then run: ' : '';
  const figures = work && !gate ? ruleLines(result, work) : rules.length > 0 || isSealed ? ruleTable(rules) : [];
  return [
    ...sources.filter(({ fetch_status }) => fetch_status === 'error').flatMap(sourceLines),
    ...(work ? [...workLines(work, rules), ...(isUpgrade ? [`${UNCOUNTED} ${commands.check} --trial`] : []), ''] : []),
    ...figures,
    ...coverageLines(coverage),
    `Run ${run_id} is at ${phase}${state?.startsWith('AWAITING_') ? `, ${state}` : ''}.`,
    ...(manifest ? [`Sealed: ${manifest}`] : []),
    ...(next ? [next] : []),
    ...(isSealed && isAboutCode ? [`Next: ${install}${commands.check}${work ? chooseFixFlags(work.lines) : ''}`] : []),
  ];
}

function workLines(work: WorkLeft, rules: readonly RuleSummary[]): string[] {
  const counted = new Set(work.rules.filter(({ by_pattern }) => by_pattern > 0).map(({ id }) => id));
  const doubtful = rules.filter(({ id, uses }) => uses?.possible && !counted.has(id)).length;
  return [
    ...describeImpacts(work, 'about '),
    work.lines.total > 0
      ? `To mend: ${describeWays(work.lines, 'up to ')}. These counts are from when the code was measured; check has the exact ones.`
      : 'The rules found no line to change when the code was measured.',
    ...(doubtful > 0
      ? [
          `Undecided: for ${plural(doubtful, 'rule')}, some lines may be uses. They fail nothing, and check --possible lists them.`,
        ]
      : []),
  ];
}

/** The gate's figures matter to the reader only where findings rest on them, or where a rule holds up the seal. */
function ruleLines({ rules, commands }: StatusResult, work: WorkLeft): string[] {
  const resting = new Set(work.rules.filter(({ by_pattern }) => by_pattern > 0).map(({ id }) => id));
  const isBlocking = ({ next_action, withheld }: RuleSummary) => next_action !== 'NONE' && !withheld;
  const shown = rules.filter(
    (rule) => (resting.has(rule.id) && rule.precision !== null) || isBlocking(rule) || rule.status === 'OVERRIDDEN',
  );
  const lost = rules.filter(({ withheld, confirmable }) => withheld && !confirmable);
  const narrowed = rules.filter(({ withheld, confirmable }) => withheld && confirmable).length;
  const more = lost.length - MOST_WITHHELD;
  return [
    ...(shown.length > 0
      ? ['How often the patterns are right, where no resolver can confirm a line:', ...gateRows(shown)]
      : []),
    ...lost.slice(0, MOST_WITHHELD).map((rule) => `Withheld: ${rule.id}, as ${explainFailure(rule)}.`),
    ...(more > 0 ? [`Withheld: ${plural(more, 'more rule')}.`] : []),
    ...(lost.length > 0
      ? [`check has no findings for a withheld rule. Look for its uses yourself, or settle it: ${commands.review}`]
      : []),
    `${plural(rules.length, 'rule')}, ${withCommas(work.rules.length)} with lines to change.`,
    ...(narrowed > 0
      ? [
          `For ${plural(narrowed, 'rule')}, only confirmed uses count, as a search by text did not prove precise. That needs nothing from you.`,
        ]
      : []),
  ];
}
