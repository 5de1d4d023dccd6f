import { Lang, parse } from '@ast-grep/napi';
import { kindOf, type Node } from '../syntax.js';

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

export function parseScript(text: string, extension: string): Node | undefined {
  const language = LANGUAGES[extension];
  return language === undefined ? undefined : parse(language, text).root();
}

/** The value of a string literal that has no substitution. */
export function stringOf(node: Node | undefined): string | undefined {
  const isLiteral = kindOf(node) === 'string' || (kindOf(node) === 'template_string' && !node?.text().includes('${'));
  return isLiteral ? node?.text().slice(1, -1) : undefined;
}
