import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import { parse, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';
import { escapeRegex } from '../../core/text.js';
import { linesOnDisk } from '../../scan/read-code.js';
import { type Finding, isNot, open } from './finding.js';
import type { Line } from './language.js';

export type Node = SgNode;

let isRegistered = false;

export function parseAs(language: 'java' | 'python', text: string): Node {
  if (!isRegistered) registerDynamicLanguage({ java, python });
  isRegistered = true;
  return parse(language, text).root();
}

export function readText(path: string): string | undefined {
  return linesOnDisk(path)?.join('\n');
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

export function lastLineOfHit({ line, match_text }: Line): number {
  return line + match_text.split('\n').length - 1;
}

export function isWithin(node: Node, hit: Line): boolean {
  return hit.line <= lineOf(node) && lineOf(node) <= lastLineOfHit(hit);
}

/** The verdict on a line where no name could be the API. `kinds` are the grammar's comments and strings. */
export function withoutCandidates(root: Node, hit: Line, kinds: readonly string[]): Finding {
  const covering = root
    .findAll({ rule: { any: [...kinds, 'ERROR'].map((kind) => ({ kind })) } })
    .filter((node) => lineOf(node) <= hit.line && hit.line <= lastLineOf(node));
  if (covering.some((node) => kindOf(node) === 'ERROR'))
    return open(`Line ${hit.line} stands in code that does not parse.`);
  return covering.some((node) => node.text().includes(hit.match_text.trim()))
    ? isNot(`The match on line ${hit.line} stands in a string or a comment.`, 'COMMENT_OR_STRING')
    : isNot(`Nothing on line ${hit.line} refers to the API that the rule names.`);
}

export function remember<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Value;
}

/** A tree holds native memory, so only the latest files stay parsed. */
export function rememberParsed<Value>(cache: Map<string, Value>, path: string, parseFile: () => Value): Value {
  if (cache.size > 200 && !cache.has(path)) cache.clear();
  return remember(cache, path, parseFile);
}
