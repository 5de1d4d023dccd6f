import { lastNameOf } from '../../core/evidence/check.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { HitLine, NameResolver, Site, Workspace } from '../language.js';
import { Mentions } from '../mentions.js';
import { checkArity, confirmed, type Resolution, refuted, strongest, unresolved } from '../resolution.js';
import { lastLineOfHit, withoutCandidates } from '../syntax.js';
import { DeclaredTypes } from './declared-types.js';
import { type JavaReference, referencesByJavac } from './javac.js';

const TYPE = /^(?:CLASS|INTERFACE|ENUM|RECORD|ANNOTATION_TYPE|PACKAGE)$/;

/** Judges by the compiler's attribution; where that is missing, by imports and declared types. */
export class JavaResolver implements NameResolver {
  readonly #workspace: Workspace;
  readonly #declared: DeclaredTypes;
  readonly #mentions: Mentions;
  /** By name. Undefined once it is known that there is no compiler. */
  #compiled: Map<string, JavaReference[]> | undefined = new Map();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#declared = new DeclaredTypes(workspace.tree.root);
    this.#mentions = new Mentions(workspace.tree, ['.java']);
  }

  async prepare(symbols: readonly ApiSymbol[]): Promise<void> {
    const fresh = [...new Set(symbols.map(lastNameOf))].filter((name) => this.#compiled?.has(name) === false);
    const references = fresh.length > 0 ? await referencesByJavac(this.#workspace, fresh) : [];
    if (!references) this.#compiled = undefined;
    for (const name of fresh) this.#compiled?.set(name, []);
    for (const reference of references ?? []) this.#compiled?.get(reference.name)?.push(reference);
    if (!this.#compiled) await this.#mentions.find(symbols.flatMap((symbol) => [lastNameOf(symbol), classOf(symbol)]));
  }

  judge(hit: HitLine, symbols: readonly ApiSymbol[]): Resolution {
    const isOnLine = ({ file, first, line }: JavaReference) =>
      file === hit.file && first <= lastLineOfHit(hit) && hit.line <= line;
    const resolutions = symbols.flatMap((symbol) => {
      const judged = (references: readonly JavaReference[], by: string) =>
        strongest(references.filter(isOnLine).map((reference) => compare(reference, symbol, by)));
      const compiled = judged(this.#compiled?.get(lastNameOf(symbol)) ?? [], 'javac');
      if (compiled && compiled.verdict !== 'UNDECIDABLE') return compiled;
      const declared = judged(this.#declaredIn(hit.file, symbol), 'its imports and declared types');
      return declared ?? compiled ?? [];
    });
    const found = strongest(resolutions);
    const unit = found ? undefined : this.#declared.unit(hit.file);
    return (
      found ??
      (unit
        ? withoutCandidates(unit.root, hit, ['line_comment', 'block_comment', 'string_literal'])
        : unresolved(`${hit.file} could not be read as Java.`))
    );
  }

  sitesOf(symbol: ApiSymbol): Site[] {
    const files = () =>
      new Set(
        this.#mentions
          .of(symbol, symbol.module.startsWith('java.lang.') ? [] : [classOf(symbol)])
          .map(({ file }) => file),
      );
    const references =
      this.#compiled?.get(lastNameOf(symbol)) ?? [...files()].flatMap((file) => this.#declaredIn(file, symbol));
    return references
      .filter((reference) => compare(reference, symbol, '').verdict === 'TRUE_POSITIVE')
      .map(({ file, first, line }) => ({ file, line, first, last: line }));
  }

  #declaredIn(file: string, symbol: ApiSymbol): JavaReference[] {
    const unit = this.#declared.unit(file);
    return unit ? this.#declared.referencesIn(unit, lastNameOf(symbol), symbol.module) : [];
  }
}

function compare(reference: JavaReference, symbol: ApiSymbol, by: string): Resolution {
  const { name, line, role, element, owners, parameters } = reference;
  const subject = `By ${by}, \`${name}\` on line ${line}`;
  const { module, kind } = symbol;
  const api =
    symbol.name === undefined
      ? module
      : symbol.name === '<init>'
        ? `the constructor of ${module}`
        : `${module}.${symbol.name}`;
  const wrongContext = (why: string) => refuted(`${subject} ${why}.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
  if ((role === 'declaration') !== (kind === 'override'))
    return wrongContext(kind === 'override' ? 'is a use, and overrides nothing' : 'is being declared, not used');
  if (element === 'UNRESOLVED')
    return unresolved(`${subject} cannot be resolved: the type that it belongs to is not known.`);
  const isOwn = (owner: string) => owner === module || (symbol.name === undefined && owner.startsWith(`${module}.`));
  const isRightElement =
    symbol.name === undefined ||
    (symbol.name === '<init>' ? element === 'CONSTRUCTOR' : element !== 'CONSTRUCTOR' && !TYPE.test(element));
  // Every class inherits from Object, also through a superclass that is not known.
  if (!owners.some(isOwn) && !(owners.includes('?') && module === 'java.lang.Object')) {
    if (owners.includes('?')) return unresolved(`${subject} is declared in a type whose supertypes are not all known.`);
    return refuted(
      kind === 'override'
        ? `${subject} does not override ${api}.`
        : `${subject} belongs to ${owners[0] || 'the method around it'}, not ${module}.`,
    );
  }
  if (!isRightElement || (symbol.name === undefined && !TYPE.test(element) && element !== 'CONSTRUCTOR'))
    return wrongContext(`is another part of ${module}`);
  const resolved = `${subject} ${kind === 'override' ? 'overrides' : 'resolves to'} ${api}`;
  if (kind === 'call' && role !== 'call' && element !== 'METHOD')
    return wrongContext(`resolves to ${api}, but is not called there`);
  const wanted = symbol.parameters?.map(simpleType);
  if (!wanted || wanted.length !== parameters.length)
    return checkArity(resolved, parameters.length, wanted?.length ?? symbol.arity);
  if (parameters.includes('?'))
    return unresolved(`${resolved}, but which overload it is cannot be told without a compiler.`);
  const found = parameters.map(simpleType).join(', ');
  return found === wanted.join(', ')
    ? confirmed(`${resolved}(${found}).`)
    : refuted(`${resolved}(${found}), which is another overload.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
}

function simpleType(type: string): string {
  return type
    .replace(/<.*>|\s/g, '')
    .replace('...', '[]')
    .replace(/^.*\./, '');
}

function classOf({ module }: ApiSymbol): string {
  return module.split('.').at(-1) ?? module;
}
