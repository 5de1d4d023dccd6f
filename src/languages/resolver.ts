import type { LineRange } from '../core/evidence/citation.js';
import type { Position } from '../core/lines.js';
import type { Warning } from '../core/problems.js';
import type { ResolverRecord } from '../core/resolver-record.js';
import { type ApiSymbol, isJavaPackage, replacementOf } from '../core/rules/rule.js';
import type { ModuleAliases } from '../core/run-config.js';
import type { Span } from '../core/text.js';
import type { Tree } from '../scan/walk.js';
import type { PackageSet, Versions } from '../sources/packages/package-set.js';
import type { CodeFile, CodeFiles } from './code-files.js';
import type { Resolution } from './resolution.js';

/** The symbols of one rule. A use of any of them is a use of the API. */
export type Api = readonly ApiSymbol[];

/** One place where the code has a name that may be the API. */
export interface Sighting extends Position {
  length: number;
  /** The lines of the expression or statement. A hit on any of them is about this name. */
  first: number;
  last: number;
  /**
   * `load` is the import of a module that the rule is about as a whole. A `copy` is a variable that was given the API
   * elsewhere: it is that other line which must change.
   */
  role: 'use' | 'import' | 'load' | 'copy';
  /** Whether the name is the API's, also if it is not used in the way that the symbols ask for. */
  isTheApi: boolean;
  /** More than a pattern's hit speaks for it, so if it stays unresolved it is a possible use even without one. */
  isPlausible?: boolean | undefined;
  /** It is unresolved, and comes from a module of the package that is neither above nor below the symbol's. */
  isElsewhere?: boolean | undefined;
  /** It is unresolved, and nothing but its spelling ties it to the package. */
  isStray?: boolean | undefined;
  resolution: Resolution;
  /** The name of the resolver that decided. */
  by: string;
  /** A resolver that might have decided it, and was not there. */
  wants?: string | undefined;
  /** The parameter types of the overload that is called, if it has several and that is certain. */
  overload?: readonly string[] | undefined;
  /** The compiler has the library, and has shown that this is no constant of an enum. */
  isNoEnumConstant?: boolean | undefined;
  /** The types of what it is taken from and of what it is given, if the workspace wants them. */
  types?: TypedSpan[] | undefined;
  /** Why the language's compiler does not warn of this use of a deprecated API. */
  excuse?: string | undefined;
  /** The name that this place gives to the API within its file. */
  binds?: string | undefined;
  /** The name by which other files can import the API from here. */
  exports?: SoughtName | undefined;
}

/** The names of a type and of the types above it. `?` is one that is not known. */
export type TypeNames = readonly string[];

/** An expression, with each type that its value may have. */
export interface TypedSpan extends Span {
  alternatives: TypeNames[];
}

/** `word` is what a file must spell to have the name. They differ for a default export. */
export interface SoughtName {
  name: string;
  word: string;
}

/** Takes one file's sightings, by the index of their API. A file comes again if it uses a name that a later one exports. */
export type Report = (code: CodeFile, sightings: ReadonlyMap<number, readonly Sighting[]>) => void;

export interface Resolved {
  /** By file: the lines in which a name may have been overlooked. */
  unparsed: Map<string, LineRange[]>;
  records: ResolverRecord[];
  warnings: Warning[];
}

/** The two versions that a run has compared. Uses are resolved against the old one, whichever is installed. */
export interface Upgrade {
  /** Undefined if the run compared none in that language, or that side cannot be had. Then go by what is installed. */
  open(language: Versions['language'], side: 'old' | 'new'): Promise<PackageSet | undefined>;
  /** The same, but also undefined if that side is what is installed, which then costs nothing. */
  openUnlessInstalled: Upgrade['open'];
  /** Whether the rule with these symbols says that they are gone, so that no use of them compiles against the new version. */
  removes(api: Api): boolean;
}

export interface Workspace {
  tree: Tree;
  aliases: ModuleAliases;
  javaClasspath: readonly string[];
  upgrade?: Upgrade | undefined;
  /** Nobody will ask why a name is no use, so a resolver may pass over what is certainly none. */
  wantsOnlyUses?: boolean;
  /** Whether a rule asks for the types of what that symbol is given. */
  wantsTypes?: ((symbol: ApiSymbol) => boolean) | undefined;
  /** The modules that the rules advise to use. A package may have moved below itself, and its new place is no use of it. */
  newHomes?: readonly string[];
  progress(message: string, transient?: boolean): void;
}

export function listNewHomes(rules: readonly { replacement?: unknown }[]): string[] {
  const symbols = rules.flatMap((rule) => replacementOf(rule)?.symbol ?? []);
  return symbols.filter(isJavaPackage).map(({ module }) => module);
}

/** Resolves the names of one language. It never sees a pattern: it is the independent check on them. */
export type Resolver = (
  apis: readonly Api[],
  files: CodeFiles,
  workspace: Workspace,
  report: Report,
) => Promise<Resolved>;
