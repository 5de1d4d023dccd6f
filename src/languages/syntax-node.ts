import type { NapiConfig, Range, SgNode, SgRoot } from '@ast-grep/napi';
import { remember } from '../core/maps.js';
import { countWhile } from '../core/sorted.js';

export type Barrier = (outer: Node, inner: Node) => boolean;

/** Roughly what the parser takes outside V8's heap. */
const BYTES_PER_CHAR = 40;
const BYTES_PER_NODE = 400;
/** V8 starts a full collection when it hears of this much new memory outside its heap. */
const BYTES_PER_COLLECTION = 2 ** 26;

let unreported = 0;

/**
 * A tree is freed only after V8 has collected its nodes, and V8 sees no reason to, as it knows nothing of the parser's
 * memory. So it is shown a buffer of that size, which is never written to and thus takes no memory itself.
 */
export function openRoot(tree: SgRoot, text: string): Node {
  unreported += text.length * BYTES_PER_CHAR;
  if (unreported > BYTES_PER_COLLECTION) {
    void new ArrayBuffer(BYTES_PER_COLLECTION + 1);
    unreported = 0;
  }
  return new Node(tree.root(), new Map());
}

/**
 * A node of a syntax tree, which keeps the parser's answers. Each question to the parser takes a microsecond or more, and
 * for a parent it searches down from the root.
 */
export class Node {
  readonly #native: SgNode;
  /** By id, the nodes of this tree that were reached from below. */
  readonly #parents: Map<number, Node>;
  #parent: Node | null | undefined;
  #id: number | undefined;
  #kind: string | undefined;
  #range: Range | undefined;
  #children: Node[] | undefined;
  #namedChildren: Node[] | undefined;
  #fields: Map<string, Node | null> | undefined;
  #hasErrorChild: boolean | undefined;
  #holdsError: boolean | undefined;

  constructor(native: SgNode, parents: Map<number, Node>, parent?: Node) {
    this.#native = native;
    this.#parents = parents;
    this.#parent = parent;
    unreported += BYTES_PER_NODE;
  }

  /** Several objects may stand for one node, so compare their ids. */
  id(): number {
    this.#id ??= this.#native.id();
    return this.#id;
  }

  kind(): string {
    this.#kind ??= String(this.#native.kind());
    return this.#kind;
  }

  range(): Range {
    this.#range ??= this.#native.range();
    return this.#range;
  }

  text(): string {
    return this.#native.text();
  }

  isNamed(): boolean {
    return this.#native.isNamed();
  }

  isLeaf(): boolean {
    return this.#native.isLeaf();
  }

  hasErrorChild(): boolean {
    this.#hasErrorChild ??= this.children().some((child) => child.kind() === 'ERROR');
    return this.#hasErrorChild;
  }

  holdsError(): boolean {
    this.#holdsError ??= this.#native.find({ rule: { kind: 'ERROR' } }) !== null;
    return this.#holdsError;
  }

  parent(): Node | null {
    if (this.#parent === undefined) {
      const native = this.#native.parent();
      this.#parent = native && remember(this.#parents, native.id(), () => this.#wrap(native));
    }
    return this.#parent;
  }

  /** Innermost first. */
  ancestors(): Node[] {
    const chain: Node[] = [];
    for (let outer = this.parent(); outer; outer = outer.parent()) chain.push(outer);
    return chain;
  }

  prev(): Node | null {
    const native = this.#native.prev();
    return native && this.#wrap(native);
  }

  children(): readonly Node[] {
    this.#children ??= this.#native.children().map((native) => this.#wrap(native, this));
    return this.#children;
  }

  child(index: number): Node | null {
    return this.children()[index] ?? null;
  }

  namedChildren(): readonly Node[] {
    this.#namedChildren ??= this.#native.namedChildren().map((native) => this.#wrap(native, this));
    return this.#namedChildren;
  }

  field(name: string): Node | null {
    this.#fields ??= new Map();
    return remember(this.#fields, name, () => {
      const native = this.#native.field(name);
      return native && this.#wrap(native, this);
    });
  }

  fieldChildren(name: string): Node[] {
    return this.#native.fieldChildren(name).map((native) => this.#wrap(native, this));
  }

  /** The token that an offset lies in, or the last before it. Undefined if the way there `isBarred`. */
  leafAt(offset: number, isBarred?: Barrier): Node | undefined {
    const children = this.children();
    if (children.length === 0) return this;
    const inner = children[countWhile(children, (child) => child.range().start.index <= offset) - 1];
    return inner && !isBarred?.(this, inner) ? inner.leafAt(offset, isBarred) : undefined;
  }

  findAll(config: NapiConfig): Node[] {
    return this.#native.findAll(config).map((native) => this.#wrap(native));
  }

  /** A capture, of a node that `findAll` gave. */
  getMatch(name: string): Node | null {
    const native = this.#native.getMatch(name);
    return native && this.#wrap(native);
  }

  getMultipleMatches(name: string): Node[] {
    return this.#native.getMultipleMatches(name).map((native) => this.#wrap(native));
  }

  #wrap(native: SgNode, parent?: Node): Node {
    return new Node(native, this.#parents, parent);
  }
}
