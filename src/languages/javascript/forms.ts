import * as ts from 'typescript/ast';
import { TypeFlags } from 'typescript/sync';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { checkCall, confirmed, type Passed, type Resolution, refuted, unresolved } from '../resolution.js';
import { type ApiTypes, isUnknownType } from './api-types.js';
import { type Call, callOf, hasContent, isAssignmentTarget, isUpdated, keyOf, nameOf, textOf } from './nodes.js';
import { isBinding, isTypePosition, type Reference, referencesAt } from './references.js';
import { namesIn } from './script.js';
import type { Target } from './targets.js';
import type { ScriptValues } from './values.js';

/** What the arguments of a call show of one option. */
export interface Arguments extends Passed {
  /** Where the option is written. */
  keys: ts.Node[];
}

/** Decides whether a name that is the API is used in the way that a symbol asks for. */
export class Forms {
  readonly #types: ApiTypes;
  readonly #values: ScriptValues;

  constructor(types: ApiTypes, values: ScriptValues) {
    this.#types = types;
    this.#values = values;
  }

  check(resolved: string, reference: Reference, symbol: ApiSymbol, target: Target): Resolution {
    const otherUse = (why: string) => refuted(`${resolved}, but ${why}.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
    if (target.only && !usesHalf(reference, target.only))
      return otherUse(`only the ${target.only} of that name is deprecated`);
    if ((symbol.kind === 'value' || symbol.kind === 'type') && !usesHalf(reference, symbol.kind))
      return otherUse(`is not used as a ${symbol.kind} there`);
    if (reference.kind === 'definition')
      return symbol.parameters || symbol.arity !== undefined
        ? unresolved(`${resolved}, and overrides it, but only some of its calls are retired.`)
        : confirmed(`${resolved}, and overrides it.`);
    if (reference.kind === 'member' && reference.isMention)
      return unresolved(`${resolved}, if that string is used as the name of a member.`);
    if (symbol.keyword !== undefined && ts.isJsxClosingElement(reference.whole.parent))
      return otherUse('a closing tag has no props');
    if (
      reference.kind === 'key' &&
      symbol.kind === 'call' &&
      !symbol.parameters &&
      ts.isMethodDeclaration(reference.name.parent)
    )
      return confirmed(`${resolved}, and implements it.`);
    const call = isBinding(reference) ? undefined : callOf(reference.whole);
    const resolution = checkCall(resolved, call && this.readArguments(call, symbol.keyword), symbol);
    if (!symbol.parameters || resolution.verdict !== 'TRUE_POSITIVE') return resolution;
    if (!call) return otherUse('is not called there');
    const chosen = call.node && target.overloads.size > 0 ? this.#types.overloadAt(call.node) : undefined;
    if (!chosen) return unresolved(`${resolved}, but which overload is called cannot be told without its types.`);
    return target.overloads.has(keyOf(chosen))
      ? confirmed(`${resolved}(${symbol.parameters.join(', ')}).`)
      : otherUse('another overload is called');
  }

  readArguments({ node, passed }: Call, keyword: string | undefined): Arguments {
    const count = passed?.some(ts.isSpreadElement) ? undefined : passed?.length;
    if (keyword === undefined) return { count, keywords: [], keys: [], hasMore: count === undefined };
    const keys: ts.Node[] = keyword === 'children' && node && hasContent(node) ? [node] : [];
    let hasMore = count === undefined;
    const pending = new Set(passed);
    for (const written of pending) {
      const literal = this.#values.literalOf(written);
      if (!ts.isObjectLiteralExpression(literal) && !ts.isJsxAttributes(literal)) {
        hasMore ||= this.#mayHold(written, keyword) || this.#mayHold(literal, keyword);
        continue;
      }
      const isNamed =
        literal.getSourceFile() !== written.getSourceFile() || literal.end <= written.pos || literal.pos >= written.end;
      hasMore ||= isNamed && [written, literal].some((one) => isSetIn(one.getSourceFile(), keyword));
      for (const property of literal.properties) {
        const name = nameOf(property);
        if (ts.isSpreadAssignment(property) || ts.isJsxSpreadAttribute(property)) pending.add(property.expression);
        else if (name && textOf(name) === keyword) keys.push(name);
        else hasMore ||= textOf(name) === undefined;
      }
    }
    return { count, keywords: keys.length > 0 ? [keyword] : [], keys, hasMore };
  }

  /** An object may have more keys than its type declares, so only a plain value or a literal is known to lack one. */
  #mayHold(node: ts.Node, keyword: string): boolean {
    if (ts.isFunctionLikeDeclaration(node) || ts.isArrayLiteralExpression(node)) return false;
    const type = this.#types.typeAt(node);
    if (isUnknownType(type) || this.#types.propertiesOf(type, keyword).length > 0) return true;
    const present = type.getNonNullableType();
    return (present.isUnionType() ? present.getTypes() : [present]).some(
      (one) =>
        one.flags & (TypeFlags.NonPrimitive | TypeFlags.Instantiable) ||
        (one.flags & TypeFlags.StructuredType &&
          one.getCallSignatures().length === 0 &&
          (one.getStringIndexType() !== undefined || one.getProperties().length === 0)),
    );
  }
}

/** Whether the file gives some object that key other than in a literal, or spells it in a way that could. */
function isSetIn(file: ts.SourceFile, key: string): boolean {
  return namesIn(file, key)
    .flatMap(referencesAt)
    .some((one) =>
      one.kind === 'member'
        ? one.isMention || isAssignmentTarget(one.whole) || isUpdated(one.whole)
        : one.kind === 'key' && isMerged(one.holder),
    );
}

/** As in `Object.assign(options, { key })`. */
function isMerged({ parent }: ts.Node): boolean {
  return ts.isCallExpression(parent) && /\b(?:assign|extend|merge|defaults)$/.test(parent.expression.getText());
}

function usesHalf(reference: Reference, half: NonNullable<Target['only']>): boolean {
  const { kind, name, whole } = reference;
  if (half === 'type' || half === 'value')
    return !isBinding(reference) && (half === 'type') === isTypePosition(reference);
  if (kind === 'definition' || kind === 'key') {
    if (ts.isGetAccessorDeclaration(name.parent)) return half === 'getter';
    if (ts.isSetAccessorDeclaration(name.parent)) return half === 'setter';
    return kind === 'definition' || isAssignmentTarget(reference.holder) === (half === 'getter');
  }
  if (kind !== 'member') return half === 'getter';
  return reference.isMention || isUpdated(whole) || isAssignmentTarget(whole) === (half === 'setter');
}
