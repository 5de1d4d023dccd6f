import { join, relative } from 'node:path';
import { lastNameOf } from '../../core/evidence/check.js';
import { h16 } from '../../core/hash.js';
import { Lines } from '../../core/lines.js';
import { remember } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { Span } from '../../core/text.js';
import { isInside, withSlashes } from '../../store/paths.js';
import type { CodeFile, CodeFiles } from '../code-files.js';
import type { Resolution } from '../resolution.js';
import type { TypedSpan, TypeNames } from '../resolver.js';
import { fieldOf, kindOf, lineOf, type Node, nearest, parseAs } from '../syntax.js';
import { pathOf } from './comparison.js';
import type { OpenMember } from './examiner.js';
import { basesOf, Module } from './module.js';
import type { AskTy, Document, Location } from './ty-server.js';

/** A class, where ty says that it is defined. */
interface Defined {
  key: string;
  document: Document;
  module: Module;
  node: Node;
}

/** So many files with classes stay parsed. */
const MOST_MODULES = 200;

/**
 * Judges members by the types that ty infers for what they are taken from. It asks one question at a time, because the
 * answers to questions that ty works on in parallel can differ from run to run.
 */
export class TypedMembers {
  readonly #ask: AskTy;
  readonly #root: string;
  readonly #files: CodeFiles;
  readonly #modules = new Map<string, Pick<Defined, 'document' | 'module'>>();
  readonly #owners = new Map<string, Promise<Defined[]>>();
  readonly #lineages = new Map<string, Promise<(Defined | undefined)[]>>();

  constructor(ask: AskTy, files: CodeFiles) {
    const answers = new WeakMap<Lines, Map<string, Promise<Location[]>>>();
    // Several rules may be about members of one name, and many classes have one base.
    this.#ask = (question, document, offset) => {
      const known = remember(answers, document.lines, () => new Map());
      return remember(known, `${question} ${offset}`, () => ask(question, document, offset));
    };
    this.#root = files.root;
    this.#files = files;
  }

  /** Undefined if the types do not settle it. */
  async judge(code: CodeFile, { offsets, symbols, judge }: OpenMember): Promise<Resolution | undefined> {
    // The other two refer to nodes of the modules, so all three are emptied together.
    if (this.#modules.size > MOST_MODULES)
      for (const known of [this.#modules, this.#owners, this.#lineages]) known.clear();
    const path = join(this.#root, code.path.replace(/\.ipynb$/i, '$&.py'));
    const document = { path, lines: code };
    const classesAt = async (question: Parameters<AskTy>[0], offset: number) =>
      (await this.#ask(question, document, offset)).map((place) => this.#classAt(place, question === 'definition'));
    const defining = await classesAt('definition', offsets.member);
    // A member that is gone has no definition, and one that is inherited says little about the receiver.
    const receivers = /\w/.test(code.text[offsets.receiver] ?? '')
      ? await classesAt('typeDefinition', offsets.receiver)
      : [];
    const isKnown = (types: (Defined | undefined)[]) => types.length > 0 && types.every(Boolean);
    const types = (isKnown(receivers) || defining.length === 0 ? receivers : defining).filter(
      (type) => type !== undefined,
    );
    const [name = ''] = symbols.map(lastNameOf);
    const isInWorkspace = (type: Defined | undefined) =>
      type !== undefined && isInside(this.#root, type.document.path) && !/site-packages/.test(type.document.path);
    const isOwn = (type: Defined | undefined) => isInWorkspace(type) && type?.module.membersOf(type.node, name).length;
    const hasOwnName = (type: Defined | undefined) =>
      type &&
      !isInWorkspace(type) &&
      (type.module.membersOf(type.node, name).length > 0 || !fieldOf(type.node, 'name')?.text().startsWith('_'));
    const lineages = await Promise.all(types.map((type) => this.#lineageOf(type)));
    const verdicts: (ApiSymbol | false | undefined)[] = [];
    for (const lineage of lineages) {
      // A class of the workspace that lacks the member may be a mixin, which gets it from the classes that it is mixed with.
      const mayGetIt = lineage.includes(undefined) || (isInWorkspace(lineage[0]) && !lineage.some(isOwn));
      let verdict: ApiSymbol | false | undefined = mayGetIt && defining.length === 0 ? undefined : false;
      for (const symbol of symbols) {
        const owners = await this.#ownersOf(symbol);
        const at = lineage.findIndex((type) => owners.some(({ key }) => key === type?.key));
        const isAbove = async (owner: Defined) =>
          (await this.#lineageOf(owner)).some((type) => type?.key === lineage[0]?.key);
        const isHidden = (type: Defined | undefined) => isOwn(type) || (symbol.exact && hasOwnName(type));
        if (at >= 0 && !lineage.slice(0, at).some(isHidden)) verdict = symbol;
        // A value of a type above the owner may still be one of the owner.
        else if (verdict === false && (await Promise.all(owners.map(isAbove))).includes(true)) verdict = undefined;
        else if (verdict === false && owners.length === 0 && defining.length === 0) verdict = undefined;
      }
      verdicts.push(verdict);
    }
    const found = verdicts.find(Boolean);
    if (found && verdicts.every(Boolean)) return judge(found);
    const isAnother = verdicts.length > 0 && verdicts.every((verdict) => verdict === false);
    return isAnother && (isKnown(receivers) || isKnown(defining)) ? judge(undefined) : undefined;
  }

  /** The classes that the name which ends that span may be an instance of. */
  async typeAt(code: CodeFile, span: Span): Promise<TypedSpan> {
    const document = { path: join(this.#root, code.path.replace(/\.ipynb$/i, '$&.py')), lines: code };
    const nameOf = (type: Defined | undefined) =>
      fieldOf(type?.node, 'name')?.text().replace('NoneType', 'None') ?? '?';
    const alternatives: TypeNames[] = [];
    for (const place of await this.#ask('typeDefinition', document, span.end - 1)) {
      const type = this.#classAt(place, false);
      alternatives.push(type ? (await this.#lineageOf(type)).map(nameOf) : ['?']);
    }
    return { ...span, alternatives };
  }

  /** The class that a symbol is a member of, found by asking about a file that only names it. */
  #ownersOf(symbol: ApiSymbol): Promise<Defined[]> {
    const owner = pathOf(symbol).slice(0, -1);
    return remember(this.#owners, owner.join('.'), async () => {
      const text = `from ${owner.slice(0, -1).join('.')} import ${owner.at(-1)} as owner\nowner`;
      const probe = { path: join(this.#root, `ruleseal_probe_${h16(text)}.py`), lines: new Lines(text) };
      return (await this.#ask('typeDefinition', probe, text.length - 1)).flatMap(
        (place) => this.#classAt(place, false) ?? [],
      );
    });
  }

  /** A class and all above it, nearest first. Undefined stands for a base that ty does not know. */
  #lineageOf(type: Defined): Promise<(Defined | undefined)[]> {
    return remember(this.#lineages, type.key, async () => {
      const lineage: (Defined | undefined)[] = [type];
      for (const one of lineage) {
        for (const base of one ? basesOf(one.node) : []) {
          const named = fieldOf(base, 'value') ?? base;
          if (!one || /\b(?:Generic|Protocol)$/.test(named.text())) continue;
          const places = await this.#ask('typeDefinition', one.document, named.range().end.index - 1);
          const found = places.length > 0 ? places.map((place) => this.#classAt(place, false)) : [undefined];
          lineage.push(...found.filter((next) => !lineage.some((known) => known?.key === next?.key)));
        }
      }
      return lineage;
    });
  }

  /** The class that is named at a place, or that stands `around` it. `Any` and `object` say nothing about a value. */
  #classAt({ path, line, column }: Location, around: boolean): Defined | undefined {
    const { document, module } = remember(this.#modules, path, () => {
      // ty knows the code of a notebook by the notebook's path with `.py` after it.
      const inTree = withSlashes(relative(this.#root, path)).replace(/(?<=\.ipynb)\.py$/i, '');
      const lines = this.#files.open(inTree) ?? new Lines('');
      return { document: { path, lines }, module: new Module(path, lines.text, parseAs('python', lines.text)) };
    });
    const name = /^\w*/.exec(document.lines.textOf(line).slice(column - 1))?.[0] ?? '';
    const spelled = module.occurrencesOf(name).find((one) => lineOf(one) === line);
    const node = spelled && (around ? nearest(spelled, /^class_definition$/) : spelled.parent());
    const says = node && kindOf(node) === 'class_definition' && !/^(?:Any|object|Unknown)$/.test(name);
    return says ? { key: `${path} ${node.id()}`, document, module, node } : undefined;
  }
}
