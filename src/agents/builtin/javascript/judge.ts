import { lastNameOf } from '../../../core/evidence/check.js';
import type { FalsePositiveClass, Verdict } from '../../../core/precision/verdicts.js';
import type { ApiSymbol } from '../../../core/rules/rule.js';
import type { ModuleAliases } from '../../../core/run-config.js';
import { clip, oneLine } from '../../../core/text.js';
import type { HitToJudge, JudgeInput } from '../../tasks.js';
import { type ApiPath, isSamePath, startsWithPath, symbolPath } from './modules.js';
import { fieldOf, isField, kindOf, lastLineOf, lineOf, type Node, nearest, stringOf } from './parse.js';
import { Project } from './project.js';
import { outermostWrapper, passedArguments, type Reference, referenceAt } from './references.js';
import { Resolver, type Value } from './resolve.js';
import type { Script } from './script.js';

type Finding = Pick<Verdict, 'verdict' | 'false_positive_class' | 'reason'>;

const is = (reason: string): Finding => ({ verdict: 'TRUE_POSITIVE', reason });
const open = (reason: string): Finding => ({ verdict: 'UNDECIDABLE', reason });
const isNot = (reason: string, kind: FalsePositiveClass = 'NOT_THE_CONSTRUCT'): Finding => {
  return { verdict: 'FALSE_POSITIVE', false_positive_class: kind, reason };
};

export function isJavaScriptSymbol({ language }: ApiSymbol): boolean {
  return /^(?:javascript|typescript|js|ts)$/i.test(language);
}

/** Judges a hit by what the names on its line resolve to. It never looks at the pattern that it is checking. */
export class JavaScriptJudge {
  readonly #project: Project;
  readonly #resolver: Resolver;
  readonly #aliases: ModuleAliases;

  constructor(root: string, aliases: ModuleAliases) {
    this.#project = new Project(root);
    this.#resolver = new Resolver(this.#project, aliases);
    this.#aliases = aliases;
  }

  judge({ rule, hits }: JudgeInput): Verdict[] {
    return hits.map((hit) => ({ hit_id: hit.hit_id, ...this.#judgeHit(hit, rule.symbols.filter(isJavaScriptSymbol)) }));
  }

  /** A hit is a line: one true use on it makes it true, and it is false only if every candidate is. */
  #judgeHit(hit: HitToJudge, symbols: readonly ApiSymbol[]): Finding {
    if (symbols.length === 0) return open('The rule names no JavaScript symbol that names could be resolved to.');
    const script = this.#project.script(hit.file);
    if (!script) return open(`${hit.file} could not be read as JavaScript or TypeScript.`);
    const findings = symbols.flatMap((symbol) =>
      symbol.name === undefined ? this.#imports(script, hit, symbol) : this.#uses(script, hit, symbol),
    );
    const having = (verdict: Verdict['verdict']) => findings.find((finding) => finding.verdict === verdict);
    return having('TRUE_POSITIVE') ?? having('UNDECIDABLE') ?? findings[0] ?? withoutCandidates(script, hit);
  }

  #uses(script: Script, hit: HitToJudge, symbol: ApiSymbol): Finding[] {
    const onLine = (name: string) => script.occurrencesOf(name).filter((node) => isWithin(node, hit));
    const examine = (node: Node) => {
      const reference = referenceAt(node);
      return reference ? this.#use(script, node, reference, symbol) : [];
    };
    const named = onLine(lastNameOf(symbol)).flatMap(examine);
    // An alias goes by another name, which then stands in the match.
    const others = [...new Set(hit.match_text.match(/[A-Za-z_$][\w$]*/g))].flatMap(onLine).flatMap(examine).reverse();
    return named.length > 0 ? [...named, ...others.filter(({ verdict }) => verdict === 'TRUE_POSITIVE')] : others;
  }

  #use(script: Script, node: Node, { origin, expression }: Reference, symbol: ApiSymbol): Finding {
    const subject = `\`${clip(oneLine((expression ?? node).text()), 60)}\` on line ${lineOf(node)}`;
    if (nearest(node, /^ERROR$/)) return open(`${subject} stands in code that does not parse.`);
    const wanted = symbolPath(symbol, this.#aliases);
    const values = this.#resolver.origin(script, origin, node);
    if (values.some((value) => value.kind === 'api' && isSamePath(value.path, wanted))) {
      return checkCall(expression, symbol, `${subject} resolves to ${show(wanted)}`);
    }
    const unknown = values.find((value) => value.kind === 'unknown');
    if (unknown || !values[0]) return open(`${subject} cannot be resolved: ${unknown?.why ?? 'nothing assigns it'}.`);
    return isNot(`${subject} is not ${show(wanted)}: ${describe(values[0])}.`);
  }

  #imports(script: Script, hit: HitToJudge, symbol: ApiSymbol): Finding[] {
    const wanted = symbolPath(symbol, this.#aliases);
    const strings = script.root.findAll({ rule: { any: [{ kind: 'string' }, { kind: 'template_string' }] } });
    return strings.flatMap((node) => {
      const specifier = this.#specifierAt(script, node, hit);
      if (specifier === undefined) return [];
      const [value] = specifier.startsWith('.') ? [] : this.#resolver.module(script, specifier);
      const loads = `The code on line ${lineOf(node)} loads "${specifier}"`;
      if (value?.kind === 'unknown') return open(`${loads}, and ${value.why}.`);
      return value?.kind === 'api' && startsWithPath(value.path, wanted)
        ? is(`${loads}.`)
        : isNot(`${loads}, not ${show(wanted)}.`);
    });
  }

  #specifierAt(script: Script, literal: Node, hit: HitToJudge): string | undefined {
    const parent = literal.parent();
    const loader = kindOf(parent) === 'arguments' ? parent?.parent() : parent;
    if (!loader || lineOf(loader) > lastLineOfHit(hit) || lastLineOf(loader) < hit.line) return undefined;
    if (isField(loader, 'source', literal)) return stringOf(literal);
    return kindOf(loader) === 'call_expression' ? this.#resolver.loadedBy(script, loader) : undefined;
  }
}

function checkCall(expression: Node | undefined, { kind, arity, name }: ApiSymbol, resolved: string): Finding {
  if (kind === 'override') return open(`${resolved}, but overrides cannot be resolved in JavaScript.`);
  if (kind !== 'call' && name !== '<init>' && arity === undefined) return is(`${resolved}.`);
  const callee = expression && outermostWrapper(expression);
  const passed = callee && passedArguments(callee);
  const isApplied =
    callee && isField(callee.parent(), 'object', callee) && fieldOf(callee.parent(), 'property')?.text() === 'apply';
  if (!passed && !isApplied) return isNot(`${resolved}, but is not called there.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
  if (arity === undefined) return is(`${resolved}, and is called.`);
  if (!passed || passed.some((argument) => kindOf(argument) === 'spread_element')) {
    return open(`${resolved}, but the number of its arguments is not fixed.`);
  }
  const called = `${resolved}, and the number of its arguments is ${passed.length}`;
  return passed.length === arity
    ? is(`${called}.`)
    : isNot(`${called}, not ${arity}.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
}

function withoutCandidates(script: Script, hit: HitToJudge): Finding {
  const kinds = ['comment', 'string', 'template_string', 'regex', 'ERROR'].map((kind) => ({ kind }));
  const covering = script.root
    .findAll({ rule: { any: kinds } })
    .filter((node) => lineOf(node) <= hit.line && hit.line <= lastLineOf(node));
  if (covering.some((node) => kindOf(node) === 'ERROR'))
    return open(`Line ${hit.line} stands in code that does not parse.`);
  return covering.some((node) => node.text().includes(hit.match_text.trim()))
    ? isNot(`The match on line ${hit.line} stands in a string or a comment.`, 'COMMENT_OR_STRING')
    : isNot(`Nothing on line ${hit.line} refers to the API that the rule names.`);
}

function lastLineOfHit({ line, match_text }: HitToJudge): number {
  return line + match_text.split('\n').length - 1;
}

function isWithin(node: Node, hit: HitToJudge): boolean {
  return hit.line <= lineOf(node) && lineOf(node) <= lastLineOfHit(hit);
}

function describe(value: Value): string {
  if (value.kind === 'api') return `it resolves to ${show(value.path)}`;
  return value.kind === 'file' ? `it is the module ${value.script.path}` : value.why;
}

function show(path: ApiPath): string {
  return path.join('.');
}
