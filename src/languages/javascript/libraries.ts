import { readdirSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { lastNameOf } from '../../core/evidence/check.js';
import { objectOf } from '../../core/json.js';
import { remember } from '../../core/maps.js';
import { attempt } from '../../core/problems.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { escapeRegex, hasWord } from '../../core/text.js';
import { textOnDisk } from '../../scan/code-text.js';
import { findDefinitions } from '../definitions.js';
import type { Availability, Libraries } from '../surroundings.js';
import { parseAs } from '../syntax.js';
import { manifestIn } from './entry-points.js';
import { findHolder, lookUpInstalled } from './installed.js';
import { GLOBAL, membersOf, packageOf } from './modules.js';

export const javascriptLibraries: Libraries = {
  locate: (root, file, module) => findHolder(packageOf(module), dirname(join(root, file))) ?? root,
  async lookUp(symbols, installedIn, side) {
    const folder = side?.searchPath[0] ?? installedIn;
    const typed = await lookUpInstalled(symbols, folder);
    return symbols.map((symbol, index) => {
      if (symbol.module === GLOBAL) return 'built in';
      // Node is asked only about a module's own names, and not about their members.
      if (isBuiltin(symbol.module)) return /^(?:missing|member)$/.test(typed[index] ?? '') ? 'absent' : 'built in';
      if (typed[index] === 'found') return 'present';
      return typed[index] === 'unknown' ? lookUpUntyped(symbol, folder) : 'absent';
    });
  },
  lagsBehindTypes(old, next, folder) {
    if (next.name === undefined) return false;
    let hasOld = false;
    for (const path of listInPackage(packageOf(next.module), folder, SCRIPT)) {
      const text = textOnDisk(path) ?? '';
      if (text.includes(lastNameOf(next))) return false;
      hasOld ||= hasWord(text, lastNameOf(old));
    }
    return hasOld;
  },
  openDefinitions(folder) {
    const texts = new Map<string, string>();
    return (symbol) => {
      const [name, owner] = membersOf(symbol)
        .filter((one) => one !== 'default')
        .reverse();
      if (name === undefined) return [];
      const defines = new RegExp(
        String.raw`\b(?:function|class|const|let|var) ${escapeRegex(name)}\b|(?<![\w$])${escapeRegex(name)} ?[=:(,}\n]`,
      );
      const search = (paths: readonly string[]) =>
        paths.flatMap((path) => {
          const text = remember(texts, path, () => textOnDisk(path) ?? '');
          if (text.length > LONGEST_READ || !text.includes(name) || !text.includes(owner ?? '') || !defines.test(text))
            return [];
          const kinds = ['identifier', 'type_identifier', 'property_identifier'];
          return findDefinitions(path, parseAs('TypeScript', text), kinds, name, owner);
        });
      const inScripts = search(listInPackage(packageOf(symbol.module), folder, SCRIPT));
      return inScripts.length > 0 ? inScripts : search(listDeclarationFiles(symbol.module, folder));
    };
  },
  listFiles: (module, folder) => listInPackage(packageOf(module), folder, SCRIPT),
};

const SCRIPT = /\.[cm]?js$/;
/** A longer file is a bundle, which takes long to parse and has other names inside. */
const LONGEST_READ = 500_000;

export function listDeclarationFiles(module: string, folder: string): string[] {
  const name = packageOf(module);
  return [name, `@types/${name}`].flatMap((one) => listInPackage(one, folder, /\.d\.[cm]?ts$/));
}

function listInPackage(name: string, folder: string, ending: RegExp): string[] {
  const holder = findHolder(name, folder);
  return holder ? listScripts(join(holder, 'node_modules', name), ending) : [];
}

function listScripts(folder: string, ending = SCRIPT): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory())
      return /^(?:node_modules|tests?|__tests__)$/.test(entry.name) ? [] : listScripts(path, ending);
    return ending.test(entry.name) ? path : [];
  });
}

/** Without types, a name counts if the module's own file exports it, and a member if some file of the package defines it. */
function lookUpUntyped(symbol: ApiSymbol, folder: string): Availability {
  const { module, name } = symbol;
  const holder = findHolder(packageOf(module), folder);
  if (!holder) return 'not installed';
  const home = join(holder, 'node_modules', packageOf(module));
  const entry = attempt(() => createRequire(join(holder, 'index.js')).resolve(module));
  const subpath = `.${module.slice(packageOf(module).length)}`;
  if (!entry && subpath !== '.' && !(subpath in objectOf(manifestIn(home).exports))) return 'absent';
  if (name === undefined) return 'present';
  const word = escapeRegex(lastNameOf(symbol));
  const exported = String.raw`\bexports(?:\.|, *['"])${word}\b['"]?\s*[=,]|\bexport (?:async )?\w+\*? ${word}\b|\b(?:export|exports =) \{[^{}]*\b${word}\b`;
  const member = String.raw`\.${word}\s*=(?!=)|(?<![\w$.])${word}\s*\([^()]*\)\s*\{`;
  const texts = (paths: string[]) => paths.map((path) => textOnDisk(path) ?? '');
  const defines = new RegExp(name.includes('.') ? member : exported);
  const candidates = entry && !name.includes('.') ? [entry] : listScripts(home);
  if (texts(candidates).some((text) => defines.test(text))) return 'present';
  return texts(listScripts(home)).some((text) => text.includes(lastNameOf(symbol))) ? 'unknown' : 'absent';
}
