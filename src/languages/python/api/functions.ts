import { fieldOf, kindOf, type Node, partsOf } from '../../syntax.js';
import { argumentAt, argumentsOf, calleeNameOf, keywordOf } from '../calls.js';
import type { Module } from '../module.js';
import type { Binding, Decorator, FunctionBinding, Signature, Warning } from './bindings.js';
import { followVariable, readInnerReference, readReference, readString } from './literals.js';

/** A function or a decorator whose name says that what it is used in is deprecated, and not one of its arguments. */
const DEPRECATES = /^_*(?:(?:warn|emit|issue)_deprecat(?:ed|ion)(?:_warning)?|deprecated?|deprecation_warn(?:ing)?)$/i;
const MAY_WARN = /warn|deprecat/i;
const LONGEST_WRAPPER = 6;

export function readFunction(module: Module, node: Node, decorators: readonly Node[], isInClass: boolean): Binding {
  const [text, body] = [node.text(), fieldOf(node, 'body')];
  const signature = readSignature(node);
  const isBound = isInClass && !decorators.some((one) => one.text() === 'staticmethod');
  if (isBound && signature.parameters[0]?.by !== 'name') signature.parameters.shift();
  const statements = partsOf(body);
  const name = fieldOf(node, 'name')?.text() ?? '';
  // A function that warns with what it is given is the means of deprecating other things.
  const isOwn = ({ words }: Warning) =>
    words.includes(name) ||
    !signature.parameters.some((one) => words.includes(`{${one.name}`) || /%s|\{\}/.test(words));
  const warnings = MAY_WARN.test(text) && !MAY_WARN.test(name) ? readWarnings(module, statements).filter(isOwn) : [];
  const passedOn = statements.length <= LONGEST_WRAPPER ? findPassedOn(statements, signature) : undefined;
  return {
    kind: 'function',
    text: readHeading(node, text),
    signature,
    decorators: decorators.map(readDecorator),
    ...(MAY_WARN.test(text) && readOmissions(module, statements, signature)),
    warnings: [...decorators.flatMap((one) => readDeprecating(module, one)), ...warnings],
    passesTo: decorators.every((one) => /method$/.test(one.text()) || DEPRECATES.test(nameDecorator(one)))
      ? readInnerReference(module, passedOn)
      : undefined,
  };
}

/** A function asks whether a parameter still has its default, as in `if size is None:`, and warns in that branch. */
function readOmissions(module: Module, statements: readonly Node[], { parameters }: Signature) {
  const omissions: FunctionBinding['omissions'] = new Map();
  for (const statement of statements.filter((one) => kindOf(one) === 'if_statement')) {
    const asked = fieldOf(statement, 'condition')?.text();
    const { name } =
      parameters.find(
        ({ name, fallback }) =>
          fallback && [`${name} is ${fallback}`, `${name} == ${fallback}`, `not ${name}`].includes(asked ?? ''),
      ) ?? {};
    const branch = name ? partsOf(fieldOf(statement, 'consequence')) : [];
    const words = readWarnings(module, branch)[0]?.words;
    const assigned = branch.map((one) => partsOf(one)[0]).findLast((one) => fieldOf(one, 'left')?.text() === name);
    const value = kindOf(assigned) === 'assignment' ? fieldOf(assigned, 'right') : undefined;
    if (name && words) omissions.set(name, { words, value: readInnerReference(module, value) });
  }
  return omissions.size > 0 && { omissions };
}

/** A definition up to its colon. */
export function readHeading(definition: Node, text: string): string {
  const length = (fieldOf(definition, 'body')?.range().start.index ?? 0) - definition.range().start.index;
  return text
    .slice(0, length)
    .replace(/(?:^|\s)#.*/g, '')
    .trimEnd()
    .replace(/:$/, '');
}

export function readDecorator(node: Node): Decorator {
  return { callee: readReference(fieldOf(node, 'function') ?? node), text: node.text() };
}

function nameDecorator(node: Node): string {
  return readDecorator(node).callee?.path.at(-1) ?? '';
}

function readSignature(definition: Node): Signature {
  const signature: Signature = { parameters: [], isVariadic: false, takesAnyKeyword: false };
  let by: 'either' | 'name' = 'either';
  for (const parameter of partsOf(fieldOf(definition, 'parameters'))) {
    const text = parameter.text();
    const [, stars = '', name = ''] = /^([*/]*)\s*([^\s:=]*)/.exec(text) ?? [];
    if (stars === '/') for (const earlier of signature.parameters) earlier.by = 'position';
    else if (stars === '**') signature.takesAnyKeyword = true;
    else if (stars === '*') [by, signature.isVariadic] = ['name', name !== ''];
    else {
      const fallback = text.includes('=') ? fieldOf(parameter, 'value')?.text() : undefined;
      signature.parameters.push({ name, by, isRequired: fallback === undefined, fallback });
    }
  }
  return signature;
}

/** The warnings that these statements give whenever they run. One that follows a `return` may never be reached. */
export function readWarnings(module: Module, statements: readonly Node[]): Warning[] {
  const warnings: Warning[] = [];
  for (const statement of statements) {
    const call = findCall(statement);
    if (call) warnings.push(...readWarning(module, call));
    else if (kindOf(statement) !== 'function_definition' && /^\s*return\b|: *return\b/m.test(codeIn(statement))) break;
  }
  return warnings;
}

function codeIn(statement: Node): string {
  return kindOf(statement) === 'expression_statement' ? '' : statement.text();
}

export function findCall(statement: Node): Node | undefined {
  const [call] = kindOf(statement) === 'expression_statement' ? partsOf(statement) : [];
  return kindOf(call) === 'call' ? call : undefined;
}

export function readWarning(module: Module, call: Node): Warning[] {
  if (calleeNameOf(call) !== 'warn') return readDeprecating(module, call).filter(({ words }) => words !== '');
  if (/\blog/i.test(fieldOf(call, 'function')?.text() ?? '')) return [];
  const message = followVariable(module, argumentAt(call, 0, 'message'));
  // The message may be an instance of the category.
  const isInstance = kindOf(message) === 'call' && readString(message) === undefined;
  const words = readString(isInstance ? argumentsOf(message)[0] : message);
  const category = argumentAt(call, 1, 'category') ?? (isInstance ? fieldOf(message, 'function') : undefined);
  return message ? [{ words: words ?? '', category: readInnerReference(module, category) }] : [];
}

/** `@deprecated`, or a project's own form of it. Its words are the first argument that is more than a version. */
export function readDeprecating(module: Module, node: Node): Warning[] {
  if (!DEPRECATES.test(nameDecorator(node))) return [];
  const strings = argumentsOf(node).map((one) => readString(followVariable(module, fieldOf(one, 'value') ?? one)));
  return [{ words: strings.find((one) => one?.includes(' ')) ?? '', category: { path: ['DeprecationWarning'] } }];
}

/** What a body calls with the function's own arguments, each in its place, after nothing but imports and warnings. */
function findPassedOn(statements: readonly Node[], signature: Signature): Node | undefined {
  const last = statements.at(-1);
  const [call] = kindOf(last) === 'return_statement' ? partsOf(last) : [];
  if (kindOf(call) !== 'call' || !statements.slice(0, -1).every(isPreamble)) return undefined;
  const { parameters, isVariadic, takesAnyKeyword } = signature;
  const passed = argumentsOf(call);
  const isInPlace = (argument: Node, index: number) => {
    const keyword = keywordOf(argument);
    if (keyword !== undefined)
      return fieldOf(argument, 'value')?.text() === keyword && parameters.some(({ name }) => name === keyword);
    if (kindOf(argument) === 'list_splat') return isVariadic && /^\*\w+$/.test(argument.text());
    if (kindOf(argument) === 'dictionary_splat') return takesAnyKeyword && /^\*\*\w+$/.test(argument.text());
    return parameters[index]?.name === argument.text() && parameters[index].by !== 'name';
  };
  const isWhole = passed.length === parameters.length + Number(isVariadic) + Number(takesAnyKeyword);
  return isWhole && passed.every(isInPlace) ? fieldOf(call, 'function') : undefined;
}

function isPreamble(statement: Node): boolean {
  const kind = kindOf(statement);
  if (kind !== 'expression_statement') return kind.startsWith('import_');
  const [expression] = partsOf(statement);
  const callee = calleeNameOf(expression);
  return kindOf(expression) === 'string' || callee === 'warn' || DEPRECATES.test(callee);
}
