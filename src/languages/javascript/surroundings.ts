import { posix } from 'node:path';
import { escapeRegex } from '../../core/text.js';
import type { Surroundings, UseForm } from '../surroundings.js';
import { fieldOf, isField, kindOf, type Node, offsetOf, spelled } from '../syntax.js';
import { findHazards, parseScript } from './hazards.js';
import { javascriptLibraries } from './libraries.js';

const quoted = (module: string) => `['"](?:node:)?${escapeRegex(module)}['"]`;

/** It parses by itself, because it must also read files that no program of the checker holds, and needs no types. */
export const javascriptSurroundings: Surroundings = {
  parse: parseScript,
  kinds: {
    names: [
      'identifier',
      'property_identifier',
      'shorthand_property_identifier',
      'shorthand_property_identifier_pattern',
    ],
    stringContents: ['string_fragment'],
    access: /^(?:member|subscript)_expression$/,
    imports: /^import_statement$/,
    patterns: /^(?:array_pattern|pair_pattern|object_pattern|parenthesized_expression)$/,
    choices: ['if_statement', 'ternary_expression'],
    operations: ['binary_expression'],
  },
  findMemberRole(name) {
    const parent = name.parent();
    if (!kindOf(name).includes('property')) {
      const isProperty =
        /_parameter$/.test(kindOf(parent)) && /^(?:public|private|protected|readonly) /.test(parent?.text() ?? '');
      return isProperty ? 'definition' : undefined;
    }
    const isKey = /^(?:pair|object|jsx_attribute)$/.test(kindOf(parent)) || kindOf(parent?.parent()) === 'object';
    return isKey ? 'key' : isField(parent, 'name', name) ? 'definition' : undefined;
  },
  isDuckTyped: true,
  missingNameErrors: /(?!)/,
  listModuleNames({ text }, module) {
    const loads = String.raw`([\w$]+)\s*(?:=\s*(?:await import|require)\(|(?:,\s*\{[^{}]*\}\s*)?\bfrom\s*)${quoted(module)}`;
    return [
      posix.basename(module),
      ...Array.from(text.matchAll(new RegExp(`(?<![\\w$])${loads}`, 'g')), ([, name = '']) => name),
    ];
  },
  replacesModule: ({ path, text }, module) =>
    path.includes(`__mocks__/${module}`) ||
    new RegExp(
      String.raw`(?:[mM]ock\w*|\.module|require\.resolve)\(\s*${quoted(module)}|${quoted(module)}\s*:\s*\{`,
    ).test(text),
  findHazards,
  interceptor: { words: ['Proxy'], form: /\bnew Proxy\b|\bProxy\.revocable\b/, wrapsModules: true },
  describeUses(code, words) {
    const root = parseScript(code);
    const names = words.flatMap((word) => spelled(root, word, javascriptSurroundings.kinds.names));
    return new Map(names.map((name) => [offsetOf(name), { role: findUseRole(name), keywords: [], hasMore: false }]));
  },
  dependence: {
    nameFor(path) {
      const stem = posix.basename(path).replace(/(?:\.d)?\.\w+$/, '');
      return stem === 'index' ? posix.basename(posix.dirname(path)) : stem;
    },
    dependsOn: ({ text }, name) => new RegExp(String.raw`/${escapeRegex(name)}(?:/index)?(?:\.\w+)?['"]`).test(text),
    passesOn: ({ text }) => /\bexport\s+(?:type\s+)?(?:\*|\{[^{}]*\}\s*from\b)/.test(text),
  },
  libraries: javascriptLibraries,
};

function findUseRole(name: Node): UseForm['role'] {
  const whole = (isField(name.parent(), 'property', name) && name.parent()) || name;
  const holder = whole.parent();
  const kind = kindOf(holder);
  const isCalled = isField(holder, 'function', whole) || isField(holder, 'constructor', whole);
  if (isCalled || /^(?:decorator|jsx_\w+_element)$/.test(kind)) return 'called';
  if (kind === 'member_expression')
    return /^(?:name|length|prototype)$/.test(fieldOf(holder, 'property')?.text() ?? '') ? 'inspected' : 'named';
  if (/^(?:instanceof|[=!]==?)$/.test(kindOf(fieldOf(holder, 'operator'))) || kind === 'switch_case')
    return 'inspected';
  // A name that is imported or unpacked is judged by its uses.
  const isNamed = /^(?:extends_clause|type_query|(?:im|ex)port_specifier|\w+_pattern)$/.test(kind);
  return isNamed || (kind === 'assignment_expression' && isField(holder, 'left', whole)) ? 'named' : 'passed';
}
