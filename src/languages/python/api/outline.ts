import { remember } from '../../../core/maps.js';
import { fieldOf, kindOf, type Node, nearest, offsetOf, partsOf } from '../../syntax.js';
import { argumentsOf, calleeNameOf, dottedNameIn, keywordOf } from '../calls.js';
import { basesOf, importedFrom, importItems, Module, originAt } from '../module.js';
import type { Binding, Bindings, Outline, Term } from './bindings.js';
import { readGetattr, readNamespaceWrites } from './computed.js';
import { findCall, readDecorator, readDeprecating, readFunction, readHeading, readWarning } from './functions.js';
import { readReference, readTerms } from './literals.js';

/**
 * A statement undoes only the bindings from this number on, which are those of its own block, since the block may not run.
 * `typed` code is seen by a type checker, and never runs.
 */
type Reach = number | 'typed';
const ALWAYS = 0;

const FOR_TYPES = /^(?:\w+\.)?(?:TYPE_CHECKING|MYPY)(?: and .*)?$/;
const NOT_FOR_TYPES = /^not (?:\w+\.)?TYPE_CHECKING$/;
const NEVER_ON_IMPORT = /^(?:__name__ *== *['"]__main__['"]|False|0|(?:\w+\.)?(?:PY2|py2k))$/;
const HOLDS_STATEMENTS =
  /^(?:block|(?:for|while|try|with|match)_statement|(?:else|except|except_group|finally|case)_clause)$/;
const UNPACKS = /^(?:\w+_pattern|pattern_list|expression_list|as_pattern_target|tuple|list)$/;
const COMPUTES_MEMBERS =
  /(?:\bsetattr|\.__setattr__)\(\s*(?:self|cls|type\(self\)|self\.__class__),(?!\s*['"]\w+['"],)|(?:\bself\.__dict__|\bvars\(self\))(?:\.update\(| *=(?!=)|\[\w+\] *=(?!=))|\b(?:locals|vars)\(\)(?:\[|\.update)/;
const SETS_MEMBER = /(?<![\w.])(?:self|cls)\.([\p{L}\d_]+)(?=\s*(?:[:,)\]]|=(?!=)|in\b))/gu;
/** A decorator may add what it decorates to `__all__`. */
const EXPORTS_BY_DECORATOR = /^@(?:\w+\.)*_?(?:export|public)\w*/m;

export function outlineFile(text: string, root: Node): Outline {
  const module = new Module('', text, root);
  const top = new Scope(module, root, text, false);
  top.read(root, ALWAYS);
  const { names, declared, stars, declaredStars, warnings, getattr } = top;
  const computed = [readNamespaceWrites(module, text), ...(getattr ? [readGetattr(module, getattr, text)] : [])];
  const written = new Set(names.keys());
  for (const [name, binding] of computed.flatMap((one) => one.names))
    if (!written.has(name)) remember(names, name, () => []).push(binding);
  for (const name of listBoundInPassing(text, root))
    if (!names.has(name)) names.set(name, [{ kind: 'value', text: name }]);
  const isAddedTo = (node: Node) =>
    node.parent()?.text().endsWith('.__all__') === false && nearest(node, /_definition$/);
  if (names.has('__all__') && (EXPORTS_BY_DECORATOR.test(text) || module.occurrencesOf('__all__').some(isAddedTo)))
    top.extendAll([undefined]);
  const isComputed = computed.some(({ isOpen }) => isOpen) || (names.has('__getattr__') && !getattr);
  const openBy = root.holdsError() ? 'syntax' : isComputed ? 'computed' : undefined;
  return { text, names, declared, stars, declaredStars, warnings, openBy };
}

/** The names that a module gets by `global` in a function, or by `:=` outside one. */
function listBoundInPassing(text: string, root: Node): string[] {
  const find = (sign: RegExp, kind: string) => (sign.test(text) ? root.findAll({ rule: { kind } }) : []);
  const assigned = find(/:=/, 'named_expression').filter((node) => !nearest(node, /_definition$|^lambda$/));
  return [
    ...find(/^\s+global /m, 'global_statement').flatMap(partsOf),
    ...assigned.flatMap((node) => fieldOf(node, 'name') ?? []),
  ].map((node) => node.text());
}

/** The names that the statements of a module or a class leave behind, in the order in which they run. */
class Scope {
  readonly names: Bindings = new Map();
  readonly declared: Bindings = new Map();
  readonly stars: string[][] = [];
  readonly declaredStars: string[][] = [];
  readonly warnings: Outline['warnings'] = [];
  getattr: Node | undefined;
  /** Numbered from 1. */
  readonly #order = new Map<Binding, number>();
  #count = 0;
  readonly #module: Module;
  readonly #top: Node;
  readonly #text: string;
  readonly #isClass: boolean;

  constructor(module: Module, top: Node, text: string, isClass: boolean) {
    this.#top = top;
    this.#module = module;
    this.#text = text;
    this.#isClass = isClass;
  }

  read(block: Node | undefined, reach: Reach): void {
    for (const statement of partsOf(block)) this.#statement(statement, reach);
  }

  extendAll(terms: Term[]): void {
    remember(this.names, '__all__', () => []).push({ kind: 'value', text: '__all__', terms });
  }

  #statement(node: Node, reach: Reach): void {
    const kind = kindOf(node);
    if (kind === 'expression_statement') this.#expression(node, reach);
    else if (kind.endsWith('_definition')) this.#definition(node, reach);
    else if (kind.startsWith('import_')) this.#import(node, reach);
    else if (kind === 'if_statement') this.#branches([node, ...node.fieldChildren('alternative')], reach);
    else if (kind === 'type_alias_statement')
      this.#bind(/\w+/.exec(partsOf(node)[0]?.text() ?? '')?.[0], { kind: 'value', text: node.text() }, reach);
    else if (kind === 'delete_statement')
      for (const name of partsOf(node).flatMap(listTargets)) this.#delete(name, reach);
    else if (HOLDS_STATEMENTS.test(kind)) {
      const inner = this.#enter(reach);
      const items = kind === 'with_statement' ? partsOf(partsOf(node)[0]) : [];
      const targets = [fieldOf(node, 'left'), ...items.map((item) => fieldOf(fieldOf(item, 'value'), 'alias'))];
      for (const name of targets.flatMap(listTargets))
        this.#bind(name, { kind: 'value', text: name, isIncidental: true }, inner);
      this.read(node, inner);
    }
  }

  #branches([clause, ...others]: readonly Node[], reach: Reach): void {
    const test = fieldOf(clause, 'condition')?.text();
    const block = fieldOf(clause, 'consequence') ?? fieldOf(clause, 'body');
    if (test === undefined || NOT_FOR_TYPES.test(test)) {
      this.read(block, reach);
      if (others.length > 0) this.#branches(others, 'typed');
    } else if (FOR_TYPES.test(test) || NEVER_ON_IMPORT.test(test)) {
      if (FOR_TYPES.test(test)) this.read(block, 'typed');
      this.#branches(others, reach);
    } else {
      this.read(block, this.#enter(reach));
      this.#branches(others, this.#enter(reach));
    }
  }

  /** What a class declares for a type checker, it has by some other means. */
  #bind(name: string | undefined, binding: Binding, reach: Reach): void {
    if (!name) return;
    const table = reach === 'typed' && !this.#isClass ? this.declared : this.names;
    const kept = table.get(name)?.filter((one) => (isOverload(one) ? isOverload(binding) : this.#outlasts(one, reach)));
    table.set(name, [...(kept ?? []), binding]);
    this.#order.set(binding, ++this.#count);
  }

  #delete(name: string, reach: Reach): void {
    const kept = this.names.get(name)?.filter((one) => this.#outlasts(one, reach)) ?? [];
    if (kept.length > 0) this.names.set(name, kept);
    else this.names.delete(name);
  }

  #outlasts(binding: Binding, reach: Reach): boolean {
    return reach === 'typed' || (this.#order.get(binding) ?? 0) < reach;
  }

  #enter(reach: Reach): Reach {
    return reach === 'typed' ? reach : this.#count + 1;
  }

  #import(statement: Node, reach: Reach): void {
    const items = importItems(statement);
    if (items.length === 0) (reach === 'typed' ? this.declaredStars : this.stars).push(importedFrom(statement));
    for (const { path, named, bound, boundPath } of items) {
      const name = bound?.text() ?? '';
      const isOffered = kindOf(named.parent()) === 'aliased_import' && name === named.text();

      const source = path.slice(0, -1).map((part, index, all) => (part && all[index + 1] ? `${part}.` : part || '.'));
      const imported = `${source.length > 0 ? `from ${source.join('')} ` : ''}import ${path.at(-1)}`;
      const text = boundPath.at(-1) === name ? imported : `${imported} as ${name}`;
      this.#bind(name, { kind: 'import', text, path: boundPath, isOffered }, reach);
    }
  }

  #definition(outer: Node, reach: Reach): void {
    const node = fieldOf(outer, 'definition') ?? outer;
    const decorators = node === outer ? [] : partsOf(outer).slice(0, -1).flatMap(partsOf);
    const name = fieldOf(node, 'name')?.text();
    if (decorators.some((one) => /^\w+\.(?:setter|deleter)$/.test(one.text())) && this.names.has(name ?? '')) return;
    const isClass = kindOf(node) === 'class_definition';
    // Only the body of one plain function shows all that it gives.
    if (name === '__getattr__' && reach !== 'typed')
      this.getattr = this.names.has(name) || isClass || decorators.length > 0 ? undefined : node;
    this.#bind(
      name,
      isClass ? this.#class(node, decorators) : readFunction(this.#module, node, decorators, this.#isClass),
      reach,
    );
  }

  #class(node: Node, decorators: readonly Node[]): Binding {
    const [text, body] = [node.text(), new Scope(this.#module, this.#top, this.#text, true)];
    body.read(fieldOf(node, 'body'), ALWAYS);
    const members = body.names;
    const slots = members.get('__slots__')?.flatMap((one) => (one.kind === 'value' ? (one.terms ?? []) : [])) ?? [];
    const add = (name: string) => remember(members, name, () => [{ kind: 'value', text: `self.${name}` }]);
    for (const name of slots) if (typeof name === 'string') add(name);
    for (const { 0: written, 1: name = '', index } of text.matchAll(SETS_MEMBER))
      if (!members.has(name) && this.#isAssigned(offsetOf(node) + index + written.length - 1, node)) add(name);
    const metaclass = partsOf(fieldOf(node, 'superclasses')).find((one) => keywordOf(one) === 'metaclass');
    const made = ['__new__', '__init__'].flatMap((name) => members.get(name)?.[0]?.warnings ?? []);
    const name = fieldOf(node, 'name')?.text() ?? '';
    return {
      kind: 'class',
      text: readHeading(node, text),
      bases: basesOf(node).map((base) => readReference(fieldOf(base, 'value') ?? base)),
      hasMetaclass: metaclass !== undefined && !metaclass.text().endsWith('ABCMeta'),
      decorators: decorators.map(readDecorator),
      members,
      isOpen: members.has('__getattr__') || members.has('__getattribute__') || COMPUTES_MEMBERS.test(text),
      warnings: [
        ...decorators.flatMap((one) => readDeprecating(this.#module, one)),
        // A constructor may warn only of being called directly.
        ...made.filter(({ words }) => words.includes(name) || !/construct|instantiat|direct/i.test(words)),
      ],
    };
  }

  /** Whether the attribute at that offset is assigned to, in that class and in none inside it. */
  #isAssigned(offset: number, type: Node): boolean {
    const attribute = this.#top.leafAt(offset)?.parent();
    if (!attribute || kindOf(attribute) !== 'attribute' || !originAt(attribute)) return false;
    return nearest(attribute, /^class_definition$/)?.id() === type.id();
  }

  #expression(statement: Node, reach: Reach): void {
    const call = findCall(statement);
    if (call) {
      this.#call(call, reach);
      return;
    }
    const [node] = partsOf(statement);
    if (kindOf(node) === 'assignment') this.#assignment(node, reach);
    else if (fieldOf(node, 'left')?.text() === '__all__') this.extendAll(readTerms(fieldOf(node, 'right')));
  }

  #call(call: Node, reach: Reach): void {
    const [first] = argumentsOf(call);
    if (fieldOf(fieldOf(call, 'function'), 'object')?.text() === '__all__') {
      if (calleeNameOf(call) !== 'remove')
        this.extendAll(calleeNameOf(call) === 'append' ? [dottedNameIn(first)] : readTerms(first));
      return;
    }
    if (reach === ALWAYS) this.warnings.push(...readWarning(this.#module, call));
    for (const argument of argumentsOf(call))
      for (const binding of this.names.get(argument.text()) ?? [])
        if (binding.kind === 'class' && calleeNameOf(call) !== 'register') binding.decorators.push(readDecorator(call));
  }

  #assignment(node: Node | undefined, reach: Reach): void {
    const [left, type] = [fieldOf(node, 'left'), fieldOf(node, 'type')];
    let right = fieldOf(node, 'right');
    if (kindOf(right) === 'assignment') this.#assignment(right, reach);
    while (kindOf(right) === 'assignment') right = fieldOf(right, 'right');
    const text = node?.text().slice(0, 300) ?? '';
    for (const name of listTargets(left)) {
      const value = kindOf(left) === 'identifier' ? right : undefined;
      const target = readReference(value);
      const isField = this.#isClass && type !== undefined && !/\bClassVar\b/.test(type.text());
      const terms = /all|^__slots__$/i.test(name) ? readTerms(value) : [undefined];
      const madeBy = kindOf(value) === 'call' ? readReference(fieldOf(value, 'function')) : undefined;
      const isIncidental = /^(?:TypeVar|ParamSpec|getLogger)$/.test(madeBy?.path.at(-1) ?? '');
      const [first, ...given] = madeBy?.path.at(-1) === 'partial' ? argumentsOf(value) : [];
      const partialOf = given.every((one) => keywordOf(one) !== undefined) ? readReference(first) : undefined;
      const field = isField ? (right ? 'optional' : 'required') : undefined;
      const binding: Binding =
        target && !field && name !== '__all__'
          ? { kind: 'alias', text, target }
          : { kind: 'value', text, terms, madeBy, partialOf, field, isIncidental };
      const isAdded = terms.some((term) => typeof term === 'object' && term.path.join() === name);
      if (name === '__all__' && isAdded)
        this.extendAll(terms.filter((term) => typeof term !== 'object' || term.path.join() !== name));
      else this.#bind(name, binding, right || this.#isClass ? reach : 'typed');
    }
  }
}

function isOverload(binding: Binding): boolean {
  return binding.kind === 'function' && binding.decorators.some(({ text }) => text.endsWith('overload'));
}

function listTargets(target: Node | undefined): string[] {
  if (kindOf(target) === 'identifier') return [target?.text() ?? ''];
  return UNPACKS.test(kindOf(target)) ? partsOf(target).flatMap(listTargets) : [];
}
