import { groupBy, remember } from '../core/maps.js';
import type { Binding, Editable, Fixer, NewImport, TextEdit } from '../languages/fixer.js';
import { type Need, type Rewrite, toDotted } from './rewrites.js';

/** Keeps a file's imports in step with its rewrites: it uses those that are there, adds what lacks, and drops the unused. */
export class ImportPlanner {
  readonly #file: Editable;
  readonly #fixer: Fixer;
  readonly #added: NewImport[] = [];
  readonly #repointed = new Set<Binding>();
  readonly #released = new Set<number>();
  /** The imports that nothing needs after the rewrites. */
  readonly #dropped = new Set<Binding>();
  readonly #spellings = new Map<Need, string | undefined>();
  readonly #byModule: Map<string, Binding[]>;
  readonly #byLocal: Map<string, Binding[]>;
  readonly #freeBeside = new Map<Binding | undefined, Map<string, boolean>>();

  constructor(file: Editable, fixer: Fixer, rewrites: readonly Rewrite[]) {
    this.#file = file;
    this.#fixer = fixer;
    this.#byModule = groupBy(file.bindings, ({ module }) => toDotted({ module, names: [] }));
    this.#byLocal = groupBy(file.bindings, ({ local }) => local);
    const touched = new Set<Binding>();
    for (const { releases = [], repoints, retires } of rewrites) {
      for (const { at, binding } of releases) {
        this.#released.add(at);
        if (binding) touched.add(binding);
      }
      if (retires) touched.add(retires.binding);
      if (!repoints || this.#repointed.has(repoints.binding)) continue;
      const { binding, module, name } = repoints;
      this.#repointed.add(binding);
      this.#added.push({ module, name, local: binding.local, beside: binding, replaces: true });
    }
    for (const binding of touched)
      if (binding.references.every((at) => this.#released.has(at)) && !binding.isShared) this.#dropped.add(binding);
    // An import that is put to use again keeps its name, so those are settled before any name is given out.
    const needs = rewrites.flatMap(({ needs = [] }) => needs);
    for (const need of needs) this.#spellings.set(need, this.#byPresentImport(need, need.beside?.name === undefined));
    for (const need of needs) this.#spellings.set(need, this.#spellings.get(need) ?? this.#byNewImport(need));
  }

  /** Undefined if the name means something else at that place, and cannot be imported under another. */
  spellingOf(need: Need): string | undefined {
    return this.#spellings.get(need);
  }

  drops(binding: Binding): boolean {
    return this.#dropped.has(binding);
  }

  /** Undefined if an import cannot be placed. */
  edits(): TextEdit[] | undefined {
    const dropped = new Set(this.#dropped);
    const added = this.#added.map((one) =>
      one.beside && dropped.delete(one.beside) ? { ...one, replaces: true } : one,
    );
    return added.length + dropped.size > 0 ? this.#file.editImports(added, [...dropped]) : [];
  }

  #byPresentImport({ route, at }: Need, mayUseModule: boolean): string | undefined {
    const [name = '', ...members] = route.names;
    if (this.#file.hasImplicitly?.(route.module, name)) return route.names.join('.');
    const present = this.#byModule
      .get(toDotted({ module: route.module, names: [] }))
      ?.find(
        (one) =>
          (one.name === name || (one.name === undefined && mayUseModule)) &&
          !this.#repointed.has(one) &&
          !this.#added.some(({ local }) => local === one.local) &&
          this.#file.isVisible(one.local, one, at),
      );
    if (!present || route.isGlobal) return undefined;
    this.#dropped.delete(present);
    return [present.local, ...(present.name === undefined ? route.names : members)].join('.');
  }

  /** A name that is taken is reached through its module if the file has that, and only then under an alias. */
  #byNewImport(need: Need): string | undefined {
    const { route, at } = need;
    const [name = ''] = route.names;
    if (route.isGlobal) {
      const isHidden = this.#added.some(({ local }) => local === name);
      const isReached = !isHidden && (this.#file.isVisible(name, undefined, at) || this.#isFree(name, need));
      return isReached ? route.names.join('.') : undefined;
    }
    const spelling = this.#importAs(name, need) ?? this.#byPresentImport(need, true);
    if (spelling !== undefined) return spelling;
    const alias = this.#fixer.aliasOf?.(route);
    return alias === undefined ? [route.module, ...route.names].join('.') : this.#importAs(alias, need);
  }

  #importAs(local: string, need: Need): string | undefined {
    const { route, at, beside } = need;
    const [name = '', ...members] = route.names;
    const namesakes = this.#added.filter((one) => one.local === local);
    if (namesakes.some((one) => one.module !== route.module || one.name !== name)) return undefined;
    const holdsHere = (one: NewImport) =>
      !one.beside || one.beside === beside || this.#file.isVisible(one.beside.local, one.beside, at);
    const present = namesakes.find(holdsHere);
    if (present?.neededAt !== undefined) present.neededAt = Math.min(present.neededAt, at);
    if (!present) {
      if (!this.#isFree(local, need)) return undefined;
      this.#added.push({ module: route.module, name, local, beside, replaces: false, neededAt: at });
    }
    return [local, ...members].join('.');
  }

  /** A name is free if all that has it goes with these rewrites, or is the same import in another place. */
  #isFree(local: string, { route, beside }: Need): boolean {
    const known = remember(this.#freeBeside, beside, () => new Map<string, boolean>());
    return remember(known, `${local} ${route.module} ${route.names[0]}`, () => {
      const staying = (this.#byLocal.get(local) ?? []).filter((one) => !this.#dropped.has(one));
      const isRepeated = (one: Binding) =>
        one.module === route.module && one.name === route.names[0] && this.#file.mayRepeat?.(one, beside);
      if (!staying.every(isRepeated)) return false;
      const agreeing = new Set(staying.flatMap(({ references }) => references));
      return this.#file.placesOf(local).every((at) => this.#released.has(at) || agreeing.has(at));
    });
  }
}
