import { escapeRegex } from '../../core/text.js';
import type { Surroundings, UseForm } from '../surroundings.js';
import { fieldOf, isField, kindOf, type Node, nearest, offsetOf, parseAs } from '../syntax.js';
import { passedTo } from './calls.js';
import { findHazards, mayRun } from './hazards.js';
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
  listModuleNames({ text }, module) {
    const name = escapeRegex(lastPart(module));
    const aliases = text.matchAll(
      new RegExp(String.raw`\b${name}\s+as\s+(\w+)|(\w+) *= *(?:[\w.]+\.)?${name} *$`, 'gm'),
    );
    return [lastPart(module), ...Array.from(aliases, ([, imported, assigned]) => imported ?? assigned ?? '')];
  },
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
  if (kind === 'comparison_operator') return 'inspected';
  const isBase = kindOf(holder?.parent()) === 'class_definition';
  return isBase || kind === 'raise_statement' || nearest(whole, /^type$/) ? 'named' : 'passed';
}
