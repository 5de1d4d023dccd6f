import * as ts from 'typescript/ast';
import {
  type API,
  type Checker,
  ObjectFlags,
  type Signature,
  SymbolFlags,
  type Symbol as TsSymbol,
  type Type,
  TypeFlags,
} from 'typescript/sync';
import { once, remember } from '../../../core/maps.js';
import { type ApiTypes, isUnknownType } from '../api-types.js';
import { listBases } from '../nodes.js';
import { hasGenericType, hasPlainType } from './declarations.js';
import { MemberTables } from './member-tables.js';

const DEEPEST_WRAPPING = 3;
/** A computed type that may come to more object types than this, or joins more conditions, is taken for unknown. */
const MOST_OUTCOMES = 8;
const SHAPED = TypeFlags.Object | TypeFlags.Intersection;
const PRIMITIVE = TypeFlags.StringLike | TypeFlags.NumberLike;
const ABSENT = TypeFlags.Null | TypeFlags.Undefined | TypeFlags.Void;

/** What types offer to code: members and signatures. Each question is a round trip to the checker, so all are remembered. */
export class Surfaces {
  readonly #types: ApiTypes;
  readonly #checker: Checker;
  readonly #isOwn: (path: string) => boolean;
  readonly #alternatives = new Map<number, Type[]>();
  readonly #api: API;
  readonly #members: MemberTables;
  readonly #contents = new Map<number, Type[]>();
  /** The declared types of which one instance has no signatures, and so none has. */
  readonly #uncallable = new Set<number>();
  readonly #signatures = new Map<number, Signature[]>();
  /** The properties that have turned out to be methods. */
  readonly #methods = new Set<ts.Node>();
  readonly #askedAhead = new Set<ts.Node>();
  readonly #open = new Map<number, boolean>();
  readonly #unknownBases = new Map<ts.Node, boolean>();
  readonly #elementProps = new Map<number, Type[]>();
  readonly #unknown = once(() => this.#checker.getUnknownType());
  #elements: readonly TsSymbol[] = [];

  constructor(types: ApiTypes, api: API, isOwn: (path: string) => boolean) {
    this.#api = api;
    this.#members = new MemberTables(types, api, isOwn, (type) => this.alternatives(type));
    this.#types = types;
    this.#checker = types.checker;
    this.#isOwn = isOwn;
  }

  /** Asks in three round trips what would else take three for each value: its type, the alternatives and their signatures. */
  askAhead(values: readonly TsSymbol[], withInstances = false): void {
    const isNew = ({ declarations: [first] }: TsSymbol) => {
      const node = first && this.#isOwn(first.path) ? first.resolve() : undefined;
      if (!node || hasPlainType(node)) return false;
      return (withInstances && this.hasInstances(node)) || (!this.#askedAhead.has(node) && this.#askedAhead.add(node));
    };
    const types = this.#types.typesOf(values.filter(isNew));
    this.#askForParts(types);
    const shaped = new Set(types.flatMap((type) => this.alternatives(type)).filter((type) => this.#mayBeCalled(type)));
    this.#api.batch(
      ...[...shaped].flatMap((type) => [type.getCallSignatures.gen(), type.getConstructSignatures.gen()]),
    );
  }

  /** Whether a member is compared again for each set of type arguments. A method is not, or a fluent builder would have no end. */
  hasInstances(member: ts.Node): boolean {
    return hasGenericType(member) && !this.#methods.has(member);
  }

  /** What tells this instance of a member from others. A function that is optional is a callback, and no method. */
  instanceOf(declarations: readonly ts.Node[], listTypes: () => Type[]): string | undefined {
    const generic = declarations.filter((node) => this.hasInstances(node));
    const types = generic.length > 0 ? listTypes() : [];
    const isOptional = (node: ts.Node) => (node as ts.PropertySignatureDeclaration).postfixToken !== undefined;
    const isMethod = !generic.some(isOptional) && types.every((type) => this.signatures(type).length > 0);
    if (!isMethod) return types.map(({ id }) => id).join();
    for (const node of types.length > 0 ? generic : []) this.#methods.add(node);
    return undefined;
  }

  #askForParts(types: readonly Type[]): void {
    this.#api.batch(
      ...types.flatMap((one) => (one.isUnionType() || one.isIntersectionType() ? one.getTypes.gen() : [])),
    );
  }

  /** The types that a value may have. A type parameter stands for its constraint. */
  alternatives(type: Type): Type[] {
    return remember(this.#alternatives, type.id, () => {
      if (type.flags & ABSENT) return [];
      if (type.flags & (TypeFlags.Boolean | TypeFlags.EnumLike)) return [type];
      if (type.isUnionType()) {
        this.#askForParts(type.getTypes());
        return [...new Set(type.getTypes().flatMap((one) => this.alternatives(one)))];
      }
      // `Tag & 'div'` is a string, and a union of tags has hundreds of those.
      const parts = type.isIntersectionType() ? type.getTypes() : [];
      const primitive = parts.find(({ flags }) => flags & PRIMITIVE);
      if (primitive) return [primitive];
      // To find one member, the checker would list every combination of their branches.
      if (parts.filter((part) => part.isConditionalType()).length > MOST_OUTCOMES) return [this.#unknown()];
      const apparent = type.flags & TypeFlags.Instantiable ? this.#checker.getBaseConstraintOfType(type) : undefined;
      if (!apparent || apparent.id === type.id) return [type];
      // `Kinds<A>[Name]` is the one entry that a call picks, and each call would bring new instances of them all.
      const entries = apparent.isUnionType() && !type.isTypeParameter() ? apparent.getTypes() : [];
      const isLookUp = entries.filter(({ flags }) => flags & SHAPED).length > MOST_OUTCOMES;
      return isLookUp ? [this.#unknown()] : this.alternatives(apparent);
    });
  }

  /** The alternatives, where a promise, an array or another container of the platform stands for what it holds. */
  contents(type: Type): Type[] {
    return remember(this.#contents, type.id, () => this.#unwrap(type, 0));
  }

  #unwrap(type: Type, depth: number): Type[] {
    return this.alternatives(type).flatMap((one) => {
      if (!one.isTypeReference() || depth >= DEEPEST_WRAPPING) return one;
      const isOwn = one.getSymbol()?.declarations.some(({ path }) => this.#isOwn(path));
      const held = isOwn || this.signatures(one).length > 0 ? [] : this.#checker.getTypeArguments(one);
      const inner = held.filter(
        (argument) => !(argument.isTypeParameter() && argument.isThisType) && !isMemory(argument),
      );
      return inner.length > 0 ? inner.flatMap((argument) => this.#unwrap(argument, depth + 1)) : one;
    });
  }

  /** Those that the package declares. */
  ownMembers(type: Type): TsSymbol[] {
    return type.flags & SHAPED ? this.#members.own(type) : [];
  }

  hasOwnMembers(type: Type): boolean {
    return (type.flags & SHAPED) !== 0 && this.#members.hasOwn(type);
  }

  /** Those of `ownMembers`, and of any that a utility type has left out. */
  memberNames(type: Type): string[] {
    return this.#members.candidatesIn(type);
  }

  /** Whoever declares it. `siblings` are the names that will be asked for next. */
  memberNamed(type: Type, name: string, siblings?: () => readonly string[]): TsSymbol | undefined {
    return this.#members.named(type, name, siblings);
  }

  signatures(type: Type): Signature[] {
    if (!(type.flags & SHAPED) || type.isMappedType()) return [];
    return remember(this.#signatures, type.id, () => {
      const isCallable = (part: Type) => this.alternatives(part).some((one) => this.signatures(one).length > 0);
      if (type.isIntersectionType() && !type.getTypes().some(isCallable)) return [];
      const isDeclared =
        type.isObjectType() && type.objectFlags & (ObjectFlags.Reference | ObjectFlags.ClassOrInterface);
      const declared = isDeclared ? type.getSymbol()?.id : undefined;
      if (declared !== undefined && this.#uncallable.has(declared)) return [];
      const [calls, constructors] = this.#api.batch(type.getCallSignatures.gen(), type.getConstructSignatures.gen());
      if (declared !== undefined && calls.length + constructors.length === 0) this.#uncallable.add(declared);
      const isFunction = calls.length > 0 && !type.isTypeReference() && calls.every(isOfFunction);
      return [...calls, ...(isFunction ? [] : constructors)];
    });
  }

  /** The props of the JSX elements that its type parameters have as their defaults. */
  elementProps(signature: Signature): Type[] {
    return remember(this.#elementProps, signature.id, () =>
      signature.getTypeParameters().flatMap((parameter) => {
        const tag = this.#checker.getDefaultFromTypeParameter(parameter);
        if (!tag?.isStringLiteralType()) return [];
        const place = signature.declaration?.resolve();
        if (place && this.#elements.length === 0) this.#elements = this.#checker.getJsxIntrinsicTagNamesAt(place);
        return this.#elements.filter(({ name }) => name === tag.value).map(this.#types.typeOf);
      }),
    );
  }

  #mayBeCalled(type: Type): boolean {
    return type.isObjectType() && !type.isMappedType() && !type.isTypeReference() && !this.#signatures.has(type.id);
  }

  /** Whether it may have members that it does not show. */
  isOpen(type: Type): boolean {
    return remember(this.#open, type.id, () => {
      if (isUnknownType(type) || type.flags & (TypeFlags.Instantiable | TypeFlags.NonPrimitive | TypeFlags.Never))
        return true;
      if (type.isIntersectionType())
        return type.getTypes().some((part) => this.alternatives(part).some((one) => this.isOpen(one)));
      if (!(type.flags & SHAPED)) return false;
      if (type.getStringIndexType()) return true;
      // A mapped type shows no members while its keys depend on a type parameter.
      if (type.isMappedType() && !this.#members.hasAny(type)) return true;
      const declarers = type.isMappedType()
        ? this.ownMembers(type).flatMap(({ declarations }) => declarations.map((one) => one.resolve()?.parent))
        : this.#declarationsOf(type);
      return declarers.some((node) => node && this.#hasUnknownBase(node));
    });
  }

  /** Undefined if a function may be one of its values, though the type is none of a function. */
  takesFunction(type: Type): boolean | undefined {
    const all = this.alternatives(type);
    if (all.some((one) => this.signatures(one).length > 0)) return true;
    const isWide = (one: Type) =>
      isUnknownType(one) ||
      one.flags & (TypeFlags.Instantiable | TypeFlags.NonPrimitive) ||
      /^(?:(?:Callable)?Function|Object)$/.test(one.getSymbol()?.name ?? '') ||
      (this.isEmpty(one) && !one.getStringIndexType());
    return all.some(isWide) ? undefined : false;
  }

  /** The package's members that an object must have to be any of these types. Undefined if no object is one of them. */
  requiredKeys(types: readonly Type[]): string[] | undefined {
    const [first, ...others] = types
      .flatMap((type) => this.alternatives(type))
      .filter((type) => (type.flags & SHAPED ? this.signatures(type).length === 0 : this.isOpen(type)))
      // The members of a class are no keys that anybody writes.
      .map((type) => ((type.getSymbol()?.flags ?? 0) & SymbolFlags.Class ? [] : this.ownMembers(type)))
      .map((members) => members.flatMap(({ flags, name }) => (flags & SymbolFlags.Optional ? [] : name)));
    return first?.filter((name) => others.every((names) => names.includes(name)));
  }

  /** `{}` takes any object. */
  isEmpty(type: Type): boolean {
    return (type.flags & SHAPED) !== 0 && !this.#members.hasAny(type) && this.signatures(type).length === 0;
  }

  #declarationsOf(type: Type): (ts.Node | undefined)[] {
    return (type.getSymbol()?.declarations ?? []).filter(({ path }) => this.#isOwn(path)).map((one) => one.resolve());
  }

  /** The checker passes over a base that it cannot resolve, and so over all that would be inherited from it. */
  #hasUnknownBase(node: ts.Node): boolean {
    return remember(this.#unknownBases, node, () => {
      this.#unknownBases.set(node, false);
      return listBases(node).some((base) => this.isOpen(this.#types.typeAt(base)));
    });
  }
}

/** The type argument of a `Uint8Array` says where it lies, and not what it holds. */
function isMemory(type: Type): boolean {
  const [first] = type.isUnionType() && type.getAliasSymbol()?.name === 'ArrayBufferLike' ? type.getTypes() : [type];
  return first?.isObjectType() === true && /^(?:Shared)?ArrayBuffer$/.test(first.getSymbol()?.name ?? '');
}

function isOfFunction({ declaration }: Signature): boolean {
  return declaration?.kind !== ts.SyntaxKind.CallSignature && declaration?.kind !== ts.SyntaxKind.FunctionDeclaration;
}
