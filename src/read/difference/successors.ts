import { lastNameOf } from '../../core/evidence/check.js';
import { groupBy, once, remember } from '../../core/maps.js';
import { hasWord } from '../../core/text.js';
import type { ApiItem, PackageApi } from '../../languages/package-api.js';
import { AdviceReader, writtenSentencesOf } from '../guide/advice.js';
import type { Change } from './change.js';

/** What the new version has in place of a name, and what shows that. */
export interface Successor {
  item: ApiItem;
  /** The old name `wraps` it, was the `same` declaration, has a namesake that may have `moved` there, or its deprecation has `named` it. */
  evidence: 'wraps' | 'same' | 'moved' | 'named';
}

/** The public names of the new version, and which declarations of the old one they carry on. */
export class NewNames {
  readonly api: PackageApi;
  /** By the identity in the old version. */
  readonly #heirs = new Map<string, ApiItem[]>();
  /** By the identity in the new version, those in the old one. */
  readonly #origins = new Map<string, Set<string>>();
  readonly #kept = new Set<string>();
  #exports: Map<string, ApiItem[]> | undefined;

  constructor(api: PackageApi) {
    this.api = api;
  }

  pair(old: ApiItem, fresh: ApiItem): void {
    remember(this.#heirs, old.identity, () => []).push(fresh);
    remember(this.#origins, fresh.identity, () => new Set()).add(old.identity);
    for (const identity of old.joinsKeptBy?.(fresh) ?? [old.identity]) this.#kept.add(identity);
  }

  /** Whether the new version has, under any name, a declaration of this item of the old one. */
  keeps({ identity, joins = [identity] }: ApiItem): boolean {
    return joins.some((one) => this.#kept.has(one));
  }

  heirsTo(oldIdentity: string): ApiItem[] {
    return this.#heirs.get(oldIdentity) ?? [];
  }

  originsOf({ identity }: ApiItem): ReadonlySet<string> {
    return this.#origins.get(identity) ?? new Set();
  }

  /** Whether no name of the old version leads to it. */
  isNew({ identity }: ApiItem): boolean {
    return !this.#origins.has(identity);
  }

  /** What the modules export under that name, the nearest to the top first. */
  exported(name: string): ApiItem[] {
    return this.#byName().get(name) ?? [];
  }

  /** The types and classes that have come since the old version, each with the names that its members may have. */
  readonly listAdded = once(() =>
    [...this.#byName().values()]
      .flat()
      .filter((item) => item.losesMembers && this.isNew(item))
      .map((item) => ({ item, names: once(() => new Set(item.memberNames?.())) })),
  );

  #byName(): Map<string, ApiItem[]> {
    if (!this.#exports) {
      const [items, seen] = [this.api.modules(), new Set<string>()];
      for (const item of items) {
        if (item.kind !== 'module' || item.isPrivate || seen.has(item.identity)) continue;
        seen.add(item.identity);
        items.push(...item.parts());
      }
      this.#exports = groupBy(
        items.filter(({ isPrivate }) => !isPrivate),
        shortNameOf,
      );
    }
    return this.#exports;
  }
}

function shortNameOf({ name, symbols: [symbol] }: ApiItem): string {
  return symbol ? lastNameOf(symbol) : name;
}

/** The first of these names, if all lead to one declaration that can be named. */
function theOnly(items: readonly ApiItem[]): ApiItem | undefined {
  const named = items.filter(({ symbols }) => symbols.length > 0);
  return named.every(({ identity }) => identity === named[0]?.identity) ? named[0] : undefined;
}

/**
 * An export has a new home if the new version exports one thing of its name and kind, and that is either the same declaration
 * or one that has come since. A namesake that was always there is something else, and so is one with other members.
 */
export function findNewHome(gone: ApiItem, names: NewNames): ApiItem | undefined {
  if (gone.kind === 'member' || gone.kind === 'keyword' || shortNameOf(gone) === 'default') return undefined;
  const heirs = new Set(names.heirsTo(gone.identity).map(({ identity }) => identity));
  const namesakes = names.exported(shortNameOf(gone));
  const same = namesakes.filter(({ identity }) => heirs.has(identity));
  if (heirs.size > 0) return theOnly(same);
  const home = theOnly(namesakes);
  if (home?.kind !== gone.kind || !names.isNew(home) || gone.mayHaveMovedTo?.(home) === false) return undefined;
  const isEmptyModule = gone.kind === 'module' && gone.parts().every(({ isPrivate }) => isPrivate);
  return !isEmptyModule && shareKept(gone, home) >= 0.5 ? home : undefined;
}

/**
 * Tells whether a new home lies in a copy of the old module, as `kit/v1` is one of `kit`: it has its own declarations of the
 * names that stay. What is kept there is still lost to code that goes on importing the module itself.
 */
export function findCopies(modules: readonly ApiItem[], api: PackageApi): (gone: ApiItem, home: ApiItem) => boolean {
  const known = new Map<string, boolean>();
  return ({ symbols: [from] }, { symbols: [to] }) =>
    remember(known, `${from?.module} ${to?.module}`, () => {
      const parts = modules.find(({ name }) => name === from?.module)?.parts() ?? [];
      const [own, other] = [from, to].map((one) => one && api.module(one.module));
      if (typeof own !== 'object' || typeof other !== 'object') return false;
      const copied = parts.filter((part) => {
        const [staying, namesake] = [own.part(part.name, part), other.part(part.name, part)];
        return typeof staying === 'object' && typeof namesake === 'object' && staying.identity !== namesake.identity;
      });
      return copied.length * 4 > parts.length;
    });
}

/** Whether a type that has come since has nearly all its members. That is too little for a replacement. */
export function mayBeRenamed(gone: ApiItem, names: NewNames): boolean {
  const own = [...new Set(gone.memberNames?.())];
  const least = own.length * 0.75;
  const hasMost = (others: ReadonlySet<string>) =>
    others.size > least && own.filter((name) => others.has(name)).length > least;
  return own.length > 0 && names.listAdded().some(({ item, names }) => item.kind === gone.kind && hasMost(names()));
}

/** The share of its public parts that the other has too. */
function shareKept(gone: ApiItem, other: ApiItem): number {
  const parts = gone.parts().filter(({ kind, isPrivate }) => kind !== 'keyword' && !isPrivate);
  return parts.length === 0
    ? 1
    : parts.filter((part) => typeof other.part(part.name, part) === 'object').length / parts.length;
}

/** What the old version says of a call without that argument, and the value that keeps its behaviour if it names one. */
export function findOmission(old: ApiItem, parameter: string, names: NewNames) {
  const { words, value: identity } = old.warnsWithout?.(parameter) ?? {};
  const heirs = identity === undefined ? [] : names.heirsTo(identity).filter(({ isPrivate }) => !isPrivate);
  const named = theOnly(heirs) && heirs.filter((one) => hasWord(words ?? '', shortNameOf(one)) && !one.deprecation());
  const near = named?.find(({ symbols }) => symbols[0]?.module === old.symbols[0]?.module) ?? named?.[0];
  return words ? { parameter, words, value: near?.symbols[0] } : [];
}

/** `words` are those of its deprecation, in the old version if it is gone and else in the new. */
export function findSuccessor(change: Change, words: string | undefined, names: NewNames): Successor | undefined {
  const [{ old, fresh, owner }] = change.names;
  if (old.kind === 'keyword') return undefined;
  const named = words ? findNamed(words, old, owner, names) : undefined;
  const wrapped = findWrapped(old, fresh, names);
  // The old version had this declaration under the other name too, or only passed its calls on to it.
  const origins = [old.identity, old.wraps?.()].filter((one) => one !== undefined);
  // The new version may have made one thing of two that differed.
  const isMerged = (item: ApiItem) =>
    item.identity === fresh?.identity && [...names.originsOf(item)].some((one) => !origins.includes(one));
  const isSame = (item: ApiItem) => origins.some((one) => names.originsOf(item).has(one)) && !isMerged(item);
  const successors: [ApiItem | undefined, Successor['evidence']][] = [
    [wrapped && named?.identity === wrapped.identity ? named : undefined, 'wraps'],
    [named && isSame(named) ? named : undefined, 'same'],
    [named && takesSameArguments(old, named) ? named : undefined, 'named'],
    [change.home, change.home && isSame(change.home) ? 'same' : 'moved'],
    [wrapped, 'wraps'],
    [
      fresh || old.kind === 'member'
        ? undefined
        : theOnly(names.heirsTo(old.identity).filter(({ isPrivate }) => !isPrivate)),
      'same',
    ],
  ];
  const isUsable = (item: ApiItem) => item.deprecation() === undefined && fresh?.fitsInto?.(item) !== false;
  const [item, evidence] = successors.find(([one]) => one && isUsable(one)) ?? [];
  return item && evidence && { item, evidence };
}

/** A successor takes the old name's place in a call, so it must know each parameter that can be passed by name. */
function takesSameArguments(old: ApiItem, successor: ApiItem): boolean {
  return old.parts().every((part) => part.kind !== 'keyword' || successor.part(part.name, part) !== undefined);
}

function findWrapped(old: ApiItem, fresh: ApiItem | undefined, names: NewNames): ApiItem | undefined {
  const target = old.wraps?.();
  const heir = target === undefined ? undefined : theOnly(names.heirsTo(target).filter(({ isPrivate }) => !isPrivate));
  if (!heir || (fresh && fresh.wraps?.() !== heir.identity)) return undefined;
  // A public name may stand in a private module.
  return heir.kind === 'member'
    ? heir
    : names.exported(shortNameOf(heir)).find((one) => one.identity === heir.identity);
}

/** A warning has no code font. A name shows by its quotes, an underscore, or a capital inside it. */
const PLAIN_NAME =
  /`+[^`]*`+|\{@[^}]*\}|(?<![^\s])(?:(['"])([\w.]+)(?:\(\))?\1|([A-Za-z\d]+_\w+|[A-Z]\w*[a-z][A-Z]\w*))(?=[.,;]?(?:\s|$))/g;

function markAsCode(text: string, _quote?: string, quoted?: string, bare?: string): string {
  return (quoted ?? bare) ? `\`${quoted ?? bare}\`` : text;
}

/** The name may be written whole, from the old name's owner, or bare. A member can only give way to a member of its owner. */
function findNamed(words: string, old: ApiItem, owner: ApiItem | undefined, names: NewNames): ApiItem | undefined {
  const reader = new AdviceReader(({ word }) => word === shortNameOf(old));
  const { names: [name, other] = [], link } =
    reader.read(writtenSentencesOf(words.replace(PLAIN_NAME, markAsCode)))?.successor ?? {};
  if (!name || other) return undefined;
  const path = link === 'home' ? [...name.path, shortNameOf(old)] : name.path;
  const signature = old.name.replace(/^[^(]*/, '');
  const follow = (start: ApiItem | 'unknown' | undefined, steps: readonly string[]): ApiItem[] => {
    if (typeof start !== 'object') return [];
    const [step, ...rest] = steps;
    if (step === undefined) return [start];
    const next = start.part(rest.length > 0 ? step : step + signature);
    return typeof next === 'object' && next.isPrivate ? [] : follow(next, rest);
  };
  if (old.kind === 'member')
    return [undefined, owner && shortNameOf(owner)].includes(path.at(-2))
      ? follow(owner, path.slice(-1))[0]
      : undefined;
  const whole = path.flatMap((_, index) =>
    follow(names.api.module(path.slice(0, index + 1).join('.')), path.slice(index + 1)),
  );
  const bare = names.exported(path[0] ?? '').flatMap((start) => follow(start, path.slice(1)));

  // The old name's module may only import the first name of the path, and other code cannot rely on that.
  const head = owner?.part(path[0] ?? '');
  const isImported = typeof head === 'object' && head.isPrivate;
  const [beside] = isImported ? follow(head, path.slice(1)) : follow(owner, path);
  const isSame = ({ identity }: ApiItem) => identity === beside?.identity || identity === beside?.wraps?.();
  const near = isImported ? names.exported(path.at(-1) ?? '').find(isSame) : beside;
  const found = whole[0] ?? near ?? theOnly(bare);
  return found && found.kind !== 'member' && (found.kind === 'module') === (old.kind === 'module') ? found : undefined;
}
