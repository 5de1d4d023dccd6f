import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { isStringLiteral } from 'typescript/ast';
import type { Diagnostic, Symbol as TsSymbol } from 'typescript/sync';
import { groupBy } from '../../../core/maps.js';
import { fail } from '../../../core/problems.js';
import type { ApiItem, ApiReader } from '../../package-api.js';
import { ApiTypes } from '../api-types.js';
import { Compiler, parsed } from '../compiler.js';
import { asSpecifier, type EntryPoint, manifestIn } from '../entry-points.js';
import { GLOBAL, withoutScheme } from '../modules.js';
import { descendantsOf } from '../nodes.js';
import { ExportItem } from './export-item.js';
import { isScript } from './exports.js';
import { toGlobalsItem } from './globals-item.js';
import { type ComparedPackage, VersionPackages } from './packages.js';
import { Version } from './version.js';
import { readWorkspaceImports } from './workspace-imports.js';

/** How far a package without types is followed through the scripts that it loads. */
const DEEPEST_SCRIPT = 20;
const INNER_FOLDER = /^(?:_|(?:dist|lib|src|build|f?esm?(?:\d*|next)|cjs|commonjs|umd|internal)\b)/;

type Entry = EntryPoint & { isPrivate: boolean };
type Module = Pick<Entry, 'module' | 'isPrivate'>;

/** Reads the declarations of one version with TypeScript's checker, or the exports of its scripts if it has none. */
export const readJavaScriptApi: ApiReader = async (set, code, other) => {
  const { dependencies, modules } = readWorkspaceImports(set, code);
  const packages = new VersionPackages(set, dependencies, other);
  // Code reaches an inner file only by its path, and a package may have thousands.
  const isWanted = ({ module, isPrivate }: Module) => !isPrivate || modules.includes(module);
  const compiler = new Compiler(packages.root);
  try {
    const [version, files] = openVersion(compiler, packages, listEntries(packages).filter(isWanted), isWanted);
    const items = new Map<string, ApiItem>(
      [...version.modules].map(([module, { symbol, isPrivate }]) => [
        module,
        new ExportItem(version, { module, steps: [] }, symbol, isPrivate),
      ]),
    );
    items.set(GLOBAL, toGlobalsItem(version, files));
    const exists = (name: string) => packages.compared.some(({ modules }) => modules.has(name));
    return {
      modules: () => [...items.values()],
      module: (name) => items.get(name) ?? (exists(name) ? 'unknown' : undefined),
      limits: [],
      gaps: packages.compared.flatMap((one) => describeGaps(one, version)),
      close: () => compiler.close(),
    };
  } catch (error) {
    compiler.close();
    throw error;
  }
};

function listEntries({ compared }: VersionPackages): Entry[] {
  return compared.flatMap(({ name, entries }) =>
    entries.map((entry) => ({ ...entry, isPrivate: isPrivate(entry, name) })),
  );
}

function openVersion(
  compiler: Compiler,
  packages: VersionPackages,
  entries: readonly Entry[],
  isWanted: (module: Module) => boolean,
): [Version, files: readonly string[]] {
  const probes = groupBy(entries, ({ folder }) => `${folder}/ruleseal-probe.mts`);
  const importOf = ({ specifier }: EntryPoint, index: number) =>
    `import * as m${index} from ${JSON.stringify(specifier)};\n`;
  const { program, dispose } = compiler.open({
    texts: new Map([...probes].map(([path, own]) => [path, own.map(importOf).join('')])),
    options: {
      types: [],
      customConditions: ['node'],
      maxNodeModuleJsDepth: packages.compared.every(({ hasTypes }) => hasTypes) ? 0 : DEEPEST_SCRIPT,
    },
  });
  const faults = program.getSyntacticDiagnostics().filter(({ fileName = '' }) => packages.isOwn(fileName));
  if (faults[0]) {
    // A file that is no code does no harm as long as nothing imports it. Some hold a message for old compilers.
    const faulty = new Set(faults.map(({ fileName = '' }) => asSpecifier(fileName)));
    const rest = entries.filter(
      ({ isNamed, folder, specifier }) => isNamed || !faulty.has(`./${posix.join(folder, specifier)}`),
    );
    if (rest.length === entries.length) refuseUnparsed(faults[0], packages);
    dispose();
    return openVersion(compiler, packages, rest, isWanted);
  }
  const version = new Version(new ApiTypes(program.getProject().checker), compiler.api, packages);
  const { checker } = version.types;
  const found = [...probes].flatMap(([path, own]) => {
    const symbols = checker.getSymbolAtLocation(descendantsOf(parsed(program, path)).filter(isStringLiteral));
    return own.map((entry, index) => ({ ...entry, symbol: symbols[index] }));
  });
  const ambient = checker
    .getAmbientModules()
    .filter((symbol) => !symbol.name.includes('*') && isComparedFile(symbol, entries))
    .map((symbol) => {
      const module = withoutScheme(symbol.name.slice(1, -1));
      // One file may declare a module for each way to spell the path of each script.
      const isInner = packages.compared.some(
        ({ name }) => module.startsWith(`${name}/`) && isPrivate({ module }, name),
      );
      return { module, symbol, isPrivate: isInner };
    })
    .filter(isWanted);
  for (const { module, symbol, isPrivate } of [...found, ...ambient].sort((a, b) => +a.isPrivate - +b.isPrivate))
    if (symbol && !module.endsWith('.json') && !version.modules.has(module))
      version.modules.set(module, { symbol, isPrivate });
  for (const one of packages.compared) refuseMissingTypes(one, version);
  return [version, program.getSourceFileNames()];
}

/** A file that only happens to be importable is public if it lies at the top of its package, as `lodash/map` does. */
function isPrivate({ module, isNamed }: Pick<EntryPoint, 'module' | 'isNamed'>, name: string): boolean {
  const steps = posix.relative(name, module).split('/');
  return steps.includes('internal') || (!isNamed && (steps.length > 1 || INNER_FOLDER.test(steps[0] ?? '')));
}

function isComparedFile({ declarations }: TsSymbol, entries: readonly EntryPoint[]): boolean {
  const folders = new Set(entries.map(({ folder }) => `${folder.toLowerCase()}/`));
  return declarations.every(({ path }) => [...folders].some((folder) => path.toLowerCase().startsWith(folder)));
}

/** What follows a syntax error is lost, and would seem to be gone. */
function refuseUnparsed(fault: Diagnostic, packages: VersionPackages): never {
  const file = posix.relative(`${packages.root}/node_modules`, fault.fileName ?? '');
  const titles = packages.compared.map(({ title }) => title).join(', ');
  fail('PACKAGE_REFUSED', `${titles}: ${file} cannot be parsed (${fault.text}). Compare another release.`);
}

function refuseMissingTypes({ title, name, entries }: ComparedPackage, { modules, packages }: Version): void {
  const folder = `${packages.root}/node_modules/${name}`;
  const { types, typings } = manifestIn(folder);
  const named = types ?? typings;
  const isThere = (path: string) => ['', '.d.ts', '.ts'].some((end) => existsSync(posix.join(folder, path + end)));
  // A package that is imported only by its subpaths may name a main file that it has never had.
  const isTyped = entries.some(({ isNamed, module }) => isNamed && hasDeclarations(modules.get(module)?.symbol));
  const isMissing = typeof named === 'string' && !isThere(named) && !isTyped;
  if (!isMissing && entries.length > 0) return;
  const cause = isMissing
    ? `lacks ${named}, which its package.json names as its types`
    : 'has neither declarations nor scripts';
  fail('PACKAGE_REFUSED', `${title} ${cause}. Build the package first, or compare another release.`);
}

function hasDeclarations(module: TsSymbol | undefined): boolean {
  return module?.declarations.some(({ path }) => !isScript(path)) ?? false;
}

function describeGaps({ title, name, hasTypes, entries }: ComparedPackage, { modules, exports }: Version): string[] {
  const main = modules.get(name)?.symbol;
  return [
    ...(hasTypes ? [] : [`${title} has no types, so only the names that it exports are compared.`]),
    ...(main && exports.isOpen(main)
      ? [`Not all exports of ${title} can be seen. Those that cannot are not compared.`]
      : []),
    ...(!main && entries.some(({ module }) => module === name)
      ? [`The main file of ${title} declares no module, so only its global names are compared.`]
      : []),
  ];
}
