import type { Block, Item, Paragraph } from '../../sources/blocks.js';
import { type EntryList, linesOf } from './entry-list.js';
import { POINTS_DOWN, readLead } from './leads.js';
import { hasName, isStruckOut, sentencesOf } from './masking.js';
import { type OpenEntry, REASONS, withoutLabel } from './open-entry.js';
import { asDetail, type Preamble, under } from './preamble.js';
import { oldColumnOf, readTable } from './rows.js';
import { readStatement } from './statements.js';
import { readTitle } from './titles.js';
import { ADVISES, MAY_RETIRE, ONLY_NAMES, RETIRES } from './words.js';

const LINK_WITHIN_PAGE = /^\[.{1,300}\]\(#[^()]*\)$/;
const SPEAKS_OF_MODULE = /\b[Tt]he (?:main )?(«\d+») (?:namespace|module)\b/;
const REFERS_ELSEWHERE = /^(?:see|for (?:more|details))\b/i;
const LONGEST_CAPTION = 60;

/** Finds the entries among paragraphs, lists and tables. What is no entry of its own belongs to its host: the entry that it stands in. */
export class ListReader {
  readonly #entries: EntryList;

  constructor(entries: EntryList) {
    this.#entries = entries;
  }

  /** With `isWholeSection`, the blocks are all that a marked section has, so their prose is an entry whatever it says. */
  read(blocks: readonly Block[], given: Preamble, host?: OpenEntry, isWholeSection = false): void {
    const entries = this.#entries;
    let preamble = given;
    let led: Preamble | undefined;
    let current = host;
    for (const [index, block] of blocks.entries()) {
      const names =
        block.kind === 'paragraph' && led?.isListed ? ONLY_NAMES.exec(entries.textOf(block))?.[1] : undefined;
      if (block.kind !== 'code' && (block.kind !== 'paragraph' || names) && (led ?? preamble).isListed) current = host;
      if (block.kind === 'item') this.#item(block, led ?? preamble, current);
      else if (block.kind === 'table')
        readTable(block, entries.textOf(blocks[index - 1]), led ?? preamble, entries, current);
      else if (led && names) entries.open(linesOf(block), led, host).read(names, led, true);
      else if (block.kind === 'paragraph') {
        if (index === 0 || blocks[index + 1]?.kind === 'table')
          preamble = this.#scoped(preamble, entries.textOf(block));
        const { below, rest } = this.#introduction(block, entries.textOf(block), blocks[index + 1], preamble, host);
        if (!host && this.#isEntry(rest, preamble, below, isWholeSection && !current))
          current = entries.openFor(block, rest, preamble);
        else if (below) current = host;
        current?.read(rest, preamble);
        current?.paragraphs.push(block);
        led = below;
      }
      if (current && !host) current.lines[1] = block.last;
    }
  }

  /** "These members of the `kit` module are gone" says where the short names below it belong. */
  #scoped(preamble: Preamble, text: string): Preamble {
    const [module] = this.#entries.masks.namesIn(SPEAKS_OF_MODULE.exec(text.split(ADVISES, 1)[0] ?? '')?.[1]);
    return module ? { ...preamble, scope: module } : preamble;
  }

  /** Under a heading that marks all below it, a paragraph is an entry if it names an API or is the only thing there. */
  #isEntry(text: string, preamble: Preamble, below: Preamble | undefined, isAlone: boolean): boolean {
    if (text === '') return false;
    if (below?.lead.says === 'unclear' && below.lead.retires) return true;
    if (!preamble.isListed) return this.#entries.marksChange(text, preamble);
    if (below?.lead.says === 'advice' && !REFERS_ELSEWHERE.test(text)) return true;
    if (isAlone) return !/^(?:none|nothing|n\/a|(?:there (?:are|were) )?no )/i.test(text);
    if (!hasName(text) && POINTS_DOWN.test(text)) return false;
    const namesApi = this.#entries.masks.namesIn(text).some(({ path }) => path.length > 0);
    if (namesApi && !REFERS_ELSEWHERE.test(text)) return true;
    return sentencesOf(text).some((one) => RETIRES.test(one)) || this.#entries.marksChange(text, preamble);
  }

  #item(item: Item, preamble: Preamble, host: OpenEntry | undefined): void {
    const entries = this.#entries;
    const [opening, ...inside] = item.blocks;
    if (opening?.kind !== 'paragraph' || LINK_WITHIN_PAGE.test(opening.text)) return;
    const text = entries.textOf(item);
    const label = withoutLabel(text, preamble, entries.masks, linesOf(opening));
    const { below, rest } = this.#introduction(opening, label.rest, inside[0], label.labelled);
    const isStruck = isStruckOut(opening.text);
    const said = isStruck ? entries.masks.mask(opening.text.replace(/~~|<\/?\w+>/g, ''), linesOf(opening)) : rest;
    const { lead } = preamble;
    const needsItsHost = host && (lead.says === 'advice' || (lead.says === 'unclear' && lead.retires));
    const hasContent = said !== '' || (text === '' && inside.length > 0);
    const isEntry = !needsItsHost && ((preamble.isListed && hasContent) || entries.marksChange(said, preamble));
    const entry = isEntry ? entries.openFor(item, said, preamble, host) : undefined;
    if (entry && isStruck) entry.setAside = REASONS.struckOut;
    const owner = entry ?? host;
    owner?.read(rest, preamble, isEntry);
    owner?.paragraphs.push(opening);

    const detail = { ...asDetail(preamble), setAside: entry?.setAside ?? preamble.setAside };
    const end = inside.findIndex(({ kind }) => kind !== 'item' && kind !== 'table');
    const introduced = end < 0 ? inside : inside.slice(0, end);
    for (const block of introduced) {
      if (block.kind === 'item') this.#item(block, below ?? detail, owner);
      else if (block.kind === 'table') readTable(block, text, below ?? detail, entries, owner);
    }
    this.read(inside.slice(introduced.length), detail, owner);
  }

  /** `below` is the preamble that a paragraph gives the list after it, and `rest` is what else it says. `text` has no label. */
  #introduction(paragraph: Paragraph, text: string, next: Block | undefined, preamble: Preamble, host?: OpenEntry) {
    const { masks } = this.#entries;
    const whole = this.#entries.textOf(paragraph);
    if (!this.#mayIntroduce(text, next)) return { below: undefined, rest: whole };
    const captioned = this.#captioned(paragraph, text, preamble);
    if (captioned) return { below: captioned, rest: '' };
    const lead = readLead(text, masks);
    const below = lead && under(preamble, lead, linesOf(paragraph));
    const governs =
      (below?.isListed && lead?.says !== 'unclear') || (next?.kind === 'table' && oldColumnOf(next, masks));
    if (!below || !governs) return { below, rest: whole };
    const earlier = sentencesOf(text).slice(0, -1);
    const matters = (sentence: string) => host?.needsEverySentence || hasName(sentence.replace(SPEAKS_OF_MODULE, ''));
    return { below, rest: earlier.filter(matters).join(' ') };
  }

  /** A name alone is an entry if what follows explains it, and a label if what follows has entries of its own. */
  #mayIntroduce(text: string, next: Block | undefined): boolean {
    const following = this.#entries.textOf(next);
    const isNameList = next?.kind === 'paragraph' && text.endsWith(':') && ONLY_NAMES.test(following);
    if (next?.kind !== 'item' && next?.kind !== 'table' && !isNameList) return false;
    if (ONLY_NAMES.test(text)) return MAY_RETIRE.test(following) || following.startsWith('«');
    return readStatement(sentencesOf(text).at(-1) ?? '', this.#entries.masks)?.fate === undefined;
  }

  /** Many changelogs have a line such as "Deprecations:" where others have a heading. */
  #captioned(paragraph: Paragraph, text: string, preamble: Preamble): Preamble | undefined {
    if (text.length > LONGEST_CAPTION || POINTS_DOWN.test(text) || RETIRES.test(text.replace(/^\w+/, '')))
      return undefined;
    const { mark, isCategory, lead } = readTitle(text.replace(/:$/, ''), this.#entries.masks);
    if (!mark || !(isCategory || mark === 'quiet')) return undefined;
    return { ...preamble, mark, lead, isListed: mark !== 'quiet', cited: [...preamble.cited, linesOf(paragraph)] };
  }
}
