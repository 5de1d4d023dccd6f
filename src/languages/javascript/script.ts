import { Lang, parse } from '@ast-grep/napi';
import { kindOf, type Node, remember, spelled } from '../syntax.js';
import { type Write, writeAt } from './writes.js';

const NAME_KINDS = [
  'identifier',
  'property_identifier',
  'shorthand_property_identifier',
  'shorthand_property_identifier_pattern',
  'string_fragment',
];
const VARIABLE_KINDS = /^(?:identifier|type_identifier|shorthand_property_identifier_pattern)$/;

/** All that gives one variable its value. A global has no scope. */
export interface Binding {
  scope: Node | undefined;
  writes: Write[];
}

/** One parsed file, and the scopes of its names. */
export class Script {
  readonly path: string;
  readonly root: Node;
  readonly #nameKinds: string[];
  #specifiers: Node[] | undefined;
  readonly #occurrences = new Map<string, Node[]>();
  readonly #writes = new Map<string, Write[]>();
  readonly #bindings = new Map<string, Binding>();

  constructor(path: string, root: Node) {
    this.path = path;
    this.root = root;
    this.#nameKinds = /\.[cm]?tsx?$/i.test(path) ? [...NAME_KINDS, 'type_identifier'] : NAME_KINDS;
  }

  /** Every name, and every string, that is spelled just so. */
  occurrencesOf(name: string): Node[] {
    return remember(this.#occurrences, name, () => spelled(this.root, name, this.#nameKinds));
  }

  /** The strings that may name a module to load. */
  specifiers(): Node[] {
    const loaderCall = { kind: 'arguments', follows: { regex: String.raw`^(?:import|(?:module\.)?require)$` } };
    const inside = { any: [loaderCall, { regex: '^(?:import|export)\\b' }, { regex: '^[\\w$]+\\s*=\\s*require\\b' }] };
    this.#specifiers ??= this.root.findAll({
      rule: { any: [{ kind: 'string' }, { kind: 'template_string' }], inside },
    });
    return this.#specifiers;
  }

  /** The variable that `name` means at that place. */
  bindingAt(place: Node, name: string): Binding {
    const scope = this.#scopeAt(place, name);
    return remember(this.#bindings, `${scope?.id()} ${name}`, () => {
      const isOwn = (write: Write) => (write.scope ?? this.#scopeAt(write.node, name))?.id() === scope?.id();
      return { scope, writes: this.#writesOf(name).filter(isOwn) };
    });
  }

  #scopeAt(place: Node, name: string): Node | undefined {
    const scopes = new Set(this.#writesOf(name).map((write) => write.scope?.id()));
    return scopes.size === 0 ? undefined : place.ancestors().find((outer) => scopes.has(outer.id()));
  }

  #writesOf(name: string): Write[] {
    return remember(this.#writes, name, () =>
      this.occurrencesOf(name).flatMap((node) => (VARIABLE_KINDS.test(kindOf(node)) && writeAt(node)) || []),
    );
  }
}

const LANGUAGES: Record<string, Lang> = {
  '.js': Lang.JavaScript,
  '.cjs': Lang.JavaScript,
  '.mjs': Lang.JavaScript,
  '.jsx': Lang.JavaScript,
  '.ts': Lang.TypeScript,
  '.cts': Lang.TypeScript,
  '.mts': Lang.TypeScript,
  '.tsx': Lang.Tsx,
};

export const JAVASCRIPT_EXTENSIONS = Object.keys(LANGUAGES);
export const TYPESCRIPT_EXTENSIONS = JAVASCRIPT_EXTENSIONS.filter(
  (extension) => LANGUAGES[extension] !== Lang.JavaScript,
);

export function parseScript(text: string, extension: string): Node | undefined {
  const language = LANGUAGES[extension];
  return language === undefined ? undefined : parse(language, text).root();
}
