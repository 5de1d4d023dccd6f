import { fieldOf, kindOf, type Node, partsOf } from '../syntax.js';
import { stringOf } from './parse.js';
import type { Script } from './script.js';
import { propertyName, type ScriptOrigin } from './writes.js';

/** Where one export of a file may come from. Empty if the file does not spell that out. */
export function exportOrigins(script: Script, name: string): ScriptOrigin[] {
  const statements = partsOf(script.root).filter((node) => kindOf(node) === 'export_statement');
  const named = [
    ...statements.flatMap((statement) => namedExports(statement, name)),
    ...assignedTo(script, [`exports.${name}`, `module.exports.${name}`], []),
  ];
  if (named.length > 0) return named;
  return [
    ...statements.flatMap((statement) => starExport(statement, name)),
    ...assignedTo(script, ['module.exports'], [name]),
  ];
}

function namedExports(statement: Node, name: string): ScriptOrigin[] {
  const expression = (node: Node | undefined): ScriptOrigin[] =>
    node ? [{ kind: 'expression', node, members: [] }] : [];
  const declaration = fieldOf(statement, 'declaration');
  if (statement.children().some((child) => kindOf(child) === 'default')) {
    if (name !== 'default') return [];
    return declaration ? [{ kind: 'definition' }] : expression(fieldOf(statement, 'value'));
  }
  if (declaration) {
    const declared = [declaration, ...partsOf(declaration)].map((node) => fieldOf(node, 'name'));
    return expression(declared.find((node) => node?.text() === name));
  }
  const specifier = stringOf(fieldOf(statement, 'source'));
  const [clause] = partsOf(statement);
  return partsOf(clause).flatMap((part): ScriptOrigin[] => {
    const inner = fieldOf(part, 'name');
    if (propertyName(fieldOf(part, 'alias') ?? inner ?? part) !== name) return [];
    return specifier === undefined
      ? expression(inner)
      : [{ kind: 'import', specifier, members: inner ? [inner.text()] : [] }];
  });
}

function starExport(statement: Node, name: string): ScriptOrigin[] {
  const specifier = stringOf(fieldOf(statement, 'source'));
  return specifier !== undefined && partsOf(statement).length === 1
    ? [{ kind: 'import', specifier, members: [name] }]
    : [];
}

function assignedTo(script: Script, targets: readonly string[], members: string[]): ScriptOrigin[] {
  return script.root.findAll({ rule: { kind: 'assignment_expression' } }).flatMap((assignment) => {
    const node = fieldOf(assignment, 'right');
    return node && targets.includes(fieldOf(assignment, 'left')?.text() ?? '')
      ? { kind: 'expression', node, members }
      : [];
  });
}
