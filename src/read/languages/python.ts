import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { own } from '../../core/json.js';
import { remember } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { escapeRegex, hasWord } from '../../core/text.js';
import { BUILTINS, STANDARD_MODULES } from '../../languages/python/builtins.js';
import { textOnDisk } from '../../scan/code-text.js';
import { findPythonFolders } from '../../sources/packages/python-folders.js';
import type { NamedApi } from '../reader.js';
import type { ApiPatterns, Dialect, Import, Presence } from './language.js';
import { type Language, moduleWords, passing, patternMaker } from './language.js';

/** The names under which these packages' own guides import them. */
const USUAL_NAMES: Record<string, string> = {
  np: 'numpy',
  pd: 'pandas',
  sp: 'scipy',
  mpl: 'matplotlib',
  tf: 'tensorflow',
  nx: 'networkx',
};

/** Guides show imports in diffs, after prompts and in broken-off examples, so Python's parser cannot read them. */
const FROM_IMPORT = /from ([A-Za-z_][\w.]*) import \(?([\w, ]{1,300})/.source;
const PLAIN_IMPORT = /import ([A-Za-z_][\w.]*)(?: as (\w+))?[ \t]*$/.source;
const IMPORT = new RegExp(String.raw`^[ \t>.-]{0,40}(?:${FROM_IMPORT}|${PLAIN_IMPORT})`, 'gm');

/** Special methods, between their underscores. Other names of that form, such as `__fields__`, are plain attributes. */
const OPERATOR =
  /^(?:[ri]?(?:add|sub|(?:mat)?mul|\w*div|\w*mod|pow|[lr]shift|and|x?or)|eq|ne|[lg][te]|neg|pos|abs|invert)$/;
const PROTOCOL =
  /^(?:[gsd]e[tl](?:item|attr)|a?(?:iter|next|enter|exit)|call|len|contains|bool|int|float|str|repr|hash|await)$/;

function usualPathOf([head = '', ...rest]: readonly string[]): string[] {
  return [own(USUAL_NAMES, head) ?? head, ...rest];
}

const pythonDialect: Dialect = {
  platform: /^(?:.* (?:in|to|of) )?Python \d/i,
  writesWholeNames: true,
  namesArguments: true,
  partsOf: (module) => module.split('.'),
  packageOf: (path) => usualPathOf(path)[0] ?? '',
  isNameOf: (word, module) => word === module,
  usualPathOf,
  platformPathOf: (path) => (/^(?!self$|cls$|obj$)_?[a-z]\w+$/.test(path[0] ?? '') ? [...path] : undefined),
  standardPathOf([head = '', ...rest]) {
    if (rest.length === 0) return BUILTINS.has(head) ? ['builtins', head] : undefined;
    return STANDARD_MODULES.includes(head) && rest.slice(0, -1).every((part) => /^[a-z]/.test(part))
      ? [head, ...rest]
      : undefined;
  },
  importsIn: (text) =>
    [...text.matchAll(IMPORT)].flatMap(([, from, names = '', whole = '', alias]): Import[] => {
      if (!from)
        return [{ local: alias ?? whole.split('.')[0] ?? '', path: whole.split('.').slice(0, alias ? undefined : 1) }];
      return names.split(',').flatMap((item) => {
        const [name, , local = name] = item.trim().split(' ');
        return name && local ? { local, path: [...from.split('.'), name] } : [];
      });
    }),
  importOfAny: (names) => ({
    pattern: String.raw`^\s*(?:from|import)\s+(${names.map(escapeRegex).join('|')})\b`,
    target_extensions: ['.py'],
  }),
  toApi(written, { isModule, isMethod, isConstructed, keyword, parameters }) {
    if (isModule) return { symbol: { language: 'python', module: written.join('.') } };
    const isInit = written.at(-1) === '__init__';
    const path = isInit ? written.slice(0, -1) : written;
    // Modules are in small letters. A class in small letters, as datetime.datetime, is known only by having a method.
    const type = path.findIndex((part) => /^_*[A-Z]/.test(part));
    const length = type > 0 ? type : path.length - (isMethod && path.length > 2 ? 2 : 1);
    const [module, name] = [path.slice(0, length).join('.'), path.slice(length).join('.')];
    // Code reaches a special method through an operator or a statement, so a rule on its name would miss those uses.
    const special = /\.__(\w+)__$/.exec(name)?.[1];
    const isSpecial =
      special && (isMethod || parameters !== undefined || OPERATOR.test(special) || PROTOCOL.test(special));
    if (!module || isSpecial || (isInit && !keyword)) return undefined;
    return {
      symbol: { language: 'python', module, name, ...(keyword ? { keyword } : isConstructed && { kind: 'call' }) },
      localName: Object.keys(USUAL_NAMES).find((alias) => USUAL_NAMES[alias] === module),
      member: type > 0 && name.includes('.') ? 'accessed' : undefined,
    };
  },
  lookUp: lookUpInstalled,
};

/** Reads the files of the installed packages, and runs none. A module has a name if its file spells it. */
function lookUpInstalled(symbols: readonly ApiSymbol[], workspace: string): Presence[] {
  const folders = findPythonFolders(workspace);
  const texts = new Map<string, string>();
  const fileOf = (path: readonly string[]) =>
    folders
      .flatMap((folder) => ['/__init__.py', '.py'].map((end) => join(folder, ...path) + end))
      .find((file) => existsSync(file));
  return symbols.map(({ module, name }) => {
    const path = [module, name ?? []].flat().join('.').split('.');
    const length = path.findLastIndex((_, index) => fileOf(path.slice(0, index + 1))) + 1;
    const file = fileOf(path.slice(0, length));
    const [first, ...members] = path.slice(length);
    if (length === 0 || !file) return 'unknown';
    if (!first) return 'found';
    const text = remember(texts, file, () => textOnDisk(file) ?? '');
    if (hasWord(text, first)) return members.length > 0 ? 'owner' : 'found';
    if (/\bimport \*|\b__getattr__\b/.test(text)) return 'unknown';
    return members.length > 0 && /^[A-Z]/.test(first) ? 'ownerless' : 'missing';
  });
}

function pythonPatterns({ symbol, localName, member, successor }: NamedApi): ApiPatterns {
  const { module, name, keyword } = symbol;
  const pattern = patternMaker(['.py', '.pyi']);
  const path = [...module.split('.'), ...(name?.split('.') ?? [])];
  const [last = '', owner = ''] = path.toReversed();
  if (keyword !== undefined) {
    const source = (member ? String.raw`\.` : String.raw`\b(?<!def )`) + escapeRegex(last) + passing(keyword, '=(?!=)');
    const patterns = [pattern(source, `passes ${keyword} to ${path.join('.')}`, true)];
    return { patterns, match: [`x.${last}(a, ${keyword}=1)`], no_match: [`x.${last}(a)`] };
  }
  if (member) {
    const accessed = pattern(String.raw`\.${escapeRegex(last)}\b`, `uses ${path.join('.')}`);
    return { patterns: [accessed], match: [`self.${last}`], no_match: [`self.${last}_like`, `# self.${last}`] };
  }
  const parent = path.slice(0, -1).join('.');
  const items = String.raw`(?:[ \t]*\([^)]{0,5000}?|(?:[^\n;#(\\]|\\\n){0,2000}?)(?<![\w.])(?<!as )`;
  const imports = String.raw`\bfrom[ \t]+${escapeRegex(parent)}[ \t]+import\b${items}${escapeRegex(last)}\b`;
  const fromParent = pattern(imports, `imports ${last} from ${parent}`, true);
  const byName = [`from ${parent} import ${last}`, `from ${parent} import (\n    other,\n    ${last},\n)`];
  if (name === undefined) {
    const opening = String.raw`(?:^|[;:])\s*(?:import\s+(?:[\w.]+(?:\s+as\s+\w+)?\s*,\s*)*|from\s+)`;
    return {
      patterns: [pattern(`${opening + escapeRegex(module)}\\b`, `imports ${module}`), ...(parent ? [fromParent] : [])],
      match: [`import ${module}`, `from ${module} import x`, ...(parent ? byName : [])],
      no_match: [`from .${module} import x`, `import ${module}_like`],
    };
  }
  // After a move between modules of the same name, only the whole path tells the old name from the new.
  const written = `.${successor?.module}.${successor?.name}`.endsWith(`.${owner}.${last}`) ? parent : owner;
  const owners = [...new Set([localName ?? written, written])].map(escapeRegex).join('|');
  const isImportable = parent === module;
  const dotted = pattern(String.raw`\b_?(?:${owners})\.${escapeRegex(last)}\b`, `uses ${path.join('.')}`);
  return {
    patterns: isImportable ? [dotted, fromParent] : [dotted],
    match: [`${localName ?? written}.${last}`, ...(isImportable ? byName : [])],
    no_match: [`${written}_like.${last}`, `# ${owner}.${last}`],
  };
}

export const python: Language = {
  dialect: pythonDialect,
  patterns: pythonPatterns,
  words: ({ symbol }) => moduleWords(symbol),
};
