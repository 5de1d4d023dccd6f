import type { NapiConfig } from '@ast-grep/napi';
import { isObject, type JsonObject } from '../../core/json.js';
import { remember } from '../../core/maps.js';
import { fail, messageOf } from '../../core/problems.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { showValue } from '../../core/shape.js';
import { listSome, oneLine } from '../../core/text.js';
import { kindOf, type Node, nodeAround, parseAs } from '../../languages/syntax.js';
import { type Grammar, isScript } from './grammars.js';
import { type Ignored, toPlainCode } from './plain-code.js';
import { splitPropValues } from './props.js';
import {
  API,
  CAPTURE,
  listCaptures,
  listPatternTexts,
  nameOfCapture,
  needsApi,
  patternTextOf,
  type Shape,
  withoutDollars,
} from './shape.js';

/** A shape, ready for the plain code of one grammar. */
export interface CompiledShape {
  grammar: Grammar;
  ignored: Ignored;
  config: NapiConfig;
}

class Refusal extends Error {}

/** A rule is checked when it is read and when it is written, and many rules of an upgrade have the same shape. */
const compilations = new Map<string, CompiledShape>();

/** One for each grammar that can have the shape: JSX is not in all. It refuses a shape that none can have. */
export function compileShape(
  shape: Shape,
  grammars: readonly Grammar[],
  symbols: readonly ApiSymbol[],
  where: string,
): CompiledShape[] {
  checkCaptures(shape, symbols, where);
  const json = JSON.stringify([shape.rule, shape.constraints]);
  const written = json.replace(/\\"/g, "'");
  const ignored = {
    quotes: /['`]|string/.test(written),
    typeArguments: !/[\w$]<|type_arguments/.test(written),
    optionalChains: !/\?\.|optional_chain/.test(written),
  };
  const refusals: string[] = [];
  const compiled = grammars.flatMap((grammar) => {
    try {
      return remember(compilations, `${grammar.name} ${json}`, () => {
        const rule = toPlainRule(shape.rule, grammar, ignored, 'rule');
        const constraints = toPlainRule(shape.constraints ?? {}, grammar, ignored, 'constraints');
        const config = { rule, constraints } as NapiConfig;
        parseAs(grammar.name, '').findAll(config);
        return { grammar, ignored, config };
      });
    } catch (error) {
      const words = oneLine(messageOf(error).replaceAll('|->', '')).replace(/\.$/, '');
      refusals.push(error instanceof Refusal ? `.${words}` : `: ${words}. Write it as ast-grep's rule reference says`);
      return [];
    }
  });
  return compiled.length > 0 ? compiled : fail('RULE_INVALID', `${where}${refusals[0]}.`);
}

function checkCaptures(shape: Shape, symbols: readonly ApiSymbol[], where: string): void {
  const { rule, constraints = {}, types = {}, from = {}, rewrite = '', imports = {} } = shape;
  const refuse = (fault: string) => fail('RULE_INVALID', `${where}${fault}.`);
  const anywhere: string[] =
    JSON.stringify([rule, constraints])
      .replace(/\\[nt]/g, ' ')
      .match(CAPTURE) ?? [];
  const always = [rule, ...Object.values(constraints).filter(isObject)].flatMap(listCaptures);
  const known = always.length > 0 ? `one of ${listSome([...new Set(always)], 12)}` : 'a capture of its pattern';
  if ((anywhere.includes(`$${API}`) || needsApi(shape)) && symbols.length === 0)
    refuse(' has $API, which stands for a use of the symbols, and the rule has none. Add symbols');
  for (const [field, names] of Object.entries({ constraints, types, from }))
    for (const name of Object.keys(names))
      if (!anywhere.includes(`$${name}`))
        refuse(`.${field}.${name} is no capture of one node in its rule. Name ${known}, without the $`);
  const used: string[] = rewrite.match(CAPTURE) ?? [];
  for (const name of Object.keys(imports))
    if (anywhere.map(nameOfCapture).includes(name) || !used.includes(`$${name}`))
      refuse(`.imports.${name} must be a new capture that the rewrite has as $${name}. Rename or remove it`);
  const values = listPatternTexts(rule).flatMap((text) => splitPropValues(text.trim()).captures);
  for (const { 0: capture, index } of rewrite.matchAll(CAPTURE))
    if (values.includes(capture) && !/[\w-]=$/.test(rewrite.slice(0, index)))
      refuse(
        `.rewrite has ${capture}, a prop's value with its quotes or braces, outside a prop. Match it as {${capture}}`,
      );
  for (const capture of used)
    if (!always.includes(capture) && !(`$${nameOfCapture(capture)}` === capture && nameOfCapture(capture) in imports))
      refuse(`.rewrite has ${capture}, which not every match captures. Use ${known}, or add it to imports`);
}

/** The rule with its patterns and regexes in the spelling of plain code. */
function toPlainRule(rule: unknown, grammar: Grammar, ignored: Ignored, place: string): unknown {
  if (Array.isArray(rule)) return rule.map((one, index) => toPlainRule(one, grammar, ignored, `${place}[${index}]`));
  if (!isObject(rule)) return rule;
  const props = isScript(grammar) ? splitPropValues(patternTextOf(rule)?.trim() ?? '') : undefined;
  if (props?.rules.length) {
    const pattern = isObject(rule.pattern) ? { ...rule.pattern, context: props.pattern } : props.pattern;
    return toPlainRule({ ...rule, pattern, all: [rule.all ?? [], props.rules].flat() }, grammar, ignored, place);
  }
  const entries = Object.entries(rule).map(([key, value]) => {
    if (key === 'pattern') return [key, toPlainPattern(rule, grammar, ignored, `${place}.pattern`)];
    // In the regexes of Rust, a class may stand within another.
    if (key === 'regex' && typeof value === 'string' && grammar.strings.length > 0)
      return [key, value.replace(/\\?['"`]|\\./g, (token) => (/['"`]/.test(token) ? '["\'`]' : token))];
    return [key, toPlainRule(value, grammar, ignored, `${place}.${key}`)];
  });
  return Object.fromEntries(entries);
}

function toPlainPattern(rule: JsonObject, grammar: Grammar, ignored: Ignored, place: string): unknown {
  const written = patternTextOf(rule)?.trim();
  if (written === undefined || rule.pattern === `$${API}`) return rule.pattern;
  const given = isObject(rule.pattern) ? rule.pattern : {};
  for (const [before, after] of [['', ''], ...(grammar.aroundExpression ? [grammar.aroundExpression] : [])]) {
    const whole = `${before}${written}${after}`;
    const named = withoutDollars(whole);
    const { text, root } = toPlainCode(grammar, named, ignored);
    // Where no name can stand, as among the members of a class, ast-grep still takes a list.
    const withoutLists = whole.replace(CAPTURE, (capture) => (capture.startsWith('$$$') ? '' : '_'));
    if (!isWhole(root) && (before || !isWhole(parseAs(grammar.name, withoutLists)))) continue;
    const context = text.replace(/_/g, (blank, at) => whole[at] ?? blank);
    const selector = before && kindOf(nodeAround(root, { start: before.length, end: before.length + written.length }));
    return { ...(selector && { selector }), ...given, context };
  }
  const fix = 'Write whole code, or give a pattern with `context` and `selector`';
  throw new Refusal(
    `${place} ${showValue(written)} does not parse as ${grammar.name.replace('Tsx', 'JavaScript')}. ${fix}`,
  );
}

/** Whether the parser had to skip nothing, and to make up nothing but a semicolon. For short texts. */
export function isWhole(node: Node): boolean {
  const isSound = (child: Node) => (child.text() === '' ? kindOf(child) === ';' : isWhole(child));
  return kindOf(node) !== 'ERROR' && node.children().every(isSound);
}
