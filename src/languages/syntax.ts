import type { SgRoot } from '@ast-grep/napi';
import type { LineRange } from '../core/evidence/citation.js';
import { once, remember } from '../core/maps.js';
import { escapeRegex, type Span } from '../core/text.js';
import { requirePackage } from '../store/environment.js';
import type { CodeFiles } from './code-files.js';
import { type Node, openRoot } from './syntax-node.js';

export type { Node };

export type GrammarName = 'java' | 'python' | 'Tsx' | 'TypeScript';

/** It is loaded at the first parse, and takes its further grammars only once in a process. */
const astGrep = once((): typeof import('@ast-grep/napi') => {
  const napi = requirePackage('@ast-grep/napi');
  napi.registerDynamicLanguage({
    java: requirePackage('@ast-grep/lang-java'),
    python: requirePackage('@ast-grep/lang-python'),
  });
  return napi;
});

export function parseAs(grammar: GrammarName, text: string): Node {
  return openRoot(astGrep().parse(grammar, text), text);
}

/** As many as Node has threads for such work. More would only take memory. */
const PARSED_AHEAD = 4;

/** Yields the files with their trees. While one is worked on, other threads parse the next. */
export async function* parseEach<File extends { text: string }>(
  language: 'java' | 'python',
  files: Iterable<File>,
): AsyncIterable<[File, Node]> {
  const parsing: Promise<[File, SgRoot]>[] = [];
  // A root that was made while its file waited would count as old, and keep all its nodes until a full collection.
  async function* take(count: number): AsyncIterable<[File, Node]> {
    for await (const [code, tree] of parsing.splice(0, count)) yield [code, openRoot(tree, code.text)];
  }
  for (const code of files) {
    parsing.push(
      astGrep()
        .parseAsync(language, code.text)
        .then((tree) => [code, tree]),
    );
    if (parsing.length > PARSED_AHEAD) yield* take(1);
  }
  while (parsing.length > 0) yield* take(1);
}

export function kindOf(node: Node | null | undefined): string {
  return node?.kind() ?? '';
}

export function fieldOf(node: Node | null | undefined, name: string): Node | undefined {
  return node?.field(name) ?? undefined;
}

export function isField(parent: Node | null | undefined, name: string, child: Node): boolean {
  return fieldOf(parent, name)?.id() === child.id();
}

const MAY_STAND_ANYWHERE = /comment$|^line_continuation$/;

/** The named children, without comments and the backslashes that continue a line. */
export function partsOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren() ?? []).filter((child) => !MAY_STAND_ANYWHERE.test(kindOf(child)));
}

export function nearest(node: Node, kinds: RegExp): Node | undefined {
  for (let outer = node.parent(); outer; outer = outer.parent()) if (kinds.test(outer.kind())) return outer;
  return undefined;
}

export function lineOf(node: Node): number {
  return node.range().start.line + 1;
}

export function lastLineOf(node: Node): number {
  return node.range().end.line + 1;
}

/** The nodes of those kinds that are spelled just so. */
export function spelled(root: Node, name: string, kinds: readonly string[]): Node[] {
  return root.findAll({ rule: { any: kinds.map((kind) => ({ kind })), regex: `^${escapeRegex(name)}$` } });
}

export function offsetOf(node: Node): number {
  return node.range().start.index;
}

export function spanOf(node: Node): Span {
  return { start: offsetOf(node), end: node.range().end.index };
}

/** The smallest node that holds the span. */
export function nodeAround(root: Node, { start, end }: Span): Node {
  const leaf = root.leafAt(start) ?? root;
  return [leaf, ...leaf.ancestors()].find((node) => spanOf(node).end >= end) ?? root;
}

export function unparsedIn(root: Node): LineRange[] {
  return root.findAll({ rule: { kind: 'ERROR' } }).map((node) => [lineOf(node), lastLineOf(node)]);
}

/** A tree takes some forty times the memory of its text. */
const MOST_PARSED_CHARS = 8 * 2 ** 20;

/** The files of a workspace, each parsed when it is first needed. When too many have been, the oldest go. */
export class ParsedFiles<Parsed> {
  readonly #source: CodeFiles;
  readonly #parse: (path: string, text: string) => Parsed | undefined;
  readonly #files = new Map<string, { parsed: Parsed | undefined; chars: number }>();
  #chars = 0;

  constructor(source: CodeFiles, parseFile: (path: string, text: string) => Parsed | undefined) {
    this.#source = source;
    this.#parse = parseFile;
  }

  /** Undefined if the file cannot be read. `ready` is the file, if it has been parsed already. */
  get(path: string, ready?: { text: string; parsed: Parsed }): Parsed | undefined {
    return remember(this.#files, path, () => {
      const { text } = ready ?? this.#source.open(path) ?? {};
      this.#chars += text?.length ?? 0;
      for (const oldest of this.#files.keys()) {
        if (this.#chars <= MOST_PARSED_CHARS) break;
        this.release(oldest);
      }
      return {
        parsed: ready?.parsed ?? (text === undefined ? undefined : this.#parse(path, text)),
        chars: text?.length ?? 0,
      };
    }).parsed;
  }

  /** For a file that has been examined. Few are needed again, and those are parsed anew. */
  release(path: string): void {
    this.#chars -= this.#files.get(path)?.chars ?? 0;
    this.#files.delete(path);
  }
}
