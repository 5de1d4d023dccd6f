import { lastNameOf } from '../../core/evidence/check.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';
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
  lastLineOfHit,
  lineOf,
  type Node,
  nearest,
  withoutCandidates,
} from '../syntax.js';
import { type ApiPath, GLOBAL, isSamePath, startsWithPath, symbolPath, withoutScheme } from './modules.js';
import { Project } from './project.js';
import { outermostWrapper, passedArguments, referenceAt, type ScriptReference } from './references.js';
import { JAVASCRIPT_EXTENSIONS, type Script } from './script.js';
import { type ScriptValue, ScriptValues } from './values.js';
import { stringOf } from './writes.js';

/** Judges a hit by what the names on its line resolve to. */
export class JavaScriptResolver implements NameResolver {
  readonly #project: Project;
  readonly #values: ScriptValues;
  readonly #aliases: ModuleAliases;
  readonly #mentions: Mentions;

  constructor({ tree, aliases }: Workspace) {
    this.#project = new Project(tree.root);
    this.#values = new ScriptValues(this.#project, aliases);
    this.#aliases = aliases;
    this.#mentions = new Mentions(tree, JAVASCRIPT_EXTENSIONS);
  }

  prepare(symbols: readonly ApiSymbol[]): Promise<void> {
    return this.#mentions.find(symbols.flatMap((symbol) => [lastNameOf(symbol), ...this.#ownersOf(symbol)]));
  }

  judge(hit: HitLine, symbols: readonly ApiSymbol[]): Resolution {
    const script = this.#project.script(hit.file);
    if (!script) return unresolved(`${hit.file} could not be read as JavaScript or TypeScript.`);
    const resolutions = symbols.flatMap((symbol) =>
      symbol.name === undefined ? this.#imports(script, hit, symbol) : this.#uses(script, hit, symbol),
    );
    return (
      strongest(resolutions) ?? withoutCandidates(script.root, hit, ['comment', 'string', 'template_string', 'regex'])
    );
  }

  sitesOf(symbol: ApiSymbol): Site[] {
    const isTrue = (resolution: Resolution) => resolution.verdict === 'TRUE_POSITIVE';
    return this.#mentions.of(symbol, this.#ownersOf(symbol)).flatMap((mention) => {
      const { file, line } = mention;
      const script = this.#project.script(file);
      if (!script) return [];
      if (symbol.name === undefined)
        return this.#imports(script, mention, symbol).some(isTrue) ? { file, line, first: line, last: line } : [];
      return script.occurrencesOf(lastNameOf(symbol)).flatMap((node) => {
        const reference = lineOf(node) === line ? referenceAt(node) : undefined;
        const isAlias =
          reference?.expression?.id() === node.id() &&
          symbol.kind !== 'call' &&
          script.bindingAt(node, node.text()).writes.length > 0;
        if (!reference || isAlias || !isTrue(this.#use(script, node, reference, symbol))) return [];
        return { file, line, first: lineOf(reference.expression ?? node), last: line };
      });
    });
  }

  /** The words of which a file needs one to reach the symbol. */
  #ownersOf(symbol: ApiSymbol): string[] {
    if (symbol.module === GLOBAL) return [];
    const dropIns = [...this.#aliases].flatMap(([dropIn, original]) => (original === symbol.module ? dropIn : []));
    return [withoutScheme(symbol.module), ...dropIns, ...(symbol.name?.split('.').slice(0, -1) ?? [])];
  }

  #uses(script: Script, hit: HitLine, symbol: ApiSymbol): Resolution[] {
    const onLine = (name: string) => script.occurrencesOf(name).filter((node) => isWithin(node, hit));
    const examine = (node: Node) => {
      const reference = referenceAt(node);
      return reference ? this.#use(script, node, reference, symbol) : [];
    };
    const named = onLine(lastNameOf(symbol)).flatMap(examine);
    if (named.some(({ verdict }) => verdict === 'TRUE_POSITIVE')) return named;
    // An alias goes by another name, which then stands in the match.
    const others = [...new Set(hit.match_text.match(/[A-Za-z_$][\w$]*/g))].flatMap(onLine).flatMap(examine).reverse();
    return named.length > 0 ? [...named, ...others.filter(({ verdict }) => verdict === 'TRUE_POSITIVE')] : others;
  }

  #use(script: Script, node: Node, { origin, expression }: ScriptReference, symbol: ApiSymbol): Resolution {
    const subject = `\`${clip(oneLine((expression ?? node).text()), 60)}\` on line ${lineOf(node)}`;
    if (nearest(node, /^ERROR$/)) return unresolved(`${subject} stands in code that does not parse.`);
    const wanted = symbolPath(symbol, this.#aliases);
    const values = this.#values.origin(script, origin, node);
    if (values.some((value) => value.kind === 'api' && isSamePath(value.path, wanted))) {
      return checkCall(expression, symbol, `${subject} resolves to ${show(wanted)}`);
    }
    const unknown = values.find((value) => value.kind === 'unknown');
    if (unknown || !values[0])
      return unresolved(`${subject} cannot be resolved: ${unknown?.why ?? 'nothing assigns it'}.`);
    return refuted(`${subject} is not ${show(wanted)}: ${describe(values[0])}.`);
  }

  #imports(script: Script, hit: HitLine, symbol: ApiSymbol): Resolution[] {
    const wanted = symbolPath(symbol, this.#aliases);
    return script.specifiers().flatMap((node) => {
      const specifier = this.#specifierAt(script, node, hit);
      if (specifier === undefined) return [];
      const [value] = specifier.startsWith('.') ? [] : this.#values.module(script, specifier);
      const loads = `The code on line ${lineOf(node)} loads "${specifier}"`;
      if (value?.kind === 'unknown') return unresolved(`${loads}, and ${value.why}.`);
      return value?.kind === 'api' && startsWithPath(value.path, wanted)
        ? confirmed(`${loads}.`)
        : refuted(`${loads}, not ${show(wanted)}.`);
    });
  }

  #specifierAt(script: Script, literal: Node, hit: HitLine): string | undefined {
    const parent = literal.parent();
    const loader = kindOf(parent) === 'arguments' ? parent?.parent() : parent;
    if (!loader || lineOf(loader) > lastLineOfHit(hit) || lastLineOf(loader) < hit.line) return undefined;
    if (isField(loader, 'source', literal)) return stringOf(literal);
    return kindOf(loader) === 'call_expression' ? this.#values.loadedBy(script, loader) : undefined;
  }
}

function checkCall(expression: Node | undefined, { kind, arity, name }: ApiSymbol, resolved: string): Resolution {
  if (kind === 'override') return unresolved(`${resolved}, but overrides cannot be resolved in JavaScript.`);
  if (kind !== 'call' && name !== '<init>' && arity === undefined) return confirmed(`${resolved}.`);
  const callee = expression && outermostWrapper(expression);
  const passed = callee && passedArguments(callee);
  const isApplied =
    callee && isField(callee.parent(), 'object', callee) && fieldOf(callee.parent(), 'property')?.text() === 'apply';
  if (!passed && !isApplied) return refuted(`${resolved}, but is not called there.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
  const isFixed = passed && !passed.some((argument) => kindOf(argument) === 'spread_element');
  return checkArity(`${resolved}, and is called`, isFixed ? passed.length : undefined, arity);
}

function describe(value: ScriptValue): string {
  if (value.kind === 'api') return `it resolves to ${show(value.path)}`;
  return value.kind === 'file' ? `it is the module ${value.script.path}` : value.why;
}

function show(path: ApiPath): string {
  return path.join('.');
}
