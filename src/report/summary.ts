import { describeCoverage } from '../core/evidence/coverage-text.js';
import { groupBy } from '../core/maps.js';
import { codeSpan, paragraphs } from '../core/markdown-output.js';
import { showInterval, showShare } from '../core/precision/wilson.js';
import { clip, plural, withCommas } from '../core/text.js';
import { classifyImpact, describeWays, IMPACT_TITLES, IMPACTS, type LineCounts } from '../core/work.js';
import { describeWork, split } from './counted-plan.js';
import { chooseNextStep, settlingOf } from './next-steps.js';
import {
  adviceOf,
  countGroups,
  GROUPS,
  groupOf,
  isCensus,
  leftOutPhrases,
  needsPerson,
  type ReportView,
  type RuleView,
  reasonOf,
  restsOnGate,
  resultLabel,
  rulesByAttention,
  sealLabel,
  titleOf,
  workOfRule,
} from './view.js';

export const SUMMARY_START = '<!-- ruleseal report -->';

/** A comment on GitHub holds 65,536 characters. These bounds keep the summary below that. */
const MOST_ROWS = 50;
const MOST_ITEMS = 15;
const LONGEST_TEXT = 200;

const quoted = (text: string) => codeSpan(clip(text.replace(/`{4,}/g, '```'), LONGEST_TEXT));

/** The run in Markdown, for a pull request. Users' text stands in code spans, where it can mention and link nothing. */
export function reportSummary(view: ReportView): string {
  const { policy } = view;
  const rules = rulesByAttention(view);
  const counts = countGroups(rules);
  const totals = GROUPS.filter((group) => counts[group] > 0).map((group) => `${withCommas(counts[group])} ${group}`);
  const measured = rules.filter((one) => groupOf(one) !== 'unmeasured' && restsOnGate(one, view));
  const ways = waysToSettle(view, rules);
  const next = chooseNextStep(view);
  const narrowed = rules.filter((one) => one.isWithheld && !needsPerson(one)).length;
  const leftOut = leftOutPhrases(view);
  const coverage = view.coverage?.length ? describeCoverage(view.coverage, quoted) : undefined;
  return paragraphs(
    SUMMARY_START,
    `## ruleseal: ${titleOf(view, quoted)}`,
    list(
      'Errors',
      view.problems.map(({ code, message }) => `${code}: ${quoted(message)}`),
    ),
    ...planOf(view, rules),
    next && `Next, ${next.purpose}: ${codeSpan(next.command)}`,
    `**${sealLabel(view)}.** ${plural(rules.length, 'rule')}${totals.length > 0 ? `: ${totals.join(', ')}` : ''}.${policy.enabled ? ` Threshold ${policy.min_precision}.` : ''}`,
    narrowed > 0 &&
      `For ${plural(narrowed, 'withheld rule')}, confirmed uses count all the same, and nothing has to be settled.`,
    coverage?.summary,
    measured.length > 0 && '### Precision of the patterns',
    measured.length > 0 &&
      [
        `| Rule | Result | Precision | 95% interval | Judged | Hits | ${view.plan ? 'Findings' : 'Confirmed'} | Possible |`,
        '|---|---|--:|---|--:|--:|--:|--:|',
        ...measured.slice(0, MOST_ROWS).map((one) => row(one, view)),
      ].join('\n'),
    measured.length > MOST_ROWS && `And ${plural(measured.length - MOST_ROWS, 'more rule')}, in the HTML report.`,
    list(
      'Blocked or withheld',
      rules.filter(needsPerson).map((one) => whyBlocked(one, view)),
    ),
    ways.length > 0 && '### Settling the rules that did not pass',
    ...ways,
    list('Read, where entries are left', coverage?.headings ?? []),
    list('Decided by a person', [
      ...view.policyChanges.map(
        ({ approved_by, weakened, reason }) =>
          `${quoted(approved_by)} loosened the gate (${quoted(weakened.join(', '))}): ${quoted(reason)}`,
      ),
      ...rules.flatMap(({ rule, score }) =>
        score?.override
          ? `${quoted(score.override.approved_by)} overrode ${quoted(rule.id)}: ${quoted(score.override.reason)}`
          : [],
      ),
    ]),
    list(
      'Warnings',
      view.warnings.map(({ code, message }) => `${code}: ${quoted(message)}`),
    ),
    leftOut.length > 0 && `Left out: ${leftOut.join(', ')}.`,
  );
}

function planOf(view: ReportView, rules: readonly RuleView[]): (string | false)[] {
  const { plan, noPlan, measured } = view;
  const byImpact = (sorted: readonly RuleView[], describe: (one: RuleView) => string | string[]) =>
    IMPACTS.map((impact) =>
      list(IMPACT_TITLES[impact], sorted.filter(({ rule }) => classifyImpact(rule) === impact).flatMap(describe)),
    );
  if (!plan) {
    const counts = new Map(measured?.rules.map(({ id, lines }) => [id, lines]));
    const sorted = rules.toSorted((a, b) => (counts.get(b.rule.id) ?? 0) - (counts.get(a.rule.id) ?? 0));
    return [
      measured
        ? `**About ${plural(measured.lines.total, 'line')} to edit.**${describeLines(measured.lines, 'up to ')}`
        : false,
      `Only samples are shown, with the counts from when they were drawn: ${noPlan?.because}.`,
      ...byImpact(sorted, ({ rule }) => {
        const count = counts.get(rule.id);
        return count ? `${quoted(rule.name)} (${quoted(rule.id)}): ${plural(count, 'line')}` : [];
      }),
    ];
  }
  const describeRule = (one: RuleView) => {
    const work = workOfRule(one, plan);
    const advice = adviceOf(one, work);
    const counts = `${describeWork(work)}. To mend: ${describeWays(work.lines)}.`;
    return work.findings > 0
      ? `${quoted(one.rule.id)} (${one.rule.severity}): ${counts}${advice ? ` Advice: ${quoted(advice)}` : ''}`
      : [];
  };
  const files = [...plan.byFile].flatMap(([file, work]) => {
    const counts = [...split(work, 'rule_id')].flatMap(([id, { lines }]) =>
      lines.total > 0 ? `${id} ${withCommas(lines.total)}` : [],
    );
    return work.findings > 0
      ? `${quoted(file)}: ${plural(work.lines.total, 'line')} (${quoted(counts.join(', '))})`
      : [];
  });
  return [
    plan.gaps.length > 0 &&
      '**The check is incomplete, so these totals may be wrong, and files may be missing.** The warnings below say why.',
    `**${describeWork(plan.total)}.**${describeLines(plan.total.lines)}`,
    ...byImpact(rules, describeRule),
    list('To change, by file', files),
  ];
}

function describeLines(lines: LineCounts, qualifier = ''): string {
  const impacts = IMPACTS.flatMap((one) =>
    lines[one] > 0 ? ` ${IMPACT_TITLES[one]}: ${withCommas(lines[one])}.` : [],
  );
  return lines.total > 0 ? `${impacts.join('')} To mend: ${describeWays(lines, qualifier)}.` : '';
}

/** Once for each kind of rule that the gate did not pass, with the commands for the first of that kind. */
function waysToSettle(view: ReportView, rules: readonly RuleView[]): string[] {
  const unpassed = rules.filter(needsPerson).flatMap((one) => {
    const settling = settlingOf(one, view);
    return settling ? { ...settling, one } : [];
  });
  return [...groupBy(unpassed, ({ meaning }) => meaning).values()].map(([{ one, meaning, steps }, ...others]) => {
    const like = others.length > 0 ? `, like ${plural(others.length, 'other rule')}` : '';
    const commands = steps.map(({ purpose, command }) => `- ${purpose}: ${codeSpan(command)}`);
    return `${quoted(one.rule.id)} is ${groupOf(one)}${like}. ${meaning}\n\n${commands.join('\n')}`;
  });
}

function row(one: RuleView, { policy, plan }: ReportView): string {
  const { rule, score } = one;
  const { findings, possible } = workOfRule(one, plan);
  const uses = plan ? [findings, possible] : [score?.uses?.confirmed, score?.uses?.possible];
  const precision = score?.pattern_precision ?? null;
  const cells = [
    codeSpan(rule.id),
    resultLabel(one, policy),
    showShare(precision),
    isCensus(one) && precision !== null
      ? 'every hit judged'
      : showInterval(precision === null ? null : (score?.wilson_95 ?? null)),
    withCommas(score?.judged ?? 0),
    score?.population ? withCommas(score.population.total_hits) : '-',
    ...uses.map((count) => (count === undefined ? '-' : withCommas(count))),
  ];
  return `| ${cells.join(' | ')} |`;
}

function whyBlocked(one: RuleView, { policy }: ReportView): string {
  const example = one.hits.find(({ verdict }) => verdict === 'FALSE_POSITIVE');
  const shown = example
    ? ` A false hit: ${quoted(`${example.file}:${example.line}`)} ${quoted(example.line_text)}`
    : '';
  return `${quoted(one.rule.id)}: ${reasonOf(one, policy)}.${shown}`;
}

function list(title: string, items: readonly string[]): string | false {
  const more = items.length > MOST_ITEMS ? [`and ${withCommas(items.length - MOST_ITEMS)} more`] : [];
  return (
    items.length > 0 &&
    `### ${title}\n\n${[...items.slice(0, MOST_ITEMS), ...more].map((item) => `- ${item}`).join('\n')}`
  );
}
