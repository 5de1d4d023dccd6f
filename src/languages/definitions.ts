import { groupBy } from '../core/maps.js';
import { escapeRegex, hasWord } from '../core/text.js';
import { fieldOf, isField, kindOf, type Node, nearest, offsetOf, partsOf, spelled } from './syntax.js';

// A source may call a change a rename although the library's two names do different things. Where the library defines
// both, its code decides. The grammars of Python and of TypeScript name these parts alike, so one reader serves both.

/** One statement of a library that gives a name its value. */
export interface Definition {
  path: string;
  /** For a member: the offset of its class, which may be a subclass of its owner. */
  within: number | undefined;
  name: string;
  /** A function, a class, or the expression that is assigned. */
  node: Node;
}

/**
 * `same`: one object. A `twin` is another object that does the same, as a wrapper or an empty subclass does. A `near twin`
 * does the same only where it is called, since it is a class or drops further arguments.
 */
export type Likeness = 'same' | 'twin' | 'near twin' | 'unlike';
const BEST_FIRST: Likeness[] = ['same', 'twin', 'near twin', 'unlike'];

const FUNCTION = /^(?:(?:generator_)?function(?:_de\w+|_expression)?|arrow_function|method_definition|lambda)$/;
const CLASS = /^(?:abstract_)?class(?:_de\w+)?$/;
const ASSIGNS = /^(?:assignment(?:_expression)?|variable_declarator|enum_assignment|pair|public_field_definition)$/;
const MAKES = /^(?:constructor|__init__)$/;
const ONLY_LABELS = /^@(?:\w+\.)*(?:\w+method|set_module|wraps|final|override|\w*doc\w*)\b/;
const WARNS = /warn|deprecat/i;

const squeeze = (text = '') => text.replace(/\s+|;\s*$/g, '').replace(/,(?=[)\]}])/g, '');
const lastName = (path: string) => /[\w$]+(?=\)?$)/.exec(path)?.[0];

/** The definitions of a module's name in one file, or with `owner` those of a member of that class. */
export function findDefinitions(path: string, root: Node, kinds: string[], name: string, owner?: string): Definition[] {
  return spelled(root, name, kinds).flatMap((written) => {
    const isMember = /^(?:member_expression|attribute)$/.test(kindOf(written.parent()));
    const target = (isMember && written.parent()) || written;
    const holder = target.parent();
    const isTarget = ['name', 'left', 'key'].some((field) => isField(holder, field, target));
    const isListed = kindOf(holder) === 'enum_body';
    if (!holder || !(isTarget || isListed) || lastName(target.text()) !== name) return [];
    const outer = holder.ancestors().at(-2) ?? holder;
    const top = outer.text().slice(0, 300);
    const isExport = /^(?:module\.)?exports\b/.test(top);
    const isOfModule = !nearest(holder, CLASS) && !isListed && (!(isMember || kindOf(holder) === 'pair') || isExport);
    if (owner === undefined ? !isOfModule : !hasWord(top.split(/[{\n](?<!@.*\n)/, 1)[0] ?? '', owner)) return [];
    const method = nearest(holder, FUNCTION);
    const isOfInstance = /^(?:self|this)\./.test(target.text()) && MAKES.test(fieldOf(method, 'name')?.text() ?? '');
    if (method && !isOfInstance) return [];
    let node: Node | undefined = isListed ? written : holder;
    while (node && ASSIGNS.test(kindOf(node))) node = fieldOf(node, 'right') ?? fieldOf(node, 'value');
    if (!node || (node === holder && !FUNCTION.test(kindOf(node)) && !CLASS.test(kindOf(node)))) return [];
    if (listModifiers(node).some((one) => /^set$|\.(?:setter|deleter)$/.test(one))) return [];
    // Compilers write `exports.name = void 0` and `exports.name = name` beside the real definition.
    if (node.text() === 'void 0' || (isPath(node) && lastName(node.text()) === name)) return [];
    return { path, within: owner && nearest(holder, CLASS) ? offsetOf(outer) : undefined, name, node };
  });
}

/**
 * Each class that defines the old name must agree. A package may hold several builds, and one that can be read is enough.
 * Undefined if it shows only one of the names.
 */
export function compareDefinitions(olds: readonly Definition[], nexts: readonly Definition[]): Likeness | undefined {
  const compareInClass = (own: readonly Definition[]) => {
    const beside = nexts.filter(({ path, within }) => path === own[0]?.path && within === own[0].within);
    const found = own.flatMap((old) =>
      (beside.length > 0 ? beside : nexts).flatMap((next) => [compare(old, next), compare(next, old)]),
    );
    return BEST_FIRST.find((one) => found.includes(one));
  };
  const byFile = Array.from(groupBy(olds, ({ path }) => path).values(), (inFile) => {
    const found = Array.from(groupBy(inFile, ({ within }) => within).values(), compareInClass);
    return BEST_FIRST.findLast((one) => found.includes(one));
  });
  return BEST_FIRST.find((one) => byFile.includes(one));
}

function compare({ path, node }: Definition, other: Definition): Likeness {
  const isOne = path === other.path && offsetOf(node) === offsetOf(other.node);
  if (path === other.path && readsRebound(node, other.node)) return 'unlike';
  if (isOne || (isPath(node) && lastName(node.text()) === other.name)) return 'same';
  if (CLASS.test(kindOf(node)))
    return isEmptySubclass(node, other.name) || isCopy(node, other.node) ? 'near twin' : 'unlike';
  if (FUNCTION.test(kindOf(node))) {
    if (!isWrapper(node, other) && !isCopy(node, other.node)) return 'unlike';
    // Code only ever sees the value of a property.
    if (isGetter(node)) return 'same';
    const takesAll = listParameters(node).some(({ name }) => /^[.*]/.test(name)) || /\barguments\b/.test(node.text());
    const dropsSome = !takesAll && listParameters(other.node).length > listParameters(node).length;
    return dropsSome && kindOf(node) !== 'function_definition' ? 'near twin' : 'twin';
  }
  const text = squeeze(node.text());
  // Two equal calls or lists are still two objects.
  if (text === squeeze(other.node.text()) && !/^[^'"]*[([{]/.test(text)) return 'same';
  const isDeprecating = WARNS.test(fieldOf(node, 'function')?.text() ?? '');
  const given = partsOf(fieldOf(node, 'arguments')).some((one) => isPath(one) && lastName(one.text()) === other.name);
  return isDeprecating && given ? (CLASS.test(kindOf(other.node)) ? 'near twin' : 'twin') : 'unlike';
}

/** An alias, a default and a base class take a name's value of that moment, and it may have another at the other definition. */
function readsRebound(node: Node, other: Node): boolean {
  const read = FUNCTION.test(kindOf(node))
    ? listParameters(node).map(({ fallback }) => fallback)
    : CLASS.test(kindOf(node))
      ? listBases(node)
      : [node.text()];
  const [first = 0, last = 0] = [node, other].map(offsetOf).sort((a, b) => a - b);
  return [...new Set(read.join(' ').match(/[A-Za-z_$][\w$]*/g))].some((name) => {
    const places = findDefinitions('', node.ancestors().at(-1) ?? node, ['identifier'], name).map((one) =>
      offsetOf(one.node),
    );
    return places.some((at) => at < first) && places.some((at) => first < at && at <= last);
  });
}

function isGetter(node: Node): boolean {
  return listModifiers(node).some((one) => /^(?:get|@property)$/.test(one));
}

function isPath(node: Node): boolean {
  return /^(?:identifier|member_expression|attribute)$/.test(kindOf(node));
}

function listParameters(node: Node): { name: string; fallback: string | undefined }[] {
  const written = fieldOf(node, 'parameter') ? [fieldOf(node, 'parameter')] : partsOf(fieldOf(node, 'parameters'));
  return written
    .map((one) => ({
      name: /^[^:=?]*/.exec(squeeze(one?.text()))?.[0] ?? '',
      fallback: fieldOf(one, 'value') && squeeze(fieldOf(one, 'value')?.text()),
    }))
    .filter(({ name }) => !/^(?:self|cls|this|\/)$/.test(name));
}

/** What stands before a definition and changes what it gives: `async`, `get`, and each decorator that does more than warn or label. */
function listModifiers(node: Node): string[] {
  const words = node.children().flatMap((one) => (/^(?:async|get|set|\*)$/.test(kindOf(one)) ? kindOf(one) : []));
  const decorators = kindOf(node.parent()) === 'decorated_definition' ? partsOf(node.parent()).slice(0, -1) : [];
  const others = decorators
    .map((one) => squeeze(one.text()))
    .filter((one) => !WARNS.test(one) && !ONLY_LABELS.test(one));
  return [...words, ...others];
}

/** The statements of a body, without those that only document it, import, or warn. */
function listWork(node: Node): Node[] {
  const body = fieldOf(node, 'body');
  const statements = /block$|_body$/.test(kindOf(body)) ? partsOf(body) : body ? [body] : [];
  const setsNothing = (text: string) =>
    !/\b(?:return|throw|raise)\b/.test(text.replace(/(['"`]).*?\1/g, '')) &&
    !listParameters(node).some(({ name }) =>
      new RegExp(String.raw`(?<![\w$])${escapeRegex(name)}\S*\s+\S?=\s`).test(text),
    );
  return statements.filter((one) => {
    const [kind, inner] = [kindOf(one), partsOf(one)[0]];
    if (kind === 'if_statement') return !(WARNS.test(one.text()) && setsNothing(one.text()));
    if (kind !== 'expression_statement') return !/^(?:import_|pass_)/.test(kind);
    const isMessage = kindOf(inner) === 'string' || /^(?:msg|message) *=/.test(one.text());
    // A function named `warning` may be the very one that is wrapped, and then it comes last.
    const isWarning = /^call/.test(kindOf(inner)) && WARNS.test(one.text()) && one !== statements.at(-1);
    return !isMessage && !isWarning;
  });
}

function isCopy(node: Node, other: Node): boolean {
  const describe = (one: Node) =>
    JSON.stringify([
      CLASS.test(kindOf(one)) ? listBases(one) : FUNCTION.test(kindOf(one)) && listParameters(one),
      listModifiers(one),
      listWork(one).map((statement) => squeeze(statement.text()).replace(/^return/, '')),
    ]);
  return describe(node) === describe(other);
}

function listBases(type: Node): string[] {
  const heritage = fieldOf(type, 'superclasses') ?? partsOf(type).find((one) => kindOf(one) === 'class_heritage');
  return partsOf(heritage).map((one) => lastName(one.text().replace(/[<[].*/s, '')) ?? '');
}

/** Each of its members only hands on to the base class. A declaration file shows no more than their names. */
function isEmptySubclass(type: Node, base: string): boolean {
  const handsOn = (member: Node) => {
    const method = fieldOf(member, 'definition') ?? member;
    if (!FUNCTION.test(kindOf(method))) return /^constructor\b/.test(member.text());
    const callee = findCalleeInPlace(method);
    return /^super\b/.test(callee ?? '') && listParameters(method).every(({ fallback }) => fallback === undefined);
  };
  return listBases(type).join() === base && listModifiers(type).length === 0 && listWork(type).every(handsOn);
}

/** What a function calls with its own arguments, each in its place, if it does nothing else. */
function findCalleeInPlace(node: Node): string | undefined {
  const [only, second] = listWork(node);
  let call = only;
  while (/^(?:(?:return|expression)_statement|await(?:_expression)?)$/.test(kindOf(call))) [call] = partsOf(call);
  if (second || !/^(?:call|call_expression|new_expression)$/.test(kindOf(call))) return undefined;
  const written = squeeze((fieldOf(call, 'function') ?? fieldOf(call, 'constructor'))?.text());
  const [, callee = '', how] = /^(.*?)(?:\.(apply|call))?$/.exec(written) ?? [];
  const passed = partsOf(fieldOf(call, 'arguments'))
    .slice(how ? 1 : 0)
    .map((one) => squeeze(one.text()).replace(/^([\w$]+)=\1$/, '$1'))
    .map((one) => (how === 'apply' ? `...${one}` : one));
  const own = listParameters(node).flatMap(({ name }) => (name === '*' ? [] : name));
  return [own.join(), '...arguments'].includes(passed.filter((one) => one !== 'self').join()) ? callee : undefined;
}

function isWrapper(node: Node, target: Definition): boolean {
  const [modifiers, [only, second]] = [listModifiers(node), listWork(node)];
  const work = squeeze(only?.text());
  if (isGetter(node))
    return !second && new RegExp(String.raw`^return(?:self|this)\.${escapeRegex(target.name)}$`).test(work);
  // An import may have given the new name an underscore, to tell it from the old one.
  if (lastName(findCalleeInPlace(node) ?? '')?.replace(/^_+/, '') !== target.name.replace(/^_+/, '')) return false;
  if (!FUNCTION.test(kindOf(target.node))) return modifiers.length === 0;
  const [own, theirs] = [listParameters(node), listParameters(target.node)];
  const byKeyword = own.findIndex(({ name }) => name.startsWith('*'));
  const meansTheSame = own.every(({ name, fallback }, index) => {
    const isByName = byKeyword >= 0 && index > byKeyword;
    const other = isByName ? theirs.find((one) => one.name === name) : theirs[index];
    const isMoved = !isByName && work.includes(`${name}=${name}`) && other?.name !== name;
    return !isMoved && (fallback === undefined || fallback === other?.fallback);
  });
  const dropsResult =
    kindOf(only) === 'expression_statement' &&
    listWork(target.node).some(
      (one) => !/_statement$|declaration$/.test(kindOf(one)) || /\b(?:return|yield) +[^\s;]/.test(one.text()),
    );
  const isAwaited = modifiers.length === 0 || (modifiers.join() === 'async' && /^(?:return)?await/.test(work));
  return (
    meansTheSame && !dropsResult && isAwaited && modifiers.every((one) => listModifiers(target.node).includes(one))
  );
}
