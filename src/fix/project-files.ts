import { join, relative } from 'node:path';
import { once, remember } from '../core/maps.js';
import { type CodeFile, CodeFiles, openCode } from '../languages/code-files.js';
import { COMPONENT_EXTENSIONS } from '../languages/markup.js';
import type { Surroundings } from '../languages/surroundings.js';
import type { LanguageRow } from '../languages/table.js';
import { findTextFiles, type TextFile } from '../languages/text-files.js';
import type { Tree } from '../scan/walk.js';
import { extensionOf, isInside, withSlashes } from '../store/paths.js';

/** All of a project's files in one language, also those outside the part that is checked. Paths start from the checked folder. */
export class ProjectFiles {
  readonly #tree: Tree;
  readonly #row: LanguageRow;
  readonly #near: () => CodeFiles;
  readonly #around: () => CodeFiles | undefined;
  /** The project around the checked folder, if there is one. */
  readonly #outer: Tree | undefined;
  readonly #dependents = new Map<string, CodeFile[]>();

  constructor(tree: Tree, row: LanguageRow) {
    this.#tree = tree;
    this.#row = row;
    const { root, project, settings, scanner, listing, excludeFrom = root } = tree;
    this.#outer = project === undefined ? undefined : { root: project, settings, scanner, listing, excludeFrom };
    this.#near = once(() => new CodeFiles({ ...tree, part: undefined }, row.extensions));
    this.#around = once(() => this.#outer && new CodeFiles(this.#outer, row.extensions));
  }

  /** By path, which of these words each file has in its code. */
  spelling(words: readonly string[]): Map<string, string[]> {
    if (words.length === 0) return new Map();
    const { root, project = root } = this.#tree;
    const found = this.#near().spelling(words);
    for (const [path, own] of this.#around()?.spelling(words) ?? []) {
      const absolute = join(project, path);
      if (!isInside(root, absolute)) found.set(withSlashes(relative(root, absolute)), own);
    }
    return found;
  }

  /** The files of any other type, or with `withCode` of any type at all, that have one of the words. */
  findTexts(words: readonly string[], withCode = false): (TextFile & { isCode: boolean })[] {
    const [tree, { extensions, unreadable }] = [this.#outer ?? this.#tree, this.#row];
    // A component is partly a template, which no resolver reads.
    const read = extensions.filter((one) => !COMPONENT_EXTENSIONS.includes(one));
    return findTextFiles(tree, words, withCode ? [] : read).map(({ path, text }) => ({
      path: withSlashes(relative(this.#tree.root, join(tree.root, path))),
      text,
      isCode: [...read, ...unreadable].includes(extensionOf(path)),
    }));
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
