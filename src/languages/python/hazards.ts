import { existsSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { groupBy } from '../../core/maps.js';
import { escapeRegex } from '../../core/text.js';
import type { CodeFile } from '../code-files.js';
import type { Hazard, Renaming, Surroundings } from '../surroundings.js';

export function findHazards(renaming: Renaming): Hazard[] {
  const reason = findHidingStar(renaming) ?? findBorrowedSubmodule(renaming);
  return reason ? [{ reason }] : findOpenHolders(renaming);
}

export function listModuleNames({ text }: CodeFile, module: string): string[] {
  const last = module.split('.').at(-1) ?? module;
  const name = escapeRegex(last);
  const aliases = text.matchAll(
    new RegExp(String.raw`\b${name}\s+as\s+(\w+)|\b(\w+) *= *(?:[\w.]+\.)?${name} *$`, 'gm'),
  );
  return [last, ...Array.from(aliases, ([, imported, assigned]) => imported ?? assigned ?? '')];
}

/** A variable or a parameter that may hold the module may hold something else too, which has only the old name. */
function findOpenHolders({ old, next, owner, modules, uses }: Renaming): Hazard[] {
  if (owner !== undefined || old === next) return [];
  const holders = groupBy(uses, ({ code, owner: holder }) => `${holder} ${code.path}`).values();
  return [...holders].flatMap(([{ code, line, role, owner: holder }]) => {
    if (holder === undefined || role === 'variable' || role === 'import') return [];
    const word = escapeRegex(holder);
    const isAssigned = new RegExp(String.raw`\b${word} *(?::[^=\n]*)?=(?!=)`).test(code.text);
    const isModule = modules.some((module) => listModuleNames(code, module).includes(holder));
    const isChosen = new RegExp(String.raw`(?:\bdef \w+\([^)]*|\blambda [^:]*)\b${word} *=|\b${word} = .* (?:or|if) `);
    const reason = `${code.path}:${line} takes ${old} from ${holder}, which may be something else than ${modules[0]}`;
    return isAssigned && (!isModule || isChosen.test(code.text)) ? { file: code.path, reason } : [];
  });
}

/** Code runs that of another top-level package only if it imports that package, has a dotted path into it, or does so through others. */
export const mayRun: Surroundings['mayRun'] = (file, other, { root, spelling }) => {
  const findTop = (path: string): string =>
    dirname(path) !== path && existsSync(join(dirname(path), '__init__.py')) ? findTop(dirname(path)) : path;
  const reaching = new Set([findTop(join(root, other))]);
  for (const top of reaching) {
    const { name } = parse(top);
    const word = escapeRegex(name);
    const loads = new RegExp(String.raw`(?:\bfrom |import).*\b${word}\b|['"]${word}[.:]\w`);
    for (const { path, text } of spelling(name)) if (loads.test(text)) reaching.add(findTop(join(root, path)));
  }
  // A fixture runs for the tests below it without being named.
  return reaching.has(findTop(join(root, file))) || [...reaching].some((top) => top.endsWith('conftest.py'));
};

/** A star import below the one that brings in the new name gives that name its own value, if it has one. */
function findHidingStar({ old, next, owner, modules, users, spelling }: Renaming): string | undefined {
  if (owner !== undefined || old === next) return undefined;
  const user = users.find(({ text }) => {
    const stars = [...text.matchAll(/^[ \t]*from +(\S+) +import +\*/gm)];
    const imports = [...modules, old].map((word) => text.indexOf(word)).filter((at) => at >= 0);
    return stars.some(({ 1: module = '', index }) => !modules.includes(module) && imports.some((at) => at < index));
  });
  const name = escapeRegex(next);
  const binds = new RegExp(String.raw`^(?:(?:async +)?def|class) +${name}\b|^${name} *[:=]|\bas +${name}\b`, 'm');
  const giver = user && spelling(next).find(({ text }) => binds.test(text));
  return giver && `${giver.path} defines ${next} too, which a star import may bring into ${user.path}`;
}

/** `a.b.name` works in a file that imports only `a`, as long as some other file imports `a.b`. */
function findBorrowedSubmodule({ modules: [module = '', next], spelling }: Renaming): string | undefined {
  const parts = module.split('.');
  if (module === next || parts.length < 2) return undefined;
  const [top, dotted] = [parts[0] ?? '', module].map(escapeRegex);
  const [importsTop, uses, imports] = [
    new RegExp(String.raw`^[ \t]*import .*\b${top}\b`, 'm'),
    new RegExp(String.raw`^[^#'"\n]*(?<![\w.])${dotted}\b`, 'm'),
    new RegExp(String.raw`^[ \t]*(?:from +|import .*\b)${dotted}\b`, 'm'),
  ];
  const borrower = spelling(parts.at(-1) ?? '').find(
    ({ text }) => text.includes(module) && importsTop.test(text) && uses.test(text) && !imports.test(text),
  );
  return borrower && `${borrower.path} uses ${module}, and may count on another file to import it`;
}
