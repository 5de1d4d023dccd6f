import type { Binding, Route, TextEdit } from '../languages/fixer.js';

/**
 * One change to a file's code. It edits no import itself: it says which names it needs and which it no longer uses,
 * and the imports are planned for all the rewrites of a file together.
 */
export interface Rewrite {
  needs?: readonly Need[];
  /** `spellings` has, for each of the `needs`, what to write for it. */
  edits?(spellings: readonly string[]): TextEdit[];
  releases?: readonly Release[];
  /** This import keeps its local name, and imports that name in place of its own. */
  repoints?: { binding: Binding; module: string; name: string };
  /** The rewrite has done its work only if this import goes. `whyKept` ends the sentence that is said otherwise. */
  retires?: { binding: Binding; whyKept: string };
  /** Its edits are needless where another edit replaces the text around them. */
  yields?: boolean;
}

/** An API that the new code names. `Fixer.routeOf` gives the route of a symbol. */
export interface Need {
  route: Route;
  /** The offset of a name in the code that is replaced. The spelling must hold there. */
  at: number;
  /** The import that the old code relied on. A new import goes beside it, and so holds wherever that one does. */
  beside?: Binding | undefined;
}

/** A variable that the edits remove. An import goes when all its references have gone. */
export interface Release {
  at: number;
  binding: Binding | undefined;
}

/** The names of a module's path and of the members below it, so that two ways to write one route compare equal. */
export function toDotted({ module, names }: Pick<Route, 'module' | 'names'>): string {
  const parts = [...module.replace(/^node:/, '').split(/[./]/), ...names];
  return parts.filter((part) => part !== 'default' && part !== '*').join('.');
}
