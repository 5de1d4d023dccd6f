import { posix } from 'node:path';
import * as ts from 'typescript/ast';
import type { LineRange } from '../../core/evidence/citation.js';
import { once, remember } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { clip, oneLine } from '../../core/text.js';
import type { CodeFile } from '../code-files.js';
import { confirmed, type Resolution, refuted, strongest, unresolved, wantsCall } from '../resolution.js';
import type { Api, Sighting, Workspace } from '../resolver.js';
import { isUnknownType } from './api-types.js';
import { listArgumentTypes } from './argument-types.js';
import { mayMatter } from './candidates.js';
import { Forms } from './forms.js';
import { identify, type Libraries, type Site } from './identity.js';
import { GLOBAL, isModuleOf, membersOf, packageOf } from './modules.js';
import { callOf, parametersOf, textOf } from './nodes.js';
import type { Reach } from './reach.js';
import { heritageOf, isBinding, passedOnAs, type Reference, referencesAt } from './references.js';
import { filledTagsIn, namesIn, specifiersIn } from './script.js';
import { TypedReference } from './typed-references.js';
import type { ScriptValues } from './values.js';

export const TYPESCRIPT = 'typescript';
/** Stands for the strings that name modules, among the names that are looked for. */
export const SPECIFIERS = '<import>';
/** Stands for the content of elements, which is their prop `children` without that name. */
export const CONTENT = '</';

export interface Surroundings extends Libraries {
  values: ScriptValues;
  faultyLines: LineRange | undefined;
  wantsOnlyUses: boolean | undefined;
  wantsTypes: Workspace['wantsTypes'];
  /** Only where it matters which names are stray. */
  reach: Reach | undefined;
}

interface PlacedSite extends Site {
  place: Omit<Sighting, 'role' | 'isTheApi' | 'resolution'>;
  /** How a verdict's reason begins. */
  subject: string;
}

/** Decides what the names of one file are: by their types where those tell, and else by their imports. */
export class Examiner {
  readonly #code: CodeFile;
  readonly #file: ts.SourceFile;
  readonly #around: Surroundings;
  readonly #forms: Forms;
  /** Rules that share a name share what is known of its references. */
  readonly #references = new Map<string, PlacedSite[]>();

  constructor(code: CodeFile, file: ts.SourceFile, around: Surroundings) {
    this.#code = code;
    this.#file = file;
    this.#around = around;
    this.#forms = new Forms(around.types, around.values);
  }

  examine(api: Api, name: string): Sighting[] {
    if (name === SPECIFIERS)
      return specifiersIn(this.#file).flatMap((literal) =>
        this.#import(
          literal,
          api.filter((symbol) => symbol.name === undefined),
        ),
      );
    const symbols = api.filter((symbol) => symbol.name !== undefined);
    // Thousands of rules may share a member's name. `check` takes a name that is not listed for no use, and content
    // spells no name at all, so these refutations need not be kept.
    const { wantsOnlyUses, faultyLines } = this.#around;
    const isBrief =
      name === CONTENT || (wantsOnlyUses && !faultyLines && symbols.every((one) => membersOf(one).length > 1));
    return this.#referencesTo(name).flatMap((site) => {
      const examined = this.#reference(site, symbols, isBrief && site.place.first === site.place.line);
      return examined ? this.#withOptions(examined, site.reference, symbols) : [];
    });
  }

  #referencesTo(name: string): PlacedSite[] {
    return remember(this.#references, name, () => {
      const references =
        name === CONTENT
          ? filledTagsIn(this.#file).map(
              (tag): Reference => ({ kind: 'key', name: tag, whole: tag, holder: tag.attributes }),
            )
          : namesIn(this.#file, name).flatMap(referencesAt);
      // Finding what a variable is costs the checker less than being asked does.
      const variables = references.map((one) =>
        one.kind === 'member' ? one.object : one.kind === 'variable' && one.name,
      );
      this.#around.types.askForSymbols(variables.flatMap((node) => (node && ts.isIdentifier(node) ? node : [])));
      return references.map((reference) => this.#toSite(reference));
    });
  }

  #toSite(reference: Reference): PlacedSite {
    const { types, values } = this.#around;
    const { name, whole } = reference;
    const isAccess = reference.kind === 'member' && !reference.isMention;
    const place = this.#placeOf(name, isAccess ? reference.object.end - 1 : name.end - 1);
    const text = isAccess
      ? this.#code.text.slice(Math.max(whole.getStart(), whole.end - 200), whole.end)
      : name.getText();
    return {
      reference,
      typed: new TypedReference(types, reference),
      follow: once(() => values.reference(reference)),
      place,
      subject: `\`${clip(oneLine(text), 60)}\` on line ${place.line}`,
    };
  }

  /** A hit on an option is about the call that is given it, also if the option stands on another line. */
  #withOptions(examined: Sighting, reference: Reference, symbols: Api): Sighting[] {
    const keywords = symbols.flatMap(({ keyword }) => keyword ?? []);
    const isOpen = keywords.length > 0 && examined.resolution.verdict !== 'FALSE_POSITIVE' && !isBinding(reference);
    const call = isOpen ? callOf(reference.whole) : undefined;
    if (!call) return [examined];
    const keys = keywords.flatMap((keyword) => {
      const { keys, hasMore } = this.#forms.readArguments(call, keyword);
      if (keys.length > 0 || !hasMore || examined.resolution.verdict === 'TRUE_POSITIVE') return keys;
      return this.#referencesTo(keyword).flatMap(({ reference: { kind, name } }) =>
        kind === 'key' || kind === 'member' ? name : [],
      );
    });
    const places = keys
      .filter((key) => key.getSourceFile() === this.#file)
      .map((key) => ({ key, place: this.#placeOf(key, key.getStart()) }));
    const isWithin = ({ key }: { key: ts.Node }) =>
      call.passed?.some(({ pos, end }) => pos <= key.pos && key.end <= end);
    const { isTheApi, resolution } = examined;
    return [
      { ...examined, last: Math.max(examined.last, ...places.filter(isWithin).map(({ place }) => place.line)) },
      ...places
        .filter((one) => !isWithin(one) && one.place.line !== examined.line)
        .map(({ place }): Sighting => ({ ...place, role: 'copy', isTheApi, resolution })),
    ];
  }

  /** Where the parser lost its way, a use may look like anything else. */
  #doubted(resolution: Resolution, { reference: { whole }, place: { line }, follow }: PlacedSite): Resolution {
    const [first = 0, last = 0] = this.#around.faultyLines ?? [];
    if (resolution.verdict !== 'FALSE_POSITIVE' || line < first || last < line) return resolution;
    const isOtherApi = ts.isPropertyAccessExpression(whole) && follow().some(({ kind }) => kind === 'api');
    return isOtherApi ? resolution : unresolved(`Line ${line} stands in code that could not be parsed.`);
  }

  #reference(site: PlacedSite, symbols: Api, omitsOthers: boolean | undefined): Sighting | undefined {
    const { targets, wantsOnlyUses } = this.#around;
    const { reference, place, subject } = site;
    const fitting = symbols.filter((symbol) => fits(reference, symbol));
    const noUse = (why: string): Sighting => ({
      role: 'use',
      ...place,
      isTheApi: false,
      resolution: this.#doubted(refuted(`${subject} ${why}.`), site),
    });
    if (fitting.length === 0)
      return noUse(symbols[0]?.kind === 'override' ? 'overrides nothing' : 'is being defined, not used');
    if (wantsOnlyUses && !mayMatter(reference, fitting, targets))
      return noUse('is not called in the way that is retired');
    const judged = fitting.map((symbol) => this.#judge(site, symbol));
    const resolution = strongest(
      judged
        .map((one) => one.resolution)
        .sort(
          (a, b) =>
            Number(!a.false_positive_class?.startsWith('RIGHT')) - Number(!b.false_positive_class?.startsWith('RIGHT')),
        ),
    );
    if (!resolution) return undefined;
    const isTheApi = judged.some((one) => one.isTheApi);
    if (omitsOthers && !isTheApi && resolution.verdict === 'FALSE_POSITIVE') return undefined;
    const isUse = resolution.verdict === 'TRUE_POSITIVE';
    const isTyped = resolution.verdict !== 'FALSE_POSITIVE' && fitting.some((one) => this.#around.wantsTypes?.(one));
    const { binds, exports } = isTheApi ? passedOnAs(reference) : {};
    return {
      role: this.#roleOf(reference, fitting),
      ...place,
      isTheApi,
      isStray: resolution.verdict === 'UNDECIDABLE' && !isTheApi && this.#isStray(site, fitting),
      resolution: this.#doubted(resolution, site),
      overload:
        isUse && fitting.some((one) => targets.of(one).isOverloaded()) ? this.#overloadAt(reference) : undefined,
      types: isTyped ? listArgumentTypes(reference.whole, this.#around.types) : undefined,
      binds,
      exports:
        exports === undefined
          ? undefined
          : { name: exports, word: exports === 'default' ? importedAs(this.#code.path) : exports },
    };
  }

  /** A member without a type, in a file that does not name the package: it belongs to another package, or is out of reach. */
  #isStray({ typed, follow }: PlacedSite, symbols: Api): boolean {
    const { reach, targets } = this.#around;
    const isBare = (symbol: ApiSymbol) =>
      symbol.module !== GLOBAL && membersOf(symbol).length > 1 && typed.match(targets.of(symbol)) !== 'akin';
    if (!reach || reach.namesPackage(this.#code.text) || !symbols.every(isBare)) return false;
    const values = follow();
    const homes = values.flatMap((value) => (value.kind === 'api' ? (value.path[0] ?? []) : []));
    if (symbols.some(({ module }) => homes.includes(packageOf(module)))) return false;
    return (homes.length > 0 && homes.length === values.length) || !reach.isTied(this.#code.path);
  }

  /** With an argument of unknown type, the checker just takes the first overload. */
  #overloadAt({ whole }: Reference): string[] | undefined {
    const { node, passed = [] } = callOf(whole) ?? {};
    const { types } = this.#around;
    if (!node || passed.some((one) => isUnknownType(types.typeAt(one)))) return undefined;
    const chosen = types.overloadAt(node);
    return chosen && parametersOf(chosen.resolve());
  }

  #roleOf({ kind, name, whole }: Reference, symbols: Api): Sighting['role'] {
    const { values } = this.#around;
    if (kind === 'specifier' || (kind === 'destructured' && values.isImport(whole))) return 'import';
    // Where only some calls count, the copy itself is harmless and its call is the use.
    return kind === 'variable' &&
      !symbols.some((symbol) => wantsCall(symbol) || symbol.parameters) &&
      !values.isImported(name)
      ? 'copy'
      : 'use';
  }

  #judge(site: PlacedSite, symbol: ApiSymbol): Pick<Sighting, 'isTheApi' | 'resolution'> {
    const { subject, reference } = site;
    const identity = identify(site, symbol, this.#around);
    if (identity.is === 'same') {
      const resolved = `${subject} resolves to ${identity.api}`;
      return { isTheApi: true, resolution: this.#forms.check(resolved, reference, symbol, identity.target) };
    }
    const resolution =
      identity.is === 'other'
        ? refuted(`${subject} is not ${identity.api}: ${identity.why}.`)
        : unresolved(`${subject} cannot be resolved: ${identity.why}.`);
    return { isTheApi: false, resolution };
  }

  #import(literal: ts.Node, symbols: Api): Sighting | [] {
    const isTheApi = this.#around.values
      .module(literal)
      .some((value) => value.kind === 'api' && symbols.some((symbol) => isModuleOf(symbol, value.path)));
    const place = this.#placeOf(literal, literal.parent.getStart());
    const resolution = confirmed(`The code on line ${place.line} loads "${textOf(literal)}".`);
    return isTheApi ? { ...place, role: 'load', isTheApi, resolution } : [];
  }

  /** `from` is where the expression begins that a hit may start on. */
  #placeOf(name: ts.Node, from: number) {
    const quotes = ts.isStringLiteralLikeNode(name) ? 1 : 0;
    const end = ts.isJsxOpeningElement(name) ? name.tagName.end : name.end - quotes;
    const start = name.getStart() + quotes;
    const position = this.#code.positionOf(start);
    const first = Math.min(position.line, this.#code.positionOf(from).line);
    return {
      length: end - start,
      ...position,
      first,
      last: position.line,
      by: TYPESCRIPT,
    };
  }
}

/** A key can only be a member, and a definition only an override of one. */
function fits(reference: Reference, symbol: ApiSymbol): boolean {
  const isMember = membersOf(symbol).length > 1;
  if (reference.kind === 'definition')
    return (
      (symbol.kind === 'override' || (isMember && symbol.keyword === undefined)) && heritageOf(reference).length > 0
    );
  return symbol.kind !== 'override' && (reference.kind !== 'key' || isMember);
}

/** The word by which other files name a module. */
function importedAs(path: string): string {
  return posix.basename(path.replace(/(?:\/index)?\.\w+$/, ''));
}
