import type { ApiSymbol } from '../core/rules/rule.js';
import type { Span } from '../core/text.js';
import type { PackageSet } from '../sources/packages/package-set.js';
import type { CodeFile } from './code-files.js';
import type { Definition } from './definitions.js';
import type { Occurrence } from './occurrence.js';
import type { Node } from './syntax.js';

/** `unknown`: the library is there, and does not show whether it has the name. `built in`: it is the language's own. */
export type Availability = 'present' | 'absent' | 'unknown' | 'not installed' | 'built in';

/** What a fix must know of a language to tell whether an edit may be made: what else belongs to it, and what is installed. */
export interface Surroundings {
  parse(code: CodeFile): Node;
  kinds: NodeKinds;
  /** Whether a name that is no member access declares a member of a class, or is a key of an object. */
  findMemberRole(name: Node): 'definition' | 'key' | undefined;
  /** An object of any class can stand in for the library's, if it has the same members. */
  isDuckTyped: boolean;
  /** Matches what a handler catches, if that is how a missing name fails. */
  missingNameErrors: RegExp;
  /** The words by which a file calls that module. */
  listModuleNames(code: CodeFile, module: string): string[];
  /** Whether the file puts a double in the place of that whole module. */
  replacesModule(code: CodeFile, module: string): boolean;
  /** Why the rename may change what the program does, in ways that only this language has. */
  findHazards(renaming: Renaming): Hazard[];
  /** Code that is handed the name of each member that is asked for. It has one of the `words`, and matches the `form`. */
  interceptor: { words: string[]; form: RegExp; wrapsModules?: boolean };
  /** Whether running the one file may run the other. Absent if that cannot be ruled out. */
  mayRun?(file: string, other: string, project: { root: string; spelling(word: string): CodeFile[] }): boolean;
  /** By the offset of each use of these words. */
  describeUses(code: CodeFile, words: readonly string[]): Map<number, UseForm>;
  /** Absent if the language's checker looks at one file alone. */
  dependence?: {
    /** What a file must spell to depend on that one. */
    nameFor(path: string): string;
    dependsOn(code: CodeFile, name: string): boolean;
    /** Whether those that depend on this file may get what it takes from others. */
    passesOn(code: CodeFile): boolean;
  };
  /** Absent if only the compiler can tell what a library has. */
  libraries?: Libraries;
}

/** One place that spells a word, and what the syntax there does with it. It need not mean any API. */
export interface Mention extends Span {
  word: string;
  /** A `mock` is a member that is set up or inspected as a test double. A `string` holds the word alone, or in a dotted path. */
  role: 'variable' | 'import' | 'call' | 'read' | 'write' | 'definition' | 'key' | 'string' | 'mock';
  /** The word for what it is taken from or set on. For a definition, the name of its class. */
  owner: string | undefined;
  /** For a key: its object is spread into another, or has one spread into it. */
  isMerged?: boolean;
  /** For a read: it is unpacked beside a rest, which gets the other keys. */
  isBesideRest?: boolean;
}

export interface Hazard {
  reason: string;
  /** If it holds back only what must change together with this file. */
  file?: string | undefined;
}

export interface Renaming {
  old: string;
  next: string;
  /** The word for the class that has the old name. */
  owner: string | undefined;
  /** That of the old name, that of the new one, and then the old name's others. */
  modules: string[];
  /** The files that would change. */
  users: CodeFile[];
  /** The places in them that spell the old name. */
  uses: (Mention & { code: CodeFile; line: number; use: Occurrence })[];
  /** The folder from which the library is found. */
  folder: string;
  /** The project's files that have the word. */
  spelling(word: string): CodeFile[];
}

export interface UseForm {
  /**
   * A name is `named` as a type, as the last base class, or for one of its own members. It is `inspected` if code compares it, tests
   * for it, or asks for its name. In any other place it is `passed` on.
   */
  role: 'called' | 'named' | 'inspected' | 'passed';
  keywords: readonly string[];
  /** The call may pass keywords that it does not spell. */
  hasMore: boolean;
}

/** The keywords that the library's code shows of an old name, and not of its replacement. */
export interface LostKeywords {
  keywords: { name: string; isRefused: boolean }[];
  isClass: boolean;
}

export interface Libraries {
  /** The folder from which a file finds that module. Files with the same one see the same library. */
  locate(root: string, file: string, module: string): string;
  /** With `side`, in that version and not in the installed one. */
  lookUp(symbols: readonly ApiSymbol[], folder: string, side?: PackageSet): Promise<Availability[]>;
  /** Undefined for a pair of which a name is not found. A version that is not given is the installed one. */
  findLostKeywords?(
    pairs: readonly { old: ApiSymbol; next: ApiSymbol }[],
    folder: string,
    before: PackageSet | undefined,
    after: PackageSet | undefined,
  ): (LostKeywords | undefined)[];
  /** Whether the installed code has the old name and not the new one, although its types may be those of a later version. */
  lagsBehindTypes?(old: ApiSymbol, next: ApiSymbol, folder: string): boolean;
  /** Gives the means to find how the installed library defines a name. */
  openDefinitions(folder: string): (symbol: ApiSymbol) => Definition[];
  /** The paths of the installed library's code. Empty if it is not installed. */
  listFiles(module: string, folder: string): string[];
}

/** The kinds of a grammar's nodes. */
export interface NodeKinds {
  names: string[];
  /** The text between a string's quotes. */
  stringContents: string[];
  access: RegExp;
  imports: RegExp;
  /** What may stand between a target and its assignment. */
  patterns: RegExp;
  /** `if` and the conditional expression. */
  choices: string[];
  /** They count if their operator gives the right side only when the left one fails or holds. */
  operations: string[];
}
