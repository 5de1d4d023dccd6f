import * as ts from 'typescript/ast';
import { type Signature, SymbolFlags, type Symbol as TsSymbol, type Type } from 'typescript/sync';
import { groupBy, oncePer } from '../../../core/maps.js';
import type { ApiSymbol } from '../../../core/rules/rule.js';
import type { ApiItem, CallForm, Typing } from '../../package-api.js';
import { keysOf } from '../api-types.js';
import { hasModifier, listBases } from '../nodes.js';
import {
  hasPlainType,
  isInAugmentation,
  printHead,
  readCallForm,
  readDeprecation,
  resolveAll,
} from './declarations.js';
import { OverloadItem } from './overloads.js';
import { readTyping } from './typing.js';
import { extendPath, type Path, toSymbol, type Version } from './version.js';

/** A function may return a function without end. */
const LONGEST_CHAIN_OF_CALLS = 3;
/** A generic type may hold ever larger instances of itself, so those further from an export count as one. */
const DEEPEST_INSTANCE = 3;
/** A rule can spell such a name as one step of a path. */
export const NAMEABLE = /^(?!__@|__#)[\p{L}_$][\p{L}\p{N}_$:/-]*$/u;

export type Lookup = ApiItem | 'unknown' | undefined;

/** Anything that has types: its members are its parts, and what it takes and returns are its links. */
export abstract class TypedItem implements ApiItem {
  abstract readonly name: string;
  abstract readonly kind: ApiItem['kind'];
  abstract readonly identity: string;
  abstract readonly symbols: ApiSymbol[];
  abstract readonly isPrivate: boolean;
  abstract readonly standsAlone: boolean;
  readonly version: Version;
  abstract readonly path: Path;
  #types: Type[] | undefined;
  #parts: ApiItem[] | undefined;
  #links: Map<string, ApiItem> | undefined;
  /** The item of the other version whose members are looked up in this one. */
  #counterpart: TypedItem | undefined;
  #hasAskedAhead = false;

  constructor(version: Version) {
    this.version = version;
  }

  abstract declaration(): string;
  abstract deprecation(): string | undefined;
  protected abstract findTypes(): Type[];

  /** The alternatives of its types. */
  get types(): Type[] {
    this.#types ??= [...new Set(this.findTypes())];
    return this.#types;
  }

  /** Whether its text shows that it has no members of the package and cannot be called, so the checker need not be asked. */
  get isPlain(): boolean {
    return false;
  }

  parts(): ApiItem[] {
    this.#parts ??= this.findParts();
    return this.#parts;
  }

  memberNames(): string[] {
    return this.types
      .flatMap((type) => this.version.surfaces.memberNames(type))
      .filter((name) => NAMEABLE.test(name) && !name.startsWith('_'));
  }

  part(name: string, like?: ApiItem): Lookup {
    if (name.startsWith('<')) return 'unknown';
    if (like instanceof OverloadItem) return like.findIn(this, this.signatureNodes()) ?? 'unknown';
    if (like instanceof MemberItem) this.#counterpart = like.owner;
    const found = this.#named(name).filter(isAccessible);
    if (found.length > 0) return new MemberItem(this, name, found);
    return this.isOpen() || (like instanceof MemberItem && like.isImplied) ? 'unknown' : undefined;
  }

  /** When the type of one member is needed, those of the others that are compared soon will be. */
  askForMemberTypes(): void {
    if (this.#hasAskedAhead) return;
    this.#hasAskedAhead = true;
    const members = this.#comparedNames().flatMap((name) => this.#named(name));
    this.version.surfaces.askAhead(members, this.path.steps.length < DEEPEST_INSTANCE);
  }

  #named(name: string): TsSymbol[] {
    return this.types.flatMap(
      (type) => this.version.surfaces.memberNamed(type, name, () => this.#comparedNames()) ?? [],
    );
  }

  #comparedNames(): string[] {
    const parts = (this.#counterpart ?? this).#parts ?? [];
    return parts.flatMap(({ kind, name }) => (kind === 'member' ? name : []));
  }

  links(): ReadonlyMap<string, ApiItem> {
    this.#links ??= this.findLinks();
    return this.#links;
  }

  calls(): CallForm[] {
    const { surfaces, types } = this.version;
    const nodes = this.signatureNodes().filter((node) => !isInAugmentation(node));
    return nodes.map((node) => readCallForm(node, (one) => surfaces.takesFunction(types.typeAt(one))));
  }

  requiredKeys(): (string[] | undefined)[] {
    // JSX fills in what `defaultProps` has.
    if (this.kind === 'type' || this.members().some(({ name }) => name === 'defaultProps')) return [];
    const { surfaces, types } = this.version;
    const overloads = this.signatures().map((one) => ({ places: one.getParameters(), isOpen: one.hasRestParameter }));
    return Array.from({ length: Math.max(0, ...overloads.map(({ places }) => places.length)) }, (_, at) => {
      if (overloads.some(({ places, isOpen }) => isOpen && at >= places.length - 1)) return [];
      return surfaces.requiredKeys(overloads.flatMap(({ places: { [at]: one } }) => (one ? types.typeOf(one) : [])));
    });
  }

  typings(): Typing[] {
    return this.signatureNodes().map(readTyping);
  }

  /** The symbols for its calls, or for the calls of what takes it as an argument. */
  takers(): ApiSymbol[] {
    return [];
  }

  /** How many keys lie between a call's argument and this item's members. Undefined if they are not part of an argument. */
  get depthInArgument(): number | undefined {
    return undefined;
  }

  /** If it is a component that can be any element, such as `<C = 'a'>(props: PropsOf<C> & Own)`: the props of its usual one. */
  elementProps(): Type[] {
    return this.signatures().flatMap((signature) => this.version.surfaces.elementProps(signature));
  }

  protected isOpen(): boolean {
    return this.types.some((type) => this.version.surfaces.isOpen(type));
  }

  protected findParts(): ApiItem[] {
    return [...this.members(), ...this.overloads()];
  }

  protected members(): ApiItem[] {
    const own = this.types.flatMap((type) => this.version.surfaces.ownMembers(type));
    const named = groupBy(
      own.filter((member) => NAMEABLE.test(member.name) && isAccessible(member)),
      ({ name }) => name,
    );
    return [...named].map(([name, symbols]) => new MemberItem(this, name, symbols));
  }

  protected findLinks(depth = 0): Map<string, ApiItem> {
    const { surfaces, types } = this.version;
    const signatures = depth < LONGEST_CHAIN_OF_CALLS ? this.signatures() : [];
    if (signatures.length === 0) return new Map();
    const parameters = () =>
      signatures.map((one) => one.getParameters().map((parameter) => surfaces.contents(types.typeOf(parameter))));
    const results = () => signatures.map((one) => [surfaces.contents(one.getReturnType())]);
    // What a conditional result takes depends on the call, and working it out for every call can fill the memory.
    const isLast = () => signatures.some((one) => one.getReturnType().isConditionalType());
    return new Map([
      ['parameters', new LinkedItem(this, 'parameters', parameters, () => depth + 1)],
      ['result', new LinkedItem(this, 'result', results, () => (isLast() ? LONGEST_CHAIN_OF_CALLS : depth + 1))],
    ]);
  }

  protected signatures(): Signature[] {
    return this.isPlain ? [] : this.types.flatMap((type) => this.version.surfaces.signatures(type));
  }

  protected signatureNodes(): ts.Node[] {
    const handles = this.signatures().flatMap(({ declaration }) => declaration ?? []);
    return [...new Set(resolveAll(handles.filter(({ path }) => this.version.packages.isOwn(path))))];
  }

  protected overloads(): ApiItem[] {
    return OverloadItem.listOf(this, this.signatureNodes());
  }
}

/** A member of a class, an interface or an object, which may be an option or a prop. A package may have 200,000, so they are lean. */
class MemberItem extends TypedItem {
  readonly kind = 'member';
  readonly name: string;
  readonly owner: TypedItem;
  readonly #members: readonly TsSymbol[];

  constructor(owner: TypedItem, name: string, members: readonly TsSymbol[]) {
    super(owner.version);
    this.name = name;
    this.owner = owner;
    // An array that was filled one by one has room for many more.
    this.#members = members.slice();
  }

  get path(): Path {
    return extendPath(this.owner.path, this.name);
  }

  get joins(): readonly string[] {
    const [first, second] = this.#members;
    return first && !second ? keysOfOne(first) : [...new Set(keysOf(this.#members))];
  }

  /** Code can give a key as long as any of the types has it, so only what it takes from them is told apart. */
  joinsKeptBy(fresh: ApiItem): readonly string[] {
    const isTaken = () => this.owner.name === 'result' || this.usage === 'accessed';
    const isPartial = fresh instanceof MemberItem && fresh.#members.length < fresh.owner.types.length;
    if (this.#members.length < 2 || !isPartial || !isTaken() || this.owner.depthInArgument !== undefined)
      return this.joins;
    const memberOf = ({ version }: TypedItem, type: Type) => version.surfaces.memberNamed(type, this.name);
    const namesakes = groupBy(fresh.owner.types, (type) => type.getSymbol()?.name ?? '');
    const isLostBy = (name = '__') =>
      !name.startsWith('__') && namesakes.get(name)?.every((type) => !memberOf(fresh, type));
    return keysOf(
      this.owner.types.map((type) => (isLostBy(type.getSymbol()?.name) ? undefined : memberOf(this, type))),
    );
  }

  get identity(): string {
    return this.joins.join(' ') || `${this.owner.identity} ${this.name}`;
  }

  get isPrivate(): boolean {
    return this.name.startsWith('_');
  }

  /** Whether its holder has such a member without declaring it, as every object has `toString` and every function `call`. */
  get isImplied(): boolean {
    const { surfaces } = this.version;
    const isFunction = (type: Type) => surfaces.memberNamed(type, this.name) && surfaces.signatures(type).length > 0;
    return this.name in Object.prototype || (this.name in Function.prototype && this.owner.types.some(isFunction));
  }

  redeclares(): string[] {
    const { types, surfaces } = this.version;
    const bases = (this.#isStatic() ? [] : this.#ownNodes()).flatMap(({ parent }) => listBases(parent));
    return keysOf(bases.map((base) => surfaces.memberNamed(types.typeAt(base), this.name)));
  }

  get varies(): boolean {
    return this.#ownNodes().some((node) => this.version.surfaces.hasInstances(node));
  }

  get instance(): string | undefined {
    const isNear = this.owner.path.steps.length < DEEPEST_INSTANCE;
    return isNear ? this.version.surfaces.instanceOf(this.#ownNodes(), () => this.types) : undefined;
  }

  /** Unless its owner has a name, a mapped type on the way may have made it other than its declaration says. */
  override typings(): Typing[] {
    return this.#members.length === 1 && !(this.owner instanceof LinkedItem) ? this.#ownNodes().map(readTyping) : [];
  }

  /** A member that is optional is a callback, which the package calls. */
  override requiredKeys(): (string[] | undefined)[] {
    return this.#members.some(({ flags }) => flags & SymbolFlags.Optional) ? [] : super.requiredKeys();
  }

  /** A class may have a static and an instance method of one name, and `declaration` shows only the first. */
  declareCalls(): string | undefined {
    return this.#members.length > 1 ? this.signatureNodes().map(printHead).join('; ') || undefined : undefined;
  }

  /** A tag may advise a prop that takes quite other values. */
  fitsInto(other: ApiItem): boolean {
    if (!(other instanceof MemberItem) || this.usage !== 'given' || this.signatures().length > 0) return true;
    const { checker, typeOf } = this.version.types;
    return this.types.every((type) => other.#members.some((one) => checker.isTypeAssignableTo(type, typeOf(one))));
  }

  /** The resolver tells the classes that inherit a member apart, but takes an interface for those that it extends. */
  get standsAlone(): boolean {
    const nodes = this.#nodes();
    const isInherited = ({ parent }: ts.Node) =>
      ts.isClassDeclaration(parent) && !this.owner.types.some((type) => isDeclaredBy(type, parent));
    return this.owner.kind === 'function' && nodes.length > 0 && nodes.every(isInherited) && !this.#isStatic();
  }

  /** By the name of the type that declares it. If that has none, by the way that has led to it. */
  get symbols(): ApiSymbol[] {
    const declarers = this.standsAlone ? [] : this.#nodes().map(({ parent }) => parent);
    const named = declarers.flatMap((node) => this.version.exportedAs(node) ?? []);
    const found = this.#reaching(named.map((path) => extendPath(path, this.name)));
    return found.length > 0 ? found : this.#reaching([this.path]);
  }

  /** The resolver may take a type for one that it extends. That is too coarse for a removal, which goes by the holder or the call. */
  narrowSymbols(fate: 'removed' | 'deprecated', freshOwner?: ApiItem): ApiSymbol[] {
    if (fate === 'deprecated') return this.owner instanceof LinkedItem ? [] : this.#reaching([this.path]);
    // The name of a type that is only a value now, or the reverse, holds other members.
    if (freshOwner && freshOwner.losesMembers !== (this.owner as ApiItem).losesMembers) return [];
    // What code passes may have more methods than are asked for.
    if (this.owner.name === 'type' && this.owner.depthInArgument && this.usage === 'accessed') return [];
    // A member of an export goes by that alone. An option within an option, or a field that a callback gets, goes by the whole way from the call.
    if (this.owner.depthInArgument || !(this.owner instanceof LinkedItem))
      return this.#reaching([this.path]).map((symbol) => ({ ...symbol, exact: true }));
    return this.usage === 'given' ? this.owner.takers().map((symbol) => ({ ...symbol, keyword: this.name })) : [];
  }

  get takenBy(): ApiItem | undefined {
    return this.owner instanceof LinkedItem && this.owner.depthInArgument === 0 ? this.owner.from : undefined;
  }

  override get depthInArgument(): number | undefined {
    const depth = this.owner.depthInArgument;
    return depth === undefined || this.usage !== 'given' ? undefined : depth + 1;
  }

  get usage(): ApiItem['usage'] {
    const isAccessed = (node: ts.Node) =>
      ts.isMethodSignatureDeclaration(node) || ts.isClassLikeDeclaration(node.parent) || ts.isEnumMember(node);
    return this.#nodes().every(isAccessed) ? 'accessed' : 'given';
  }

  declaration(): string {
    return this.#nodes().slice(0, 1).map(printHead)[0] ?? this.name;
  }

  deprecation(): string | undefined {
    return readDeprecation(this.#ownNodes());
  }

  protected findTypes(): Type[] {
    const { surfaces, types } = this.version;
    this.owner.askForMemberTypes();
    return this.#members.flatMap((member) => surfaces.alternatives(types.typeOf(member)));
  }

  /** The members of its type come later, as a link, so that they go by that type's own name if it has one. */
  protected override findParts(): ApiItem[] {
    return this.overloads();
  }

  override get isPlain(): boolean {
    return this.#ownNodes().length > 0 && this.#ownNodes().every(hasPlainType);
  }

  protected override findLinks(): Map<string, ApiItem> {
    const contents = () => [[this.types.flatMap((type) => this.version.surfaces.contents(type))]];
    const isMethod = this.#members.every(({ flags }) => flags & SymbolFlags.Method);
    // What is called is followed from here, so the link to its type need not follow it again.
    const type = new LinkedItem(this, 'type', contents, () => LONGEST_CHAIN_OF_CALLS);
    return new Map([...(isMethod ? [] : [['type', type] as const]), ...super.findLinks()]);
  }

  #nodes(): ts.Node[] {
    return resolveAll(this.#members.flatMap(({ declarations }) => declarations));
  }

  /** None if another package declares it too. */
  #ownNodes(): ts.Node[] {
    const handles = this.#members.flatMap(({ declarations }) => declarations);
    return handles.every(({ path }) => this.version.packages.isOwn(path)) ? resolveAll(handles) : [];
  }

  #isStatic(): boolean {
    return this.#nodes().some((node) => hasModifier(node, ts.SyntaxKind.StaticKeyword));
  }

  #reaching(paths: readonly Path[]): ApiSymbol[] {
    return paths.filter((path) => this.version.leadsTo(path, this.joins)).map(toSymbol);
  }
}

/** What code gives to an item or gets from it. All parameters of all overloads count as one, as an option may move among them. */
class LinkedItem extends TypedItem {
  readonly kind = 'type';
  readonly symbols = [];
  readonly isPrivate = false;
  readonly standsAlone = false;
  readonly name: 'parameters' | 'result' | 'type';
  readonly path: Path;
  readonly from: TypedItem;
  /** By signature, and then by place. */
  readonly #list: () => Type[][][];
  readonly #depth: () => number;
  #family: string | undefined;

  constructor(from: TypedItem, role: LinkedItem['name'], list: () => Type[][][], depth: () => number) {
    super(from.version);
    this.path = from.path;
    this.name = role;
    this.from = from;
    this.#list = list;
    this.#depth = depth;
  }

  /** Options are compared for each function, since one may stop taking what another still takes. */
  get identity(): string {
    return `${this.name === 'parameters' ? this.from.identity : ''} types ${this.types.map(({ id }) => id).join()}`;
  }

  get family(): string {
    this.#family ??= this.isPlain ? '' : [...new Set(this.types.map(familyOf))].sort().join();
    return this.#family;
  }

  get isArgument(): boolean {
    return this.depthInArgument !== undefined;
  }

  declaration(): string {
    return this.from.declaration();
  }

  deprecation(): undefined {
    return undefined;
  }

  override get isPlain(): boolean {
    return this.from.isPlain;
  }

  /** A component may stop declaring a prop, and take it all the same because its element does. */
  override part(name: string, like?: ApiItem): Lookup {
    const found = super.part(name, like);
    if (found !== 'unknown' || this.name !== 'parameters') return found;
    const given = this.from.elementProps().flatMap((type) => this.version.surfaces.memberNamed(type, name) ?? []);
    return given.length > 0 ? new MemberItem(this, name, given) : found;
  }

  override get depthInArgument(): number | undefined {
    if (this.name === 'result' || this.from instanceof LinkedItem) return undefined;
    return this.takers().length > 0 ? 0 : this.from.depthInArgument;
  }

  override takers(): ApiSymbol[] {
    // A function that is an option, or only a type, is called by the package and not by its users.
    const { usage } = this.from as ApiItem;
    return this.name === 'parameters' && usage !== 'given' && usage !== 'type' ? this.from.symbols : [];
  }

  protected findTypes(): Type[] {
    return this.#list().flat(2);
  }

  protected override findParts(): ApiItem[] {
    return this.isPlain ? [] : this.members();
  }

  protected override findLinks(): Map<string, ApiItem> {
    return super.findLinks(this.#depth());
  }

  /** A parameter that takes anything, before the one that takes the options, does not take those too. */
  protected override isOpen(): boolean {
    if (this.name !== 'parameters') return super.isOpen();
    const { surfaces } = this.version;
    const openBySignature = this.#list().map((places) => {
      const last = places.findLastIndex((place) => place.some((type) => surfaces.hasOwnMembers(type)));
      const candidates = places.slice(Math.max(0, last)).flat();
      return candidates.filter((type) => surfaces.isOpen(type) || surfaces.isEmpty(type));
    });
    // A component often has a further overload that adds the props of any element. Its plain one shows its own.
    const hasClosed = openBySignature.some(({ length }) => length === 0);
    const addsToOwn = (type: Type) => type.isIntersectionType() && surfaces.hasOwnMembers(type);
    return openBySignature.flat().some((type) => !(hasClosed && addsToOwn(type)));
  }
}

const keysOfOne = oncePer((member: TsSymbol) => [...new Set(keysOf([member]))]);

/** The members of a mapped type depend on its arguments, and a class has one symbol for its instances and for itself. */
function familyOf(type: Type): string {
  if (type.isIntersectionType()) return `(${type.getTypes().map(familyOf).join()})`;
  const symbol = type.isObjectType() && !type.isMappedType() ? type.getSymbol() : undefined;
  return symbol ? `${type.isTypeReference() || type.isClassOrInterface() ? 'a' : 'the'} ${symbol.id}` : String(type.id);
}

function isAccessible({ declarations }: TsSymbol): boolean {
  const isOfClass = ({ kind }: { kind: ts.SyntaxKind }) =>
    kind !== ts.SyntaxKind.PropertySignature && kind !== ts.SyntaxKind.MethodSignature;
  return !resolveAll(declarations.filter(isOfClass)).some((node) => hasModifier(node, ts.SyntaxKind.PrivateKeyword));
}

function isDeclaredBy(type: Type, node: ts.Node): boolean {
  return resolveAll(type.getSymbol()?.declarations ?? []).includes(node);
}
