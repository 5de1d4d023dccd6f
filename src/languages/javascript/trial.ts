import { posix } from 'node:path';
import { type Diagnostic, DiagnosticCategory, type Program } from 'typescript/sync';
import { Lines } from '../../core/lines.js';
import { groupBy, remember } from '../../core/maps.js';
import { fail } from '../../core/problems.js';
import { withSlashes } from '../../store/paths.js';
import { openChosen, placeIn, type Trial } from '../trial.js';
import { Causes } from './causes.js';
import { borrowCompiler, parsed, pathForCompiler } from './compiler.js';
import { Projects } from './projects.js';
import { linkSide } from './side.js';

export const tryJavaScript: Trial = async (files, upgrade, side, report, onCompiled) => {
  const set = await upgrade.openUnlessInstalled('javascript', side);
  const root = withSlashes(files.root);
  const compiler = borrowCompiler(root);
  try {
    const projects = new Projects(compiler.api);
    const byProject = groupBy(openChosen(files), (code) => projects.of(pathForCompiler(root, code)));
    for (const { message } of projects.warnings)
      fail('INPUT_MALFORMED', `${message} Mend it, or install what it extends, so that --trial can use its settings.`);
    for (const [project, own] of byProject) {
      const codes = new Map(own.map((code) => [pathForCompiler(root, code), code]));
      const { program, dispose } = compiler.open({
        texts: new Map([...codes].map(([path, { text }]) => [path, text])),
        // Any file of the project may declare what the chosen ones use without importing it.
        roots: [...project.files],
        options: { ...project.options, strict: true, checkJs: true, ...project.checks },
        references: project.references,
        links: set && linkSide(set, root, [...codes.keys(), ...project.files]),
      });
      const causes = new Causes(program.getProject().checker);
      const lines = new Map<string, Lines>();
      for (const error of findErrors(program, [...codes.keys()], onCompiled)) {
        const { fileName = '', pos, end, category } = error;
        const code = codes.get(fileName);
        if (category !== DiagnosticCategory.Error) continue;
        if (!code) throw new Error(`TypeScript gave an error outside the files that it was asked about: ${error.text}`);
        const findCauses = () =>
          causes.find(parsed(program, fileName), error).map((node) => {
            const { fileName: path, text } = node.getSourceFile();
            const own = remember(lines, path, () => new Lines(text));
            const file = codes.get(path)?.path ?? posix.relative(root, path);
            return { file, start: own.positionOf(node.getStart()), end: own.positionOf(node.end) };
          });
        report({
          ...placeIn(code, { start: pos, end }),
          kind: String(error.code),
          message: describe(error),
          findCauses,
        });
      }
      dispose();
    }
  } finally {
    compiler.giveBack();
  }
};

/** Nothing can be printed while the checker works on a question. */
const FILES_PER_QUESTION = 25;

function* findErrors(
  program: Program,
  paths: readonly string[],
  onCompiled: (files: number) => void,
): Iterable<Diagnostic> {
  for (let at = 0; at < paths.length; at += FILES_PER_QUESTION) {
    const some = paths.slice(at, at + FILES_PER_QUESTION);
    yield* program.getSyntacticDiagnostics(some);
    yield* program.getSemanticDiagnostics(some);
    onCompiled(some.length);
  }
}

/** With the first reason that it gives at each level, and without the folder in which a package happens to lie. */
function describe({ text, messageChain }: Diagnostic): string {
  const reason = messageChain?.[0] ? ` ${describe(messageChain[0])}` : '';
  return text.replace(/(["'])[^"']*\/node_modules\//g, '$1') + reason;
}
