import { escapeRegex } from '../../core/text.js';
import type { Surroundings, UseForm } from '../surroundings.js';
import { fieldOf, isField, kindOf, type Node, nearest, offsetOf, parseAs, partsOf } from '../syntax.js';
import { passedTo } from './calls.js';
import { findHazards, listModuleNames, mayRun } from './hazards.js';
import { pythonLibraries } from './libraries.js';

const lastPart = (module: string) => module.split('.').at(-1) ?? module;

export const pythonSurroundings: Surroundings = {
  parse: ({ text }) => parseAs('python', text),
  kinds: {
    names: ['identifier'],
    stringContents: ['string_content'],
    access: /^attribute$/,
    imports: /^import_(?:from_)?statement$/,
    patterns: /^(?:pattern_list|tuple_pattern|list_pattern|expression_list)$/,
    choices: ['if_statement', 'conditional_expression'],
    operations: ['boolean_operator'],
  },
  findMemberRole(name) {
    const parent = name.parent();
    const kind = kindOf(parent);
    if (kind === 'keyword_argument') return isField(parent, 'name', name) ? 'key' : undefined;
    const isBound =
      isField(parent, kind === 'assignment' ? 'left' : 'name', name) && /^assignment$|_definition$/.test(kind);
    return isBound && parent && kindOf(nearest(parent, /_definition$(?<!decorated_definition)/)) === 'class_definition'
      ? 'definition'
      : undefined;
  },
  isDuckTyped: true,
  missingNameErrors: /\b(?:Attribute|Import|ModuleNotFound)Error\b/,
  listModuleNames,
  replacesModule: ({ text }, module) =>
    new RegExp(
      String.raw`\b(?:patch[.\w]*\(|setattr\(|sys\.modules\b)[^()]{0,200}['".]${escapeRegex(lastPart(module))}['"]`,
    ).test(text),
  findHazards,
  interceptor: {
    words: ['__getattr__', '__getattribute__', 'mock_calls', 'method_calls'],
    form: /[ \t]def __getattr(?:ibute)?__\b|\.(?:mock|method)_calls\b/,
  },
  mayRun,
  describeUses({ text }, words) {
    const regex = `^(?:${words.map(escapeRegex).join('|')})$`;
    const names = parseAs('python', text).findAll({ rule: { kind: 'identifier', regex } });
    return new Map(names.flatMap((name) => (nearest(name, /^import_/) ? [] : [[offsetOf(name), describeUse(name)]])));
  },
  libraries: pythonLibraries,
};

function describeUse(name: Node): UseForm {
  const whole = (isField(name.parent(), 'attribute', name) && name.parent()) || name;
  const passed = passedTo(whole);
  return {
    role: passed ? 'called' : findUseRole(whole),
    keywords: passed?.keywords ?? [],
    hasMore: passed?.hasMore ?? false,
  };
}

function findUseRole(whole: Node): UseForm['role'] {
  const holder = whole.parent();
  const kind = kindOf(holder);
  if (kind === 'attribute') return fieldOf(holder, 'attribute')?.text().startsWith('__') ? 'inspected' : 'named';
  const call = nearest(whole, /^(?!tuple$|parenthesized_expression$|argument_list$|as_pattern$)/);
  const isTest = /^is(?:instance|subclass)$/.test(fieldOf(call, 'function')?.text() ?? '');
  if (isTest || /^(?:comparison_operator|except_clause)$/.test(kindOf(call))) return 'inspected';
  // A base that is not the last has a place in the order of bases, and a decorator may act on an annotation.
  if (kindOf(holder?.parent()) === 'class_definition' && kind === 'argument_list')
    return partsOf(holder)
      .findLast((one) => kindOf(one) !== 'keyword_argument')
      ?.id() === whole.id()
      ? 'named'
      : 'passed';
  if (nearest(whole, /^type$/))
    return kindOf(nearest(whole, /_definition$/)?.parent()) === 'decorated_definition' ? 'passed' : 'named';
  return kind === 'raise_statement' || (isField(holder, 'left', whole) && kind === 'assignment') ? 'named' : 'passed';
}
