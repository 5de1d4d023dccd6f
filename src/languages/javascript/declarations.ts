import { lastNameOf } from '../../core/evidence/check.js';
import { type LineRange, mergeRanges } from '../../core/evidence/citation.js';
import type { Source } from '../../core/evidence/source.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { hasWord } from '../../core/text.js';
import type { Notice, NoticesFound } from '../language.js';
import { type Declaration, declarationsIn } from './declaration-tree.js';
import { GLOBAL } from './modules.js';

const LONGEST_CITED_TAG = 8;

/** Reads the `@deprecated` declarations of `.d.ts` files. They are read together, since one may declare another's type. */
export function readDeclarations(sources: readonly Source[]): NoticesFound {
  const files = sources.filter(({ format }) => format === 'declarations').map(declarationsIn);
  const all = files.flatMap((file) => file.declarations);
  const exportedAs = new Map(files.flatMap((file) => [...file.exportedAs]));
  const index = new DeclarationIndex(all);
  const reading: NoticesFound = { notices: [], rejected: [] };
  for (const declaration of all) {
    const { tag, source, module, path, line } = declaration;
    if (!tag || index.isInsideDeprecated(declaration)) continue;
    const reached = index.valuePathOf(declaration);
    const reject = (reason: string) =>
      reading.rejected.push({
        suspected_change: [module, ...path].join('.'),
        reason,
        source_label: source.label,
        line,
      });
    if (!reached) {
      reject('It is a member of an instance or an options object, which only a type checker can follow.');
    } else if (!index.overloadsOf(declaration).every((overload) => overload.tag)) {
      reject('Only some of its overloads are deprecated. It needs a reader.');
    } else {
      const notice = toNotice(
        declaration,
        tag,
        symbolOf(declaration, reached, exportedAs),
        exportedAs.get(reached.module),
      );
      if (notice) reading.notices.push(notice);
      else reject('Its comment and its declaration do not spell the name by which code reaches it. It needs a reader.');
    }
  }
  return reading;
}

type Place = Pick<Declaration, 'module' | 'path'>;

class DeclarationIndex {
  readonly #byPlace = new Map<string, Declaration[]>();
  readonly #variablesByType = new Map<string, Declaration[]>();

  constructor(declarations: readonly Declaration[]) {
    const file = (map: Map<string, Declaration[]>, key: string, one: Declaration) =>
      map.set(key, [...(map.get(key) ?? []), one]);
    for (const one of declarations) {
      file(this.#byPlace, keyOf(one), one);
      if (one.typeName) file(this.#variablesByType, one.typeName, one);
    }
  }

  /** A namespace merges with a function or class of its name, and shares its fate. */
  overloadsOf(declaration: Declaration): Declaration[] {
    const kinds = declaration.kind === 'namespace' ? ['namespace', 'value'] : [declaration.kind];
    const others = (this.#byPlace.get(keyOf(declaration)) ?? []).filter(({ kind }) => kinds.includes(kind));
    return declaration.kind === 'module' ? [declaration] : others;
  }

  /** One rule for a deprecated module, namespace or class covers all that is in it. */
  isInsideDeprecated({ module, path, kind }: Declaration): boolean {
    const depths = Array.from({ length: path.length + Number(kind === 'constructor') }, (_, depth) => depth);
    return depths.some((depth) =>
      this.#byPlace
        .get(keyOf({ module, path: path.slice(0, depth) }))
        ?.some((outer) => outer.tag && outer.kind !== 'constructor'),
    );
  }

  /** How code reaches it. A member of an interface is reached through the one variable that has that type. */
  valuePathOf(declaration: Declaration): Place | undefined {
    const { kind, module, path } = declaration;
    if (kind !== 'member' && kind !== 'constructor') return declaration;
    const ownerPath = kind === 'member' ? path.slice(0, -1) : path;
    const isClass = this.#byPlace
      .get(keyOf({ module, path: ownerPath }))
      ?.some((owner) => owner.kind === 'value' && !owner.typeName);
    if (isClass) return kind === 'constructor' ? declaration : undefined;
    const holders = (this.#variablesByType.get(ownerPath.at(-1) ?? '') ?? []).filter(
      (variable) => variable.module === module || variable.module === GLOBAL,
    );
    const holder = holders.find((variable) => variable.module === GLOBAL) ?? holders[0];
    const isOneObject = new Set(holders.map((variable) => variable.path.at(-1))).size === 1;
    return holder && isOneObject
      ? { module: holder.module, path: [...holder.path, ...path.slice(ownerPath.length)] }
      : undefined;
  }
}

function keyOf({ module, path }: Place): string {
  return [module, ...path].join('\0');
}

function symbolOf({ kind }: Declaration, { module, path }: Place, exportedAs: ReadonlyMap<string, string>): ApiSymbol {
  // With `export = cluster`, `cluster.isMaster` is a member of the module itself.
  const members = path.length > 1 && path[0] === exportedAs.get(module) ? path.slice(1) : path;
  return {
    language: 'javascript',
    module,
    ...(members.length > 0 && { name: members.join('.') }),
    ...(kind === 'constructor' && { kind: 'call' as const }),
  };
}

function toNotice(
  { source, line, kind }: Declaration,
  tag: NonNullable<Declaration['tag']>,
  symbol: ApiSymbol,
  localName: string | undefined,
): Notice | undefined {
  const name = lastNameOf(symbol);
  const ranges: LineRange[] = [
    [tag.line, Math.min(line, tag.line + LONGEST_CITED_TAG)],
    [line, line],
  ];
  if (!ranges.some(([first, last]) => hasWord(source.lines.slice(first - 1, last).join('\n'), name))) {
    // A constructor's own line has no name, so the line that opens its class is cited too.
    const opens = (text: string) => /\b(?:class|interface|var|const)\b/.test(text) && hasWord(text, name);
    const opening = source.lines.slice(0, line).findLastIndex(opens) + 1;
    if (opening === 0) return undefined;
    ranges.push([opening, opening]);
  }
  const apis = [{ symbol, localName, isType: kind === 'type' }];
  return { source, ranges: mergeRanges(ranges), read: [[tag.line, line]], quote: tag.text, apis, removed: false };
}
