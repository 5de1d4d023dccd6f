import type { ApiSymbol } from '../core/rules/rule.js';
import type { ModuleAliases } from '../core/run-config.js';
import type { Tree } from '../scan/walk.js';
import type { Finding } from './resolution.js';

export interface Line {
  file: string;
  line: number;
  match_text: string;
}

/** A reference to an API. A hit on any line from `first` to `last` finds it. */
export interface Site {
  file: string;
  line: number;
  first: number;
  last: number;
}

export interface Workspace {
  tree: Tree;
  aliases: ModuleAliases;
  javaClasspath: readonly string[];
  progress(message: string): void;
}

/** Resolves the names of one language. It never sees a pattern: it is the independent check on them. */
export interface Language {
  /** Given every symbol that will be asked about, so that work on the whole tree is done once. */
  prepare(symbols: readonly ApiSymbol[]): Promise<void>;
  judge(hit: Line, symbols: readonly ApiSymbol[]): Finding;
  /** The references that can be proved. Of an alias, only the line that makes it counts. */
  sitesOf(symbol: ApiSymbol): Site[];
}
