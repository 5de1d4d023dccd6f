import { posix } from 'node:path';
import type { Surroundings } from '../surroundings.js';
import { isField, kindOf, parseAs } from '../syntax.js';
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
  dependence: { nameFor: (path) => posix.parse(path).name, dependsOn: () => true, passesOn: () => false },
};
