import type { Row, Table } from '../../sources/tables.js';
import { type EntryList, linesOf } from './entry-list.js';
import { isLabel, type Lead, namesUnder } from './leads.js';
import { isStruckOut, type Masks } from './masking.js';
import { type OpenEntry, REASONS } from './open-entry.js';
import { fateOf, isMarked, type Preamble, under } from './preamble.js';
import { fateIn, isPassed, kindIn, ONLY_NAMES, REVOKED } from './words.js';

/** The column of a table that holds what is retired, and what its header says of the names in it. */
interface OldColumn {
  column: number;
  lead: Lead;
}

const OLD = /\b(?:removed|deprecated|expired|old|before|previous(?:ly)?|legacy|former|obsolete|renamed|from)\b/gi;
const NEW = /\b(?:new|after|now|to|replacements?|instead|alternatives?|use)\b/i;
const LIMITS_ROW = /^(?:only|when|if|unchanged|no change|same)\b/i;

export function oldColumnOf({ header: row }: Table, masks: Masks): OldColumn | undefined {
  const header = cellsOf(row, masks);
  const [first, second] = header.map((cell) => /^(?:[A-Za-z.]+ )?[<≤]? ?v?(\d+(?:\.\d+)?)(?:\.x)?$/i.exec(cell)?.[1]);
  if (first && second && first.localeCompare(second, 'en', { numeric: true }) < 0)
    return { column: 0, lead: { says: 'names' } };
  const column = header.findIndex((cell) => cell.search(OLD) >= 0 && !/\b(?:in|since|version|release)\W*$/i.test(cell));
  const cell = header[column];
  const fate = fateIn(cell ?? '');
  if (cell === undefined || (!fate && !header.some((other) => NEW.test(other)))) return undefined;
  const rest = cell.replace(OLD, '').replace(/\b(?:import|path|location)s?\b/gi, '');
  const lead = isLabel(rest) ? namesUnder(rest, masks) : undefined;
  return { column, lead: lead?.says === 'names' ? { ...lead, fate } : { says: 'unclear', retires: !!fate } };
}

/** Each row of a table of retired names is an entry. Any other table is at most one. `leadIn` is the text above it. */
export function readTable(table: Table, leadIn: string, preamble: Preamble, entries: EntryList, host?: OpenEntry) {
  const { masks } = entries;
  const old = oldColumnOf(table, masks) ?? firstColumnOf(table, preamble, masks);
  const rows = table.rows.map((row) => ({ row, cells: cellsOf(row, masks, old?.column) }));
  const saysRetired = old?.lead.says === 'names' ? !!old.lead.fate : old?.lead.says === 'unclear' && old.lead.retires;
  const hasNames =
    old && rows.some(({ cells }) => masks.namesIn(cells[old.column]).some(({ path }) => path.length > 0));
  if (!old || !hasNames || !(saysRetired || isMarked(preamble))) {
    const texts = rows.map(({ cells }) => cells.join('; '));
    const isEntry =
      !host && (preamble.isListed || saysRetired || texts.some((text) => entries.marksChange(text, preamble)));
    const entry = isEntry ? entries.open(linesOf(table), preamble) : host;
    if (entry && (isEntry || saysRetired)) entry.unread ??= 'It holds a table that was not understood.';
    for (const text of texts) entry?.read(text, preamble);
    return;
  }

  const ofRows = preambleOfRows(table, old.lead, leadIn, preamble);
  for (const { row, cells } of rows) {
    const [cell = '', isStruck] = [cells[old.column], isStruckOut(row.cells[old.column] ?? '')];
    if (cell === '' && !isStruck) continue;
    const entry = entries.open(linesOf(row), ofRows, host);
    if (isStruck) entry.setAside = REASONS.struckOut;
    entry.read(cell, ofRows, true);
    const others = cells.filter((_, column) => column !== old.column);
    entry.note(others.join());
    entry.cells = row.cells.flatMap((text, column) =>
      column === old.column ? [] : { text, header: table.header?.cells[column] ?? '' },
    );
    // Where nothing else says what became of a name, only a new name beside it does.
    const hasFate = saysRetired || fateOf(preamble) || others.some((other) => ONLY_NAMES.test(other));
    if (!hasFate || others.some((other) => REVOKED.test(other) || LIMITS_ROW.test(other)))
      entry.withdraw('Another column shows that the name is not simply retired.');
  }
}

/** In a list of what is retired, a first column that is headed "Name" or "Function" holds it. */
function firstColumnOf({ header }: Table, preamble: Preamble, masks: Masks): OldColumn | undefined {
  const [cell = ''] = cellsOf(header, masks);
  const isRetired = preamble.isListed && preamble.lead.says === 'names' && fateOf(preamble) !== undefined;
  return isRetired && isLabel(cell) ? { column: 0, lead: namesUnder(cell, masks) } : undefined;
}

/** The header says what the names are, unless the words above the table speak of arguments. */
function preambleOfRows(table: Table, header: Lead, leadIn: string, preamble: Preamble): Preamble {
  const stillHolds = preamble.lead.says === 'names' || preamble.lead.says === 'sentence' || isPassed(kindIn(leadIn));
  const above: Lead = stillHolds ? preamble.lead : { says: 'names' };
  let lead: Lead = { says: 'unclear', retires: false };
  if (header.says === 'names' && above.says === 'names') {
    const kind = header.kind === 'api' ? (above.kind ?? 'api') : header.kind;
    lead = { ...header, fate: header.fate ?? fateOf(preamble) ?? 'renamed', kind };
  }
  return { ...under({ ...preamble, lead: above }, lead, linesOf(table.header ?? table)), isListed: true };
}

/** In the column `ofNames`, a plain word is a name too. */
function cellsOf(row: Row | undefined, masks: Masks, ofNames?: number): string[] {
  if (!row) return [];
  return row.cells.map((cell, column) => {
    const plain = cell.replaceAll('\\_', '_');
    const isName = column === ofNames && /^[A-Za-z_][\w.]*(?:\(\))?$/.test(plain);
    return masks.mask(isName ? `\`${plain}\`` : cell, linesOf(row));
  });
}
