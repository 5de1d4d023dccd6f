import { groupBy, remember } from '../../core/maps.js';
import type { ModuleAliases } from '../../core/run-config.js';
import type { CodeFiles } from '../code-files.js';
import {
  fieldOf,
  kindOf,
  lineOf,
  type Node,
  nearest,
  offsetOf,
  ParsedFiles,
  parseAs,
  partsOf,
  spanOf,
} from '../syntax.js';
import { STANDARD_MODULES } from './builtins.js';
import { argumentsOf, calleeNameOf, dottedNameIn, loadedBy } from './calls.js';
import { basesOf, decoratorsOf, Module, type PythonOrigin } from './module.js';
import { type Located, ModuleFiles } from './module-files.js';

/** `own` is defined in the workspace. `why` completes a verdict's reason. `hides` is the import that a variable shadows. */
export type PythonValue = { kind: 'api'; path: string[] } | { kind: 'own' | 'unknown'; why: string; hides?: string };

/** Among the members of a path, it stands for a call: `Parser.().read` is `read` of an instance. */
export const CALLED = '()';

/** No class has a member of this name, so a search for it goes past the workspace's classes to their bases. */
const NO_MEMBER = '<none>';

const DEEPEST = 40;
const LITERAL =
  /^(?:string|concatenated_string|integer|float|true|false|list|tuple|set|dictionary|lambda|\w+_comprehension)$/;

/** Follows an expression to what it can be, without regard to the order in which statements run. */
export class PythonValues {
  readonly #aliases: ModuleAliases;
  readonly #modules: ParsedFiles<Module>;
  readonly #following = new Set<string>();
  readonly #known = new WeakMap<Module, Map<string, PythonValue[]>>();
  readonly #files: ModuleFiles;
  /** The packages that rules are about. They are not followed into the workspace, even if it holds them. */
  readonly packages: ReadonlySet<string>;

  constructor(files: CodeFiles, aliases: ModuleAliases, packages: ReadonlySet<string>) {
    this.packages = packages;
    this.#files = new ModuleFiles(files);
    this.#modules = new ParsedFiles(files, (path, text) => new Module(path, text, parseAs('python', text)));
    this.#aliases = aliases;
  }

  /** `ready` is its text and its tree, if they are at hand. */
  module(path: string, ready?: { text: string; root: Node }): Module | undefined {
    return this.#modules.get(path, ready && { text: ready.text, parsed: new Module(path, ready.text, ready.root) });
  }

  release(path: string): void {
    this.#modules.release(path);
  }

  /** `members` are taken from the expression's value. */
  expression(module: Module, node: Node | undefined, members: readonly string[] = []): PythonValue[] {
    const of = (inner: Node | undefined) => this.expression(module, inner, members);
    if (!node) return [{ kind: 'unknown', why: 'it is incomplete' }];
    switch (kindOf(node)) {
      case 'identifier': {
        // In the pattern of a `case`, a dotted name is a flat list.
        const parts = kindOf(node.parent()) === 'dotted_name' ? partsOf(node.parent()) : [node];
        const path = parts.filter((part) => offsetOf(part) <= offsetOf(node)).map((part) => part.text());
        return this.dotted(module, node, [...path, ...members]);
      }
      case 'attribute':
        return this.expression(module, fieldOf(node, 'object'), [fieldOf(node, 'attribute')?.text() ?? '', ...members]);
      case 'call': {
        const callee = fieldOf(node, 'function');
        const type = callee?.text() === 'super' ? nearest(node, /^class_definition$/) : undefined;
        if (type) return this.inherited(module, type, members);
        const load = loadedBy(node);
        if (load) return this.imported(module, [...load.returned, ...members]);
        if (members.length > 0 && this.#mayLoad(node))
          return [{ kind: 'unknown', why: `the call on line ${lineOf(node)} may return any module` }];
        return members.length > 0
          ? this.expression(module, callee, [CALLED, ...members])
          : [{ kind: 'own', why: `it is what the call on line ${lineOf(node)} returns` }];
      }
      // The parser takes `*a.b` for a member of `*a`.
      case 'list_splat':
      case 'parenthesized_expression':
        return of(partsOf(node)[0]);
      case 'assignment':
        return of(fieldOf(node, 'right'));
      case 'named_expression':
        return of(fieldOf(node, 'value'));
      case 'conditional_expression':
      case 'boolean_operator':
        return [...of(partsOf(node)[0]), ...of(partsOf(node).at(-1))];
      case 'none':
        return [];
      default:
        return [
          LITERAL.test(kindOf(node))
            ? { kind: 'own', why: `it belongs to the literal on line ${lineOf(node)}` }
            : { kind: 'unknown', why: `line ${lineOf(node)} computes it at run time` },
        ];
    }
  }

  /** A dotted name that starts from a variable, as it is seen from that place. */
  dotted(module: Module, place: Node, [name = '', ...members]: readonly string[]): PythonValue[] {
    return this.#variable(module, place, name, members);
  }

  /** A dotted path from an import. One that leads into the workspace is followed, since a module may pass a name on. */
  imported(from: Module, written: readonly string[]): PythonValue[] {
    const [head = '', ...rest] = written;
    const path = [...(this.#aliases.get(head)?.split('.') ?? [head]), ...rest];
    const asWritten: PythonValue[] = [{ kind: 'api', path }];
    if (this.packages.has(path[0] ?? '')) return asWritten;
    const found = this.#files.locate(from.path, path);
    if (found) return this.#within(found);
    if (head === '') return [{ kind: 'unknown', why: 'its relative import leads to no file of the workspace' }];
    // Which other folders are on Python's path is not known, so a module there counts only if it passes an API on.
    const passedOn = this.#files
      .locateElsewhere(path)
      .flatMap((other) => this.#within(other))
      .filter((value) => value.kind === 'api' && this.packages.has(value.path[0] ?? ''));
    return passedOn.length > 0 ? passedOn : asWritten;
  }

  #within(found: Located): PythonValue[] {
    const [name, ...members] = found.members;
    const module = this.module(found.file);
    if (name === undefined) return [{ kind: 'own', why: `it is the module ${found.file}` }];
    const isBuiltIn = (value: PythonValue) =>
      value.kind === 'api' && value.path[0] === 'builtins' && value.path[1] === name;
    const values = module
      ? this.#variable(module, module.root, name, members).filter((value) => !isBuiltIn(value))
      : [];
    const isBound = module && module.originsAt(module.root, name).length > 0;
    if (values.length === 0 && !isBound)
      return [{ kind: 'unknown', why: `${found.file} does not show where ${name} comes from` }];
    return values.map((value) =>
      value.kind === 'own' ? { kind: 'own', why: `it is defined in ${found.file}` } : value,
    );
  }

  /** A member of a class's bases. The first base that defines it hides those that follow. */
  inherited(module: Module, type: Node, members: readonly string[]): PythonValue[] {
    const values: PythonValue[] = [];
    for (const base of basesOf(type)) {
      values.push(...this.#typed(module, base, members));
      if (values.some(({ kind }) => kind === 'own')) break;
    }
    return values;
  }

  /** What a member of a class takes the place of in the libraries' classes above it, however many overrides lie between. */
  overridden(module: Module, type: Node, name: string): PythonValue[] {
    return this.inherited(module, type, [NO_MEMBER]).map((value) =>
      value.kind === 'api' ? { kind: 'api', path: [...value.path.slice(0, -1), name] } : value,
    );
  }

  isOwn(from: Module, path: readonly string[]): boolean {
    return this.#files.locate(from.path, path) !== undefined;
  }

  /** Whether an import of that name in that file can only give the standard module. */
  isStandard(from: string, head: string): boolean {
    return (
      STANDARD_MODULES.includes(head) &&
      !this.#files.locate(from, [head]) &&
      this.#files.locateElsewhere([head]).length === 0
    );
  }

  /** Projects have loaders of their own, for lazy and optional imports. They show by their name, or by being given a package's. */
  #mayLoad(call: Node): boolean {
    const head = dottedNameIn(argumentsOf(call)[0])?.split('.')[0];
    return /import|module/.test(calleeNameOf(call)) || (head !== undefined && this.packages.has(head));
  }

  #variable(module: Module, place: Node, name: string, members: readonly string[]): PythonValue[] {
    const visible = module.originsAt(place, name);
    // Until the body of a class has bound a name, as in `spin = staticmethod(spin)`, the name is the outer one.
    const isLater = (origin: PythonOrigin) => 'node' in origin && spanOf(origin.node).end > offsetOf(place);
    const [inner, outer] = visible;
    const isEarly =
      outer && inner?.origins.every(isLater) && inner.scope === nearest(place, /^class_definition$/)?.id();
    const [{ origins, scope } = {}, ...hidden] = visible.slice(isEarly ? 1 : 0);
    return this.#once(module, `${module.path} ${name} ${scope}`, members, () => {
      if (origins)
        return this.#bound(
          module,
          origins,
          name,
          members,
          hidden.some((outer) => outer.origins.some(({ kind }) => kind === 'import')),
        );
      const starred = module.starImports().flatMap((source) => this.imported(module, [...source, name, ...members]));
      return [...starred, { kind: 'api', path: ['builtins', name, ...members] }];
    });
  }

  #bound(
    module: Module,
    origins: readonly PythonOrigin[],
    name: string,
    members: readonly string[],
    shadows: boolean,
  ): PythonValue[] {
    const annotated = origins.filter(({ kind }) => kind === 'annotated');
    const each = (annotated.length > 0 ? annotated : origins)
      .map((origin) => this.#origin(module, origin, name, members, shadows))
      .filter((values) => values.length > 0);
    // `try: import a` and `except ImportError: import b as a` may be either; a name that is assigned anew is neither for sure.
    const isGuarded = (origin: PythonOrigin) =>
      'node' in origin && (kindOf(origin.node) === 'none' || nearest(origin.node, /^except_clause$/));
    const isImport = origins.every((origin) => origin.kind === 'import' || isGuarded(origin));
    const kinds = new Set(
      each.map((values) => values.map((value) => (value.kind === 'api' ? value.path.join('.') : '')).join()),
    );
    return isImport || kinds.size < 2
      ? each.flat()
      : [{ kind: 'unknown', why: `${name} is bound to different things in different places` }];
  }

  #origin(
    module: Module,
    origin: PythonOrigin,
    name: string,
    members: readonly string[],
    shadows: boolean,
  ): PythonValue[] {
    if (origin.kind === 'import') return this.imported(module, [...origin.path, ...members]);
    if (origin.kind === 'expression') return this.expression(module, origin.node, members);
    if (origin.kind === 'definition' || origin.kind === 'self') {
      const { node } = origin;
      const isClass = kindOf(node) === 'class_definition';
      const rest = members[0] === CALLED ? members.slice(1) : members;
      if (rest.length === 0) return [{ kind: 'own', why: `${name} is defined on line ${lineOf(node)}` }];
      if (isClass) return this.#ofClass(module, node, rest, origin.kind === 'self');
      const returned =
        members[0] === CALLED || decoratorsOf(node).some((one) => one.endsWith('property'))
          ? fieldOf(node, 'return_type')
          : undefined;
      return returned
        ? this.#typed(module, returned, rest)
        : [{ kind: 'unknown', why: `it comes from the function ${name}` }];
    }
    const why = `${name} is ${origin.kind === 'parameter' ? 'a parameter' : 'bound'} on line ${origin.line}`;
    // A variable that the code binds is no reference to an API, whatever it is called.
    if (members.length === 0) return [{ kind: 'own', why }];
    if (origin.kind === 'annotated') return this.#typed(module, origin.node, members);
    return [shadows ? { kind: 'own', why: `${why}, which shadows the import`, hides: name } : { kind: 'unknown', why }];
  }

  /** In a mixin, `self` also has what the classes have that mix it in. */
  #ofClass(module: Module, type: Node, members: readonly string[], isSelf: boolean): PythonValue[] {
    const [name = '', ...rest] = members;
    return this.#once(module, `${module.path} ${type.id()} ${isSelf} ${name}`, members, () => {
      const origins = module.membersOf(type, name);
      if (origins.length > 0) return this.#bound(module, origins, name, rest, false);
      const inherited = this.inherited(module, type, members);
      if (inherited.length > 0 || !isSelf) return inherited;
      return module.subclassesOf(type).flatMap((subclass) => this.#ofClass(module, subclass, members, true));
    });
  }

  /** Members of a value that has the type which this annotation or base names. */
  #typed(module: Module, node: Node | undefined, members: readonly string[]): PythonValue[] {
    const [kind, parts] = [kindOf(node), partsOf(node)];
    const anyOf = (types: Node[]) => types.flatMap((one) => this.#typed(module, one, members));
    if (/^(?:type|union_type|binary_operator|type_parameter)$/.test(kind)) return anyOf(parts);
    if (kind === 'generic_type' || kind === 'subscript')
      return anyOf(
        /\b(?:Optional|Union|Final|ClassVar)$/.test(parts[0]?.text() ?? '') ? parts.slice(1) : parts.slice(0, 1),
      );
    const quoted = dottedNameIn(node)?.split('.');
    if (node && quoted) return this.dotted(module, node, [...quoted, CALLED, ...members]);
    return kind === 'string'
      ? [{ kind: 'unknown', why: 'its type is written as a string' }]
      : this.expression(module, node, [CALLED, ...members]);
  }

  /** What is being followed already adds nothing. Results are kept for as long as their module is. */
  #once(module: Module, key: string, members: readonly string[], follow: () => PythonValue[]): PythonValue[] {
    if (this.#following.has(key)) return [];
    if (this.#following.size >= DEEPEST) return [{ kind: 'unknown', why: 'it passes through too many names' }];
    const known = remember(this.#known, module, () => new Map<string, PythonValue[]>());
    this.#following.add(key);
    try {
      const keyOf = (value: PythonValue) => (value.kind === 'api' ? value.path.join('.') : value.kind);
      return remember(known, `${key} ${members.join('.')}`, () =>
        [...groupBy(follow(), keyOf).values()].map(([first]) => first),
      );
    } finally {
      this.#following.delete(key);
    }
  }
}
