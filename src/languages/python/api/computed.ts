import { fieldOf, isField, kindOf, type Node, nearest, offsetOf, partsOf } from '../../syntax.js';
import { argumentsOf, calleeNameOf, dottedNameIn } from '../calls.js';
import type { Module } from '../module.js';
import type { Binding } from './bindings.js';
import { readWarnings } from './functions.js';
import { followVariable, readInnerReference, readNames, readString } from './literals.js';

/** The names that a module gets while it runs. `isOpen` if there may be more than can be read. */
export interface ComputedNames {
  names: [string, Binding][];
  isOpen: boolean;
}

const ONLY_READS = /^(?:get|items|keys|values|copy|pop|list|set|tuple|dict|sorted|len|eval|format|__import__)$/;
const REACHES_ITSELF = /^(?!\s*#).*(?:\bmodules(?:\[|\.get\()__name__\b|^exec\(|^__path__\b)/m;

/** What a module's `__getattr__` gives. It is closed if each `return` stands under a test for names that are spelled out. */
export function readGetattr(module: Module, definition: Node, text: string): ComputedNames {
  const parameter = /\w+/.exec(partsOf(fieldOf(definition, 'parameters'))[0]?.text() ?? '')?.[0] ?? '';
  const computed: ComputedNames = { names: [], isOpen: false };
  const namesIn = (test: Node | undefined, equal: string, among: string): string[] | undefined => {
    const [left, right] = partsOf(test);
    const operator = test?.children()[1]?.text();
    if (kindOf(test) === 'parenthesized_expression') return namesIn(left, equal, among);
    if (kindOf(test) === 'boolean_operator' && equal === '==') {
      const [first, second] = [namesIn(left, equal, among), namesIn(right, equal, among)];
      return operator === 'and' ? (first ?? second) : first && second && [...first, ...second];
    }
    if (kindOf(test) !== 'comparison_operator' || left?.text() !== parameter) return undefined;
    const name = operator === equal ? dottedNameIn(right) : undefined;
    return name ? [name] : operator === among ? readNames(module, right, text) : undefined;
  };
  /** The names for which a block runs on to that statement. */
  const guard = (block: Node, statement: Node) => {
    const refusals = partsOf(block).filter(
      (one) =>
        offsetOf(one) < offsetOf(statement) &&
        kindOf(partsOf(fieldOf(one, 'consequence')).at(-1)) === 'raise_statement',
    );
    const test = isField(block.parent(), 'consequence', block) ? fieldOf(block.parent(), 'condition') : undefined;
    const left = refusals.map((one) => namesIn(fieldOf(one, 'condition'), '!=', 'not in'));
    return namesIn(test, '==', 'in') ?? left.find(Boolean);
  };
  for (const exit of definition.findAll({ rule: { kind: 'return_statement' } })) {
    if (nearest(exit, /^function_definition$/)?.id() !== definition.id()) continue;
    // What the module holds is found before `__getattr__` is asked.
    if (
      partsOf(exit)[0]?.text() === `globals()[${parameter}]` &&
      !/globals\(\)(?:\[.*\] *=|\.)/.test(definition.text())
    )
      continue;
    const blocks = exit.ancestors().filter((one) => kindOf(one) === 'block' && offsetOf(one) > offsetOf(definition));
    const names = blocks.map((block) => guard(block, exit)).find(Boolean);
    if (!names) computed.isOpen = true;
    const before = (block: Node) => partsOf(block).filter((one) => offsetOf(one) < offsetOf(exit));
    const warnings = blocks.flatMap((block) => before(block).flatMap((one) => readWarnings(module, [one])));
    const target = names?.length === 1 ? readInnerReference(module, partsOf(exit)[0]) : undefined;
    for (const name of names ?? []) {
      const filled = warnings.map((one) => ({ ...one, words: fillIn(module, one.words, parameter, name) }));
      const common = { text: `${name}, from __getattr__`, warnings: filled };
      computed.names.push([name, target ? { ...common, kind: 'alias', target } : { ...common, kind: 'value' }]);
    }
  }
  return computed;
}

/** Fills the holes `{name}` and `{TABLE[name]}` of a message. */
function fillIn(module: Module, words: string, parameter: string, name: string): string {
  return words.replace(
    /\{(?:(\w+)\[(\w+)\]|(\w+))(!r)?\}/g,
    (hole, table?: string, key?: string, plain?: string, quoted?: string) => {
      if ((key ?? plain) !== parameter) return hole;
      const rows = table ? partsOf(followVariable(module, module.occurrencesOf(table).at(-1))) : [];
      const row = rows.find((pair) => dottedNameIn(fieldOf(pair, 'key')) === name);
      const value = table ? readString(fieldOf(row, 'value')) : name;
      return value === undefined ? hole : quoted ? `'${value}'` : value;
    },
  );
}

/** What a module writes into its own namespace, through `globals()` and its like. */
export function readNamespaceWrites(module: Module, text: string): ComputedNames {
  const computed: ComputedNames = { names: [], isOpen: REACHES_ITSELF.test(text) };
  for (const word of ['globals', 'locals', 'vars'].filter((one) => text.includes(`${one}()`)))
    for (const node of module.occurrencesOf(word)) {
      const [call, around] = [node.parent(), nearest(node, /_definition$/)];
      // What `__getattr__` stores is what it returns.
      const isOwn = word === 'globals' ? fieldOf(around, 'name')?.text() !== '__getattr__' : !around;
      if (!call || !isOwn || call.text() !== `${word}()`) continue;
      const names = findWritten(module, call, text, true);
      if (!names) computed.isOpen = true;
      for (const name of names ?? []) computed.names.push([name, { kind: 'value', text: name }]);
    }
  return computed;
}

/** The keys that this use of a namespace writes. Undefined if they cannot be read. */
function findWritten(module: Module, namespace: Node, text: string, mayFollow: boolean): string[] | undefined {
  const holder = namespace.parent();
  switch (kindOf(holder)) {
    case 'subscript': {
      if (!holder || !isField(holder.parent(), 'left', holder) || kindOf(holder.parent()) !== 'assignment') return [];
      const key = fieldOf(holder, 'subscript');
      const [name, loop] = [dottedNameIn(key), nearest(namespace, /^for_statement$/)];
      if (name) return [name];
      return fieldOf(loop, 'left')?.text() === key?.text()
        ? readNames(module, fieldOf(loop, 'right'), text)
        : undefined;
    }
    case 'attribute':
      return ONLY_READS.test(fieldOf(holder, 'attribute')?.text() ?? '') ? [] : undefined;
    case 'argument_list': {
      const call = holder?.parent();
      if (ONLY_READS.test(calleeNameOf(call))) return [];
      const position = argumentsOf(call).findIndex((one) => one.id() === namespace.id());
      const uses = mayFollow ? findParameterUses(module, fieldOf(call, 'function'), position) : undefined;
      const written = uses?.map((use) => findWritten(module, use, text, false));
      return written?.every((one) => one !== undefined) ? written.flat() : undefined;
    }
    default:
      return /^(?:comparison_operator|for_statement|for_in_clause|dictionary_splat|binary_operator)$/.test(
        kindOf(holder),
      )
        ? []
        : undefined;
  }
}

/** Where a function of this file uses its parameter at that position. */
function findParameterUses(module: Module, callee: Node | undefined, position: number): Node[] | undefined {
  const [origin] = (callee && module.originsAt(callee, callee.text())[0]?.origins) ?? [];
  if (origin?.kind !== 'definition') return undefined;
  const name = /^\w+/.exec(partsOf(fieldOf(origin.node, 'parameters'))[position]?.text() ?? '')?.[0];
  const { start, end } = fieldOf(origin.node, 'body')?.range() ?? {};
  if (!name || !start || !end) return undefined;
  return module.occurrencesOf(name).filter((one) => offsetOf(one) >= start.index && offsetOf(one) < end.index);
}
