import { posix } from 'node:path';
import { groupBy, remember } from '../../core/maps.js';
import type { Span } from '../../core/text.js';
import type { CodeFile } from '../code-files.js';
import type { Binding, Editable, NewImport, Site, TextEdit, Use } from '../fixer.js';
import { ImportLists, type ImportStatement } from '../import-lists.js';
import { fieldOf, isField, kindOf, type Node, nearest, offsetOf, parseAs, partsOf, spanOf } from '../syntax.js';
import { isMarkedAsPassedOn, isNeededByText } from './hidden-uses.js';
import { classDefining, importAround, importedFrom, importItems, Module, originAt } from './module.js';
import type { Neighbours } from './neighbours.js';
import { readQuoted } from './quoted.js';

const WATCHES_WARNINGS = /\b(?:warns|deprecated_call|assertWarns\w*|assert_warns)\(|\bcatch_warnings\(record/;

export function isVariable(node: Node): boolean {
  const parent = node.parent();
  const isKeyword = kindOf(parent) === 'keyword_argument' && isField(parent, 'name', node);
  return !isKeyword && !isField(parent, 'attribute', node) && !/^(?:dotted_name|aliased_import)$/.test(kindOf(parent));
}

export function isParameter(node: Node): boolean {
  return /parameters?$|splat_pattern$/.test(kindOf(node.parent())) && originAt(node) !== undefined;
}

/** To patch or delete the new name would change what all its users get. */
function isOverwritten(attribute: Node): boolean {
  const parent = attribute.parent();
  return (
    kindOf(parent) === 'delete_statement' || (/assignment$/.test(kindOf(parent)) && isField(parent, 'left', attribute))
  );
}

function itemFor({ name, local }: NewImport): string {
  return name === local ? name : `${name} as ${local}`;
}

function write(module: string, list: string): string {
  return `from ${module} import ${list.startsWith('\n') ? `(${list})` : list}`;
}

/** One item of an import statement, with the name that it spells and the one that it binds. */
interface Origin {
  statement: Node;
  item: Span;
  named: Node;
  bound: Node;
}

/** A place that spells a name: an identifier, or the string of a quoted type with the path that ends there. */
interface Place {
  node: Node;
  quotedPath?: string[];
}

/** A module's imports, and the ways in which it spells a name. Equal imports in one scope are one binding. */
export class PythonFile implements Editable {
  readonly bindings: Binding[] = [];
  readonly #code: CodeFile;
  readonly #module: Module;
  readonly #neighbours: Neighbours;
  readonly #lists: ImportLists;
  readonly #imports = new Map<Binding, { scope: number | undefined; origins: Origin[] }>();
  readonly #places = new Map<string, Map<number, Place>>();
  readonly #variables = new Map<string, number[]>();
  #top: number | undefined;

  constructor(code: CodeFile, neighbours: Neighbours) {
    this.#code = code;
    this.#neighbours = neighbours;
    this.#module = new Module(code.path, code.text, parseAs('python', code.text));
    const rule = { any: [{ kind: 'import_statement' }, { kind: 'import_from_statement' }] };
    const known = new Map<string, Binding>();
    const statements = this.#module.root.findAll({ rule }).map((statement) => this.#read(statement, known));
    this.#lists = new ImportLists(code.text, statements);
  }

  #read(statement: Node, known: Map<string, Binding>): ImportStatement {
    const source = importedFrom(statement).join('.');
    const from = fieldOf(statement, 'module_name');
    const items = importItems(statement).flatMap(({ named, bound, boundPath }) => {
      if (!bound) return [];
      const [local, module, name] = [bound.text(), from ? source : boundPath.join('.'), from && named.text()];
      const scope = this.#scopeOf(bound, local);
      const binding = remember(known, [scope, local, module, name].join(' '), () =>
        this.#bind(local, module, name, scope),
      );
      const item = spanOf(kindOf(named.parent()) === 'aliased_import' ? (named.parent() ?? named) : named);
      binding.statements++;
      this.#imports.get(binding)?.origins.push({ statement, item, named, bound });
      return { ...item, binding };
    });
    const star = partsOf(statement).find((part) => kindOf(part) === 'wildcard_import');
    if (star) {
      const binding = { local: '*', module: source, name: '*', statements: 1, references: [], isShared: true };
      items.push({ ...spanOf(star), binding });
      const origins = [{ statement, item: spanOf(star), named: star, bound: star }];
      this.#imports.set(binding, { scope: this.#module.root.id(), origins });
    }
    const block = statement.parent();
    const isOnly = kindOf(block) === 'block' && partsOf(block).length === 1;
    const list = star ? undefined : from;
    return {
      ...spanOf(statement),
      items,
      block: block?.id(),
      form: 'from',
      takesFrom: list && source,
      itemFor,
      write,
      moveTo: list && ((text) => ({ ...spanOf(list), text })),
      emptied: isOnly ? { ...spanOf(statement), text: 'pass' } : undefined,
    };
  }

  #bind(local: string, module: string, name: string | undefined, scope: number | undefined): Binding {
    const origins: Origin[] = [];
    const findReferences = () => {
      // An assignment to the name is no use of it. Beside a `try` it is the fallback, and must be weighed with the import.
      const isUse = (node: Node) => !isParameter(node) && (isTried(origins) || !originAt(node));
      return this.placesOf(local).filter((at) => {
        const node = this.#placeAt(at)?.node;
        return node && isUse(node) && this.#scopeOf(node, local) === scope;
      });
    };
    const isRebound = () => !isTried(origins) && this.#hasOtherValues(local, origins);
    const mustStay = () => this.#mustStay(binding, scope, origins);
    const known: { references?: number[]; isShared?: boolean } = {};
    const binding: Binding = {
      ...{ local, module, name, statements: 0 },
      get references() {
        known.references ??= findReferences();
        return known.references;
      },
      get isRebound() {
        return isRebound();
      },
      get isShared() {
        known.isShared ??= mustStay();
        return known.isShared;
      },
    };
    this.bindings.push(binding);
    this.#imports.set(binding, { scope, origins });
    return binding;
  }

  /** Whether more depends on an import than its references. */
  #mustStay(
    { local, module, name, references }: Binding,
    scope: number | undefined,
    origins: readonly Origin[],
  ): boolean {
    const { text, path } = this.#code;
    const isOfClass = ({ bound }: Origin) => classDefining(bound) !== undefined;
    const isMarked = ({ statement, item }: Origin) => isMarkedAsPassedOn(text, spanOf(statement), item);
    if (this.#hasOtherValues(local, origins) || origins.some(isOfClass) || origins.some(isMarked)) return true;
    // A module may be imported to see whether it is there, or to load several of its parts.
    if (name === undefined && (isTried(origins) || new Set(origins.map(({ named }) => named.text())).size > 1))
      return true;
    if (isNeededByText(this.#module, text, local)) return true;
    if (scope !== this.#module.root.id()) return false;
    // A name that the file itself never uses is there for others, as a setting or a test's fixture is.
    return (
      references.length === 0 ||
      posix.basename(path).startsWith('__init__.') ||
      this.#neighbours.take(this.#code, local, module)
    );
  }

  #hasOtherValues(local: string, origins: readonly Origin[]): boolean {
    return origins.some(({ bound }) => this.#module.originsAt(bound, local)[0]?.origins.length !== origins.length);
  }

  #scopeOf(node: Node, name: string): number | undefined {
    return this.#module.originsAt(node, name)[0]?.scope;
  }

  #placesNamed(name: string): Map<number, Place> {
    return remember(this.#places, name, () => {
      const places = new Map<number, Place>(this.#module.occurrencesOf(name).map((node) => [offsetOf(node), { node }]));
      for (const { string, at } of this.#module.stringsWith(name)) {
        const quoted = readQuoted(string, at + name.length);
        if (quoted?.kind === 'type') places.set(at, { node: string, quotedPath: quoted.path });
      }
      return places;
    });
  }

  #nameAt(offset: number): string {
    return /^[\p{L}\p{N}_]+/u.exec(this.#code.text.slice(offset, offset + 200))?.[0] ?? '';
  }

  #placeAt(offset: number): Place | undefined {
    return this.#placesNamed(this.#nameAt(offset)).get(offset);
  }

  placesOf(name: string): number[] {
    return remember(this.#variables, name, () =>
      [...this.#placesNamed(name)].flatMap(([at, { node, quotedPath }]) =>
        (quotedPath ? quotedPath.length === 1 : isVariable(node)) ? at : [],
      ),
    );
  }

  siteAt(offset: number): Site {
    const { node, quotedPath } = this.#placeAt(offset) ?? {};
    const parent = node?.parent();
    if (!node || !parent) return { kind: 'other', why: 'is no plain name' };
    const handler = partsOf(nearest(node, /^except_clause$/)).find((part) => kindOf(part) !== 'block');
    if (/\b(?:Attribute|Import|ModuleNotFound)Error\b/.test(handler?.text() ?? ''))
      return { kind: 'other', why: 'is the fallback for another version' };
    if (
      nearest(node, /^interpolation$/)
        ?.children()
        .some((part) => kindOf(part) === '=')
    )
      return { kind: 'other', why: 'is printed as it is written' };
    const isWatched = (outer: Node) =>
      kindOf(outer) === 'with_statement' && WATCHES_WARNINGS.test(partsOf(outer)[0]?.text() ?? '');
    if (node.ancestors().some(isWatched)) return { kind: 'other', why: 'stands in a test of its warning' };
    const name = this.#nameAt(offset);
    const span = { start: offset, end: offset + name.length };
    if (quotedPath) {
      const path = this.#pathFrom(node, span.end - quotedPath.join('.').length, quotedPath);
      return {
        kind: quotedPath.length > 1 ? 'member' : 'variable',
        span,
        path,
        isRelayed: () => this.#isRelayed(path),
      };
    }
    const statement = importAround(node);
    if (statement) return this.#importSite(statement, node);
    if (originAt(node)) return { kind: 'other', why: 'is being defined' };
    const isMember = isField(parent, 'attribute', node);
    const names: string[] = [];
    let head: Node | undefined = isMember ? parent : node;
    for (; kindOf(head) === 'attribute'; head = fieldOf(head, 'object'))
      names.unshift(fieldOf(head, 'attribute')?.text() ?? '');
    const path =
      head && kindOf(head) === 'identifier' ? this.#pathFrom(head, offsetOf(head), [head.text(), ...names]) : undefined;
    if (isMember && path?.binding && isOverwritten(parent)) return { kind: 'other', why: 'is being overwritten' };
    const within = fieldOf(nearest(node, /^function_definition$/), 'name')?.text();
    const isRelayed = () => this.#isRelayed(path) || this.#isImportedInClass(name);
    return { kind: isMember ? 'member' : 'variable', span, path, within, isRelayed };
  }

  #pathFrom(place: Node, start: number, names: string[]): Use['path'] {
    const [name = ''] = names;
    const [{ scope, origins } = { scope: undefined, origins: [] }] = this.#module.originsAt(place, name);
    const binding = this.bindings.find((one) => one.local === name && this.#imports.get(one)?.scope === scope);
    if (origins.length > 0) return binding?.statements === origins.length ? { start, names, binding } : undefined;
    // A name from the one star import is as if it were listed there.
    const [star, second] = [...this.#imports.keys()].filter(({ local }) => local === '*');
    return star && !second ? { start, names: ['*', ...names], binding: star } : { start, names, binding: undefined };
  }

  #isRelayed(path: Use['path']): boolean {
    return this.#findOwnModule(path) !== undefined;
  }

  #findOwnModule(path: Use['path']): string | undefined {
    if (!path?.binding) return undefined;
    const { module, name } = path.binding;
    const owner = [module.split('.'), name ?? [], path.names.slice(1, -1)].flat().at(-1);
    return owner !== undefined && this.#neighbours.haveModule(owner) ? owner : undefined;
  }

  findRelay(offset: number): string | undefined {
    const name = this.#nameAt(offset);
    const node = this.#placeAt(offset)?.node;
    const string = node ? undefined : this.#module.stringsWith(name).find(({ at }) => at === offset)?.string;
    const quoted = string && readQuoted(string, offset + name.length);
    if (quoted?.kind === 'patch') return quoted.path.slice(-2, -1).find((one) => this.#neighbours.haveModule(one));
    const owner = quoted?.kind === 'member' ? quoted.owner : fieldOf(node?.parent(), 'object');
    return owner && this.#findOwnModule(this.#pathFrom(owner, offsetOf(owner), [...owner.text().split('.'), name]));
  }

  #isImportedInClass(name: string): boolean {
    const origins = this.bindings.flatMap((one) => (one.local === name && this.#imports.get(one)?.origins) || []);
    return origins.some(({ bound }) => classDefining(bound));
  }

  #importSite(statement: Node, node: Node): Site {
    const dotted = node.parent() ?? node;
    const start = offsetOf(dotted);
    const [binding] =
      [...this.#imports].find(([, { origins }]) => origins.some(({ item }) => item.start === start)) ?? [];
    if (binding?.name !== undefined) return { kind: 'import', binding };
    const module = dotted.text();
    const moveTo = (to: string): TextEdit | TextEdit[] | undefined => {
      const keepsName = binding && kindOf(dotted.parent()) !== 'aliased_import';
      if (keepsName && module.includes('.')) return undefined;
      if (keepsName && this.#mayRename(binding, to))
        return [start, ...binding.references].map((at) => ({ start: at, end: at + module.length, text: to }));
      return { ...spanOf(dotted), text: keepsName ? `${to} as ${module}` : to };
    };
    return { kind: 'load', module: binding ? module : importedFrom(statement).join('.'), moveTo };
  }

  /** Whether a module can go by its new name in the whole file, so that it needs no alias. */
  #mayRename(binding: Binding, name: string): boolean {
    const mustStay = (at: number) => this.siteAt(at).kind === 'other';
    const isTaken = this.placesOf(name).length > 0 || this.bindings.some(({ local }) => local === name);
    return !(
      name.includes('.') ||
      isTaken ||
      binding.statements > 1 ||
      binding.isShared ||
      binding.references.some(mustStay)
    );
  }

  isVisible(name: string, binding: Binding | undefined, offset: number): boolean {
    if (name === '*') return true;
    const place = this.#placeAt(offset)?.node;
    const [nearestScope] = place ? this.#module.originsAt(place, name) : [];
    const own = binding && this.#imports.get(binding);
    if (!own) return nearestScope === undefined;
    // An import under a condition holds only for the rest of its block.
    const isInForce = ({ statement }: Origin) =>
      offsetOf(statement) < offset && offset < spanOf(statement.parent() ?? this.#module.root).end;
    return (
      own.origins.some(isInForce) &&
      nearestScope?.scope === own.scope &&
      nearestScope?.origins.length === own.origins.length
    );
  }

  /** An import in a function would hide the same one outside it from the function's earlier lines. */
  mayRepeat(binding: Binding, beside: Binding | undefined): boolean {
    const inner = beside && this.#imports.get(beside);
    const scope = this.#imports.get(binding)?.scope;
    const place = inner?.origins[0]?.bound;
    return (
      !place ||
      inner.scope === scope ||
      this.#module.originsAt(place, binding.local).every((one) => one.scope !== scope)
    );
  }

  editImports(added: readonly NewImport[], dropped: readonly Binding[]): TextEdit[] | undefined {
    const edits = this.#lists.edit(added, dropped);
    const atTop = groupBy(
      added.filter(({ beside }) => !beside),
      ({ module }) => module,
    );
    if (!edits || atTop.size === 0) return edits;
    // Only a docstring and imports from __future__ must come before it.
    const isCode = (node: Node, index: number) =>
      kindOf(node) !== 'future_import_statement' && !(index === 0 && kindOf(partsOf(node)[0]) === 'string');
    this.#top ??= offsetOf(partsOf(this.#module.root).find(isCode) ?? this.#module.root);
    const text = Array.from(atTop, ([module, own]) => `${write(module, own.map(itemFor).join(', '))}\n`).join('');
    const start = this.#top;
    return this.#code.positionOf(start).column === 1 ? [{ start, end: start, text }, ...edits] : undefined;
  }
}

function isTried(origins: readonly Origin[]): boolean {
  return origins.some(({ statement }) => kindOf(statement.parent()?.parent()) === 'try_statement');
}
