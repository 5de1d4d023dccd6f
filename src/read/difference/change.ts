import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ApiItem } from '../../languages/package-api.js';

/** A name of the old version, and what stands in its place in the new one. */
export interface Pairing {
  old: ApiItem;
  /** Undefined if the new version does not declare it. */
  fresh: ApiItem | undefined;
  /** The new version's counterpart of what it is a part of. */
  owner: ApiItem | undefined;
  /** It is private, or is a part of something that is. */
  isPrivate: boolean;
}

export interface ChangedName extends Pairing {
  /** How a rule names it. */
  symbols: ApiSymbol[];
}

/** One declaration that code can no longer use as it did. */
export interface Change {
  /** `changed` is about the form of its calls, and `retyped` only about its types. */
  fate: 'removed' | 'deprecated' | 'changed' | 'retyped';
  /** Each name of it that has this fate. */
  names: [ChangedName, ...ChangedName[]];
  /** Where the new version has a removed name now. */
  home?: ApiItem | undefined;
  /** It is a member of a type that is gone, and no function that stays took or gave it. */
  goesWithType?: boolean;
}

/** The names of one declaration that has stayed. */
export type Staying = [Pairing, ...Pairing[]];

/** Without the names that get no symbol. */
export function withSymbols<Name extends Pairing>(
  change: Omit<Change, 'names'> & { names: Name[] },
  symbolsOf: (name: Name) => ApiSymbol[],
): Change | [] {
  const [first, ...others] = change.names
    .map((name) => ({ ...name, symbols: symbolsOf(name) }))
    .filter(({ symbols }) => symbols.length > 0);
  return first ? { ...change, names: [first, ...others] } : [];
}

/** Nothing if no rule can name it. */
export function toChange(fate: Change['fate'], names: Staying): Change | [] {
  return withSymbols({ fate, names }, ({ old }) => old.symbols);
}
