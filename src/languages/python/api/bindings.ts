import type { Parameter } from '../../package-api.js';

// What a file declares, as plain data that outlives its syntax tree. None of it depends on where the file lies, so a file
// that is the same in two versions is read once.

/** A dotted name as it is written, or the path of the import that a function takes it from. */
export interface Reference {
  path: string[];
  isImport?: boolean;
}

/** A part of a list of names: a name, another such list, or undefined for what is computed. */
export type Term = string | Reference | undefined;

/** A warning that every use gives. It is a deprecation if it says so, or if its category is one. */
export interface Warning {
  words: string;
  category?: Reference | undefined;
}

export interface Decorator {
  /** Undefined if it is no dotted name, nor a call of one. */
  callee: Reference | undefined;
  text: string;
}

export interface Signature {
  parameters: (Parameter & { fallback?: string | undefined })[];
  isVariadic: boolean;
  takesAnyKeyword: boolean;
}

export interface FunctionBinding {
  kind: 'function';
  /** Without `self` or `cls`. */
  signature: Signature;
  decorators: Decorator[];
  /** By parameter: the warning for a call that leaves it out, and the value that it gets then. */
  omissions?: Map<string, { words: string; value: Reference | undefined }>;
  /** What it passes its arguments on to, if it does nothing else but warn. A method's path may begin with `self`. */
  passesTo: Reference | undefined;
}

export interface ClassBinding {
  kind: 'class';
  bases: (Reference | undefined)[];
  hasMetaclass: boolean;
  /** Also the functions that its module passes it to. */
  decorators: Decorator[];
  members: Bindings;
  /** It may have members that its text does not name. */
  isOpen: boolean;
}

interface ValueBinding {
  kind: 'value';
  /** Its items, if it may be a list of names. */
  terms?: Term[];
  /** What is called to make it. */
  madeBy?: Reference | undefined;
  /** The function that `partial` makes it from, if that is given only keywords. */
  partialOf?: Reference | undefined;
  /** An annotated name in the body of a class. */
  field?: 'required' | 'optional' | undefined;
  /** The variable of a loop, a type variable or a logger. */
  isIncidental?: boolean;
}

interface ImportBinding {
  kind: 'import';
  path: string[];
  /** Its form exports the name, as `import a as a` does. */
  isOffered: boolean;
}

/** One statement that gives a name its value. `text` is its declaration, without a body. */
export type Binding = { text: string; warnings?: Warning[] } & (
  | FunctionBinding
  | ClassBinding
  | ValueBinding
  | ImportBinding
  | { kind: 'alias'; target: Reference }
);

/** A name has several bindings if conditions choose among them, or if it is overloaded. */
export type Bindings = Map<string, Binding[]>;

export interface Outline {
  text: string;
  names: Bindings;
  /** Those that only a type checker sees. */
  declared: Bindings;
  stars: string[][];
  declaredStars: string[][];
  /** Those that importing it gives. */
  warnings: Warning[];
  /** Why it may have names that its text does not show. */
  openBy?: 'syntax' | 'computed' | undefined;
}
