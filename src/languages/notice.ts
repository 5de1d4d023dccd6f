import type { LineRange } from '../core/evidence/citation.js';
import type { RejectedCandidate } from '../core/evidence/evidence-map.js';
import type { Source } from '../core/evidence/source.js';
import type { ApiSymbol, Pattern } from '../core/rules/rule.js';

/** A place in a source whose structure says that some APIs are deprecated or removed. */
export interface Notice {
  source: Source;
  /** What the rule cites. */
  ranges: LineRange[];
  /** All the lines that this notice accounts for. */
  read: LineRange[];
  quote: string;
  apis: NamedApi[];
  removed: boolean;
}

export interface NamedApi {
  symbol: ApiSymbol;
  /** Further signatures of the same member. */
  overloads?: ApiSymbol[];
  /** What code is likely to call the module, if the source shows that. */
  localName?: string | undefined;
  /** It exists only in TypeScript. */
  isType?: boolean | undefined;
}

/** Patterns for the ways in which code reaches an API, with lines that they must and must not match. */
export interface Spelled {
  patterns: Pattern[];
  match: string[];
  no_match: string[];
}

export interface Reading {
  notices: Notice[];
  rejected: RejectedCandidate[];
}
