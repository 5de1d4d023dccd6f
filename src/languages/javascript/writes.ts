import { fieldOf, isField, kindOf, type Node, nearest, partsOf } from '../syntax.js';

/** Where a name gets its value from. `members` are taken from that value, as by destructuring. */
export type ScriptOrigin =
  | { kind: 'expression'; node: Node; members: string[] }
  | { kind: 'import'; specifier: string; members: string[] }
  | { kind: 'parameter'; owner: Node; index: number; members: string[] }
  | { kind: 'definition' }
  | { kind: 'nothing' }
  | { kind: 'opaque' };

/** One place that declares a name or assigns to it. Only a declaration has a scope. */
export interface Write {
  node: Node;
  origin: ScriptOrigin;
  scope?: Node | undefined;
}

const FUNCTION = /^(?:(?:generator_)?function(?:_declaration|_expression)?|arrow_function|method_definition)$/;
const VAR_SCOPE = new RegExp(`${FUNCTION.source}|^(?:program|class_static_block|internal_module)$`);
const BLOCK_SCOPE = /^(?:program|statement_block|switch_body|for_statement|for_in_statement)$/;
const DECLARED =
  /^(?:(?:generator_)?function|(?:abstract_)?class|enum|interface|type_alias)_declaration$|^internal_module$/;
const NAMED_EXPRESSION = /^(?:function_expression|generator_function|class)$/;

/** What this occurrence of a name declares or assigns, if anything. */
export function writeAt(node: Node): Write | undefined {
  // `declare const Buffer` describes a name that exists already.
  if (nearest(node, /^ambient_declaration$/)) return undefined;
  return importAt(node) ?? definitionAt(node) ?? targetAt(node);
}

function importAt(node: Node): Write | undefined {
  const statement = nearest(node, /^import_statement$/);
  const parent = node.parent();
  if (!statement || !parent) return undefined;
  const isSpecifier = kindOf(parent) === 'import_specifier';
  if (isSpecifier && fieldOf(parent, 'alias') && !isField(parent, 'alias', node)) return undefined;
  const specifier = stringOf(fieldOf(statement, 'source') ?? fieldOf(parent, 'source')) ?? '';
  const members = isSpecifier
    ? [propertyName(fieldOf(parent, 'name')) ?? '']
    : kindOf(parent) === 'import_clause'
      ? ['default']
      : [];
  return { node, scope: nearest(node, BLOCK_SCOPE), origin: { kind: 'import', specifier, members } };
}

function definitionAt(node: Node): Write | undefined {
  const parent = node.parent();
  if (!parent || !isField(parent, 'name', node)) return undefined;
  const origin = { kind: 'definition' } as const;
  if (NAMED_EXPRESSION.test(kindOf(parent))) return { node, origin, scope: parent };
  return DECLARED.test(kindOf(parent)) ? { node, origin, scope: nearest(parent, BLOCK_SCOPE) } : undefined;
}

function targetAt(node: Node): Write | undefined {
  const { target, members } = outermostPattern(node);
  const holder = target.parent();
  if (!holder) return undefined;
  const from = (value: Node | undefined): ScriptOrigin => {
    if (!value) return { kind: 'nothing' };
    return members ? { kind: 'expression', node: value, members } : { kind: 'opaque' };
  };
  const parameter = (owner: Node | null | undefined, index: number): Write | undefined => {
    if (!owner) return undefined;
    return { node, scope: owner, origin: members ? { kind: 'parameter', owner, index, members } : { kind: 'opaque' } };
  };
  const scopeFor = (isVar: boolean) => nearest(target, isVar ? VAR_SCOPE : BLOCK_SCOPE);
  switch (kindOf(holder)) {
    case 'variable_declarator':
      if (!isField(holder, 'name', target)) return undefined;
      return {
        node,
        scope: scopeFor(kindOf(holder.parent()) === 'variable_declaration'),
        origin: from(fieldOf(holder, 'value')),
      };
    case 'assignment_expression':
    case 'augmented_assignment_expression':
      return isField(holder, 'left', target) ? { node, origin: from(fieldOf(holder, 'right')) } : undefined;
    case 'formal_parameters':
      return parameter(
        holder.parent(),
        partsOf(holder).findIndex((part) => part.id() === target.id()),
      );
    case 'arrow_function':
      return isField(holder, 'parameter', target) ? parameter(holder, 0) : undefined;
    case 'catch_clause':
      return isField(holder, 'parameter', target) ? { node, scope: holder, origin: { kind: 'definition' } } : undefined;
    case 'for_in_statement': {
      const keyword = fieldOf(holder, 'kind')?.text();
      return isField(holder, 'left', target)
        ? { node, scope: keyword ? scopeFor(keyword === 'var') : undefined, origin: { kind: 'opaque' } }
        : undefined;
    }
    default:
      return undefined;
  }
}

/** Climbs out of a destructuring pattern. `members` is undefined when the way in has no fixed names. */
export function outermostPattern(node: Node, taken?: string): { target: Node; members: string[] | undefined } {
  const first = taken ?? (kindOf(node) === 'shorthand_property_identifier_pattern' ? node.text() : undefined);
  let members: string[] | undefined = first === undefined ? [] : [first];
  let target = node;
  for (let parent = target.parent(); parent; target = parent, parent = parent.parent()) {
    const kind = kindOf(parent);
    if (kind === 'pair_pattern' && isField(parent, 'value', target)) {
      const key = propertyName(fieldOf(parent, 'key'));
      members = key === undefined ? undefined : members && [key, ...members];
    } else if (kind === 'array_pattern' || kind === 'rest_pattern') members = undefined;
    else if (!passesThrough(parent, target)) break;
  }
  return { target, members };
}

function passesThrough(parent: Node, child: Node): boolean {
  const kind = kindOf(parent);
  if (kind.endsWith('assignment_pattern')) return isField(parent, 'left', child);
  return kind === 'object_pattern' || (kind.endsWith('_parameter') && isField(parent, 'pattern', child));
}

/** The name of a property, unless it is computed. */
export function propertyName(node: Node | undefined): string | undefined {
  return kindOf(node).includes('identifier') ? node?.text() : stringOf(node);
}

/** The value of a string literal that has no substitution. */
export function stringOf(node: Node | undefined): string | undefined {
  const isLiteral = kindOf(node) === 'string' || (kindOf(node) === 'template_string' && !node?.text().includes('${'));
  return isLiteral ? node?.text().slice(1, -1) : undefined;
}
