import { remember } from '../core/maps.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import { anyOf, escapeRegex } from '../core/text.js';
import { type CodeFile, toCodeFile } from '../languages/code-files.js';
import { kindOf, spanOf } from '../languages/syntax.js';
import { LANGUAGES, type LanguageRow } from '../languages/table.js';
import type { Detector, Found, SearchedFile } from './detector.js';
import { holds } from './edits.js';
import { compileShape } from './shapes/compile.js';
import { GRAMMARS } from './shapes/grammars.js';
import { listNames, matchShape, type ShapeMatch } from './shapes/match.js';
import { rewriteMatch } from './shapes/rewrite.js';
import { CAPTURE, findLiterals, listPatternTexts, needsApi, type Shape, shapeSchema } from './shapes/shape.js';
import { parseTemplate, type Template } from './shapes/template.js';

/** Forms of code, as ast-grep matches them. */
export const shapes: Detector<Shape> = {
  field: 'shapes',
  entry: shapeSchema,
  algorithms: () => ({ shapes: 'ast-grep-on-plain-code-v1' }),
  wantsTypes: ({ types }) => types !== undefined,
  describe(shape, symbols) {
    const { rule, constraints, types, from, rewrite, imports = {}, reason = '' } = shape;
    const isAnchored = needsApi(shape) && symbols.length > 0;
    const literals = isAnchored ? listNames(symbols) : findLiterals(rule);
    const spelled = literals ? anyOf([...new Set(literals)].map(escapeRegex)) : String.raw`\S`;
    const isPlain = Object.keys(rule).length === 1 && typeof rule.pattern === 'string';
    const conditions = [constraints, types, from].flatMap((one) => (one ? ` where ${JSON.stringify(one)}` : []));
    return {
      text: (isPlain ? rule.pattern : JSON.stringify(rule)) + conditions.join(''),
      reason,
      pattern: {
        pattern: isAnchored ? String.raw`(?<![\w$])${spelled}(?![\w$])` : spelled,
        target_extensions: findLanguage(shape).extensions,
        scope: 'all',
      },
      rewrite:
        rewrite === undefined
          ? undefined
          : {
              text: rewrite,
              writes: rewrite.split(CAPTURE),
              matched: [...listPatternTexts(rule), ...Object.values(from ?? {})].join(' ').replace(CAPTURE, ' '),
              imports: Object.values(imports),
              isCode: true,
            },
    };
  },
  matcher(shape, symbols, where) {
    const match = prepare(shape, symbols, where);
    return (file) => {
      const { code, matches = [], unparsed } = match(file) ?? {};
      if (!code) return [];
      if (unparsed !== undefined) file.onUnparsed?.(offsetOnDisk(code, unparsed));
      return matches.map((one): Found => {
        const { start, end } = placeHit(one);
        const from = offsetOnDisk(code, start);
        const onName = one.name?.isConfirmed ? 'TRUE_POSITIVE' : 'UNDECIDABLE';
        return {
          start: from,
          // A notebook has its code in strings, so only the start of a match is sure there.
          end: from === start ? end : from + 1,
          ...(one.name && file.uses?.covers(file.path) && { onName }),
          ...(one.isPossible && { isPossible: true }),
        };
      });
    };
  },
  rewriter(shape, symbols, where) {
    const match = prepare(shape, symbols, where);
    const templates = new Map<string, Template>();
    return (file) => {
      const matched = match(file);
      if (!matched) return [];
      const { code, grammar, plain } = matched;
      return matched.matches.map((one) => {
        const { start, end } = placeHit(one);
        const from = offsetOnDisk(code, start);
        if (from !== start)
          return { start: from, end: from, edits: [], left: 'stands in a notebook, which is not edited' };
        const isProp = kindOf(one.node) === 'jsx_attribute';
        const parse = () => parseTemplate(shape.rewrite ?? '', grammar, isProp);
        const template = remember(templates, `${grammar.name} ${isProp}`, parse);
        const edit = rewriteMatch(one.node, { shape, template, grammar, text: code.text, plain });
        return typeof edit === 'string' ? { start, end, edits: [], left: edit } : { start, end, edits: [edit] };
      });
    };
  },
};

/** Whether a rule has a shape whose matches need have nothing to do with its symbols, so that no resolver can judge them. */
export function findsBeyondSymbols(rule: Record<string, unknown>): boolean {
  return (shapeSchema.array().safeParse(rule.shapes).data ?? []).some((shape) => !needsApi(shape));
}

function findLanguage({ language }: Shape): LanguageRow {
  return LANGUAGES.find(({ names }) => names.includes(language)) as LanguageRow;
}

function prepare(shape: Shape, symbols: readonly ApiSymbol[], where: string) {
  const compiled = compileShape(shape, GRAMMARS[findLanguage(shape).names[0]] ?? [], symbols, where);
  return ({ path, text, uses }: SearchedFile) => {
    const code = toCodeFile(path, text);
    const own = code && compiled.find(({ grammar }) => grammar.extensions.includes(code.extension));
    const matched = own && matchShape(shape, own, symbols, code, uses);
    return matched && { ...matched, code, grammar: own.grammar };
  };
}

/** A hit begins at the name of the API. The calls of a chain all begin at one place, and that may be lines away. */
function placeHit({ node, name }: ShapeMatch) {
  const span = spanOf(node);
  return name && holds(span, name) ? { ...span, start: name.start } : span;
}

function offsetOnDisk(code: CodeFile, offset: number): number {
  const { line, column } = code.placeOnDisk(code.positionOf(offset));
  return code.whole.startOf(line) + column - 1;
}
