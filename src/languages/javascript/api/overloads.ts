import type * as ts from 'typescript/ast';
import { groupBy } from '../../../core/maps.js';
import type { ApiSymbol } from '../../../core/rules/rule.js';
import type { ApiItem } from '../../package-api.js';
import { parametersOf } from '../nodes.js';
import { listParameters, printHead, readDeprecation } from './declarations.js';
import { readTyping } from './typing.js';

/** Such a type may stand for any other. */
const OPEN = ['any', 'unknown', 'named'];

/** Some of the calls of a function. They are a part of it only so that they can be deprecated alone. */
export class OverloadItem implements ApiItem {
  readonly kind = 'keyword';
  readonly isPrivate = false;
  readonly standsAlone = true;
  readonly name: string;
  readonly #owner: ApiItem;
  readonly #nodes: readonly [ts.Node, ...ts.Node[]];
  /** Set where it stands only for the calls with so many arguments. */
  readonly #arity: number | undefined;

  constructor(owner: ApiItem, nodes: readonly [ts.Node, ...ts.Node[]], arity?: number) {
    this.name = `(${arity ?? parametersOf(nodes[0]).join(', ')})`;
    this.#owner = owner;
    this.#nodes = nodes;
    this.#arity = arity;
  }

  /** A function with one signature may be split into overloads, and the number of its arguments then decides which one a call gets. */
  static listOf(owner: ApiItem, signatures: readonly ts.Node[]): OverloadItem[] {
    const [only, second] = signatures;
    if (!only || owner.deprecation() !== undefined) return [];
    if (second)
      return Array.from(
        groupBy(signatures, (one) => parametersOf(one).join()).values(),
        (alike) => new OverloadItem(owner, alike),
      );
    const arities = listParameters(only).map((_, at) => at + 1);
    return arities.flatMap((arity) => (takesCount(only, arity) ? new OverloadItem(owner, [only], arity) : []));
  }

  /** Which of the other version's overloads gets these calls, if that is sure. One that is missing is a changed signature. */
  findIn(owner: ApiItem, signatures: readonly ts.Node[]): OverloadItem | undefined {
    const overloads = signatures.length > 1 ? OverloadItem.listOf(owner, signatures) : [];
    const arity = this.#arity;
    if (arity === undefined || overloads.length === 0) return overloads.find(({ name }) => name === this.name);
    const given = this.#listTaken(arity);
    const mayTake = (taken: string[], at: number) =>
      [...taken, ...(given[at] ?? [])].some((one) => OPEN.includes(one)) ||
      taken.some((one) => given[at]?.includes(one));
    const first = overloads.find((one) => takesCount(one.#nodes[0], arity) && one.#listTaken(arity).every(mayTake));
    const takesAll = (taken: string[], at: number) => given[at]?.every((one) => taken.includes(one));
    return first === undefined || first.#listTaken(arity).every(takesAll) ? first : undefined;
  }

  /** A member of a union has the overloads of several declarations, so its own identity would not do. */
  get identity(): string {
    const [node] = this.#nodes;
    return `overload ${node.getSourceFile().fileName} ${node.pos} ${this.#arity === undefined}`;
  }

  get symbols(): ApiSymbol[] {
    const [parameters, arity] = [parametersOf(this.#nodes[0]), this.#arity];
    return this.#owner.symbols.map((symbol) => ({ ...symbol, ...(arity && { arity }), parameters }));
  }

  get usage(): ApiItem['usage'] {
    return this.#owner.kind === 'member' ? 'accessed' : undefined;
  }

  declaration(): string {
    return printHead(this.#nodes[0]);
  }

  deprecation(): string | undefined {
    return readDeprecation(this.#nodes);
  }

  parts(): ApiItem[] {
    return [];
  }

  part(): undefined {
    return undefined;
  }

  #listTaken(arity: number): string[][] {
    const places = readTyping(this.#nodes[0]).takes().slice(0, arity);
    return places.map((values) => values.filter((one) => one !== 'undefined'));
  }
}

function takesCount(signature: ts.Node, count: number): boolean {
  const parameters = listParameters(signature);
  const isOptional = (one: ts.ParameterDeclaration) => one.questionToken ?? one.initializer ?? one.dotDotDotToken;
  return (
    parameters.slice(count).every(isOptional) && (count <= parameters.length || !!parameters.at(-1)?.dotDotDotToken)
  );
}
