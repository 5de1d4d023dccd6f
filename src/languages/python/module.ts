import { groupBy, remember } from '../../core/maps.js';
import { countWhile } from '../../core/sorted.js';
import { escapeRegex } from '../../core/text.js';
import { fieldOf, isField, kindOf, lineOf, type Node, nearest, offsetOf, partsOf, spanOf } from '../syntax.js';
import type { Barrier } from '../syntax-node.js';

/** Where a name gets its value from. An import's `path` begins with one empty part for each leading dot. */
export type PythonOrigin =
  | { kind: 'import'; path: string[] }
  | { kind: 'expression'; node: Node }
  /** `node` is the class or the function. */
  | { kind: 'definition'; node: Node }
  /** The first parameter of a method. `node` is its class. */
  | { kind: 'self'; node: Node }
  /** `node` is the type that it is declared to have. */
  | { kind: 'annotated'; node: Node; line: number }
  | { kind: 'parameter' | 'opaque'; line: number };

const SCOPE =
  /^(?:module|function_definition|lambda|class_definition|(?:list|set|dictionary)_comprehension|generator_expression)$/;
const COMPOUND =
  /^(?:module|block|\w+_definition|(?:if|for|while|try|with|match)_statement|(?:elif|else|except|finally|case)_clause)$/;
const UNPACKING =
  /^(?:pattern_list|tuple_pattern|list_pattern|(?:list|dictionary)_splat_pattern|as_pattern_target|tuple|list)$/;

/** One parsed file, and the scopes of its names. */
export class Module {
  readonly path: string;
  readonly root: Node;
  readonly #assignedMembers = new Map<string, Map<number | undefined, { origin: PythonOrigin }[]>>();
  #starImports: string[][] | undefined;
  readonly #text: string;
  readonly #places = new Map<string, number[]>();
  readonly #occurrences = new Map<string, Node[]>();
  readonly #bindings = new Map<string, Map<number, PythonOrigin[]>>();
  /** The words after `global` and `nonlocal`. */
  readonly #declaredElsewhere: Set<string>;
  /** The parts of a definition that bind nothing outside it. In a parameter's default, `:=` would. */
  readonly #innerParts: string[];

  constructor(path: string, text: string, root: Node) {
    this.path = path;
    this.root = root;
    this.#text = text;
    this.#declaredElsewhere = new Set(
      text
        .match(DECLARATION)
        ?.join(' ')
        .split(/[\s\\,;#]+/),
    );
    this.#innerParts = text.includes(':=') ? ['block'] : ['block', 'parameters'];
  }

  occurrencesOf(name: string): Node[] {
    return remember(this.#occurrences, name, () => this.#identifiers(name, this.#placesOf(name)));
  }

  /** Whether a statement that spells the name has a syntax error, or stands beside one. That is quicker than listing all errors. */
  isNearError(name: string): boolean {
    const isFaulty = (outer: Node, inner: Node) =>
      outer.kind() === 'ERROR' ||
      (COMPOUND.test(outer.kind()) && (outer.hasErrorChild() || (!COMPOUND.test(inner.kind()) && inner.holdsError())));
    return this.#placesOf(name).some((at) => at >= offsetOf(this.root) && !this.root.leafAt(at, isFaulty));
  }

  /** The places where a string spells the name. */
  stringsWith(name: string): { string: Node; at: number }[] {
    return this.#placesOf(name).flatMap((at) => {
      const leaf = this.root.leafAt(at);
      const string = leaf?.kind() === 'string_content' ? leaf.parent() : undefined;
      return string ? { string, at } : [];
    });
  }

  /** What binds `name` in each scope that can be seen from that place, innermost first. A class's body cannot be seen from its methods. */
  originsAt(place: Node, name: string): { scope: number; origins: PythonOrigin[] }[] {
    const scopes = scopesAround(place).filter((scope, depth) => depth === 0 || kindOf(scope) !== 'class_definition');
    return scopes
      .map((scope) => ({ scope: scope.id(), origins: this.#bindingsIn(scope, name) }))
      .filter(({ origins }) => origins.length > 0);
  }

  /** What a class gives to that name in its own body, and in assignments to `self.name`. */
  membersOf(type: Node, name: string): PythonOrigin[] {
    const byClass = remember(this.#assignedMembers, name, () => {
      const assigned = this.occurrencesOf(name).flatMap((node) => {
        const target = node.parent();
        const origin = target && fieldOf(target, 'object')?.text() === 'self' && boundBy(target, target);
        return origin ? { origin, owner: nearest(node, /^class_definition$/)?.id() } : [];
      });
      return groupBy(assigned, ({ owner }) => owner);
    });
    return [...this.#bindingsIn(type, name), ...(byClass.get(type.id()) ?? []).map(({ origin }) => origin)];
  }

  /** The classes of this file that name that one as a base. */
  subclassesOf(type: Node): Node[] {
    return this.occurrencesOf(fieldOf(type, 'name')?.text() ?? '').flatMap((node) => {
      const holder = node.parent()?.parent();
      return holder && kindOf(holder) === 'class_definition' && kindOf(node.parent()) === 'argument_list' ? holder : [];
    });
  }

  /** The modules of `from x import *`. */
  starImports(): string[][] {
    this.#starImports ??= /\bimport[\s\\]*\*/.test(this.#text)
      ? this.root.findAll({ rule: { kind: 'wildcard_import' } }).map((star) => importedFrom(star.parent()))
      : [];
    return this.#starImports;
  }

  #placesOf(name: string): number[] {
    return remember(this.#places, name, () =>
      name === ''
        ? []
        : Array.from(this.#text.matchAll(new RegExp(`(?<!\\w)${escapeRegex(name)}(?!\\w)`, 'g')), ({ index }) => index),
    );
  }

  /** Searching the text and going down to each place is many times faster than a walk over the tree. */
  #identifiers(name: string, places: readonly number[], isBarred?: Barrier): Node[] {
    return places.flatMap((place) => {
      const leaf = this.root.leafAt(place, isBarred);
      return leaf?.kind() === 'identifier' && leaf.text() === name ? leaf : [];
    });
  }

  #bindingsIn(scope: Node, name: string): PythonOrigin[] {
    const byScope = this.#declaredElsewhere.has(name)
      ? remember(this.#bindings, name, () => this.#byScope(this.#mayBind(name, this.#placesOf(name))))
      : remember(this.#bindings, `${name} ${scope.id()}`, () => this.#byScope(this.#mayBindIn(scope, name)));
    return byScope.get(scope.id()) ?? [];
  }

  /** Only in the scope's own text, and outside the definitions in it. */
  #mayBindIn(scope: Node, name: string): Node[] {
    const isModule = kindOf(scope) === 'module';
    const { start, end } = spanOf(scope);
    const all = this.#placesOf(name);
    const before = (offset: number) => countWhile(all, (place) => place < offset);
    const isNested = (outer: Node, inner: Node) =>
      (isModule || offsetOf(outer) > start) &&
      outer.kind().endsWith('_definition') &&
      this.#innerParts.includes(inner.kind());
    return this.#mayBind(name, all.slice(before(start), before(end)), isNested);
  }

  #mayBind(name: string, places: readonly number[], isBarred?: Barrier): Node[] {
    return this.#identifiers(
      name,
      places.filter((at) => mayBind(this.#text, at, at + name.length)),
      isBarred,
    );
  }

  #byScope(occurrences: readonly Node[]): Map<number, PythonOrigin[]> {
    const byParent = groupBy(occurrences, (node) => kindOf(node.parent()));
    const declaredAs = (kind: string) => new Set(byParent.get(kind)?.map((node) => scopesAround(node)[0]?.id()));
    const [globals, nonlocals] = [declaredAs('global_statement'), declaredAs('nonlocal_statement')];
    const byScope = new Map<number, PythonOrigin[]>();
    for (const node of occurrences) {
      const origin = originAt(node);
      if (!origin) continue;
      const isParameter = /parameters?$/.test(kindOf(outermostTarget(node).parent()));
      const scopes = isParameter ? [nearest(node, SCOPE)] : scopesAround(node);
      const owner = globals.has(scopes[0]?.id()) ? this.root : scopes.find((scope) => !nonlocals.has(scope?.id()));
      remember(byScope, owner?.id() ?? 0, () => []).push(origin);
    }
    return byScope;
  }
}

const DECLARATION = /\b(?:global|nonlocal)\b(?:\\\n|.)*/g;

const BEGINS_ITEM = /(?<=(?:\bimport|,)[\s\\]*)/y;

/** Most names are plain uses. One that a dot follows is bound only by `import a.b`. */
function mayBind(text: string, start: number, end: number): boolean {
  BEGINS_ITEM.lastIndex = start;
  return text[end] !== '.' || BEGINS_ITEM.test(text);
}

/** A definition's name, bases, defaults and annotations belong to the scope around it. */
function scopesAround(place: Node): Node[] {
  const chain = [place, ...place.ancestors()];
  return chain.filter((node, depth) => {
    const [inner, kind] = [chain[depth - 1], kindOf(node)];
    return (
      SCOPE.test(kind) && (!/_definition$|^lambda$/.test(kind) || (inner !== undefined && isField(node, 'body', inner)))
    );
  });
}

export function importAround(node: Node): Node | undefined {
  const isInItem = /^(?:dotted_name|aliased_import)$/.test(kindOf(node.parent()));
  return isInItem ? nearest(node, /^import(?:_from)?_statement$/) : undefined;
}

export function importedFrom(statement: Node | null | undefined): string[] {
  const [, dots = '', rest = ''] =
    /^(\.*)(.*)$/s.exec(fieldOf(statement, 'module_name')?.text().replace(/\s/g, '') ?? '') ?? [];
  return [...Array.from(dots, () => ''), ...(rest ? rest.split('.') : [])];
}

/** What each item of an import statement names in full, with the node that spells it and the one that it binds. */
export function importItems(
  statement: Node,
): { path: string[]; named: Node; bound: Node | undefined; boundPath: string[] }[] {
  const source = importedFrom(statement);
  return statement.fieldChildren('name').map((item) => {
    const [named, alias] = [fieldOf(item, 'name') ?? item, fieldOf(item, 'alias')];
    const path = [...source, ...partsOf(named).map((part) => part.text())];
    // `import a.b` binds `a`.
    return {
      path,
      named,
      bound: alias ?? partsOf(named)[0],
      boundPath: alias || source.length > 0 ? path : path.slice(0, 1),
    };
  });
}

export function originAt(node: Node): PythonOrigin | undefined {
  const statement = importAround(node);
  if (statement) {
    const item = importItems(statement).find(({ bound }) => bound?.id() === node.id());
    return item && { kind: 'import', path: item.boundPath };
  }
  return boundBy(node, outermostTarget(node));
}

function outermostTarget(node: Node): Node {
  const outer = node.parent();
  return outer && UNPACKING.test(kindOf(outer)) ? outermostTarget(outer) : node;
}

/** `target` is the node itself, or the list that it is unpacked from. */
function boundBy(node: Node, target: Node): PythonOrigin | undefined {
  const [holder, line] = [target.parent(), lineOf(node)];
  const kind = kindOf(holder);
  const annotation = target === node ? fieldOf(holder, 'type') : undefined;
  if (!holder) return undefined;
  if (/^(?:lambda_)?parameters$/.test(kind)) {
    const owner =
      target === node && partsOf(holder)[0]?.id() === node.id() ? classOfMethod(holder.parent()) : undefined;
    return owner ? { kind: 'self', node: owner } : { kind: 'parameter', line };
  }
  if (kind.endsWith('_parameter')) {
    if (partsOf(holder)[0]?.id() !== target.id() || kind === 'type_parameter') return undefined;
    return annotation ? { kind: 'annotated', node: annotation, line } : { kind: 'parameter', line };
  }
  if (kind.endsWith('_definition'))
    return isField(holder, 'name', target) ? { kind: 'definition', node: holder } : undefined;
  if (kind === 'as_pattern') {
    const entered =
      kindOf(holder.parent()) === 'with_item' && node.parent()?.id() === target.id() ? partsOf(holder)[0] : undefined;
    if (!isField(holder, 'alias', target)) return undefined;
    return entered && kindOf(entered) === 'call' ? { kind: 'expression', node: entered } : { kind: 'opaque', line };
  }
  if (!isField(holder, kind === 'named_expression' ? 'name' : 'left', target)) return undefined;
  if (kind === 'assignment' || kind === 'named_expression') {
    const value = fieldOf(holder, kind === 'assignment' ? 'right' : 'value');
    if (annotation) return { kind: 'annotated', node: annotation, line };
    return value && target === node ? { kind: 'expression', node: value } : { kind: 'opaque', line };
  }
  return /^(?:augmented_assignment|for_statement|for_in_clause)$/.test(kind) ? { kind: 'opaque', line } : undefined;
}

/** The class in whose own body a name is defined. */
export function classDefining(name: Node): Node | undefined {
  const isParameter = /parameters?$/.test(kindOf(outermostTarget(name).parent()));
  const [scope] = isParameter ? [] : scopesAround(name);
  return kindOf(scope) === 'class_definition' ? scope : undefined;
}

/** Undefined for a plain function, and for a static method. */
function classOfMethod(method: Node | null | undefined): Node | undefined {
  const owner = method && nearest(method, SCOPE);
  return owner && kindOf(owner) === 'class_definition' && !decoratorsOf(method).includes('@staticmethod')
    ? owner
    : undefined;
}

export function decoratorsOf(definition: Node): string[] {
  const around = definition.parent();
  return kindOf(around) === 'decorated_definition'
    ? partsOf(around)
        .slice(0, -1)
        .map((one) => one.text().trim())
    : [];
}

export function basesOf(type: Node): Node[] {
  return partsOf(fieldOf(type, 'superclasses')).filter(
    (base) => kindOf(base) !== 'keyword_argument' && base.text() !== 'object',
  );
}
