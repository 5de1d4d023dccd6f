import { Lang, parse, type SgNode } from '@ast-grep/napi';

const LANGUAGES: Record<string, Lang> = {
  '.js': Lang.JavaScript,
  '.cjs': Lang.JavaScript,
  '.mjs': Lang.JavaScript,
  '.jsx': Lang.JavaScript,
  '.ts': Lang.TypeScript,
  '.cts': Lang.TypeScript,
  '.mts': Lang.TypeScript,
  '.tsx': Lang.Tsx,
};

export const JAVASCRIPT_EXTENSIONS = Object.keys(LANGUAGES);
export const TYPESCRIPT_EXTENSIONS = JAVASCRIPT_EXTENSIONS.filter(
  (extension) => LANGUAGES[extension] !== Lang.JavaScript,
);

export type Node = SgNode;

export function parseScript(text: string, extension: string): Node | undefined {
  const language = LANGUAGES[extension];
  return language === undefined ? undefined : parse(language, text).root();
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
  return (node?.namedChildren() ?? []).filter((child) => kindOf(child) !== 'comment');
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

/** The value of a string literal that has no substitution. */
export function stringOf(node: Node | undefined): string | undefined {
  const isLiteral = kindOf(node) === 'string' || (kindOf(node) === 'template_string' && !node?.text().includes('${'));
  return isLiteral ? node?.text().slice(1, -1) : undefined;
}
