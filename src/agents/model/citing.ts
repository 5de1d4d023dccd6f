import { lastNameOf, partsOf, trimMove } from '../../core/evidence/check.js';
import { type LineRange, mergeRanges } from '../../core/evidence/citation.js';
import { normaliseQuote } from '../../core/evidence/quote.js';
import type { Source } from '../../core/evidence/source.js';
import { objectOf } from '../../core/json.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { hasWord } from '../../core/text.js';
import { readData } from '../../read/difference/read.js';
import { ADVICE_START } from '../../read/difference/text.js';
import { markdownBlocks } from '../../sources/markdown-blocks.js';
import { linesIn } from './passages.js';

/** The fields of a model's rule that bear on what it cites. */
interface Citing {
  first_line: number;
  last_line?: number | undefined;
  also_lines?: number[] | undefined;
  symbols?: ApiSymbol[] | undefined;
  replacement?: { symbol?: ApiSymbol | undefined; advice?: string | undefined } | undefined;
  every_use?: boolean | undefined;
  shapes?: Record<string, unknown>[] | undefined;
}

const LONGEST_ADVISED_CODE = 12;

export function textOfRange(source: Source, [first, last]: LineRange): string {
  return source.lines.slice(first - 1, last).join('\n');
}

/** The lines that the model names. Those that state the change come first. */
export function listOwnRanges({ first_line, last_line = first_line, also_lines = [] }: Citing): LineRange[] {
  const others = also_lines.filter((line) => line < first_line || line > last_line);
  return [[first_line, last_line], ...mergeRanges(others.map((line) => [line, line]))];
}

export interface CitedLine {
  label: string;
  line: number;
}

/**
 * A guide says once where things have moved, or which function it speaks of, and a model that reads a part of it may
 * not see that line. So for each such name that a rule's own lines lack, this finds the nearest line that has it, or else
 * one in another source. `completed` is the rule that the proposal adds to.
 */
export function findFurtherLines(
  proposal: Citing,
  completed: Pick<Citing, 'symbols'> | undefined,
  source: Source,
  sources: readonly Source[],
): CitedLine[] {
  const cited = listOwnRanges(proposal)
    .map((range) => textOfRange(source, range))
    .join('\n');
  const differences = sources.filter((one) => one !== source && one.format === 'difference');
  const searched = [...new Set([source, ...differences, ...sources])];
  const found = differences.flatMap((one) => findAdvice(proposal, (completed ?? proposal).symbols ?? [], cited, one));
  for (const choices of [...listModuleTests(proposal, cited), ...listOwnerTests(proposal, cited)]) {
    const [best] = choices.flatMap((test) =>
      searched.flatMap((one) => findNearest(one, test, proposal.first_line) ?? []),
    );
    if (best && !found.some(({ label, line }) => label === best.label && line === best.line)) found.push(best);
  }
  return found;
}

/** The lines in which two versions advise, for one of the symbols, a name that a rewrite needs and its own lines lack. */
function findAdvice(
  { shapes = [] }: Citing,
  symbols: readonly ApiSymbol[],
  cited: string,
  difference: Source,
): CitedLine[] {
  const written = shapes.flatMap(({ rewrite, imports }) => [
    rewrite,
    ...Object.values(objectOf(imports)).map((one) => objectOf(one).name),
  ]);
  const lacking = (written.join(' ').match(/(?<![\w$])\w+/g) ?? []).filter((word) => !hasWord(cited, word));
  const paths = symbols.map((one) => partsOf(one).join());
  return difference.lines.flatMap((text, index) => {
    if (!text.startsWith(ADVICE_START) || !lacking.some((word) => hasWord(text, word))) return [];
    // An item's data follows its advice.
    const isOwn = readData(difference, index + 2).symbols.some((one) => paths.includes(partsOf(one).join()));
    return isOwn ? { label: difference.label, line: index + 1 } : [];
  });
}

type LineTest = (text: string) => boolean;

const spells = (words: string) => (text: string) => words !== '' && text.includes(words) && hasWord(text, words);

/** For each module that the rule would write, or that it moves: the lines that would back it, the best first. */
function listModuleTests({ symbols = [], replacement, shapes = [] }: Citing, cited: string): LineTest[][] {
  const known = new Set(symbols.flatMap(partsOf));
  const successor = replacement?.symbol;
  const imported = shapes.flatMap(({ imports }) => Object.values(objectOf(imports)).map((one) => objectOf(one).module));
  const written = [successor?.module, ...imported].filter((module) => typeof module === 'string');
  const homes = written.map((module) => {
    const parts = module.split('.');
    const missing = parts.findIndex((part) => !known.has(part) && !hasWord(cited, part));
    // With only the start of the module, the writer names the part that the guide never spells, if any.
    const starts = parts.map((_, index) => parts.slice(0, index + 1).join('.'));
    return missing < 0 ? [] : starts.slice(Math.max(missing, Math.min(1, parts.length - 1))).reverse();
  });
  // The line that says where a package has moved to need not say what it was called.
  const moved = symbols
    .flatMap((one) => (successor && !successor.name && !one.name ? (trimMove(one, successor)?.[0] ?? one) : []))
    .filter((one) => !hasWord(cited, lastNameOf(one)));
  return [...homes, ...moved.map(({ module }) => [module])].map((choices) => choices.map(spells));
}

/** For each symbol that only says whose argument or option is meant. A name that a rule retires must stand in its own lines. */
function listOwnerTests({ symbols = [], shapes = [], every_use }: Citing, cited: string): LineTest[][] {
  return symbols
    .filter(({ keyword }) => (keyword ? hasWord(cited, keyword) : shapes.length > 0 && !every_use))
    .map(lastNameOf)
    .filter((name) => !hasWord(cited, name))
    .map((name) => {
      const isCode = (text: string) =>
        text.includes(`${name}(`) || (text.match(/`[^`]+`/g) ?? []).some((span) => hasWord(span, name));
      return [(text) => spells(name)(text) && isCode(text)];
    });
}

function findNearest({ label, lines }: Source, test: LineTest, near: number): CitedLine | undefined {
  const [line] = lines
    .flatMap((text, index) => (test(text) ? index + 1 : []))
    .sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
  return line === undefined ? undefined : { label, line };
}

/** Advice such as "Instead, run:" says nothing without the code that it introduces, so the rule gets and cites that too. */
export function withAdvisedCode<Proposed extends Citing>(proposal: Proposed, source: Source): Proposed {
  const { first_line, last_line = first_line, replacement } = proposal;
  const advice = replacement?.advice?.trim() ?? '';
  const words = normaliseQuote(advice);
  if (!words.endsWith(':')) return proposal;
  const leadIn = linesIn([Math.max(first_line, 1), Math.min(last_line, source.lines.length)]).find((line) =>
    normaliseQuote(textOfRange(source, [Math.max(first_line, line - 4), line])).endsWith(words),
  );
  if (leadIn === undefined) return proposal;
  const [block] = markdownBlocks(textOfRange(source, [leadIn + 1, leadIn + LONGEST_ADVISED_CODE]));
  if (block?.kind !== 'fence' || !block.isClosed) return proposal;
  const end = leadIn + block.end;
  return {
    ...proposal,
    last_line: Math.max(last_line, end),
    replacement: { ...replacement, advice: `${advice}\n${textOfRange(source, [leadIn + 1, end])}` },
  };
}
