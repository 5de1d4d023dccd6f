import type { LineRange } from '../core/evidence/citation.js';
import type { Fate } from '../core/evidence/fates.js';
import type { Source } from '../core/evidence/source.js';
import type { ApiSymbol, Replacement } from '../core/rules/rule.js';
import type { ModuleAliases } from '../core/run-config.js';
import type { Shape } from '../detect/shapes/shape.js';
import type { Tree } from '../scan/walk.js';

/** Reads one kind of source without a model. */
export interface Reader {
  claims(source: Source): boolean;
  /** Is given the sources that it claimed, if there are any. Each API's symbol says which language its rule is for. */
  read(sources: readonly Source[], context: ReaderContext, input: ReaderInput): ReadEntry[] | Promise<ReadEntry[]>;
}

/** All sources of the run, and its versions. A version that holds no number sets no limit. */
export interface ReaderInput {
  source_version: string;
  target_version: string;
  sources: readonly Source[];
}

export interface ReaderContext {
  aliases: ModuleAliases;
  workspace(): Tree;
  /** Where a local source lies on this machine. */
  locate(path: string): string;
  progress?(message: string, transient?: boolean): void;
  /** The host applies only patterns, so under its config no rule gets a shape. */
  isHosted?: boolean;
}

export type { Fate };

/** A place in a source that says that some APIs are retired. */
export interface Notice {
  /** What the rule cites. */
  ranges: LineRange[];
  /** Further lines, which show the API's other names. */
  alsoCited?: { source: Source; line: number }[];
  quote: string;
  apis: NamedApi[];
  fate: Fate;
  advised?: CitedReplacement | undefined;
  rewrite?: AdvisedRewrite | undefined;
}

/** Advice that is itself code. The shapes find every use, and rewrite those that the advice covers. */
export interface AdvisedRewrite {
  shapes: Shape[];
  example: { before: string; after: string };
}

/** A place that shows which calls of an API break, while its other calls stay as they are. */
export interface ChangedCalls extends Pick<Notice, 'ranges' | 'quote'> {
  symbols: [ApiSymbol, ...ApiSymbol[]];
  /** Each reason ends the sentence "A call that ...". */
  shapes: (Shape & { reason: string })[];
  advice: string | undefined;
  /** If a shape has a rewrite. */
  example: AdvisedRewrite['example'] | undefined;
}

/** What a source says to use instead, and the lines that say so. */
export interface CitedReplacement {
  replacement: Replacement;
  ranges: LineRange[];
}

/** One entry of a source, such as an item or a declaration, and what a reader made of it. */
export interface ReadEntry {
  source: Source;
  heading: string;
  lines: LineRange;
  /** Entries that make one rule together share their notices. */
  notices: Notice[];
  changedCalls?: ChangedCalls | undefined;
  /** The API that it is about, if it has a name. */
  subject?: string | undefined;
  /** Why nobody needs to read it. */
  setAside?: string | undefined;
  /** A model that is chosen gets it, even if the reader has settled it. */
  isOpenToModel?: boolean;
  /** Why its notices, if it has any, may not be all that it says. */
  unread?: string | undefined;
}

export interface NamedApi {
  symbol: ApiSymbol;
  /** Its further signatures, and the other names by which it can be imported. */
  others?: ApiSymbol[];
  /** What code is likely to call the module, if the source shows that. */
  localName?: string | undefined;
  /** Its successor, if the source names one. A pattern must not find that too. */
  successor?: ApiSymbol | undefined;
  /** It exists only in TypeScript. */
  isType?: boolean | undefined;
  /** It is a member of a value of any name. One that is `given` may also be written as a key or a prop. */
  member?: 'accessed' | 'given' | undefined;
}
