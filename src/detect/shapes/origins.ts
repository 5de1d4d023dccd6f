import { fieldOf, isField, kindOf, type Node, partsOf, spanOf, spelled } from '../../languages/syntax.js';
import { holds } from '../edits.js';
import { type Grammar, isScript } from './grammars.js';

/** What an expression is made from, and the calls and members that lead from there to it. */
type Way = [from?: Node | undefined, steps?: string[]];

/** A variable may be given its own value. */
const LONGEST_WAY = 12;
const WRAPPER = /^(?:parenthesized_expression|(?:non_null|as|satisfies|await)_expression|await)$/;
const FUNCTION = /function|lambda|^(?:method|constructor)_(?:definition|declaration)$/;
const BLOCK = /^(?:statement_block|block|class_body|catch_clause|(?:enhanced_)?for(?:_in)?_statement)$/;
const SHORTHAND = 'shorthand_property_identifier_pattern';
/** Each name that stands right in one of these is bound. */
const BINDS_ALL =
  /^(?:\w+_)?parameters$|^(?:object|array|rest|tuple|list_splat)_pattern$|^pattern_list$|^typed_parameter$|^as_pattern_target$/;
/** By the kind of a node, the field whose name it binds. */
const BINDS_FIELD: [RegExp, string][] = [
  [/^(?:variable_declarator|(?:formal|(?:typed_)?default)_parameter|enhanced_for_statement)$/, 'name'],
  [/^(?:(?:object_)?assignment(?:_expression|_pattern)?|for(?:_in)?_(?:statement|clause))$/, 'left'],
  [/^(?:required|optional)_parameter$/, 'pattern'],
  [/^(?:arrow_function|catch_clause)$/, 'parameter'],
  [/^lambda_expression$/, 'parameters'],
  [/^pair_pattern$/, 'value'],
];

/** The name of the API from which a node has its value in the way that `origin` spells, through any variables of its file. */
export function findOrigin<Name>(
  node: Node,
  origin: string,
  grammar: Grammar,
  nameAt: (node: Node) => Name | undefined,
): Name | undefined {
  let [at, steps]: Way = [node, origin.match(/\(\)|\.[^.(]+/g) ?? []];
  for (let turn = 0; at && turn < LONGEST_WAY; turn++) {
    const name = steps.length === 0 && nameAt(at);
    if (name) return name;
    const [from, taken = []]: Way = stepBack(at, grammar);
    const kept: string[] = steps.slice(0, Math.max(0, steps.length - taken.length));
    if ([...kept, ...taken].join('') !== steps.join('')) return undefined;
    [at, steps] = [from, kept];
  }
  return undefined;
}

function stepBack(node: Node, grammar: Grammar): Way {
  const [kind, parent] = [kindOf(node), node.parent()];
  const first = (owner: Node, ...fields: string[]) => fields.map((field) => fieldOf(owner, field)).find(Boolean);
  if (WRAPPER.test(kind)) return [partsOf(node)[0]];
  if (/^(?:call|call_expression|new_expression|object_creation_expression|method_invocation)$/.test(kind))
    return [first(node, 'function', 'constructor', 'type', 'name'), ['()']];
  if (/^(?:member_expression|attribute|field_access)$/.test(kind))
    return [fieldOf(node, 'object'), [`.${first(node, 'property', 'attribute', 'field')?.text()}`]];
  // Java has no node for a method with its receiver.
  if (kindOf(parent) === 'method_invocation' && isField(parent, 'name', node))
    return [fieldOf(parent, 'object'), [`.${node.text()}`]];
  return /^(?:shorthand_property_)?identifier$/.test(kind) ? findValue(node, grammar) : [];
}

/** A variable has a value that is sure only if the nearest scope which binds it does so once. */
function findValue(variable: Node, grammar: Grammar): Way {
  const root = variable.ancestors().at(-1) ?? variable;
  const isScope = (kind: string) => FUNCTION.test(kind) || (grammar.name !== 'python' && BLOCK.test(kind));
  const bound = spelled(root, variable.text(), ['identifier', ...(isScript(grammar) ? [SHORTHAND] : [])])
    .filter(isBinding)
    .map((name) => ({ name, scope: spanOf(name.ancestors().find((outer) => isScope(kindOf(outer))) ?? root) }))
    .filter(({ scope }) => holds(scope, spanOf(variable)))
    .sort((a, b) => b.scope.start - a.scope.start);
  const [nearest, next] = bound;
  return nearest && nearest.scope.start !== next?.scope.start ? readBinding(nearest.name, []) : [];
}

function isBinding(name: Node): boolean {
  const parent = name.parent();
  const kind = kindOf(parent);
  return BINDS_ALL.test(kind) || BINDS_FIELD.some(([kinds, field]) => kinds.test(kind) && isField(parent, field, name));
}

function readBinding(target: Node, steps: string[]): Way {
  const parent = target.parent();
  if (!parent) return [];
  const inner = kindOf(target) === SHORTHAND ? [`.${target.text()}`, ...steps] : steps;
  switch (kindOf(parent)) {
    case 'variable_declarator':
      return [fieldOf(parent, 'value'), steps];
    case 'assignment':
    case 'assignment_expression':
      return [fieldOf(parent, 'right'), steps];
    case 'pair_pattern':
      return readBinding(parent, [`.${fieldOf(parent, 'key')?.text()}`, ...steps]);
    case 'object_pattern':
    case 'object_assignment_pattern':
    case 'assignment_pattern':
      return readBinding(parent, inner);
    default:
      return [];
  }
}
