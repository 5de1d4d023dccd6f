import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { escapeRegex } from '../../core/text.js';
import type { Tree } from '../../scan/walk.js';
import { repositoryAround } from '../../store/paths.js';
import { type CodeFile, CodeFiles } from '../code-files.js';

/** The other Python files of the project, as far as they bear on the names that the edited files must keep. */
export class Neighbours {
  readonly #tree: Tree;
  readonly #edited: readonly CodeFile[];
  #all: CodeFiles | undefined;
  #modules: Set<string> | undefined;
  /** By the name of an edited module: the files that spell it. */
  #importers: Map<string, CodeFile[]> | undefined;

  constructor(tree: Tree, edited: readonly CodeFile[]) {
    this.#tree = tree;
    this.#edited = edited;
  }

  /** Whether another file may get that name from this one. Its `source` may be named like this file, and is not it. */
  take(code: CodeFile, name: string, source: string): boolean {
    const [stem, own] = [stemOf(code.path), join(this.#tree.root, code.path)];
    this.#importers ??= this.#findImporters();
    return (this.#importers.get(stem) ?? []).some(
      ({ path, text }) =>
        join(this.#files.root, path) !== own && takes(text.replaceAll(`from ${source} import`, ''), stem, name),
    );
  }

  /** Whether the project has a module or a package of that name. */
  haveModule(name: string): boolean {
    this.#modules ??= new Set(this.#files.chosen.map((path) => stemOf(path.replace(/\/__init__\.pyi?$/, ''))));
    return this.#modules.has(name);
  }

  get #files(): CodeFiles {
    const { root, settings, listing } = this.#tree;
    this.#all ??= new CodeFiles({ root: projectAround(root), settings, listing }, ['.py', '.pyi']);
    return this.#all;
  }

  #findImporters(): Map<string, CodeFile[]> {
    const stems = this.#edited.map(({ path }) => stemOf(path));
    const importers = new Map(stems.map((stem): [string, CodeFile[]] => [stem, []]));
    for (const [code, spelled] of this.#files.openEach(this.#files.spelling(stems)))
      for (const stem of spelled) importers.get(stem)?.push(code);
    return importers;
  }
}

/** Code outside the checked folder may import from it: the rest of its repository, or else of its package. */
function projectAround(folder: string): string {
  const isInPackage = dirname(folder) !== folder && existsSync(join(dirname(folder), '__init__.py'));
  return repositoryAround(folder) ?? (isInPackage ? projectAround(dirname(folder)) : folder);
}

function stemOf(path: string): string {
  return posix.parse(path).name;
}

/** Whether a text may get that name from a module with that stem: by an import, as a member, or by a string beside the module. */
function takes(text: string, stem: string, name: string): boolean {
  const module = String.raw`\b${escapeRegex(stem)}`;
  if (new RegExp(String.raw`${module}\s+import\s+\*`).test(text)) return true;
  if (!text.includes(name)) return false;
  const listed = String.raw`\s+import\s+(?:\((?:#.*\n|[^()#])*|(?:.{0,500}\\\n){0,100}.{0,2000})\b${name}\b`;
  const aliases = [...text.matchAll(new RegExp(String.raw`${module}\s+as\s+(\w+)`, 'g'))].map(
    ([, alias]) => `\\b${alias}`,
  );
  const member = String.raw`(?:["']\)|\.__name__(?:\}|\s*\+\s*["']))?(?:\.${name}\b|\s*,\s*(?:["']${name}["']|${name}\s*=))`;
  return new RegExp(`${module}${listed}|(?:${[module, ...aliases].join('|')})${member}`).test(text);
}
