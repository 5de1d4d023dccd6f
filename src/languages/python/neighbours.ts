import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { escapeRegex, hasWord } from '../../core/text.js';
import type { Tree } from '../../scan/walk.js';
import { repositoryAround } from '../../store/paths.js';
import { type CodeFile, CodeFiles } from '../code-files.js';
import { findTextFiles, type TextFile } from '../text-files.js';

const LISTS_OWN_NAMES = /\bglobals\(\)(?!\[['"])|\b(?:dir|vars)\(\)|\bmodules\[__name__\]/;
const LISTS_NAMES = /\b(?:dir|vars|getmembers)\(|\.__dict__\b|\bgetattr\([^,]*, *[^'" ]/;
const LOADS_BY_NAME = /\bimport_\w+|__import__|\bresolve_name\b|\bsys\.modules\b|\bpatch[.(]|\bmonkeypatch\b/;
const IMPORT = /\bimport[ \t]+(?:\((?:#.*\n|[^()#])*|(?:.{0,500}\\\n){0,100}.{0,2000})/g;

/** The other files of the project, as far as they bear on the names that the edited files must keep. */
export class Neighbours {
  readonly #tree: Tree;
  readonly #project: Tree;
  readonly #edited: readonly CodeFile[];
  #modules: Set<string> | undefined;
  /** The files that spell the name of an edited module. */
  #others: TextFile[] | undefined;

  constructor(tree: Tree, edited: readonly CodeFile[]) {
    this.#tree = tree;
    this.#project = { root: projectAround(tree.root), settings: tree.settings, listing: tree.listing };
    this.#edited = edited;
  }

  /** Whether another file may get that name from this one. Its `source` may be named like this file, and is not it. */
  take(code: CodeFile, name: string, source: string): boolean {
    const [stem, own] = [stemOf(code.path), join(this.#tree.root, code.path)];
    const stems = this.#edited.map(({ path }) => stemOf(path));
    this.#others ??= findTextFiles(this.#project, stems);
    return (
      LISTS_OWN_NAMES.test(code.text) ||
      this.#others.some(({ path, text }) => {
        if (!text.includes(stem) || join(this.#project.root, path) === own) return false;
        return /\.(?:py[iwx]?|ipynb)$/.test(path)
          ? takes(text.replaceAll(`from ${source} import`, ''), own, name)
          : namesBoth(text, own, name);
      })
    );
  }

  /** Whether the project has a module or a package of that name. */
  haveModule(name: string): boolean {
    this.#modules ??= new Set(
      new CodeFiles(this.#project, ['.py', '.pyi']).chosen.map((path) => stemOf(path.replace(/\/__init__\.pyi?$/, ''))),
    );
    return this.#modules.has(name);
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

/** Data names a module in a dotted path, or as a whole value. */
function namesBoth(text: string, path: string, name: string): boolean {
  const [folder, stem] = [basename(dirname(path)), stemOf(basename(path))].map(escapeRegex);
  const module = String.raw`\b${folder}\.${stem}\b|\b${stem}[.:]${name}\b|[:=] *["']?\.?${stem}["']? *(?:[,}]|$)`;
  return hasWord(text, name) && new RegExp(module, 'm').test(text);
}

/**
 * Whether code may get that name from the module at that path. It does if it imports the name. If it has the module
 * itself, it may wherever it spells the name as more than a variable, and wherever it hands the module on.
 */
function takes(text: string, path: string, name: string): boolean {
  const [folder, module = ''] = [basename(dirname(path)), stemOf(basename(path))].map(
    (word) => String.raw`\b${escapeRegex(word)}\b`,
  );
  const has = (form: string, within = text) => new RegExp(form, 'm').test(within);
  const listed = text.matchAll(new RegExp(String.raw`${module}\s+(${IMPORT.source})`, 'g'));
  if ([...listed].some(([, list = '']) => /^import\s+\*/.test(list) || hasWord(list, name))) return true;
  const imports = text.match(IMPORT)?.join('\n') ?? '';
  // In a package, it is told from its namesakes by the name of that package.
  const isImported = existsSync(join(dirname(path), '__init__.py'))
    ? has(String.raw`import .*${folder}\.${module}|(?:from \.+|${folder}) +import +(?:\([^()]*|(?:.*\\\n)*.*)${module}`)
    : has(module, imports);
  const isQuoted =
    has(String.raw`(?:${folder}\.|["'}]\.+)${module}(?:[.:][\w.]+)?["']`) ||
    (LOADS_BY_NAME.test(text) && has(String.raw`["']${module}(?:[.:][\w.]+)?["']`));
  if (!isImported && !isQuoted && !has(String.raw`${module}(?:[.:]|,\s*["']?)${name}\b`)) return false;
  if (has(String.raw`(?:(?<!\bself)\.|[:"'])${name}\b|[(,]\s*${name}\s*=(?!=)`)) return true;
  if (isQuoted && has(String.raw`(?:import_module|__import__)\([^)]*${module}`) && LISTS_NAMES.test(text)) return true;
  const aliases = Array.from(imports.matchAll(new RegExp(String.raw`${module}\s+as\s+(\w+)`, 'g')), ([, one]) => one);
  const whole = String.raw`(?:\w+\.)*(?:${[module, ...aliases].join('|')})`;
  // A string after it names the one member that is meant, as in `patch.object(module, "other")`.
  const handsOn = String.raw`(?:[(\[,=:]|\breturn)\s*${whole}(?:\.__dict__|[ \t]*(?:[)\]}]|,(?!\s*["'])|$))`;
  return isImported && has(handsOn, text.replace(IMPORT, ''));
}
