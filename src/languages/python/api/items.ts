import type { ApiSymbol } from '../../../core/rules/rule.js';
import type { ApiItem, CallForm } from '../../package-api.js';
import type { Binding } from './bindings.js';
import { findCallable, findSureSignature, findWrapped, mayTake } from './callables.js';
import { type Class, type Classes, isClass } from './classes.js';
import { findDeprecation } from './deprecations.js';
import { isTest } from './library.js';
import { type Declaration, lastPart, type Namespace, type Namespaces } from './namespaces.js';

// A comparison holds an item for each member of each subclass, so these are classes, which are small, and not closures.

/** One version of some packages. */
export interface Version {
  spaces: Namespaces;
  classes: Classes;
}

/** Python itself gives these to a module, or looks them up. */
const MACHINERY = /^__(?:all|getattr|dir|doc|docformat|path|name|file|package|author|slots)__$/;
/** The key of a keyword ends in this, since a class may have a member of the same name. */
const KEYWORD = '=';
const OWN_CLASS = /\{(?:type\(self\)|self\.__class__|cls)\.__name__\}/g;

/** A name that shows nothing of its parts, such as a keyword or what comes from another package. */
class PlainItem implements ApiItem {
  readonly name: string;
  readonly kind: ApiItem['kind'];
  readonly identity: string;
  readonly standsAlone = true;
  isPrivate: boolean;
  isOwn = false;
  usage: ApiItem['usage'];
  protected readonly symbol: ApiSymbol;
  readonly #text: string;

  constructor(name: string, kind: ApiItem['kind'], identity: string, symbol: ApiSymbol, text: string) {
    this.name = name;
    this.kind = kind;
    this.identity = identity;
    this.isPrivate = name.startsWith('_');
    this.symbol = symbol;
    this.#text = text;
  }

  get symbols(): ApiSymbol[] {
    return [this.symbol];
  }

  declaration(): string {
    return this.#text;
  }

  deprecation(): string | undefined {
    return undefined;
  }

  parts(): ApiItem[] {
    return [];
  }

  part(_name: string): ReturnType<ApiItem['part']> {
    return 'unknown';
  }
}

export class ModuleItem extends PlainItem {
  readonly #version: Version;

  /** `path` is how code reaches it, which is not its own name if another module offers it. */
  constructor(version: Version, name: string, path = name) {
    super(name, 'module', name, { language: 'python', module: path }, `import ${name}`);
    this.isPrivate = /(?:^|\.)_/.test(path) || isTest(path);
    this.#version = version;
  }

  get #space(): Namespace {
    return this.#version.spaces.get(this.name) as Namespace;
  }

  override deprecation(): string | undefined {
    const { spaces, classes } = this.#version;
    return isTest(this.name) ? undefined : findDeprecation(spaces, classes, this.#space, this.#space.outline?.warnings);
  }

  override parts(): ApiItem[] {
    if (isTest(this.name)) return [];
    const space = this.#space;
    // A submodule is among the package's modules already.
    const isSubmodule = (name: string) =>
      space.file.submodules.has(name) && this.#version.spaces.follow(space, name).identity === `${this.name}.${name}`;
    const names = [...space.names.keys()].filter((name) => !MACHINERY.test(name) && !isSubmodule(name));
    return names.map((name) => this.#export(name));
  }

  override part(name: string): ReturnType<ApiItem['part']> {
    const space = this.#space;
    if (space.names.has(name)) return this.#export(name);
    if (space.file.submodules.has(name))
      return new ModuleItem(this.#version, `${this.name}.${name}`, `${this.symbol.module}.${name}`);
    return this.#version.spaces.mayHave(space, name) ? 'unknown' : undefined;
  }

  #export(name: string): ApiItem {
    const [version, space] = [this.#version, this.#space];
    const bindings = space.names.get(name) ?? [];
    const target = version.spaces.follow(space, name);
    const symbol = { ...this.symbol, name };
    const text = bindings[0]?.text ?? name;
    const item: ApiItem =
      target.kind === 'declaration'
        ? new DeclaredItem(version, name, target, symbol)
        : target.kind === 'module'
          ? new ModuleItem(version, target.identity, `${symbol.module}.${name}`)
          : new PlainItem(name, 'value', target.identity, symbol, text);
    const isPrivate = version.spaces.isPrivate(space, name);
    const isImported = isPrivate && bindings.some(({ kind }) => kind === 'import') && !name.startsWith('_');
    // A private function or class goes by the public name that it is given.
    const isUnnamed =
      !isPrivate && item.kind !== 'value' && item.kind !== 'module' && lastPart(target.identity).startsWith('_');
    const isRenamed = lastPart(target.identity) !== name && !isUnnamed;
    const isAlias = isImported || isRenamed;
    // Two constants that are equal today need not mean the same.
    const isSame = bindings.length === 1 && (!isRenamed || item.kind !== 'value');
    return {
      name,
      // Each use of a module under another name spells that name, so its parts need no rules when the name goes.
      kind: item.kind === 'module' ? 'value' : item.kind,
      identity: isAlias ? `${this.name}:${name}` : item.identity,
      // Each module's name is compared by itself, so a namesake in another module either stays or has its own symbol.
      symbols: [{ ...symbol, exact: true }],
      isPrivate,
      standsAlone: true,
      isReachedBy: (code) => name.startsWith('_') || takesFrom(lastPart(symbol.module), name).test(code),
      declaration: () => (isAlias ? text : item.declaration()),
      deprecation: () => findCommonDeprecation(version, space, bindings) ?? item.deprecation(),
      // The parts of what is merely imported are compared where it is defined.
      parts: () => (isImported ? [] : item.parts()),
      part: (key) => item.part(key),
      calls: () => (!isImported && item.calls?.()) || [],
      declareCalls: () => item.declareCalls?.(),
      warnsWithout: (parameter) => item.warnsWithout?.(parameter),
      wraps: () => (isAlias ? (isSame ? item.identity : undefined) : item.wraps?.()),
    };
  }
}

/** A class, a function, a variable or a member. */
class DeclaredItem extends PlainItem {
  readonly #version: Version;
  readonly #declared: Declaration;

  constructor(version: Version, name: string, declared: Declaration, symbol: ApiSymbol) {
    const { binding, owner, identity } = declared;
    const kind = owner
      ? 'member'
      : binding.kind === 'class'
        ? 'type'
        : binding.kind === 'function'
          ? 'function'
          : 'value';
    super(name, kind, identity, symbol, binding.text);
    this.usage = owner && 'accessed';
    this.#version = version;
    this.#declared = declared;
  }

  override deprecation(): string | undefined {
    const { binding, home, owner, isSure, identity } = this.#declared;
    if (!binding.warnings?.length) return undefined;
    const all = owner && isClass(owner) ? owner.binding.members : home.names;
    const words = findCommonDeprecation(this.#version, home, (!isSure && all.get(lastPart(identity))) || [binding]);
    return words?.replace(OWN_CLASS, lastPart(owner?.identity ?? identity));
  }

  override parts(): ApiItem[] {
    const type = this.#findClass();
    // Code does not name a special method, and `object` has most of them.
    const members = [...(type ? this.#version.classes.members(type) : [])].filter(([name]) => !name.startsWith('__'));
    return [...this.#keywords(), ...members.map(([name, member]) => this.#member(name, member))];
  }

  override part(name: string): ReturnType<ApiItem['part']> {
    const { spaces, classes } = this.#version;
    if (name.endsWith(KEYWORD)) {
      const { binding, home, isSure } = this.#declared;
      const base = binding.kind === 'value' && isSure && binding.partialOf && spaces.resolve(home, binding.partialOf);
      if (base && base.kind === 'declaration' && base.binding.kind === 'function')
        return new DeclaredItem(this.#version, this.name, base, this.symbol).part(name);
      const keyword = name.slice(0, -KEYWORD.length);
      return this.#keywords(keyword)[0] ?? (mayTake(classes, this.#declared, keyword) ? 'unknown' : undefined);
    }
    const type = this.#findClass();
    const member = type && classes.members(type).get(name);
    return member ? this.#member(name, member) : !type || classes.mayHave(type, name) ? 'unknown' : undefined;
  }

  calls(): CallForm[] {
    const signature = findSureSignature(this.#version.classes, this.#declared);
    return signature ? [signature] : [];
  }

  declareCalls(): string | undefined {
    return findCallable(this.#version.classes, this.#declared)?.by.binding.text;
  }

  warnsWithout(parameter: string) {
    const { binding, home } = findCallable(this.#version.classes, this.#declared)?.by ?? this.#declared;
    const { words, value } = (binding.kind === 'function' && binding.omissions?.get(parameter)) || {};
    return words ? { words, value: value && this.#version.spaces.resolve(home, value).identity } : undefined;
  }

  wraps(): string | undefined {
    return findWrapped(this.#version.spaces, this.#version.classes, this.#declared)?.identity;
  }

  #member(name: string, member: Declaration): ApiItem {
    // Each subclass is compared by itself, and may keep what its base has lost.
    const symbol = { ...this.symbol, name: `${this.symbol.name}.${name}`, exact: true as const };
    const item = new DeclaredItem(this.#version, name, member, symbol);
    item.isOwn = member.owner?.identity === this.identity;
    return item;
  }

  #keywords(only?: string): ApiItem[] {
    const callable = findCallable(this.#version.classes, this.#declared);
    if (!callable) return [];
    const { identity, binding } = callable.by;
    return callable.signature.parameters
      .filter(({ name, by }) => by !== 'position' && name === (only ?? name))
      .map(({ name }) => {
        const symbol = { ...this.symbol, keyword: name };
        const item = new PlainItem(name + KEYWORD, 'keyword', `${identity}(${name})`, symbol, binding.text);
        item.usage = this.usage;
        return item;
      });
  }

  /** The class that it is, or that a module's variable holds an instance of. */
  #findClass(): Class | undefined {
    const { binding, home, owner, isSure } = this.#declared;
    const madeBy = binding.kind === 'value' && !owner && isSure && binding.madeBy;
    const type = madeBy ? this.#version.spaces.resolve(home, madeBy) : this.#declared;
    if (type.kind !== 'declaration' || !isClass(type)) return undefined;
    return madeBy && this.#version.classes.members(type).has('__new__') ? undefined : type;
  }
}

/** Code that spells a name may well take it from another module. */
function takesFrom(module: string, name: string): RegExp {
  const ways = [
    String.raw`\.${name}\b`,
    String.raw`\s+import(?:\s*\*|\b(?:\s*\([^)]*|(?:\\\n|.)*)\b${name}\b)`,
    String.raw`\s+as\s+(\w+)\b[^]*?\b\1\.${name}\b`,
  ];
  return new RegExp(String.raw`\b${module}(?:${ways.join('|')})`);
}

/** A name is deprecated only if each of its bindings is. */
function findCommonDeprecation({ spaces, classes }: Version, home: Namespace, bindings: readonly Binding[]) {
  const words = bindings.map(({ warnings }) => findDeprecation(spaces, classes, home, warnings));
  return words.includes(undefined) ? undefined : words[0];
}
