import { posix } from 'node:path';
import type { Program } from 'typescript/sync';
import { groupBy } from '../../core/maps.js';
import type { PackageSet } from '../../sources/packages/package-set.js';
import { withSlashes } from '../../store/paths.js';
import type { CodeFile } from '../code-files.js';
import type { Fixer } from '../fixer.js';
import type { Workspace } from '../resolver.js';
import { borrowCompiler, parsed } from './compiler.js';
import { ScriptFile } from './editable.js';
import { GLOBAL, membersOf } from './modules.js';
import { Projects } from './projects.js';
import { linkSide } from './side.js';

export const javascriptFixer: Fixer = {
  routeOf: (symbol) => ({ module: symbol.module, names: membersOf(symbol), isGlobal: symbol.module === GLOBAL }),
  aliasOf({ module, names: [name = ''] }) {
    const prefix = posix.basename(module).replace(/\W+(.?)/g, (_, next: string) => next.toUpperCase());
    // JSX takes a tag in small letters for an element of HTML.
    return (name === capitalised(name) ? capitalised(prefix) : prefix) + capitalised(name);
  },
  open: (files, workspace, work) =>
    withPrograms(files, workspace, undefined, (programOf, pathOf) =>
      work({
        editable: (code) =>
          new ScriptFile(code, parsed(programOf(code), pathOf(code)), programOf(code).getProject().checker),
      }),
    ),
  errorsIn: async (files, workspace, side) =>
    withPrograms(files, workspace, side, (programOf, pathOf) => {
      const errorsOf = (code: CodeFile) => {
        const [program, path] = [programOf(code), pathOf(code)];
        const all = [...program.getSyntacticDiagnostics(path), ...program.getSemanticDiagnostics(path)];
        // Where packages are not installed, each import is an error, and one more of them tells nothing.
        const isUntyped = all.some(({ code }) => MODULE_UNKNOWN.includes(code));
        const others = all
          .filter(({ code }) => !MODULE_UNKNOWN.includes(code))
          .map(({ code, text }) => `TS${code}: ${text}`);
        return isUntyped ? [...others, 'an import that cannot be resolved'] : others;
      };
      return new Map(files.map((code) => [code.path, errorsOf(code)]));
    }),
  findHiddenName(error, earlier) {
    const [now, before] = [UNKNOWN_PROPERTY.exec(error), UNKNOWN_PROPERTY.exec(earlier)];
    return now && now[2] === before?.[2] ? now[1] : undefined;
  },
};

/** Of the properties of an object that its type lacks, the compiler reports only the first. */
const UNKNOWN_PROPERTY = /^TS(?:2353|2561): .*? '(.+?)' does not exist in type '(.*?)'\.(?: Did you mean|$)/;

const capitalised = (word: string) => word.replace(/^./, (first) => first.toUpperCase());

const MODULE_UNKNOWN = [2307, 2580, 2591, 2792, 7016];

/** Opens the files, each in its project, with the texts that they hold here. */
async function withPrograms<Result>(
  files: readonly CodeFile[],
  { tree }: Workspace,
  side: PackageSet | undefined,
  work: (programOf: (code: CodeFile) => Program, pathOf: (code: CodeFile) => string) => Result | Promise<Result>,
): Promise<Result> {
  const root = withSlashes(tree.root);
  const pathOf = ({ path, extension }: CodeFile) =>
    `${posix.join(root, path)}${path.endsWith(extension) ? '' : extension}`;
  const compiler = borrowCompiler(root);
  try {
    const projects = new Projects(compiler.api);
    const programs = new Map<CodeFile, Program>();
    for (const [project, own] of groupBy(files, (code) => projects.of(pathOf(code)))) {
      const texts = new Map(own.map((code) => [pathOf(code), code.text]));
      const links = side && linkSide(side, root, texts.keys());
      const { program } = compiler.open({ ...project, options: { ...project.options, checkJs: true }, texts, links });
      for (const code of own) programs.set(code, program);
    }
    return await work((code) => programs.get(code) as Program, pathOf);
  } finally {
    compiler.giveBack();
  }
}
