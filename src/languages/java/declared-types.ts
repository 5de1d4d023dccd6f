import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { remember } from '../../core/maps.js';
import type { CodeFiles } from '../code-files.js';
import {
  fieldOf,
  isField,
  kindOf,
  type Node,
  nearest,
  offsetOf,
  ParsedFiles,
  parseAs,
  partsOf,
  spelled,
} from '../syntax.js';
import type { JavaReference } from './javac.js';

const TYPE_DECLARATION = /^(?:class|interface|enum|record|annotation_type)_declaration$/;
const DECLARER = /^(?:variable_declarator|formal_parameter|enhanced_for_statement|resource)$/;
/** In an expression, only custom tells a type from a field. */
const WRITTEN_TYPE = /^(?:(?:[a-z]\w*\.){2,}[A-Z]\w*|[A-Z]\w*[a-z]\w*)(?:\.[A-Z]\w*[a-z]\w*)*$/;

export interface Unit {
  file: string;
  root: Node;
  package: string;
  /** As written; those on demand end in `.*`. */
  imports: string[];
  occurrences: Map<string, Node[]>;
  /** Whether the file itself declares a member or variable of that name. */
  ownNames: Map<string, boolean>;
  /** For each name, the scopes that declare it, with its type as written. */
  variables: Map<string, Map<number, string | undefined>>;
  types: Map<string, Node | undefined>;
}

/** One thing that a name may be. It has no `owners` if those are not known. */
type Reading = Pick<JavaReference, 'role' | 'element'> & { owners: string[] | undefined; parameters?: string[] };

/**
 * References as far as imports and declared types show them, for where there is no compiler. The types of other
 * libraries are not known, so a member of one may be inherited from the API, and stays unresolved.
 */
export class DeclaredTypes extends ParsedFiles<Unit> {
  readonly #root: string;

  constructor(files: CodeFiles) {
    super(files, toUnit);
    this.#root = files.root;
  }

  /** `api` is the class that is asked about: only for it can `java.lang` or an import on demand be known to hold a name. */
  referencesIn(file: string, name: string, api: string): JavaReference[] {
    const unit = this.get(file);
    if (!unit) return [];
    return [...occurrencesOf(unit, name), ...superCallsTo(unit, name)].flatMap((node) => {
      const at = offsetOf(node);
      const from = (fieldOf(node.parent(), 'object')?.range().end.index ?? at + 1) - 1;
      const isImport = nearest(node, /^import_declaration$/) !== undefined;
      return this.#referencesAt(unit, node, api).map(({ role, element, owners, parameters = [] }) => {
        const resolved = owners ? { element, owners } : { element: 'UNRESOLVED', owners: [] };
        return { name, at, from, role: isImport ? 'import' : role, ...resolved, parameters };
      });
    });
  }

  #referencesAt(unit: Unit, node: Node, api: string): Reading[] {
    const parent = node.parent();
    const owned = (owner: string | undefined) => (owner === undefined ? undefined : [owner]);
    const untyped = (list: Node | undefined) => partsOf(list).map(() => '?');
    if (!parent || kindOf(parent) === 'ERROR') return [{ role: 'reference', element: '', owners: undefined }];
    const kind = kindOf(parent);
    if (kind === 'explicit_constructor_invocation' && kindOf(node) === 'super') {
      const owners = owned(this.#typeNamed(unit, superclassAround(node), api));
      return [{ role: 'call', element: 'CONSTRUCTOR', owners, parameters: untyped(fieldOf(parent, 'arguments')) }];
    }
    if (kind === 'method_declaration' && isField(parent, 'name', node)) {
      const parameters = partsOf(fieldOf(parent, 'parameters')).map(declaredTypeOf);
      return [{ role: 'declaration', element: 'METHOD', owners: this.#overriddenBy(unit, parent, api), parameters }];
    }
    if (kind === 'method_invocation' && isField(parent, 'name', node)) {
      const owners = owned(this.#ownerOf(unit, node, fieldOf(parent, 'object'), api));
      return [{ role: 'call', element: 'METHOD', owners, parameters: untyped(fieldOf(parent, 'arguments')) }];
    }
    const isLastOfPath = /^(?:scoped_\w+|field_access)$/.test(kind) && partsOf(parent).at(-1)?.id() === node.id();
    const whole = isLastOfPath ? parent : node;
    if (isField(parent, 'name', node) && !/^(?:scoped_\w+|(?:marker_)?annotation)$/.test(kind)) return [];
    const isType = `.${api}`.endsWith(`.${node.text()}`) || /^[A-Z]\w*[a-z]/.test(node.text());
    const type = isType && kind !== 'element_value_pair' ? this.#typeOf(unit, whole) : undefined;
    if (type === whole.text()) {
      const owners = owned(this.#typeNamed(unit, type, api));
      const holder = kindOf(whole.parent()) === 'generic_type' ? whole.parent()?.parent() : whole.parent();
      const creation =
        kindOf(holder) === 'object_creation_expression'
          ? [{ role: 'call', element: 'CONSTRUCTOR', owners, parameters: untyped(fieldOf(holder, 'arguments')) }]
          : [];
      const isReferred = kindOf(holder) === 'method_reference' && holder?.text().endsWith('new');
      const reference = isReferred ? [{ role: 'call', element: 'CONSTRUCTOR', owners: undefined }] : [];
      return [{ role: 'reference', element: 'CLASS', owners }, ...creation, ...reference];
    }
    const isKey = kind === 'element_value_pair' && isField(parent, 'key', node);
    const [first] = partsOf(parent);
    const isReferred = kind === 'method_reference' && first?.id() !== node.id();
    const object = isKey ? fieldOf(parent.parent()?.parent(), 'name') : isLastOfPath || isReferred ? first : undefined;
    const owners = owned(this.#ownerOf(unit, node, object, api));
    // A method reference does not show which overload it means.
    return [{ role: 'reference', element: isReferred ? 'MISSING' : 'FIELD', owners }];
  }

  /** The API if the method's class names it as a supertype, and `?` if it has any. An enum constant's body has its enum. */
  #overriddenBy(unit: Unit, method: Node, api: string): string[] {
    const modifiers = partsOf(method).find((part) => kindOf(part) === 'modifiers');
    if (modifiers?.children().some((word) => /^(?:static|private)$/.test(kindOf(word)))) return [];
    const type = nearest(method, /^\w+_body$/)?.parent();
    const written = kindOf(type) === 'object_creation_expression' ? [fieldOf(type, 'type')] : supertypesOf(type);
    const isNamed =
      api === 'java.lang.Object' || written.some((one) => this.#typeNamed(unit, one?.text(), api) === api);
    return [...(isNamed ? [api] : []), ...(written.length > 0 || !isRoot(type) ? ['?'] : [])];
  }

  /** The API, or a type of the workspace that is known not to inherit the member. */
  #ownerOf(unit: Unit, member: Node, object: Node | undefined, api: string): string | undefined {
    if (!object) {
      const name = member.text();
      const isOwn = () =>
        occurrencesOf(unit, name).some(
          (one) => isField(one.parent(), 'name', one) && /_declarat|_parameter/.test(kindOf(one.parent())),
        );
      // An import by name hides one on demand.
      const byName = unit.imports.filter((path) => path.endsWith(`.${name}`));
      const isImported = byName.length > 0 ? byName.includes(`${api}.${name}`) : unit.imports.includes(`${api}.*`);
      return isImported && !remember(unit.ownNames, name, isOwn) ? api : undefined;
    }
    const written = this.#typeOf(unit, object);
    const type = this.#typeNamed(unit, written, api);
    if (type === undefined || type === api) return type;
    const simple = type.split('.').at(-1) ?? '';
    const upToRoot = unit.package.split('.').flatMap((part) => (part ? '..' : []));
    const path = posix.join(posix.dirname(unit.file), ...upToRoot, `${type.replaceAll('.', '/')}.java`);
    const home = this.#typeNamed(unit, simple, api) === type && declares(unit, simple) ? unit : this.get(path);
    const declaration = home && declares(home, simple);
    return isRoot(declaration) && api !== 'java.lang.Object' ? type : undefined;
  }

  /** The type of an expression as it is written in the file. */
  #typeOf(unit: Unit, node: Node | undefined): string | undefined {
    const kind = kindOf(node);
    if (!node) return undefined;
    if (kind === 'parenthesized_expression') return this.#typeOf(unit, partsOf(node)[0]);
    if (kind === 'cast_expression' || kind === 'object_creation_expression') return fieldOf(node, 'type')?.text();
    const givesClass =
      kind === 'method_invocation' && /(?:^|\.)getClass\(\)$|^Class\.forName\([^()]*\)$/.test(node.text());
    if (kind === 'class_literal' || givesClass) return 'java.lang.Class';
    if (kind === 'field_access') return WRITTEN_TYPE.test(node.text()) ? node.text() : undefined;
    if (/^(?:type_identifier|scoped_\w+)$/.test(kind)) return node.text();
    if (kind !== 'identifier') return undefined;
    const scopes = scopesDeclaring(unit, node.text());
    const closest = node.ancestors().find((outer) => scopes.has(outer.id()));
    return closest ? scopes.get(closest.id()) : node.text();
  }

  #typeNamed(unit: Unit, written: string | undefined, api: string): string | undefined {
    const name = written?.replace(/<.*|\s/gs, '');
    if (name === undefined || /^[a-z][\w.]*\.[A-Z]\w*$/.test(name)) return name;
    const [, outer, inner] = /^([A-Z][\w.]*)\.([A-Z]\w*)$/.exec(name) ?? [];
    if (outer) {
      const owner = this.#typeNamed(unit, outer, api.replace(`.${inner}`, ''));
      // Another type may inherit the nested one.
      return `${owner}.${inner}` === api ? api : undefined;
    }
    if (!/^[A-Z]\w*$/.test(name)) return undefined;
    const inPackage = [unit.package, name].filter(Boolean).join('.');
    const declaration = declares(unit, name);
    if (declaration) {
      const around = declaration.ancestors().filter((one) => TYPE_DECLARATION.test(kindOf(one)));
      return [unit.package, ...around.reverse().map((one) => fieldOf(one, 'name')?.text()), name]
        .filter(Boolean)
        .join('.');
    }
    const imported = unit.imports.find((path) => path.endsWith(`.${name}`));
    if (imported) return imported;
    if (existsSync(`${this.#root}/${posix.dirname(unit.file)}/${name}.java`)) return inPackage;
    const packages = ['java.lang.*', `${unit.package}.*`, ...unit.imports];
    return packages.some((path) => path.endsWith('.*') && path.slice(0, -1) + name === api) ? api : undefined;
  }
}

/** `super(...)` calls a constructor without spelling the name of its class. */
function superCallsTo(unit: Unit, type: string): Node[] {
  return unit.root
    .findAll({ rule: { kind: 'super', inside: { kind: 'explicit_constructor_invocation' } } })
    .filter((node) => superclassAround(node)?.replace(/<.*/s, '').split('.').at(-1) === type);
}

function superclassAround(node: Node): string | undefined {
  return partsOf(fieldOf(nearest(node, TYPE_DECLARATION), 'superclass'))
    .at(-1)
    ?.text();
}

function supertypesOf(declaration: Node | null | undefined): Node[] {
  return partsOf(declaration)
    .filter((part) => /^(?:superclass|super_interfaces|extends_interfaces)$/.test(kindOf(part)))
    .flatMap(partsOf)
    .flatMap((type) => (kindOf(type) === 'type_list' ? partsOf(type) : [type]));
}

/** Whether a type inherits from Object alone. An enum, a record and an annotation each have a supertype that is not written. */
function isRoot(declaration: Node | null | undefined): boolean {
  return /^(?:class|interface)_declaration$/.test(kindOf(declaration)) && supertypesOf(declaration).length === 0;
}

function declaredTypeOf(parameter: Node): string {
  return fieldOf(parameter, 'dimensions') ? '?' : (fieldOf(parameter, 'type')?.text() ?? '?');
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
    ownNames: new Map(),
    variables: new Map(),
    types: new Map(),
  };
}

function occurrencesOf(unit: Unit, name: string): Node[] {
  return remember(unit.occurrences, name, () => spelled(unit.root, name, ['identifier', 'type_identifier']));
}

function scopesDeclaring(unit: Unit, variable: string): Map<number, string | undefined> {
  const scopeOf = (name: Node): [number, string | undefined][] => {
    const declarer = name.parent();
    const kind = kindOf(declarer);
    // The variable of a pattern may be in scope after its statement too.
    const isPattern =
      /^(?:type_pattern|record_pattern_component)$/.test(kind) ||
      (kind === 'instanceof_expression' && isField(declarer, 'name', name));
    const isUntyped = isPattern || /^(?:inferred_parameters|lambda_expression|catch_formal_parameter)$/.test(kind);
    if (!declarer || !(isUntyped || (DECLARER.test(kind) && isField(declarer, 'name', name)))) return [];
    const scope = /^(?:enhanced_for_statement|lambda_expression)$/.test(kind)
      ? declarer
      : isPattern
        ? nearest(declarer, /^block$|_body$/)
        : declarer.ancestors()[kind === 'inferred_parameters' || kind === 'catch_formal_parameter' ? 0 : 1];
    const type = isUntyped ? undefined : (fieldOf(declarer, 'type') ?? fieldOf(declarer.parent(), 'type'));
    return [[scope?.id() ?? -1, type?.text()]];
  };
  return remember(unit.variables, variable, () => new Map(occurrencesOf(unit, variable).flatMap(scopeOf)));
}

function declares(unit: Unit, name: string): Node | undefined {
  return remember(unit.types, name, () =>
    occurrencesOf(unit, name)
      .map((node) => node.parent() ?? undefined)
      .find((parent) => TYPE_DECLARATION.test(kindOf(parent)) && fieldOf(parent, 'name')?.text() === name),
  );
}
