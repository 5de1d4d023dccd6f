import type { Source } from '../../core/evidence/source.js';
import type { Heading } from '../../sources/outline.js';
import type { NamedApi, Notice, NoticesFound } from '../language.js';
import { type Block, blocksOf } from './blocks.js';

const RULE = /^[\s|+:=-]+$/;
const FIRST_CELL = /^(\s*)(?:\|\s*(.*?)\s*\||(\S.*?)(?:\s{2,}|$))/;
const GONE = /\b(removed|expired|deprecated)\b/i;
/** The names under which these packages' own guides import them. */
const USUAL_NAMES: Record<string, string> = {
  np: 'numpy',
  pd: 'pandas',
  sp: 'scipy',
  mpl: 'matplotlib',
  tf: 'tensorflow',
  nx: 'networkx',
};

interface Listed {
  line: number;
  name: string;
  quote: string;
  removed: boolean;
}

/** Reads tables whose first column is headed removed or deprecated, and bare lists of names after such words. */
export function readTables(source: Source, heading: Heading): NoticesFound {
  const blocks = blocksOf(source, heading);
  const listed = blocks.flatMap((block, index) => [
    ...rowsOf(source, block),
    ...namesInBrackets(source, block, blocks[index - 1]),
  ]);
  const namespace = [heading.title, ...blocks.map(({ text }) => text)]
    .map((text) => /(?:`([a-z][\w.]*)`+|^([a-z][\w.]*)) (?:namespace|module)\b/.exec(text))
    .find(Boolean);
  const apiOf = (name: string) =>
    toApi(source, name.includes('.') ? name : namespace && `${namespace[1] ?? namespace[2]}.${name}`);
  const reason =
    'Nothing shows which module the name belongs to; it may be a member of an instance. It needs a reader.';
  return {
    notices: listed.flatMap(({ line, name, quote, removed }): Notice | [] => {
      const api = apiOf(name);
      return api ? { source, ranges: [[line, line]], read: [[line, line]], quote, apis: [api], removed } : [];
    }),
    rejected: listed
      .filter(({ name }) => !apiOf(name))
      .map(({ name, line }) => ({ suspected_change: name, reason, source_label: source.label, line })),
  };
}

/** Only the first column is read: the replacement stands in another. */
function rowsOf(source: Source, { first, last, indent }: Block): Listed[] {
  const lines = source.lines.slice(first - 1, last).map((text, index) => ({ text, line: first + index }));
  const cells = lines
    .filter(({ text }) => !RULE.test(text))
    .flatMap(({ text, line }) => {
      const [, space = '', piped, plain] = FIRST_CELL.exec(text) ?? [];
      return space.length === indent ? { line, cell: piped ?? plain ?? '' } : [];
    });
  const fate = GONE.exec(cells[0]?.cell ?? '')?.[1];
  if (!fate || !lines.slice(0, 3).some(({ text }) => RULE.test(text))) return [];
  return cells.slice(1).flatMap(({ line, cell }) => {
    const name = /^[`*]*([A-Za-z_][\w.]*)(?:\(\))?[`*]*$/.exec(cell.replaceAll('\\_', '_'))?.[1];
    return name ? { line, name, quote: cell, removed: fate.toLowerCase() !== 'deprecated' } : [];
  });
}

function namesInBrackets(source: Source, { first, last, text }: Block, previous: Block | undefined): Listed[] {
  const [, before = '', list] =
    /^(.*): \[((?:`+\w+`+,? ?){2,})\]\.?$/.exec(text.startsWith('[') ? `${previous?.text} ${text}` : text) ?? [];
  const fate = /\b(?:has|have) been (removed|deprecated)\b/.exec(before)?.[1];
  if (!list || !fate || /\b(?:use|instead|with)\W*$/i.test(before)) return [];
  return (list.match(/\w+/g) ?? []).map((name) => {
    const line = first + source.lines.slice(first - 1, last).findLastIndex((one) => one.includes(`\`${name}\``));
    return { line, name, quote: name, removed: fate === 'removed' };
  });
}

function toApi(source: Source, path: string | null | undefined): NamedApi | undefined {
  if (!path) return undefined;
  const [head = '', ...rest] = path.split('.');
  const imported = new RegExp(String.raw`\bimport ([\w.]+) as ${head}\b`).exec(source.lines.join('\n'))?.[1];
  const root = imported ?? (Object.hasOwn(USUAL_NAMES, head) ? USUAL_NAMES[head] : head);
  const module = [root, ...rest.slice(0, -1)].join('.');
  const usual = Object.entries(USUAL_NAMES).find(([, name]) => name === module)?.[0];
  return {
    symbol: { language: 'python', module, name: rest.at(-1) },
    localName: rest.length === 1 && head !== module ? head : usual,
  };
}
