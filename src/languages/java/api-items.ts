import { groupBy } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ApiItem } from '../package-api.js';
import { takesAllCalls } from './conversions.js';
import { type Declarations, type JavaMember, type JavaType, signatureOf } from './declarations.js';

/** One side of an upgrade, with an item for each of its own types. */
export interface Version extends Declarations {
  items: Map<string, TypeItem>;
}

const CONSTRUCTOR = '<init>';
const ON_ANY_TYPE = [CONSTRUCTOR, 'values', 'valueOf', 'equals', 'hashCode', 'toString'];

/** A class or an interface. A nested one is a part of its package too, since code can import it without its outer type. */
export class TypeItem implements ApiItem {
  readonly kind = 'type';
  readonly standsAlone = true;
  readonly name: string;
  readonly identity: string;
  readonly symbols: ApiSymbol[];
  readonly spelledWith: string[];
  readonly isPrivate: boolean;
  readonly type: JavaType;
  readonly version: Version;
  #members: Map<string, MemberItem> | undefined;
  #parts: MemberItem[] | undefined;

  constructor(type: JavaType, version: Version, isPrivate: boolean) {
    this.type = type;
    this.version = version;
    this.isPrivate = isPrivate;
    this.identity = type.name;
    this.name = type.packageName ? type.name.slice(type.packageName.length + 1) : type.name;
    this.symbols = [{ language: 'java', module: type.name }];
    this.spelledWith = type.name.split('.');
  }

  declaration(): string {
    return this.type.declaration;
  }

  deprecation(): string | undefined {
    return deprecationIn(this.type.flags);
  }

  get inheritedBy(): ApiItem['inheritedBy'] {
    const { flags, members } = this.type;
    if (flags.includes('final') || flags.includes('sealed')) return undefined;
    if (flags.includes('interface')) return 'implements';
    return members.some(({ name }) => name === CONSTRUCTOR) ? 'extends' : undefined;
  }

  /** A method may have a body in another supertype than the one that declares it, so any with its name and arity counts. */
  abstractMethods(): string[] | undefined {
    if (this.type.missing.length > 0) return undefined;
    if (!this.type.flags.includes('abstract')) return [];
    const methods = [...this.type.members, ...this.#listInherited()].filter(({ parameters }) => parameters);
    const namesakes = groupBy(methods, ({ name, parameters }) => `${name} ${parameters?.length}`).values();
    return [...namesakes].flatMap((all) => (all.every(({ flags }) => flags.includes('abstract')) ? all[0].name : []));
  }

  /** No type can lose what it has from `Object`. */
  parts(): ApiItem[] {
    this.#parts ??= [...this.#listMembers().values()].filter(
      ({ isInherited, member }) => !isInherited || member.owner.name !== 'java.lang.Object',
    );
    return this.#parts;
  }

  /**
   * Where a method returns this type in place of another, `earlier` is a member of that other. Code can call it without
   * naming its type, so it is gone if that type is, and this one has nothing like it.
   */
  part(name: string, earlier?: ApiItem): ApiItem | 'unknown' | undefined {
    this.#members ??= this.#listMembers();
    if (!(earlier instanceof MemberItem)) return this.#members.get(name);
    const { holder, member } = earlier;
    if (holder.identity !== this.identity && this.version.types.has(holder.identity)) return 'unknown';
    const found = this.#findCounterpart(earlier, this.#members);
    if (holder.name === this.name) return found;
    return found || member.name === CONSTRUCTOR || member.flags.includes('static') ? 'unknown' : undefined;
  }

  #findCounterpart(earlier: MemberItem, members: Map<string, MemberItem>): MemberItem | 'unknown' | undefined {
    const same = members.get(earlier.name);
    if (same) return same.isAsOpenAs(earlier) ? same : undefined;
    for (const member of members.values()) if (member.standsInFor(earlier)) return member;
    return this.type.missing.length > 0 && earlier.member.name !== CONSTRUCTOR ? 'unknown' : undefined;
  }

  /** What two types inherit makes any two enums or exceptions alike, so they must share a member of their own or a part of their packages. */
  mayHaveMovedTo(namesake: ApiItem): boolean {
    if (!(namesake instanceof TypeItem) || namesake.name !== this.name) return false;
    const [from, to] = [this.type, namesake.type];
    const isShared = ({ name }: JavaMember) =>
      !ON_ANY_TYPE.includes(name) && to.members.some((member) => member.name === name);
    const isNear = from.packageName.split('.').some((word) => to.packageName.split('.').includes(word));
    return (
      from.flags.includes('interface') === to.flags.includes('interface') && (isNear || from.members.some(isShared))
    );
  }

  /** By signature. Of those that have the same one, the nearest hides or overrides the others. */
  #listMembers(): Map<string, MemberItem> {
    const members = new Map<string, MemberItem>();
    for (const member of [...this.type.members, ...this.#listInherited()]) {
      const item = new MemberItem(member, this);
      if (!members.has(item.name)) members.set(item.name, item);
    }
    return members;
  }

  #listInherited(): JavaMember[] {
    return this.type.supertypes.flatMap((name) => this.version.types.get(name)?.members ?? []).filter(isPassedOn);
  }
}

function isPassedOn({ name, flags, parameters, owner }: JavaMember): boolean {
  return name !== CONSTRUCTOR && !(parameters && flags.includes('static') && owner.flags.includes('interface'));
}

/** A class file says that something is deprecated, and has none of the words of its Javadoc. */
function deprecationIn(flags: readonly string[]): string | undefined {
  return flags.includes('deprecated') ? '' : undefined;
}

/** A field, a method or a constructor, as one type has it. The JDK has some 300,000, so each works out what it is asked. */
class MemberItem implements ApiItem {
  readonly kind = 'member';
  readonly standsAlone = true;
  readonly isPrivate = false;
  readonly name: string;
  readonly member: JavaMember;
  readonly holder: TypeItem;
  readonly #parameters: string[] | undefined;

  constructor(member: JavaMember, holder: TypeItem) {
    const inheritedAs = holder.type.inheritedAs.get(member.identity);
    this.member = member;
    this.holder = holder;
    this.#parameters = inheritedAs ?? member.parameters;
    this.name = inheritedAs
      ? signatureOf(member.name, inheritedAs)
      : member.identity.slice(member.owner.name.length + 1);
  }

  get identity(): string {
    return this.member.identity;
  }

  get isInherited(): boolean {
    return this.member.owner !== this.holder.type;
  }

  get spelledWith(): string[] {
    return [...this.holder.spelledWith, ...(this.member.name === CONSTRUCTOR ? [] : [this.member.name])];
  }

  get symbols(): [ApiSymbol] {
    const { name, parameters, written } = this.member;
    const symbol = { language: 'java', module: this.holder.type.name, name };
    if (!parameters) return [symbol];
    const arity = parameters.at(-1)?.endsWith('...') ? undefined : parameters.length;
    return [{ ...symbol, ...(arity !== undefined && { arity }), parameters: written, kind: 'call' }];
  }

  declaration(): string {
    return this.member.declaration;
  }

  deprecation(): string | undefined {
    return deprecationIn(this.member.flags);
  }

  /** That a method can be overridden is a part of it, which it loses when it becomes final or takes wider parameters. */
  parts(): ApiItem[] {
    const { name, flags, parameters } = this.member;
    const isFixed = flags.includes('static') || flags.includes('final') || this.holder.type.flags.includes('final');
    if (!parameters || name === CONSTRUCTOR || isFixed) return [];
    return [
      {
        name: `override ${this.name}`,
        kind: 'member',
        identity: `override ${this.identity}`,
        symbols: [{ ...this.symbols[0], kind: 'override' }],
        spelledWith: this.spelledWith,
        isPrivate: false,
        isInherited: this.isInherited,
        standsAlone: true,
        declaration: () => this.declaration(),
        deprecation: () => undefined,
        parts: () => [],
        part: () => undefined,
      },
    ];
  }

  /** If the whole type is final now, it is the `extends` that breaks, and not each method. */
  part(name: string): ApiItem | 'unknown' | undefined {
    return this.holder.type.flags.includes('final') ? 'unknown' : this.parts().find((part) => part.name === name);
  }

  links(): ReadonlyMap<string, ApiItem> {
    const result = this.holder.version.items.get(this.member.result ?? '');
    return new Map(result ? [['result', result]] : []);
  }

  /** Whether all code that could reach the earlier member can reach this one. */
  isAsOpenAs(earlier: MemberItem): boolean {
    const isStatic = ({ member }: MemberItem) => member.flags.includes('static');
    return (this.#isForAnyone() || !earlier.#isForAnyone()) && (isStatic(this) || !isStatic(earlier));
  }

  /** Whether it is another overload that takes all the calls of the earlier one. */
  standsInFor(earlier: MemberItem): boolean {
    if (this.member.name !== earlier.member.name || !this.#parameters || !earlier.#parameters) return false;
    const [now, then] = [this.holder.version.types, earlier.holder.version.types];
    const isSubtype = (name: string, above: string) => {
      const type = now.get(name) ?? then.get(name);
      // A type that has moved has a rule of its own, and the calls that pass it need no other change.
      const hasMoved = type?.isOwn && !now.has(name) && above.endsWith(name.slice(type.packageName.length));
      return hasMoved || (type?.supertypes.includes(above) ?? false);
    };
    return this.isAsOpenAs(earlier) && takesAllCalls(this.#parameters, earlier.#parameters, isSubtype);
  }

  /** Only a subclass can call the constructor of an abstract class, whatever its modifiers. */
  #isForAnyone(): boolean {
    const { name, flags, owner } = this.member;
    return flags.includes('public') && !(name === CONSTRUCTOR && owner.flags.includes('abstract'));
  }
}
