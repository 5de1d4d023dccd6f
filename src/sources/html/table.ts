import { select } from './dom.js';

const WIDEST_SPAN = 50;

/** A Markdown table in which a cell that spans rows is repeated, so that each row can be cited alone. */
export function tableToMarkdown(table: Element, contentOf: (cell: Element) => string): string {
  const own = (selector: string) => select(table, selector).filter((element) => element.closest('table') === table);
  const caption = own('caption').map(contentOf);
  const rows = own('tr').map((row) => Array.from(row.children));
  // A table that lays out a page, or numbers the lines of a listing, would flatten what it holds.
  const isLayout = table.querySelector('table, h1, h2, h3') || (rows.length === 1 && table.querySelector('pre'));
  if (isLayout) return [...caption, ...rows.flat().map(contentOf)].filter(Boolean).join('\n\n');

  const grid: string[][] = rows.map(() => []);
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left] !== undefined) left++;
      const span = (name: string) => Number.parseInt(cell.getAttribute(name) ?? '1', 10);
      const width = Math.min(Math.max(span('colspan') || 1, 1), WIDEST_SPAN);
      const height = span('rowspan') === 0 ? rows.length : Math.max(span('rowspan') || 1, 1);
      const text = contentOf(cell)
        .replace(/\s*\n\s*/g, ' <br> ')
        .replaceAll('|', '\\|');
      for (const row of grid.slice(top, top + height)) {
        for (let column = 0; column < width; column++) row[left + column] = column === 0 ? text : '';
      }
      left += width;
    }
  }
  const columns = grid.reduce((most, row) => Math.max(most, row.length), 0);
  const line = (cells: readonly string[]) =>
    `| ${Array.from({ length: columns }, (_, index) => cells[index] ?? '').join(' | ')} |`;
  const header = rows[0]?.every((cell) => cell.nodeName === 'TH') ? (grid.shift() ?? []) : [];
  return [...caption, [header, Array<string>(columns).fill('---'), ...grid].map(line).join('\n')].join('\n\n');
}
