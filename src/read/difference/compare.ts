import { groupBy, remember } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ApiItem, CallForm, PackageApi } from '../../languages/package-api.js';
import { countTypeArguments, listLostFunctions, listNewMethods, listPlaced } from './broken-calls.js';
import { type Change, type Pairing, type Staying, withSymbols } from './change.js';
import { findCopies, findNewHome, mayBeRenamed, NewNames } from './successors.js';

/** A change as the walk finds it, before it is known which other names of its declaration stay. */
interface Finding extends Omit<Change, 'names'> {
  names: [Pairing, ...Pairing[]];
}

/** Is told now and then how many names have been compared. */
export type OnVisit = (count: number) => void;

/**
 * Walks the old API's modules, and looks up each name in the new one. The order decides which name a change goes by: first the public
 * names, then the private ones, then the types that are only passed or returned, and last what has found a new home.
 */
export class Comparison {
  readonly newNames: NewNames;
  /** By identity, the public names that can be called as before. A member has one, however many types inherit it. */
  readonly staying = new Map<string, Staying>();
  /** The public exports of which the new version does not show whether it has them, and that get no rule. */
  readonly unknown: ApiItem[] = [];
  readonly #findings = new Map<string, Finding>();
  /** The pairs of declarations whose parts were compared, and whether any part differs. */
  readonly #compared = new Map<string, boolean>();
  readonly #fates = new Map<string, Change['fate'][]>();
  /** By the families of two types: the names of the parts that another instance may have otherwise, and of those that did not simply stay. */
  readonly #families = new Map<string, { varying: string[]; unsettled: string[] }>();
  readonly #withParts = new Map<string, boolean>();
  readonly #underWay = new Set<string>();
  /** The declarations of which the new version, in some place, does not show whether it has them. */
  readonly #undecided = new Set<string>();
  readonly #later: Pairing[] = [];
  #recorded = 0;
  #visited = 0;
  readonly #onVisit: OnVisit;

  constructor(modules: readonly ApiItem[], fresh: PackageApi, onVisit: OnVisit) {
    this.#onVisit = onVisit;
    this.newNames = new NewNames(fresh);
    for (const module of modules) this.#visit(module, fresh.module(module.name), undefined, false);
    this.#catchUp();
    const isInCopy = findCopies(modules, fresh);
    for (const finding of this.#findings.values()) {
      const [{ old: gone, isPrivate }] = finding.names;
      if (finding.fate !== 'removed') continue;
      finding.home = findNewHome(gone, this.newNames);
      if (finding.home && !isInCopy(gone, finding.home))
        this.#later.push({ old: gone, fresh: finding.home, owner: undefined, isPrivate });
      this.#catchUp();
    }
    const earlier = [...this.#findings.values()];
    for (const { fate, home, names } of earlier)
      if (fate === 'removed' && !home && names[0].old.losesMembers) this.#visitLostMembers(names[0]);
    for (const finding of [...this.#findings.values()].slice(earlier.length)) finding.goesWithType = true;
  }

  get changes(): Change[] {
    const redeclared = this.#listRedeclared();
    const changes = [...this.#findings.values()].flatMap((finding) =>
      withSymbols(finding, (name) => this.#symbolsFor(finding.fate, name, redeclared)),
    );
    const names = joinOverlapping(changes.filter(({ fate }) => fate !== 'changed'));
    return [...names, ...withoutJoined(changes.filter(({ fate }) => fate === 'changed'))].map(withPlainestNameFirst);
  }

  /** A rule must not find those names of a declaration that stay as they were. */
  #symbolsFor(fate: Change['fate'], name: Pairing, redeclared: ReadonlySet<string>): ApiSymbol[] {
    const { old } = name;
    if (fate === 'removed') {
      const isAlone = !redeclared.has(old.identity) && (old.standsAlone || !this.newNames.keeps(old));
      // An option has no symbol of its own if its class has a member of that name.
      const symbols = isAlone ? old.symbols : [];
      return symbols.length > 0 || this.#staysUnderAlias(name)
        ? symbols
        : (old.narrowSymbols?.(fate, name.owner) ?? []);
    }
    // A type that has only left a union takes the calls that it did.
    if (fate === 'changed' && old.joins?.some((one) => one !== old.identity && this.staying.has(one))) return [];
    const isSpared = () => this.newNames.heirsTo(old.identity).some((heir) => heir.deprecation() === undefined);
    return (fate === 'deprecated' && !old.standsAlone && isSpared() && old.narrowSymbols?.(fate)) || old.symbols;
  }

  /** A member's type or an option's function may have had other names, and keep it under one. A use does not show which it is of. */
  #staysUnderAlias({ old, owner }: Pairing): boolean {
    const { takenBy } = old;
    const listHeirs = (identities: Iterable<string>) => [...identities].flatMap((one) => this.newNames.heirsTo(one));
    const types = old.kind === 'member' && owner ? listHeirs(this.newNames.originsOf(owner)) : [];
    const functions = takenBy && !takenBy.standsAlone ? listHeirs([takenBy.identity, ...(takenBy.joins ?? [])]) : [];
    const holders = [...types, ...functions.map((heir) => heir.links?.().get('parameters'))];
    return holders.some((holder) => typeof holder?.part(old.name, old) === 'object');
  }

  /** The members that a base loses, and that some type derived from it declares again and keeps. */
  #listRedeclared(): Set<string> {
    const byFate = groupBy(this.#findings.values(), ({ fate }) => fate);
    const lost = new Map(byFate.get('removed')?.map(({ names: [{ old }] }) => [old.identity, old]));
    const names = new Set(Array.from(lost.values(), ({ name }) => name));
    const kept = [...this.staying.values(), ...(byFate.get('changed') ?? []).map(({ names }) => names)];
    const found = new Set(kept.flatMap(([{ old }]) => (names.has(old.name) && old.redeclares?.()) || []));
    for (const identity of found) for (const above of lost.get(identity)?.redeclares?.() ?? []) found.add(above);
    return found;
  }

  #visit(old: ApiItem, fresh: ApiItem | 'unknown' | undefined, owner: ApiItem | undefined, inPrivate: boolean): void {
    if (++this.#visited % 200 === 0) this.#onVisit(this.#visited);
    const pairing = {
      old,
      fresh: fresh === 'unknown' ? undefined : fresh,
      owner,
      isPrivate: inPrivate || old.isPrivate,
    };
    if (fresh === 'unknown') {
      this.#undecided.add(old.identity);
      // It may be gone, and is at best what the old version called it.
      if (old.standsAlone && old.deprecation() !== undefined) this.#record('deprecated', pairing);
      else if (!pairing.isPrivate && owner?.kind === 'module' && old.kind !== 'member') this.unknown.push(old);
      return;
    }
    if (fresh) this.newNames.pair(old, fresh);
    // Many types may inherit a member, and it fares alike in all that pair it with the same counterpart.
    const fates =
      old.kind === 'member' ? remember(this.#fates, keyOf(old, fresh), () => fatesOf(old, fresh)) : fatesOf(old, fresh);
    for (const fate of fates) this.#record(fate, pairing);
    if (fates.every((fate) => fate === 'deprecated') && old.typings && !pairing.isPrivate) this.#keep(pairing);
    if (!fresh && old.kind !== 'module') return;
    if (old.isPrivate) this.#later.push(pairing);
    else this.#visitParts(pairing);
  }

  /** Parts that differ are visited under each name of their owner, since code may use any of them. */
  #visitParts(pairing: Pairing): void {
    const { old, fresh, isPrivate } = pairing;
    const key = keyOf(old, fresh);
    const differs = this.#compared.get(key);
    if (this.#underWay.has(key) || differs === false) return;
    const before = this.#recorded;
    this.#underWay.add(key);
    const unsettled = this.#listParts(pairing).filter((part) => {
      const [counterpart, earlier] = [fresh?.part(part.name, part), this.#recorded];
      this.#visit(part, counterpart, fresh, isPrivate);
      return typeof counterpart !== 'object' || this.#recorded > earlier;
    });
    const family = familyOf(pairing);
    if (family)
      remember(this.#families, family, () => ({
        varying: old.parts().flatMap(({ varies, name }) => (varies ? name : [])),
        unsettled: unsettled.map(({ name }) => name),
      }));
    this.#underWay.delete(key);
    this.#compared.set(key, this.#recorded > before);
    if (differs) return;
    for (const [role, link] of (fresh && old.links?.()) ?? []) {
      const counterpart = fresh?.links?.().get(role);
      if (counterpart) this.#later.push({ old: link, fresh: counterpart, owner: undefined, isPrivate });
    }
  }

  /** Each method of a generic type may return another instance of it, and few of its parts need to be compared again there. */
  #listParts(pairing: Pairing): ApiItem[] {
    const { old } = pairing;
    const known = this.#families.get(familyOf(pairing) ?? '');
    if (!known) return old.parts();
    const names = new Set([...known.varying, ...(old.isArgument ? known.unsettled : [])]);
    return names.size > 0 ? old.parts().filter(({ name }) => names.has(name)) : [];
  }

  /** The members of a type or class that is gone are gone too, unless it may only have another name now. */
  #visitLostMembers({ old, isPrivate }: Pairing): void {
    if (this.newNames.keeps(old) || mayBeRenamed(old, this.newNames)) return;
    const lost = old
      .parts()
      .filter((part) => part.kind === 'member' && !this.#undecided.has(part.identity) && !this.newNames.keeps(part));
    for (const part of lost) this.#visit(part, undefined, undefined, isPrivate);
  }

  #catchUp(): void {
    for (const pairing of this.#later) {
      const { old, fresh } = pairing;
      // Most types that are passed or returned have no parts, and then the new version need not be asked about them.
      const isEmpty = !this.#hasParts(old) && !old.links?.().size;
      if (!isEmpty && !this.#compared.has(keyOf(old, fresh))) this.#visitParts(pairing);
    }
    this.#later.length = 0;
  }

  #hasParts(old: ApiItem): boolean {
    return old.family === undefined
      ? old.parts().length > 0
      : remember(this.#withParts, old.family, () => old.parts().length > 0);
  }

  #keep(pairing: Pairing): void {
    const names = this.staying.get(pairing.old.identity);
    if (!names) this.staying.set(pairing.old.identity, [pairing]);
    else if (pairing.old.kind !== 'member') names.push(pairing);
  }

  #record(fate: Change['fate'], pairing: Pairing): void {
    this.#recorded++;
    const finding = remember(this.#findings, `${fate} ${pairing.old.identity}`, (): Finding => {
      return { fate, names: [pairing] };
    });
    if (finding.names[0] !== pairing) finding.names.push(pairing);
  }
}

/**
 * The walk may meet a member first in a class that only inherits it, or a name in a namespace or a submodule
 * of the module that offers it. People know neither by that way.
 */
function withPlainestNameFirst(change: Change): Change {
  const { names } = change;
  const declared = names.find(
    ({ old, isPrivate }) => old.kind === 'member' && (old.isOwn || !old.standsAlone) && !isPrivate,
  );
  const [long] = (declared ?? names[0]).symbols;
  const isShorter = ({ symbols: [one], isPrivate }: Change['names'][number]) =>
    !isPrivate &&
    (one?.module === long?.module
      ? long?.name?.endsWith(`.${one?.name}`)
      : one?.name === long?.name && long?.module.startsWith(`${one?.module}.`));
  const plainest = names.find(isShorter) ?? declared ?? names[0];
  return { ...change, names: [plainest, ...names.filter((one) => one !== plainest)] };
}

/** Changes that share a declaration are one, or a use would be reported once for each. */
function joinOverlapping(changes: readonly Change[]): Change[] {
  const byDeclaration = new Map<string, Change>();
  const joined = new Map<Change, Change>();
  const leaderOf = (change: Change): Change => (joined.has(change) ? leaderOf(joined.get(change) as Change) : change);
  const join = (change: Change, other: Change) => {
    const [first, own] = [leaderOf(other), leaderOf(change)];
    if (first === own) return;
    first.names.push(...own.names);
    joined.set(own, first);
  };
  for (const change of changes)
    for (const identity of change.names[0].old.joins ?? [change.names[0].old.identity])
      join(
        change,
        remember(byDeclaration, `${change.fate} ${identity}`, () => change),
      );
  // A deprecation has its own words, so only a removal goes with that of the member which it declares again.
  for (const change of changes.filter(({ fate }) => fate === 'removed'))
    for (const identity of change.names[0].old.redeclares?.() ?? [])
      join(change, byDeclaration.get(`removed ${identity}`) ?? change);
  return changes.filter((change) => !joined.has(change));
}

/**
 * A member of a union has the calls of several types, and each of those loses its own. So a name stays with the change that
 * has the fewest other names, and of those with the one that has all its declarations, the static ones too.
 */
function withoutJoined(changes: readonly Change[]): Change[] {
  const ranked = changes.map((change) => ({
    change,
    keys: new Set(change.names.flatMap(({ symbols }) => symbols.map((symbol) => JSON.stringify(symbol)))),
    declarations: change.names[0].old.joins?.length ?? 1,
  }));
  const holders = new Map<string, Change>();
  for (const { change, keys } of ranked.toSorted(
    (a, b) => a.keys.size - b.keys.size || b.declarations - a.declarations,
  ))
    for (const key of keys) remember(holders, key, () => change);
  return changes.flatMap((change) =>
    withSymbols(change, ({ symbols }) => symbols.filter((one) => holders.get(JSON.stringify(one)) === change)),
  );
}

function keyOf(old: ApiItem, fresh: ApiItem | undefined): string {
  return `${old.identity} ${old.instance}\n${fresh?.identity} ${fresh?.instance}`;
}

function familyOf({ old, fresh, isPrivate }: Pairing): string | undefined {
  return old.family && fresh?.family && `${old.family}\n${fresh.family} ${isPrivate}`;
}

/** A name that is only deprecated may still break those who call it. */
function fatesOf(old: ApiItem, fresh: ApiItem | undefined): Change['fate'][] {
  if (!fresh) return ['removed'];
  const isDeprecated = fresh.deprecation() !== undefined && old.deprecation() === undefined;
  return [...(isDeprecated ? ['deprecated' as const] : []), ...(losesForms(old, fresh) ? ['changed' as const] : [])];
}

function losesForms(old: ApiItem, fresh: ApiItem): boolean {
  if (old.inheritedBy !== undefined && old.inheritedBy !== fresh.inheritedBy) return true;
  if (listNewMethods(old, [fresh]).length > 0) return true;
  const earlier = old.calls?.() ?? [];
  const now = (earlier.length > 0 && fresh.calls?.()) || [];
  const isLost = (form: CallForm) => !now.some((other) => accepts(other, form));
  // Only the checker knows what a parameter takes, so it is asked only where an overload is gone.
  const losesFunction = () => now.length < earlier.length && listLostFunctions(earlier, now).length > 0;
  return now.length > 0 && (earlier.some(isLost) || losesFunction());
}

/** Whether every call of the earlier form has the arguments that this one needs, and no more than it takes. */
function accepts(form: CallForm, earlier: CallForm): boolean {
  const wasGiven = (name: string, position: number) =>
    earlier.parameters.some((one) => one.isRequired && one.name === name) || listPlaced(earlier)[position]?.isRequired;
  const [fewest, most] = countTypeArguments(form, form.isType && earlier.isType);
  const [fewestThen, mostThen] = countTypeArguments(earlier, form.isType && earlier.isType);
  return (
    form.parameters.every((one) => !one.isRequired || wasGiven(one.name, listPlaced(form).indexOf(one))) &&
    (form.isVariadic || (!earlier.isVariadic && listPlaced(form).length >= listPlaced(earlier).length)) &&
    (mostThen < fewestThen || (fewest <= fewestThen && most >= mostThen))
  );
}
