import { tmpdir } from 'node:os';
import * as ts from 'typescript/ast';
import { lastNameOf } from '../../core/evidence/check.js';
import { type LineRange, mergeRanges } from '../../core/evidence/citation.js';
import type { Source } from '../../core/evidence/source.js';
import { groupBy } from '../../core/maps.js';
import { hasWord, plural } from '../../core/text.js';
import { ApiTypes } from '../../languages/javascript/api-types.js';
import { Compiler, parsed } from '../../languages/javascript/compiler.js';
import { withoutScheme } from '../../languages/javascript/modules.js';
import { deprecationOf, lineOf, nameOf, textOf } from '../../languages/javascript/nodes.js';
import { modulesIn, probeText } from '../../languages/javascript/targets.js';
import { isUrl } from '../../sources/source-policy.js';
import { withoutLinks, withSlashes } from '../../store/paths.js';
import { combineAdvice } from '../overloads.js';
import type { Notice, ReadEntry, ReaderContext } from '../reader.js';
import { ApiNames, ownerOf } from './api-names.js';
import { type Deprecation, deprecationsIn } from './deprecations.js';
import { entryPointsOf } from './entry-points.js';

const LONGEST_CITED_TAG = 8;
/** More declarations that say the same add nothing to a citation. */
const MOST_CITED = 12;

/** Reads the `@deprecated` declarations of `.d.ts` files as the checker sees them. It is given their stored text. */
export function readDeclarations(sources: readonly Source[], { locate, progress }: ReaderContext): ReadEntry[] {
  const pathOf = ({ url, hash }: Source) =>
    withSlashes(isUrl(url) ? `${tmpdir()}/${hash}/index.d.ts` : withoutLinks(locate(url)));
  const byPath = new Map(sources.map((source) => [pathOf(source), source]));
  const entries = entryPointsOf(byPath);
  const probes = groupBy(entries, ({ folder }) => `${folder}/ruleseal-probe.mts`);
  const texts = new Map([
    ...[...byPath].map(([path, { lines }]) => [path, lines.join('\n').replace(/[\u2028\u2029]/g, ' ')] as const),
    ...[...probes].map(([path, own]) => [path, probeText(own.map(({ specifier }) => specifier))] as const),
  ]);
  const compiler = new Compiler(tmpdir());
  try {
    const { program } = compiler.open({ texts, options: { types: [] } });
    const types = new ApiTypes(program.getProject().checker);
    const files = new Map([...byPath].map(([path, source]) => [parsed(program, path), source]));
    const imported = [...probes].flatMap(([path, own]) => {
      const found = modulesIn(types, parsed(program, path));
      return own.flatMap(({ module, specifier }) =>
        (found.get(specifier) ?? []).map((symbol) => [module, symbol] as const),
      );
    });
    const ambient = types.checker
      .getAmbientModules()
      .filter(({ name }) => !name.includes('*'))
      .map((symbol) => [withoutScheme(symbol.name.slice(1, -1)), symbol] as const);
    const names = new ApiNames(types, [...files.keys()], [...imported, ...ambient]);
    const tagged = [...files].filter(([{ text }]) => text.includes('@deprecated'));
    return tagged.flatMap(([file, source], index) => {
      progress?.(`Reading deprecations: ${index} of ${plural(tagged.length, 'file')}`, true);
      return deprecationsIn(file, names, types).flatMap((deprecation) => {
        const notice = toNotice(source, deprecation, files);
        return deprecation.declarations.map((declaration) => toReadEntry(source, declaration, notice));
      });
    });
  } finally {
    compiler.close();
  }
}

function toReadEntry(source: Source, declaration: ts.Node, notice: Notice | undefined): ReadEntry {
  const { line, tagLine } = linesOf(declaration);
  const entry = {
    source,
    heading: 'Deprecated declarations',
    lines: [Math.min(tagLine, line), line] as const,
    notices: notice ? [notice] : [],
  };
  if (notice) return entry;
  const subject =
    [ownerOf(declaration), declaration].flatMap((node) => (node && textOf(nameOf(node))) ?? []).join('.') ||
    'an export';
  if (!ts.isParameterDeclaration(declaration))
    return { ...entry, subject, setAside: 'No entry point of the package leads to it by a name.' };
  if (isParameterProperty(declaration))
    return { ...entry, subject, setAside: 'Its tag is that of the property which it declares.' };
  const lines = [Math.min(lineOf(declaration.parent), tagLine), line] as const;
  return { ...entry, subject, lines, unread: 'It is one parameter, so only some calls are affected.' };
}

/** Of `constructor(public old)`, the compiler makes a property and a parameter, and gives the tag to both. */
function isParameterProperty(parameter: ts.Node): boolean {
  const type = parameter.parent.parent;
  const isTwin = (member: ts.Node) => textOf(nameOf(member)) === textOf(nameOf(parameter)) && deprecationOf(member);
  return ts.isConstructorDeclaration(parameter.parent) && ts.isClassDeclaration(type) && type.members.some(isTwin);
}

/** The lines of a declaration's name, and of its tag. */
function linesOf(declaration: ts.Node): { line: number; tagLine: number } {
  const tag = deprecationOf(declaration) ?? declaration;
  const tagLine = declaration.getSourceFile().getLineAndCharacterOfPosition(tag.pos).line + 1;
  return { line: lineOf(nameOf(declaration) ?? declaration), tagLine };
}

function toNotice(
  source: Source,
  { declarations, symbols, traits, advice, rewrite: shown }: Deprecation,
  files: ReadonlyMap<ts.SourceFile, Source>,
): Notice | undefined {
  const cited = declarations.slice(0, MOST_CITED).map(linesOf);
  const ranges = mergeRanges(
    cited.flatMap(({ line, tagLine }): LineRange[] => [
      [tagLine, Math.min(line, tagLine + LONGEST_CITED_TAG)],
      [line, line],
    ]),
  );
  const alsoCited: NonNullable<Notice['alsoCited']> = [];
  let words = ranges.flatMap(([first, last]) => source.lines.slice(first - 1, last)).join('\n');
  // The cited lines must spell the name. For a constructor or a renamed export, cite the class or the export too.
  const [symbol, ...others] = symbols.flatMap(({ symbol, exportedAt }) => {
    const name = lastNameOf(symbol);
    if (hasWord(words, name)) return symbol;
    for (const node of [ownerOf(declarations[0]), exportedAt]) {
      const [home, line] = node ? [files.get(node.getSourceFile()), lineOf(nameOf(node) ?? node)] : [];
      if (!home || !line || !hasWord(home.lines[line - 1] ?? '', name)) continue;
      alsoCited.push({ source: home, line });
      words += `\n${name}`;
      return symbol;
    }
    return [];
  });
  const tagged = source.lines[(cited[0]?.tagLine ?? 0) - 1] ?? '';
  const quote = tagged
    .slice(tagged.indexOf('@deprecated'))
    .replace(/\*\/.*/, '')
    .trim();
  const advised = combineAdvice([...advice].map(([node, own]) => ({ ...own, lines: linesOfTag(node) })));
  const rewrite = shown && words.includes(shown.example.after) ? shown : undefined;
  return (
    symbol && { rewrite, ranges, alsoCited, quote, apis: [{ symbol, others, ...traits }], fate: 'deprecated', advised }
  );
}

function linesOfTag(declaration: ts.Node): LineRange {
  const { line, tagLine } = linesOf(declaration);
  const length = deprecationOf(declaration)?.getText().trimEnd().split('\n').length ?? 1;
  return [tagLine, Math.max(tagLine, Math.min(line, tagLine + length - 1))];
}
