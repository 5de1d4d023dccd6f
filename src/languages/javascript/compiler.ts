import type { SourceFile } from 'typescript/ast';
import { type CreateFileSystemOptions, createFileSystemLayer } from 'typescript/fs';
import {
  API,
  JsxEmit,
  ModuleDetectionKind,
  ModuleKind,
  ModuleResolutionKind,
  type Program,
  ScriptTarget,
  type Snapshot,
} from 'typescript/sync';
import { fail, messageOf } from '../../core/problems.js';
import { requirePackage } from '../../store/environment.js';
import type { CodeFile } from '../code-files.js';

export type CompilerOptions = Parameters<API['createProgram']>[1];

export const TYPESCRIPT_VERSION: string = requirePackage('typescript/package.json').version;

/** The most lenient way to read code: any syntax, and any way of naming a module. */
const OPTIONS: CompilerOptions = {
  allowJs: true,
  maxNodeModuleJsDepth: 0,
  jsx: JsxEmit.Preserve,
  target: ScriptTarget.ESNext,
  module: ModuleKind.Preserve,
  moduleResolution: ModuleResolutionKind.Bundler,
  moduleDetection: ModuleDetectionKind.Force,
  allowImportingTsExtensions: true,
  noEmit: true,
  types: ['*'],
};

export interface ProgramPlan {
  /** By absolute path. They take the place of what is on disk. */
  texts: ReadonlyMap<string, string>;
  /** Further files to start from. */
  roots?: readonly string[];
  options?: CompilerOptions;
  references?: readonly { path: string }[] | undefined;
  /** From `linkSide`: other versions in place of the installed packages. */
  links?: CreateFileSystemOptions | undefined;
}

/** A command that fixes code or tries it opens the same files several times, one step after the other. */
const IDLE_MS = 500;
let idle: { compiler: Compiler; cwd: string; timer: NodeJS.Timeout } | undefined;

/** The compiler that was just given back for this folder, which has its files parsed, or else a new one. */
export function borrowCompiler(cwd: string): Compiler {
  if (idle?.cwd !== cwd) return new Compiler(cwd);
  const { compiler, timer } = idle;
  clearTimeout(timer);
  idle = undefined;
  return compiler;
}

function closeIdle(): void {
  clearTimeout(idle?.timer);
  idle?.compiler.close();
  idle = undefined;
}

/** TypeScript's own process. It only reads files: a project's plugins and content mappers are never started. */
export class Compiler {
  readonly api: API;
  readonly #cwd: string;
  readonly #open = new Set<Snapshot>();
  /** The process forgets a file's tree when no program holds it, so the largest one stays. Each program reads the disk anew. */
  #largest: { snapshot: Snapshot; size: number } | undefined;

  constructor(cwd: string) {
    this.#cwd = cwd;
    try {
      this.api = new API({ cwd, runExternalCode: false });
    } catch (error) {
      const cause = `TypeScript's checker could not be started (${messageOf(error)})`;
      fail('RESOLVER_UNAVAILABLE', `${cause}. Install ruleseal again, with its optional dependencies.`, error);
    }
  }

  /** The program lives until `dispose` is called. */
  open({ texts, roots = [], options, references, links }: ProgramPlan): { program: Program; dispose(): void } {
    const snapshot = this.api.createSnapshot({
      fileSystem: createFileSystemLayer([...texts], links),
      createPrograms: [
        {
          rootFiles: [...new Set([...texts.keys(), ...roots])],
          compilerOptions: { ...OPTIONS, ...options },
          options: { projectReferences: references },
        },
      ],
    });
    this.#open.add(snapshot);
    const earlier = this.#largest;
    if (texts.size > (earlier?.size ?? 0)) {
      this.#largest = { snapshot, size: texts.size };
      if (earlier && !this.#open.has(earlier.snapshot)) earlier.snapshot.dispose();
    }
    return { program: snapshot.operation.createdPrograms[0], dispose: () => this.#dispose(snapshot) };
  }

  #dispose(snapshot: Snapshot): void {
    if (this.#open.delete(snapshot) && snapshot !== this.#largest?.snapshot) snapshot.dispose();
    // This side's copies of the trees would stay for the largest program.
    if (this.#open.size === 0) this.api.clearSourceFileCache();
  }

  /** Ends its programs. The process itself ends soon after, unless it is borrowed again. */
  giveBack(): void {
    closeIdle();
    try {
      for (const snapshot of this.#open) this.#dispose(snapshot);
      idle = { compiler: this, cwd: this.#cwd, timer: setTimeout(closeIdle, IDLE_MS).unref() };
    } catch {
      // The process has failed, which its borrower has reported.
      this.close();
    }
  }

  close(): void {
    this.api.close();
  }
}

/** A component's script goes by a name that the checker knows as a script, and that `./a.vue` still finds. */
export function pathForCompiler(root: string, { path, extension }: CodeFile): string {
  return `${root}/${path}${path.endsWith(extension) ? '' : extension}`;
}

export function parsed(program: Program, path: string): SourceFile {
  return (
    program.getSourceFile(path) ??
    fail('RESOLVER_UNAVAILABLE', `TypeScript's checker did not read ${path}. Check that the file is a script.`)
  );
}
