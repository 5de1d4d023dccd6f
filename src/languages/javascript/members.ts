import * as ts from 'typescript/ast';
import { SymbolFlags, type Symbol as TsSymbol, type Type } from 'typescript/sync';
import { type ApiTypes, keysOf } from './api-types.js';
import { Lineages, UNTRACED } from './lineages.js';
import { libraryHolding } from './packages.js';
import { type Reference, spellingOf } from './references.js';
import type { MemberTarget, Target } from './targets.js';
import { hasWrittenHolder } from './written-types.js';

/** What the types show of a name. `akin` is related to the API, and neither it nor certainly something else. */
export type Match = 'same' | 'akin' | 'other' | 'unknown';

/** A name as the checker finds it. */
export interface Typed {
  /** Of what it names, and of each import and export on the way there. */
  keys: string[];
  /** Where the way ends. Empty if the checker does not know. */
  ends: TsSymbol[];
  /** For a member or a key: the types that it is looked up in. Few questions need them. */
  holders(): Type[];
}

/** A name is the API if it has the API's declaration. Only a member that is inherited, declared again or gone needs more. */
export function matchTarget(types: ApiTypes, typed: Typed, target: Target, reference: Reference): Match {
  const { member } = target;
  const shared = typed.keys.filter((key) => target.declarations.has(key));
  if (member?.soleHolder && typed.ends.length > 0)
    return shared.length > 0 ? matchHolder(types, typed, member, reference) : 'other';
  if (shared.length > 0)
    return member && shared.every((key) => member.inherited().has(key))
      ? matchInherited(types, typed, member, reference)
      : 'same';
  if (!member) return typed.ends.length > 0 ? 'other' : 'unknown';
  return typed.ends.length > 0
    ? matchRedeclared(types, typed, member, reference)
    : matchUndeclared(types, typed, target, member);
}

/** The rule names one of the types that share the declaration. */
function matchHolder(
  types: ApiTypes,
  typed: Typed,
  { soleHolder, library }: MemberTarget,
  reference: Reference,
): Match {
  const holders = typed.holders().flatMap((holder) => Lineages.in(types).nearestIn(library, holder));
  const isNamed = (holder: TsSymbol) => keysOf([holder]).some((key) => soleHolder?.has(key));
  if (!holders.some(isNamed)) return 'other';
  const mayKeep = (holder: TsSymbol) =>
    !isNamed(holder) && types.propertiesOf(types.declaredType(holder), spellingOf(reference)).length > 0;
  return !holders.some(mayKeep) && hasWrittenHolder(types, reference) ? 'same' : 'akin';
}

/** The rule names a type that only inherits the member, so the declaration is shared with types that it does not name. */
function matchInherited(types: ApiTypes, typed: Typed, member: MemberTarget, reference: Reference): Match {
  const holders = typed.holders();
  const sources = holders.flatMap((holder) => Lineages.in(types).sources(holder));
  if (holders.length === 0 || sources.some((key) => member.owners.has(key))) return 'same';
  if (!typed.keys.some((key) => member.inOwnShapes().has(key))) return sources.includes(UNTRACED) ? 'akin' : 'other';
  // A library's docs name one type of options, and its functions also take those from which that one is derived.
  const parts = holders
    .flatMap((holder) => Lineages.in(types).parts(holder))
    .filter(({ declarations }) => declarations.some(({ path }) => libraryHolding(path) === member.library));
  const isAncestor = parts.length > 0 && keysOf(parts).every((key) => member.ancestry().has(key));
  const isOtherComponent = reference.kind === 'key' && ts.isJsxAttributes(reference.holder);
  return isAncestor && !isOtherComponent ? 'same' : 'akin';
}

/** A type that declares a member again, to narrow or to override it, still has that member. */
function matchRedeclared(types: ApiTypes, { ends }: Typed, member: MemberTarget, { kind }: Reference): Match {
  const lineages = Lineages.in(types);
  const isOwner = (key: string) => member.owners.has(key);
  const matches = ends
    .filter(({ flags }) => flags & SymbolFlags.ClassMember)
    .flatMap((end) => lineages.roots(end).map(({ declarer }) => declarer))
    .filter(({ flags }) => flags & (SymbolFlags.Class | SymbolFlags.Interface))
    .map((declarer): Match => {
      const type = types.declaredType(declarer);
      const isShape = !(declarer.flags & SymbolFlags.Class);
      if (!lineages.bases(type).some(isOwner)) {
        const isRelated = () =>
          lineages.sources(type).some(isOwner) || keysOf([declarer]).some((key) => member.ancestry().has(key));
        return isShape && member.inOwnShapes().size > 0 && isRelated() ? 'akin' : 'other';
      }
      if (kind === 'definition') return 'same';
      // The code's own override is reported where it is written. What calls it goes on working.
      const isOfLibrary = declarer.declarations.some((one) => types.isInstalled(one) || member.files.has(one.path));
      if (!isOfLibrary) return kind === 'key' ? 'akin' : 'other';
      return isShape || member.bindsOverrides ? 'same' : 'akin';
    });
  return matches.includes('same') ? 'same' : matches.includes('akin') ? 'akin' : 'other';
}

/** A member that the types no longer have goes by the type that it is taken from. */
function matchUndeclared(types: ApiTypes, typed: Typed, target: Target, { owners }: MemberTarget): Match {
  if (target.declarations.size > 0) return 'unknown';
  const lineage = typed.holders().flatMap((holder) => Lineages.in(types).sources(holder));
  return lineage.some((key) => owners.has(key)) ? 'same' : 'unknown';
}
