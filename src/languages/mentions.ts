import { lastNameOf } from '../core/evidence/check.js';
import { fail } from '../core/problems.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import { escapeRegex } from '../core/text.js';
import { scan } from '../scan/scan.js';
import type { Tree } from '../scan/walk.js';
import type { HitLine } from './language.js';

/** Where names stand in code as words. It narrows down what has to be parsed. */
export class Mentions {
  readonly #tree: Tree;
  readonly #extensions: string[];
  readonly #lines = new Map<string, HitLine[]>();

  constructor(tree: Tree, extensions: string[]) {
    this.#tree = tree;
    this.#extensions = extensions;
  }

  async find(words: readonly string[]): Promise<void> {
    const fresh = [...new Set(words)].filter((word) => !this.#lines.has(word));
    if (fresh.length === 0) return;
    const detectorFor = (word: string) => [
      {
        pattern: `(?<![\\w$])${escapeRegex(word)}(?![\\w$])`,
        target_extensions: this.#extensions,
        multiline: false,
        scope: 'code' as const,
      },
    ];
    const { rules } = await scan(
      this.#tree,
      fresh.map((id) => ({ id, detector: detectorFor(id) })),
      { maxLineChars: 20 },
    );
    for (const [index, word] of fresh.entries()) {
      if (rules[index]?.population.truncated)
        fail('SCANNER_UNAVAILABLE', `the search for ${word} ran out of time. Run the command again.`);
      this.#lines.set(
        word,
        (rules[index]?.hits ?? []).map(({ file, line }) => ({ file, line, match_text: word })),
      );
    }
  }

  /** The lines with the symbol's last name; with `owners`, only in files that also have one of those words. */
  of(symbol: ApiSymbol, owners: readonly string[] = []): HitLine[] {
    const files = new Set(owners.flatMap((word) => this.#lines.get(word) ?? []).map(({ file }) => file));
    return (this.#lines.get(lastNameOf(symbol)) ?? []).filter(({ file }) => owners.length === 0 || files.has(file));
  }
}
