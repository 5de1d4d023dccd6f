import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sha256 } from '../../../core/hash.js';
import { remember } from '../../../core/maps.js';
import { textOnDisk } from '../../../scan/code-text.js';
import type { PackageSet } from '../../../sources/packages/package-set.js';
import { isFolder } from '../../../store/paths.js';
import { type Node, parseAs, parseEach } from '../../syntax.js';
import type { Outline } from './bindings.js';
import { outlineFile } from './outline.js';

/** The files that make one module. A folder without `__init__.py` has none. */
export interface ModuleFile {
  name: string;
  isPackage: boolean;
  isCompiled?: boolean;
  source?: string;
  stub?: string;
  submodules: Set<string>;
}

const FILE = /^([\p{L}_][\p{L}\d_]*)(?:\.(pyi?)|(?:\.[\w-]+)?\.(?:so|pyd))$/u;
const FOLDER = /^(?!__pycache__)[\p{L}_][\p{L}\d_]*$/u;
const SETS_ATTRIBUTE = /(\w+|\))\.(\w+) *(?::[^=\n]+)?=(?!=)|\bsetattr\(\s*([\w.]+),\s*(?:['"](\w+)['"],)?/g;

/** By the hash of the text, for as long as some version holds them. */
const outlines = new Map<string, WeakRef<Outline>>();

function outlineOnce(text: string, parse: () => Node): Outline {
  const hash = sha256(text);
  const outline = outlines.get(hash)?.deref() ?? outlineFile(text, parse());
  outlines.set(hash, new WeakRef(outline));
  return outline;
}

function* readEach(paths: readonly string[]): Iterable<{ path: string; text: string }> {
  for (const path of paths) {
    const text = textOnDisk(path);
    if (text !== undefined) yield { path, text };
  }
}

/** A library's own tests are often larger than the library, and are no API. */
export function isTest(module: string): boolean {
  return /\.(?:tests|conftest)(?:\.|$)/.test(module);
}

/** The modules of one version of some packages. */
export class Library {
  readonly modules = new Map<string, ModuleFile>();
  readonly #outlines = new Map<string, Outline>();
  /** For each attribute that is set from outside its class or module, the last names of what it is set on. */
  readonly #receivers = new Map<string, Set<string>>();

  /** Reads no file yet, and so does not know the attributes that are set from outside. */
  static list(paths: readonly string[]): Library {
    const library = new Library();
    for (const path of paths) library.#add(path, isFolder(path), undefined);
    return library;
  }

  static async read({ packages }: PackageSet): Promise<Library> {
    const library = Library.list(packages.flatMap(({ paths }) => paths));
    const paths = [...library.modules.values()].flatMap(({ name, source, stub }) =>
      isTest(name) ? [] : [source, stub].filter((path) => path !== undefined),
    );
    for await (const [{ path, text }, root] of parseEach('python', readEach(paths)))
      library.#outlines.set(
        path,
        outlineOnce(text, () => root),
      );
    for (const path of paths) library.#noteAttributes(library.outline(path).text);
    return library;
  }

  outline(path: string): Outline {
    return remember(this.#outlines, path, () => {
      const text = textOnDisk(path);
      if (text === undefined)
        return {
          text: '',
          names: new Map(),
          declared: new Map(),
          stars: [],
          declaredStars: [],
          warnings: [],
          openBy: 'syntax',
        };
      return outlineOnce(text, () => parseAs('python', text));
    });
  }

  /** What the library sets that attribute on, other than `self`. `*` stands for a name that `setattr` computes. */
  listReceivers(attribute: string): ReadonlySet<string> {
    return this.#receivers.get(attribute) ?? new Set();
  }

  #noteAttributes(text: string): void {
    for (const [, dotted, attribute, given, named = '*'] of text.matchAll(SETS_ATTRIBUTE)) {
      const receiver = dotted ?? given?.split('.').at(-1) ?? '';
      if (dotted !== 'self') remember(this.#receivers, attribute ?? named, () => new Set()).add(receiver);
    }
  }

  #add(path: string, isPackage: boolean, parent: ModuleFile | undefined): void {
    const entry = parent ? basename(path) : basename(path).replace(/-stubs$/, '');
    const [, stem, extension] = isPackage ? [undefined, FOLDER.exec(entry)?.[0]] : (FILE.exec(entry) ?? []);
    if (!stem) return;
    const name = parent ? `${parent.name}.${stem}` : stem;
    const isNew = !this.modules.has(name);
    const module: ModuleFile =
      stem === '__init__' && parent
        ? parent
        : remember(this.modules, name, () => ({ name, isPackage, submodules: new Set() }));
    if (extension) module[extension === 'py' ? 'source' : 'stub'] ??= path;
    else if (!isPackage) module.isCompiled = true;
    else {
      const entries = readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
      for (const one of entries) this.#add(join(path, one.name), one.isDirectory(), module);
    }
    const isEmpty = !(module.source || module.stub || module.isCompiled) && module.submodules.size === 0;
    if (isEmpty && isNew) this.modules.delete(name);
    else if (module !== parent) parent?.submodules.add(stem);
  }
}
