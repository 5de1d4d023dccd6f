import { join, relative } from 'node:path';
import { remember } from '../core/maps.js';
import { type CodeFile, CodeFiles, openCode } from '../languages/code-files.js';
import type { Surroundings } from '../languages/surroundings.js';
import type { LanguageRow } from '../languages/table.js';
import type { Tree } from '../scan/walk.js';
import { isInside, withSlashes } from '../store/paths.js';

/** All of a project's files in one language, also those outside the part that is checked. Paths start from the checked folder. */
export class ProjectFiles {
  readonly #tree: Tree;
  readonly #row: LanguageRow;
  readonly #lists = new Map<readonly string[], { near: CodeFiles; around: CodeFiles | undefined }>();
  readonly #dependents = new Map<string, CodeFile[]>();

  constructor(tree: Tree, row: LanguageRow) {
    this.#tree = tree;
    this.#row = row;
  }

  /** By path, which of these words each file has in its code. By default the files are those of the language. */
  spelling(words: readonly string[], extensions = this.#row.extensions): Map<string, string[]> {
    if (words.length === 0) return new Map();
    const { root, project, settings, scanner, listing, excludeFrom = root } = this.#tree;
    const { near, around } = remember(this.#lists, extensions, () => ({
      near: new CodeFiles({ ...this.#tree, part: undefined }, extensions),
      around: project
        ? new CodeFiles({ root: project, settings, scanner, listing, excludeFrom }, extensions)
        : undefined,
    }));
    const found = near.spelling(words);
    for (const [path, own] of around?.spelling(words) ?? []) {
      const absolute = join(project ?? root, path);
      if (!isInside(root, absolute)) found.set(withSlashes(relative(root, absolute)), own);
    }
    return found;
  }

  /** The same for files that can use the language's APIs, and that no resolver reads. */
  spellingUnread(words: readonly string[]): Map<string, string[]> {
    return this.spelling(words, this.#row.unreadable);
  }

  open(path: string): CodeFile | undefined {
    return openCode(this.#tree.root, path);
  }

  /** Gives the means to open the files that have a word. Each word is looked for once. */
  openSpelling(): (word: string) => CodeFile[] {
    const known = new Map<string, CodeFile[]>();
    return (word) =>
      remember(known, word, () => [...this.spelling([word]).keys()].flatMap((path) => this.open(path) ?? []));
  }

  /** By path, the files that import it, directly or through files that pass it on. */
  findDependents(paths: readonly string[], { dependence }: Surroundings): Map<string, CodeFile[]> {
    if (!dependence) return new Map();
    const nameFor = (path: string) => dependence.nameFor(withSlashes(join(this.#tree.root, path)));
    const direct = (path: string) => this.#dependents.get(nameFor(path)) ?? [];
    const through = (path: string) => direct(path).flatMap((code) => (dependence.passesOn(code) ? code.path : []));
    for (let next = paths; next.length > 0; ) {
      const fresh = next.filter((path) => !this.#dependents.has(nameFor(path)));
      for (const path of fresh) remember(this.#dependents, nameFor(path), () => []);
      for (const [path, names] of this.spelling(fresh.map(nameFor))) {
        const code = this.open(path);
        for (const name of names) if (code && dependence.dependsOn(code, name)) this.#dependents.get(name)?.push(code);
      }
      next = fresh.flatMap(through);
    }
    return new Map(
      paths.map((path) => {
        const reached = new Set([path]);
        for (const one of reached) for (const next of through(one)) reached.add(next);
        return [path, [...reached].flatMap(direct)];
      }),
    );
  }
}
