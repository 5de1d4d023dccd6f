import type { ApiSymbol } from '../core/rules/rule.js';
import type { Span } from '../core/text.js';
import type { PackageSet } from '../sources/packages/package-set.js';
import type { CodeFile } from './code-files.js';
import type { Workspace } from './resolver.js';

export interface TextEdit extends Span {
  text: string;
}

/** An API as code reaches it: a name that is imported from a module, and the members that are taken from that. */
export interface Route {
  module: string;
  /** Empty for the module itself. */
  names: string[];
  /** Its first name needs no import. */
  isGlobal: boolean;
}

/** One name that an import brings into a file. */
export interface Binding {
  local: string;
  module: string;
  /** Undefined if it stands for the whole module. */
  name: string | undefined;
  /** Whether `module` is a class, of which it imports a member. */
  isMember?: boolean;
  /** How many statements import it. Each branch of a condition may have its own. */
  statements: number;
  /** The offsets of the other places that refer to it. */
  references: readonly number[];
  /** Whether the file gives the name other values too, so that no reference is known to mean the import. */
  isRebound?: boolean;
  /** Whether other code may rely on the file having this name. */
  isShared: boolean;
}

export interface NewImport {
  module: string;
  name: string;
  local: string;
  /** It goes beside this one, or with `replaces` in its place. Without one, it goes to the top of the file. */
  beside: Binding | undefined;
  replaces: boolean;
  /** The offset of its first use. If several statements make the import that it goes beside, it follows the last before that. */
  neededAt?: number;
}

/** How an API's name stands in the code. */
export type Site =
  | { kind: 'import'; binding: Binding }
  /** The name of a module that is loaded. */
  | { kind: 'load'; module: string; moveTo(module: string): TextEdit | TextEdit[] | undefined }
  | Use
  /** It cannot be fixed. `why` completes a sentence about it. */
  | { kind: 'other'; why: string };

export interface Use {
  kind: 'variable' | 'member';
  span: Span;
  /** If it is a variable or a plain path of names: where that begins, its names, and the import of the first. */
  path?: { start: number; names: string[]; binding: Binding | undefined } | undefined;
  /** For a member that is taken straight from `require`: the name of the module, between its quotes. */
  loaded?: TextEdit | undefined;
  /** Where it is called as a constructor: the keyword in `new Name` with its space, or the one in `Name::new`. */
  creation?: Span | undefined;
  /** Whether it is written with its package, and so needs no import. */
  isInFull?: boolean | undefined;
  /** Whether it is a member of one of the code's own modules, which has the old name and may lack the new one. */
  isRelayed?: (() => boolean) | undefined;
  /** The name of the function that it stands in. */
  within?: string | undefined;
  /** Where the name has a second role, as in the shorthand `{ name }`: what to write to keep that. */
  wrap?: ((text: string) => string) | undefined;
}

/** One parsed file, as far as a fix needs to know it. */
export interface Editable {
  bindings: readonly Binding[];
  siteAt(offset: number): Site;
  /** If an assignment or a string there takes its name from one of the code's own modules: the last name of that. */
  findRelay?(offset: number): string | undefined;
  /** The links to that API in doc comments. They are given with the first use of its name, and so only once. */
  linksWith?(offset: number, route: Route): { offset: number; site: Site }[];
  /** The offsets at which a variable or a type of this name is used or declared, apart from the `bindings`. */
  placesOf(name: string): readonly number[];
  /** Whether the same import may be made once more beside the other one, or at the top of the file. */
  mayRepeat?(binding: Binding, beside: Binding | undefined): boolean;
  /** Whether the name refers to this import at that offset. Without an import, whether it refers to the global. */
  isVisible(name: string, binding: Binding | undefined, offset: number): boolean;
  /** Whether a wildcard import of the module brings the name in already. */
  hasImplicitly?(module: string, name: string): boolean;
  /** Undefined if one of the imports stands where it cannot be changed. */
  editImports(added: readonly NewImport[], dropped: readonly Binding[]): TextEdit[] | undefined;
}

/** What a language brings to `check --fix`. */
export interface Fixer {
  routeOf(symbol: ApiSymbol): Route;
  /** What to call an import whose own name is taken. Undefined if imports cannot be renamed; it is then written in full. */
  aliasOf?(route: Route): string;
  /** Whether code can use a name without importing it by name, as Java can within a package. */
  importsPackages?: boolean;
  /** Whether a symbol's module is the one type that declares it. If not, several modules may export the same thing. */
  hasOneModulePerName?: boolean;
  /** `work` may use the files until its promise settles. */
  open<Result>(
    files: readonly CodeFile[],
    workspace: Workspace,
    work: (opened: Opened) => Promise<Result>,
  ): Promise<Result>;
  /**
   * By path, what the language's checker finds wrong with each file. The texts are those given, not those on disk.
   * `side` takes the place of the installed version.
   */
  errorsIn(files: readonly CodeFile[], workspace: Workspace, side?: PackageSet): Promise<Map<string, string[]>>;
  /** The name that an error is about, if the checker would not have reported it beside the `earlier` one. */
  findHiddenName?(error: string, earlier: string): string | undefined;
}

export interface Opened {
  editable(code: CodeFile): Editable;
}
