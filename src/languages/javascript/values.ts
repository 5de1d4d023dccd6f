import type { ModuleAliases } from '../../core/run-config.js';
import { fieldOf, kindOf, lineOf, type Node, nearest, partsOf } from '../syntax.js';
import { type ApiPath, GLOBAL, isKnownGlobal, memberPath, modulePath } from './modules.js';
import { exportOrigins, type Project } from './project.js';
import { argumentsOf, outermostWrapper, passedArguments, unwrap } from './references.js';
import type { Script } from './script.js';
import { propertyName, type ScriptOrigin, stringOf, type Write } from './writes.js';

/** One thing that an expression may be. `why` completes a verdict's reason. */
export type ScriptValue =
  | { kind: 'api'; path: ApiPath }
  | { kind: 'file'; script: Script }
  | { kind: 'own'; why: string; literal?: { script: Script; node: Node }; isMember?: boolean; hasMore?: boolean }
  | { kind: 'unknown'; why: string };

const DEEPEST = 60;
const LITERAL = /^(?:array|string|template_string|number|regex|true|false|class|new_expression|.*function.*)$/;
/** What compilers wrap around `require` to make a module look like an ES module. */
const INTEROP = /^(?:[\w$]+\.)?_{0,2}(?:interopRequire(?:Default|Wildcard)|import(?:Default|Star)|toESM)$/;

/** Follows an expression to what it can be, without regard to the order in which statements run. */
export class ScriptValues {
  readonly #project: Project;
  readonly #aliases: ModuleAliases;
  /** What is being followed right now. `fs = fs || x` adds nothing by its own `fs`. */
  readonly #following = new Set<string>();

  constructor(project: Project, aliases: ModuleAliases) {
    this.#project = project;
    this.#aliases = aliases;
  }

  expression(script: Script, written: Node | undefined): ScriptValue[] {
    const node = written && unwrap(written);
    if (!node) return [unknown('it is incomplete')];
    const of = (field: string) => this.expression(script, fieldOf(node, field));
    switch (kindOf(node)) {
      case 'null':
      case 'undefined':
        return [];
      case 'identifier':
      case 'type_identifier':
      case 'shorthand_property_identifier':
        return this.#variable(script, node);
      case 'member_expression':
        return this.#members(of('object'), [propertyName(fieldOf(node, 'property'))]);
      case 'nested_type_identifier':
        return this.#members(of('module'), [propertyName(fieldOf(node, 'name'))]);
      case 'subscript_expression':
        return this.#members(of('object'), [stringOf(fieldOf(node, 'index'))]);
      case 'this':
        return [selfAt(script, node)];
      case 'assignment_expression':
        return of('right');
      case 'ternary_expression':
        return [...of('consequence'), ...of('alternative')];
      case 'binary_expression': {
        const operator = fieldOf(node, 'operator')?.text();
        if (operator === '&&') return of('right');
        return operator === '||' || operator === '??' ? [...of('left'), ...of('right')] : [own(node)];
      }
      case 'call_expression':
        return this.#call(script, node);
      case 'object':
        return [{ ...own(node), literal: { script, node } }];
      default:
        return LITERAL.test(kindOf(node)) ? [own(node)] : [unknown(`line ${lineOf(node)} computes it at run time`)];
    }
  }

  origin(script: Script, origin: ScriptOrigin, place: Node): ScriptValue[] {
    switch (origin.kind) {
      case 'expression':
        return this.#members(this.expression(script, origin.node), origin.members);
      case 'import':
        return this.#members(this.module(script, origin.specifier), origin.members);
      case 'parameter':
        return this.#parameter(script, origin, place);
      case 'definition':
        return [own(place)];
      case 'nothing':
        return [];
      case 'opaque':
        return [unknown(`line ${lineOf(place)} takes it from a loop or a list`)];
    }
  }

  module(script: Script, specifier: string): ScriptValue[] {
    if (/^[#~/]|^@\//.test(specifier)) return [unknown(`only the build knows what "${specifier}" is`)];
    if (!specifier.startsWith('.')) return [{ kind: 'api', path: modulePath(specifier, this.#aliases) }];
    const path = this.#project.locate(script.path, specifier);
    const loaded = path === undefined ? undefined : this.#project.script(path);
    return [loaded ? { kind: 'file', script: loaded } : unknown(`"${specifier}" is not a script in the workspace`)];
  }

  /** The specifier that a call of `require` or `import` loads. A bundler's `require` parameter counts too. */
  loadedBy(script: Script, call: Node): string | undefined {
    const callee = fieldOf(call, 'function');
    const isRequire = () =>
      callee && !script.bindingAt(callee, 'require').writes.some(({ origin }) => origin.kind === 'definition');
    const loads = kindOf(callee) === 'import' || (/^(?:module\.)?require$/.test(callee?.text() ?? '') && isRequire());
    return loads ? stringOf(argumentsOf(call)[0]) : undefined;
  }

  #call(script: Script, call: Node): ScriptValue[] {
    const specifier = this.loadedBy(script, call);
    if (specifier !== undefined) return this.module(script, specifier);
    if (INTEROP.test(fieldOf(call, 'function')?.text() ?? '')) return this.expression(script, argumentsOf(call)[0]);
    return [unknown(`it is what the call on line ${lineOf(call)} returns`)];
  }

  #variable(script: Script, node: Node): ScriptValue[] {
    const name = node.text();
    if (nearest(node, /^with_statement$/)) return [unknown('it stands inside a with statement')];
    const { scope, writes } = script.bindingAt(node, name);
    const values = this.#once(`${script.path} ${scope?.id()} ${name}`, () => this.#written(script, writes));
    if (scope) return values;
    if (name === 'exports') return [{ kind: 'file', script }];
    if (isKnownGlobal(name) || writes.length === 0) {
      const global: ScriptValue = { kind: 'api', path: memberPath([GLOBAL], name) };
      return isKnownGlobal(name) ? [global] : [global, unknown(`this file does not declare ${name}`)];
    }
    return values;
  }

  /** Where two assignments disagree, only the order of execution could tell which one a use sees. */
  #written(script: Script, writes: readonly Write[]): ScriptValue[] {
    const each = writes
      .map(({ origin, node }) => this.origin(script, origin, node))
      .filter((values) => values.length > 0);
    const apis = each.map((values) =>
      values.flatMap((value) => (value.kind === 'api' ? value.path.join('.') : [])).join(),
    );
    return new Set(apis).size > 1 ? [unknown('it is assigned different things in different places')] : each.flat();
  }

  #parameter(
    script: Script,
    { owner, index, members }: Extract<ScriptOrigin, { kind: 'parameter' }>,
    place: Node,
  ): ScriptValue[] {
    const passed = passedArguments(outermostWrapper(owner));
    if (passed) return passed[index] ? this.#members(this.expression(script, passed[index]), members) : [];
    const hidden = script.bindingAt(owner, place.text()).writes;
    const shadows = isKnownGlobal(place.text()) || this.#written(script, hidden).some((value) => value.kind === 'api');
    const parameter = `${place.text()} is a parameter on line ${lineOf(place)}`;
    return [shadows ? { kind: 'own', why: `${parameter}, which shadows the outer name` } : unknown(parameter)];
  }

  #members(values: ScriptValue[], names: readonly (string | undefined)[]): ScriptValue[] {
    return names.reduce((outer, name) => outer.flatMap((value) => this.#member(value, name)), values);
  }

  #member(value: ScriptValue, name: string | undefined): ScriptValue[] {
    if (name === undefined) return [unknown('the name of the member is computed')];
    if (value.kind === 'api') return [{ kind: 'api', path: memberPath(value.path, name) }];
    if (value.kind === 'file') return this.#exported(value.script, name);
    if (value.kind === 'unknown') return [value];
    if (value.isMember) return [unknown('it is a property that any code may have set')];
    const { literal, why } = value;
    const parts = partsOf(literal?.node);
    const given = parts.findLast(
      (part) => propertyName(fieldOf(part, 'key') ?? fieldOf(part, 'name') ?? part) === name,
    );
    if (value.hasMore && kindOf(given) !== 'method_definition') return [unknown('it is a property of this')];
    if (literal && given && kindOf(given) !== 'method_definition') {
      return this.#once(`${literal.script.path} ${given.id()}`, () =>
        this.expression(literal.script, fieldOf(given, 'value') ?? given),
      );
    }
    const spreads = !given && parts.some((part) => kindOf(part) === 'spread_element');
    return [spreads ? unknown('it belongs to an object that copies another') : { kind: 'own', why, isMember: true }];
  }

  #exported(script: Script, name: string): ScriptValue[] {
    const why = `it is defined in ${script.path}`;
    const values = this.#once(`${script.path} exports ${name}`, () =>
      exportOrigins(script, name).flatMap((origin) => this.origin(script, origin, script.root)),
    );
    if (values.length > 0) return values.map((value) => (value.kind === 'own' ? { ...value, why } : value));
    return [
      name === 'default' ? { kind: 'file', script } : unknown(`${script.path} does not show where ${name} comes from`),
    ];
  }

  #once(key: string, follow: () => ScriptValue[]): ScriptValue[] {
    if (this.#following.has(key)) return [];
    if (this.#following.size >= DEEPEST) return [unknown('it passes through too many names')];
    this.#following.add(key);
    try {
      return follow();
    } finally {
      this.#following.delete(key);
    }
  }
}

/** Inside a method, `this` has at least the methods that stand beside it. */
function selfAt(script: Script, node: Node): ScriptValue {
  const method = nearest(node, /^(?:method_definition|(?:generator_)?function(?:_declaration|_expression)?)$/);
  const body = kindOf(method) === 'method_definition' ? method?.parent() : undefined;
  return body ? { ...own(body), literal: { script, node: body }, hasMore: true } : unknown('it belongs to this');
}

function own(node: Node) {
  return { kind: 'own', why: `it is the code's own, from line ${lineOf(node)}` } as const;
}

function unknown(why: string): ScriptValue {
  return { kind: 'unknown', why };
}
