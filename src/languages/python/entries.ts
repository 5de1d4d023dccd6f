import type { LineRange } from '../../core/evidence/citation.js';
import type { Source } from '../../core/evidence/source.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { type Heading, outlineOf } from '../../sources/outline.js';
import type { Notice, NoticesFound } from '../language.js';
import { guideLanguage } from '../table.js';
import { blocksOf, fateUnder } from './blocks.js';
import { readTables } from './tables.js';

const NAME = String.raw`(?:(?::py)?:\w+:)?\x60{1,2}[!~]?[A-Za-z_][\w.]*(?:\(\))?\x60{1,2}`;
const NOUN = '(?: (?:function|class|method|module|package|constant|attribute|field|exception)(?:e?s)?)?';
const NAMES = `${NAME}(?:(?:, and |, | and )${NAME})*`;
const IS_GONE = String.raw`(?:,? (?:is|are|was|were|has|have)(?: all| now| been)* (?:deprecated|removed)\b|, deprecated\b)`;
/** `mod`: Remove the `Owner`'s `a` and `b` functions, and then nothing that narrows it down. */
const OPENING = new RegExp(
  String.raw`^(?:(?<within>${NAME}): )?(?<verb>(?:Removed?|Deprecated?) )?(?:[Tt]he )?(?:(?<owner>${NAME})['’]s )?(?<names>${NAMES})(?<noun>${NOUN})(?<end>${IS_GONE}|[.,]?$|\. | \((?!\))|: [Uu]se\b)`,
);
const INTRODUCES_REPLACEMENTS =
  /\b(?:use|using|instead|replace(?:d|ments?)? (?:by|with|them)|replacements are|prefer|alternatives?|migrate to|in favou?r of|new|added)\b/i;

/** Reads the entries of release notes that open with a name, under a heading that says deprecated or removed. */
function readEntries(source: Source, heading: Heading): Notice[] {
  const fate = fateUnder(heading);
  if (!fate) return [];
  const blocks = blocksOf(source, heading);
  return blocks.flatMap((block, index) => {
    const { within, verb, owner, names, noun = '', end = '' } = OPENING.exec(block.text)?.groups ?? {};
    const isStated = verb !== undefined || /deprecated|removed/.test(end);
    if (!names || (!isStated && !block.isItem)) return [];
    // A bare name says nothing by itself: what it is depends on the words that introduce its list.
    const leadIn = blocks
      .slice(0, index)
      .findLast((earlier) => earlier.indent < block.indent || (!earlier.isItem && earlier.indent === block.indent));
    const lastSentence = leadIn?.text.split(/\. (?=[A-Z])/).at(-1) ?? '';
    if (!isStated && INTRODUCES_REPLACEMENTS.test(lastSentence)) return [];
    const areModules = /module|package/.test(noun) || (!noun && /^(?:other )?modules\b/i.test(lastSentence));
    // A module has no methods: they belong to a class that the entry does not name.
    if (noun.includes('method') && owner && !/[A-Z]|\./.test(plain(owner) ?? '')) return [];
    const spelled = names.match(new RegExp(NAME, 'g')) ?? [];
    const apis = spelled
      .flatMap((name) => symbolOf(name, owner, within, areModules) ?? [])
      .map((symbol) => ({ symbol }));
    const range: LineRange = [block.first, Math.min(block.last, block.first + 12)];
    return apis.length > 0
      ? {
          source,
          ranges: [range],
          read: [[block.first, block.last] as const],
          quote: spelled[0] ?? '',
          apis,
          removed: fate === 'removed',
        }
      : [];
  });
}

function plain(spelled: string | undefined): string | undefined {
  return spelled && /`[!~]?([\w.]+)/.exec(spelled)?.[1];
}

function symbolOf(
  spelled: string,
  owner: string | undefined,
  within: string | undefined,
  areModules: boolean,
): ApiSymbol | undefined {
  const written = plain(spelled) ?? '';
  if (spelled.includes(':mod:') || areModules) return owner ? undefined : { language: 'python', module: written };
  const prefix = plain(owner ?? within);
  const isWhole = /^[a-z_]\w*\./.test(written);
  if (/^:c:|^:(?:ref|term|pep|gh|file|program|option|envvar):/.test(spelled) || (!isWhole && !prefix)) return undefined;
  const path = (isWhole ? written : `${prefix}.${written}`).split('.');
  // Modules are in small letters. A class that is too, as in datetime.datetime, shows by the module that the entry names.
  const known = plain(within)?.split('.');
  const length =
    known?.every((part, index) => path[index] === part) && known.length < path.length
      ? known.length
      : path.findIndex((part, index) => index === path.length - 1 || /^[A-Z]/.test(part));
  return length > 0
    ? { language: 'python', module: path.slice(0, length).join('.'), name: path.slice(length).join('.') }
    : undefined;
}

export function readPythonNotes(sources: readonly Source[]): NoticesFound {
  const sections = sources
    .filter((source) => guideLanguage(source) === 'python')
    .flatMap((source) => outlineOf(source).headings.map((heading) => ({ source, heading })));
  const tables = sections.map(({ source, heading }) => readTables(source, heading));
  return {
    notices: [
      ...sections.flatMap(({ source, heading }) => readEntries(source, heading)),
      ...tables.flatMap(({ notices }) => notices),
    ],
    rejected: tables.flatMap(({ rejected }) => rejected),
  };
}
