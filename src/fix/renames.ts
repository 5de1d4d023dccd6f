import { groupBy } from '../core/maps.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import type { Binding, Editable, Fixer, Route, Site, TextEdit, Use } from '../languages/fixer.js';
import { type Rewrite, toDotted } from './rewrites.js';

const RELAYED = 'comes through another module, which may not have the new name';

/** One confirmed use, and what is to stand in its place. */
export interface Wanted {
  offset: number;
  /** The symbols of its rule. */
  from: readonly ApiSymbol[];
  to: ApiSymbol;
}

/**
 * The rewrite that puts each new name in the old one's place, or the end of a sentence that says why there is none.
 * Links in doc comments are no findings, and come as further entries.
 */
export function toRenames(file: Editable, fixer: Fixer, wanted: readonly Wanted[]): Map<Wanted, Rewrite | string> {
  const sites = new Map<Wanted, Site>(wanted.map((one) => [one, file.siteAt(one.offset)]));
  for (const one of wanted) {
    const links = one.from.flatMap((symbol) => file.linksWith?.(one.offset, fixer.routeOf(symbol)) ?? []);
    for (const link of new Set(links)) sites.set({ from: one.from, to: one.to, offset: link.offset }, link.site);
  }
  const renamer = new Renamer(fixer, sites);
  return new Map([...sites].map(([one, site]) => [one, renamer.rewrite(site, one)]));
}

/** A module of the code's own keeps the old name for those who take it from there, so such a place must stay as it is. */
export function isRelayed(file: Editable, { offset, from }: Wanted): boolean {
  const relay = file.findRelay?.(offset);
  return relay !== undefined && from.every(({ module }) => module.split('.').at(-1) !== relay);
}

class Renamer {
  readonly #fixer: Fixer;
  readonly #repointed = new Map<Binding, Rewrite>();
  /** The offsets of the uses that stay as they are, because their import is pointed at the replacement. */
  readonly #carried = new Set<number>();
  /** The replacements that are written into a shorthand, as `const { old } = lib` becomes `const { fresh: old } = lib`. */
  readonly #unpacked = new Set<ApiSymbol>();

  constructor(fixer: Fixer, sites: ReadonlyMap<Wanted, Site>) {
    this.#fixer = fixer;
    const variables = new Set([...sites].flatMap(([{ offset }, { kind }]) => (kind === 'variable' ? offset : [])));
    for (const [{ to }, site] of sites) if (site.kind === 'member' && site.wrap) this.#unpacked.add(to);
    const imports = [...sites].flatMap(([one, site]) => (site.kind === 'import' ? { one, binding: site.binding } : []));
    for (const [binding, own] of groupBy(imports, ({ binding }) => binding)) {
      const isWhole =
        own.length >= binding.statements && (binding.isRebound || binding.references.every((at) => variables.has(at)));
      const [{ one }] = own;
      const target = toMovedModule(binding, one, fixer) ?? (isWhole && this.#keepingLocalName(binding, one));
      if (!target) continue;
      this.#repointed.set(binding, { repoints: { binding, ...target } });
      if (isWhole) for (const at of binding.references) this.#carried.add(at);
    }
  }

  rewrite(site: Site, wanted: Wanted): Rewrite | string {
    if (site.kind === 'other') return site.why;
    if (site.kind === 'import') return this.#repointed.get(site.binding) ?? this.#retire(site.binding, wanted);
    if (site.kind !== 'load') return this.#replace(site, wanted);
    const isMoved = wanted.from.some(({ module }) => module === site.module.replace(/^node:/, ''));
    const isToModule = this.#fixer.routeOf(wanted.to).names.length === 0;
    const edit = isMoved && isToModule && site.moveTo(wanted.to.module);
    return edit ? { edits: () => [edit].flat(), yields: true } : 'loads more than the one module that has moved';
  }

  /** What to import in place of a name that has an alias, that only moves, or that other code relies on. */
  #keepingLocalName(binding: Binding, wanted: Wanted): { module: string; name: string } | undefined {
    const { module, names, isGlobal } = this.#routeFor(wanted, binding, true);
    const [name, member] = names;
    if (name === undefined || member !== undefined || isGlobal || binding.name === undefined) return undefined;
    const isDirect = this.#isDirect({ names: [binding.local], binding }, wanted);
    const keepsName = binding.local !== binding.name || (isDirect && (binding.local === name || binding.isShared));
    return keepsName ? { module, name } : undefined;
  }

  /** An import that nothing uses may still be there for what loading it does, so the new name takes its place. */
  #retire(binding: Binding, wanted: Wanted): Rewrite {
    const route = this.#routeFor(wanted, binding, true);
    const isIdle = binding.references.length === 0 && !binding.isShared && route.names.length === 1;
    const isDirect = this.#isDirect({ names: [binding.local], binding }, wanted);
    const kept = binding.isShared
      ? 'is an import that other code may rely on'
      : 'stays imported for the uses that are left';
    return {
      retires: { binding, whyKept: isDirect ? kept : RELAYED },
      needs: isIdle ? [{ route, at: wanted.offset, beside: binding }] : [],
    };
  }

  #replace(use: Use, wanted: Wanted): Rewrite | string {
    const { span, path, wrap = (text) => text } = use;
    const binding = path?.binding;
    if (this.#carried.has(wanted.offset)) return {};
    if (use.kind === 'variable' && !path && this.#unpacked.has(wanted.to)) return { edits: () => [] };
    // A double that another file puts in the import's place must go on reaching each use.
    if (use.kind === 'variable' && binding?.isShared && path?.names[0] === binding.name && binding.name !== '*')
      return 'is an import that other code may rely on, and so changes only with all its uses';
    const to = this.#routeFor(wanted, binding);
    const last = to.names.at(-1);
    if (last === undefined) return 'is replaced by a whole module';
    const olds = wanted.from.map((symbol) => this.#fixer.routeOf(symbol)).filter(({ module }) => module === to.module);
    const owner = to.names.slice(0, -1).join('.');
    if (owner !== '' && olds.some(({ names }) => names.join('.') === owner))
      return use.wrap ? 'is written in a shorthand' : { edits: () => toFactoryCall(use, last) };
    const isDirect = path !== undefined && this.#isDirect(path, wanted);
    if (use.kind === 'member' && olds.some(({ names }) => names.slice(0, -1).join('.') === owner)) {
      if (use.within === last && !binding) return `stands in ${last}, which would then call itself`;
      if (owner === '' && !isDirect && use.isRelayed?.()) return RELAYED;
      return { edits: () => [{ ...span, text: wrap(last) }] };
    }
    const { loaded } = use;
    if (loaded && owner === '' && !to.isGlobal && wanted.from.some(({ module }) => module === loaded.text))
      return {
        edits: () => [
          { ...loaded, text: to.module },
          { ...span, text: last },
        ],
      };
    if (!path || !isDirect)
      return use.kind === 'member' ? 'is a member, and its replacement belongs to something else' : RELAYED;
    const edits = ([text = '']: readonly string[]) => [{ start: path.start, end: span.end, text: wrap(text) }];
    if (use.isInFull) return { edits: () => edits([toDotted(to)]) };
    const route = this.#routeFor(wanted, binding, path.names.length === 1);
    const onlyMoves = binding?.name === last && binding.local === last && route.names.length === 1 && !route.isGlobal;
    if (onlyMoves && use.kind === 'variable')
      return 'keeps its name, and so changes only with its import and all its other uses';
    return { needs: [{ route, at: span.start, beside: binding }], releases: [{ at: path.start, binding }], edits };
  }

  /** `isByName` if the import brings in the old name itself. */
  #routeFor({ from, to }: Wanted, binding: Binding | undefined, isByName = false): Route {
    const modules = from.map(({ module }) => module);
    // A package that offers the old name in several of its modules is taken to offer the new one there too.
    const isOfferedThere =
      binding && !this.#fixer.hasOneModulePerName && modules.includes(binding.module) && modules.includes(to.module);
    const route = this.#fixer.routeOf(isOfferedThere ? { ...to, module: binding.module } : to);
    // If the old member was imported by itself, as by Java's `import static`, the new one is imported in the same way.
    if (!isByName || !binding?.isMember || route.names.length < 2) return route;
    return {
      module: toDotted({ ...route, names: route.names.slice(0, -1) }),
      names: route.names.slice(-1),
      isGlobal: false,
    };
  }

  /** Whether the path spells the old name by its own module, and not by another that passes it on. */
  #isDirect({ names, binding }: Pick<NonNullable<Use['path']>, 'names' | 'binding'>, { from }: Wanted): boolean {
    const spelled = binding
      ? toDotted({ module: binding.module, names: [binding.name ?? [], names.slice(1)].flat() })
      : names.join('.');
    return from
      .map((symbol) => this.#fixer.routeOf(symbol))
      .some(
        (old) =>
          toDotted(old) === spelled ||
          ((old.isGlobal || this.#fixer.importsPackages) && !binding && old.names.join('.') === spelled),
      );
  }
}

/** Python imports a module from its package as it does any name. Only the import is a finding then. */
function toMovedModule(
  { module, name }: Binding,
  { from, to }: Wanted,
  fixer: Fixer,
): { module: string; name: string } | undefined {
  const dot = to.module.lastIndexOf('.');
  const isModule = from.some((old) => old.name === undefined && old.module === `${module}.${name}`);
  const hasMoved = isModule && !fixer.importsPackages && fixer.routeOf(to).names.length === 0 && dot > 0;
  return hasMoved ? { module: to.module.slice(0, dot), name: to.module.slice(dot + 1) } : undefined;
}

/** The replacement is a static method of the old class: `new Box(1)` becomes `Box.of(1)`. */
function toFactoryCall({ span, creation }: Use, method: string): TextEdit[] {
  if (creation && creation.start > span.start) return [{ ...creation, text: method }];
  return [...(creation ? [{ ...creation, text: '' }] : []), { start: span.end, end: span.end, text: `.${method}` }];
}
