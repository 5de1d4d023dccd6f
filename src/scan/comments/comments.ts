import { remember } from '../../core/maps.js';
import { countWhile } from '../../core/sorted.js';
import type { Form } from './forms.js';
import { formsFor } from './table.js';

interface Lexicon {
  forms: readonly Form[];
  opener: RegExp;
  openerOrBrace: RegExp;
}

const lexicons = new Map<readonly Form[], Lexicon>();

function lexiconOf(forms: readonly Form[]): Lexicon {
  return remember(lexicons, forms, () => {
    const source = forms.map(({ open }) => `(${open})`).join('|');
    return { forms, opener: new RegExp(source, 'gm'), openerOrBrace: new RegExp(`${source}|[{}]`, 'gm') };
  });
}

const DEEPEST_INTERPOLATION = 100;

/** Tells whether an offset lies in a comment. It reads the text only as far as it has been asked. */
export class Comments {
  readonly #text: string;
  readonly #lexicon: Lexicon | undefined;
  /** Start, end, start, end, ... in rising order. */
  readonly #bounds: number[] = [];
  #position = 0;
  #depth = 0;

  constructor(text: string, extension: string, hasFirstLexer = false) {
    const forms = formsFor(extension, hasFirstLexer);
    this.#text = text;
    this.#lexicon = forms && lexiconOf(forms);
  }

  /** The end of the comment that holds `offset`, or -1 in code. */
  endOfCommentAt(offset: number): number {
    const lexicon = this.#lexicon;
    while (lexicon && this.#position <= offset) {
      lexicon.opener.lastIndex = this.#position;
      const found = lexicon.opener.exec(this.#text);
      this.#position = found ? this.#pass(found, lexicon) : Infinity;
    }
    const passed = countWhile(this.#bounds, (bound) => bound <= offset);
    return passed % 2 === 1 ? (this.#bounds[passed] ?? -1) : -1;
  }

  #pass(found: RegExpExecArray, lexicon: Lexicon): number {
    const from = found.index + found[0].length;
    const form = lexicon.forms.find((_, index) => found[index + 1] !== undefined);
    const known = this.#bounds.length;
    const skipCode = (start: number) => this.#skipCode(start, lexicon);
    const end = form?.end(this.#text, from, found[0], skipCode, (...bounds) => this.#bounds.push(...bounds)) ?? from;
    // A string that turned out to be a stray quote is read again, so forget what was found inside it.
    if (end === from) this.#bounds.length = known;
    if (form?.comment) this.#bounds.push(found.index, end);
    return end;
  }

  /** Reads the code inside an interpolation, up to and including its closing brace. */
  #skipCode(from: number, lexicon: Lexicon): number {
    if (this.#depth >= DEEPEST_INTERPOLATION) return from;
    this.#depth++;
    let position = from;
    for (let braces = 1; braces > 0 && position < this.#text.length; ) {
      lexicon.openerOrBrace.lastIndex = position;
      const found = lexicon.openerOrBrace.exec(this.#text);
      if (found?.[0] === '{') braces++;
      if (found?.[0] === '}') braces--;
      position = found ? this.#pass(found, lexicon) : this.#text.length;
    }
    this.#depth--;
    return position;
  }
}
