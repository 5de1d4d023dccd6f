import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { withSlashes } from '../../store/paths.js';
import type { Presence } from '../presence.js';
import { GLOBAL, isNodeModule, membersOf, packageOf } from './modules.js';

/** Asks Node about its own modules, and the checker about the types of installed packages. No package is run. */
export async function lookUpInstalled(symbols: readonly ApiSymbol[], workspace: string): Promise<Presence[]> {
  const named = symbols.filter(({ name, module }) => name !== undefined && module !== GLOBAL);
  const ofNode = named.filter(({ module }) => isNodeModule(module));
  const isInstalled = (name: string) => [name, `@types/${name}`].some((one) => findHolder(one, workspace));
  const ofPackages = named.filter(({ module }) => !isNodeModule(module) && isInstalled(packageOf(module)));
  const answers = [
    ...(ofNode.length > 0 ? askNode(ofNode) : []),
    ...(ofPackages.length > 0 ? await askChecker(ofPackages, workspace) : []),
  ];
  const presence = new Map([...ofNode, ...ofPackages].map((symbol, index) => [symbol, answers[index]]));
  return symbols.map((symbol) => presence.get(symbol) ?? 'unknown');
}

/** The nearest folder, from this one up, whose `node_modules` has the package. */
export function findHolder(name: string, folder: string): string | undefined {
  if (existsSync(join(folder, 'node_modules', name))) return folder;
  return dirname(folder) === folder ? undefined : findHolder(name, dirname(folder));
}

const ASK_NODE = `
const answers = JSON.parse(require('fs').readFileSync(0, 'utf8')).map(([name, first, member]) => {
  const module = require(name);
  if (first in module) return member ? 'owner' : 'found';
  const values = Object.values(Object.getOwnPropertyDescriptors(module)).map(({ value }) => value);
  return !member && values.some((value) => first in Object(value?.prototype)) ? 'member' : 'missing';
});
console.log(JSON.stringify(answers));`;

/** In a process of its own, because loading some of these modules changes the process that loads them. */
function askNode(symbols: readonly ApiSymbol[]): Presence[] {
  const input = JSON.stringify(symbols.map((symbol) => [`node:${symbol.module}`, ...membersOf(symbol)]));
  const options = { input, cwd: tmpdir(), env: { ...process.env, NODE_OPTIONS: '' }, encoding: 'utf8' } as const;
  return JSON.parse(execFileSync(process.execPath, ['--no-warnings', '-e', ASK_NODE], options));
}

async function askChecker(symbols: readonly ApiSymbol[], workspace: string): Promise<Presence[]> {
  const [{ borrowCompiler, parsed }, { ApiTypes }, { modulesIn, probeText }] = await Promise.all([
    import('./compiler.js'),
    import('./api-types.js'),
    import('./targets.js'),
  ]);
  const probe = withSlashes(join(workspace, 'ruleseal-probe.mts'));
  const compiler = borrowCompiler(workspace);
  try {
    const texts = new Map([[probe, probeText([...new Set(symbols.map(({ module }) => module))])]]);
    const { program } = compiler.open({ texts, options: { types: [] } });
    const types = new ApiTypes(program.getProject().checker);
    const modules = modulesIn(types, parsed(program, probe));
    return symbols.map((symbol) => {
      const [start = [], names] = [modules.get(symbol.module), membersOf(symbol)];
      const has = (path: readonly string[]) => types.follow(start, path).symbols.length > 0;
      if (start.length === 0) return 'unknown';
      if (has(names)) return 'found';
      if (names.length === 1) return 'missing';
      return has(names.slice(0, -1)) ? 'owner' : 'ownerless';
    });
  } finally {
    compiler.giveBack();
  }
}
