import { lastNameOf } from '../../core/evidence/check.js';
import { type JsonObject, own } from '../../core/json.js';
import { groupBy } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { listSome, plural } from '../../core/text.js';
import type { ChangedCalls } from '../reader.js';
import type { BrokenCalls, CountRange } from './broken-calls.js';
import type { ChangeData } from './text.js';

type CallShape = ChangedCalls['shapes'][number];

/** The shapes of the calls that break. A call that spreads its arguments matches none, as its form does not tell. */
export function toCallShapes(language: string, { breaks: broken = {}, defaults = {} }: ChangeData): CallShape[] {
  if (language === 'python') return toPythonShapes(broken, defaults);
  return language === 'javascript' ? toScriptShapes(broken) : toJavaShapes(broken);
}

/** A call that the shapes' rewrites mend, if they have any. */
export function toExample({ symbols: [symbol], defaults = {} }: ChangeData) {
  const added = Object.entries(defaults).map(([name, value]) => `${name}=${lastNameOf(value)}`);
  const callee = lastNameOf(symbol);
  return added.length > 0 ? { before: `${callee}()`, after: `${callee}(${added.join(', ')})` } : undefined;
}

function spellRange([low, high]: CountRange, noun: string): string {
  if (high === null) return `${plural(low, noun)} or more`;
  return low === high ? plural(low, noun) : `${low} to ${plural(high, noun)}`;
}

/** `child` is what an item of the list must be to count. */
function counting([low, high]: CountRange, child: JsonObject = {}): JsonObject {
  return {
    ...(low > 0 && { has: { nthChild: low, ...child } }),
    ...(high !== null && { not: { has: { nthChild: high + 1, ...child } } }),
  };
}

/** A shape has a limited size, and code that was written for the old version hardly has so many of the new keys or methods. */
const MOST_NAMES = 10;
/** These annotations write methods. */
const LOMBOK = String.raw`@(lombok\.)?(Data|Value|Getter|Setter|Delegate)\b`;

/** By the kind of a node, its field that holds the name of the API. */
const CALLS = { call_expression: 'function', new_expression: 'constructor' };
const TYPE_USES = { ...CALLS, generic_type: 'name', extends_clause: 'value' };

/** A script may extend a generic class without type arguments, so only the places of types count. */
const BARE_TYPE: CallShape = {
  language: 'javascript',
  rule: {
    any: [{ kind: 'type_identifier' }, { kind: 'nested_type_identifier' }],
    pattern: '$API',
    not: { inside: { any: [{ kind: 'generic_type' }, { kind: 'nested_type_identifier' }] } },
  },
  reason: 'has no type arguments',
};

function toScriptShapes({
  arguments: counts = [],
  type_arguments = [],
  type_uses = [],
  functions = [],
  keys = [],
}: BrokenCalls): CallShape[] {
  const use = (list: string, all: JsonObject[], reason: string, kinds: object = CALLS): CallShape => ({
    language: 'javascript',
    rule: {
      any: Object.entries(kinds).map(([kind, field]) => ({ kind, has: { field, pattern: '$API' } })),
      has: { kind: list, all },
    },
    reason,
  });
  const typed = (kinds: object) => (range: CountRange) =>
    use('type_arguments', [counting(range)], `has ${spellRange(range, 'type argument')}`, kinds);
  const unspread = { not: { has: { kind: 'spread_element' } } };
  return [
    ...counts.map((range) => use('arguments', [counting(range), unspread], `passes ${spellRange(range, 'argument')}`)),
    ...functions.map((position) => ({
      ...use(
        'arguments',
        [{ has: { nthChild: position, pattern: '$GIVEN' } }, unspread],
        `passes a function as argument ${position}`,
      ),
      types: { GIVEN: 'function' },
    })),
    ...[...groupBy(keys, ({ position }) => position)].flatMap(([position, own]) => {
      const names = own.slice(0, MOST_NAMES).map(({ name }) => name);
      // A spread or a computed key may be any key.
      const lacking = names.map((name) => ({
        not: { has: { regex: `^(\\.\\.\\.|\\[|(async\\s+|get\\s+|\\*\\s*)*'?${name}\\b)` } },
      }));
      const object = { has: { nthChild: position, kind: 'object', any: lacking } };
      const call = use('arguments', [object, unspread], `does not pass ${spellAll(names)}`);
      const props = position === 1 ? names.filter((name) => name !== 'children') : [];
      return props.length > 0 ? [call, { ...call, rule: toElementWithout(props) }] : call;
    }),
    ...type_arguments.map(typed(CALLS)),
    ...type_uses.flatMap(([low, high]) => [
      ...(low === 0 ? [BARE_TYPE] : []),
      ...(high === 0 ? [] : [typed(TYPE_USES)([Math.max(1, low), high])]),
    ]),
  ];
}

function toJavaShapes({ heirs, methods }: BrokenCalls): CallShape[] {
  const any = ['type_identifier', 'scoped_type_identifier', 'generic_type'].map((kind) => ({ kind }));
  const use = (inside: JsonObject, reason: string): CallShape[] => [
    { language: 'java', rule: { any, pattern: '$API', inside }, reason },
  ];
  if (methods) return use(toHeirWithout(methods.slice(0, MOST_NAMES)), `does not implement ${spellAll(methods)}`);
  if (!heirs) return [];
  return use(
    { kind: heirs === 'extends' ? 'superclass' : 'type_list', not: { inside: { kind: 'permits' } } },
    `${heirs} it`,
  );
}

/** Where a class names its supertype, and has no other place to get those methods from: no subclass, base or annotation. */
function toHeirWithout(methods: readonly string[]): JsonObject {
  const declaring = (name: string) => ({ kind: 'method_declaration', has: { field: 'name', regex: `^${name}$` } });
  const body = { kind: 'class_body', any: methods.map((name) => ({ not: { has: declaring(name) } })) };
  const isOpen = [{ has: { kind: 'modifiers', regex: String.raw`\babstract\b` } }, { regex: LOMBOK }];
  const heir = (...others: JsonObject[]) => ({
    kind: 'class_declaration',
    has: body,
    not: { any: [...isOpen, ...others] },
  });
  const interfaces = { kind: 'super_interfaces', inside: heir({ has: { kind: 'superclass' } }) };
  return {
    any: [
      { kind: 'superclass', inside: heir() },
      { kind: 'type_list', inside: interfaces },
      { kind: 'object_creation_expression', has: body },
    ],
  };
}

function spellAll(names: readonly string[]): string {
  return `${names.length > 1 ? 'all of ' : ''}${listSome(names)}`;
}

function toElementWithout(props: readonly string[]): JsonObject {
  return {
    any: [{ kind: 'jsx_opening_element' }, { kind: 'jsx_self_closing_element' }],
    has: { field: 'name', pattern: '$API' },
    not: {
      any: [
        { has: { kind: 'jsx_expression' } },
        { all: props.map((prop) => ({ has: { kind: 'jsx_attribute', regex: `^${prop}\\b` } })) },
      ],
    },
  };
}

function toPythonShapes(
  { arguments: counts = [], missing = [] }: BrokenCalls,
  defaults: Record<string, ApiSymbol>,
): CallShape[] {
  const call = (all: JsonObject[], reason: string): CallShape => ({
    language: 'python',
    rule: {
      kind: 'call',
      all: [{ has: { field: 'function', pattern: '$API' } }, { has: { kind: 'argument_list', all } }],
    },
    reason,
  });
  const without = (...any: JsonObject[]) => ({ not: { has: { any } } });
  const [starred, doubleStarred] = [{ kind: 'list_splat' }, { kind: 'dictionary_splat' }];
  const placed = { not: { any: [{ kind: 'keyword_argument' }, doubleStarred] } };
  // A method that is called through its class is given its instance too.
  const instance = { nthChild: 1, regex: '^(self|cls)$' };
  return [
    ...missing.map(({ name, position }) => {
      const named = { kind: 'keyword_argument', has: { field: 'name', regex: `^${name}$` } };
      const given = position ? [named, { nthChild: position, ...placed }] : [named];
      const shape = call([without(starred, doubleStarred, ...given)], `does not pass ${name}`);
      const value = own(defaults, name);
      if (!value) return shape;
      const rule = { ...shape.rule, pattern: '$API($$$ARGUMENTS)' };
      return { ...shape, rule, rewrite: `$API($$$ARGUMENTS, ${name}=$VALUE)`, imports: { VALUE: value } };
    }),
    ...counts.map((range) =>
      call(
        [counting(range, placed), without(starred, instance)],
        `passes ${spellRange(range, 'argument')} by position`,
      ),
    ),
  ];
}
