import { posix } from 'node:path';
import type { Surroundings, UseForm } from '../surroundings.js';
import {
  fieldOf,
  isField,
  kindOf,
  type Node,
  nearest,
  offsetOf,
  parseAs,
  partsOf,
  spanOf,
  spelled,
} from '../syntax.js';
import { findHazards } from './hazards.js';

export const javaSurroundings: Surroundings = {
  parse: ({ text }) => parseAs('java', text),
  kinds: {
    names: ['identifier'],
    stringContents: ['string_fragment'],
    access: /^(?:field_access|method_invocation|method_reference)$/,
    imports: /^import_declaration$/,
    patterns: /^parenthesized_expression$/,
    choices: ['if_statement', 'ternary_expression'],
    operations: ['binary_expression'],
  },
  findMemberRole(name) {
    const parent = name.parent();
    const isMember = kindOf(parent) === 'method_declaration' || kindOf(parent?.parent()) === 'field_declaration';
    return isMember && isField(parent, 'name', name) ? 'definition' : undefined;
  },
  isDuckTyped: false,
  missingNameErrors:
    /\b(?:NoSuch(?:Method|Field)|NoClassDefFound|Linkage|IncompatibleClassChange|AbstractMethod)Error\b/,
  listModuleNames: () => [],
  replacesModule: () => false,
  findHazards,
  interceptor: { words: ['newProxyInstance'], form: /\bnewProxyInstance\b/ },
  describeUses({ text }, words) {
    const root = parseAs('java', text);
    const names = words.flatMap((word) => spelled(root, word, ['type_identifier', 'identifier']));
    return new Map(
      names.map((name) => [offsetOf(name), { role: findUseRole(name, text), keywords: [], hasMore: false }]),
    );
  },
  dependence: { nameFor: (path) => posix.parse(path).name, dependsOn: () => true, passesOn: () => false },
};

/** An enum's constant is known by its name and its ordinal, wherever it goes. Only the compiler can tell it from another constant. */
function findUseRole(name: Node, text: string): UseForm['role'] {
  if (kindOf(name) === 'type_identifier') return findTypeRole(name);
  if (!/^[A-Z]/.test(name.text()) || nearest(name, /^import_declaration$/)) return 'named';
  const { start, end } = spanOf(name);
  const [before, after] = [text.slice(Math.max(0, start - 200), start), text.slice(end, end + 200)];
  const isType = /^\s*(?:\.|::)/.test(after) && /[a-z]/.test(name.text()) && !/\b[A-Z]\w*\.$/.test(before);
  return isType || /@[\w.]*$/.test(before) || /^\s*\(/.test(after) ? 'named' : 'inspected';
}

/** A type decides what runs where a value is tested for it, where it is an object, and where it tells overloads apart. */
function findTypeRole(name: Node): UseForm['role'] {
  const holder = nearest(name, /^(?!(?:generic|array)_type$|scoped_type_identifier$)/);
  if (/^(?:instanceof_expression|class_literal|catch_type|(?:type|record)_pattern)$/.test(kindOf(holder)))
    return 'inspected';
  const method = /^(?:formal|spread)_parameter$/.test(kindOf(holder)) ? holder?.parent()?.parent() : undefined;
  const isNamesake = (one: Node) =>
    fieldOf(one, 'name')?.text() === fieldOf(method, 'name')?.text() &&
    partsOf(fieldOf(one, 'parameters')).length === partsOf(fieldOf(method, 'parameters')).length;
  return partsOf(method?.parent()).filter(isNamesake).length > 1 ? 'inspected' : 'named';
}
