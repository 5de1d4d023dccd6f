import { formatEvidenceRef } from '../../core/evidence/citation.js';
import type { Source } from '../../core/evidence/source.js';
import type { CitedChange } from '../../core/evidence/versions.js';
import { digest } from '../../core/hash.js';
import { oncePer, remember } from '../../core/maps.js';
import { parseJson } from '../../core/parse-json.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { parseShape } from '../../core/shape.js';
import type { ChangedCalls, Notice, ReadEntry } from '../reader.js';
import { toCallShapes, toExample } from './call-shapes.js';
import { ADVICE_START, type ChangeData, changeDataSchema, DATA_START, ENTRY_START } from './text.js';

const NO_RULE =
  'The form of a use does not show whether it breaks, so only a compiler can tell. `check --trial` lists them.';

/** Each change is an entry. Its rule cites the words, and takes its symbols from the line of data below them. */
export function readDifference(source: Source): ReadEntry[] {
  const entries: ReadEntry[] = [];
  let [heading, first] = ['', 0];
  for (const [index, text] of source.lines.entries()) {
    if (text.startsWith('## ')) heading = text.slice('## '.length);
    if (text.startsWith(ENTRY_START)) first = index + 1;
    if (text.startsWith(DATA_START))
      entries.push({ source, heading, lines: [first, index + 1], ...readChange(source, first, index + 1) });
  }
  return entries;
}

const dataIn = oncePer((_lines: Source['lines']) => new Map<number, ChangeData>());

export function readData({ label, lines }: Source, line: number): ChangeData {
  return remember(dataIn(lines), line, () => {
    const where = `line ${line} of "${label}"`;
    const data = parseJson(lines[line - 1]?.slice(DATA_START.length) ?? '', where);
    return parseShape(changeDataSchema, data, 'INPUT_MALFORMED', where);
  });
}

function readChange(
  source: Source,
  first: number,
  last: number,
): Pick<ReadEntry, 'notices' | 'changedCalls' | 'setAside' | 'isOpenToModel'> {
  const [opening = '', before = ''] = [source.lines[first - 1], source.lines[last - 2]];
  const change = readData(source, last);
  const {
    fate,
    usage,
    successor,
    symbols: [symbol, ...others],
  } = change;
  const cited: Pick<Notice, 'ranges' | 'quote'> = {
    ranges: [[first, last - 1]],
    quote: opening.slice(ENTRY_START.length),
  };
  const advice = before.startsWith(ADVICE_START) ? before.slice(ADVICE_START.length) : undefined;
  if (fate === 'changed' || fate === 'retyped') {
    const shapes = toCallShapes(symbol.language, change);
    const entry = { notices: [], isOpenToModel: change.spelled === true };
    if (shapes.length === 0) return { ...entry, setAside: NO_RULE };
    const isType = change.breaks?.type_uses ?? change.breaks?.heirs ?? change.breaks?.methods;
    const symbols: ChangedCalls['symbols'] = isType ? change.symbols : [asCalled(symbol), ...others.map(asCalled)];
    return { ...entry, changedCalls: { ...cited, shapes, symbols, advice, example: toExample(change) } };
  }
  const notice: Notice = {
    fate,
    ...cited,
    apis: [{ symbol, others, successor, isType: usage === 'type', member: usage === 'type' ? undefined : usage }],
  };
  if (advice) notice.advised = { replacement: { advice, ...(successor && { symbol: successor }) }, ranges: [] };
  return { notices: [notice] };
}

const asCalled = (symbol: ApiSymbol): ApiSymbol => ({ ...symbol, kind: 'call' });

/** A name that is retired. */
export interface ListedChange extends Omit<CitedChange, 'symbols_hash'> {
  symbols: ApiSymbol[];
  successor: ApiSymbol | undefined;
  /** The new version does not show whether it is gone. A guide may know better, so this cannot overrule one. */
  isUnknown: boolean;
}

export function listChanges(source: Source): ListedChange[] {
  return readDifference(source).flatMap(({ notices, lines: [, last] }) =>
    notices.flatMap(({ fate, ranges, apis }) =>
      apis.map(({ symbol, others = [], successor }) => ({
        evidence_ref: formatEvidenceRef(source.label, ranges),
        fate: fate === 'removed' ? fate : 'deprecated',
        symbols: [symbol, ...others],
        successor,
        isUnknown: readData(source, last).unknown === true,
      })),
    ),
  );
}

export function citeChange({ evidence_ref, fate, symbols }: ListedChange): CitedChange {
  return { evidence_ref, fate, symbols_hash: digest(symbols) };
}

/** Each change in a few words. Only a changed signature needs its declarations. */
export function tellChanges(source: Source): { text: string; symbols: ApiSymbol[] }[] {
  return readDifference(source).map(({ lines: [first, last] }) => {
    const { fate, symbols, successor } = readData(source, last);
    const [opening = '', ...details] = source.lines.slice(first - 1, last - 1).map((line) => line.trim());
    const advice = successor ? [`Use ${[successor.module, successor.name].filter(Boolean).join('.')}.`] : [];
    return {
      text: [opening.slice(ENTRY_START.length), ...(fate === 'changed' || fate === 'retyped' ? details : advice)].join(
        ' ',
      ),
      symbols,
    };
  });
}
