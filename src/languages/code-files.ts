import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Lines, type Position } from '../core/lines.js';
import { escapeRegex } from '../core/text.js';
import { openCodeText, textOnDisk, toCodeText, withFlagsBlanked } from '../scan/code-text.js';
import { type IgnoreComment, ignoreCommentsOf } from '../scan/ignore-comments.js';
import { Prefilter } from '../scan/prefilter.js';
import { scanProfile } from '../scan/scanners.js';
import { type Tree, walk } from '../scan/walk.js';
import { extensionOf, isLink, withSlashes } from '../store/paths.js';
import { cellsOf, type EmbeddedCode, scriptBlocksOf } from './embedded-code.js';
import { inertTextOf } from './inert-text.js';
import { COMPONENT_EXTENSIONS, PAGE_EXTENSIONS } from './markup.js';

/** The code of one file as every resolver sees it: decoded, with LF line ends, and without what is not code. */
export class CodeFile extends Lines {
  /** Relative to the workspace. */
  readonly path: string;
  readonly extension: string;
  /** The file with all that is not code. */
  readonly whole: Lines;
  readonly #origins: EmbeddedCode['origins'];
  #ignores: Map<number, IgnoreComment[]> | undefined;

  constructor(path: string, whole: string, { text, extension, origins }: EmbeddedCode) {
    super(text);
    this.path = path;
    this.extension = extension;
    this.#origins = origins;
    this.whole = whole === text ? this : new Lines(whole);
  }

  ignoreCommentsAt(lineStart: number): IgnoreComment[] | undefined {
    this.#ignores ??= ignoreCommentsOf(this.text, this.extension) ?? new Map();
    return this.#ignores.get(lineStart);
  }

  /** Only in a notebook does this differ from the position in the code. */
  placeOnDisk({ line, column }: Position): Position & { cell?: number } {
    const origin = this.#origins?.[line - 1];
    if (!origin) return { line, column };
    const start = this.whole.positionOf(origin.offset);
    return { line: start.line, column: start.column + column - 1, cell: origin.cell };
  }
}

/** Undefined if the file cannot be read, or is not what its extension says. */
export function openCode(root: string, path: string): CodeFile | undefined {
  const whole = textOnDisk(`${root}/${path}`);
  return whole === undefined ? undefined : withCode(path, whole);
}

/** For a text that is not on disk. */
export function toCodeFile(path: string, text: string): CodeFile | undefined {
  return withCode(path, withFlagsBlanked(text));
}

function withCode(path: string, whole: string): CodeFile | undefined {
  const extension = extensionOf(path);
  if (COMPONENT_EXTENSIONS.includes(extension)) return new CodeFile(path, whole, scriptBlocksOf(whole, extension));
  const code = extension === '.ipynb' ? cellsOf(whole) : { text: whole, extension };
  return code && new CodeFile(path, whole, code);
}

/** The files of one language in a workspace. A resolver is asked only about those that spell a name. */
export class CodeFiles {
  readonly root: string;
  /** Those of the tree's part. */
  readonly chosen: readonly string[];
  /** The components and pages of the tree's part. Only the language of components has any. */
  readonly markup: readonly string[];
  /** Chosen files that may hold a use, and could not be read. */
  readonly unread = new Set<string>();
  readonly #tree: Tree;
  readonly #extensions: ReadonlySet<string>;
  #paths: readonly string[] | undefined;

  constructor(tree: Tree, extensions: readonly string[]) {
    this.root = tree.root;
    this.#tree = tree;
    this.#extensions = new Set(extensions);
    const hasMarkup = COMPONENT_EXTENSIONS.some((one) => extensions.includes(one));
    const markup = hasMarkup ? [...COMPONENT_EXTENSIONS, ...PAGE_EXTENSIONS] : [];
    const { files, skips } = this.#walk(tree, new Set([...extensions, ...markup]));
    const isPage = (file: string) => hasMarkup && PAGE_EXTENSIONS.includes(extensionOf(file));
    this.chosen = files.filter((file) => !isPage(file));
    this.markup = hasMarkup ? files.filter((file) => markup.includes(extensionOf(file))) : [];
    for (const { file, reason } of skips) if (reason === 'unreadable' && !isPage(file)) this.unread.add(file);
  }

  /** Those of the whole tree, and of the project around it. The path of one that lies outside the root begins with `../`. */
  get paths(): readonly string[] {
    this.#paths ??= [
      ...(this.#tree.part ? this.#walk({ ...this.#tree, part: undefined }).files : this.chosen),
      ...this.#walkAround(),
    ];
    return this.#paths;
  }

  /** The folders that hold a file, from its own up to the top of the project. */
  foldersAbove(path: string): string[] {
    const top = this.#tree.project ?? this.root;
    const folders: string[] = [];
    for (let folder = dirname(join(this.root, path)); ; folder = dirname(folder)) {
      folders.push(withSlashes(relative(this.root, folder)) || '.');
      if (folder.length <= top.length) return folders;
    }
  }

  /** A path may leave the root and come back, and a file must go by one name. */
  shortestPathTo(path: string): string {
    return withSlashes(relative(this.root, join(this.root, path)));
  }

  #walkAround(): string[] {
    const { project, settings, scanner, listing, excludeFrom = this.root } = this.#tree;
    if (project === undefined) return [];
    const inside = `${withSlashes(relative(project, this.root))}/`;
    const up = relative(this.root, project);
    return this.#walk({ root: project, settings, scanner, listing, excludeFrom })
      .files.filter((file) => !file.startsWith(inside))
      .map((file) => this.shortestPathTo(join(up, file)));
  }

  #walk(tree: Tree, extensions = this.#extensions) {
    const { files, skips } = walk(tree, extensions);
    const { readsLinkedFiles } = scanProfile(tree.scanner);
    return { skips, files: readsLinkedFiles ? files.filter((file) => !isLink(`${tree.root}/${file}`)) : files };
  }

  /**
   * By path, the names that each chosen file has as words of its code. `withRenames` adds the other files that may
   * pass one of them on under another name.
   */
  spelling(names: Iterable<string>, withRenames = false): Map<string, string[]> {
    const wanted = [...new Set(names)];
    return wanted.length > 0 && this.chosen.length > 0
      ? this.#search(wanted, withRenames ? this.paths : this.chosen, new Set(this.chosen))
      : new Map();
  }

  /** The same for components and pages. */
  spellingInMarkup(names: Iterable<string>): Map<string, string[]> {
    return this.#search([...new Set(names)], this.markup, new Set(this.markup));
  }

  #search(wanted: readonly string[], paths: readonly string[], chosen: ReadonlySet<string>): Map<string, string[]> {
    const literals = wanted.map((name, owner) => ({ text: asciiPartOf(name), ignoreCase: false, owner }));
    const prefilter = new Prefilter(literals.filter(({ text }) => text !== ''));
    const withoutAscii = literals.flatMap(({ text, owner }) => (text === '' ? owner : []));
    const found = new Map<string, string[]>();
    for (const path of paths) {
      const code = this.#read(path, chosen.has(path) && this.#extensions.has(extensionOf(path)));
      if (!code) continue;
      const own = new Set(withoutAscii);
      // In a notebook, the `n` of an escaped line end may stand right before a word.
      const standsApart = (offset: number) => !/[\w$]/.test(code.text[offset] ?? '') || code.text[offset - 1] === '\\';
      let isInert: ReturnType<typeof inertTextOf> | undefined;
      prefilter.search(code.bytes, (owner, last) => {
        const start = last + 1 - (literals[owner]?.text.length ?? 0);
        if (!standsApart(last + 1) || !standsApart(start - 1)) return last;
        isInert ??= inertTextOf(code.text, extensionOf(path));
        if (isInert(start, last + 1)) return last;
        own.add(owner);
        return code.text.length;
      });
      if (!chosen.has(path)) for (const owner of own) if (!mayRename(code.text, wanted[owner] ?? '')) own.delete(owner);
      if (own.size > 0)
        found.set(
          path,
          Array.from(own, (owner) => wanted[owner] ?? ''),
        );
    }
    return found;
  }

  /** Opens the files that `spelling` gave, one at a time, so that only those in use take memory. */
  *openEach(spelled: ReadonlyMap<string, string[]>): Iterable<[CodeFile, string[]]> {
    for (const [path, names] of spelled) {
      const code = this.open(path);
      if (code) yield [code, names];
      else if (this.chosen.includes(path)) this.unread.add(path);
    }
  }

  has(path: string): boolean {
    return this.#tree.edited?.has(path) || existsSync(`${this.root}/${path}`);
  }

  open(path: string): CodeFile | undefined {
    const edited = this.#tree.edited?.get(path);
    return edited === undefined ? openCode(this.root, path) : toCodeFile(path, edited);
  }

  #read(path: string, isChosen: boolean) {
    const edited = this.#tree.edited?.get(path);
    if (edited !== undefined) return toCodeText(Buffer.from(edited));
    const code = openCodeText(this.#tree, path);
    if ('text' in code) return code;
    if (isChosen && (code.reason === 'unreadable' || code.reason === 'too_large')) this.unread.add(path);
    return undefined;
  }
}

export function isOutsideRoot(path: string): boolean {
  return path.startsWith('../');
}

/** The prefilter knows only ASCII. */
function asciiPartOf(name: string): string {
  return name.match(/[\w$-]+/g)?.sort((a, b) => b.length - a.length)[0] ?? '';
}

/**
 * Whether a script may pass something on under another name than this word: by `as`, by destructuring, by an assignment
 * or a default export, by a Python subclass, or as the default of a module that the word names. It errs towards yes.
 */
function mayRename(text: string, word: string): boolean {
  const follows = new RegExp(String.raw`(?<![\w$])${escapeRegex(word)}(?![\w$])(?!\s*\()`, 'g');
  return [...text.matchAll(follows)].some(({ index }) => {
    const after = text.slice(index + word.length, index + word.length + 200);
    if (/^['"]?[\s\\]*(?:as\b|:|\/\*)|^(?:\/index)?(?:\.\w+)?['"]/.test(after)) return true;
    return (
      !/^\s*\./.test(after) &&
      /(?:=|\bdefault\b)[^=;{}]*$|\bclass \w+\([^)]*$/.test(text.slice(Math.max(0, index - 300), index))
    );
  });
}
