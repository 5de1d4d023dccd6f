import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { extensionOf } from '../../scan/batch.js';
import { fieldOf, kindOf, type Node, ParsedFiles, partsOf } from '../syntax.js';
import { JAVASCRIPT_EXTENSIONS, parseScript, Script } from './script.js';
import { propertyName, type ScriptOrigin, stringOf } from './writes.js';

/** The scripts of a workspace, parsed when they are first needed. Paths are relative to it. */
export class Project {
  readonly #root: string;
  readonly #scripts: ParsedFiles<Script>;

  constructor(root: string) {
    this.#root = root;
    this.#scripts = new ParsedFiles(root, (path, text) => {
      const tree = parseScript(text, extensionOf(path));
      return tree && new Script(path, tree);
    });
  }

  /** Undefined if the file cannot be read, or is no script. */
  script(path: string): Script | undefined {
    return this.#scripts.get(path);
  }

  /** The file that a relative specifier loads. TypeScript writes `./a.js` for `./a.ts`. */
  locate(from: string, specifier: string): string | undefined {
    const base = posix.join(posix.dirname(from), specifier);
    if (base.startsWith('../')) return undefined;
    const stems = [base, base.replace(/\.[cm]?jsx?$/, ''), posix.join(base, 'index')];
    const candidates = [base, ...stems.flatMap((stem) => JAVASCRIPT_EXTENSIONS.map((extension) => stem + extension))];
    return candidates.find((path) => this.#isFile(path));
  }

  #isFile(path: string): boolean {
    try {
      return statSync(`${this.#root}/${path}`).isFile();
    } catch {
      return false;
    }
  }
}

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
