import * as z from 'zod';
import { lastNameOf } from '../../core/evidence/check.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { CodeFiles } from '../../languages/code-files.js';
import type { ApiItem } from '../../languages/package-api.js';
import type { Pairing } from './change.js';

/** What one file must hold to reach a name: all these words, and this piece of text. */
export const spellingSchema = z.object({ words: z.array(z.string()), path: z.string() });
export type Spelling = z.infer<typeof spellingSchema> & Pick<ApiItem, 'isReachedBy'>;

export function toSpelling(item: ApiItem): Spelling {
  const module = item.symbols[0]?.module ?? '';
  return {
    words: [...wordsToReach(item)],
    // Code spells a module with a slash in one piece. It gets to a private member through its owner, which may be public.
    path: !(item.kind === 'member' && item.isPrivate) && module.includes('/') ? module : '',
    isReachedBy: (text) => item.isReachedBy?.(text) ?? true,
  };
}

/** The name of a member may be any common word, so the file must also name its type or its package. */
export function toPublicSpelling({ module, name = module, language }: ApiSymbol): Spelling {
  const steps = name.split('.').filter((step) => step !== '<init>' && step !== 'default');
  const last = lastNameOf({ language, module });
  if (language !== 'javascript') return { words: [...steps, last], path: '' };
  return { words: [steps.at(-1) ?? last], path: /^(?:@[^/]*\/)?[^/]*/.exec(module)?.[0] ?? '' };
}

/** For a name of which it is not yet known whether it has changed. A member's symbols would cost questions to the checker. */
export function toNameSpellings({ old }: Pairing): Spelling[] {
  return old.kind === 'member' ? [{ words: [old.name], path: '' }] : old.symbols.map(toPublicSpelling);
}

/** What the workspace was asked, and its answers. A difference holds for all code that answers alike. */
export class AskedSpellings {
  spellings: Spelling[] = [];
  spelled: boolean[] = [];
  readonly #files: CodeFiles;

  constructor(files: CodeFiles) {
    this.#files = files;
  }

  /** Those of which some file has a spelling. */
  select<Subject>(subjects: readonly Subject[], spell: (subject: Subject) => Spelling[]): Set<Subject> {
    const asked = subjects.flatMap((subject) => spell(subject).map((spelling) => ({ subject, spelling })));
    const spellings = asked.map(({ spelling }) => spelling);
    const spelled = findSpelled(spellings, this.#files);
    [this.spellings, this.spelled] = [this.spellings.concat(spellings), this.spelled.concat(spelled)];
    return new Set(asked.filter((_, index) => spelled[index]).map(({ subject }) => subject));
  }
}

/** For each of them, whether some file has it. */
export function findSpelled(spellings: readonly Spelling[], files: CodeFiles): boolean[] {
  const found = files.spelling(spellings.flatMap(({ words }) => words));
  const spelled = Array.from(files.openEach(found), ([{ text }, words]) => ({ text, held: new Set(words) }));
  return spellings.map(({ words, path, isReachedBy }) =>
    spelled.some(
      ({ text, held }) => words.every((word) => held.has(word)) && text.includes(path) && (isReachedBy?.(text) ?? true),
    ),
  );
}

function wordsToReach({ kind, spelledWith, symbols: [symbol] }: ApiItem): readonly string[] {
  if (spelledWith || !symbol) return spelledWith ?? [];
  const { language, module, keyword } = symbol;
  if (keyword !== undefined) return [lastNameOf(symbol), keyword];
  return kind === 'member' ? [lastNameOf(symbol)] : [lastNameOf({ language, module }), lastNameOf(symbol)];
}
