import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import { parse, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';
import { escapeRegex } from '../core/text.js';
import { linesOnDisk } from '../scan/code-text.js';
import type { HitLine } from './language.js';
import { type Resolution, refuted, unresolved } from './resolution.js';

export type Node = SgNode;

let isRegistered = false;

export function parseAs(language: 'java' | 'python', text: string): Node {
  if (!isRegistered) registerDynamicLanguage({ java, python });
  isRegistered = true;
  return parse(language, text).root();
}

export function kindOf(node: Node | null | undefined): string {
  return node ? String(node.kind()) : '';
}

export function fieldOf(node: Node | null | undefined, name: string): Node | undefined {
  return node?.field(name) ?? undefined;
}

export function isField(parent: Node | null | undefined, name: string, child: Node): boolean {
  return fieldOf(parent, name)?.id() === child.id();
}

/** The named children, without comments. */
export function partsOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren() ?? []).filter((child) => !kindOf(child).endsWith('comment'));
}

export function nearest(node: Node, kinds: RegExp): Node | undefined {
  return node.ancestors().find((outer) => kinds.test(kindOf(outer)));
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

export function lastLineOfHit({ line, match_text }: HitLine): number {
  return line + match_text.split('\n').length - 1;
}

export function isWithin(node: Node, hit: HitLine): boolean {
  return hit.line <= lineOf(node) && lineOf(node) <= lastLineOfHit(hit);
}

/** The verdict on a line where no name could be the API. `kinds` are the grammar's comments and strings. */
export function withoutCandidates(root: Node, hit: HitLine, kinds: readonly string[]): Resolution {
  const covering = root
    .findAll({ rule: { any: [...kinds, 'ERROR'].map((kind) => ({ kind })) } })
    .filter((node) => lineOf(node) <= hit.line && hit.line <= lastLineOf(node));
  if (covering.some((node) => kindOf(node) === 'ERROR'))
    return unresolved(`Line ${hit.line} stands in code that does not parse.`);
  return covering.some((node) => node.text().includes(hit.match_text.trim()))
    ? refuted(`The match on line ${hit.line} stands in a string or a comment.`, 'COMMENT_OR_STRING')
    : refuted(`Nothing on line ${hit.line} refers to the API that the rule names.`);
}

/** A tree takes some twenty times the memory of its text. */
const MOST_PARSED_CHARS = 20 * 2 ** 20;

/** The files of a workspace, each parsed when it is first needed. When too many have been, the oldest go. */
export class ParsedFiles<Parsed> {
  readonly #root: string;
  readonly #parse: (path: string, text: string) => Parsed | undefined;
  readonly #files = new Map<string, { parsed: Parsed | undefined; chars: number }>();
  #chars = 0;

  constructor(root: string, parseFile: (path: string, text: string) => Parsed | undefined) {
    this.#root = root;
    this.#parse = parseFile;
  }

  /** Undefined if the file cannot be read. */
  get(path: string): Parsed | undefined {
    return remember(this.#files, path, () => {
      const text = linesOnDisk(`${this.#root}/${path}`)?.join('\n');
      this.#chars += text?.length ?? 0;
      for (const [oldest, { chars }] of this.#files) {
        if (this.#chars <= MOST_PARSED_CHARS) break;
        this.#files.delete(oldest);
        this.#chars -= chars;
      }
      return { parsed: text === undefined ? undefined : this.#parse(path, text), chars: text?.length ?? 0 };
    }).parsed;
  }
}

export function remember<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Value;
}
