import type { ApiSymbol } from '../core/rules/rule.js';
import type { PackageSet } from '../sources/packages/package-set.js';
import type { CodeFiles } from './code-files.js';

/**
 * One name in the API of a package, as one way of writing it reaches it. A class that two modules export is two items
 * with one `identity`. An item works out its parts when it is asked, since most are the same in both versions.
 */
export interface ApiItem {
  /** Its key among its owner's parts, the same in both versions. A Java overload has its parameter types in it. */
  name: string;
  /** A `module` is also a namespace or a Java package. A `keyword` is a parameter that can be passed by its name. */
  kind: 'module' | 'type' | 'function' | 'value' | 'member' | 'keyword';
  /** Shared by all items of one version that lead to the same declaration. */
  identity: string;
  /** If it joins several declarations, as a member of a union does: the identity of each. */
  joins?: readonly string[] | undefined;
  /** Those of `joins` that its counterpart carries on. One type of a union may lose a member that another keeps. */
  joinsKeptBy?(fresh: ApiItem): readonly string[];
  /** For a member: the identities of those that it declares again, if a resolver takes its uses for theirs. */
  redeclares?(): string[];
  /** Tells apart the forms of one declaration, such as the types of a member for different type arguments. */
  instance?: string | undefined;
  /** Shared by the instances of a generic type. They have the same parts, of which only one that `varies` has another type. */
  family?: string;
  varies?: boolean;
  /** It is what a function is given, so a part that it loses is lost to that function's calls. */
  isArgument?: boolean;
  /** How a rule names it. Empty if no rule can, or need: a Java package is gone when its types are. */
  symbols: ApiSymbol[];
  /** By the language's convention, or because its module merely imports it. */
  isPrivate: boolean;
  /** A resolver tells this name from the other names of its declaration, so it may be gone while they stay. */
  standsAlone: boolean;
  /** Symbols that find fewer of its uses, but none of another name of its declaration or of a type that declares it again. */
  narrowSymbols?(fate: 'removed' | 'deprecated', freshOwner?: ApiItem): ApiSymbol[];
  /** For an option: the function that it is given to. */
  takenBy?: ApiItem | undefined;
  /** A resolver takes a use of it for a use of the declaration in the supertype too, so one symbol can find both. */
  isInherited?: boolean;
  /** For a member that stands alone: the class that it is named after declares it. */
  isOwn?: boolean;
  /** If it is private: the words that a file needs to reach it, where its symbol's last names say too little. */
  spelledWith?: readonly string[];
  /** For a name whose words may be common: whether a file that has those words really reaches it. */
  isReachedBy?(code: string): boolean;
  /** How code writes it, where that decides which patterns find it. */
  usage?: 'type' | 'accessed' | 'given' | undefined;
  /** If it is gone, the uses of its members are reported too. The compiler would pass them, as their owner has lost its type. */
  losesMembers?: boolean;
  /** As the package declares it, without a body. */
  declaration(): string;
  /** The words of its deprecation, which may be empty. Undefined if it is not deprecated. */
  deprecation(): string | undefined;
  /** Its exports, members, options, props or keywords, inherited ones too. */
  parts(): ApiItem[];
  /** The names of its public members, and perhaps of more, where that is quicker to tell than its parts. */
  memberNames?(): string[];
  /** `unknown` if it may have such a part, though the package does not show one. Undefined if it surely has none. `like` is the other version's. */
  part(name: string, like?: ApiItem): ApiItem | 'unknown' | undefined;
  /** Whether a namesake in the new version can be this one in another place, by what only its language knows. */
  mayHaveMovedTo?(namesake: ApiItem): boolean;
  /** The types that code gets from it or gives to it, by a key such as `result`. They need have no name of their own. */
  links?(): ReadonlyMap<string, ApiItem>;
  /** The keyword with which a class of the user's can inherit from it. Undefined if none can. */
  inheritedBy?: 'extends' | 'implements' | undefined;
  /** The names of the methods that such a class must write itself. Undefined if a supertype is not known. */
  abstractMethods?(): string[] | undefined;
  /** The ways to call it, one for each overload. */
  calls?(): CallForm[];
  /** By the place of an argument: the keys without which no overload takes an object there. Undefined where none takes one. */
  requiredKeys?(): (string[] | undefined)[];
  /** The types of each overload, or of a property. */
  typings?(): Typing[];
  /** Where `declaration` does not show what a call takes, as that of a Python class does not. */
  declareCalls?(): string | undefined;
  /** What it says when a call leaves out that parameter, and the identity of a value that it then takes and names there. */
  warnsWithout?(parameter: string): { words: string; value: string | undefined } | undefined;
  /** Whether that item of the same version can be given all that this one can. */
  fitsInto?(other: ApiItem): boolean;
  /** The identity of what it only passes its arguments on to, after a warning or none. */
  wraps?(): string | undefined;
}

export interface CallForm {
  parameters: Parameter[];
  /** It takes any number of further arguments by position. */
  isVariadic: boolean;
  /** The fewest and the most type arguments that can be written. */
  typeArguments?: [number, number];
  /** It is a class or a type, so it gets those type arguments outside calls too. */
  isType?: boolean;
}

/** Each type is a list of its alternatives, spelled so that names of types, order and layout make no difference. */
export interface Typing {
  /** As the package declares it. */
  text: string;
  /** By the place of the parameter. A property takes its own type. */
  takes(): string[][];
  gives(): string[];
}

export interface Parameter {
  name: string;
  isRequired: boolean;
  /** Its type may be `void`, and then a call can leave it out though it is required. */
  mayBeVoid?: boolean;
  by: 'position' | 'name' | 'either';
  /** Undefined if its type does not tell. */
  takesFunction?(): boolean | undefined;
}

export interface PackageApi {
  /** The modules that code can import. Those below a module may be among its parts instead. */
  modules(): ApiItem[];
  module(name: string): ApiItem | 'unknown' | undefined;
  /** What a reader of the difference must know. Each is a sentence. */
  limits: string[];
  /** The same for what a user would not expect, such as that a package has no types. `run` warns of these. */
  gaps?: string[];
  close(): void;
}

/**
 * Reads the API of some packages. `files` are the workspace's code.
 * What `other`, the version that they are compared with, has unchanged need not be read.
 */
export type ApiReader = (set: PackageSet, files: CodeFiles, other: PackageSet) => Promise<PackageApi>;
