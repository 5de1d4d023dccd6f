import * as ts from 'typescript/ast';
import { type NodeHandle, SymbolFlags, type Symbol as TsSymbol, type Type } from 'typescript/sync';
import { type ApiTypes, isUnknownType, keysOf } from './api-types.js';
import { textOf, unwrap } from './nodes.js';
import type { Reference } from './references.js';
import type { Target } from './targets.js';
import { isInstalled } from './values.js';

interface Typed {
  /** Of what it names, and of each import and export on the way there. */
  keys: string[];
  /** Where the way ends. Empty if the checker does not know. */
  ends: NodeHandle[];
  /** For a member or a key: the type that it is looked up in. Few questions need it. */
  holder(): Type | undefined;
}

/** What the checker knows of one reference. It is asked only as far as a question needs. */
export class TypedReference {
  readonly #types: ApiTypes;
  readonly #reference: Reference;
  #declared: Typed | undefined;
  #inferred: Typed | undefined;

  constructor(types: ApiTypes, reference: Reference) {
    this.#types = types;
    this.#reference = reference;
  }

  get ends(): NodeHandle[] {
    return this.#whole().ends;
  }

  /** By the declared type of a variable alone. To narrow that, the checker walks back through every statement before it. */
  isPlainly(target: Target): boolean {
    if (target.declarations.size + target.owners.size === 0) return false;
    this.#declared ??= declaredMember(this.#types, this.#reference);
    return isTarget(this.#types, this.#declared, target) === true;
  }

  /** Undefined where the types cannot tell. */
  is(target: Target): boolean | undefined {
    return isTarget(this.#types, this.#whole(), target);
  }

  #whole(): Typed {
    this.#inferred ??= inferred(this.#types, this.#reference);
    return this.#inferred;
  }
}

function declaredMember(types: ApiTypes, reference: Reference): Typed {
  const variable =
    reference.kind === 'member' && ts.isIdentifier(reference.object) ? types.symbolAt(reference.object) : undefined;
  const holder = variable && types.checker.getTypeOfSymbol(variable);
  if (!holder || holder.isUnionType()) return typedAs(types, [], () => undefined);
  return typedAs(types, types.propertiesOf(holder, textOf(reference.name) ?? ''), () => holder);
}

function inferred(types: ApiTypes, reference: Reference): Typed {
  const { checker } = types;
  const { name, whole } = reference;
  const holder = () => holderOf(types, reference);
  const { parent } = name;
  let symbols: (TsSymbol | undefined)[];
  if (reference.kind === 'variable' && ts.isShorthandPropertyAssignment(parent))
    symbols = [checker.getShorthandAssignmentValueSymbol(parent)];
  else if (reference.kind === 'specifier') symbols = [checker.getSymbolOfNode(whole)];
  else {
    const own = reference.kind === 'variable' || reference.kind === 'member' ? types.symbolAt(name) : undefined;
    const type = own ? undefined : holder();
    symbols = type ? types.propertiesOf(type, textOf(name) ?? '') : [own];
  }
  return typedAs(types, symbols, holder);
}

function typedAs(types: ApiTypes, symbols: readonly (TsSymbol | undefined)[], holder: Typed['holder']): Typed {
  const chains = symbols.flatMap((symbol) => (symbol ? [types.linksOf(symbol)] : []));
  const ends = chains.flatMap((links) => links.at(-1) ?? []).filter(({ flags }) => !(flags & SymbolFlags.Alias));
  return { keys: keysOf(chains.flat()), ends: ends.flatMap(({ declarations }) => declarations), holder };
}

/** A cast to `any` is looked through: it is how code goes on using what its types no longer have. */
function holderOf({ contextOf, typeAt }: ApiTypes, reference: Reference): Type | undefined {
  if (reference.kind === 'key') return contextOf(reference.holder);
  if (reference.kind === 'destructured') return typeAt(reference.whole.parent);
  if (reference.kind === 'definition') {
    const owner = reference.name.parent.parent;
    return owner && ts.isClassLikeDeclaration(owner) ? typeAt(owner) : undefined;
  }
  if (reference.kind !== 'member') return undefined;
  const type = typeAt(reference.object);
  return isUnknownType(type) ? typeAt(unwrap(reference.object)) : type;
}

function isTarget(types: ApiTypes, typed: Typed, target: Target): boolean | undefined {
  const { keys, ends } = typed;
  const holder = target.owners.size > 0 ? typed.holder() : undefined;
  const isDeclared = keys.some((key) => target.declarations.has(key));
  if (!holder) return isDeclared || (ends.length > 0 ? false : undefined);
  if (!isDeclared && ends.length > 0 && !ends.some(isInstalled)) return false;
  const lineage = types.lineageOf(holder.getNonNullableType());
  if (lineage.some((key) => target.owners.has(key))) return true;
  // `Partial<Options>` has the keys of `Options`, and is not derived from it.
  if (isDeclared && types.alternativesOf(holder).some((one) => one.isMappedType())) return true;
  return ends.length > 0 ? false : undefined;
}
