import { placeOfWords, webAddressOf } from '../../core/evidence/citation.js';
import { own } from '../../core/json.js';
import { showInterval, showShare } from '../../core/precision/wilson.js';
import { listSome, plural, withCommas } from '../../core/text.js';
import { classifyImpact, describeWays } from '../../core/work.js';
import type { Part } from '../../detect/detector.js';
import { listRewrites } from '../../detect/rewrites.js';
import { chooseKind, listParts } from '../../detect/table.js';
import { describeWork, split, type Work } from '../counted-plan.js';
import { settlingOf } from '../next-steps.js';
import {
  adviceOf,
  type CitationInContext,
  groupOf,
  type ReportView,
  type RuleView,
  reasonOf,
  restsOnGate,
  resultLabel,
  workOfRule,
} from '../view.js';
import { withoutMarkup } from './advice.js';
import { commandList, countCell } from './cells.js';
import { describeRewrite, rewriteSection } from './edits.js';
import { judgedHits, listing, misses } from './hits.js';
import { type Content, type Html, html } from './html.js';
import { intervalPlot } from './plot.js';

const MOST_FILES_OF_A_RULE = 8;

/**
 * A row of the plot, which opens to all the evidence for its rule. A browser with scripts reads `noscript` as mere
 * text, so it builds a rule's elements only when that rule is opened; one without shows them as they are.
 */
export function ruleRow(view: RuleView, report: ReportView, allowance: number): Html {
  const { rule, score, sample, hits } = view;
  const { plan } = report;
  const isGated = restsOnGate(view, report);
  const work = workOfRule(view, plan);
  const advice = adviceOf(view, work);
  const words = [rule.id, rule.name, rule.evidence_quote ?? '', advice ?? ''].join(' ').toLowerCase();
  const sampled = [...new Set(hits.map(({ file }) => file))].join('\n').toLowerCase();
  const total = sample?.status === 'INCOMPLETE' ? undefined : sample?.population.total_hits;
  const counts = plan
    ? [countCell('lines', work.lines.total), countCell('files', work.files), countCell('fixable', work.lines.fix)]
    : [countCell('judged', hits.length), countCell('hits', total), countCell('confirmed', score?.uses?.confirmed)];
  const rewrite = describeRewrite(view);
  const tags = [
    rewrite && `rewrite ${rewrite.label}`,
    plan?.incomplete.includes(rule.id) && 'incomplete',
    work.possible > 0 && `${withCommas(work.possible)} possible`,
    work.lines.unsafe_fix > 0 && `${withCommas(work.lines.unsafe_fix)} with an unsafe fix`,
    !plan && isGated && !!sample?.recall?.missed && `${withCommas(sample.recall.missed)} missed`,
  ];
  return html`<div class="entry"><details class="rule${isGated && ` ${groupOf(view)}`}" id="rule-${rule.id}" data-rule="${rule.id}" data-group="${groupOf(view)}" data-impact="${(!plan || work.findings > 0) && classifyImpact(rule)}" data-severity="${rule.severity}" data-words="${words}" data-sampled="${sampled}">
    <summary class="row">
      <span class="title">
        <strong>${rule.name}</strong>
        <span class="severity ${rule.severity}">${rule.severity}</span> <code>${rule.id}</code>${tags.map((tag) => tag && html` <span class="tag">${tag}</span>`)}
        ${advice && html`<span class="advice">${withoutMarkup(advice)}</span>`}
      </span>
      ${counts}
      ${isGated ? figures(view, report) : basis(view, work, report)}
    </summary>
    <div class="body"><noscript>
      ${isGated && outcome(view, report)}
      ${toDo(view, work, report)}
      <div class="columns">
        <section><h3>What the source says</h3>${view.citations.map((one) => citation(one, rule.evidence_quote))}</section>
        <section><h3>What the rule looks for</h3>${rule.description && html`<p>${rule.description}</p>`}${listParts(rule).map((one, index) => part(one, index, view))}</section>
      </div>
      ${rewriteSection(view, allowance)}
      ${!isGated && html`<section><h3>How its patterns did</h3>${outcome(view, report)}</section>`}
      ${hits.length > 0 && html`<section><h3>Judged hits</h3>${judgedHits(view, allowance)}</section>`}
      ${misses(view)}
      ${revisions(view)}
    </noscript></div>
  </details><a class="link" href="#rule-${rule.id}" aria-label="Link to ${rule.id}" title="Link to this rule">#</a></div>`;
}

function figures(view: RuleView, { policy }: ReportView): Html {
  const { score } = view;
  const badge = html`<span class="badge">${resultLabel(view, policy)}</span>`;
  if (!score?.wilson_95 || score.pattern_precision === null) return html`<span class="basis">${badge}</span>`;
  return html`${intervalPlot(view, score.pattern_precision, score.wilson_95, score.effective_min_precision)}
    <span class="number precision" data-label="precision">${showShare(score.pattern_precision)}</span>
    <span class="result">${badge}</span>`;
}

/** What stands in for the gate's figures where no finding rests on them. */
function basis({ rule, score }: RuleView, work: Work, { plan, measured }: ReportView): Html {
  const confirmedBy = work.uses.find(({ confirmed_by }) => confirmed_by)?.confirmed_by;
  const [isConfirmed, possible] = plan
    ? [confirmedBy, work.possible]
    : [measured?.rules.some(({ id }) => id === rule.id), score?.uses?.possible];
  const words = possible ? 'only possible uses' : 'no use found';
  return isConfirmed
    ? html`<span class="basis passed"><span class="badge" title="${confirmedBy && `by ${confirmedBy}`}">confirmed</span></span>`
    : html`<span class="basis quiet">${words}</span>`;
}

function toDo(view: RuleView, work: Work, { commands }: ReportView): Content {
  const { rule } = view;
  const words = adviceOf(view, work);
  const advice = html`<section><h3>What to do instead</h3>
    ${!words && html`<p class="quiet">The rule has no advice. See what the source says.</p>`}
    ${words && html`<p>${withoutMarkup(words)}</p>`}
    ${work.findings > 0 && html`<p>To mend: ${describeWays(work.lines)}.</p>`}
    ${work.fixable + work.unsafe > 0 && commandList([{ purpose: 'See the changes', command: `${commands.check} --rule ${rule.id} --diff${work.unsafe > 0 ? ' --unsafe-fixes' : ''}` }])}
  </section>`;
  if (work.uses.length === 0) return words && advice;
  const files = [...split(work, 'file')];
  return html`<div class="columns">${advice}<section><h3>Where</h3>
    <p>${describeWork(work)}. <button type="button" data-files-of="${rule.id}">Show ${files.length === 1 ? 'its file' : `its ${plural(files.length, 'file')}`}</button></p>
    <ul class="paths">
      ${files.slice(0, MOST_FILES_OF_A_RULE).map(([file, { lines, possible }]) => html`<li><code>${file}</code> ${lines.total > 0 ? html`<b>${withCommas(lines.total)}</b>` : `${withCommas(possible)} possible`}</li>`)}
      ${files.length > MOST_FILES_OF_A_RULE && html`<li class="quiet">and ${withCommas(files.length - MOST_FILES_OF_A_RULE)} more</li>`}
    </ul>
  </section></div>`;
}

function outcome(view: RuleView, report: ReportView): Html {
  const { rule, score, sample, lapsedOverride } = view;
  const { policy, plan } = report;
  const settling = settlingOf(view, report);
  const label = resultLabel(view, policy);
  const facts = [
    score?.population && `${plural(score.population.total_hits, 'hit')} when measured`,
    score?.judged && `${score.true_positive} true, ${score.false_positive} false, ${score.undecidable} undecidable`,
    score?.pattern_precision != null && `95% interval ${showInterval(score.wilson_95)}`,
    !plan &&
      score?.uses &&
      `${plural(score.uses.confirmed, 'confirmed use')}, ${withCommas(score.uses.possible)} possible`,
    sample?.recall?.unresolved && `${plural(sample.recall.unresolved, 'line')} unresolved`,
    score && `threshold ${score.effective_min_precision}`,
    `written by ${rule.extracted_by}`,
  ];
  const callout = (content: Content) => html`<p class="callout">${content}</p>`;
  return html`<p class="outcome"><b>${label.charAt(0).toUpperCase()}${label.slice(1)}:</b> ${reasonOf(view, policy)}.</p>
    ${settling && html`<div class="callout settle"><p>${settling.meaning}</p>${settling.steps.length > 0 && commandList(settling.steps)}</div>`}
    <p class="facts">${facts.map((fact) => typeof fact === 'string' && html`<span>${fact}</span>`)}</p>
    ${score?.override && callout(html`Overridden by <b>${score.override.approved_by}</b>: ${score.override.reason}`)}
    ${lapsedOverride && callout(html`The override by <b>${lapsedOverride.approved_by}</b> lapsed when the rule changed: ${lapsedOverride.reason}`)}
    ${rule.unanchored && callout('Unanchored: its patterns share no name with the cited lines. Check that they say the same.')}`;
}

function citation(cited: CitationInContext, quote: string | undefined): Html {
  const marked = (line: string) => {
    const at = quote ? line.indexOf(quote) : -1;
    return quote && at >= 0 ? html`${line.slice(0, at)}<mark>${quote}</mark>${line.slice(at + quote.length)}` : line;
  };
  return html`<figure>
    <figcaption>${sourceLink(cited.source_url, placeOfWords(cited))}${cited.heading && html`<span class="quiet">${cited.heading}</span>`}</figcaption>
    ${listing(cited.first_line - cited.before.length, cited.before, cited.text.split('\n').map(marked), cited.after)}
  </figure>`;
}

export function sourceLink(url: string, text: string): Html {
  const address = webAddressOf(url);
  return address ? html`<a href="${address}" rel="noreferrer">${text}</a>` : html`<code>${text}</code>`;
}

function part(one: Part, index: number, { rule, score, sample }: RuleView): Html {
  const judged = score && own(score.per_pattern, String(index));
  const notes = [
    sample && plural(own(sample.population.hits_per_pattern, String(index)) ?? 0, 'hit'),
    judged && `${judged.true_positive} true of ${judged.judged} judged`,
    listSome(one.pattern.target_tools ?? one.pattern.target_extensions ?? one.pattern.files ?? [], 12),
    ...(one.notes ?? []),
  ];
  return html`<figure>
    <figcaption>${one.reason || `${chooseKind(rule).field}[${index}]`}</figcaption>
    <pre class="plain">${one.text}</pre>
    ${listRewrites(rule)[index] && html`<pre class="plain">→ ${one.rewrite?.text}</pre>`}
    <p class="quiet">${notes.filter(Boolean).join(' · ')}</p>
  </figure>`;
}

function revisions({ revisions: all }: RuleView): Content {
  const items = all.toReversed().map(
    ({ revision, at, patterns, status }) => html`<figure>
      <figcaption><b>Revision ${revision}</b><span class="quiet">${at}</span><span class="tag">${status ?? 'not scored'}</span></figcaption>
      ${patterns.map((text) => html`<pre class="plain">${text}</pre>`)}
    </figure>`,
  );
  return all.length > 1 && html`<section><h3>Revisions</h3>${items}</section>`;
}
