import { posix } from 'node:path';
import type { Diagnostic } from 'typescript/sync';
import { lastNameOf } from '../../core/evidence/check.js';
import type { LineRange } from '../../core/evidence/citation.js';
import { groupBy } from '../../core/maps.js';
import { messageOf } from '../../core/problems.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { clip, listSome, oneLine } from '../../core/text.js';
import { type PackageSet, typesName } from '../../sources/packages/package-set.js';
import { withSlashes } from '../../store/paths.js';
import { type CodeFile, type CodeFiles, toCodeFile } from '../code-files.js';
import { type Examine, searchNames } from '../name-search.js';
import type { Api, Report, Resolved, Sighting, SoughtName, Workspace } from '../resolver.js';
import { ApiTypes } from './api-types.js';
import { borrowCompiler, type Compiler, parsed, pathForCompiler, TYPESCRIPT_VERSION } from './compiler.js';
import { CONTENT, Examiner, SPECIFIERS, TYPESCRIPT } from './examiner.js';
import { findFaultyLines } from './faults.js';
import { GLOBAL, membersOf, packageOf, typesPackageOf } from './modules.js';
import { Packages } from './packages.js';
import { Probes } from './probes.js';
import { nearestFile, type Project, Projects } from './projects.js';
import { Reach } from './reach.js';
import { COMPONENT_END } from './script.js';
import { linkSide } from './side.js';
import type { Targets } from './targets.js';
import { ScriptValues } from './values.js';

/** A program keeps the nodes and types of each name that it was asked about, so after so many a new one takes over. */
const MOST_NAMES = 15_000;

/** Resolves JavaScript and TypeScript with TypeScript's checker, one project at a time. */
export async function resolveJavaScript(
  apis: readonly Api[],
  files: CodeFiles,
  workspace: Workspace,
  report: Report,
): Promise<Resolved> {
  const session = new Session(
    apis,
    files,
    workspace,
    await workspace.upgrade?.openUnlessInstalled('javascript', 'old'),
  );
  try {
    const names = apis.map((api) => api.flatMap((symbol) => session.soughtNames(symbol, files)));
    // Every file is offered for `CONTENT`, as no word stands for it.
    const mayHoldUse = ([{ text }, words]: [CodeFile, string[]]) =>
      words.some((word) => word !== CONTENT) || text.search(COMPONENT_END) >= 0;
    const open = (candidates: Iterable<[CodeFile, string[]]>) =>
      session.open([...candidates].filter(mayHoldUse).map(([code]) => code));
    for await (const [code, found] of searchNames(files, names, workspace, 'JavaScript or TypeScript', open))
      report(code, found);
    return session.outcome();
  } finally {
    session.close();
  }
}

class Session {
  readonly #apis: readonly Api[];
  readonly #workspace: Workspace;
  readonly #side: PackageSet | undefined;
  readonly #root: string;
  readonly #modules: string[];
  readonly #reach: Reach | undefined;
  readonly #typedModules = new Set<string>();
  readonly #unparsed = new Map<string, LineRange[]>();
  readonly #failures = new Map<string, string>();
  readonly #packages = new Packages();
  #npmAliases: [string, string][] | undefined;
  #started: { compiler: Compiler; projects: Projects } | undefined;

  constructor(apis: readonly Api[], files: CodeFiles, workspace: Workspace, side: PackageSet | undefined) {
    this.#apis = apis;
    this.#side = side;
    this.#workspace = workspace;
    this.#root = withSlashes(workspace.tree.root);
    this.#modules = [...new Set(apis.flat().map(({ module }) => module))].filter((module) => module !== GLOBAL);
    const packages = [...new Set(this.#modules.map(packageOf)), ...workspace.aliases.keys()];
    this.#reach = workspace.upgrade && workspace.wantsOnlyUses ? new Reach(files, packages) : undefined;
  }

  soughtNames(symbol: ApiSymbol, files: CodeFiles): SoughtName[] {
    // A quoted key may hold any character but the dot.
    const name = symbol.name?.includes('/') ? (membersOf(symbol).at(-1) ?? '') : lastNameOf(symbol);
    const hasContent = name === 'children' && membersOf(symbol).length > 1;
    if (symbol.name !== undefined && name !== 'default')
      return [name, ...(hasContent ? [CONTENT] : [])].map((word) => ({ name: word, word }));
    this.#npmAliases ??= this.#packages.aliasesIn(
      new Set(files.chosen.map((path) => posix.dirname(`${this.#root}/${path}`))),
    );
    const others = [...this.#workspace.aliases, ...this.#npmAliases].flatMap(([other, original]) =>
      original === symbol.module ? other : [],
    );
    return [symbol.module, ...others].map((module) => ({
      name: symbol.name === undefined ? SPECIFIERS : name,
      word: lastNameOf({ language: symbol.language, module }),
    }));
  }

  *open(candidates: readonly CodeFile[]): Iterable<[CodeFile, Examine]> {
    if (candidates.length === 0) return;
    const compiler = this.#started?.compiler ?? borrowCompiler(this.#root);
    this.#started ??= { compiler, projects: new Projects(compiler.api) };
    const { projects } = this.#started;
    const byProject = groupBy(candidates, (code) => projects.of(this.#pathOf(code)));
    for (const [project, own] of byProject)
      for (let done = 0; done < own.length; ) done += yield* this.#openProject(compiler, project, own, done);
  }

  /** Yields the files after the first `done`, as many as one program should, and returns their number. */
  *#openProject(
    compiler: Compiler,
    project: Project,
    files: readonly CodeFile[],
    done: number,
  ): Generator<[CodeFile, Examine], number> {
    const { aliases, wantsOnlyUses, wantsTypes } = this.#workspace;
    // The compiler reads imported files itself, so it must be given those whose text is not the one on disk.
    const edited = [...(this.#workspace.tree.edited ?? [])].flatMap(([path, text]) =>
      /\.[cm]?[jt]sx?$/.test(path) ? (toCodeFile(path, text) ?? []) : [],
    );
    const texts = new Map([...edited, ...files].map((code) => [this.#pathOf(code), code.text]));
    const probes = new Probes(this.#modules, this.#root, this.#packages);
    const links = this.#side && linkSide(this.#side, this.#root, texts.keys());
    const { program, dispose } = probes.open(compiler, { ...project, texts, links });
    const types = new ApiTypes(program.getProject().checker, texts.keys());
    const values = new ScriptValues(types, aliases, new Set(this.#modules.map(packageOf)), this.#packages);
    let targetsByProbe: Map<string, Targets> | undefined;
    let faults: Map<string | undefined, Diagnostic[]> | undefined;
    let [examined, seen] = [0, 0];
    const count = (found: Sighting[] = []) => {
      seen += found.length;
      return found;
    };
    for (const code of files.slice(done)) {
      if (seen > MOST_NAMES) break;
      examined++;
      const examiner = this.#guarded(code, () => {
        targetsByProbe ??= probes.findTargets(types, program);
        const targets = targetsByProbe.get(probes.pathFor(this.#pathOf(code))) as Targets;
        const copies = [...new Set(targetsByProbe.values())].filter((other) => other !== targets);
        const file = parsed(program, this.#pathOf(code));
        faults ??= groupBy(program.getSyntacticDiagnostics(), ({ fileName }) => fileName);
        const faultyLines = findFaultyLines(code, file, faults.get(file.fileName) ?? []);
        if (faultyLines) this.#unparsed.set(code.path, [faultyLines]);
        return new Examiner(code, file, {
          types,
          values,
          targets,
          copies,
          faultyLines,
          aliases,
          wantsOnlyUses,
          wantsTypes,
          reach: this.#reach,
        });
      });
      if (examiner)
        yield [code, (api, name) => count(this.#guarded(code, () => examiner.examine(this.#apis[api] ?? [], name)))];
    }
    for (const module of [...(targetsByProbe?.values() ?? [])].flatMap(({ typedModules }) => typedModules))
      this.#typedModules.add(module);
    dispose();
    return examined;
  }

  /** A failure costs the file that it happened in, and is reported. */
  #guarded<Value>(code: CodeFile, work: () => Value): Value | undefined {
    try {
      return work();
    } catch (error) {
      this.#failures.set(code.path, messageOf(error));
      this.#unparsed.set(code.path, [[1, Infinity]]);
      return undefined;
    }
  }

  #pathOf(code: CodeFile): string {
    return pathForCompiler(this.#root, code);
  }

  outcome(): Resolved {
    const isInstalled = (name: string) =>
      nearestFile(this.#root, `node_modules/${name}`, `node_modules/${typesName(name)}`) !== undefined;
    const typed = new Set([...this.#typedModules].map(typesPackageOf));
    const packages = [...new Set(this.#modules.map(typesPackageOf))]
      .filter((name) => typed.has(name) || isInstalled(name))
      .sort();
    const failed_on = [...this.#failures.keys()].sort();
    const failure = {
      code: 'RESOLVER_FAILED',
      message: `TypeScript's checker failed on ${listSome(failed_on)}, so only patterns apply there: ${clip(oneLine([...this.#failures.values()][0] ?? ''), 200)}`,
    };
    return {
      unparsed: this.#unparsed,
      records: [
        {
          language: 'javascript',
          name: TYPESCRIPT,
          version: TYPESCRIPT_VERSION,
          packages,
          ...(failed_on.length > 0 && { failed_on }),
        },
      ],
      warnings: [...(this.#started?.projects.warnings ?? []), ...(failed_on.length > 0 ? [failure] : [])],
    };
  }

  close(): void {
    this.#started?.compiler.giveBack();
  }
}
