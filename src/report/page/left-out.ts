import { formatRange } from '../../core/evidence/citation.js';
import { describeCoverage, shareRead } from '../../core/evidence/coverage-text.js';
import type { Entry } from '../../core/evidence/entry.js';
import { listSome, plural, withCommas } from '../../core/text.js';
import { listWaysToRead } from '../next-steps.js';
import { leftOutPhrases, type ReportView, type Skipped, type SourceView, unreadLinesOf } from '../view.js';
import { withoutMarkup } from './advice.js';
import { commandList } from './cells.js';
import { type Content, type Html, html } from './html.js';
import { sourceLink } from './rule-row.js';

/** What the rules say nothing about. */
export function leftOut(view: ReportView): Html {
  const { sources, coverage = [], skipped, unreadFiles, plan } = view;
  const headings = coverage
    .flatMap(({ source_label, headings }) => headings.map((counts) => ({ source_label, ...counts })))
    .sort((a, b) => b.unread - a.unread)
    .map((one) => [one.heading, withNote(shareRead(one), `${withCommas(one.set_aside)} set aside`), one.source_label]);
  const entries = (wanted: Entry['outcome']) =>
    sources
      .flatMap((source) => source.entries.filter(({ outcome }) => outcome === wanted))
      .map(({ words, reason = '', read_by, source_label, lines }) => [
        quoted(words),
        withNote(withoutMarkup(reason), read_by),
        `${source_label}:${formatRange(lines)}`,
      ]);
  const unreadLines = sources.flatMap(({ source_label, unread_lines, unreadWords }) =>
    unread_lines
      .slice(0, unreadWords.length)
      .map((range, index) => [quoted(unreadWords[index]), `${source_label}:${formatRange(range)}`]),
  );
  const summary = [
    coverage.length > 0 && describeCoverage(coverage).summary,
    leftOutPhrases(view).length > 0 && `Left out: ${leftOutPhrases(view).join(', ')}.`,
  ].filter(Boolean);
  const candidates = sources
    .flatMap(({ rejected_candidates }) => rejected_candidates)
    .map(({ suspected_change, reason, source_label, line }) => [
      suspected_change,
      reason,
      `${source_label}${line ? `:${line}` : ''}`,
    ]);
  const scanRows = [
    ...skipped.map(skippedRow),
    ...unreadFiles.map((message) => ['not read', message]),
    ...(plan?.unsupportedFiles.length ? [['in a language that cannot be read', pathList(plan.unsupportedFiles)]] : []),
  ];
  return html`<section id="left-out">
    <h2>Skipped and left unread</h2>
    <p class="quiet">${summary.join(' ') || 'Nothing was left out.'} Precision says how often a hit is true, not how much the rules find.</p>
    ${entries('unread').length > 0 && waysToRead(view)}
    ${fold('Unread entries', ['Entry', 'Why', 'Where'], entries('unread'), { isWordy: true, isOpen: true })}
    ${fold('Sources', ['Source', 'Rules', 'Lines left unread'], sources.map(sourceRow), { isOpen: sources.some(({ error }) => error) })}
    ${fold('Entries by heading', ['Heading', 'Read', 'Source'], headings)}
    ${fold('Unread lines', ['Words', 'Where'], unreadLines, { isWordy: true, isOpen: true })}
    ${fold('Entries that were set aside', ['Entry', 'Why', 'Where'], entries('set_aside'), { isWordy: true })}
    ${fold('Candidates that did not become rules', ['Candidate', 'Why not', 'Where'], candidates)}
    ${fold('Code that was not scanned', ['Reason', 'What'], scanRows, { isOpen: true })}
  </section>`;
}

function waysToRead(view: ReportView): Html {
  return html`<div id="ways-to-read" class="callout overridden">
    <p><b>No rule covers the unread entries,</b> so check will not find their uses. Read them below and search your code yourself, or have rules made from them.</p>
    ${view.next ? html`<p>${view.next}</p>` : commandList(listWaysToRead(view))}
  </div>`;
}

function quoted(words: string | undefined): Html {
  return words === undefined
    ? html`<span class="quiet">The text of its source is not in the run.</span>`
    : html`<span class="words">${words}</span>`;
}

function skippedRow({ reason, count, paths }: Skipped): Content[] {
  const unnamed =
    paths.length < count && html` <span class="quiet">(${paths.length > 0 ? 'not all are' : 'not'} named here)</span>`;
  return [reason.replaceAll('_', ' '), html`${plural(count, 'path')}${unnamed}${pathList(paths)}`];
}

const MOST_PATHS = 2000;

function pathList(paths: readonly string[]): Content {
  const more = paths.length - MOST_PATHS;
  const list = html`<ul class="paths">${paths.slice(0, MOST_PATHS).map((path) => html`<li><code>${path}</code></li>`)}${more > 0 && html`<li>and ${withCommas(more)} more</li>`}</ul>`;
  return paths.length > OPEN_UP_TO
    ? html`<details><summary>Show them</summary>${list}</details>`
    : paths.length > 0 && list;
}

function sourceRow(source: SourceView): Content[] {
  const unread = unreadLinesOf(source);
  const ranges = withNote(withCommas(unread), listSome(source.unread_lines.map(formatRange), 40));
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

function withNote(text: Content, note: string): Html {
  return html`${text} <span class="quiet">(${note})</span>`;
}

const OPEN_UP_TO = 8;

const MOST_OPEN_ROWS = 40;

/** `isOpen` is for what the reader has to act on. The rest is only a record. */
function fold(
  title: string,
  header: readonly string[],
  rows: readonly Content[][],
  { isWordy = false, isOpen = false } = {},
): Content {
  return (
    rows.length > 0 &&
    html`<details class="fold${isWordy && ' wordy'}"${isOpen && rows.length <= MOST_OPEN_ROWS && html` open`}>
      <summary>${title} <b>${withCommas(rows.length)}</b></summary>
      <table>
        <thead><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
        <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
      </table>
    </details>`
  );
}
