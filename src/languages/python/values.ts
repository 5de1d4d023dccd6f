import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import type { ModuleAliases } from '../../core/run-config.js';
import { fieldOf, kindOf, lineOf, type Node, nearest, ParsedFiles, parseAs, partsOf } from '../syntax.js';
import { Module, type PythonOrigin } from './module.js';

/** `own` is defined in the workspace. `why` completes a verdict's reason. */
export type PythonValue = { kind: 'api'; path: string[] } | { kind: 'own' | 'unknown'; why: string };

const DEEPEST = 40;
const LITERAL =
  /^(?:string|concatenated_string|integer|float|true|false|list|tuple|set|dictionary|lambda|\w+_comprehension)$/;

/** Follows an expression to what it can be, without regard to the order in which statements run. */
export class PythonValues {
  readonly #root: string;
  readonly #aliases: ModuleAliases;
  readonly #modules: ParsedFiles<Module>;
  readonly #following = new Set<string>();
  /** The packages that rules are about. They are not followed into the workspace, even if it holds them. */
  readonly packages = new Set<string>();

  constructor(root: string, aliases: ModuleAliases) {
    this.#root = root;
    this.#modules = new ParsedFiles(root, (path, text) => new Module(path, parseAs('python', text)));
    this.#aliases = aliases;
  }

  module(path: string): Module | undefined {
    return this.#modules.get(path);
  }

  /** `members` are taken from the expression's value. */
  expression(module: Module, node: Node | undefined, members: readonly string[] = []): PythonValue[] {
    const of = (inner: Node | undefined) => this.expression(module, inner, members);
    if (!node) return [{ kind: 'unknown', why: 'it is incomplete' }];
    switch (kindOf(node)) {
      case 'identifier':
        return this.#variable(module, node, node.text(), members);
      case 'attribute':
        return this.expression(module, fieldOf(node, 'object'), [fieldOf(node, 'attribute')?.text() ?? '', ...members]);
      case 'parenthesized_expression':
        return of(partsOf(node)[0]);
      case 'assignment':
        return of(fieldOf(node, 'right'));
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

  /** A dotted path from an import. One that leads into the workspace is followed, since a module may pass a name on. */
  imported(from: Module, written: readonly string[]): PythonValue[] {
    const [head = '', ...rest] = written;
    const path = [...(this.#aliases.get(head)?.split('.') ?? [head]), ...rest];
    const found = this.packages.has(path[0] ?? '') ? undefined : this.#locate(from.path, path);
    if (!found)
      return [
        head === ''
          ? { kind: 'unknown', why: 'its relative import leads to no file of the workspace' }
          : { kind: 'api', path },
      ];
    const [name, ...members] = found.members;
    const module = this.module(found.file);
    if (name === undefined) return [{ kind: 'own', why: `it is the module ${found.file}` }];
    const values = module ? this.#variable(module, module.root, name, members) : [];
    const isFound = values.length > 0 && !values.some((value) => value.kind === 'api' && value.path[0] === 'builtins');
    if (!isFound) return [{ kind: 'unknown', why: `${found.file} does not show where ${name} comes from` }];
    return values.map((value) =>
      value.kind === 'own' ? { kind: 'own', why: `it is defined in ${found.file}` } : value,
    );
  }

  #variable(module: Module, place: Node, name: string, members: readonly string[]): PythonValue[] {
    const [origins, ...hidden] = module.originsAt(place, name);
    const key = `${module.path} ${name} ${place.id()}`;
    if (this.#following.has(key)) return [];
    if (this.#following.size >= DEEPEST) return [{ kind: 'unknown', why: 'it passes through too many names' }];
    this.#following.add(key);
    try {
      if (!origins) {
        const starred = module.starImports().flatMap((source) => this.imported(module, [...source, name, ...members]));
        return starred.length > 0 ? starred : [{ kind: 'api', path: ['builtins', name, ...members] }];
      }
      const holder = /^(?:self|cls)$/.test(name)
        ? fieldOf(nearest(place, /^class_definition$/), 'name')?.text()
        : undefined;
      if (holder && this.#definesItself(module, holder, members))
        return [{ kind: 'own', why: `it is a method of ${holder}` }];
      const shadows = hidden.flat().some((origin) => origin.kind === 'import');
      const each = origins
        .map((origin) => this.#origin(module, origin, name, members, shadows))
        .filter((values) => values.length > 0);
      // `try: import a` and `except ImportError: import b as a` may be either; a name that is assigned anew is neither for sure.
      const isImport = origins.every(
        (origin) => origin.kind === 'import' || (origin.kind === 'expression' && kindOf(origin.node) === 'none'),
      );
      const kinds = new Set(
        each.map((values) => values.map((value) => (value.kind === 'api' ? value.path.join('.') : '')).join()),
      );
      return isImport || kinds.size < 2
        ? each.flat()
        : [{ kind: 'unknown', why: `${name} is bound to different things in different places` }];
    } finally {
      this.#following.delete(key);
    }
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
    if (origin.kind === 'definition') {
      const why = `${name} is defined on line ${origin.line}`;
      return [
        members.length === 0 || this.#definesItself(module, name, members)
          ? { kind: 'own', why }
          : { kind: 'unknown', why: `${why}, and may inherit ${members[0]}` },
      ];
    }
    const why = `${name} is ${origin.kind === 'parameter' ? 'a parameter' : 'bound'} on line ${origin.line}`;
    // A variable that the code binds is no reference to an API, whatever it is called.
    if (members.length === 0) return [{ kind: 'own', why }];
    return [shadows ? { kind: 'own', why: `${why}, which shadows the import` } : { kind: 'unknown', why }];
  }

  #definesItself(module: Module, name: string, [member = '', ...deeper]: readonly string[]): boolean {
    const isMethodOf = (node: Node) =>
      kindOf(node.parent()) === 'function_definition' &&
      node.ancestors().some((outer) => kindOf(outer) === 'class_definition' && fieldOf(outer, 'name')?.text() === name);
    return deeper.length === 0 && module.occurrencesOf(member).some(isMethodOf);
  }

  /** The longest start of the path that is a file. An absolute import is tried from each folder above that is no package. */
  #locate(from: string, path: readonly string[]): { file: string; members: string[] } | undefined {
    const has = (file: string) => existsSync(`${this.#root}/${file}`);
    const parts = path.filter((part) => part !== '');
    const dots = path.length - parts.length;
    const above = from.split('/').map((_, depth, all) => all.slice(0, all.length - 1 - depth).join('/'));
    const bases =
      dots > 0 ? above.slice(dots - 1, dots) : above.filter((folder) => !has(posix.join(folder, '__init__.py')));
    for (const base of bases) {
      for (let length = parts.length; length >= (dots > 0 ? 0 : 1); length--) {
        const stem = posix.join(base, ...parts.slice(0, length));
        const file = [`${stem}/__init__.py`, ...(length > 0 ? [`${stem}.py`] : [])].map(posix.normalize).find(has);
        if (file) return { file, members: parts.slice(length) };
      }
    }
    return undefined;
  }
}
