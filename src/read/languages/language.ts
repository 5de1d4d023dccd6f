import type { ApiSymbol, Pattern } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';
import { escapeRegex } from '../../core/text.js';
import type { Presence } from '../../languages/presence.js';
import type { NamedApi } from '../reader.js';

export type { Presence };

/** What the readers need to know of one language: how its guides write names, and how its rules are written. */
export interface Language {
  dialect: Dialect;
  patterns(api: NamedApi, aliases: ModuleAliases): ApiPatterns;
  words(api: NamedApi): ApiWords;
}

/** Patterns for the ways in which code reaches an API, with lines that they must and must not match. */
export interface ApiPatterns {
  patterns: Pattern[];
  match: string[];
  no_match: string[];
}

/** A name that an example imports. A path begins with a package or a module. */
export interface Import {
  local: string;
  path: string[];
}

/** What a guide says of a name, beyond its path. */
export interface Traits {
  isModule?: boolean;
  isMethod?: boolean;
  isOfInstance?: boolean | undefined;
  /** Only making one is retired. */
  isConstructed?: boolean;
  /** What it has in brackets, if it has them. */
  parameters?: string | undefined;
  /** Only passing this is retired. */
  keyword?: string;
}

/** How the guides of one language write names. The reader of guides knows nothing else about a language. */
export interface Dialect {
  /** The title of a guide about the language's own modules. */
  platform: RegExp;
  platformModules?: readonly string[];
  isPlatformModule?(name: string): boolean;
  platformPathOf(written: readonly string[]): string[] | undefined;
  /** The path of a name that is surely the language's own, whatever library the guide is about. */
  standardPathOf(written: readonly string[]): string[] | undefined;
  /** Its guides begin a name with its package, where others begin it with a variable. */
  writesWholeNames?: boolean;
  /** A symbol without a name is a type, and not a module. */
  hasTypesAsModules?: boolean;
  /** Any argument can be passed by its name. */
  namesArguments?: boolean;
  /** The parts of a path that a module takes up. */
  partsOf(module: string): string[];
  /** Empty if the path begins with no package. */
  packageOf(path: readonly string[]): string;
  /** Whether code would call the module by that word. */
  isNameOf(word: string, module: string): boolean;
  /** The path that a name has by custom, without an import. */
  usualPathOf?(written: readonly string[]): string[];
  /** The module that a text other than a dotted name may be. `isSure` if it can be nothing else. */
  moduleOf?(text: string): { module: string; isSure: boolean } | undefined;
  importsIn(text: string): Import[];
  /** Finds the imports of packages that go by those names. Its first group is the package. */
  importOfAny?(names: readonly string[]): { pattern: string; target_extensions: string[] };
  toApi(path: readonly string[], traits: Traits): NamedApi | undefined;
  lookUp?(symbols: readonly ApiSymbol[], workspace: string): Presence[] | Promise<Presence[]>;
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

/** The words for a language whose code imports modules. `globals` is the module that needs no import. */
export function moduleWords({ module, name, kind, keyword }: ApiSymbol, globals?: string): ApiWords {
  const isGlobal = module === globals;
  const names = { id: [isGlobal ? '' : module, name ?? 'module', kind ?? ''], key: [module, name].join('.') };
  if (name === undefined) {
    const description = `An import of the module "${module}", or of a module below it.`;
    return { ...names, title: `The ${module} module`, description };
  }
  const path = isGlobal ? name : `${module}.${name}`;
  const api = isGlobal ? `the global ${name}` : `${name} of the module "${module}"`;
  if (keyword !== undefined) {
    const description = `A call of ${api} that passes ${keyword} by name.`;
    const id = [...names.id, keyword, 'argument'];
    return { id, key: `${names.key}(${keyword})`, title: `Passing ${keyword} to ${path}()`, description };
  }
  if (kind === 'value' || kind === 'type') {
    const description = `A use of ${api} as a ${kind}, and not as a ${kind === 'value' ? 'type' : 'value'}.`;
    return { ...names, title: kind === 'value' ? `The value of ${path}` : `The type ${path}`, description };
  }
  return kind === 'call'
    ? { ...names, title: `The ${path}() constructor`, description: `A call of ${api}, with or without new.` }
    : { ...names, title: path, description: `A reference to ${api}, whether it is called or not.` };
}

const IN_NAME = String.raw`[\w$\u00aa-\uffff]`;

export function patternMaker(target_extensions: string[]) {
  return (source: string, reason: string, multiline = false): Pattern => {
    // `\b` finds no end of a name whose last letter is a dollar sign, or is not ASCII.
    const isOdd = /\\\$|\P{ASCII}/u.test(source);
    const pattern = isOdd ? source.replaceAll(String.raw`\b`, () => `(?:(?<!${IN_NAME})|(?!${IN_NAME}))`) : source;
    return { type: 'regex', pattern, target_extensions, reason, ...(multiline && { multiline }) };
  };
}

/** What follows a name when its call passes that keyword. `sign` is what may follow the keyword. */
export function passing(keyword: string, sign: string): string {
  return String.raw`\s*\((?:[^()]|\([^()]{0,200}\)){0,1000}?(?<![\w$.])${escapeRegex(keyword)}\s*${sign}`;
}

/** What follows a name when it is called with one of those numbers of arguments. A regex can tell only none from some. */
export function argumentsFor(arities: readonly (number | undefined)[]): string {
  if (arities.every((arity) => arity === 0)) return String.raw`\s*\(\s*\)`;
  return arities.every((arity) => arity) ? String.raw`\s*\((?!\s*\))` : String.raw`\s*\(`;
}
