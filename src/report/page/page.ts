import { hash } from 'node:crypto';
import { shareRead, totalsOf } from '../../core/evidence/coverage-text.js';
import { SEVERITIES } from '../../core/rules/rule.js';
import { compareText, plural, withCommas } from '../../core/text.js';
import { classifyImpact, IMPACTS, type Impact } from '../../core/work.js';
import {
  countGroups,
  GROUPS,
  groupOf,
  leftOutPhrases,
  needsPerson,
  type ReportView,
  type RuleView,
  restsOnGate,
  rulesByAttention,
  sealLabel,
  titleOf,
  workOfRule,
} from '../view.js';
import { behave } from './behave.js';
import { files } from './files.js';
import { filterRows } from './filter-rows.js';
import { hitAllowance } from './hits.js';
import { type Content, Html, html } from './html.js';
import { keepPlace } from './keep-place.js';
import { leftOut } from './left-out.js';
import { axis, legend } from './plot.js';
import { ruleRow } from './rule-row.js';
import { STYLE } from './style.js';
import { totals } from './totals.js';

export const PAGE_START = '<!doctype html><!-- ruleseal report -->';

/** One file that asks for nothing else. Its policy lets only its own script and style run, should escaping ever fail. */
export function reportPage(view: ReportView): string {
  const script = `(${behave.toString()})(${filterRows.toString()}, ${keepPlace.toString()})`;
  const allow = (text: string) => `'sha256-${hash('sha256', text, 'base64')}'`;
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src ${allow(STYLE)}; script-src ${allow(script)}`;
  const page = html`<html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <link rel="icon" href="data:,">
      <title>${titleOf(view)} · ruleseal report</title>
      <style>${new Html(STYLE)}</style>
    </head>
    <body>
      ${header(view)}
      <main>${totals(view)}${filters(view)}${rules(view)}${files(view)}${leftOut(view)}</main>
      <footer>
        ${view.seal && html`<p>Manifest SHA-256: <code>${view.seal.manifestHash}</code></p>`}
        ${view.policy.enabled && html`<p>${describeGate(view)}</p>`}
        <p>Made by ruleseal ${view.toolVersion} from the run's stored files${view.plan && ', and from the code as it was when this page was made'}. This page is not itself sealed.${view.seal && html` To check its claims, run <code>${view.commands.verify}</code>.`}</p>
      </footer>
      <script>${new Html(script)}</script>
    </body>
  </html>`;
  return `${PAGE_START}\n${page.markup}\n`;
}

function header(view: ReportView): Html {
  const { seal, policy, problems, sourceVersion, targetVersion } = view;
  const facts: Content[] = [
    view.runId,
    (sourceVersion ?? targetVersion) && `from ${sourceVersion ?? 'any version'} to ${targetVersion ?? 'any version'}`,
    plural(view.sources.length, 'source'),
    seal &&
      `sealed ${seal.sealedAt.replace('T', ' ').replace('Z', ' UTC')}, ${seal.isSigned ? 'with a signature (not checked here)' : 'unsigned'}`,
    !!view.coverage?.length && html`<a href="#left-out">${shareRead(totalsOf(view.coverage))} entries read</a>`,
    leftOutPhrases(view).length > 0 && html`<a href="#left-out">what was left out</a>`,
  ];
  const tone = problems.length > 0 ? 'blocked' : seal && policy.enabled ? 'passed' : 'overridden';
  return html`<header>
    <p class="brand">ruleseal report<button id="theme" type="button">Light / dark</button></p>
    <div class="heading ${tone}"><h1>${titleOf(view)}</h1><span class="badge">${sealLabel(view)}</span></div>
    <p class="facts">${facts.map((fact) => fact && html`<span>${fact}</span>`)}</p>
    ${problems.map(({ code, message }) => html`<p class="callout blocked"><b>${code}</b> ${message}</p>`)}
    ${view.policyChanges.map(
      ({ approved_by, weakened, reason }) =>
        html`<p class="callout overridden"><b>${approved_by}</b> loosened the gate (${weakened.join(', ')}): ${reason}</p>`,
    )}
    ${view.warnings.length > 0 && html`<details class="fold overridden"><summary>Warnings <b>${view.warnings.length}</b></summary><table>${view.warnings.map(({ code, message }) => html`<tr><td><code>${code}</code></td><td>${message}</td></tr>`)}</table></details>`}
    ${view.next && html`<p class="callout">${view.next}</p>`}
  </header>`;
}

function describeGate({ rules: all, policy }: ReportView): string {
  const judged = all.reduce((sum, { hits }) => sum + hits.length, 0);
  const risk = policy.risk_limit === null ? '' : `, with a risk limit of ${policy.risk_limit}`;
  return `The gate had ${plural(judged, 'hit')} judged, and demands a precision of ${policy.min_precision}${risk}.`;
}

const IMPACT_TILES: Record<Impact, string> = { breaks: 'breaking', deprecated: 'deprecated', other: 'other' };

function filters({ rules: all, plan, workspace }: ReportView): Html {
  const counts = countGroups(all);
  const used = all.filter((one) => !plan || workOfRule(one, plan).findings > 0);
  const impacts = IMPACTS.map((impact) => {
    const count = used.filter(({ rule }) => classifyImpact(rule) === impact).length;
    return count > 0 && tile(impact, count, IMPACT_TILES[impact]);
  });
  const severities = SEVERITIES.filter((severity) => all.some(({ rule }) => rule.severity === severity));
  const hint = `Filter by ${plan ? 'file' : 'sampled file'}, rule or advice`;
  return html`<form id="filters" autocomplete="off" data-workspace="${workspace}">
    <div class="tiles" role="radiogroup" aria-label="Kind of change">
      ${tile('', all.length, all.length === 1 ? 'rule' : 'rules')}${impacts}
    </div>
    <div class="search">
      <input type="search" name="words" placeholder="${hint}" aria-label="${hint}">
      <select name="severity" aria-label="Severity"><option value="">Any severity</option>${severities.map((one) => html`<option>${one}</option>`)}</select>
      <select name="group" aria-label="Result at the gate"><option value="">Any gate result</option>${GROUPS.map((group) => counts[group] > 0 && html`<option>${group}</option>`)}</select>
      ${!!plan?.byRule.size && html`<select name="rule" aria-label="Rule"><option value="">Any rule</option>${[...plan.byRule.keys()].sort(compareText).map((id) => html`<option>${id}</option>`)}</select>`}
      <button type="reset">Clear filters</button>
    </div>
    <output aria-live="polite"></output>
  </form>`;
}

function tile(value: string, count: number, words: string): Html {
  return html`<label class="${value || 'all'}"><input type="radio" name="impact" value="${value}"${!value && html` checked`}><b>${withCommas(count)}</b>${words}</label>`;
}

const OPEN_UP_TO = 8;

function rules(view: ReportView): Html {
  const { policy, plan } = view;
  if (view.rules.length === 0) return html`<p class="callout">The manifest has no rules.</p>`;
  const allowance = hitAllowance(view.rules);
  const hasNoUse = (one: RuleView) =>
    !needsPerson(one) &&
    groupOf(one) !== 'overridden' &&
    (plan
      ? !plan.incomplete.includes(one.rule.id) && workOfRule(one, plan).uses.length === 0
      : one.score?.status === 'NO_POPULATION' && !one.score.lines_to_edit);
  const sorted = rulesByAttention(view);
  const hasFigures = sorted.some((one) => restsOnGate(one, view) && one.score?.pattern_precision != null);
  const unused = sorted.filter(hasNoUse);
  const rows = (some: readonly RuleView[]) => some.map((one) => ruleRow(one, view, allowance));
  const headings = (...titles: string[]) => titles.map((title) => html`<span class="number">${title}</span>`);
  return html`<section id="rules">
    <h2>Rules</h2>
    ${hasFigures && legend(policy.min_precision)}
    <div class="list${!hasFigures && ' plain'}">
      <div class="row head">
        <span class="title">Rule</span>${plan ? headings('Lines', 'Files', 'Fixable') : headings('Judged', 'Hits', 'Confirmed')}
        ${hasFigures ? [axis(policy.min_precision), headings('Precision', 'Basis')] : headings('Basis')}
      </div>
      ${rows(sorted.filter((one) => !hasNoUse(one)))}
      ${unused.length > 0 && html`<details id="unused"${unused.length <= OPEN_UP_TO && html` open`}><summary>Rules with no ${plan ? 'findings' : 'hits'} in this code <b>${withCommas(unused.length)}</b></summary>${rows(unused)}</details>`}
    </div>
  </section>`;
}
