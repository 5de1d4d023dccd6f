import { lastNameOf } from '../../core/evidence/check.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { clip, oneLine, type Span } from '../../core/text.js';
import type { CodeFile } from '../code-files.js';
import { checkCall, confirmed, type Passed, type Resolution, refuted, strongest, wantsCall } from '../resolution.js';
import type { Api, Sighting } from '../resolver.js';
import { fieldOf, isField, kindOf, lastLineOf, lineOf, type Node, offsetOf, partsOf, spanOf } from '../syntax.js';
import { keywordOf, passedTo } from './calls.js';
import { compare, findSiblingPath, isMemberSymbol, pathOf } from './comparison.js';
import { classDefining, importAround, importedFrom, importItems, type Module, originAt } from './module.js';
import { readQuoted } from './quoted.js';
import type { PythonValue, PythonValues } from './values.js';

export const PYTHON_NAMES = 'python-names';
export const TY = 'ty';
const INIT = '__init__';

/** A member of something whose type the names do not show. A type checker may know it. */
export interface OpenMember {
  /** Those of the member's name, and of the last character of what it is taken from. */
  offsets: { member: number; receiver: number };
  symbols: Api;
  /** The verdict if ty finds that the member is that symbol's, or none's. */
  judge(symbol: ApiSymbol | undefined): Resolution;
}

export interface Examined extends Sighting {
  open?: OpenMember;
  /** The variables and attributes that it is taken from or is given. A type checker may know their types. */
  listGiven?(): Span[];
}

/** Decides what the names of one file are, by its imports, scopes, classes and annotations. */
export class Examiner {
  readonly #code: CodeFile;
  readonly #module: Module;
  readonly #values: PythonValues;

  constructor(code: CodeFile, module: Module, values: PythonValues) {
    this.#code = code;
    this.#module = module;
    this.#values = values;
  }

  examine(api: Api, name: string): Examined[] {
    const members = api.filter((symbol) => symbol.name !== undefined);
    const nodes = this.#module.occurrencesOf(name);
    // A module counts where it is imported. Only a file that never imports it has to reach it through its package.
    const reached = members.length === api.length || !nodes.some(importAround) ? api : members;
    const written = nodes.flatMap((node) => {
      const statement = importAround(node);
      if (statement) return this.#import(statement, node, api) ?? [];
      return this.#use(node, isField(node.parent(), 'attribute', node) ? reached : members) ?? [];
    });
    const quoted = this.#module
      .stringsWith(name)
      .flatMap(({ string, at }) => this.#quoted(string, at, name, api) ?? []);
    return [...written, ...quoted];
  }

  #use(node: Node, symbols: Api): Examined | undefined {
    const parent = node.parent();
    if (!parent || symbols.length === 0) return undefined;
    const isMember = isField(parent, 'attribute', node);
    const expression = isMember ? parent : node;
    const receiver = (isMember ? (fieldOf(parent, 'object')?.range().end.index ?? 0) : offsetOf(node) + 1) - 1;
    const place = this.#placeOf(offsetOf(node), node.text(), this.#code.positionOf(receiver).line, lineOf(node));
    const spelled = this.#code.text.slice(
      Math.max(offsetOf(expression), receiver - 200),
      offsetOf(node) + place.length,
    );
    const subject = `\`${clip(oneLine(spelled), 60)}\` on line ${place.line}`;
    const isKeyword = kindOf(parent) === 'keyword_argument' && isField(parent, 'name', node);
    if (isKeyword || (!isMember && kindOf(parent) !== 'call' && originAt(node))) {
      const resolution = this.#judgeDefinition(subject, node, isKeyword ? [] : symbols);
      return { role: 'use', ...place, isTheApi: isTrue(resolution), resolution };
    }

    const values = this.#values.expression(this.#module, expression);
    const passed = symbols.some(wantsCall) ? passedTo(expression) : undefined;
    const named = symbols.map((symbol) => ({
      symbol,
      resolution: this.#compareCallee(subject, expression, values, symbol),
      sibling: findSiblingPath(values, symbol),
    }));
    const same = named.filter(({ resolution }) => isTrue(resolution));
    if (same.length === 0 && symbols.every(({ name }) => name === undefined)) return undefined;
    const judged = (same.length > 0 ? same : named).map(({ symbol, resolution, sibling }) =>
      // Whatever it is taken from, a call that lacks the keyword is no use.
      isTrue(resolution) || sibling || (passed && symbol.keyword) ? judgeUse(resolution, passed, symbol) : resolution,
    );
    const isCopy = isMember
      ? /^(?:self|cls)\./.test(spelled) && symbols.every((symbol) => lastNameOf(symbol) !== node.text())
      : this.#module.originsAt(node, node.text())[0]?.origins.every(({ kind }) => kind !== 'import');
    const keyword = passed?.written.find((one) => symbols.some((symbol) => symbol.keyword === (keywordOf(one) ?? '')));

    const sighting: Examined = {
      role: isCopy && !symbols.some(wantsCall) ? 'copy' : 'use',
      ...place,
      ...(keyword && { last: lineOf(keyword) }),
      isTheApi: same.length > 0,
      // Code that writes out another module's name has chosen that one, and often it is the new home.
      isPlausible: named.some(({ sibling }) => sibling && !spelled.endsWith(sibling.slice(-2).join('.'))),
      isElsewhere: same.length === 0 && isElsewhere(values, symbols),
      resolution: strongest(judged) as Resolution,
      ...this.#passedOnBy(expression, symbols),
      listGiven: () => listGiven(expression),
    };
    const members = symbols.filter((symbol) => isMemberSymbol(symbol) && lastNameOf(symbol) === node.text());
    if (!isMember || sighting.isTheApi || sighting.resolution.verdict !== 'UNDECIDABLE' || members.length === 0)
      return sighting;
    const judge = (symbol: ApiSymbol | undefined) =>
      symbol
        ? judgeUse(confirmed(`By ${TY}, ${subject} resolves to ${pathOf(symbol).join('.')}.`), passed, symbol)
        : refuted(`By ${TY}, ${subject} belongs to another type.`);
    return { wants: TY, ...sighting, open: { offsets: { member: offsetOf(node), receiver }, symbols: members, judge } };
  }

  /** A class is called also through a subclass that inherits its `__init__`, and through that method itself. */
  #compareCallee(subject: string, expression: Node, values: PythonValue[], symbol: ApiSymbol): Resolution {
    const direct = compare(subject, values, symbol);
    if (isTrue(direct) || !wantsCall(symbol)) return direct;
    const isInit = fieldOf(expression, 'attribute')?.text() === INIT;
    const inits = isInit ? values : this.#values.expression(this.#module, expression, [INIT]);
    const inherited = compare(subject, inits, { ...symbol, module: pathOf(symbol).join('.'), name: INIT });
    return isTrue(inherited) ? inherited : direct;
  }

  /** A class's member that overrides the API is affected as its callers are, unless the rule is about some calls only. */
  #judgeDefinition(subject: string, node: Node, symbols: Api): Resolution {
    const affected = symbols.filter((one) => one.kind === 'override' || (isMemberSymbol(one) && !wantsCall(one)));
    const type = affected.length > 0 ? classDefining(node) : undefined;
    const overridden = type ? this.#values.overridden(this.#module, type, node.text()) : [];
    const overrides =
      overridden.length > 0 ? affected.map((one) => compare(`What ${subject} overrides`, overridden, one)) : [];
    return strongest(overrides) ?? refuted(`${subject} is being defined, not used.`);
  }

  /** The name that an assignment or a subclass gives to the API. Other files matter only if the rule is about calls. */
  #passedOnBy(expression: Node, symbols: Api): Pick<Examined, 'binds' | 'exports'> {
    const holder = expression.parent();
    const isAboutCalls = symbols.some(wantsCall);
    const subclass = isAboutCalls && holder && isField(holder.parent(), 'superclasses', holder) && holder.parent();
    if (subclass && this.#module.membersOf(subclass, INIT).length > 0) return { binds: INIT };
    const target = subclass
      ? fieldOf(subclass, 'name')
      : kindOf(holder) === 'assignment'
        ? fieldOf(holder, 'left')
        : undefined;
    if (!target || kindOf(target) !== 'identifier') return {};
    const name = target.text();
    return { binds: name, exports: isAboutCalls ? { name, word: name } : undefined };
  }

  #quoted(string: Node, at: number, name: string, api: Api): Examined | undefined {
    const quoted = readQuoted(string, at + name.length);
    const isLoad = quoted?.kind === 'load';
    const symbols = api.filter((symbol) => (symbol.name === undefined ? isLoad || quoted?.kind === 'patch' : true));
    if (!quoted || symbols.length === 0) return undefined;
    const { line } = this.#code.positionOf(at);
    const values =
      quoted.kind === 'member'
        ? this.#values.expression(this.#module, quoted.owner, [name])
        : quoted.kind === 'type'
          ? this.#values.dotted(this.#module, string, quoted.path)
          : this.#values.imported(this.#module, quoted.path);
    const passed = quoted.kind === 'member' ? passedTo(quoted.call) : undefined;
    const named = symbols.map((symbol) => ({
      symbol,
      resolution: compare(`"${name}" on line ${line}`, values, symbol),
    }));
    return {
      role: isLoad ? 'load' : 'use',
      ...this.#placeOf(at, name, line, line),
      isTheApi: named.some(({ resolution }) => isTrue(resolution)),
      resolution: strongest(named.map(({ symbol, resolution }) => judgeUse(resolution, passed, symbol))) as Resolution,
    };
  }

  #import(statement: Node, node: Node, symbols: Api): Examined | undefined {
    const dotted = node.parent();
    if (kindOf(dotted) !== 'dotted_name') return undefined;
    const item = importItems(statement).find(({ named }) => named.id() === dotted?.id());
    const after = partsOf(dotted).filter((part) => offsetOf(part) > offsetOf(node)).length;
    const whole = item?.path ?? importedFrom(statement);
    const path = whole.slice(0, whole.length - after);
    const subject = `The import of ${whole.join('.')} on line ${lineOf(node)}`;
    const imported = () => this.#values.imported(this.#module, path);
    const named = symbols.map((symbol) => {
      if (symbol.name !== undefined) return compare(subject, imported(), symbol);
      // Importing a module of the workspace is no import of what that module imports.
      const values =
        this.#values.packages.has(path[0] ?? '') || !this.#values.isOwn(this.#module, path) ? imported() : [];
      return values.length > 0 && path[0] !== ''
        ? compare(subject, values, symbol)
        : refuted(`${subject} loads the code's own module.`);
    });
    const same = symbols.filter((_, index) => named[index]?.verdict === 'TRUE_POSITIVE');
    const akin =
      same.length > 0 ? same : symbols.filter((one) => one.name !== undefined && findSiblingPath(imported(), one));
    const isCallOnly = akin.length > 0 && akin.every((symbol) => wantsCall(symbol) || symbol.kind === 'override');
    const isModule = symbols.every(({ name }) => name === undefined);
    const bound = after === 0 && !isModule && item?.boundPath === item?.path ? item?.bound?.text() : undefined;
    return {
      role: isModule ? 'load' : 'import',
      ...this.#placeOf(offsetOf(node), node.text(), lineOf(statement), lastLineOf(statement)),
      isTheApi: same.length > 0,
      isPlausible: akin.length > same.length,
      resolution: isCallOnly
        ? refuted(`${subject} is no call.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT')
        : (strongest(named) as Resolution),
      binds: bound,
      exports: bound === undefined ? undefined : { name: bound, word: bound },
    };
  }

  #placeOf(offset: number, name: string, first: number, last: number) {
    return { by: PYTHON_NAMES, ...this.#code.positionOf(offset), length: name.length, first, last };
  }
}

/** The verdict on a name that is the symbol, or may be, by the way in which it is used. `named` is that on the name alone. */
function judgeUse(named: Resolution, passed: Passed | undefined, symbol: ApiSymbol): Resolution {
  if (named.verdict === 'FALSE_POSITIVE') return named;
  const said = named.reason.slice(0, -1);
  const used =
    symbol.kind === 'override'
      ? refuted(`${said}, and overrides nothing.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT')
      : checkCall(said, passed, symbol);
  return isTrue(named) || used.verdict === 'FALSE_POSITIVE' ? used : named;
}

/** A package often offers a name of one of its modules too, so only a module on another branch is likely a namesake's. */
function isElsewhere(values: readonly PythonValue[], symbols: readonly ApiSymbol[]): boolean {
  const branches = symbols.flatMap((symbol) => {
    const sibling = findSiblingPath(values, { ...symbol, exact: undefined });
    if (!sibling) return [];
    const tail = isMemberSymbol(symbol) ? -2 : -1;
    const [taken, wanted] = [sibling.slice(0, tail), pathOf(symbol).slice(0, tail)];
    return taken.some((part, index) => index < wanted.length && part !== wanted[index]);
  });
  return branches.length > 0 && branches.every(Boolean);
}

function listGiven(use: Node): Span[] {
  const passed = (passedTo(use)?.written ?? []).map((one) => (keywordOf(one) ? fieldOf(one, 'value') : one));
  return [fieldOf(use, 'object'), ...passed].flatMap((node) =>
    node && /^(?:identifier|attribute)$/.test(kindOf(node)) ? spanOf(node) : [],
  );
}

function isTrue({ verdict }: Resolution): boolean {
  return verdict === 'TRUE_POSITIVE';
}
