import { formatRange } from '../../core/evidence/citation.js';
import { listSome, plural, withCommas } from '../../core/text.js';
import { leftOutPhrases, type ReportView, type SourceView, unreadLinesOf } from '../view.js';
import { type Content, type Html, html } from './html.js';
import { sourceLink } from './rule-row.js';

/** What the rules say nothing about. */
export function leftOut(view: ReportView): Html {
  const { sources, skipped, unreadFiles } = view;
  const candidates = sources
    .flatMap(({ rejected_candidates }) => rejected_candidates)
    .map(({ suspected_change, reason, source_label, line }) => [
      suspected_change,
      reason,
      `${source_label}${line ? `:${line}` : ''}`,
    ]);
  const scanRows = [
    ...Object.entries(skipped).map(([reason, count]) => [reason.replaceAll('_', ' '), plural(count, 'path')]),
    ...unreadFiles.map((message) => ['not read', message]),
  ];
  return html`<section id="left-out">
    <h2>Skipped and left unread</h2>
    <p class="quiet">${leftOutPhrases(view).join(', ') || 'Nothing was left out'}. Precision says how often a hit is true, not how much the rules find.</p>
    ${fold('Sources', ['Source', 'Rules', 'Lines left unread'], sources.map(sourceRow))}
    ${fold('Candidates that did not become rules', ['Candidate', 'Why not', 'Where'], candidates)}
    ${fold('Code that was not scanned', ['Reason', 'What'], scanRows)}
  </section>`;
}

function sourceRow(source: SourceView): Content[] {
  const unread = unreadLinesOf(source);
  const ranges = html`${withCommas(unread)} <span class="quiet">(${listSome(source.unread_lines.map(formatRange), 40)})</span>`;
  return [
    sourceLink(source.source_url, source.source_label),
    source.rules,
    source.error === undefined
      ? unread > 0
        ? ranges
        : 'none'
      : html`<b>All: it could not be read.</b> ${source.error}`,
  ];
}

const OPEN_UP_TO = 8;

function fold(title: string, header: readonly string[], rows: readonly Content[][]): Content {
  return (
    rows.length > 0 &&
    html`<details class="fold"${rows.length <= OPEN_UP_TO && html` open`}>
      <summary>${title} <b>${withCommas(rows.length)}</b></summary>
      <table>
        <thead><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
        <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
      </table>
    </details>`
  );
}
