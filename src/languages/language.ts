import type { LineRange } from '../core/evidence/citation.js';
import type { RejectedCandidate } from '../core/evidence/evidence-map.js';
import type { Source } from '../core/evidence/source.js';
import type { ApiSymbol, Pattern } from '../core/rules/rule.js';
import type { ModuleAliases } from '../core/run-config.js';
import type { Tree } from '../scan/walk.js';
import type { Resolution } from './resolution.js';

export interface HitLine {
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
export interface NameResolver {
  /** Given every symbol that will be asked about, so that work on the whole tree is done once. */
  prepare(symbols: readonly ApiSymbol[]): Promise<void>;
  judge(hit: HitLine, symbols: readonly ApiSymbol[]): Resolution;
  /** The references that can be proved. Of an alias, only the line that makes it counts. */
  sitesOf(symbol: ApiSymbol): Site[];
}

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
export interface ApiPatterns {
  patterns: Pattern[];
  match: string[];
  no_match: string[];
}

export interface NoticesFound {
  notices: Notice[];
  rejected: RejectedCandidate[];
}

/** How a rule names its API. */
export interface ApiWords {
  /** The parts of the rule's id. */
  id: string[];
  title: string;
  /** What a hit is judged against. */
  description: string;
  /** APIs with the same key share one rule. */
  key: string;
}

/** All that one language's folder provides. */
export interface Language {
  /** Each picks the sources that it understands. */
  readers: ((sources: readonly Source[], tree: () => Tree) => NoticesFound | Promise<NoticesFound>)[];
  patterns(api: NamedApi, aliases: ModuleAliases): ApiPatterns;
  words(api: NamedApi): ApiWords;
  resolver(workspace: Workspace): NameResolver;
}

/** The words for a language whose code imports modules. `globals` is the module that needs no import. */
export function moduleWords({ module, name, kind }: ApiSymbol, globals?: string): ApiWords {
  const isGlobal = module === globals;
  const names = { id: [isGlobal ? '' : module, name ?? 'module', kind ?? ''], key: [module, name].join('.') };
  if (name === undefined) {
    const description = `An import of the module "${module}", or of a module below it.`;
    return { ...names, title: `The ${module} module`, description };
  }
  const path = isGlobal ? name : `${module}.${name}`;
  const api = isGlobal ? `the global ${name}` : `${name} of the module "${module}"`;
  return kind === 'call'
    ? { ...names, title: `The ${path}() constructor`, description: `A call of ${api}, with or without new.` }
    : { ...names, title: path, description: `A reference to ${api}, whether it is called or not.` };
}

/** What follows a name when it is called with one of those numbers of arguments. A regex can tell only none from some. */
export function argumentsFor(arities: readonly (number | undefined)[]): string {
  if (arities.every((arity) => arity === 0)) return String.raw`\s*\(\s*\)`;
  return arities.every((arity) => arity) ? String.raw`\s*\((?!\s*\))` : String.raw`\s*\(`;
}
