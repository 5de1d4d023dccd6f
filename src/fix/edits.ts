import type { Editable, Fixer, TextEdit } from '../languages/fixer.js';
import { ImportPlanner } from './imports.js';
import type { Rewrite } from './rewrites.js';

export interface EditPlan<One> {
  /** In the order of the text. None overlaps another. */
  edits: TextEdit[];
  fixed: One[];
  /** Those that stay, each with the end of a sentence that says why. */
  left: Map<One, string>;
}

/** Joins the rewrites of a file, of whatever kind, with the imports that they call for. A string says why there is none. */
export function planRewrites<Key>(
  file: Editable,
  fixer: Fixer,
  all: ReadonlyMap<Key, Rewrite | string>,
): EditPlan<Key> {
  const left = new Map<Key, string>();
  const rewrites = new Map<Key, Rewrite>();
  for (const [key, one] of all) {
    if (typeof one === 'string') left.set(key, one);
    else rewrites.set(key, one);
  }
  // A rewrite that fails keeps its imports and their names, which bears on the others. So they are planned again.
  for (;;) {
    const { edits, failed } = attempt(file, fixer, rewrites);
    if (failed.size === 0) return { edits, fixed: [...rewrites.keys()], left };
    for (const [key, why] of failed) {
      left.set(key, why);
      rewrites.delete(key);
    }
  }
}

function attempt<Key>(file: Editable, fixer: Fixer, rewrites: ReadonlyMap<Key, Rewrite>) {
  const imports = new ImportPlanner(file, fixer, [...rewrites.values()]);
  const failed = new Map<Key, string>();
  const owned: { edit: TextEdit; key?: Key }[] = [];
  for (const [key, { needs = [], edits, retires }] of rewrites) {
    const spellings = needs.flatMap((need) => imports.spellingOf(need) ?? []);
    const hidden = needs.find((need) => imports.spellingOf(need) === undefined);
    if (hidden) failed.set(key, `cannot be given the name ${hidden.route.names[0]}, which means something else there`);
    else if (retires && !imports.drops(retires.binding)) failed.set(key, retires.whyKept);
    else for (const edit of edits?.(spellings) ?? []) owned.push({ edit, key });
  }
  const ofImports = failed.size === 0 ? imports.edits() : [];
  // Only a rewrite that bears on an import can be the cause. Those that wait for a repointed import have no edits.
  if (!ofImports)
    for (const [key, { needs = [], releases = [], edits }] of rewrites)
      if (!edits || needs.length + releases.length > 0) failed.set(key, 'needs an import that cannot be placed');
  for (const edit of ofImports ?? []) owned.push({ edit });

  const isInsertion = ({ start, end }: TextEdit) => Number(start === end);
  owned.sort(({ edit: a }, { edit: b }) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end);
  const kept: typeof owned = [];
  for (const one of owned) {
    const outer = kept.at(-1);
    const key = one.key ?? outer?.key;
    if (!outer || outer.edit.end <= one.edit.start || key === undefined) kept.push(one);
    else if (!rewrites.get(key)?.yields || one.edit.end > outer.edit.end) failed.set(key, 'overlaps another edit');
  }
  return { edits: kept.map(({ edit }) => edit), failed };
}
