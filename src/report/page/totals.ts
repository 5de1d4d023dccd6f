import { pluralEntries, totalsOf } from '../../core/evidence/coverage-text.js';
import type { Warning } from '../../core/problems.js';
import { plural, withCommas } from '../../core/text.js';
import { chooseNextStep } from '../next-steps.js';
import { needsPerson, type ReportView } from '../view.js';
import { type Content, type Html, html } from './html.js';

/** How much is to change, and the command to run next. Without a plan, why that is not known. */
export function totals(view: ReportView): Html {
  const { plan, noPlan, rules, coverage } = view;
  if (!plan)
    return html`<div id="plan" class="callout overridden">
      <p><b>Only samples are shown:</b> ${noPlan?.because}. The counts are from when the samples were drawn, and other files than those on this page may be affected.</p>
      ${causes(noPlan?.problems ?? [])}
    </div>${nextStep(view)}`;
  const { findings, files, lines, possible } = plan.total;
  const tile = (name: string, count: number, words: string, target?: string) => {
    const content = html`<b data-total="${name}">${withCommas(count)}</b><span>${words}</span>`;
    const kind = count === 0 && html` class="none"`;
    return target ? html`<a href="#${target}"${kind}>${content}</a>` : html`<div${kind}>${content}</div>`;
  };
  const doubt = plan.gaps.length > 0 ? ' (incomplete)' : '';
  const withheld = rules.filter(needsPerson).length;
  const { unread } = totalsOf(coverage ?? []);
  const noun = (count: number) => (count === 1 ? 'line' : 'lines');
  const merged = findings > lines.total;
  return html`<section id="plan">
    ${plan.gaps.length > 0 && html`<div class="callout blocked"><p><b>The check is incomplete,</b> so these totals may be wrong, and files may be missing.</p>${causes(plan.gaps)}</div>`}
    ${withheld > 0 && html`<p class="callout overridden">These totals lack the uses of <a href="#rules">${plural(withheld, 'withheld rule')}</a>, for which check reports no findings.</p>`}
    ${unread > 0 && html`<p class="callout overridden">There may be more to change than the rules know of: <a href="#left-out">${pluralEntries(unread)} of the source</a> ${unread === 1 ? 'is' : 'are'} unread.</p>`}
    <div class="totals">
      ${tile('breaks', lines.breaks, `${lines.breaks === 1 ? 'line breaks' : 'lines break'}${doubt}`, 'rules')}
      ${tile('deprecated', lines.deprecated, `only deprecated${doubt}`)}
      ${lines.other > 0 && tile('other', lines.other, `other ${noun(lines.other)} to edit${doubt}`)}
      ${tile('fix', lines.fix, 'with a safe fix')}
      ${tile('unsafe_fix', lines.unsafe_fix, 'with an unsafe fix')}
      ${tile('by_hand', lines.by_hand, 'to mend by hand')}
      ${tile('possible', possible, possible === 1 ? 'possible use' : 'possible uses')}
    </div>
    <p class="quiet">${plural(lines.total, 'line')} to edit, in ${files > 0 ? html`<a href="#files">${plural(files, 'file')}</a>` : 'no file'} of ${withCommas(plan.filesScanned)}.${merged && ` check counts ${plural(findings, 'finding')}: some share a line, or are mended with their import.`}</p>
    ${nextStep(view)}
    ${plan.ignored > 0 && html`<p class="quiet">Not counted: ${plural(plan.ignored, 'use')} that a comment or the compiler's own rules excuse.</p>`}
  </section>`;
}

function nextStep(view: ReportView): Content {
  const step = chooseNextStep(view);
  const hint = step?.command.includes(' --fix') && ' To see the edits first, write --diff in place of --fix.';
  return (
    step &&
    html`<div id="next" class="callout"><p><b>Next,</b> ${step.purpose}:</p><p><code>${step.command}</code></p>
      <p class="quiet">Run it in the folder where this report was made.${hint}</p>
    </div>`
  );
}

const MOST_CAUSES = 5;

function causes(problems: readonly Warning[]): Content {
  return [
    problems.slice(0, MOST_CAUSES).map(({ code, message }) => html`<p><code>${code}</code> ${message}</p>`),
    problems.length > MOST_CAUSES &&
      html`<p>And ${withCommas(problems.length - MOST_CAUSES)} more, under Warnings.</p>`,
  ];
}
