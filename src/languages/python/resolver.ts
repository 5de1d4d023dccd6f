import { lastNameOf } from '../../core/evidence/check.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { clip, oneLine } from '../../core/text.js';
import type { HitLine, NameResolver, Site, Workspace } from '../language.js';
import { Mentions } from '../mentions.js';
import { checkArity, confirmed, type Resolution, refuted, strongest, unresolved } from '../resolution.js';
import {
  fieldOf,
  isField,
  isWithin,
  kindOf,
  lastLineOf,
  lineOf,
  type Node,
  nearest,
  partsOf,
  withoutCandidates,
} from '../syntax.js';
import { importedFrom, importItems, type Module } from './module.js';
import { type PythonValue, PythonValues } from './values.js';

const IMPORT = /^import(?:_from)?_statement$/;

export class PythonResolver implements NameResolver {
  readonly #values: PythonValues;
  readonly #mentions: Mentions;

  constructor({ tree, aliases }: Workspace) {
    this.#values = new PythonValues(tree.root, aliases);
    this.#mentions = new Mentions(tree, ['.py', '.pyi', '.pyw']);
  }

  async prepare(symbols: readonly ApiSymbol[]): Promise<void> {
    for (const symbol of symbols) this.#values.packages.add(pathOf(symbol)[0] ?? '');
    await this.#mentions.find(symbols.flatMap((symbol) => [lastNameOf(symbol), ...ownersOf(symbol)]));
  }

  judge(hit: HitLine, symbols: readonly ApiSymbol[]): Resolution {
    const module = this.#values.module(hit.file);
    if (!module) return unresolved(`${hit.file} could not be read as Python.`);
    const resolutions = symbols.flatMap((symbol) => {
      const examine = (name: string) =>
        module
          .occurrencesOf(name)
          .filter((node) => isOnLine(node, hit))
          .flatMap((node) => this.#examine(module, node, symbol) ?? []);
      const named = examine(lastNameOf(symbol));
      if (named.some(({ verdict }) => verdict === 'TRUE_POSITIVE')) return named;
      // An alias goes by another name, which then stands in the match.
      const others = [...new Set(hit.match_text.match(/[A-Za-z_]\w*/g))].flatMap(examine).reverse();
      return named.length > 0 ? [...named, ...others.filter(({ verdict }) => verdict === 'TRUE_POSITIVE')] : others;
    });
    return strongest(resolutions) ?? withoutCandidates(module.root, hit, ['comment', 'string']);
  }

  sitesOf(symbol: ApiSymbol): Site[] {
    const files = new Set(this.#mentions.of(symbol, ownersOf(symbol)).map(({ file }) => file));
    return [...files].flatMap((file) => {
      const module = this.#values.module(file);
      return (module?.occurrencesOf(lastNameOf(symbol)) ?? []).flatMap((node) => {
        const whole = nearest(node, IMPORT) ?? (isField(node.parent(), 'attribute', node) ? node.parent() : undefined);
        const isAlias =
          symbol.name === undefined
            ? !nearest(node, IMPORT)
            : !whole && symbol.kind !== 'call' && module?.originsAt(node, node.text()).length;
        if (!module || isAlias || this.#examine(module, node, symbol)?.verdict !== 'TRUE_POSITIVE') return [];
        const first = nearest(node, IMPORT) ? lineOf(whole ?? node) : lineOf(node);
        return { file, line: first, first: lineOf(whole ?? node), last: lastLineOf(whole ?? node) };
      });
    });
  }

  /** Undefined where the name refers to nothing, as a keyword argument's does. */
  #examine(module: Module, node: Node, symbol: ApiSymbol): Resolution | undefined {
    const [parent, statement] = [node.parent(), nearest(node, IMPORT)];
    if (nearest(node, /^ERROR$/)) return unresolved(`Line ${lineOf(node)} stands in code that does not parse.`);
    if (statement) return this.#imports(module, statement, node, symbol);
    if (symbol.name === undefined)
      return refuted(`Line ${lineOf(node)} has the name ${node.text()}, but imports nothing.`);
    if (kindOf(parent) === 'keyword_argument' && isField(parent, 'name', node)) return undefined;
    if (kindOf(parent).endsWith('_definition') && isField(parent, 'name', node)) {
      const defines = `Line ${lineOf(node)} defines ${node.text()}`;
      return symbol.kind === 'override'
        ? unresolved(`${defines}, but overrides cannot be resolved in Python.`)
        : refuted(`${defines}, and does not use it.`);
    }
    const expression = parent && isField(parent, 'attribute', node) ? parent : node;
    const subject = `\`${clip(oneLine(expression.text()), 60)}\` on line ${lineOf(node)}`;
    const resolution = compare(subject, this.#values.expression(module, expression), symbol);
    if (resolution.verdict !== 'TRUE_POSITIVE' || !wantsCall(symbol)) return resolution;
    const resolved = resolution.reason.slice(0, -1);
    if (!isField(expression.parent(), 'function', expression))
      return refuted(`${resolved}, but is not called there.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
    const list = fieldOf(expression.parent(), 'arguments');
    const passed = kindOf(list) === 'argument_list' ? partsOf(list) : [expression];
    return checkArity(
      resolved,
      passed.some((one) => kindOf(one).endsWith('_splat')) ? undefined : passed.length,
      symbol.arity,
    );
  }

  #imports(module: Module, statement: Node, node: Node, symbol: ApiSymbol): Resolution | undefined {
    const items = importItems(statement);
    const item = items.find(({ named, bound }) => node.parent()?.id() === named.id() || bound?.id() === node.id());
    const source = importedFrom(statement);
    const path = item?.path ?? source;
    if (wantsCall(symbol))
      return refuted(`Line ${lineOf(node)} is an import, not a call.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
    const subject = `The import of ${path
      .map((part) => part || '.')
      .join('.')
      .replace(/\.\.(?=\w)/, '.')} on line ${lineOf(statement)}`;
    if (symbol.name === undefined && path[0] === '')
      return refuted(`${subject} is relative, so it loads the code's own module.`);
    // Importing a module of the workspace is no import of what that module imports.
    const values =
      symbol.name === undefined && !this.#values.packages.has(path[0] ?? '')
        ? [{ kind: 'api' as const, path }]
        : this.#values.imported(module, path);
    return compare(subject, values, symbol);
  }
}

function compare(subject: string, values: readonly PythonValue[], symbol: ApiSymbol): Resolution {
  const wanted = pathOf(symbol);
  const api = wanted.join('.');
  const paths = values.flatMap((value) => (value.kind === 'api' ? value.path.join('.') : []));
  if (paths.some((path) => path === api || (symbol.name === undefined && path.startsWith(`${api}.`))))
    return confirmed(`${subject} resolves to ${api}.`);
  const unknown = values.find((value) => value.kind === 'unknown');
  const [first] = values;
  if (unknown?.kind === 'unknown' || !first)
    return unresolved(
      `${subject} cannot be resolved: ${unknown?.kind === 'unknown' ? unknown.why : 'nothing binds it'}.`,
    );
  // A package that cannot be read may pass the API on under its own name.
  const passedOn =
    symbol.name === undefined ? undefined : paths.find((path) => path.endsWith(`.${wanted.slice(-2).join('.')}`));
  if (passedOn) return unresolved(`${subject} resolves to ${passedOn}, which may or may not be ${api}.`);
  return refuted(
    `${subject} is not ${api}: ${first.kind === 'api' ? `it resolves to ${first.path.join('.')}` : first.why}.`,
  );
}

/** A name in an import belongs to every line of that statement. */
function isOnLine(node: Node, hit: HitLine): boolean {
  const statement = kindOf(node.parent()) === 'dotted_name' ? nearest(node, IMPORT) : undefined;
  return isWithin(node, hit) || (statement !== undefined && isWithin(statement, hit));
}

function wantsCall({ kind, arity, name }: ApiSymbol): boolean {
  return kind === 'call' || name === '<init>' || arity !== undefined;
}

function pathOf({ module, name }: ApiSymbol): string[] {
  return [module, ...(name === undefined || name === '<init>' ? [] : [name])].flatMap((part) => part.split('.'));
}

function ownersOf(symbol: ApiSymbol): string[] {
  return pathOf(symbol)
    .slice(0, -1)
    .filter((part) => part !== 'builtins');
}
