import { CodeFiles } from '../../languages/code-files.js';
import type { PackageApi } from '../../languages/package-api.js';
import { LANGUAGES } from '../../languages/table.js';
import type { Tree } from '../../scan/walk.js';
import type { Versions } from '../../sources/packages/package-set.js';
import { findBrokenCalls, listNewKeys } from './broken-calls.js';
import { type Change, type ChangedName, toChange } from './change.js';
import { Comparison, type OnVisit } from './compare.js';
import { findRetyped } from './retyped.js';
import { AskedSpellings, type Spelling, toNameSpellings, toPublicSpelling, toSpelling } from './spelling.js';
import { findOmission, findSuccessor, type NewNames } from './successors.js';
import { type DescribedChange, writeDifference, writeDoubts, writeGaps } from './text.js';

/** Lends `work` the APIs of both versions, and the files of `tree` that are in their language. */
export async function withApis<Value>(
  versions: Versions,
  tree: Tree,
  work: (old: PackageApi, fresh: PackageApi, files: CodeFiles) => Value,
): Promise<Value> {
  const row = LANGUAGES.find(({ names }) => names.includes(versions.language));
  const readApi = await row?.loadApiReader?.();
  if (!row || !readApi) throw new Error(`no reader of APIs for ${versions.language}`);
  const files = new CodeFiles(tree, row.extensions);
  const opened = await Promise.allSettled([
    readApi(versions.old, files, versions.new),
    readApi(versions.new, files, versions.old),
  ]);
  try {
    const [old, fresh] = opened.map((one) => {
      if (one.status === 'rejected') throw one.reason;
      return one.value;
    });
    if (!old || !fresh) throw new Error('a version was not read');
    return work(old, fresh, files);
  } finally {
    for (const one of opened) if (one.status === 'fulfilled') one.value.close();
  }
}

export interface Difference {
  /** It says what the new version has lost or deprecated. */
  text: string;
  /** How code would reach each name whose entry depends on that, and whether the workspace does. */
  spellings: Spelling[];
  spelled: boolean[];
}

/** `tree` decides which private names, changes of types and newly required options are worth an entry. */
export function produceDifference(
  versions: Versions,
  title: string,
  tree: Tree,
  onVisit: OnVisit,
): Promise<Difference> {
  return withApis(versions, tree, (old, fresh, files) => {
    const workspace = new AskedSpellings(files);
    const { changes, staying, unknown, newNames } = new Comparison(old.modules(), fresh, onVisit);
    const declared = changes.map(withoutInherited);
    const hidden = declared.flatMap(({ names }) => names.filter(({ isPrivate }) => isPrivate));
    const listed = withoutUnspelled(
      declared,
      workspace.select(hidden, ({ old }) => [toSpelling(old)]),
    );
    const retyped = findRetyped(staying.values());
    const used = workspace.select([...listed.filter(({ fate }) => fate === 'changed'), ...retyped], ({ names }) =>
      names.flatMap(({ symbols }) => symbols.map(toPublicSpelling)),
    );
    const callable = [...staying.values()].filter(([{ old }]) => old.links?.().has('parameters'));
    const demanding = [...workspace.select(callable, (names) => names.flatMap(toNameSpellings))]
      .filter(([{ old }]) => listNewKeys(old, newNames.heirsTo(old.identity)).length > 0)
      .flatMap((names) => toChange('changed', names));
    const described = [
      ...listed.map((change) => describe(change, used.has(change), newNames)),
      ...[...demanding, ...retyped.filter((one) => used.has(one))].map((change) => describe(change, true, newNames)),
    ];
    const doubtful = workspace.select(unknown, (item) =>
      item.symbols.map((symbol) => ({ ...toSpelling(item), ...toPublicSpelling(symbol) })),
    );
    const notes = [
      ...writeDoubts([...doubtful].flatMap(({ symbols }) => symbols)),
      ...writeGaps([old, fresh].flatMap(({ gaps = [] }) => gaps)),
      ...new Set([...old.limits, ...fresh.limits]),
      'Left out: the private names and inner files that the workspace does not spell.',
    ];
    const { spellings, spelled } = workspace;
    return { text: writeDifference(title, notes, described), spellings, spelled };
  });
}

function describe(change: Change, isSpelled: boolean, newNames: NewNames): DescribedChange {
  const [{ old, fresh }] = change.names;
  if (change.fate === 'retyped') return { ...change, isSpelled };
  if (change.fate === 'changed') {
    const heirs = newNames.heirsTo(old.identity);
    const keys = isSpelled ? listNewKeys(old, heirs) : [];
    const forms = findBrokenCalls(old, heirs);
    const breaks = keys.length > 0 ? { ...forms, keys } : forms;
    const omissions = breaks?.missing?.flatMap(({ name }) => findOmission(old, name, newNames));
    return { ...change, isSpelled, breaks, omissions };
  }
  const words = (fresh ?? old).deprecation();
  return { ...change, words, successor: findSuccessor(change, words, newNames) };
}

/** Where a declaration itself has the change, the types that inherit it need not be named. */
function withoutInherited(change: Change): Change {
  const [first, ...others] = change.names.filter(({ old }) => !old.isInherited);
  const coversAll = first && (!first.isPrivate || change.names.every(({ isPrivate }) => isPrivate));
  return coversAll ? { ...change, names: [first, ...others] } : change;
}

function withoutUnspelled(changes: readonly Change[], spelled: ReadonlySet<ChangedName>): Change[] {
  return changes.flatMap((change): Change | [] => {
    const open = change.names.filter(({ isPrivate }) => !isPrivate);
    const [first, ...others] = [...open, ...change.names.filter((name) => spelled.has(name))];
    return first ? { ...change, names: [first, ...others] } : [];
  });
}
