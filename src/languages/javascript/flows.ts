import { remember } from '../../core/maps.js';
import type { CodeFile } from '../code-files.js';
import type { Renaming } from '../surroundings.js';
import { fieldOf, isField, kindOf, lineOf, type Node, nearest, nodeAround, partsOf, spelled } from '../syntax.js';
import { packageOf } from './modules.js';

// The key of a plain object is data: it can be printed, listed, merged, stored and read back. So a key is renamed only if
// its object is followed from where it is written to where it is used. The steps below are all that are understood, and
// any other ends the search with the place where it lost sight of the object.

interface At {
  code: CodeFile;
  node: Node;
}

/** A value is `written` in the project's code, or comes from the `library`. */
type Source = 'written' | 'library' | undefined;

const FUNCTION = /^(?:function_declaration|function_expression|arrow_function|method_definition)$/;
const KEEPS_VALUE = /^(?:(?:parenthesized|as|satisfies|non_null|await)_expression|jsx_expression)$/;
const ELEMENT = /^jsx_(?:opening|self_closing)_element$/;
const NAMES = ['identifier', 'type_identifier', 'property_identifier', 'shorthand_property_identifier'];
const DECLARES =
  /^(?:variable_declarator|function_declaration|method_definition|public_field_definition|(?:required|optional)_parameter)$/;
const SCOPE = /^(?:program|statement_block|for_\w*statement|class_body|function_\w+|arrow_function|method_definition)$/;

const isChoice = (node: Node | null) =>
  kindOf(node) === 'ternary_expression' || /^(?:\?\?|\|\||&&)$/.test(kindOf(fieldOf(node, 'operator')));

export class Flows {
  readonly #renaming: Renaming;
  readonly #parse: (code: CodeFile) => Node;
  readonly #roots = new Map<string, Node>();
  readonly #spelled = new Map<string, Node[]>();
  readonly #known = new Map<string, unknown>();

  constructor(renaming: Renaming, parse: (code: CodeFile) => Node) {
    this.#renaming = renaming;
    this.#parse = parse;
  }

  /** Where the object of the key at that offset is lost from sight, as `file:line`. */
  followKey(code: CodeFile, start: number): string | undefined {
    const holder = nearest(this.#nodeAt(code, start), /^(?:object|jsx_(?:opening|self_closing)_element)$/);
    const lost = holder && this.#followHolder({ code, node: holder }, 0);
    return lost && `${lost.code.path}:${lineOf(lost.node)}`;
  }

  /** Where the object comes from whose member is read at that offset. */
  traceRead(code: CodeFile, start: number): Source {
    const holder = nearest(this.#nodeAt(code, start), /^(?:(?:member|subscript)_expression|object_pattern)$/);
    const object = fieldOf(holder, 'object');
    return holder && (object ? this.#trace({ code, node: object }) : this.#traceTarget({ code, node: holder }));
  }

  /** Whether nothing but the library can be the holder of the member at that offset. A field can be set from anywhere. */
  isOnlyLibrary(code: CodeFile, start: number): boolean {
    const holder = nearest(this.#nodeAt(code, start), /^(?:(?:member|subscript)_expression|object_pattern)$/);
    let head = kindOf(holder) === 'object_pattern' ? fieldOf(holder?.parent(), 'value') : holder;
    while (fieldOf(head, 'object')) head = fieldOf(head, 'object');
    const isGlobal = head && kindOf(head) === 'identifier' && !this.#findInScope(code, head);
    return !holder || isGlobal || (kindOf(head) !== 'this' && this.traceRead(code, start) === 'library');
  }

  #nodeAt(code: CodeFile, start: number): Node {
    return nodeAround(this.#rootOf(code), { start, end: start + 1 });
  }

  #rootOf(code: CodeFile): Node {
    return remember(this.#roots, code.path, () => this.#parse(code));
  }

  /** Each question is answered once. One that leads back to itself gets `meanwhile`. */
  #ask<Answer>(question: string, { code, node }: At, meanwhile: Answer, answer: () => Answer): Answer {
    const key = `${question} ${node.id()} ${code.path}`;
    if (!this.#known.has(key)) this.#known.set(key, meanwhile).set(key, answer());
    return this.#known.get(key) as Answer;
  }

  /** An object or an element. Whatever else gives it keys must be written out too, since it may have either name. */
  #followHolder({ code, node }: At, depth: number): At | undefined {
    const isUnknown = (part: Node) => {
      const [spread] = [part, ...partsOf(part).slice(0, 1)].filter((one) => kindOf(one) === 'spread_element');
      if (spread) return partsOf(spread).some((value) => this.#trace({ code, node: value }) !== 'written');
      const usesWhole = kindOf(part) === 'method_definition' && /\bthis\b(?!\.)/.test(part.text());
      return usesWhole || kindOf(fieldOf(part, 'key')) === 'computed_property_name';
    };
    const unknown = depth === 0 && partsOf(node).find(isUnknown);
    if (unknown) return { code, node: unknown };
    const name = ELEMENT.test(kindOf(node)) && fieldOf(node, 'name');
    return name ? this.#followInto({ code, node: name }, 0, depth) : this.#follow({ code, node }, depth);
  }

  /** `depth` tells how many objects and arrays lie around the object in this value. */
  #follow(at: At, depth: number): At | undefined {
    return depth > 8 ? at : this.#ask(`follow ${depth}`, at, undefined, () => this.#step(at, depth));
  }

  #step(at: At, depth: number): At | undefined {
    const { code, node } = at;
    const parent = node.parent() ?? node;
    const [kind, outer] = [kindOf(parent), { code, node: parent }];
    if (kind === 'spread_element' || kind === 'pair' || kind === 'jsx_attribute' || kind === 'object') {
      const holder = nearest(node, /^(?:object|array|arguments|jsx_(?:opening|self_closing)_element)$/);
      if (!holder || kindOf(holder) === 'arguments') return at;
      return this.#followHolder({ code, node: holder }, depth + Number(kind !== 'spread_element'));
    }
    if (KEEPS_VALUE.test(kind) || isChoice(parent)) return this.#follow(outer, depth);
    switch (kind) {
      case 'array':
        return this.#follow(outer, depth + 1);
      case 'member_expression':
        if (depth > 0) return this.#follow(outer, depth - 1);
        return fieldOf(parent, 'property')?.text() === this.#renaming.next ? at : undefined;
      case 'subscript_expression':
        if (depth > 0) return this.#follow(outer, depth - 1);
        return kindOf(fieldOf(parent, 'index')) === 'string' ? undefined : at;
      case 'variable_declarator':
        return this.#followTarget(outer, depth);
      case 'arguments': {
        const callee = fieldOf(parent.parent(), 'function') ?? fieldOf(parent.parent(), 'constructor');
        const index = partsOf(parent).findIndex((one) => one.id() === node.id());
        return callee ? this.#followInto({ code, node: callee }, index, depth) : at;
      }
      case 'return_statement':
      case 'arrow_function': {
        const calls = this.#listCalls({ code, node: nearest(node, FUNCTION) ?? node });
        return calls === 'library' ? undefined : calls ? findLost(calls, (call) => this.#follow(call, depth)) : at;
      }
      default:
        return /^(?:(?:expression|if)_statement|unary_expression|type_query)$/.test(kind) ? undefined : at;
    }
  }

  /** A variable or a parameter that is given the value. */
  #followTarget(at: At, depth: number): At | undefined {
    const target = fieldOf(at.node, 'name') ?? fieldOf(at.node, 'pattern') ?? at.node;
    if (kindOf(target) === 'identifier' && !/^(?:public|private|protected|readonly) /.test(at.node.text()))
      return findLost(this.#listReferences({ ...at, node: target }), (one) => this.#follow(one, depth));
    const isPlain = (part: Node) => kindOf(part) !== 'rest_pattern' && !part.text().startsWith(this.#renaming.next);
    return kindOf(target) === 'object_pattern' && depth === 0 && partsOf(target).every(isPlain) ? undefined : at;
  }

  /** The value is an argument. The library takes both names, and the project's own function is looked into. */
  #followInto(callee: At, index: number, depth: number): At | undefined {
    if (this.#trace(callee) === 'library') return undefined;
    const declared = this.#findDeclarations(callee);
    if (declared.length === 0) return callee;
    return findLost(declared, ({ code, node }) => {
      const holder = fieldOf(node.parent(), 'value') ?? node.parent();
      if (!holder || !FUNCTION.test(kindOf(holder)) || /\barguments\b/.test(holder.text())) return callee;
      const parameter = listParameters(holder)[index];
      return parameter ? this.#followTarget({ code, node: parameter }, depth) : callee;
    });
  }

  #trace(at: At): Source {
    return this.#ask<Source>('trace', at, undefined, () => {
      const { code, node } = at;
      const [kind, parts] = [kindOf(node), partsOf(node)];
      const traceEach = (nodes: Node[]) => join(nodes.map((one) => this.#trace({ code, node: one })));
      if (KEEPS_VALUE.test(kind)) return traceEach(parts.slice(0, 1));
      if (isChoice(node)) return traceEach(parts.slice(-2));
      if (kind === 'object')
        return traceEach(parts.filter((one) => kindOf(one) === 'spread_element').flatMap(partsOf)) === 'written'
          ? 'written'
          : undefined;
      if (kind === 'identifier' || fieldOf(node, 'object')?.text() === 'this') {
        const declared = this.#findDeclarations(at);
        return declared.length > 0 ? join(declared.map((one) => this.#traceTarget(one))) : undefined;
      }
      if (/^(?:require|import)$/.test(fieldOf(node, 'function')?.text() ?? ''))
        return this.#isLibrary(partsOf(fieldOf(node, 'arguments'))[0]) ? 'library' : undefined;
      const head = fieldOf(node, 'object') ?? fieldOf(node, 'function') ?? fieldOf(node, 'constructor');
      return head && this.#trace({ code, node: head }) === 'library' ? 'library' : undefined;
    });
  }

  /** Where a declared name or a pattern gets its value. */
  #traceTarget({ code, node }: At): Source {
    const holder = nearest(
      node,
      /^(?:import_statement|arrow_function|variable_declarator|\w+_(?:parameter|definition))$/,
    );
    if (!holder) return undefined;
    if (kindOf(holder) === 'import_statement')
      return this.#isLibrary(fieldOf(holder, 'source')) ? 'library' : undefined;
    const [isWhole, value] = [node.parent()?.id() === holder.id(), fieldOf(holder, 'value')];
    const isAssigned = (one: At) =>
      isField(one.node.parent(), 'left', one.node) && /assignment/.test(kindOf(one.node.parent()));
    const given = kindOf(node) === 'identifier' ? this.#listReferences({ code, node }).filter(isAssigned) : [];
    const values = [
      ...(value ? [{ code, node: value }] : []),
      ...given.map((one) => ({ ...one, node: fieldOf(one.node.parent(), 'right') ?? one.node })),
    ];
    if (/_parameter$|^arrow_function$/.test(kindOf(holder))) {
      const owner = nearest(node, FUNCTION) ?? node;
      const calls = this.#listCalls({ code, node: owner });
      if (calls === 'library') return calls;
      if (!calls) return this.#traceType({ code, node: holder });
      const index = listParameters(owner).findIndex((one) => one.id() === holder.id() || one.id() === node.id());
      for (const call of calls) {
        const argument = ELEMENT.test(kindOf(call.node)) ? call.node : partsOf(fieldOf(call.node, 'arguments'))[index];
        if (argument) values.push({ ...call, node: argument });
      }
    } else if (values.length === 0) return this.#traceType({ code, node: holder });
    const isWritten = ({ node: one }: At) => ELEMENT.test(kindOf(one)) && !/\{\s*\.\.\./.test(one.text());
    const source = join(values.map((one) => (isWritten(one) ? 'written' : this.#trace(one))));
    return source === 'written' && !isWhole ? undefined : source;
  }

  /** A value that is declared as another of the library's types than the key's own, such as its client. */
  #traceType({ code, node }: At): Source {
    const type = fieldOf(node, 'type');
    const [name] = type?.findAll({ rule: { any: [{ kind: 'identifier' }, { kind: 'type_identifier' }] } }) ?? [];
    if (!name || type?.text().includes(this.#renaming.owner ?? '')) return undefined;
    const [declared] = this.#findDeclarations({ code, node: name });
    return declared && nearest(declared.node, /^import_statement$/) && this.#traceTarget(declared);
  }

  #isLibrary(specifier: Node | undefined): boolean {
    const name = packageOf(specifier?.text().slice(1, -1) ?? '');
    return this.#renaming.modules.some((module) => packageOf(module) === name);
  }

  /** The calls and elements that run a function. Undefined if it is also used in another way. */
  #listCalls({ code, node }: At): At[] | 'library' | undefined {
    const parent = node.parent();
    const receiver = fieldOf(parent?.parent(), 'function');
    if (kindOf(parent) === 'arguments')
      return receiver && this.#trace({ code, node: receiver }) === 'library' ? 'library' : undefined;
    const name = kindOf(parent) === 'variable_declarator' ? fieldOf(parent, 'name') : fieldOf(node, 'name');
    if (!name || kindOf(node) === 'method_definition' || /^export default\b/.test(parent?.text() ?? ''))
      return undefined;
    const calls = this.#listReferences({ code, node: name }).flatMap((one) => {
      const call = one.node.parent() ?? one.node;
      if (kindOf(call) === 'jsx_closing_element') return [];
      return isField(call, 'function', one.node) || ELEMENT.test(kindOf(call)) ? { ...one, node: call } : [undefined];
    });
    return calls.every((one) => one !== undefined) ? calls : undefined;
  }

  #listSpelled(code: CodeFile, name: string): Node[] {
    const kinds = [...NAMES, 'shorthand_property_identifier_pattern'];
    return remember(this.#spelled, `${name} ${code.path}`, () => spelled(this.#rootOf(code), name, kinds));
  }

  /** All that may refer to a declared name. In other files that is every place that spells it, if it is exported. */
  #listReferences(declared: At): At[] {
    return this.#ask<At[]>('references', declared, [], () => {
      const { code, node } = declared;
      const isOwn = (one: Node) =>
        one.id() !== node.id() &&
        kindOf(one) !== 'property_identifier' &&
        this.#findInScope(code, one)?.id() === node.id();
      const own = this.#listSpelled(code, node.text()).filter(isOwn);
      const others = isExported(node)
        ? this.#renaming.spelling(node.text()).filter(({ path }) => path !== code.path)
        : [];
      const imported = others.flatMap((other) =>
        this.#listSpelled(other, node.text()).flatMap((one): At | [] => {
          const parent = one.parent() ?? one;
          if (isField(parent, 'property', one)) return { code: other, node: parent };
          const isPlainImport = /^(?:im|ex)port_specifier$/.test(kindOf(parent)) && !fieldOf(parent, 'alias');
          const local = kindOf(one) === 'property_identifier' ? one : this.#findInScope(other, one);
          return isPlainImport || (local && !nearest(local, /^import_statement$/)) ? [] : { code: other, node: one };
        }),
      );
      return [...own.map((one) => ({ code, node: one })), ...imported];
    });
  }

  #findInScope(code: CodeFile, use: Node): Node | undefined {
    const byScope = this.#ask(
      `scopes of ${use.text()}`,
      { code, node: this.#rootOf(code) },
      new Map<number, Node>(),
      () => {
        const declared = this.#listSpelled(code, use.text()).filter(isDeclared);
        return new Map(declared.map((one) => [findScope(one)?.id() ?? 0, one]));
      },
    );
    return use.ancestors().flatMap((scope) => byScope.get(scope.id()) ?? [])[0];
  }

  /** The names that declare a variable or a member of `this`. An import of the project's own files is followed by its name. */
  #findDeclarations({ code, node }: At): At[] {
    if (fieldOf(node, 'object')?.text() === 'this') {
      const type = nearest(node, /^class_body$/)?.id();
      const isMember = (one: Node) =>
        isDeclared(one) &&
        nearest(one, /^class_body$/)?.id() === type &&
        (kindOf(one) === 'property_identifier' ||
          /^(?:public|private|protected|readonly) /.test(one.parent()?.text() ?? ''));
      const names = this.#listSpelled(code, fieldOf(node, 'property')?.text() ?? '');
      return names.filter(isMember).map((one) => ({ code, node: one }));
    }
    const local = /identifier$/.test(kindOf(node)) ? this.#findInScope(code, node) : undefined;
    const source = local && fieldOf(nearest(local, /^import_statement$/), 'source');
    if (!local || !source || this.#isLibrary(source)) return local ? [{ code, node: local }] : [];
    if (kindOf(local.parent()) !== 'import_specifier' || !/^.[.@~#]\.?\//.test(source.text())) return [];
    const name = fieldOf(local.parent(), 'name')?.text() ?? '';
    return this.#renaming
      .spelling(name)
      .flatMap((other) =>
        this.#listSpelled(other, name).flatMap((one) =>
          isDeclared(one) && isExported(one) ? { code: other, node: one } : [],
        ),
      );
  }
}

function findLost(places: readonly At[], follow: (at: At) => At | undefined): At | undefined {
  return places.map(follow).find(Boolean);
}

function join(sources: readonly Source[]): Source {
  return new Set(sources).size > 1 ? undefined : sources.length > 0 ? sources[0] : 'written';
}

function listParameters(holder: Node): Node[] {
  const only = fieldOf(holder, 'parameter');
  return only ? [only] : partsOf(fieldOf(holder, 'parameters'));
}

function isDeclared(name: Node): boolean {
  const parent = name.parent();
  const kind = kindOf(parent);
  if (kind === 'import_specifier') return partsOf(parent).at(-1)?.id() === name.id();
  if (DECLARES.test(kind)) return isField(parent, 'name', name) || isField(parent, 'pattern', name);
  if (kindOf(name).endsWith('_pattern') || /^(?:import_clause|namespace_import|(?:array|rest)_pattern)$/.test(kind))
    return true;
  if (kind === 'pair_pattern') return isField(parent, 'value', name);
  return isField(parent, 'parameter', name) || (kind === 'for_in_statement' && isField(parent, 'left', name));
}

/** A function's name belongs to the scope around it. */
function findScope(name: Node): Node | undefined {
  const parent = name.parent();
  return nearest(parent && isField(parent, 'name', name) ? parent : name, SCOPE);
}

function isExported(name: Node): boolean {
  return kindOf(findScope(name)) === 'program' && nearest(name, /^export_statement$/) !== undefined;
}
