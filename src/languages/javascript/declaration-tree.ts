import type { Source } from '../../core/evidence/source.js';
import { fieldOf, kindOf, lineOf, type Node, partsOf } from '../syntax.js';
import { GLOBAL, withoutScheme } from './modules.js';
import { parseScript } from './script.js';
import { stringOf } from './writes.js';

/** One declaration in a `.d.ts` file. An overloaded function is several. */
export interface Declaration {
  source: Source;
  module: string;
  /** From the module down. Empty for the module itself; for a member of a type, the type's path and the member. */
  path: string[];
  kind: 'module' | 'namespace' | 'value' | 'type' | 'member' | 'constructor';
  line: number;
  /** For a variable: the name of its type. */
  typeName?: string | undefined;
  /** Where its `@deprecated` tag stands, and what the tag's line says. */
  tag?: { line: number; text: string } | undefined;
}

const TYPES = ['interface_declaration', 'type_alias_declaration'];
const WRAPPERS = [
  'export_statement',
  'ambient_declaration',
  'expression_statement',
  'lexical_declaration',
  'variable_declaration',
];

/** Lists what a declaration file declares, and under which name each module exports itself (`export = x`). */
export function declarationsIn(source: Source): { declarations: Declaration[]; exportedAs: Map<string, string> } {
  const declarations: Declaration[] = [];
  const exportedAs = new Map<string, string>();

  const add = (module: string, path: string[], kind: Declaration['kind'], node: Node, outer: Node, typeName?: string) =>
    declarations.push({
      source,
      module,
      path,
      kind,
      line: lineOf(fieldOf(node, 'name') ?? node),
      typeName,
      tag: tagBefore(outer),
    });

  const visitMembers = (body: Node | undefined, module: string, owner: string[], isValue: boolean) => {
    for (const member of partsOf(body)) {
      const name = (kindOf(member) === 'property_identifier' ? member : fieldOf(member, 'name'))?.text();
      const isStatic = member.children().some((child) => kindOf(child) === 'static');
      if (kindOf(member) === 'construct_signature' || name === 'constructor')
        add(module, owner, 'constructor', member, member);
      else if (name && /^[\w$]+$/.test(name))
        add(module, [...owner, name], isValue || isStatic ? 'value' : 'member', member, member);
    }
  };

  const visit = (node: Node, outer: Node, module: string, path: string[]): void => {
    const kind = kindOf(node);
    const name = fieldOf(node, 'name');
    const own = [...path, ...(name?.text().split('.') ?? [])];
    if (kind === 'statement_block') {
      for (const statement of partsOf(node)) visit(statement, statement, GLOBAL, []);
    } else if (WRAPPERS.includes(kind)) {
      const exported = /^export\s*(?:=|default)\s*([\w$]+)\s*;?$/.exec(node.text().slice(0, 200))?.[1];
      if (exported) exportedAs.set(module, exported);
      for (const inner of partsOf(node)) visit(inner, outer, module, path);
    } else if (kind === 'module' || kind === 'internal_module') {
      const specifier = stringOf(name);
      const [innerModule, innerPath] = specifier === undefined ? [module, own] : [withoutScheme(specifier), []];
      add(innerModule, innerPath, specifier === undefined ? 'namespace' : 'module', node, outer);
      for (const statement of partsOf(fieldOf(node, 'body'))) visit(statement, statement, innerModule, innerPath);
    } else if (name) {
      const type = partsOf(fieldOf(node, 'type'))[0];
      const typeName = /^[\w$.]+$/.test(type?.text() ?? '') ? type?.text().split('.').at(-1) : undefined;
      add(module, own, TYPES.includes(kind) ? 'type' : 'value', node, outer, typeName);
      if (kindOf(type) === 'object_type') visitMembers(type, module, own, true);
      else visitMembers(fieldOf(node, 'body'), module, own, kind === 'enum_declaration');
    }
  };

  const statements = partsOf(parseScript(withPlainGlobals(source.lines), '.ts'));
  // A file with no import or export of its own declares globals.
  const isModule = statements.some((statement) => /^(?:import|export)_statement$/.test(kindOf(statement)));
  for (const statement of statements)
    visit(statement, statement, isModule ? (source.module ?? source.label) : GLOBAL, []);
  return { declarations, exportedAs };
}

/** The grammar knows `declare global {`, but not the bare `global {` that stands inside a declared module. */
function withPlainGlobals(lines: readonly string[]): string {
  return lines.map((line) => line.replace(/^(\s*)global\s*\{/, '$1declare global {')).join('\n');
}

function tagBefore(node: Node): Declaration['tag'] {
  for (let comment = node.prev(); comment && kindOf(comment) === 'comment'; comment = comment.prev()) {
    const text = comment.text();
    if (!text.startsWith('/**')) continue;
    const lines = text.split('\n');
    const at = lines.findIndex((line) => /(?:^|\*|\s)@deprecated\b/.test(line));
    const tagged = lines[at];
    if (tagged === undefined) return undefined;
    return {
      line: lineOf(comment) + at,
      text: tagged
        .slice(tagged.indexOf('@deprecated'))
        .replace(/\*\/\s*$/, '')
        .trim(),
    };
  }
  return undefined;
}
