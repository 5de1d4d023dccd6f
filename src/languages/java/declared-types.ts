import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import {
  fieldOf,
  isField,
  kindOf,
  lineOf,
  type Node,
  ParsedFiles,
  parseAs,
  partsOf,
  remember,
  spelled,
} from '../syntax.js';
import type { JavaReference } from './javac.js';

const TYPE_DECLARATION = /^(?:class|interface|enum|record|annotation_type)_declaration$/;
const DECLARER = /^(?:variable_declarator|formal_parameter|enhanced_for_statement|resource)$/;

export interface Unit {
  file: string;
  root: Node;
  package: string;
  /** As written; those on demand end in `.*`. */
  imports: string[];
  occurrences: Map<string, Node[]>;
}

/**
 * References as far as imports and declared types show them, for where there is no compiler. The types of other
 * libraries are not known, so a member of one may be inherited from the API, and stays unresolved.
 */
export class DeclaredTypes {
  readonly #root: string;
  readonly #units: ParsedFiles<Unit>;

  constructor(root: string) {
    this.#root = root;
    this.#units = new ParsedFiles(root, toUnit);
  }

  unit(file: string): Unit | undefined {
    return this.#units.get(file);
  }

  /** `api` is the class that is asked about: only for it can `java.lang` or an import on demand be known to hold a name. */
  referencesIn(unit: Unit, name: string, api: string): JavaReference[] {
    return occurrencesOf(unit, name).flatMap((node) =>
      this.#referencesAt(unit, node, api).map((found) => {
        const first = lineOf(
          partsOf(node.parent()).find(
            (part, index, all) => all[index + 1]?.id() === node.id() && isField(node.parent(), 'object', part),
          ) ?? node,
        );
        const line = lineOf(node);
        const element = found.owners ? found.element : 'UNRESOLVED';
        return {
          file: unit.file,
          name,
          first: Math.max(first, line - 1),
          line,
          parameters: [],
          ...found,
          element,
          owners: found.owners ?? [],
        };
      }),
    );
  }

  #referencesAt(
    unit: Unit,
    node: Node,
    api: string,
  ): (Pick<JavaReference, 'role' | 'element'> & { owners: string[] | undefined; parameters?: string[] })[] {
    const parent = node.parent();
    const owned = (owner: string | undefined) => (owner === undefined ? undefined : [owner]);
    const untyped = (list: Node | undefined) => partsOf(list).map(() => '?');
    if (!parent || kindOf(parent) === 'ERROR') return [{ role: 'reference', element: '', owners: undefined }];
    const kind = kindOf(parent);
    if (kind === 'method_declaration' && isField(parent, 'name', node)) {
      const type = parent.parent()?.parent();
      const isRoot =
        TYPE_DECLARATION.test(kindOf(type)) &&
        !partsOf(type).some((part) => /^(?:superclass|super_interfaces|extends_interfaces)$/.test(kindOf(part)));
      const extended = this.#typeNamed(unit, partsOf(fieldOf(type, 'superclass'))[0]?.text(), api);
      const owners = [...(api === 'java.lang.Object' || extended === api ? [api] : []), ...(isRoot ? [] : ['?'])];
      return [{ role: 'declaration', element: 'METHOD', owners, parameters: untyped(fieldOf(parent, 'parameters')) }];
    }
    if (kind === 'method_invocation' && isField(parent, 'name', node)) {
      return [
        {
          role: 'call',
          element: 'METHOD',
          owners: owned(this.#ownerOf(unit, node, fieldOf(parent, 'object'), api)),
          parameters: untyped(fieldOf(parent, 'arguments')),
        },
      ];
    }
    if (isField(parent, 'name', node) && !kind.startsWith('scoped_')) return [];
    if (/^[A-Z]\w*[a-z]/.test(node.text()) && api.endsWith(`.${node.text()}`)) {
      const whole =
        /^(?:scoped_\w+|field_access)$/.test(kind) && partsOf(parent).at(-1)?.id() === node.id() ? parent : node;
      const owners = owned(this.#typeNamed(unit, whole.text(), api));
      const holder = kindOf(whole.parent()) === 'generic_type' ? whole.parent()?.parent() : whole.parent();
      const creation =
        kindOf(holder) === 'object_creation_expression'
          ? [{ role: 'call', element: 'CONSTRUCTOR', owners, parameters: untyped(fieldOf(holder, 'arguments')) }]
          : [];
      return [{ role: 'reference', element: 'CLASS', owners }, ...creation];
    }
    const object = kind === 'field_access' && isField(parent, 'field', node) ? fieldOf(parent, 'object') : undefined;
    return [
      {
        role: 'reference',
        element: 'FIELD',
        owners: owned(kind === 'method_reference' ? undefined : this.#ownerOf(unit, node, object, api)),
      },
    ];
  }

  /** The API, or a type of the workspace that is known not to inherit the member. */
  #ownerOf(unit: Unit, member: Node, object: Node | undefined, api: string): string | undefined {
    if (!object) return unit.imports.includes(`${api}.${member.text()}`) ? api : undefined;
    const written = this.#typeOf(unit, object);
    const type = this.#typeNamed(unit, written, api);
    if (type === undefined || type === api) return type;
    const simple = type.split('.').at(-1) ?? '';
    const home = declares(unit, simple)
      ? unit
      : this.unit(
          posix.join(
            posix.dirname(unit.file),
            ...unit.package
              .split('.')
              .filter(Boolean)
              .map(() => '..'),
            `${type.replaceAll('.', '/')}.java`,
          ),
        );
    const declaration = home && declares(home, simple);
    const inherits = partsOf(declaration).some((part) =>
      /^(?:superclass|super_interfaces|extends_interfaces)$/.test(kindOf(part)),
    );
    return declaration && !inherits && api !== 'java.lang.Object' ? type : undefined;
  }

  /** The type of an expression as it is written in the file. */
  #typeOf(unit: Unit, node: Node | undefined): string | undefined {
    const kind = kindOf(node);
    if (!node) return undefined;
    if (kind === 'parenthesized_expression') return this.#typeOf(unit, partsOf(node)[0]);
    if (kind === 'cast_expression' || kind === 'object_creation_expression') return fieldOf(node, 'type')?.text();
    if (
      kind === 'class_literal' ||
      (kind === 'method_invocation' && /(?:^|\.)getClass\(\)$|^Class\.forName\([^()]*\)$/.test(node.text()))
    )
      return 'java.lang.Class';
    if (kind === 'field_access')
      return /^(?:[a-z]\w*\.){2,}[A-Z]\w*[a-z]\w*$/.test(node.text()) ? node.text() : undefined;
    if (kind !== 'identifier') return undefined;
    const around = node.ancestors().map((outer) => outer.id());
    const declarations = occurrencesOf(unit, node.text()).flatMap((name) => {
      const declarer = name.parent();
      const isLambda = /^(?:inferred_parameters|lambda_expression|instanceof_expression|catch_formal_parameter)$/.test(
        kindOf(declarer),
      );
      if (!declarer || !(isLambda || (DECLARER.test(kindOf(declarer)) && isField(declarer, 'name', name)))) return [];
      const scope = declarer.ancestors()[kindOf(declarer) === 'enhanced_for_statement' || isLambda ? 0 : 1];
      const depth = around.indexOf((kindOf(declarer) === 'enhanced_for_statement' ? declarer : scope)?.id() ?? -1);
      return depth < 0
        ? []
        : {
            depth,
            type: isLambda ? undefined : (fieldOf(declarer, 'type') ?? fieldOf(declarer.parent(), 'type'))?.text(),
          };
    });
    const [closest] = declarations.sort((a, b) => a.depth - b.depth);
    return closest ? closest.type : node.text();
  }

  #typeNamed(unit: Unit, written: string | undefined, api: string): string | undefined {
    const name = written?.replace(/<.*|\s/gs, '');
    if (name === undefined || /^[a-z][\w.]*\.[A-Z]\w*$/.test(name)) return name;
    if (!/^[A-Z]\w*$/.test(name)) return undefined;
    const inPackage = [unit.package, name].filter(Boolean).join('.');
    if (declares(unit, name)) return inPackage;
    const imported = unit.imports.find((path) => path.endsWith(`.${name}`));
    if (imported) return imported;
    if (existsSync(`${this.#root}/${posix.dirname(unit.file)}/${name}.java`)) return inPackage;
    const packages = ['java.lang.*', `${unit.package}.*`, ...unit.imports];
    return packages.some((path) => path.endsWith('.*') && path.slice(0, -1) + name === api) ? api : undefined;
  }
}

function toUnit(file: string, text: string): Unit {
  const root = parseAs('java', text);
  const having = (kind: string) =>
    partsOf(root)
      .filter((node) => kindOf(node) === kind)
      .map((node) => node.text().replace(/^[\s\S]*?\b(?:package|import(?:\s+static)?)\s|[\s;]/g, ''));
  return {
    file,
    root,
    package: having('package_declaration')[0] ?? '',
    imports: having('import_declaration'),
    occurrences: new Map(),
  };
}

function occurrencesOf(unit: Unit, name: string): Node[] {
  return remember(unit.occurrences, name, () => spelled(unit.root, name, ['identifier', 'type_identifier']));
}

function declares(unit: Unit, name: string): Node | undefined {
  return occurrencesOf(unit, name)
    .map((node) => node.parent() ?? undefined)
    .find((parent) => TYPE_DECLARATION.test(kindOf(parent)) && fieldOf(parent, 'name')?.text() === name);
}
