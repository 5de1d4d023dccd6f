import { fieldOf, isField, kindOf, type Node, nearest, partsOf } from '../syntax.js';
import { outermostPattern, type ScriptOrigin, stringOf, writeAt } from './writes.js';

const WRAPPER = /^(?:(?:parenthesized|await|as|satisfies|non_null|sequence)_expression|type_assertion)$/;
const ACCESS = /^(?:member_expression|nested_type_identifier|subscript_expression)$/;

/** The expression inside brackets, casts and the like. */
export function unwrap(node: Node): Node | undefined {
  if (!WRAPPER.test(kindOf(node))) return node;
  const inner = partsOf(node).at(/^(?:sequence_expression|type_assertion)$/.test(kindOf(node)) ? -1 : 0);
  return inner && unwrap(inner);
}

export function outermostWrapper(node: Node): Node {
  const parent = node.parent();
  return parent && WRAPPER.test(kindOf(parent)) && unwrap(parent)?.id() === unwrap(node)?.id()
    ? outermostWrapper(parent)
    : node;
}

export function argumentsOf(call: Node): Node[] {
  return partsOf(fieldOf(call, 'arguments'));
}

/** The arguments with which this expression is called right where it stands, also through `.call`. */
export function passedArguments(callee: Node): Node[] | undefined {
  const parent = callee.parent();
  if (!parent) return undefined;
  if (isField(parent, 'function', callee) || isField(parent, 'constructor', callee)) return argumentsOf(parent);
  const throughCall = isField(parent, 'object', callee) && fieldOf(parent, 'property')?.text() === 'call';
  return throughCall ? passedArguments(parent)?.slice(1) : undefined;
}

/** What one occurrence of a name refers to. `expression` is absent for an import or a destructuring. */
export interface ScriptReference {
  origin: ScriptOrigin;
  expression?: Node;
}

/** Undefined where the name refers to nothing: a key of an object, a method being defined, the text of a string. */
export function referenceAt(node: Node): ScriptReference | undefined {
  const whole = kindOf(node) === 'string_fragment' ? node.parent() : node;
  const parent = whole?.parent();
  if (!whole || !parent) return undefined;
  const expression = (found: Node): ScriptReference => ({
    origin: { kind: 'expression', node: found, members: [] },
    expression: found,
  });
  if (ACCESS.test(kindOf(parent)) && partsOf(parent).at(-1)?.id() === whole.id()) {
    return expression(kindOf(parent) === 'subscript_expression' && whole === node ? node : parent);
  }
  if (/^(?:import|export)_specifier$/.test(kindOf(parent))) {
    const specifier = stringOf(fieldOf(nearest(parent, /^(?:import|export)_statement$/), 'source'));
    const name = fieldOf(parent, 'name');
    if (specifier === undefined) return name && expression(name);
    return { origin: { kind: 'import', specifier, members: [name?.text() ?? ''] } };
  }
  if (kindOf(parent) === 'pair_pattern' && isField(parent, 'key', whole)) return takenByKey(parent, node.text());
  if (kindOf(node) === 'shorthand_property_identifier_pattern') return writeAt(node);
  return /^(?:identifier|type_identifier|shorthand_property_identifier)$/.test(kindOf(node))
    ? expression(node)
    : undefined;
}

function takenByKey(pair: Node, key: string): ScriptReference {
  const { target, members } = outermostPattern(pair, key);
  const holder = target.parent();
  const node = fieldOf(holder, kindOf(holder) === 'variable_declarator' ? 'value' : 'right');
  return { origin: node && members ? { kind: 'expression', node, members } : { kind: 'opaque' } };
}
