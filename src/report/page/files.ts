import { describeFolded, groupEditsByLine } from '../../check/index.js';
import { groupBy } from '../../core/maps.js';
import { withCommas } from '../../core/text.js';
import { split, type Use, type Work } from '../counted-plan.js';
import { adviceOf, type ReportView, type RuleView } from '../view.js';
import { withoutMarkup } from './advice.js';
import { allowanceOf } from './allowance.js';
import { countCell } from './cells.js';
import { type Content, type Html, html } from './html.js';

const MOST_LINES_ON_A_PAGE = 10_000;

/** Every affected file. However many there are, none is left out, nor any of its counts. */
export function files({ plan, rules }: ReportView): Content {
  if (!plan?.byFile.size) return undefined;
  const all = [...plan.byFile];
  const ruleOf = new Map(rules.map((one) => [one.rule.id, one]));
  const allowance = allowanceOf(
    all.map(([, { uses }]) => uses.filter(standsAlone).length),
    MOST_LINES_ON_A_PAGE,
  );
  const onlyPossible = all.length - plan.total.files;
  return html`<section id="files" tabindex="-1">
    <h2>Files</h2>
    <p class="quiet">Every file with lines to edit, the most first${onlyPossible > 0 && `, and then ${withCommas(onlyPossible)} with possible uses only`}.${plan.total.possible > 0 && ' A possible use is one that nothing vouches for; it fails no check.'}</p>
    <p id="narrowed" hidden><span></span> <button type="reset" form="filters">Show all files</button></p>
    <div class="list">
      <div class="row head"><span class="title">File, and its lines by rule</span>${['Lines', 'Fixable', 'Possible'].map((title) => html`<span class="number">${title}</span>`)}</div>
      ${all.map(([file, work]) => fileRow(file, work, ruleOf, allowance))}
    </div>
  </section>`;
}

function standsAlone({ import_line }: Use): boolean {
  return import_line === undefined;
}

/** Its lines wait in `noscript`, as a rule's evidence does. */
function fileRow(file: string, work: Work, ruleOf: ReadonlyMap<string, RuleView>, allowance: number): Html {
  const listed = work.uses.filter(standsAlone);
  const shown = { ...work, uses: listed.slice(0, allowance) };
  const more = listed.length - allowance;
  const folded = groupBy(work.uses, ({ import_line, rule_id }) => `${import_line} ${rule_id}`);
  const cards = [...split(shown, 'rule_id')].flatMap(([id, own]) =>
    [...split(own, 'advice').values()].map((same) => {
      const rule = ruleOf.get(id);
      return usesCard(id, rule && adviceOf(rule, same), same.uses, folded);
    }),
  );
  return html`<details class="file" data-file="${file}">
    <summary class="row">
      <span class="title"><code>${file}</code><span class="by-rule">${ruleCounts(work)}</span></span>
      ${countCell('lines', work.lines.total)}${countCell('fixable', work.lines.fix)}${countCell('possible', work.possible)}
    </summary>
    <div class="body"><noscript>
      ${cards}
      ${more > 0 && html`<p class="quiet">And ${withCommas(more)} more in this file, which check lists.</p>`}
    </noscript></div>
  </details>`;
}

/** Rules may share a line, so each names its lines, and those that `--fix` leaves. The filters count them anew from that. */
function ruleCounts(work: Work): Content {
  const onLines = groupEditsByLine(work.uses.filter(({ isPossible }) => !isPossible));
  const edits = groupBy(
    onLines.flatMap((uses, index) => uses.map((use) => ({ use, index }))),
    ({ use }) => use.rule_id,
  );
  return [...split(work, 'rule_id')].map(([id, { lines, possible }]) => {
    const own = [...(edits.get(id) ?? [])];
    const isMended = ({ use, index }: (typeof own)[number]) =>
      use.isFixable || (use.isQualifier && onLines[index]?.some(({ isFixable }) => isFixable));
    const list = (some: typeof own) => some.map(({ index }) => index).join(' ');
    return html`<span data-rule="${id}" data-lines="${list(own)}" data-left="${list(own.filter((one) => !isMended(one)))}" data-possible="${possible}">${id}${lines.total > 0 && html` <b>${withCommas(lines.total)}</b>`}${possible > 0 && ` (${withCommas(possible)} possible)`}</span>`;
  });
}

function usesCard(
  id: string,
  advice: string | undefined,
  uses: readonly Use[],
  folded: ReadonlyMap<string, Use[]>,
): Html {
  const line = (use: Use) => {
    const mended = folded.get(`${use.line} ${id}`);
    const notes = [use.cell && `cell ${use.cell}`, noteOn(use), mended && describeFolded(mended)];
    return html`${use.text.trim()}${notes.map((note) => note && html` <i class="tag">${note}</i>`)}`;
  };
  return html`<figure data-rule="${id}">
    <figcaption><a href="#rule-${id}">${id}</a>${advice && html`<span class="advice">${withoutMarkup(advice)}</span>`}</figcaption>
    <pre>${uses.map((use) => html`<span class="use" data-n="${use.line}">${line(use)}</span>`)}</pre>
  </figure>`;
}

function noteOn({ isPossible, isFixable, hasUnsafeFix, notFixed, basis }: Use): string | undefined {
  if (isPossible) return 'possible';
  if (isFixable) return 'fixable';
  if (hasUnsafeFix) return 'unsafe fix';
  if (basis === 'pattern') return 'by pattern';
  return notFixed && `not fixed: ${notFixed}`;
}
